"""Where a benchmark finds its programs and keeps its files.

LODESEEK_BUILD names the build folder, and LODESEEK_BENCH_CACHE the folder of corpora and peers.
Scratch files go under TMPDIR, which should be on a real disk.
"""

import json
import os
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harness.measure import BenchmarkError, Command, output_of, words

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LODESEEK_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("LODESEEK_BENCH_CACHE", Path.home() / ".cache" / "lodeseek-bench"))


def program(name: str) -> Path:
    """A built program: "lodeseek", "bench/generate"."""
    if not (BUILD / name).exists():
        raise BenchmarkError(f"{BUILD / name} is missing; run scripts/build --all")
    return BUILD / name


class Lodeseek:
    """The binary, on one data folder."""

    def __init__(self, data: Path) -> None:
        self.data = data

    def command(self, *arguments: str | Path | int) -> list[str]:
        return words([program("lodeseek"), "--data", self.data, *arguments])

    def json(self, *arguments: str | Path | int) -> Any:
        return json.loads(output_of(self.command("--json", *arguments)))


class Workspace(ExitStack):
    """Leaving it stops the servers that were started in it, and removes its scratch files."""

    def __init__(self) -> None:
        super().__init__()
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="lodeseek-")))

    def folder(self, name: str) -> Path:
        """A new, empty scratch folder."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.scratch))

    def lodeseek(self) -> Lodeseek:
        """On a new data folder."""
        return Lodeseek(self.folder("data"))

    def start(self, command: Command, **options: Any) -> "subprocess.Popen[Any]":
        """Takes the options of subprocess.Popen."""
        process = self.enter_context(subprocess.Popen(words(command), **options))
        self.callback(process.terminate)
        return process
