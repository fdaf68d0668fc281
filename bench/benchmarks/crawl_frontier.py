"""Measures the memory that Redis needs for a frontier of 10 million URLs.

Sitemaps fill it, with URLs on hosts whose Crawl-delay keeps them waiting.
"""

import argparse
import gzip
import re
import time

from harness import corpus, web
from harness.measure import output_of
from harness.report import megabytes, print_table
from harness.servers import Up, free_port, serve_folder, start_nginx
from harness.workspace import Workspace

URLS_A_SITEMAP = 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="URLs (10m)")


def redis_bytes(up: Up) -> int:
    socket = up.lodeseek.data / "queue" / "redis.sock"
    return int(re.findall(r"used_memory:(\d+)", output_of(["redis-cli", "-s", socket, "info"]))[0])


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    port, folder = free_port(), workspace.folder("sitemaps")
    hosts = web.addresses(max(1, options.size // URLS_A_SITEMAP))
    listeners = " ".join(f"listen {host}:{port};" for host in hosts)
    start_nginx(workspace, port, listeners + ' return 200 "User-agent: *\\nCrawl-delay: 9999";')
    for host in hosts:
        start = f"http://{host}:{port}/resource/List_of_minor_planets_"
        urls = "".join(f"{start}{n}\n" for n in range(URLS_A_SITEMAP))
        (folder / f"{host}.gz").write_bytes(gzip.compress(urls.encode(), 1))
    home, total = serve_folder(workspace, folder), len(hosts) * URLS_A_SITEMAP
    up = Up(workspace)
    before, started = redis_bytes(up), time.perf_counter()
    job = web.start_crawl(up, [f"{home}/{host}.gz" for host in hosts], scope=hosts, delay="0")
    web.await_progress(up, job, "waiting", total)
    seconds, used = time.perf_counter() - started, redis_bytes(up) - before
    print_table(
        f"A frontier of {total:,} URLs of about {len(start) + 5} bytes",
        ["Redis", "Bytes a URL", "URLs added a second"],
        [[megabytes(used), round(used / total), round(total / seconds)]],
    )
