"""Refreshes changing sources 1,000 times, then compares the store with a fresh load of the same.

The corpus is cut into sources by subject. A refresh changes a fifth of one source's subjects.
After each fifth of the refreshes, the mix of `search` is timed in both stores, warm. At the end, so
are a few queries from the command line, where the first reads of each segment count too.
"""

import argparse
import random
import statistics
import zlib
from collections import defaultdict
from pathlib import Path

from harness import corpus, searching, stores
from harness.measure import BenchmarkError, disk_bytes, measure
from harness.queries import SAMPLE_QUERIES, least_milliseconds
from harness.query_mix import query_mix
from harness.report import print_table, ratio
from harness.workspace import Lodeseek, Workspace

CHANGED_SHARE = 0.2
STRETCHES = 5
QUERIES_OF_A_KIND = 40
ROUNDS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")
    parser.add_argument("--sources", type=int, default=200)
    parser.add_argument("--refreshes", type=int, default=1000)


def split_by_subject(dumps: Path, folder: Path, count: int) -> None:
    for dump in corpus.files(dumps):
        shares = defaultdict(list)
        with dump.open("rb") as lines:
            for line in lines:
                shares[zlib.crc32(line[: line.index(b" ")]) % count].append(line)
        for number, share in shares.items():
            with (folder / f"{number}.nt").open("ab") as source:
                source.writelines(share)


def revise(source: Path, revision: int, dice: random.Random) -> None:
    """Puts a new number at the end of some abstracts, in place of any earlier one."""
    lines = source.read_text().splitlines(keepends=True)
    for index, line in enumerate(lines):
        if "#comment> " in line and dice.random() < CHANGED_SHARE:
            lines[index] = line[: line.rindex(".", 0, -3)] + f'. {revision}"@en .\n'
    source.write_text("".join(lines))


def mix_milliseconds(workspace: Workspace, lodeseek: Lodeseek, paths: list[str]) -> float:
    """The geometric mean of each query's least processor time."""
    answers = searching.ask_lodeseek(workspace, lodeseek, paths, ROUNDS)
    return statistics.geometric_mean(answer.least_microseconds for answer in answers) / 1000


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = workspace.folder("sources")
    split_by_subject(corpus.generated(options.size), folder, options.sources)
    sources = corpus.files(folder)
    worn, first, fresh = workspace.lodeseek(), workspace.lodeseek(), workspace.lodeseek()
    statements = stores.load_lodeseek(worn, folder).statements
    documents = searching.load_documents(workspace, first, folder)
    paths = [query.path for query in query_mix(documents, QUERIES_OF_A_KIND, seed=1)]
    dice = random.Random(1)
    stretches = []
    for stretch in range(STRETCHES):
        times = []
        for revision in range(stretch, options.refreshes, STRETCHES):
            source = dice.choice(sources)
            revise(source, revision, dice)
            times.append(1000 * measure(worn.command("load", source)).seconds)
        spread = [statistics.median(times), statistics.mean(times), max(times)]
        before, after = (mix_milliseconds(workspace, store, paths) for store in (first, worn))
        stretches.append([stretch + 1, *spread, disk_bytes(worn.data), ratio(after / before)])
    columns = ["Fifth", "Median, ms", "Mean, ms", "Slowest, ms", "Disk afterwards", "Query time"]
    print_table(f"{options.refreshes:,} refreshes of {statements:,} statements", columns, stretches)

    if stores.load_lodeseek(fresh, folder).statements != worn.json("stores")["stores"][0]["quads"]:
        raise BenchmarkError("the two stores differ")
    pairs = {"Disk, MB": [disk_bytes(store.data) / 1e6 for store in (fresh, worn)]}
    for query in SAMPLE_QUERIES:
        pairs[f"{query}, ms"] = least_milliseconds([fresh, worn], query)
    print_table(
        "Against a fresh load",
        ["Measure", "Fresh", "Refreshed", "Ratio"],
        [[name, before, after, ratio(after / before)] for name, (before, after) in pairs.items()],
    )
