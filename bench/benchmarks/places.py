"""The nearest ten points, and a word within a radius, beside Lucene's LatLonPoint.

Most points lie in towns of very unequal size, and each has a label of two words. A query starts
beside a random point, and takes one of its words. lodeseek searches the store as `load` left it,
and gives whole hits. Lucene searches one merged segment, by points or doc values as it finds
best, and reads stored fields. Times are CPU time: each query's best round, averaged.
"""

import argparse
import itertools
import math
import random
import statistics
from pathlib import Path

from harness import corpus, searching
from harness.measure import output_of
from harness.report import print_table, ratio
from harness.workspace import Workspace

TOWNS = 20_000
WORDS = 20_000
RURAL_SHARE = 0.2
WHOLE_EARTH_KM = 20_100
RADII_KM = (1, 10, 100)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="5m", help="points (5m)")
    parser.add_argument("--queries", type=int, default=300, help="of each kind (300)")
    parser.add_argument("--rounds", type=int, default=12, help="enough to warm Java up (12)")
    parser.add_argument("--data", type=Path, help="a data folder to load once and keep")


def by_zipf(count: int) -> list[float]:
    return list(itertools.accumulate(1 / rank for rank in range(1, count + 1)))


def write_points(folder: Path, size: int) -> None:
    chance = random.Random(1)

    def anywhere() -> tuple[float, float]:
        return math.degrees(math.asin(chance.uniform(-0.8, 0.92))), chance.uniform(-175, 175)

    towns = [(*anywhere(), 0.02 + 0.3 / math.sqrt(rank + 1)) for rank in range(TOWNS)]
    syllables = [first + second for first in "bdfgklmnprtvz" for second in "aiou"]
    words = chance.sample(list(map("".join, itertools.product(syllables, repeat=3))), WORDS)
    town_weights, word_weights = by_zipf(TOWNS), by_zipf(WORDS)
    with (folder / "points.nt").open("w") as rdf, (folder / "points.tsv").open("w") as table:
        for number in range(size):
            if chance.random() < RURAL_SHARE:
                north, east = anywhere()
            else:
                north, east, spread = chance.choices(towns, cum_weights=town_weights)[0]
                north, east = chance.gauss(north, spread), chance.gauss(east, spread)
            iri, point = f"http://example.org/place/{number}", f"{north:.6f} {east:.6f}"
            label = " ".join(chance.choices(words, cum_weights=word_weights, k=2))
            rdf.write(f'<{iri}> <http://www.w3.org/2000/01/rdf-schema#label> "{label}" .\n')
            rdf.write(f'<{iri}> <http://www.georss.org/georss/point> "{point}" .\n')
            table.write(f"{iri} {point} {label}\n")


def questions(table: Path, count: int) -> list[tuple[str, str, float, float, int]]:
    """The kind, word, latitude, longitude and kilometres of each."""
    chance = random.Random(2)
    kinds = {"nearest ten": WHOLE_EARTH_KM} | {f"a word within {km} km": km for km in RADII_KM}
    asked = []
    with table.open("rb") as file:
        for (kind, km), _ in itertools.product(kinds.items(), range(count)):
            file.seek(chance.randrange(table.stat().st_size - 200))
            file.readline()
            _, north, east, word, _ = file.readline().decode().split()
            word = "" if km == WHOLE_EARTH_KM else word
            asked.append((kind, word, round(float(north), 2), round(float(east), 2), km))
    return asked


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    points = corpus.cached(f"points-{options.size}", lambda to: write_points(to, options.size))
    table = points / "points.tsv"
    index = corpus.cached(
        f"points-{options.size}-lucene",
        lambda to: output_of(searching.java("PlacesPeer.java", "index", to, table)),
    )
    asked = questions(table, options.queries)
    lines = searching.write_lines(workspace, ["\t".join(map(str, one[1:])) for one in asked])
    theirs = searching.answers_of(
        searching.java("PlacesPeer.java", "search", index, lines, options.rounds)
    )
    paths = [
        searching.search_path(
            f"{word} (near:{north},{east} within {km}km)", facts="false", relax="false"
        )
        for _, word, north, east, km in asked
    ]
    lodeseek = searching.loaded(workspace, points / "points.nt", options.data)
    ours = searching.ask_lodeseek(workspace, lodeseek, paths, options.rounds)

    rows: list[list[object]] = []
    for kind in dict.fromkeys(one[0] for one in asked):
        pairs = [pair for one, *pair in zip(asked, ours, theirs) if one[0] == kind]
        our_time = statistics.mean(our.least_microseconds for our, _ in pairs)
        their_time = statistics.mean(their.least_microseconds for _, their in pairs)
        agree = statistics.mean(
            a.hits == b.hits if kind == "nearest ten" else min(a.total, 1000) == min(b.total, 1000)
            for a, b in pairs
        )
        rows.append(
            [kind, round(our_time), round(their_time), ratio(their_time / our_time), f"{agree:.0%}"]
        )
    print_table(
        f"Searching {options.size:,} points",
        ["Query", "lodeseek µs", "Lucene µs", "Speed", "Same hits or total"],
        rows,
    )
