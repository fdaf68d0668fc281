"""The HTTP layer: errors, tokens, hosts, bodies and limits."""

import gzip
import http.client
import json
import select
import shutil
import signal
import stat
import subprocess
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

from api import Api
from conftest import Lodeseek
from services import Site, configure, triples, until

PUBLISHER = "publisher-0123456789"
READER = "reader-0123456789abc"
FORM = "application/x-www-form-urlencoded"


@pytest.fixture(scope="module")
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Lodeseek(tmp_path_factory.mktemp("http") / "data")


@pytest.fixture(scope="module")
def api(shared, site):
    settings = f"""
        [server]
        max_request = 64k
        public_url = https://data.example.org/find/
        [token feeds]
        secret = {PUBLISHER}
        store = news
        prefix = {site.url}/feeds
        [private vault]
        secret = {READER}
    """
    with Api(shared, "--cors", "https://App.example.org:443/", settings=settings) as running:
        yield running


def reply_of(client):
    with client:
        reply = http.client.HTTPResponse(client)
        reply.begin()
        return reply.status, json.loads(reply.read())


def post_head(api, *headers):
    lines = ["POST /refresh HTTP/1.1", "Host: localhost", f"Authorization: Bearer {api.token}"]
    return "\r\n".join([*lines, *headers, "", ""]).encode()


@pytest.mark.parametrize(
    "method, path, status, cause",
    [
        ("GET", "/nowhere", 404, "/nowhere"),
        ("PUT", "/search?q=a", 405, "GET"),
        ("GET", "/search", 400, "q is missing"),
        ("GET", "/search?q=a&limt=3", 400, '"limt"'),
        ("GET", "/search?q=a&q=b", 400, "twice"),
        ("GET", "/search?q=%FF", 400, "UTF-8"),
        ("GET", "/search?q=a%00b", 400, "UTF-8"),
        ("GET", "/search?q=a&%FF=1", 400, "unknown parameter"),
        ("GET", "/search?q=a&limit=many", 400, "limit"),
        ("GET", "/search?q=a&limit=1001", 400, "1000"),
        ("GET", "/search?q=(floors>)", 400, "at character"),
        ("GET", "/search?q=a&store=absent", 404, "absent"),
        ("GET", "/search?q=a&store=../x", 400, "../x"),
        ("GET", "/entity?iri=urn:nothing", 404, "urn:nothing"),
        ("GET", "/jobs/987654321", 404, "987654321"),
        ("POST", "/refresh", 400, "url is missing"),
        ("POST", "/refresh?url=ftp://example.org/", 400, "ftp"),
        ("POST", "/crawl?url=http://127.0.0.1:1/&allow=10.0.0.1", 400, '"allow"'),
        ("DELETE", "/sources", 400, "exactly one"),
    ],
)
def test_errors_are_problem_documents_that_name_the_cause(api, method, path, status, cause):
    actual, headers, body = api.request(method, path)
    assert (actual, headers.get_content_type()) == (status, "application/problem+json")
    assert json.loads(body)["status"] == status
    assert cause in json.loads(body)["detail"]


def test_every_change_needs_the_token(api, shared):
    assert stat.S_IMODE((shared.data / "token").stat().st_mode) == 0o600
    guarded = [
        (method.upper(), path.format(id=1, action="cancel", name="absent"))
        for path, operations in api.description["paths"].items()
        for method, operation in operations.items()
        if {} not in operation["security"]
    ]
    assert {("POST", "/refresh"), ("POST", "/crawl"), ("DELETE", "/sources")} <= set(guarded)
    assert ("POST", "/jobs/1/cancel") in guarded
    for method, path in guarded:
        for token in (False, "wrong", api.token[:-1]):
            status, headers, _ = api.request(method, path, token=token)
            assert (status, headers["WWW-Authenticate"]) == (401, "Bearer")
        assert api.request(method, path, token=READER)[0] == 403
        assert path == "/refresh" or api.request(method, path, token=PUBLISHER)[0] == 403


def test_a_publisher_refreshes_only_its_own_urls(api, site):
    def refresh(status, url, **fields):
        body = {"urls": [url], "store": "news", **fields}
        return api.call("POST", "/refresh", body, status, token=PUBLISHER)

    own = site.put("/feeds/a.nt", triples("headline"))
    assert api.wait(refresh(202, own)["jobs"][0])["state"] == "done"
    refresh(403, own, store="default")
    refresh(403, own, source=f"{site.url}/other.nt")
    for path in ("/other", "/feeds2/a", "/feeds/../a", "/feeds/%2e%2e/a", "/feeds/..%2fa"):
        refresh(403, site.url + path)
    assert [request.path for request in site.requests if "feeds" in request.path] == ["/feeds/a.nt"]


def test_a_private_store_is_closed_on_every_route(api, site):
    job = api.refresh(site.put("/vault.nt", triples("hidden")), store="vault")
    anyone = {"/", "/health", "/metrics", "/openapi.json", "/opensearch.xml", "/site", "/stores"}
    for path, operations in api.description["paths"].items():
        if "get" in operations and "{" not in path:
            status, _, text = api.fetch(path, store="vault")
            assert status == (200 if path in anyone else 401), path
            assert "hidden" not in text and (path == "/opensearch.xml" or status == 401
                                             or "vault" not in text)
    api.get(f"/jobs/{job['id']}", status=401, token=False)
    api.get("/search", status=401, token=PUBLISHER, q="hidden", store="vault")
    for token in (READER, True):
        assert api.get("/search", token=token, q="hidden", store="vault")["total"] == 1
        assert "vault" in api.get("/stores", token=token)["stores"]


def test_keys_and_folders_are_shown_only_with_the_token(api, site, shared, tmp_path):
    (tmp_path / "local.nt").write_text(triples("redacted"))
    shared.run("load", tmp_path / "local.nt")
    job = api.refresh(site.put("/keyed.nt?key=sesame", triples("redacted")))
    iri = "http://example.org/redacted/0"
    for path, parameters in [
        ("/search", {"q": "redacted"}),
        ("/entity", {"iri": iri}),
        ("/entity", {"iri": iri, "format": "nquads"}),
        ("/sources", {}),
        ("/jobs", {}),
        (f"/jobs/{job['id']}", {}),
    ]:
        public = api.fetch(path, **parameters)[2]
        assert "keyed.nt" in public and "sesame" not in public and str(tmp_path) not in public
        assert "sesame" in api.fetch(path, token=True, **parameters)[2]
    assert api.fetch("/sources", prefix="file:///t")[0] == 401


@pytest.mark.parametrize(
    "host, status",
    [("localhost:1", 200), ("127.0.0.9", 200), ("[::1]:80", 200), ("DATA.example.org", 200),
     ("other.example", 403), ("127.0.0.1.example", 403), ("localhost.example", 403), ("a/b", 400)],
)
def test_host_check(api, host, status):
    assert api.fetch("/stats", {"Host": host})[0] == status


def test_cors_is_only_for_listed_origins(api):
    def allowed(origin, method="GET", path="/stats"):
        return api.request(method, path, headers={"Origin": origin}, token=False)[1]

    assert "Access-Control-Allow-Origin" not in allowed("https://other.example")
    origin = "https://app.example.org"
    assert allowed(origin)["Access-Control-Allow-Origin"] == origin
    assert allowed(origin, path="/search")["Access-Control-Allow-Origin"] == origin
    preflight = allowed(origin, "OPTIONS", "/refresh")
    assert preflight["Access-Control-Allow-Methods"] == "POST"
    assert "Authorization" in preflight["Access-Control-Allow-Headers"]


def test_links_use_the_public_url(api):
    assert api.description["servers"] == [{"url": "https://data.example.org/find"}]
    urls = ElementTree.fromstring(api.fetch("/find/opensearch.xml")[2]).findall("{*}Url")
    assert urls[0].get("template") == "https://data.example.org/find/?q={searchTerms}"


@pytest.mark.parametrize(
    "kind, template",
    [
        ("application/json", '{"urls": ["A", "B"], "force": true, "every": null}'),
        (FORM, '\ufeff {"urls": ["A", "B"]}'),
        (FORM, "url=A&url=B&every=&force=on\n"),
        ("text/uri-list; charset=utf-8", "\ufeff# mine\r\nA \r\n\r\nB"),
    ],
)
@pytest.mark.parametrize("packing", ["plain", "chunked", "gzip"])
def test_every_form_of_a_refresh(api, site, kind, template, packing):
    urls = [site.put("/one.nt", triples("one")), site.put("/two.nt", triples("two"))]
    body = template.replace("A", urls[0]).replace("B", urls[1]).encode()
    headers = {"Content-Type": kind}
    if packing == "gzip":
        body = gzip.compress(body[:9]) + gzip.compress(body[9:])
        headers["Content-Encoding"] = "gzip"
    sent = body if packing == "plain" else iter([body[:5], body[5:]])
    status, _, reply = api.request("POST", "/refresh", sent, headers)
    assert status == 202, reply
    assert [job["url"] for job in json.loads(reply)["jobs"]] == urls


@pytest.mark.parametrize(
    "body, headers, status, cause",
    [
        (b'{"urls": [', {}, 400, "line 1"),
        (b'{"uris": ["a"]}', {}, 400, '"uris"'),
        (b"a", {"Content-Type": "image/png"}, 415, "image/png"),
        (b"a", {"Content-Encoding": "br"}, 415, "br"),
        (b"not gzip", {"Content-Encoding": "gzip"}, 400, "gzip"),
        (gzip.compress(b"url=http://127.0.0.1:1/")[:-4], {"Content-Encoding": "gzip"}, 400, "cut"),
        (b" " * 1_000_000, {}, 413, "max_request"),
        ([b" " * 50_000] * 4, {}, 413, "max_request"),
        (gzip.compress(b" " * 10_000_000), {"Content-Encoding": "gzip"}, 413, "max_request"),
    ],
    ids=range(9),
)
def test_bad_bodies(api, body, headers, status, cause):
    actual, _, reply = api.request("POST", "/refresh", body, headers)
    assert actual == status and cause in json.loads(reply)["detail"]


def test_a_url_of_too_many_parameters_is_told_so(api):
    assert api.request("GET", "/search?q=a" + "&q=a" * 999)[0] == 200
    for count in (1000, 5000):
        status, _, reply = api.request("GET", "/search?q=a" + "&q=a" * count)
        assert status == 414 and b"1000 parameters" in reply


@pytest.mark.parametrize("expect", [[], ["Expect: 100-continue"]])
def test_an_oversized_body_is_refused_before_it_is_sent(api, expect):
    assert reply_of(api.connect(post_head(api, "Content-Length: 9000000000", *expect)))[0] == 413


def test_waits_hold_up_nobody(api, site):
    release = threading.Event()
    url = site.route("/slow.nt", lambda it: release.wait(60) and it.send(body=triples("slow")))
    [job] = api.post(url)
    ask = f"GET /jobs/{job['id']}?wait=60 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    waiting = [api.connect(ask) for _ in range(20)]
    assert api.hits("slow") == []
    assert api.get(f"/jobs/{job['id']}", wait=0.05)["state"] in ("queued", "fetching")
    assert not select.select(waiting, [], [], 0)[0]
    release.set()
    assert {reply_of(client)[1]["state"] for client in waiting} == {"done"}
    assert api.hits("slow") == ["http://example.org/slow/0"]


def test_jobs_and_sources(api, site):
    url = site.put("/missing.nt", status=404)
    job = api.refresh(url, store="upkeep")
    assert job["state"] == "failed"
    site.put("/missing.nt", triples("found", 3))
    assert api.wait(api.call("POST", f"/jobs/{job['id']}/retry"))["quads"] == 3
    assert api.get("/jobs", store="upkeep", limit=1)["jobs"][0]["url"] == url
    assert api.get("/stats", store="upkeep")["quads"] == api.source(url, store="upkeep")["quads"]
    metrics = api.fetch("/metrics")[2].splitlines()
    assert 'lodeseek_store_quads{store="upkeep"} 3' in metrics and "lodeseek_redis_up 1" in metrics
    api.wait(api.call("DELETE", "/sources", status=202, url=url, store="upkeep")["jobs"][0])
    assert api.get("/sources", store="upkeep")["sources"] == []
    assert api.get("/health")["status"] == "ok"


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool comes with Prometheus")
def test_promtool_accepts_the_metrics(api):
    checked = subprocess.run(["promtool", "check", "metrics"], input=api.fetch("/metrics")[2],
                             text=True, capture_output=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")


def test_merged_and_dropped_files_are_let_go_while_idle(api, shared):
    for word in ("first", "second"):
        shared.run("load", "--store", "churn", "--source", f"urn:{word}", "-", stdin=triples(word))
    assert api.hits("first", store="churn")
    maps = Path(f"/proc/{api.pid('searchd')}/maps")

    def held():
        return [line for line in maps.read_text().splitlines() if "/churn" in line]

    assert held()
    shared.run("compact", "--store", "churn")
    until(lambda: not any("(deleted)" in line for line in held()))
    shared.run("stores", "--drop", "churn")
    until(lambda: not held())
    api.get("/search", status=404, q="first", store="churn")


def test_slow_and_surplus_clients_are_told(lodeseek):
    with Api(lodeseek, settings="[server]\ntimeout = 1s\nmax_connections = 4") as api:
        for start in (b"GET /stats HTTP/1.1\r\nX-Drip: ", post_head(api, "Content-Length: 9999")):
            client = api.connect(start)
            while not select.select([client], [], [], 0.13)[0]:
                client.send(b"a")
            assert reply_of(client)[0] == 408
        idle = [api.connect() for _ in range(5)]
        assert "max_connections" in api.get("/stats", status=503)["detail"]
        assert [client.recv(1) for client in idle] == [b""] * 5
        until(lambda: api.fetch("/stats")[0] == 200)


def test_a_wait_may_outlast_the_timeout(lodeseek, site):
    release = threading.Event()
    with Api(lodeseek, settings="[server]\ntimeout = 500ms") as api:
        [job] = api.post(site.route("/stuck.nt", lambda request: release.wait(60)))
        assert api.get(f"/jobs/{job['id']}", wait=2.5)["state"] == "fetching"
        release.set()


def test_search_works_while_redis_is_away(lodeseek):
    lodeseek.run("load", "--source", "urn:s", "-", stdin=triples("steady"))
    with Api(lodeseek) as api:
        api.process.send_signal(signal.SIGSTOP)  # or the supervisor would start it again
        try:
            api.kill("redis")
            until(lambda: api.fetch("/health")[0] == 503)
            assert api.hits("steady") == ["http://example.org/steady/0"]
            assert "lodeseek_redis_up 0" in api.fetch("/metrics")[2]
            api.call("POST", "/refresh", {"urls": ["http://127.0.0.1:1/"]}, status=503)
        finally:
            api.process.send_signal(signal.SIGCONT)
        until(lambda: api.fetch("/health")[0] == 200)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ("[server]\npublic_url = example.org", "public_url"),
        ("[server]\ncors = example.org", "cors"),
        ("[token a]\nsecret = short\nprefix = http://example.org/", "16 characters"),
        (f"[token a]\nsecret = {PUBLISHER}", "prefix"),
        ("[private Vault]", "Vault"),
    ],
)
def test_wrong_settings_stop_the_service(lodeseek, settings, cause):
    configure(lodeseek, f"[server]\nlisten = 127.0.0.1:0\n{settings}")
    assert cause in lodeseek.run("run", "searchd", status=2).stderr


def test_a_whole_number_may_be_written_with_a_point(api):
    crawl = {"urls": ["ftp://example.org/"], "depth": 2.0}
    assert "http://" in api.call("POST", "/crawl", crawl, status=400)["detail"]
    assert "depth" in api.call("POST", "/crawl", crawl | {"urls": [api.url], "depth": 2.5},
                               status=400)["detail"]
