"""Publishers to harvest, on loopback: small ones that misbehave on demand, and real servers."""

import contextlib
import json
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
from services import OPENER, until

DC = "http://purl.org/dc/elements/1.1/"
EX = "http://example.org/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
LONG_AGO = "2020-01-01T00:00:00Z"


class AnyQuery(dict):
    """Routes that also serve their path with any query."""

    def get(self, path, default=None):
        return super().get(path, super().get(path.split("?")[0], default))


def serve(site, path, answer):
    """Has answer(request, parameters) serve the path, and returns its URL."""
    site.pages = AnyQuery(site.pages)
    return site.route(path, lambda request: answer(request, parameters(request.path)))


def parameters(path):
    return dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(path).query))


def statements(lodeseek, source):
    """What the store holds as N-Quads, without the graph that only names this source."""
    return {line.removesuffix(f" <{source}> .").removesuffix(" .") for line in lodeseek.export()}


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def dublin_core(title):
    return (
        f'<o:dc xmlns:o="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="{DC}">'
        f'<dc:title xml:lang="en">{title}</dc:title><dc:subject/></o:dc>'
    )


class Repository:
    """OAI-PMH, whose tokens are offsets into a list by datestamp. `before_list` may answer in its
    place, and then returns true."""

    def __init__(self, site, count=0, page=10):
        self.records = {}
        self.formats = ["oai_dc"]
        self.granularity = "YYYY-MM-DDThh:mm:ssZ"
        self.deletions = "persistent"
        self.page = page
        self.clock = now
        self.lists = []
        self.before_list = lambda request, asked: False
        self.url = serve(site, "/oai", self.answer)
        for number in range(count):
            self.put(number, dublin_core(f"title{number}"), LONG_AGO)

    def put(self, number, metadata, stamp=None):
        """None deletes it."""
        self.records[f"oai:example.org:{number:05}"] = (stamp or now(), metadata)

    def titles(self):
        return {
            f'<{name}> <{DC}title> "{metadata.split(">")[2].split("<")[0]}"@en'
            for name, (_, metadata) in self.records.items()
            if metadata
        }

    def send(self, request, content):
        request.send(
            body='<?xml version="1.0"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
            f"<responseDate>{self.clock()}</responseDate><request/>{content}</OAI-PMH>",
            headers={"Content-Type": "text/xml"},
        )
        return True

    def refuse(self, request, code):
        return self.send(request, f'<error code="{code}">No.</error>')

    def answer(self, request, asked):
        verb = asked.get("verb")
        if verb == "Identify":
            self.send(
                request,
                f"<Identify><deletedRecord>{self.deletions}</deletedRecord>"
                f"<granularity>{self.granularity}</granularity></Identify>",
            )
        elif verb == "ListMetadataFormats":
            formats = "".join(
                f"<metadataFormat><metadataPrefix>{name}</metadataPrefix></metadataFormat>"
                for name in self.formats
            )
            self.send(request, f"<{verb}>{formats}</{verb}>")
        elif verb != "ListRecords":
            self.refuse(request, "badVerb")
        else:
            self.lists.append(asked)
            self.before_list(request, asked) or self.list(request, asked)

    def list(self, request, asked):
        start, since = asked.get("resumptionToken", "0/" + asked.get("from", "")).split("/")
        if len(since) > len(self.granularity):
            return self.refuse(request, "badArgument")
        listed = sorted((s, name, m) for name, (s, m) in self.records.items() if s >= since)
        if not listed:
            return self.refuse(request, "noRecordsMatch")
        start, end = int(start), int(start) + self.page
        records = "".join(
            f"""<record><header{"" if metadata else ' status="deleted"'}>"""
            f"<identifier>{name}</identifier><datestamp>{stamp}</datestamp></header>"
            f"{f'<metadata>{metadata}</metadata>' if metadata else ''}</record>"
            for stamp, name, metadata in listed[start:end]
        )
        token = f"{end}/{since}" if end < len(listed) else ""
        self.send(
            request,
            f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>",
        )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, port, folder):
    with open(folder / "server.log", "w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        until(lambda: listens(port) or process.poll() is not None)
        assert process.poll() is None, (folder / "server.log").read_text()
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def catmandu(folder, records):
    """Catmandu's OAI-PMH provider. Gives its URL, and a function that saves `records` for it."""
    module = "-MDancer::Plugin::Catmandu::OAI"
    if subprocess.run(["perl", "-MDancer", module, "-e1"], capture_output=True).returncode:
        pytest.skip("needs Debian's libdancer-plugin-catmandu-oai-perl")

    def save():
        (folder / "records.new").write_text(json.dumps(list(records.values())))
        (folder / "records.new").rename(folder / "records.json")

    save()
    port = free_port()
    with running(["perl", Path(__file__).with_name("oai_provider.pl"), str(port)], port, folder):
        yield f"http://127.0.0.1:{port}/oai", save


@contextlib.contextmanager
def virtuoso(folder):
    """Virtuoso with answers capped at 10,000 rows. Gives its endpoint, and a way to run SQL."""
    sql_port, port = free_port(), free_port()
    (folder / "virtuoso.ini").write_text(
        f"""[Database]
DatabaseFile = virtuoso.db
TransactionFile = virtuoso.trx
ErrorLogFile = virtuoso.log
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
[HTTPServer]
ServerPort = 127.0.0.1:{port}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 10000
"""
    )

    def sql(text):
        client = ["isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", f"EXEC={text};"]
        done = subprocess.run(client, capture_output=True, text=True)
        assert "*** Error" not in done.stdout + done.stderr, done.stdout + done.stderr

    with running(["virtuoso-t", "+foreground"], port, folder):
        until(lambda: "Server online" in (folder / "server.log").read_text())
        yield f"http://127.0.0.1:{port}/sparql", sql


def relay(site, target, before):
    """Stands before a real server, and calls before(parameters) ahead of each request. That
    may change them."""

    def answer(request, asked):
        before(asked)
        url = target + "?" + urllib.parse.urlencode(asked)
        wanted = {"Accept": request.headers["Accept"]}
        try:
            reply = OPENER.open(urllib.request.Request(url.rstrip("?"), headers=wanted))
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            described = {"Content-Type": reply.headers["Content-Type"]}
            request.send(reply.status, reply.read(), described)

    return serve(site, urllib.parse.urlsplit(target).path, answer)
