"""Looks up random entities over HTTP, as N-Quads and as JSON with labelled links.

Subjects are drawn evenly. Objects are drawn by their number of links, so most of those are hubs.
"""

import argparse
import random
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

from harness import corpus, install, stores
from harness.measure import BenchmarkError, output_of
from harness.report import print_table
from harness.workspace import Lodeseek, Workspace

SAMPLE = 50_000
REPLAY = """
local requests, at = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path, {Accept = arguments[2]})
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local failed = 0
  for _, count in pairs(summary.errors) do failed = failed + count end
  print(summary.requests * 1e6 / summary.duration, latency:percentile(99) / 1e3, failed)
end
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")
    parser.add_argument("--seconds", type=int, default=10, help="for each row (10)")


def samples(lodeseek: Lodeseek, quads: int) -> dict[str, list[bytes]]:
    chance = random.Random(1)
    subjects: set[bytes] = set()
    objects = []
    with subprocess.Popen(lodeseek.command("export"), stdout=subprocess.PIPE) as export:
        for line in export.stdout or ():
            if terms := re.match(rb"<([^>]*)> \S+ (?:<([^>]*)>)?", line):
                subjects.add(terms[1])
                if terms[2] and chance.random() < 2 * SAMPLE / quads:
                    objects.append(terms[2])
    chance.shuffle(objects)
    chosen = chance.sample(sorted(subjects), min(SAMPLE, len(subjects)))
    return {"subjects": chosen, "objects": objects}


def replay(url: str, folder: Path, accept: str, seconds: int) -> list[float]:
    wrk = ["wrk", "-t1", "-c8", f"-d{seconds}s", "-s", str(folder / "replay.lua"), url]
    last_line = output_of([*wrk, "--", folder / "paths", accept]).splitlines()[-1]
    rate, slowest, failed = map(float, last_line.split())
    if failed:
        raise BenchmarkError(f"{failed:.0f} requests failed")
    return [round(rate), slowest]


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    install.debian("wrk")
    lodeseek = workspace.lodeseek()
    quads = stores.load_lodeseek(lodeseek, corpus.generated(options.size)).statements
    command = lodeseek.command("up", "--listen", "127.0.0.1:0")
    service = workspace.start(command, stdout=subprocess.PIPE, text=True)
    assert service.stdout
    url = service.stdout.readline().split()[-1]
    folder = workspace.folder("requests")
    (folder / "replay.lua").write_text(REPLAY)
    rows = []
    for name, iris in samples(lodeseek, quads).items():
        (folder / "paths").write_text("".join(f"/entity?iri={quote(iri)}\n" for iri in iris))
        for accept in ("application/n-quads", "application/json"):
            rows.append([name, accept, *replay(url, folder, accept, options.seconds)])
    print_table(f"/entity on {quads:,} statements", ["IRIs", "Type", "A second", "p99 ms"], rows)
