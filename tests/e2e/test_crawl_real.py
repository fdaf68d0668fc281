"""Crawls of real data, served from loopback under the server's own name."""

import os
import re
from collections import Counter
from contextlib import ExitStack
from urllib.parse import quote, unquote

import pytest
from crawling import asked, crawl, redirect, sitemap, stored
from services import Site

# One document in this many goes in the sitemap; 1 takes them all.
SAMPLING = int(os.environ.get("LODESEEK_TEST_SAMPLING", 10))


@pytest.fixture
def nomisma(real_data, request):
    """A site whose /id/X redirects to /id/X.rdf for clients that ask for RDF/XML, with the text
    of each document. The parameter thins the documents out."""
    files = sorted((real_data("nomisma") / "id").glob("*.rdf"))
    with Site() as site:
        site.texts = {}
        for file in files[:: request.param]:
            text = file.read_bytes().replace(b"http://nomisma.org/", site.url.encode() + b"/")
            path = "/id/" + quote(file.stem, safe="()',+&!:")
            site.texts[path] = text
            site.put(path + ".rdf", text, headers={"Content-Type": "application/rdf+xml"})
            site.route(path, negotiate)
        yield site


def negotiate(request):
    form = ".rdf" if "application/rdf+xml" in request.headers["Accept"] else ".html"
    request.send(303, headers={"Location": request.path + form})


def triples_of(lodeseek, *arguments):
    """Without graphs or the labels of blank nodes, which depend on the source."""
    return Counter(re.sub(r"_:\S+", "_", q.rsplit(" ", 2)[0]) for q in lodeseek.export(*arguments))


@pytest.mark.parametrize("nomisma", [SAMPLING], indirect=True)
def test_a_sitemap_gives_the_same_statements_as_loading(lodeseek, nomisma, tmp_path):
    site = nomisma
    urls = [site.url + path.replace("&", "&amp;") for path in site.texts]
    crawl(lodeseek, site.put("/sitemap.xml", sitemap(urls)))
    requests = Counter(asked(site))
    assert set(requests.values()) == {1}
    assert all(path + ".rdf" in requests for path in site.texts)
    folder = tmp_path / "files"
    folder.mkdir()
    for number, text in enumerate(site.texts.values()):
        (folder / f"{number}.rdf").write_bytes(text)
    lodeseek.run("load", "--store", "loaded", folder, status=None)
    crawled, loaded = triples_of(lodeseek), triples_of(lodeseek, "--store", "loaded")
    absolute = Counter({triple: n for triple, n in loaded.items() if "<file:" not in triple})
    assert not absolute - crawled and crawled.total() == loaded.total() > 0


@pytest.mark.parametrize("nomisma", [1], indirect=True)
def test_seeds_give_exactly_the_reachable_documents(lodeseek, nomisma):
    site = nomisma
    link = re.compile(r'rdf:(?:resource|about)="' + re.escape(site.url) + r'(/id/[^"#]+)')
    seeds = ["/id/rome", "/id/augustus", "/id/denarius"]
    reached, waiting = set(seeds), list(seeds)
    while waiting:
        text = re.sub(r"(?s)<!--.*?-->", "", site.texts[waiting.pop()].decode())
        fresh = {quote(unquote(p), safe="/()',+&!:") for p in link.findall(text)} - reached
        reached |= fresh & site.texts.keys()
        waiting += fresh & site.texts.keys()
    crawl(lodeseek, *(site.url + seed for seed in seeds))
    assert stored(lodeseek, site) == {path + ".rdf" for path in reached}
    assert len(reached) > len(seeds)


def test_real_sitemaps(lodeseek, real_data):
    """Their hosts are out of scope, so the URLs are counted and not fetched."""
    folder = real_data("web") / "sitemaps"
    expected = [
        ("sitemap.ns.xml", 2),
        ("sitemap.txt.gz", 5),
        ("xmlSitemap.gz", 5),
        ("sitemap.index.xml", 15),
    ]
    with Site() as site:
        for name, count in expected:
            seed = redirect(site, "/map", site.put("/" + name, (folder / name).read_bytes()))
            report = crawl(lodeseek, seed, status=1)["crawl"]
            assert (report["skipped"], report["failed"]) == ({"out of scope": count}, {}), name


def robots_rules(text):
    """A slow and obvious reading of RFC 9309: the (pattern, allow) pairs for any agent."""
    rules, agents, in_rules = [], [], False
    for line in re.split(r"[\r\n]", text.removeprefix("\ufeff")):
        key, _, value = (part.strip() for part in line.split("#")[0].partition(":"))
        if key.lower() == "user-agent" and ":" in line:
            agents, in_rules = ([] if in_rules else agents) + value.split()[:1], False
        elif key.lower() in ("allow", "disallow") and ":" in line:
            in_rules = True
            rules += [(value, key.lower() == "allow")] if value and "*" in agents else []
    return rules


def robots_allow(rules, path):
    def matches(pattern):
        pieces = map(re.escape, pattern.removesuffix("$").split("*"))
        return re.match(".*".join(pieces) + ("$" if pattern.endswith("$") else ""), path)

    return max([(len(p), allow) for p, allow in rules if matches(p)], default=(0, True))[1]


@pytest.mark.parametrize("first", range(0, 1000 // SAMPLING, 50))
def test_real_robots_files(lodeseek, real_data, first):
    """Each file is served by its own site, without its delay, and asked about paths from its own
    rules."""
    files = sorted((real_data("web") / "robots").glob("*.*.txt"))[::SAMPLING][first:first + 50]
    with ExitStack() as servers:
        expected = {}
        for file in files:
            site = servers.enter_context(Site())
            text = re.sub(rb"(?im)^\s*(crawl-delay|sitemap)", b"x", file.read_bytes())
            site.put("/robots.txt", text)
            rules = robots_rules(text.decode(errors="replace"))
            made = [pattern.replace("*", "x").removesuffix("$") for pattern, _ in rules]
            paths = {p for p in made if re.fullmatch(r"(/[\w?=&-][\w?=&.-]*)+/?", p, re.ASCII)}
            paths = sorted(paths - {"/sitemap.xml", "/robots.txt"})[:10] + ["/plain"]
            expected[site] = paths, {path for path in paths if robots_allow(rules, path)}
        seeds = [site.url + path for site, (paths, _) in expected.items() for path in paths]
        crawl(lodeseek, *seeds, status=1)
        for file, (site, (_, allowed)) in zip(files, expected.items()):
            assert set(asked(site)) == allowed, file.name
