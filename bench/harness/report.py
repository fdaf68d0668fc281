"""Results go to standard output as Markdown tables, and progress to standard error."""

import os
import platform
import sys
from collections.abc import Sequence
from pathlib import Path


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def megabytes(size: float) -> str:
    """A process that ends before its first sample has no size."""
    return f"{size / 1e6:,.0f} MB" if size else "-"


def ratio(value: float) -> str:
    return f"{value:.2f}x"


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {next(models, platform.machine())}, {memory / 1e9:.0f} GB"


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [list(columns), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title} ({machine()})\n")
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |", flush=True)
