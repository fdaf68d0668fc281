"""Loads the same dumps plain and as .gz, .bz2 and .zst.

Beside each is the time that the usual tool takes only to unpack them, a file on each core.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import corpus, install, stores
from harness.measure import measure
from harness.report import print_table
from harness.workspace import Workspace

TOOLS = {".gz": "gzip", ".bz2": "bzip2", ".zst": "zstd"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")


def unpacking_seconds(folder: Path, tool: str) -> float:
    files = sorted(corpus.files(folder), key=os.path.getsize, reverse=True)
    started = time.perf_counter()
    with ThreadPoolExecutor(stores.CORES) as pool:
        list(pool.map(measure, [[tool, "--test", path] for path in files]))
    return time.perf_counter() - started


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    install.debian(*TOOLS.values())
    plain = corpus.generated(options.size)
    corpus.read_through(plain)
    loads = [stores.load_lodeseek(workspace.lodeseek(), plain, "plain")]
    unpacking = []
    for suffix, tool in TOOLS.items():
        folder = corpus.converted(plain, f".nt{suffix}", [tool, "--stdout"])
        unpacking.append([tool, unpacking_seconds(folder, tool)])
        loads.append(stores.load_lodeseek(workspace.lodeseek(), folder, suffix))
    stores.print_loads("Loading compressed dumps", loads)
    print_table("Unpacking alone", ["Tool", "Seconds"], unpacking)
