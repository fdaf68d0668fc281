"""Loads awkward shapes of data, each at a tenth of its size and at all of it.

Growth is the larger load's time over the smaller's: 10x is linear.
"""

import argparse

from harness import corpus, stores
from harness.report import megabytes, print_table, ratio
from harness.workspace import Workspace

SIZES = {
    "shuffled": 10_000_000,
    "wide-subject": 5_000_000,
    "popular-object": 5_000_000,
    "shared-subject": 100_000,
    "many-sources": 1_000_000,
    "many-properties": 100_000,
    "blank-nodes": 10_000_000,
    "long-literals": 1_000,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size (1)")
    parser.add_argument("--shapes", nargs="+", choices=SIZES, default=list(SIZES))
    stores.add_peers_option(parser)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    rows = []
    for shape in options.shapes:
        size = max(10, round(SIZES[shape] * options.scale))
        loads = []
        for part in (size // 10, size):
            folder = corpus.generated(part, shape)
            corpus.read_through(folder)
            loads.append(stores.load_everywhere(workspace, folder, options.peers))
        for tenth, whole in zip(*loads, strict=True):
            times = [tenth.seconds, whole.seconds, ratio(whole.seconds / tenth.seconds)]
            rows.append([shape, size, whole.name, *times, megabytes(whole.memory_bytes)])
    columns = ["Shape", "Size", "Store", "A tenth, s", "All, s", "Growth", "Memory"]
    print_table("Loading awkward shapes", columns, rows)
