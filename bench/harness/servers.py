"""Servers on loopback: `lodeseek up`, and nginx for it to fetch from."""

import http.client
import json
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import install
from harness.measure import BenchmarkError
from harness.workspace import Workspace


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def await_port(port: int) -> None:
    for _ in range(3000):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise BenchmarkError(f"nothing came to listen on port {port}")


def start_nginx(workspace: Workspace, port: int, server: str) -> None:
    """`server` holds the directives of one server, which listens on 127.0.0.1 at the port."""
    install.debian("nginx-light")
    home = workspace.folder("nginx")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (home / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; default_type application/n-triples; keepalive_requests 1000000;
            {" ".join(f"{kind}_temp_path .;" for kind in kinds)}
            server {{ {server} }}
        }}"""
    )
    workspace.start(["/usr/sbin/nginx", "-p", home, "-c", "nginx.conf", "-e", "error.log"])
    await_port(port)


def serve_folder(workspace: Workspace, folder: Path) -> str:
    """Returns the URL of the folder, without a final slash."""
    port = free_port()
    start_nginx(workspace, port, f'listen 127.0.0.1:{port}; root "{folder}";')
    return f"http://127.0.0.1:{port}"


def small_source(name: str, version: int, entities: int = 20) -> str:
    """Five triples an entity. A search for "NAME vVERSION" finds them all."""
    return "".join(
        f'<http://example.org/{name}/{n}> <http://example.org/p{p}> "{name} v{version} {n} {p}" .\n'
        for n in range(entities)
        for p in range(5)
    )


class Up:
    """`lodeseek up` on a new data folder, and one connection to it."""

    def __init__(self, workspace: Workspace, settings: str = "") -> None:
        self.lodeseek = workspace.lodeseek()
        (self.lodeseek.data / "lodeseek.conf").write_text(settings)
        command = self.lodeseek.command("up", "--listen", "127.0.0.1:0", "--allow", "127.0.0.0/8")
        self.process = workspace.start(command, stdout=subprocess.PIPE, text=True)
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line.startswith("listening on "):
            raise BenchmarkError("lodeseek up did not start")
        self.url = line.split()[-1]
        self._connection = http.client.HTTPConnection(self.url.removeprefix("http://"))
        token = (self.lodeseek.data / "token").read_text().strip()
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, method: str, path: str, body: object = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        self._connection.request(method, path, content, self._headers)
        reply = self._connection.getresponse()
        text = reply.read()
        if reply.status >= 300:
            raise BenchmarkError(f"{method} {path} gave {reply.status}: {text[:500]!r}")
        return json.loads(text)

    def post(self, urls: Sequence[str]) -> list[str]:
        """Returns the ids of the jobs."""
        return [job["id"] for job in self.call("POST", "/refresh", {"urls": urls})["jobs"]]

    def wait(self, job: str) -> None:
        ended = self.call("GET", f"/jobs/{job}?wait=60")
        if ended["state"] not in ("done", "unchanged"):
            raise BenchmarkError(f"a job did not succeed: {ended}")

    def wait_until_idle(self) -> None:
        while any(self.call("GET", "/health")["queue"].values()):
            time.sleep(0.01)

    def total(self, words: str) -> int:
        query = words.replace(" ", "+")
        return int(self.call("GET", f"/search?q={query}&count=exact&relax=false")["total"])
