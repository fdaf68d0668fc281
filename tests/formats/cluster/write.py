"""Writes 1.tar.zst: a data folder with one painting, and the requests by which 0.1.0 copied it to a
cluster. A test sends them again, to have the copy that a user of 0.1.0 has.

    export LODESEEK_BINARY=path/to/0.1.0
    PYTHONPATH=tests/e2e:tests/cluster:bench /usr/bin/python3 tests/formats/cluster/write.py
"""

import json
import subprocess
import tempfile
from pathlib import Path

from clustering import Copy, Proxy
from harness.opensearch_nodes import Nodes
from test_records import MODELS, PAINTING


class Recorder(Proxy):
    """Keeps the requests that write, with JSON as a value and JSON lines as text."""

    def __init__(self, port):
        super().__init__(port, self.record)
        self.requests = []

    def record(self, path, body, forward):
        method = forward.__self__.command
        if method != "GET":
            content = body.decode() if "_bulk" in path else json.loads(body or "null")
            self.requests.append([method, path, content])
        return forward(body)


def write(nodes):
    with tempfile.TemporaryDirectory() as name, Recorder(nodes.ports[0]) as proxy:
        folder = Path(name)
        copy = Copy(folder, [proxy.url], "released")
        copy.state(MODELS + "\n".join(PAINTING)).run("cluster", "build")
        (folder / "requests.json").write_text(json.dumps(proxy.requests))
        archive = Path(__file__).with_name("1.tar.zst")
        packing = ["--owner=0", "--group=0", "--exclude=token", "--exclude=*.conf"]
        subprocess.run(["tar", *packing, "-I", "zstd -19", "-cf", archive, "-C", folder, "data",
                        "requests.json"], check=True)


if __name__ == "__main__":
    with Nodes(1, "512m") as running:
        write(running)
