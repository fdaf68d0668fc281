"""Replaces a 100-triple source about ordinary entities of a large store, again and again.

A time runs from the start of `load` to its exit; a search then confirms the new statements.
"""

import argparse
import itertools
import random

from harness import corpus, stores
from harness.measure import BenchmarkError, measure, percentile
from harness.report import print_table
from harness.workspace import Workspace

ENTITIES = 20
TRIPLES_EACH = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="100m", help="triples (100m)")
    parser.add_argument("--rounds", type=int, default=100)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = corpus.generated(options.size)
    lodeseek = workspace.lodeseek()
    stored = stores.load_lodeseek(lodeseek, folder).statements
    with (folder / "labels.nt").open() as labels:
        subjects = sorted({line.split()[0] for line in itertools.islice(labels, 0, None, 97)})
    dice = random.Random(1)
    source = workspace.scratch / "notes.nt"
    times = []
    for number in range(options.rounds):
        source.write_text(
            "".join(
                f'{subject} <http://example.org/note{i}> "revision {number} zyzzyva" .\n'
                for subject in dice.sample(subjects, ENTITIES)
                for i in range(TRIPLES_EACH)
            )
        )
        times.append(1000 * measure(lodeseek.command("load", source)).seconds)
        if lodeseek.json("search", f'"revision {number} zyzzyva"')["total"] != ENTITIES:
            raise BenchmarkError(f"revision {number} is not searchable")
    print_table(
        f"Replacing 100 triples among {stored:,}, {options.rounds} times",
        ["Median, ms", "90th percentile, ms", "Slowest, ms"],
        [[percentile(times, 50), percentile(times, 90), max(times)]],
    )
