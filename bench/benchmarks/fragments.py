"""Pages of Triple Pattern Fragments over HTTP, one at a time, for every shape of pattern.

Patterns come from random triples, so common properties and hubs are asked for as often as they
occur. Each fragment's first pages are followed, and the largest fragments are paged to their end.
"""

import argparse
import itertools
import re
from urllib.parse import urlencode

from harness import standards
from harness.measure import BenchmarkError
from harness.report import print_table
from harness.workspace import Workspace

NAMES = ("subject", "predicate", "object")
NEXT = re.compile(r"hydra/core#next> <([^>]+)>")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    standards.add_options(parser)
    parser.add_argument("--patterns", type=int, default=500, help="of each shape (500)")


def follow(service: standards.Service, pattern: dict[str, str], pages: int | None) -> list[float]:
    path = "/fragments?" + urlencode(pattern)
    times: list[float] = []
    while len(times) != pages:
        text, milliseconds = service.ask(path)
        times.append(milliseconds)
        if 'void#triples> "0"' in text:
            raise BenchmarkError(f"nothing matches {pattern}")
        if not (following := NEXT.search(text)):
            break
        path = following[1].removeprefix(service.url)
    return times


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    service = standards.Service(options, workspace)
    sample = service.triples(4 * options.patterns)
    links = [triple for triple in sample if triple[2].startswith("<")][: options.patterns]
    literals = [triple for triple in sample if triple[2].startswith('"')][: options.patterns]
    times: dict[str, list[float]] = {}
    for kind, triples in (("IRI", links), ("literal", literals)):
        for triple, kept in itertools.product(triples, itertools.product((1, 0), repeat=3)):
            shape = " ".join(name if keep else "?" for name, keep in zip(("S", "P", kind), kept))
            pattern = dict(itertools.compress(zip(NAMES, map(standards.explicit, triple)), kept))
            if pattern:
                times.setdefault(shape, []).extend(follow(service, pattern, 3))
    objects = [triple[2] for triple in sample if triple[2].startswith("<")]
    properties = [triple[1] for triple in sample]
    for name, terms in (("object", objects), ("predicate", properties)):
        commonest = standards.explicit(max(set(terms), key=terms.count))
        times[f"all of the commonest {name}"] = follow(service, {name: commonest}, None)
    times["all of ? ? ?"] = follow(service, {}, None)
    print_table(
        f"Fragment pages among {service.title}",
        ["Pattern", *standards.TIME_COLUMNS],
        [[shape, *standards.time_cells(taken)] for shape, taken in times.items()],
    )
