"""A store with a copy in a cluster, searchd on either, and a proxy that stands before a node."""

import base64
import http.client
import json
import ssl
import subprocess
import threading
import urllib.parse
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from conftest import Lodeseek
from harness.servers import free_port
from searching import EX, Searcher
from services import Client, Handler, until


def entities(word, count):
    """N-Triples for `count` entities that have this word."""
    return "".join(f'<{EX}{word}/{n}> <{EX}note> "{word} {n}" .\n' for n in range(count))


class Searchd(Client):
    def __init__(self, data, config):
        address = f"127.0.0.1:{free_port()}"
        self.process = subprocess.Popen(
            Lodeseek(data).command("--config", config, "run", "searchd", "--listen", address))
        super().__init__(f"http://{address}", None)
        until(self.is_listening)
        self.token = (data / "token").read_text().strip()

    def is_listening(self):
        assert self.process.poll() is None
        try:
            return self.request("GET", "/openapi.json", token=False)
        except OSError:
            return False

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        assert self.process.wait(60) == 0

    def reply(self, path, **parameters):
        """The status and the JSON."""
        status, _, body = self.request("GET", f"{path}?{urllib.parse.urlencode(parameters)}")
        return status, json.loads(body)


class Copy(Searcher):
    """`searching` is a settings file that sends searches to the cluster."""

    def __init__(self, folder, urls, name, settings=""):
        super().__init__(folder / "data")
        self.data.mkdir(parents=True, exist_ok=True)
        self.folder, self.urls, self.name = folder, urls, name
        self.searching = folder / "searching.conf"
        self.configure(urls, settings)

    def configure(self, urls, settings=""):
        text = f"[cluster]\nurls = {' '.join(urls)}\nname = {self.name}\n{settings}"
        (self.data / "lodeseek.conf").write_text(text)
        self.searching.write_text(text + "search = true\n")

    def remote(self, *arguments):
        return self.json("--config", self.searching, *arguments)

    def total(self, query):
        """In the cluster."""
        return self.remote("search", query, "--count=exact", "--relax=false")["total"]

    @contextmanager
    def servers(self):
        with (Searchd(self.data, self.data / "lodeseek.conf") as local,
              Searchd(self.folder / "empty", self.searching) as remote):
            yield local, remote


def certificate(folder):
    """A file with a key and a self-signed certificate for 127.0.0.1."""
    pem = folder / "both.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext",
         "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", folder / "certificate.pem"],
        check=True, capture_output=True)
    pem.write_text(pem.read_text() + (folder / "certificate.pem").read_text())
    return pem


class Forwarding(Handler):
    def forward(self, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port)
        connection.request(self.command, self.path, body,
                           {"Content-Type": self.headers["Content-Type"]})
        reply = connection.getresponse()
        outcome = reply.status, json.loads(reply.read())
        connection.close()
        return outcome

    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Authorization"] != self.server.authorization:
            self.send(401, "Unauthorized")
            return
        status, reply = self.server.meddle(self.path, body, self.forward)
        self.send(status, json.dumps(reply))

    do_POST = do_PUT = do_DELETE = do_GET


class Proxy(ThreadingHTTPServer):
    """meddle(path, body, forward) gives the status and the JSON. With `pem` it speaks TLS, and
    wants the same certificate from clients."""

    def __init__(self, port, meddle=lambda _, body, forward: forward(body), pem=None, login=None):
        super().__init__(("127.0.0.1", 0), Forwarding)
        self.port, self.meddle = port, meddle
        self.authorization = login and "Basic " + base64.b64encode(login.encode()).decode()
        self.url = f"http{'s' if pem else ''}://127.0.0.1:{self.server_port}"
        if pem:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem)
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_cert_chain(pem)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
