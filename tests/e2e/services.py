"""Running services and loopback servers for tests.

    def test_refresh(lodeseek):
        with Site() as site, Up(lodeseek) as up:
            job = up.refresh(site.put("/a.nt", "<urn:a> <urn:b> <urn:c> .\\n"))
            assert job["state"] == "done"
"""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ENDED = {"done", "unchanged", "held", "cancelled", "failed"}
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))

Request = namedtuple("Request", "path headers time")


def until(condition, seconds=60):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def triples(word, count=1):
    """N-Triples for `count` entities, all named with this word."""
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    return "".join(f'<http://example.org/{word}/{n}> {label} "{word}" .\n' for n in range(count))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send(self, status=200, body=b"", headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.server.requests.append(Request(self.path, self.headers, time.monotonic()))
        self.server.pages.get(self.path, lambda request: request.send(404))(self)

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    """A web server on loopback. `requests` lists what it was asked."""

    request_queue_size = 256

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.pages = {}
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up in mid-answer on purpose."""

    def route(self, path, answer):
        """Has answer(handler) serve the path, and returns its URL."""
        self.pages[path] = answer
        return self.url + path

    def put(self, path, body="", status=200, headers=None):
        """Serves this body, or 304 if an ETag among the headers matches. Returns its URL."""

        def answer(request):
            tag = (headers or {}).get("ETag")
            if tag and request.headers["If-None-Match"] == tag:
                request.send(304, headers=headers)
            else:
                request.send(status, body, headers)

        return self.route(path, answer)

    def asked(self, path):
        return [request for request in self.requests if request.path == path]


def children(pid):
    try:
        return [int(n) for n in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except OSError:
        return []


def configure(lodeseek, settings):
    """Writes the settings file that commands on this data folder read."""
    lodeseek.data.mkdir(parents=True, exist_ok=True)
    (lodeseek.data / "lodeseek.conf").write_text(settings)


class Client:
    """Speaks to a running searchd."""

    def __init__(self, url, token):
        self.url = url
        self.token = token

    def request(self, method, path, body=None, headers=None, token=True):
        """Returns the status, the headers and the body's bytes. A dict is sent as JSON."""
        headers = dict(headers or {})
        if token:
            headers["Authorization"] = f"Bearer {self.token if token is True else token}"
        if isinstance(body, dict):
            body = json.dumps(body)
            headers.setdefault("Content-Type", "application/json")
        data = body.encode() if isinstance(body, str) else body
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            reply = OPENER.open(request, timeout=120)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, reply.headers, reply.read()

    def call(self, method, path, body=None, status=200, token=True, **parameters):
        """Checks the status, and returns the JSON."""
        query = "?" + urllib.parse.urlencode(parameters) if parameters else ""
        actual, _, reply = self.request(method, path + query, body, token=token)
        assert actual == status, reply
        return json.loads(reply)

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, *urls, **fields):
        """Asks for refreshes, and returns their jobs."""
        return self.call("POST", "/refresh", {"urls": urls, **fields}, status=202)["jobs"]

    def job(self, job):
        return self.get(f"/jobs/{job['id']}")

    def wait(self, job):
        """Returns the job once it has ended."""
        job = self.get(f"/jobs/{job['id']}", wait=60)
        assert job["state"] in ENDED, job
        return job

    def refresh(self, url, **fields):
        return self.wait(self.post(url, **fields)[0])

    def source(self, url, **parameters):
        return next(iter(self.get("/sources", url=url, **parameters)["sources"]), None)

    def hits(self, query, **parameters):
        return [hit["iri"] for hit in self.get("/search", q=query, **parameters)["hits"]]


class Up(Client):
    """`lodeseek up` on a free port, allowed to fetch from loopback unless `allow` is None."""

    def __init__(self, lodeseek, *options, settings=None, allow="127.0.0.0/8"):
        if settings is not None:
            configure(lodeseek, settings)
        options += ("--allow", allow) if allow else ()
        self.errors = tempfile.TemporaryFile("a+")
        self.process = subprocess.Popen(
            lodeseek.command("up", "--listen", "127.0.0.1:0", *options),
            stdout=subprocess.PIPE,
            stderr=self.errors,
            text=True,
        )
        line = self.process.stdout.readline()
        assert line.startswith("listening on "), self.log()
        super().__init__(line.split()[-1], (lodeseek.data / "token").read_text().strip())

    def __enter__(self):
        return self

    def __exit__(self, kind, *exception):
        self.process.terminate()
        status = self.process.wait(60)
        self.process.stdout.close()
        log = self.log()
        self.errors.close()
        print(log)
        if kind is None:
            assert status in (0, -signal.SIGKILL), log
            assert "Sanitizer" not in log and "runtime error" not in log, log

    def log(self):
        self.errors.seek(0)
        return self.errors.read()

    def pid(self, service):
        """Of crawler, importer, searchd or redis; None while it is down."""
        for pid in children(self.process.pid):
            try:
                arguments = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
            except OSError:
                continue
            if arguments[1:3] == ["run", service]:
                return next(iter(children(pid)), None) if service == "redis" else pid
        return None

    def kill(self, service, how=signal.SIGKILL):
        os.kill(until(lambda: self.pid(service)), how)
