"""Writes a whole store as N-Quads, from lodeseek and from Oxigraph, and discards the bytes.

Only lodeseek's lines have a graph, so it writes more.
"""

import argparse
import os

from harness import corpus, stores
from harness.measure import measure
from harness.report import print_table, ratio
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = corpus.generated(options.size)
    lodeseek = workspace.lodeseek()
    peer = workspace.folder("oxigraph")
    statements = stores.load_lodeseek(lodeseek, folder).statements
    stores.load_oxigraph(peer, folder)
    with open(os.devnull, "wb") as nowhere:
        ours = measure(lodeseek.command("export"), stdout=nowhere)
    theirs = measure(stores.oxigraph("dump", peer))
    print_table(
        f"Exporting {statements:,} statements",
        ["Store", "Seconds", "CPU seconds", "Time"],
        [
            [name, done.seconds, done.cpu_seconds, ratio(done.seconds / ours.seconds)]
            for name, done in (("lodeseek", ours), ("Oxigraph", theirs))
        ],
    )
