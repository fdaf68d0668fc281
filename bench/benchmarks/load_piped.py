"""Pipes 1.3 billion triples from the generator into one load, then queries the store.

It loads fewer if the disk would be left with under 10 GB. The generator shares the cores.
"""

import argparse
import subprocess

from harness import corpus, stores
from harness.measure import BenchmarkError, free_disk_bytes, measure
from harness.queries import SAMPLE_QUERIES
from harness.report import print_table
from harness.workspace import Workspace

DISK_BYTES_PER_TRIPLE = 60
SPARE_DISK_BYTES = 10 * 10**9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="1.3b", help="triples (1.3b)")
    parser.add_argument("--limit", type=corpus.count, default="3b", help="bytes of memory (3b)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    size = min(options.size, (free_disk_bytes() - SPARE_DISK_BYTES) // DISK_BYTES_PER_TRIPLE)
    if size <= 0:
        raise BenchmarkError("the disk has under 10 GB free")
    if size < options.size:
        print(f"The disk has room for {size:,} triples, not {options.size:,}.")
    lodeseek = workspace.lodeseek()
    generator = workspace.start(corpus.generator(size), stdout=subprocess.PIPE)
    load = lodeseek.command("load", "-", "--source", "http://dbpedia.org/dump")
    done = measure(["prlimit", f"--data={options.limit}", *load], stdin=generator.stdout)
    if generator.wait():
        raise BenchmarkError("the generator failed")
    loaded = stores.describe_load("piped", lodeseek, done)
    stores.print_loads(f"Loading under prlimit --data={options.limit}", [loaded])
    peak = max(done.peak_disk_bytes, loaded.disk_bytes) / loaded.statements
    print(f"\nWith temporary files, the disk held at most {peak:.1f} bytes a statement.")
    answers = {query: lodeseek.json("search", query) for query in SAMPLE_QUERIES}
    print_table(
        "First queries",
        ["Query", "Total", "Milliseconds"],
        [[query, answer["total"], answer["took_ms"]] for query, answer in answers.items()],
    )
