"""Evidence for graphs of 100 triples over HTTP, one at a time. Every graph must be supported."""

import argparse
import json

from harness import standards
from harness.measure import BenchmarkError
from harness.report import print_table
from harness.workspace import Workspace

TRIPLES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    standards.add_options(parser)
    parser.add_argument("--graphs", type=int, default=200, help="of each kind (200)")


def scattered(service: standards.Service) -> str:
    return "".join(" ".join(triple) + " .\n" for triple in service.triples(TRIPLES))


def anonymous(service: standards.Service, start: str) -> str:
    """Stretches of documents, with a blank node in place of each subject."""
    files = [path for path in service.files if path.name.startswith(start)]
    lines: list[str] = []
    while len(lines) < TRIPLES:
        path = service.chance.choice(files)
        subjects: dict[str, str] = {}
        for line in path.read_text().splitlines():
            subject, rest = line.split(" ", 1)
            lines.append(f"{subjects.setdefault(subject, f'_:b{len(lines)}')} {rest}\n")
    return "".join(lines[:TRIPLES])


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    service = standards.Service(options, workspace)
    count = range(options.graphs)
    kinds = {"no blank nodes, from anywhere": [scattered(service) for _ in count]}
    for start in ("labels", "infobox", "links"):
        kinds[f"blank subjects, {start}"] = [anonymous(service, start) for _ in count]
    rows = []
    for kind, graphs in kinds.items():
        replies = [service.ask("/evidence", graph) for graph in graphs]
        answers = [json.loads(text) for text, _ in replies]
        if not all(answer["supported"] for answer in answers):
            raise BenchmarkError(f"a graph with {kind} was not supported")
        listed = sum(len(m["sources"]) for answer in answers for m in answer["molecules"])
        times = standards.time_cells([milliseconds for _, milliseconds in replies])
        rows.append([kind, *times, listed // len(answers)])
    print_table(
        f"Evidence among {service.title}", ["Graph", *standards.TIME_COLUMNS, "Sources"], rows
    )
