"""Compares the rate and memory of a crawl of a million documents with one of 20,000."""

import argparse

from harness import web
from harness.measure import Peaks
from harness.report import megabytes, print_table, ratio
from harness.servers import Up
from harness.workspace import Workspace

HOSTS = 51


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--levels", type=int, default=6, help="each makes it 7 times larger (6)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    results = []
    for levels in range(4, options.levels + 1):
        with Workspace() as own:
            seeds = web.serve_trees(own, HOSTS, levels)
            documents = HOSTS * web.documents_per_host(levels)
            up = Up(own)
            with Peaks(up.process.pid) as peaks:
                rate = documents / web.crawl_trees(up, seeds, documents)
        results.append((documents, rate, peaks.memory_bytes))
    print_table(
        "Crawling until everything is searchable",
        ["Documents", "A second", "Against the smallest", "Peak memory, with Redis"],
        [[n, round(rate), ratio(rate / results[0][1]), megabytes(top)] for n, rate, top in results],
    )
