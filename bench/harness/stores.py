"""Loads a folder of RDF into lodeseek or a triple store, until it is durable.

The triple stores get the easier job: one graph, and no text index.
"""

import argparse
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import install
from harness.measure import (
    BenchmarkError,
    Command,
    Measurement,
    Peaks,
    disk_bytes,
    measure,
    output_of,
)
from harness.report import megabytes, note, print_table, ratio
from harness.workspace import Lodeseek, Workspace

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Load:
    name: str
    seconds: float
    memory_bytes: int
    disk_bytes: int
    statements: int  # as the store counts them afterwards

    @property
    def rate(self) -> float:
        return self.statements / self.seconds


def describe_load(name: str, lodeseek: Lodeseek, run: Measurement) -> Load:
    quads = sum(store["quads"] for store in lodeseek.json("stores")["stores"])
    return Load(name, run.seconds, run.memory_bytes, disk_bytes(lodeseek.data), quads)


def load_lodeseek(lodeseek: Lodeseek, corpus: Path, name: str = "lodeseek") -> Load:
    note(f"loading {corpus.name} into lodeseek")
    return describe_load(name, lodeseek, measure(lodeseek.command("load", corpus)))


def oxigraph(*arguments: str | Path) -> Command:
    python = install.conda_forge("oxigraph", "pyoxigraph=0.5") / "bin" / "python"
    return [python, Path(__file__).with_name("oxigraph_job.py"), *arguments]


def load_oxigraph(folder: Path, corpus: Path) -> Load:
    command = oxigraph("load", folder, corpus)
    note(f"loading {corpus.name} into Oxigraph")
    run = measure(command)
    statements = int(output_of(oxigraph("count", folder)))
    return Load("Oxigraph", run.seconds, run.memory_bytes, disk_bytes(folder), statements)


def virtuoso_settings(port: int, corpus: Path) -> str:
    """The buffers are those that its manual gives for 4 GB of memory."""
    return f"""
[Database]
DatabaseFile = virtuoso.db
TransactionFile = virtuoso.trx
ErrorLogFile = virtuoso.log
MaxCheckpointRemap = 250000
[Parameters]
ServerPort = 127.0.0.1:{port}
DisableUnixSocket = 1
DirsAllowed = ., {corpus}
NumberOfBuffers = 340000
MaxDirtyBuffers = 250000
CheckpointInterval = 0
ThreadsPerQuery = {CORES}
AsyncQueueMaxThreads = {CORES}
"""


def load_virtuoso(folder: Path, corpus: Path) -> Load:
    install.debian("virtuoso-opensource-7-bin")
    note(f"loading {corpus.name} into Virtuoso")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "virtuoso.ini").write_text(virtuoso_settings(port, corpus))

    def sql(text: str) -> str:
        client = ["isql-vt", f"127.0.0.1:{port}", "dba", "dba", "VERBOSE=OFF", "BANNER=OFF"]
        return output_of([*client, f"EXEC={text};"])

    with Workspace() as running:
        server = running.start(
            ["virtuoso-t", "+foreground"], cwd=folder, stderr=subprocess.PIPE, text=True
        )
        if not any("Server online" in line for line in server.stderr or ()):
            raise BenchmarkError("Virtuoso did not start")
        started = time.perf_counter()
        with Peaks(server.pid) as peaks, ThreadPoolExecutor(CORES) as pool:
            sql(f"ld_dir_all('{corpus}', '*.*', 'urn:corpus')")
            list(pool.map(sql, ["rdf_loader_run()"] * CORES))
            sql("checkpoint")
        seconds = time.perf_counter() - started
        statements = int(sql("SPARQL SELECT COUNT(*) FROM <urn:corpus> WHERE { ?s ?p ?o }"))
        stored = disk_bytes(folder)
    return Load("Virtuoso", seconds, peaks.memory_bytes, stored, statements)


PEERS = {"oxigraph": load_oxigraph, "virtuoso": load_virtuoso}


def add_peers_option(parser: argparse.ArgumentParser, *default: str) -> None:
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=default)


def load_everywhere(workspace: Workspace, corpus: Path, peers: list[str]) -> list[Load]:
    """lodeseek's comes first. No store is kept.

    A short load feels a shared host's bad moments more than a long one does, so beside peers
    lodeseek's is the median of one before them and two after.
    """

    def load_ours() -> Load:
        lodeseek = workspace.lodeseek()
        load = load_lodeseek(lodeseek, corpus)
        shutil.rmtree(lodeseek.data)
        return load

    ours, theirs = [load_ours()], []
    for peer in peers:
        folder = workspace.folder(peer)
        theirs.append(PEERS[peer](folder, corpus))
        shutil.rmtree(folder)
    if peers:
        ours += [load_ours(), load_ours()]
    return [sorted(ours, key=lambda load: load.seconds)[len(ours) // 2], *theirs]


def print_loads(title: str, loads: list[Load], per_statement: bool = False) -> None:
    """The last column compares each time with the first."""
    first = loads[0]
    print_table(
        title,
        ["Load", "Statements", "Seconds", "Statements/s", "Memory", "Disk B/statement", "Time"],
        [
            [
                load.name,
                load.statements,
                load.seconds,
                round(load.rate),
                megabytes(load.memory_bytes),
                load.disk_bytes / max(load.statements, 1),
                ratio(first.rate / load.rate if per_statement else load.seconds / first.seconds),
            ]
            for load in loads
        ],
    )
