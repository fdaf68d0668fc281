"""One small source on an idle service, from its POST until a search has found it."""

import argparse
import time

from harness import servers
from harness.measure import BenchmarkError, percentile
from harness.report import print_table
from harness.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=100)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = workspace.folder("site")
    site = servers.serve_folder(workspace, folder)
    up = servers.Up(workspace)
    times = []
    for number in range(options.rounds):
        (folder / f"{number}.nt").write_text(servers.small_source(f"s{number}", 0))
        time.sleep(0.2)
        started = time.perf_counter()
        up.wait(up.post([f"{site}/{number}.nt"])[0])
        if up.total(f'"s{number} v0"') != 20:
            raise BenchmarkError(f"source {number} is not searchable")
        times.append(1000 * (time.perf_counter() - started))
    print_table(
        f"POST to searchable, for {options.rounds} sources of 100 triples in turn",
        ["Median, ms", "90th percentile, ms", "Slowest, ms"],
        [[percentile(times, 50), percentile(times, 90), max(times)]],
    )
