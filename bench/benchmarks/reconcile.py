"""Reconciles names over one HTTP connection, in batches of ten as OpenRefine sends them.

"Found" is how often the entity that the name came from is among the candidates, and "Wrong" how
often another one is marked as a match.
"""

import argparse
import json
from urllib.parse import urlencode

from harness import standards
from harness.report import print_table
from harness.workspace import Workspace

BATCH = 10
Query = dict[str, object]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    standards.add_options(parser)
    parser.add_argument("--names", type=int, default=5000, help="of each kind (5000)")


def measure(service: standards.Service, cases: list[tuple[str, Query]]) -> list[object]:
    seconds = 0.0
    found = matched = wrong = 0
    for first in range(0, len(cases), BATCH):
        batch = cases[first:first + BATCH]
        queries = {str(number): query for number, (_, query) in enumerate(batch)}
        text, milliseconds = service.ask("/reconcile", urlencode({"queries": json.dumps(queries)}))
        seconds += milliseconds / 1000
        for (iri, _), reply in zip(batch, json.loads(text).values(), strict=True):
            found += any(candidate["id"] == iri for candidate in reply["result"])
            matches = [candidate["id"] for candidate in reply["result"] if candidate["match"]]
            matched += bool(matches)
            wrong += bool(matches) and matches != [iri]
    shares = [f"{count / len(cases):.1%}" for count in (found, matched, wrong)]
    return [round(len(cases) / seconds), *shares]


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    service = standards.Service(options, workspace)
    kinds: dict[str, list[tuple[str, Query]]] = {}
    for subject, _, label in service.triples(options.names, "labels"):
        iri, name = standards.explicit(subject), label.split('"')[1]
        entity = json.loads(service.ask("/entity?" + urlencode({"iri": iri, "links": 0}))[0])
        if not entity["types"]:
            continue
        kind = service.chance.choice(entity["types"])["iri"]
        fact = service.chance.choice(entity["statements"])
        value = fact.get("label", fact["value"])
        middle = len(name) // 2
        queries: dict[str, Query] = {
            "name": {"query": name},
            "name and type": {"query": name, "type": kind},
            "name and property": {
                "query": name, "properties": [{"pid": fact["property"], "v": value}]
            },
            "name with a letter missing": {"query": name[:middle] + name[middle + 1:]},
        }
        for title, query in queries.items():
            kinds.setdefault(title, []).append((iri, query))
    print_table(
        f"Reconciling among {service.title}",
        ["Query", "Names/s", "Found", "Matched", "Wrong"],
        [[title, *measure(service, cases)] for title, cases in kinds.items()],
    )
