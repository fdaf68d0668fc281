"""Crawls 20,000 small documents on 50 loopback hosts, beside Scrapy.

lodeseek's time runs until every document is searchable. Scrapy only fetches them.
"""

import argparse
from pathlib import Path

from harness import install, web
from harness.measure import BenchmarkError, output_of
from harness.report import print_table, ratio
from harness.servers import Up
from harness.workspace import Workspace

LEVELS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hosts", type=int, default=50, help="each has 400 documents (50)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    python = install.conda_forge("scrapy", "scrapy") / "bin" / "python"
    seeds = web.serve_trees(workspace, options.hosts, LEVELS)
    documents = options.hosts * web.documents_per_host(LEVELS)
    script = Path(web.__file__).with_name("scrapy_job.py")
    fetched, peer = output_of([python, script, *seeds]).split()
    if int(fetched) != documents:
        raise BenchmarkError(f"Scrapy fetched {fetched} of {documents} documents")
    own = web.crawl_trees(Up(workspace), seeds, documents)
    print_table(
        f"Crawling {documents:,} documents on {options.hosts} hosts",
        ["Crawler", "Seconds", "Documents a second", "Against Scrapy"],
        [
            [name, seconds, round(documents / seconds), ratio(float(peer) / seconds)]
            for name, seconds in [("lodeseek", own), ("Scrapy", float(peer))]
        ],
    )
