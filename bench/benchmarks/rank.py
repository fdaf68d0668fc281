"""Times PageRank alone, as a share of the load that includes it."""

import argparse

from harness import corpus, stores
from harness.measure import measure
from harness.report import megabytes, print_table
from harness.workspace import Workspace, program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    lodeseek = workspace.lodeseek()
    load = stores.load_lodeseek(lodeseek, corpus.generated(options.size))
    rows = []
    for budget in (10**9, 10**6):
        done = measure([program("bench/ranks"), lodeseek.data, budget, stores.CORES])
        seconds = float(done.output.partition("\n")[0])
        share = f"{seconds / load.seconds:.1%}"
        rows.append([megabytes(budget), megabytes(done.memory_bytes), seconds, share])
    title = f"Ranking {load.statements:,} statements"
    print_table(title, ["Budget", "Memory", "Seconds", "Of the load"], rows)
