"""SPARQL endpoints on loopback, each over a store that is loaded already."""

import http.client
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

from harness import stores
from harness.measure import BenchmarkError
from harness.servers import await_port, free_port
from harness.workspace import Lodeseek, Workspace

ACCEPT = "text/csv"


@dataclass(frozen=True)
class Answer:
    seconds: float
    body: bytes = b""
    fault: str = ""  # "late", or why it was refused


@dataclass
class Endpoint:
    name: str
    port: int
    pid: int
    parameters: dict[str, str] = field(default_factory=dict)
    abandon_query: Callable[[], None] = lambda: None  # after one that was late

    def path(self, query: str) -> str:
        return "/sparql?" + urlencode({"query": query, **self.parameters})

    def ask(self, query: str, most_seconds: int) -> Answer:
        """The time runs from the request's first byte to the answer's last."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=most_seconds)
        path = self.path(query)
        connection.connect()
        started = time.perf_counter()
        try:
            connection.request("GET", path, headers={"Accept": ACCEPT})
            reply = connection.getresponse()
            body = reply.read()
            seconds = time.perf_counter() - started
            # Virtuoso marks a partial answer only by a header.
            is_whole = reply.status == 200 and not reply.headers["X-SQL-State"]
            fault = "" if is_whole else " ".join(body[:200].decode(errors="replace").split())
        except (OSError, http.client.HTTPException) as error:
            seconds, body, fault = time.perf_counter() - started, b"", repr(error)
        finally:
            connection.close()
        if seconds > 0.95 * most_seconds:
            return Answer(most_seconds, fault="late")
        return Answer(seconds, body, fault)


def start_lodeseek(workspace: Workspace, data: Path, most_seconds: int, memory: str) -> Endpoint:
    settings = workspace.folder("settings") / "lodeseek.conf"
    settings.write_text(
        f"[server]\ndeadline = {most_seconds}s\n" + (f"memory = {memory}\n" if memory else "")
    )
    port = free_port()
    options = ["--config", str(settings), "--listen", f"127.0.0.1:{port}"]
    command = Lodeseek(data).command("run", "searchd", *options)
    server = workspace.start(command, stdout=subprocess.DEVNULL)
    await_port(port)
    return Endpoint("lodeseek", port, server.pid)


def start_oxigraph(workspace: Workspace, folder: Path, most_seconds: int) -> Endpoint:
    port = free_port()
    script = Path(__file__).with_name("oxigraph_endpoint.py")
    server = workspace.start([stores.oxigraph()[0], script, folder, port, most_seconds])
    await_port(port)
    return Endpoint("Oxigraph", port, server.pid)


def start_virtuoso(workspace: Workspace, folder: Path, most_seconds: int) -> Endpoint:
    port = free_port()
    (folder / "virtuoso.ini").write_text(
        stores.virtuoso_settings(free_port(), folder)
        + f"""MaxQueryMem = 2G
VectorSize = 1000
MaxVectorSize = 1000000
AdjustVectorSize = 1
MaxClientConnections = 20
TransStepMaxMemory = 1000000000
[HTTPServer]
ServerPort = 127.0.0.1:{port}
ServerThreads = 16
MaxClientConnections = 16
MaxKeepAlives = 16
KeepAliveTimeout = 60
[SPARQL]
ResultSetMaxRows = 100000000
MaxQueryExecutionTime = {most_seconds}
"""
    )
    log = workspace.folder("virtuoso") / "log"

    def start() -> "subprocess.Popen[bytes]":
        (folder / "virtuoso.lck").unlink(missing_ok=True)
        with log.open("w") as errors:
            server = workspace.start(["virtuoso-t", "+foreground"], cwd=folder, stderr=errors)
        while "Server online" not in log.read_text():
            if server.poll() is not None:
                raise BenchmarkError(f"Virtuoso did not start: {log.read_text()[-500:]}")
            time.sleep(0.1)
        return server

    def restart() -> None:
        """Some queries run on past their time limit, and would slow those that follow."""
        servers[-1].kill()
        servers[-1].wait()
        servers.append(start())

    servers = [start()]
    return Endpoint("Virtuoso", port, servers[0].pid, {"default-graph-uri": "urn:corpus"}, restart)


PEERS = {"oxigraph": start_oxigraph, "virtuoso": start_virtuoso}
