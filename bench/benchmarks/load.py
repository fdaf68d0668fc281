"""Loads DBpedia-shaped N-Triples into lodeseek, Oxigraph and Virtuoso.

Only lodeseek builds a text index. Its time includes ranking.
"""

import argparse

from harness import corpus, stores
from harness.report import ratio
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")
    stores.add_peers_option(parser, "oxigraph", "virtuoso")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = corpus.generated(options.size)
    lines = corpus.read_through(folder)
    ours, *peers = stores.load_everywhere(workspace, folder, options.peers)
    stores.print_loads(f"Loading {lines:,} lines of N-Triples", [ours, *peers])
    if peers:
        best = min(peers, key=lambda load: load.seconds)
        print(f"\nlodeseek is {ratio(best.seconds / ours.seconds)} as fast as {best.name}.")
