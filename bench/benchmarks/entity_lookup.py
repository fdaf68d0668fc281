"""Looks up random entities over HTTP, as N-Quads and as JSON with labelled links.

Subjects are drawn evenly. Objects are drawn by their number of links, so most of those are hubs.
"""

import argparse
import random
import re
import subprocess
from urllib.parse import quote

from harness import corpus, stores
from harness.report import print_table
from harness.searching import TRAFFIC_COLUMNS, send_traffic, write_lines
from harness.servers import Up
from harness.workspace import Lodeseek, Workspace

SAMPLE = 50_000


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


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    service = Up(workspace)
    quads = stores.load_lodeseek(service.lodeseek, corpus.generated(options.size)).statements
    rows = []
    for name, iris in samples(service.lodeseek, quads).items():
        paths = write_lines(workspace, [f"/entity?iri={quote(iri)}" for iri in iris])
        for accept in ("application/n-quads", "application/json"):
            traffic = send_traffic(service.url, paths, options.seconds, accept)
            rows.append([name, accept, *traffic.cells()])
    print_table(f"/entity on {quads:,} statements", ["IRIs", "Type", *TRAFFIC_COLUMNS], rows)
