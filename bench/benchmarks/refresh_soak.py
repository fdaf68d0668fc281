"""Refreshes and searches at a steady rate, and samples what the services hold."""

import argparse
import os
import random
import time
from pathlib import Path

from harness import servers
from harness.measure import BenchmarkError, anonymous_bytes
from harness.report import megabytes, print_table
from harness.workspace import Workspace

SOURCES = 500
SOURCES_A_ROUND = 20
SAMPLES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rate", type=float, default=50, help="refreshes a second (50)")


def descriptors(pid: int) -> int:
    """Of a process and its descendants."""
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return len(os.listdir(f"/proc/{pid}/fd")) + sum(descriptors(int(n)) for n in children)
    except (FileNotFoundError, ProcessLookupError):
        return 0


def size(folder: Path) -> str:
    """Unlike du, it does not mind files that vanish as it looks."""
    total = 0
    for path in (Path(top, name) for top, _, names in os.walk(folder) for name in names):
        try:
            total += path.stat().st_blocks * 512
        except FileNotFoundError:
            pass
    return megabytes(total)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = workspace.folder("site")
    site = servers.serve_folder(workspace, folder)
    up = servers.Up(workspace)
    dice, version, rows = random.Random(1), 0, []
    started = time.monotonic()
    for sample in range(1, SAMPLES + 1):
        while time.monotonic() - started < 60 * options.minutes * sample / SAMPLES:
            due = started + version * SOURCES_A_ROUND / options.rate
            time.sleep(max(0, due - time.monotonic()))
            version += 1
            names = [f"s{number}" for number in dice.sample(range(SOURCES), SOURCES_A_ROUND)]
            for name in names:
                (folder / name).write_text(servers.small_source(name, version))
                # nginx makes its ETag from the size and the time in seconds.
                os.utime(folder / name, (version, version))
            for name, job in zip(names, up.post([f"{site}/{name}" for name in names]), strict=True):
                up.wait(job)
                if up.total(f'"{name} v{version}"') != 20:
                    raise BenchmarkError(f"version {version} of {name} is not searchable")
        pid, data = up.process.pid, up.lodeseek.data
        rows.append(
            [
                (time.monotonic() - started) / 60,
                version * SOURCES_A_ROUND,
                megabytes(anonymous_bytes(pid)),
                descriptors(pid),
                *(size(data / part) for part in ("spool", "queue", "stores")),
            ]
        )
    print_table(
        f"Refreshing {SOURCES} sources of 100 triples at random, with a search after each",
        ["Minutes", "Refreshes", "Memory", "Descriptors", "Spool", "Queue", "Store"],
        rows,
    )
