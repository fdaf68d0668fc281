"""Crawls 1,000 hosts that each take 200 ms to answer, with the default manners, also over TLS.

Politeness allows each host one request every 1.2 s. The rate is that of the whole crawl, with its
robots.txt requests and TLS handshakes.
"""

import argparse
import asyncio
import resource
import ssl
import time
from contextlib import suppress
from pathlib import Path

from harness import web
from harness.measure import BenchmarkError, output_of
from harness.report import print_table
from harness.servers import Up, free_port
from harness.workspace import Workspace

ANSWER_SECONDS = 0.2
PAUSE_SECONDS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--documents", type=int, default=50, help="on each host (50)")


def make_certificate(folder: Path, hosts: list[str]) -> ssl.SSLContext:
    names = "subjectAltName=" + ",".join(f"IP:{host}" for host in hosts)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    files = ["-keyout", str(folder / "key.pem"), "-out", str(folder / "ca.pem")]
    output_of([*request.split(), "-addext", names, *files])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.pem", folder / "key.pem")
    return context


class SlowHosts:
    def __init__(self, documents: int) -> None:
        self.arrivals: dict[str, list[float]] = {}
        self._index = "".join(f"<> <urn:item> <{n}> .\n" for n in range(1, documents)).encode()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        arrivals = self.arrivals.setdefault(writer.get_extra_info("sockname")[0], [])
        with suppress(asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1]
                arrivals.append(time.perf_counter())
                await asyncio.sleep(ANSWER_SECONDS)
                body = self._index if path == b"/0" else b'<> <urn:name> "slow" .\n'
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


async def crawl(options: argparse.Namespace, workspace: Workspace, scheme: str) -> list[object]:
    hosts, port, folder = web.addresses(options.hosts), free_port(), workspace.folder("tls")
    tls = make_certificate(folder, hosts) if scheme == "https" else None
    slow = SlowHosts(options.documents)
    async with await asyncio.start_server(slow.serve, hosts, port, ssl=tls):
        up = Up(workspace, f"[fetch]\nca_file = {folder / 'ca.pem'}\n" if tls else "")
        started = time.perf_counter()
        job = web.start_crawl(up, [f"{scheme}://{host}:{port}/0" for host in hosts])
        wanted = options.hosts * options.documents
        await asyncio.to_thread(web.await_progress, up, job, "documents", wanted)
    times = slow.arrivals.values()
    closest = min(later - earlier for each in times for earlier, later in zip(each, each[1:]))
    if closest < ANSWER_SECONDS + PAUSE_SECONDS:
        raise BenchmarkError(f"two requests to one host came {closest:.3f} s apart")
    rate = (sum(map(len, times)) - options.hosts) / (max(each[-1] for each in times) - started)
    allowed = options.hosts / (ANSWER_SECONDS + PAUSE_SECONDS)
    return [scheme, round(rate), round(allowed), f"{rate / allowed:.0%}", closest]


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print_table(
        f"Crawling {options.hosts:,} slow hosts politely",
        ["Scheme", "Requests a second", "Allowed", "Share", "Closest requests, s"],
        [asyncio.run(crawl(options, workspace, scheme)) for scheme in ("http", "https")],
    )
