"""Servers and proxies that bend the rules, and catalogues that split their data."""

import gzip
import json
import os
import socket
import ssl
import struct
import subprocess
from email.utils import formatdate

import pytest
from crawling import asked, crawl, document, sitemap, stored
from services import Handler, Site, Up, configure, triples, until

# Preloaded, it notes each name under .test in the file `asked`, and has it fail to resolve once the
# file `open` exists.
SLOW_RESOLVER = """
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai) {
    if (!name || !strstr(name, ".test")) {
        __typeof__(getaddrinfo) *real;
        *(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
        return real(name, service, req, pai);
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/asked", getenv("RESOLVER"));
    FILE *asked = fopen(path, "ae");
    fprintf(asked, "%s\\n", name);
    fclose(asked);
    snprintf(path, sizeof path, "%s/open", getenv("RESOLVER"));
    while (access(path, F_OK) != 0)
        usleep(10000);
    return EAI_NONAME;
}
"""


def refresh(lodeseek, url, settings="", status=0):
    configure(lodeseek, "[refresh]\nbackoff = 20ms\nattempts = 3\n" + settings)
    return lodeseek.json("refresh", url, status=status)["jobs"][0]


@pytest.mark.parametrize("old, new", [
    ({"ETag": '"1"'}, {"ETag": '"2"'}),
    ({"ETag": '"1"'}, {}),
    ({"Last-Modified": formatdate(1e9, usegmt=True)},
     {"Last-Modified": formatdate(1.1e9, usegmt=True)}),
])
def test_a_server_that_ignores_if_range_joins_no_versions(lodeseek, site, old, new):
    first, later = triples("first", 4000).encode(), triples("later", 4000).encode()
    half = len(first) // 2

    def answer(request):
        if len(site.requests) == 1:
            request.send(200, first[:half], {"Content-Length": len(first), **old})
            request.close_connection = True
        elif request.headers["Range"]:
            span = f"bytes {half}-{len(later) - 1}/{len(later)}"
            request.send(206, later[half:], {"Content-Range": span, **new})
        else:
            request.send(200, later, new)

    assert refresh(lodeseek, site.route("/dump.nt", answer))["quads"] == 4000
    assert site.requests[1].headers["Range"] and not lodeseek.hits("first")


def test_a_whole_answer_counts_though_a_reset_follows(lodeseek, site):
    def answer(request):
        request.send(200, triples("apple", 3), {"Connection": "close"})
        request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(request.connection.detach())

    with Up(lodeseek, settings="[refresh]\nattempts = 1\n") as up:
        jobs = up.post(*[site.route(f"/{n}", answer) for n in range(30)])
        assert {(job["quads"], job["error"]) for job in map(up.wait, jobs)} == {(3, None)}


PARTS = ["/people/data.nt", "/places/data.ttl", "/events/data.nt", "/get.nt?part=1",
         "/get.ttl?part=2"]


@pytest.mark.parametrize("statement", [
    "<#set> <http://rdfs.org/ns/void#dataDump> <{}> .",
    "<#set> dcat:distribution [ dcat:downloadURL <{}> ] .",
], ids=["VoID", "DCAT"])
def test_only_the_same_path_in_another_format_is_a_duplicate(lodeseek, site, statement):
    for number, path in enumerate(PARTS):
        site.put(path, triples(f"part{number}"))
    offered = [*PARTS, "/people/data.rdf.gz", "/get.jsonld?part=2"]
    catalogue = "@prefix dcat: <http://www.w3.org/ns/dcat#> .\n"
    crawl(lodeseek, site.put("/list", catalogue + "\n".join(map(statement.format, offered))))
    assert sorted(asked(site)[1:]) == sorted(PARTS)
    assert all(lodeseek.hits(f"part{number}") for number in range(len(PARTS)))


def test_a_site_s_sitemap_may_be_larger_than_a_document(lodeseek, site):
    listed = sitemap([site.put("/a", document("a"))])
    padding = f"<!-- {'x' * 1017} -->" * 40 * 1024
    site.put("/sitemap.xml", listed.replace("<url>", padding + "<url>"))
    site.put("/", "<!doctype html><title>Home</title>", headers={"Content-Type": "text/html"})
    crawl(lodeseek, site.url + "/")
    assert "/a" in stored(lodeseek, site)


RULES = "User-agent: *\nDisallow: /b\n"


@pytest.mark.parametrize("status, encoding, body, expected", [
    (404, "UTF-8", "Not found", {"/a", "/b"}),
    (404, "gzip", "Not found", {"/a", "/b"}),
    (200, "UTF-8", RULES, {"/a"}),
    (200, "gzip", gzip.compress(RULES.encode()), {"/a"}),
    (200, "gzip", RULES, set()),
], ids=range(5))
def test_the_encoding_of_robots_txt(lodeseek, site, status, encoding, body, expected):
    site.put("/robots.txt", body, status, {"Content-Encoding": encoding})
    site.put("/b", document("b"))
    crawl(lodeseek, site.put("/a", document("a", "b")), status=0 if expected else 1)
    assert set(asked(site)) == expected


def test_a_context_with_a_charset_for_its_encoding(lodeseek, site):
    terms = json.dumps({"@context": {"p": "urn:p"}})
    context = site.put("/terms", terms, headers={"Content-Encoding": "UTF-8"})
    refresh(lodeseek, site.put("/a.jsonld", json.dumps({"@context": context, "p": 1})))
    assert "<urn:p>" in lodeseek.export()[0]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named(lodeseek, site, monkeypatch, scheme):
    for method in "do_GET", "do_CONNECT":
        monkeypatch.setattr(Handler, method, lambda request: request.send(407), raising=False)
    url = site.url.replace("http", scheme) + "/a"
    with Site() as proxy:
        settings = f"[fetch]\nproxy = {proxy.url.replace('//', '//me:sesame@')}\n"
        job = refresh(lodeseek, url, settings, status=1)
        assert "407" in job["error"] and "[fetch] proxy" in job["error"] and job["attempts"] == 1
        report = json.dumps(crawl(lodeseek, url, settings=settings, status=1))
        assert "refused by the proxy" in report and "sesame" not in report + job["error"]


def test_a_private_ca_vouches_for_a_proxy_too(lodeseek, site, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1".split() + ["-keyout", key, "-out", certificate],
        check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Site() as proxy:
        proxy.get_request = lambda: (tls.wrap_socket(proxy.socket.accept()[0], True), None)
        proxy.put(site.url + "/a", triples("a"))
        settings = f"[fetch]\nproxy = {proxy.url.replace('http', 'https')}\nca_file = {certificate}"
        assert refresh(lodeseek, site.url + "/a", settings)["quads"] == 1


def test_names_are_looked_up_once_and_side_by_side(lodeseek, site, tmp_path, monkeypatch):
    library, names = tmp_path / "resolver.so", tmp_path / "asked"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-xc", "-", "-o", library],
                   input=SLOW_RESOLVER, text=True, check=True)
    names.touch()
    monkeypatch.setenv("LD_PRELOAD", str(library))
    monkeypatch.setenv("RESOLVER", str(tmp_path))
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99:verify_asan_link_order=0")
    hosts = [f"host{n:02}.test" for n in range(20)]
    urls = [f"http://{host}/{page}" for page in range(3) for host in hosts]
    for url in urls:
        site.put(url, triples("a"))
    with Up(lodeseek, settings=f"[fetch]\nproxy = {site.url}\n") as up:
        doomed = up.post("http://doomed.test/")[0]
        jobs = up.post(*urls[:40])
        try:
            until(lambda: len(names.read_text().split()) > len(hosts))
            lodeseek.run("jobs", "cancel", doomed["id"])
        finally:
            (tmp_path / "open").touch()
        assert {up.wait(job)["state"] for job in jobs} == {"done"}
        assert {up.wait(job)["state"] for job in up.post(*urls[40:])} == {"done"}
    assert sorted(names.read_text().split()) == ["doomed.test", *hosts]
