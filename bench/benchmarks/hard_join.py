"""The exact count and top 10 for three words that are scattered at random and rarely meet.

Of 20 M entities, 18 M have the first word and 1 M each of the others; 4,200 have all three. Other
sizes keep the proportions. Times are the CPU time of the best round, on one thread.
"""

import argparse
import random
from pathlib import Path

from harness import corpus, searching, stores
from harness.measure import BenchmarkError
from harness.report import print_table, ratio
from harness.searching import Query
from harness.workspace import Workspace

WORDS = ["river", "castle", "poet"]
RIVER, CASTLE, POET = 1, 2, 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--entities", type=corpus.count, default="20m", help="(20m)")
    parser.add_argument("--rounds", type=int, default=500, help="(500)")


def meetings(entities: int) -> int:
    return entities * 4200 // 20_000_000


def scatter(entities: int) -> bytearray:
    """A bit for each word that an entity has. Each word is independent of the others, except that
    the two rare ones meet only as often as is wanted."""
    all_three, rare = meetings(entities), entities // 20
    both = all_three // 9
    alone = rare - all_three - both
    counts = {RIVER | CASTLE | POET: all_three, CASTLE | POET: both}
    for word in (CASTLE, POET):
        counts |= {word: alone // 10, RIVER | word: alone - alone // 10}
    counts[RIVER] = entities * 9 // 10 - sum(n for bits, n in counts.items() if bits & RIVER)
    counts[0] = entities - sum(counts.values())
    cells = bytearray(b"".join(bytes([bits]) * count for bits, count in counts.items()))
    random.Random(1).shuffle(cells)
    return cells


def write_corpus(folder: Path, entities: int) -> None:
    texts = [
        " ".join(word for bit, word in enumerate(WORDS) if bits >> bit & 1) or "nothing"
        for bits in range(8)
    ]
    with (folder / "rdf.nt").open("w") as rdf, (folder / "lucene.ndjson").open("w") as lucene:
        for number, bits in enumerate(scatter(entities)):
            iri = f"http://example.org/{number:09}/item"
            rdf.write(f'<{iri}> <http://example.org/text> "{texts[bits]}" .\n')
            lucene.write(f'{{"iri":"{iri}","text":"{texts[bits]}"}}\n')


def cached(entities: int) -> Path:
    return corpus.cached(f"hard-join-{entities}", lambda empty: write_corpus(empty, entities))


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    entities = options.entities
    folder = cached(entities)
    lodeseek = workspace.lodeseek()
    stores.load_lodeseek(lodeseek, folder / "rdf.nt")
    query = Query("hard join", " ".join(WORDS), " ".join(WORDS), "count")
    (theirs,) = searching.Lucene(workspace, folder / "lucene.ndjson").ask([query], options.rounds)
    (ours,) = searching.ask_lodeseek(workspace, lodeseek, [query.path], options.rounds)
    if not ours.total == theirs.total == meetings(entities):
        raise BenchmarkError(f"lodeseek counted {ours.total}, and Lucene {theirs.total}")
    slow = theirs.least_microseconds
    print_table(
        f"{ours.total:,} matches among {entities:,} entities",
        ["Engine", "Milliseconds", "Speed"],
        [
            [name, answer.least_microseconds / 1000, ratio(slow / answer.least_microseconds)]
            for name, answer in (("lodeseek", ours), ("Lucene", theirs))
        ],
    )
