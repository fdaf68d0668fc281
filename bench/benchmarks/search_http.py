"""The mix of `search` over HTTP, from lodeseek and from a warmed-up OpenSearch.

The load generator shares the machine. lodeseek is also measured while another store is imported.
"""

import argparse
import subprocess
from pathlib import Path

from harness import corpus, searching
from harness.query_mix import query_mix
from harness.report import note, print_table, ratio
from harness.search_servers import OpenSearch
from harness.searching import TRAFFIC_COLUMNS, Traffic, send_traffic
from harness.servers import Up
from harness.workspace import Workspace

# Java goes on getting faster for minutes, in steps.
JAVA_SPELLS = 10
MOST_SPELLS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    searching.add_options(parser, queries=2000)
    parser.add_argument("--seconds", type=int, default=20, help="of each spell of traffic (20)")


def when_level(url: str, requests: Path, seconds: int, least_spells: int = 4) -> Traffic:
    """The best spell, once three in a row have not bettered the others by 3%."""
    spells: list[Traffic] = []
    while len(spells) < MOST_SPELLS:
        spells.append(send_traffic(url, requests, seconds))
        note(f"{url}: {spells[-1].rate:,.0f} a second")
        rates = [spell.rate for spell in spells]
        if len(rates) >= least_spells and max(rates[-3:]) < 1.03 * max(rates[:-3]):
            break
    return max(spells, key=lambda spell: spell.rate)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = corpus.generated(options.size)
    up = Up(workspace)
    documents = searching.load_documents(workspace, up.lodeseek, folder)
    queries = query_mix(documents, options.queries, options.seed)
    requests = searching.write_lines(workspace, [query.path for query in queries])
    results = {"lodeseek": when_level(up.url, requests, options.seconds)}

    with Workspace() as importing:
        command = up.lodeseek.command("load", "--store", "other", folder)
        load = importing.start(command, stdout=subprocess.DEVNULL)
        spells = [send_traffic(up.url, requests, 2)]
        while load.poll() is None:
            spells.append(send_traffic(up.url, requests, 2))
    results["lodeseek, worst 2 s of an import"] = max(spells, key=lambda spell: spell.p99_ms)

    peer = OpenSearch(workspace, documents)
    requests = searching.write_lines(workspace, [peer.request(query) for query in queries])
    theirs = results["OpenSearch"] = when_level(peer.url, requests, options.seconds, JAVA_SPELLS)
    print_table(
        f"Searching {options.size:,} triples over 8 connections",
        ["Server", *TRAFFIC_COLUMNS, "Speed"],
        [[name, *got.cells(), ratio(got.rate / theirs.rate)] for name, got in results.items()],
    )
