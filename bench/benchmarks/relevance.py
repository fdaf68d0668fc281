"""How high lodeseek, Lucene and Meilisearch put the entity that a query was derived from.

A hit is right if it bears the label that the query came from. The figures are mean reciprocal ranks
in the top 10. All three get the same text and the same ranks. Lucene uses BM25 over any of the
words, with names boosted and unknown words made fuzzy.
"""

import argparse
import statistics

from harness import corpus, searching
from harness.known_items import KnownItem, known_items
from harness.report import note, print_table
from harness.search_servers import Meilisearch
from harness.searching import Query
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", nargs="+", default=["dbpedia", "nomisma"], help="real archives")
    parser.add_argument("--queries", type=int, default=1000, help="of each kind (1000)")
    parser.add_argument("--seed", type=int, default=1, help="of the queries (1)")
    parser.add_argument("--misses", action="store_true", help="list where a peer did better")


def reciprocal_rank(item: KnownItem, hits: list[str]) -> float:
    return next((1 / place for place, iri in enumerate(hits, 1) if iri in item.answers), 0.0)


def compare(options: argparse.Namespace, workspace: Workspace, name: str) -> None:
    lodeseek = workspace.lodeseek()
    documents = searching.load_documents(workspace, lodeseek, corpus.real(name))
    items = known_items(documents, options.queries, options.seed)
    queries = [Query(item.kind, item.text, item.text, "known") for item in items]
    ours = searching.ask_lodeseek(workspace, lodeseek, [query.path for query in queries], 1)
    lucene = searching.Lucene(workspace, documents).ask(queries, 1)
    meilisearch = Meilisearch(workspace, documents)

    kinds: dict[str, list[list[float]]] = {}
    for item, our, their in zip(items, ours, lucene, strict=True):
        hits = (our.hits, their.hits, meilisearch.hits(item.text))
        ranks = [reciprocal_rank(item, found) for found in hits]
        kinds.setdefault(item.kind, []).append(ranks)
        if options.misses and ranks[0] < max(ranks):
            note(f"{item.kind}: {item.text} -> {our.hits[:1]}, not {min(item.answers)}")
    first = statistics.mean(ranks[0] == 1 for ranks in kinds["label"])
    kinds["all"] = [ranks for own in kinds.values() for ranks in own]
    print_table(
        f"Known items in {name}; a typed label's first hit bears it {first:.1%} of the time",
        ["Query", "Queries", "lodeseek", "Lucene", "Meilisearch"],
        [
            [kind, len(own), *(f"{statistics.mean(column):.3f}" for column in zip(*own))]
            for kind, own in kinds.items()
        ],
    )


def run(options: argparse.Namespace, _workspace: Workspace) -> None:
    for name in options.data:
        with Workspace() as workspace:
            compare(options, workspace, name)
