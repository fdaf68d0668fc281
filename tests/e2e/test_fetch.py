"""HTTP as a refresh speaks it: redirects, the guard, validators, resuming, credentials and TLS."""

import base64
import gzip
import json
import ssl
import subprocess
import threading
from email.utils import formatdate

import pytest
from crawling import QUICK, document, graphs, redirect, start
from services import Site, Up, configure, triples, until

RETRY_SOON = "[refresh]\nbackoff = 20ms\nattempts = 3\n"


def refresh(lodeseek, *arguments, settings="", status=0):
    configure(lodeseek, RETRY_SOON + settings)
    return lodeseek.json("refresh", *arguments, status=status)["jobs"][0]


def test_relative_iris_resolve_against_the_url_that_answered(lodeseek, site):
    site.put("/data/caf%C3%A9%201.ttl", "<x> <urn:p> 1 .")
    redirect(site, "/old/b", "../data/café 1.ttl".encode().decode("latin-1"), 307)
    url = redirect(site, "/a%20b", "old/b", 301)
    refresh(lodeseek, site.url + "/a b#part")
    assert [(quad.split()[0], quad.split()[-2]) for quad in lodeseek.export()] == [
        (f"<{site.url}/data/x>", f"<{url}>")
    ]
    accept = site.requests[0].headers["Accept"]
    assert accept.startswith("application/n-triples") and accept.endswith("*/*;q=0.1")


@pytest.mark.parametrize("kind", ["text/plain", "application/n-triples", "text/html"])
def test_the_content_overrules_the_media_type(lodeseek, site, kind):
    turtle = "@prefix : <urn:> . :a :p :b ."
    xml = """<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <r:Bag r:about="urn:c"/></r:RDF>"""
    headers = {"Content-Type": kind}
    refresh(lodeseek, site.put("/a", turtle, 200, headers), site.put("/c", xml, 200, headers))
    assert [line.split()[0] for line in lodeseek.export()] == ["<urn:a>", "<urn:c>"]


def test_bad_redirects_and_sizes_fail_at_once(lodeseek, site, tmp_path):
    (tmp_path / "own.nt").write_text(triples("own"))
    with Up(lodeseek, settings="[fetch]\nmax_size = 1K\n") as up:
        for url, words in [
            (redirect(site, "/loop", "/loop"), "redirects"),
            (redirect(site, "/file", (tmp_path / "own.nt").as_uri()), "no http or https URL"),
            (site.put("/large", triples("large", 100)), "over the limit"),
            (site.put("/br", "x", headers={"Content-Encoding": "br"}), "Content-Encoding"),
        ]:
            job = up.refresh(url)
            assert (job["state"], job["attempts"]) == ("failed", 1) and words in job["error"]


def test_the_guard_checks_hops_and_reused_connections(lodeseek, site):
    url = site.put("/a", triples("a"))
    with Site() as other, Up(lodeseek, allow=None) as up:
        lodeseek.run("refresh", url)
        for spelling in (url, url.replace("127.0.0.1", "localhost"), url.replace(".0.0.1", ".1")):
            job = up.refresh(spelling)
            assert (job["state"], job["attempts"]) == ("failed", 1) and "loopback" in job["error"]
        hop = redirect(other, "/hop", url)
        assert "loopback" in lodeseek.run("refresh", hop, status=1).stderr
        assert len(site.requests) == 1
        lodeseek.run("refresh", hop, "--allow", "127.0.0.1/32")


def test_validators_go_back_only_to_the_url_that_gave_them(lodeseek, site):
    headers = {"ETag": '"1"', "Last-Modified": formatdate(1e9, usegmt=True)}
    site.put("/v1", triples("one"), headers=headers)
    site.put("/v2", triples("two"), headers=headers)
    with Up(lodeseek) as up:
        latest = redirect(site, "/latest", "/v1")
        assert [up.refresh(latest)["state"] for _ in range(2)] == ["done", "unchanged"]
        sent = site.asked("/v1")[1].headers
        assert (sent["If-None-Match"], sent["If-Modified-Since"]) == tuple(headers.values())
        assert up.refresh(redirect(site, "/latest", "/v2"))["state"] == "done"
        assert up.hits("two") and not up.hits("one")


@pytest.mark.parametrize("count", [100, 10000])
@pytest.mark.parametrize("changes", [False, True])
def test_a_cut_off_download_resumes_unless_it_changed(lodeseek, site, count, changes):
    first = triples("first", count).encode()
    body, tag = (triples("later", count).encode(), '"2"') if changes else (first, '"1"')
    half = len(first) // 2

    def answer(request):
        if len(site.requests) == 1:
            request.send(200, first[:half], {"Content-Length": len(first), "ETag": '"1"'})
            request.close_connection = True
        elif request.headers["If-Range"] == tag:
            span = f"bytes {half}-{len(body) - 1}/{len(body)}"
            request.send(206, body[half:], {"Content-Range": span, "ETag": tag})
        else:
            request.send(200, body, {"ETag": tag})

    job = refresh(lodeseek, site.route("/dump.nt", answer))
    assert (job["quads"], job["skipped"], job["attempts"]) == (count, 0, 2)
    assert site.requests[1].headers["Range"] == f"bytes={half}-"
    assert all(("later" in quad) == changes for quad in lodeseek.export())


def test_slow_downloads_hold_up_no_small_one_on_their_host(lodeseek, site):
    body, gate = triples("slow", 10000).encode(), threading.Event()
    half = len(body) // 2

    def answer(request):
        if request.headers["Range"] == f"bytes={half}-":
            span = f"bytes {half}-{len(body) - 1}/{len(body)}"
            return request.send(206, body[half:], {"Content-Range": span, "ETag": '"1"'})
        request.send(200, body[:half], {"Content-Length": len(body), "ETag": '"1"'})
        gate.wait(120)
        request.wfile.write(body[half:])

    with Up(lodeseek, settings="[fetch]\nper_host = 2\nstall_timeout = 1h\n") as up:
        jobs = up.post(*[site.route(f"/{n}", answer) for n in range(4)])
        until(lambda: len(site.requests) == 2)
        assert up.refresh(site.put("/small", triples("small")))["state"] == "done"
        assert "queued" in [up.job(job)["state"] for job in jobs]
        gate.set()
        assert [(job["quads"], job["attempts"]) for job in map(up.wait, jobs)] == [(10000, 1)] * 4
    assert any(request.headers["Range"] for request in site.requests)


def test_a_gzipped_answer_must_be_whole(lodeseek, site):
    packed, headers = gzip.compress(triples("a", 500).encode()), {"Content-Encoding": "gzip"}
    assert refresh(lodeseek, site.put("/a", packed, headers=headers))["quads"] == 500
    refresh(lodeseek, site.put("/a", packed[:-200], headers=headers), status=1)
    assert len(lodeseek.export()) == 500


def test_retry_after_is_honoured(lodeseek, site):
    def answer(request):
        busy = len(site.requests) == 1
        request.send(503 if busy else 200, triples("a"), {"Retry-After": "1"})

    refresh(lodeseek, site.route("/a", answer))
    assert site.requests[1].time - site.requests[0].time >= 0.99


def test_credentials_go_only_to_their_own_origin(lodeseek, site):
    with Site() as other:
        url = redirect(site, "/a", other.put("/b", triples("b")))
        section = f"[site {site.url}]\ntoken = sesame\nheader = X-Key: sesame\n"
        with Up(lodeseek, settings=section) as up:
            up.refresh(url)
            up.refresh(url.replace("//", "//me:ses%61me@"))
            shown = f"{up.get('/jobs')} {up.get('/sources')} {up.log()} {lodeseek.export()}"
        assert "sesame" not in shown and "ses%61me" not in shown
        assert [(r.headers["Authorization"], r.headers["X-Key"]) for r in site.requests] == [
            ("Bearer sesame", "sesame"),
            ("Basic " + base64.b64encode(b"me:sesame").decode(), "sesame"),
        ]
        assert not any(r.headers["Authorization"] or r.headers["X-Key"] for r in other.requests)


def protect(site, path, body):
    def answer(request):
        request.send(*((200, body) if request.headers["Authorization"] else (401,)))

    return site.route(path, answer)


def test_a_stranger_cannot_spend_a_site_s_credentials(lodeseek, site):
    private = protect(site, "/private", triples("private"))
    terms = protect(site, "/terms", json.dumps({"@context": {"p": "urn:private"}}))
    data = json.dumps({"@context": terms, "@id": "urn:a", "p": 1})
    with Site() as stranger:
        lure = redirect(stranger, "/lure", private)
        baits = [lure, stranger.put("/data.jsonld", data)]
        with Up(lodeseek, settings=f"{QUICK}[site {site.url}]\ntoken = sesame\n") as up:
            for url in [*baits, redirect(site, "/there-and-back", lure)]:
                assert "another origin led there" in up.refresh(url)["error"]
            links = stranger.put("/links", document("links", private))
            up.wait(start(up, links, *baits, scope=["any"]))
            assert graphs(lodeseek) == {links}

            assert up.refresh(redirect(site, "/latest", private))["state"] == "done"
            up.wait(start(up, site.put("/own.jsonld", data), private, store="crawled"))
            assert up.hits("private", store="crawled")
            assert any("<urn:private>" in line for line in lodeseek.export("--store", "crawled"))


def test_a_proxy_is_used_and_the_guard_still_holds(lodeseek, site):
    with Site() as proxy, Site() as other:
        url = site.put("/a", triples("direct"))
        proxy.put(url, triples("proxied"))
        redirect(proxy, site.url + "/hop", other.url + "/x")
        settings = f"[fetch]\nproxy = {proxy.url.replace('//', '//me:sesame@')}\n"
        refresh(lodeseek, url, settings=settings)
        assert lodeseek.hits("proxied") and proxy.requests[0].headers["Proxy-Authorization"]
        job = refresh(lodeseek, site.url + "/hop", settings=settings, status=1)
        assert "loopback" in job["error"] and len(proxy.requests) == 2
        for host in ("127.0.0.1.", "localhost.", "a.localhost"):
            redirect(proxy, site.url + "/hop", other.url.replace("127.0.0.1", host))
            job = refresh(lodeseek, site.url + "/hop", settings=settings, status=1)
            assert "loopback" in job["error"]
        refresh(lodeseek, url, settings=settings + "no_proxy = 127.0.0.1\n")
        assert lodeseek.hits("direct")


def test_a_private_ca(lodeseek, site, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1".split() + ["-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    site.get_request = lambda: (tls.wrap_socket(site.socket.accept()[0], server_side=True), None)
    url = site.put("/a", triples("a")).replace("http:", "https:")
    assert "ca_file" in refresh(lodeseek, url, status=1)["error"]
    assert refresh(lodeseek, url, settings=f"[fetch]\nca_file = {certificate}\n")["quads"] == 1
