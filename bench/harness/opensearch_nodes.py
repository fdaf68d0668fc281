"""Real OpenSearch nodes on loopback, for benchmarks and for the tests of the cluster."""

import http.client
import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from harness.measure import BenchmarkError
from harness.searching import opensearch_prefix
from harness.servers import free_port

NOBODY = 65534
PATIENCE_SECONDS = 600


def call(port: int, method: str, path: str, body: object = None) -> Any:
    """Bytes are sent as JSON lines, and anything else as JSON."""
    kind = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request(method, path, content, {"Content-Type": kind})
        reply = connection.getresponse()
        text = reply.read()
    finally:
        connection.close()
    if reply.status >= 300:
        raise BenchmarkError(f"{method} {path} gave {reply.status}: {text[:500]!r}")
    return json.loads(text)


class Nodes:
    """One cluster, which runs inside a `with`. OpenSearch refuses to run as root, so it runs from a
    copy that an ordinary user can read."""

    def __init__(self, count: int, heap: str, java_options: str = "") -> None:
        self.java_options = f"-Xms{heap} -Xmx{heap} {java_options}"
        self.ports = [free_port() for _ in range(count)]
        self.transport_ports = [free_port() for _ in range(count)]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.processes: dict[int, subprocess.Popen[bytes]] = {}
        self.home = Path(tempfile.mkdtemp(prefix="opensearch-"))

    def __enter__(self) -> "Nodes":
        try:
            prefix = opensearch_prefix()
            shutil.copytree(prefix / "libexec" / "opensearch", self.home, dirs_exist_ok=True)
            shutil.copytree(prefix / "lib/jvm", self.home / "jdk", ignore_dangling_symlinks=True)
            (self.home / "plugins").mkdir(exist_ok=True)
            for number in range(len(self.ports)):
                shutil.copytree(self.home / "config", self.home / f"config{number}")
            if os.geteuid() == 0:
                subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.home], check=True)
            for number in range(len(self.ports)):
                self.start(number)
            self.await_health("green")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for number in list(self.processes):
            self.kill(number)
        shutil.rmtree(self.home)

    def start(self, number: int) -> None:
        """A node that ran before keeps its data."""
        settings = {
            "node.name": number,
            "network.host": "127.0.0.1",
            "http.port": self.ports[number],
            "transport.port": self.transport_ports[number],
            "path.data": self.home / f"data{number}",
            "path.logs": self.home / f"logs{number}",
            "discovery.seed_hosts": ",".join(f"127.0.0.1:{p}" for p in self.transport_ports),
            "cluster.initial_cluster_manager_nodes": ",".join(map(str, range(len(self.ports)))),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "indices.query.bool.max_clause_count": 60000,
        }
        user: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self.processes[number] = subprocess.Popen(
            [self.home / "bin/opensearch", *(f"-E{key}={text}" for key, text in settings.items())],
            env={
                "PATH": os.defpath,
                "OPENSEARCH_PATH_CONF": str(self.home / f"config{number}"),
                "OPENSEARCH_JAVA_OPTS": self.java_options,
            },
            cwd=self.home,
            stdout=subprocess.DEVNULL,
            **(user if os.geteuid() == 0 else {}),
        )

    def kill(self, number: int) -> None:
        process = self.processes.pop(number)
        process.kill()
        process.wait()

    def call(self, method: str, path: str, body: object = None) -> Any:
        return call(self.ports[min(self.processes)], method, path, body)

    def await_health(self, status: str) -> None:
        """Until the running nodes have joined, and the cluster is at least this well."""
        wanted = f"wait_for_status={status}&wait_for_nodes={len(self.processes)}&timeout=2s"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if any(process.poll() is not None for process in self.processes.values()):
                raise BenchmarkError("an OpenSearch node ended")
            try:
                self.call("GET", f"/_cluster/health?{wanted}")
                return
            except (ConnectionError, BenchmarkError):
                time.sleep(0.2)
        raise BenchmarkError(f"the OpenSearch cluster never became {status}")


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a port, and counts their bytes in both directions."""

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port = port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.bytes = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        with socket.create_connection(("127.0.0.1", self.port)) as node:
            for end in (request, node):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while True:
                ready = select.select([request, node], [], [])[0][0]
                if not (piece := ready.recv(1 << 16)):
                    return
                self.bytes += len(piece)
                (node if ready is request else request).sendall(piece)
