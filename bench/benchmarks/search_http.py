"""The mix of `search` over HTTP, from lodeseek and from a warmed-up OpenSearch.

The load generator shares the machine. lodeseek is also measured while the same store changes: by
small refreshes that rewrite 20 entities each, and by a new edition of the whole dump.
"""

import argparse
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import corpus, searching
from harness.measure import BenchmarkError
from harness.query_mix import query_mix
from harness.report import note, print_table, ratio
from harness.search_servers import OpenSearch
from harness.searching import TRAFFIC_COLUMNS, Traffic, send_traffic
from harness.servers import Up, serve_folder
from harness.workspace import Workspace

# Java goes on getting faster for minutes, in steps.
JAVA_SPELLS = 10
MOST_SPELLS = 40
COMMITS_A_SECOND = 10
REFRESHED_SOURCES = 50
REFRESHED_ENTITIES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    searching.add_options(parser, queries=2000)
    parser.add_argument("--seconds", type=int, default=20, help="of each spell of traffic (20)")
    parser.add_argument("--alone", action="store_true", help="leave OpenSearch out")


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


def during_refreshes(
    workspace: Workspace, up: Up, documents: Path, requests: Path, seconds: int
) -> tuple[Traffic, float]:
    """Also gives the commits a second. Each refresh waits for the one before it."""
    folder = workspace.folder("site")
    site = serve_folder(workspace, folder)
    chance = random.Random(1)
    commits = 0
    started = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        traffic = pool.submit(send_traffic, up.url, requests, seconds)
        while not traffic.done():
            source = folder / f"{commits % REFRESHED_SOURCES}.nt"
            source.write_text(
                "".join(
                    f'<{entity["iri"]}> <http://example.org/note> "revision {commits}" .\n'
                    for entity in searching.sample_documents(documents, REFRESHED_ENTITIES, chance)
                )
            )
            up.wait(up.post([f"{site}/{source.name}"])[0])
            commits += 1
            time.sleep(max(0, started + commits / COMMITS_A_SECOND - time.perf_counter()))
    return traffic.result(), commits / (time.perf_counter() - started)


def during_import(up: Up, dump: Path, requests: Path) -> Traffic:
    """The spell of two seconds that has the worst p99."""
    with Workspace() as importing:
        load = importing.start(up.lodeseek.command("load", dump), stdout=subprocess.DEVNULL)
        spells = [send_traffic(up.url, requests, 2)]
        while load.poll() is None:
            spells.append(send_traffic(up.url, requests, 2))
    if load.returncode:
        raise BenchmarkError("the new edition did not load")
    return max(spells, key=lambda spell: spell.p99_ms)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    editions = [corpus.generated(options.size, edition=edition) for edition in (0, 1)]
    dump = workspace.folder("dump")
    shutil.copytree(editions[0], dump, dirs_exist_ok=True)
    up = Up(workspace)
    documents = searching.load_documents(workspace, up.lodeseek, dump)
    queries = query_mix(documents, options.queries, options.seed)
    requests = searching.write_lines(workspace, [query.path for query in queries])
    base = when_level(up.url, requests, options.seconds)
    results = {"lodeseek": base}

    traffic, rate = during_refreshes(workspace, up, documents, requests, options.seconds)
    results[f"lodeseek, taking {rate:.1f} commits a second"] = traffic
    shutil.copytree(editions[1], dump, dirs_exist_ok=True)
    results["lodeseek, worst 2 s of a new edition"] = during_import(up, dump, requests)

    if not options.alone:
        peer = OpenSearch(workspace, documents)
        requests = searching.write_lines(workspace, [peer.request(query) for query in queries])
        base = results["OpenSearch"] = when_level(peer.url, requests, options.seconds, JAVA_SPELLS)
    print_table(
        f"Searching {options.size:,} triples over 8 connections",
        ["Server", *TRAFFIC_COLUMNS, "Speed"],
        [[name, *got.cells(), ratio(got.rate / base.rate)] for name, got in results.items()],
    )
