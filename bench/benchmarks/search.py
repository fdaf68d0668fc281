"""The top 10 for seven kinds of query, on one thread, in lodeseek's process and in Lucene's.

lodeseek parses the query, resolves its names, and gives labels, types, snippets and sources, from
the store as `load` left it. Lucene is given fields and IRIs, and reads stored fields from one
merged segment. Times are CPU time, averaged over the queries: of each one's first run in a new
process, and of its best round. Neither keeps matches or results between queries; lodeseek does
remember which posting lists a class's name stands for.
"""

import argparse
import statistics

from harness import corpus, searching
from harness.query_mix import query_mix
from harness.report import print_table, ratio
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    searching.add_options(parser, queries=500)
    parser.add_argument("--real", action="store_true", help="search dbpedia-tables instead")
    parser.add_argument("--rounds", type=int, default=12, help="enough to warm Java up (12)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    lodeseek = workspace.lodeseek()
    folder = corpus.tables() if options.real else corpus.generated(options.size)
    documents = searching.load_documents(workspace, lodeseek, folder)
    queries = query_mix(documents, options.queries, options.seed)
    theirs = searching.Lucene(workspace, documents).ask(queries, options.rounds)
    ours = searching.ask_lodeseek(workspace, lodeseek, [q.path for q in queries], options.rounds)

    rows: list[list[object]] = []
    ratios = []
    for kind in dict.fromkeys(query.kind for query in queries):
        pairs = [pair for query, *pair in zip(queries, ours, theirs) if query.kind == kind]
        our_time = statistics.mean(our.least_microseconds for our, _ in pairs)
        their_time = statistics.mean(their.least_microseconds for _, their in pairs)
        agree = statistics.mean(min(a.total, 1000) == min(b.total, 1000) for a, b in pairs)
        ratios.append(their_time / our_time)
        firsts = [statistics.mean(each.first_microseconds for each in side) for side in zip(*pairs)]
        best = [round(our_time), round(their_time), ratio(ratios[-1])]
        rows.append([kind, *best, *map(round, firsts), f"{agree:.0%}"])
    rows.append(["geometric mean", "", "", ratio(statistics.geometric_mean(ratios)), "", "", ""])
    print_table(
        "Searching dbpedia-tables" if options.real else f"Searching {options.size:,} triples",
        ["Query", "Best µs", "Lucene", "Speed", "First µs", "Lucene", "Same total"],
        rows,
    )
