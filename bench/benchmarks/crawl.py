"""Crawls 20,000 small documents on 50 loopback hosts, beside Scrapy.

lodeseek's time runs until every document is searchable. Scrapy only fetches them, with a process
for each core, among which the hosts are shared out.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import install, web
from harness.measure import BenchmarkError, output_of
from harness.report import print_table, ratio
from harness.servers import Up
from harness.stores import CORES
from harness.workspace import Workspace

LEVELS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hosts", type=int, default=50, help="each has 400 documents (50)")


def time_scrapy(seeds: list[str], documents: int) -> float:
    python = install.conda_forge("scrapy", "scrapy") / "bin" / "python"
    script = Path(web.__file__).with_name("scrapy_job.py")
    processes = min(CORES, len(seeds))
    commands = [[python, script, *seeds[first::processes]] for first in range(processes)]
    with ThreadPoolExecutor(processes) as pool:
        counts, starts, ends = zip(*(report.split() for report in pool.map(output_of, commands)))
    if (fetched := sum(map(int, counts))) != documents:
        raise BenchmarkError(f"Scrapy fetched {fetched} of {documents} documents")
    return max(map(float, ends)) - min(map(float, starts))


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    seeds = web.serve_trees(workspace, options.hosts, LEVELS)
    documents = options.hosts * web.documents_per_host(LEVELS)
    peer = time_scrapy(seeds, documents)
    own = web.crawl_trees(Up(workspace), seeds, documents)
    print_table(
        f"Crawling {documents:,} documents on {options.hosts} hosts",
        ["Crawler", "Seconds", "Documents a second", "Against Scrapy"],
        [
            [name, seconds, round(documents / seconds), ratio(peer / seconds)]
            for name, seconds in [("lodeseek", own), ("Scrapy", peer)]
        ],
    )
