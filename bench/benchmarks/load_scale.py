"""Loads a corpus and one a tenth of its size, with default settings, under a memory limit.

The last column is the time for each statement, against the smaller load's. The larger corpus may
not fit in the page cache, so both are read from the disk.
"""

import argparse

from harness import corpus, stores
from harness.measure import measure
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="100m", help="triples (100m)")
    parser.add_argument("--limit", type=corpus.count, default="1500m", help="bytes (1500m)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    loads = []
    for size in (options.size // 10, options.size):
        folder = corpus.generated(size)
        corpus.uncache(folder)
        lodeseek = workspace.lodeseek()
        done = measure(["prlimit", f"--data={options.limit}", *lodeseek.command("load", folder)])
        loads.append(stores.describe_load(f"{size:,}", lodeseek, done))
    stores.print_loads(f"Loading under prlimit --data={options.limit}", loads, per_statement=True)
