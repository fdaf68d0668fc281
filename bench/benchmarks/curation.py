"""Makes the quality report of a store, and withholds a record and a property from it."""

import argparse
import os

from harness import corpus, stores
from harness.measure import measure
from harness.report import print_table
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    lodeseek = workspace.lodeseek()
    statements = stores.load_lodeseek(lodeseek, corpus.generated(options.size)).statements
    record = lodeseek.json("search", "(label:*)", "--limit", "1")["hits"][0]["iri"]
    tasks = {
        "The quality report": ["quality"],
        "Withholding the best-ranked record": ["withhold", record],
        "Withholding every label": ["withhold", "--property", "rdfs:label"],
    }
    with open(os.devnull, "wb") as nowhere:
        done = {name: measure(lodeseek.command(*it), stdout=nowhere) for name, it in tasks.items()}
    print_table(
        f"A store of {statements:,} statements",
        ["Task", "Seconds", "CPU seconds"],
        [[name, it.seconds, it.cpu_seconds] for name, it in done.items()],
    )
