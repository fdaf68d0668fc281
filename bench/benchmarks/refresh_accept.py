"""Accepts distinct URLs in batches over HTTP, each batch durable before its 202.

The crawler and importer work on them meanwhile, as they would in service.
"""

import argparse
import time

from harness import servers
from harness.measure import BenchmarkError
from harness.report import print_table
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--urls", type=int, default=50_000)


def rate(total: int, batch: int) -> int:
    with Workspace() as workspace:
        site = servers.serve_folder(workspace, workspace.folder("site"))
        up = servers.Up(workspace, f"[queue]\nmax_jobs = {total}\n")
        urls = [f"{site}/datasets/{number}.nt" for number in range(total)]
        batches = [urls[slice(first, first + batch)] for first in range(0, total, batch)]
        started = time.perf_counter()
        jobs = {job for part in batches for job in up.post(part)}
        seconds = time.perf_counter() - started
    if len(jobs) != total:
        raise BenchmarkError(f"{total} URLs made {len(jobs)} jobs")
    return round(total / seconds)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    print_table(
        f"Accepting {options.urls:,} URLs, from one client",
        ["URLs a request", "URLs/s"],
        [[batch, rate(options.urls, batch)] for batch in (100, 1000, 10_000)],
    )
