"""Time, memory and disk space."""

import os
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

Command = Sequence[str | Path | int]
SAMPLE_SECONDS = 0.05


class BenchmarkError(Exception):
    """The benchmark cannot go on, or its result would be wrong."""


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def anonymous_bytes(pid: int) -> int:
    """RssAnon of a process and all its descendants. Unlike RSS, it leaves out mapped files."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        children = [
            int(child)
            for listing in Path(f"/proc/{pid}/task").glob("*/children")
            for child in listing.read_text().split()
        ]
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon:"))
    return own * 1024 + sum(map(anonymous_bytes, children))


def disk_bytes(path: Path) -> int:
    """The space that a file or folder takes."""
    return int(output_of(["du", "--summarize", "--block-size=1", path]).split()[0])


def free_disk_bytes() -> int:
    status = os.statvfs(tempfile.gettempdir())
    return status.f_bavail * status.f_frsize


class Peaks:
    """Inside `with`, samples the memory of some process trees and the growth of the scratch disk.

    The disk is watched as a whole, since temporary files may have no name.
    """

    def __init__(self, *pids: int) -> None:
        self.memory_bytes = 0
        self.disk_bytes = 0
        self._pids = pids
        self._free_at_start = free_disk_bytes()
        self._ended = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def _sample(self) -> None:
        while not self._ended.wait(SAMPLE_SECONDS):
            self.memory_bytes = max(self.memory_bytes, sum(map(anonymous_bytes, self._pids)))
            self.disk_bytes = max(self.disk_bytes, self._free_at_start - free_disk_bytes())

    def __enter__(self) -> "Peaks":
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._sampler.join()


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    memory_bytes: int
    peak_disk_bytes: int
    output: str


def measure(
    command: Command, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None
) -> Measurement:
    """Runs a command, which must succeed. Its output is kept unless `stdout` takes it."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            words(command),
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or output,
            stderr=errors,
        )
        with Peaks(process.pid) as peaks:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise BenchmarkError(
                f"{shlex.join(words(command))[:300]} ended with status {process.returncode}\n"
                + errors.read().decode(errors="replace")[-2000:]
            )
        cpu_seconds = usage.ru_utime + usage.ru_stime
        text = output.read().decode()
        return Measurement(seconds, cpu_seconds, peaks.memory_bytes, peaks.disk_bytes, text)


def output_of(command: Command) -> str:
    return measure(command).output


def percentile(samples: Sequence[float], percent: float) -> float:
    return sorted(samples)[min(len(samples) - 1, int(len(samples) * percent / 100))]
