"""Refreshes one large source in which 1% of subjects changed, and compares its first load."""

import argparse
from pathlib import Path

from harness import corpus
from harness.measure import measure
from harness.report import megabytes, print_table, ratio
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    lodeseek = workspace.lodeseek()
    known: set[Path] = set()
    loads = []
    for edition, name in enumerate(["First load", "Refresh"]):
        folder = corpus.generated(options.size, edition=edition)
        corpus.read_through(folder)
        done = measure(lodeseek.command("load", folder, "--source", "http://dbpedia.org/dump"))
        new_files = set(corpus.files(lodeseek.data)) - known
        known |= new_files
        loads.append((name, done, sum(path.stat().st_size for path in new_files)))
    _, first, stored = loads[0]
    print_table(
        f"Refreshing a source of about {options.size:,} triples",
        ["Load", "Seconds", "Time", "Memory", "New files", "Of the stored size"],
        [
            [
                name,
                done.seconds,
                ratio(done.seconds / first.seconds),
                megabytes(done.memory_bytes),
                megabytes(written),
                f"{written / stored:.1%}",
            ]
            for name, done, written in loads
        ],
    )
