"""Many small sources, from one POST until all are searchable.

The peer is one curl that fetches them all, and one that PUTs them to Oxigraph's server, which
builds no text index. Each makes eight requests at once, over connections that it keeps. Debian and
conda-forge lack that server, so unless --oxigraph names it, Oxigraph's library stands in for it
behind a small HTTP server.
"""

import argparse
import subprocess
import time
from pathlib import Path

from harness import servers, stores
from harness.measure import BenchmarkError, Command, measure, output_of
from harness.report import print_table, ratio
from harness.workspace import ROOT, Workspace

CURL = ["curl", "-sSf", "--noproxy", "*"]
PARALLEL_REQUESTS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sources", type=int, default=1000)
    parser.add_argument("--oxigraph", metavar="PROGRAM", help="the real server")


def time_lodeseek(urls: list[str]) -> float:
    with Workspace() as workspace:
        up = servers.Up(workspace)
        started = time.perf_counter()
        up.wait(up.post(urls)[-1])
        up.wait_until_idle()
        found = up.total("v0")
        seconds = time.perf_counter() - started
    if found != 20 * len(urls):
        raise BenchmarkError(f"lodeseek finds {found} entities")
    return seconds


def copy_with_curl(folder: Path, urls: list[str], store: str) -> float:
    fetches, puts = folder / "fetches", folder / "puts"
    bodies = {url: folder / str(number) for number, url in enumerate(urls)}
    fetches.write_text("".join(f'url "{url}"\noutput "{body}"\n' for url, body in bodies.items()))
    puts.write_text(
        'header "Content-Type: application/n-triples"\nheader "Expect:"\n'
        + "".join(
            f'url "{store}/store?graph={url}"\nupload-file "{body}"\n'
            for url, body in bodies.items()
        )
    )
    curl: Command = [*CURL, "--parallel", "--parallel-immediate"]
    return sum(
        measure([*curl, "--parallel-max", PARALLEL_REQUESTS, "--config", requests]).seconds
        for requests in (fetches, puts)
    )


def time_oxigraph(workspace: Workspace, program: str | None, urls: list[str]) -> float:
    port, folder = servers.free_port(), workspace.folder("oxigraph")
    command: Command
    if program:
        command = [program, "serve", "--location", folder, "--bind", f"127.0.0.1:{port}"]
    else:
        python = stores.oxigraph()[0]
        command = [python, ROOT / "bench/harness/oxigraph_server.py", folder, port]
    workspace.start(command, stderr=subprocess.DEVNULL)
    servers.await_port(port)
    store = f"http://127.0.0.1:{port}"
    seconds = copy_with_curl(workspace.folder("bodies"), urls, store)
    query = "query=SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }"
    ask = [*CURL, "-H", "Accept: text/csv", "--data-urlencode", query]
    stored = int(output_of([*ask, f"{store}/query"]).split()[-1])
    if stored != 100 * len(urls):
        raise BenchmarkError(f"Oxigraph holds {stored} triples")
    return seconds


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    folder = workspace.folder("site")
    for number in range(options.sources):
        (folder / f"{number}.nt").write_text(servers.small_source(f"s{number}", 0))
    site = servers.serve_folder(workspace, folder)
    urls = [f"{site}/{number}.nt" for number in range(options.sources)]
    ours, theirs = time_lodeseek(urls), time_oxigraph(workspace, options.oxigraph, urls)
    peer = "curl and Oxigraph's " + ("server" if options.oxigraph else "library")
    print_table(
        f"{options.sources:,} sources of 100 triples",
        ["Way", "Seconds", "Time"],
        [["lodeseek", ours, ratio(1)], [peer, theirs, ratio(theirs / ours)]],
    )
