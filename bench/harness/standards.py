"""What the benchmarks of fragments, evidence and reconciliation share."""

import argparse
import http.client
import itertools
import random
import re
import time
from collections.abc import Sequence
from pathlib import Path

from harness import corpus
from harness.measure import BenchmarkError, output_of, percentile
from harness.servers import Up
from harness.workspace import Workspace

Triple = tuple[str, str, str]
TIME_COLUMNS = ["Requests", "Median ms", "p99 ms", "Slowest ms"]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")
    parser.add_argument("--documents", type=corpus.count, default="100k", help="sources (100k)")
    parser.add_argument("--seed", type=int, default=1)


def documents(size: int, count: int) -> Path:
    """The generated corpus, cut into about this many files of equal length."""
    whole = corpus.generated(size)

    def cut(folder: Path) -> None:
        for path in corpus.files(whole):
            with path.open("rb") as lines:
                for number in itertools.count():
                    if not (text := b"".join(itertools.islice(lines, max(size // count, 1)))):
                        break
                    (folder / f"{path.stem}-{number}.nt").write_bytes(text)

    return corpus.cached(f"{whole.name}-in-{count}", cut)


class Service:
    """The corpus, loaded and served, and one connection that times each request."""

    def __init__(self, options: argparse.Namespace, workspace: Workspace) -> None:
        self.chance = random.Random(options.seed)
        self.title = f"{options.size:,} triples in {options.documents:,} documents"
        folder = documents(options.size, options.documents)
        self.files = corpus.files(folder)
        up = Up(workspace)
        output_of(up.lodeseek.command("load", folder))
        self._connection = http.client.HTTPConnection(up.url.removeprefix("http://"))
        self.url = up.url

    def ask(self, path: str, body: str | None = None) -> tuple[str, float]:
        """The reply, and its milliseconds. A body makes it a POST."""
        content = body.encode() if body else None
        started = time.perf_counter()
        self._connection.request("POST" if body else "GET", path, content)
        reply = self._connection.getresponse()
        text = reply.read()
        milliseconds = (time.perf_counter() - started) * 1000
        if reply.status != 200:
            raise BenchmarkError(f"{path} gave {reply.status}: {text[:500]!r}")
        return text.decode(), milliseconds

    def triples(self, count: int, start: str = "") -> list[Triple]:
        """Random triples, as terms of N-Triples, from the files whose names start so."""
        files = [path for path in self.files if path.name.startswith(start)]
        lines = (self.chance.choice(path.read_text().splitlines())
                 for path in self.chance.choices(files, k=count))
        return [(s, p, o) for s, p, o in (line[:-2].split(" ", 2) for line in lines)]


def explicit(term: str) -> str:
    """A term of the corpus, which has no escapes, as /fragments takes it."""
    return re.sub(r"^<(.*)>$", r"\1", term)


def time_cells(milliseconds: Sequence[float]) -> list[object]:
    return [len(milliseconds), *(percentile(milliseconds, share) for share in (50, 99, 100))]
