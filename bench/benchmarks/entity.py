"""Random /entity look-ups over HTTP, as N-Quads and as JSON with labelled links.

One request in a hundred is for one of the 100 entities that are linked to most.
"""

import argparse
import random
from urllib.parse import urlencode

from harness import corpus, searching
from harness.report import print_table
from harness.servers import Up
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    searching.add_options(parser, queries=100000)
    parser.add_argument("--seconds", type=int, default=10, help="for each format (10)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    up = Up(workspace)
    documents = searching.load_documents(workspace, up.lodeseek, corpus.generated(options.size))
    chance = random.Random(options.seed)
    sample = searching.sample_documents(documents, options.queries, chance)
    iris = [document["iri"] for document in sample]
    # With no words to match, hits go by rank.
    hubs = up.call("GET", searching.search_path("(rdfs:label:*)", limit="100"))["hits"]
    for place in range(0, len(iris), 100):
        iris[place] = chance.choice(hubs)["iri"]
    requests = searching.write_lines(workspace, [f"/entity?{urlencode({'iri': i})}" for i in iris])
    searching.send_traffic(up.url, requests, 2)
    print_table(
        f"Describing entities among {options.size:,} triples over 8 connections",
        ["Format", *searching.TRAFFIC_COLUMNS],
        [
            [accept, *searching.send_traffic(up.url, requests, options.seconds, accept).cells()]
            for accept in ("application/n-quads", "application/json")
        ],
    )
