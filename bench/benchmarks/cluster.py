"""What a store costs in OpenSearch, and the time and bytes of one query there.

By default the store is that of hard-join, and the query its three words. The nodes run on loopback
and share this machine. Bytes between nodes include their own routine traffic.
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

from benchmarks import hard_join
from harness import corpus, stores
from harness.measure import BenchmarkError
from harness.opensearch_nodes import Nodes, Relay
from harness.report import note, print_table
from harness.workspace import Lodeseek, Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--entities", type=corpus.count, default="20m", help="(20m)")
    parser.add_argument("--file", type=Path, help="load this in place of the hard join")
    parser.add_argument("--query", default=" ".join(hard_join.WORDS), help="(its three words)")
    parser.add_argument("--nodes", type=int, default=3, help="(3)")
    parser.add_argument("--heap", default="3g", help="of each node (3g)")
    parser.add_argument("--rounds", type=int, default=100, help="(100)")


def configure(lodeseek: Lodeseek, urls: list[str], more: str = "") -> None:
    settings = f"[cluster]\nurls = {' '.join(urls)}\nreplicas = 0\n{more}"
    (lodeseek.data / "lodeseek.conf").write_text(settings)


def node_total(nodes: Nodes, *path: str) -> int:
    total = 0
    for figure in nodes.call("GET", f"/_nodes/stats/{path[0]}")["nodes"].values():
        for key in path:
            figure = figure[key]
        total += figure
    return total


def build(lodeseek: Lodeseek, nodes: Nodes) -> None:
    note("building the cluster's index")
    configure(lodeseek, nodes.urls)
    started, cpu = time.monotonic(), node_total(nodes, "process", "cpu", "total_in_millis")
    rows = lodeseek.json("cluster", "build")["rows"]
    seconds = time.monotonic() - started
    while nodes.call("GET", "/_tasks?actions=*forcemerge*")["nodes"]:
        time.sleep(1)
    cpu = node_total(nodes, "process", "cpu", "total_in_millis") - cpu
    nodes.call("POST", "/_flush")
    nodes.call("POST", "/_refresh")
    size = node_total(nodes, "indices", "store", "size_in_bytes")
    triples = lodeseek.json("status")["quads"]
    print_table(
        f"{triples:,} triples in {rows:,} rows, with no replica",
        ["Seconds", "Nodes' CPU, microseconds a triple", "Bytes a triple"],
        [[seconds, cpu * 1000 / triples, size / triples]],
    )


def search(lodeseek: Lodeseek, query: str) -> Any:
    return lodeseek.json("search", query, "--count=exact", "--facts=false")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    lodeseek = workspace.lodeseek()
    stores.load_lodeseek(lodeseek, options.file or hard_join.cached(options.entities) / "rdf.nt")
    expected = search(lodeseek, options.query)["total"]
    nodes = workspace.enter_context(Nodes(options.nodes, options.heap))
    build(lodeseek, nodes)

    relay = workspace.enter_context(Relay(nodes.ports[0]))
    configure(lodeseek, [relay.url], "search = true\n")
    between = node_total(nodes, "transport", "tx_size_in_bytes")
    answers = [search(lodeseek, options.query) for _ in range(options.rounds)]
    between = node_total(nodes, "transport", "tx_size_in_bytes") - between
    if {answer["total"] for answer in answers} != {expected}:
        raise BenchmarkError(f"the cluster counted {answers[0]['total']}, not {expected}")
    times = [float(answer["took_ms"]) for answer in answers]
    print_table(
        f"{options.query}: the top 10 of {expected:,} matches, each time from a new process",
        ["First, ms", "Median, ms", "Bytes to and from lodeseek", "Bytes between nodes"],
        [[times[0], statistics.median(times), relay.bytes // len(times), between // len(times)]],
    )
