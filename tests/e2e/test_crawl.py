"""What a crawl finds, and how much of it."""

import gzip
import json
import random

import pytest
from crawling import QUICK, asked, crawl, document, publish, redirect, sitemap, start, stored
from services import Site, Up, until

HTML = {"Content-Type": "text/html"}


def test_breadth_first_with_vocabularies_early(lodeseek, site):
    publish(site, {"b": ["d"], "c": ["e", "a"], "d": [], "e": [], "terms": [], "unlinked": []})
    site.put("/a", document("a", "b", "c") + '<#it> <terms#size> "3" .')
    job = crawl(lodeseek, site.url + "/a")
    assert asked(site) == ["/a", "/terms", "/b", "/c", "/d", "/e"]
    assert stored(lodeseek, site) == set(asked(site))
    assert lodeseek.hits("e") == [site.url + "/e#it"]
    report = job["crawl"]
    assert (job["state"], job["quads"], report["documents"]) == ("done", 12, 6)
    assert report["hosts"] == {site.url[7:]: 6} and report["formats"] == {"turtle": 6}
    assert list(report["skipped"]) == ["out of scope"] and report["failed"] == {}


def test_hashes_redirects_and_spellings_lead_to_one_fetch(lodeseek, site):
    links = ["doc#1", "doc#2", "id/1", "id/2", "%64oc", "Lübeck", "L%c3%bcbeck"]
    seed = publish(site, {"a": links})
    publish(site, {"doc": [], "L%C3%BCbeck": []})
    redirect(site, "/id/1", "../doc")
    redirect(site, "/id/2", site.url + "/doc#2")
    crawl(lodeseek, seed)
    assert sorted(asked(site)) == ["/L%C3%BCbeck", "/a", "/doc", "/id/1", "/id/2"]
    assert stored(lodeseek, site) == {"/a", "/doc", "/L%C3%BCbeck"}


def test_scope_holds_for_links_and_redirects(lodeseek, site):
    with Site() as other, Up(lodeseek, settings=QUICK) as up:
        publish(other, {"in/x": [], "out": [], "moved": []})
        seed = publish(site, {"a": [other.url + "/in/x", other.url + "/out", "away"]})
        redirect(site, "/away", other.url + "/moved")
        assert up.wait(start(up, seed))["crawl"]["skipped"]["redirected out of scope"] == 1
        assert other.requests == []
        up.wait(start(up, seed, scope=other.url + "/in/"))
        assert asked(other) == ["/in/x"]
        assert up.wait(start(up, seed, scope="127.0.0.1"))["crawl"]["documents"] == 4


def test_the_guard_checks_links_and_hops(lodeseek, site):
    with Site() as other:
        seed = publish(site, {"a": [other.url + "/x", "away"]})
        redirect(site, "/away", other.url + "/y")
        job = crawl(lodeseek, seed, "--scope", "127.0.0.1")
        assert job["crawl"]["failed"] == {"private address": 2}
        assert other.requests == []


def test_a_key_in_a_url_that_a_user_gave_is_not_shown(lodeseek, site):
    seed = site.put("/a?key=sesame", document("apple", "b?taxonKey=5", "latest"))
    site.put("/b?taxonKey=5", document("birch"))
    refreshed = site.put("/c?token=sesame", document("cedar"))
    redirect(site, "/latest", refreshed)
    with Up(lodeseek, settings=QUICK) as up:
        up.refresh(refreshed)
        site.put("/c?token=sesame", document("elder"))
        report = up.wait(start(up, seed))["crawl"]
        assert (report["documents"], report["failed"]) == (3, {})
        hits = up.get("/search", q="apple OR birch OR elder", token=False)["hits"]
    assert len(hits) == 3 and "sesame" not in str(hits)
    assert site.url + "/b?taxonKey=5#it" in [hit["iri"] for hit in hits]
    assert [site.url + "/b?taxonKey=5"] in [hit["sources"] for hit in hits]


def test_limits(lodeseek, site):
    seed = publish(site, {f"n{n}": [f"n{2 * n}", f"n{2 * n + 1}"] for n in range(1, 64)})
    with Up(lodeseek, settings=QUICK) as up:
        for options, documents, reason in [
            ({"depth": 0}, 1, "over --depth"),
            ({"depth": 2}, 7, "over --depth"),
            ({"max_documents": 10}, 10, "over --max-documents"),
            ({"max_per_site": 12}, 12, "over --max-per-site"),
        ]:
            site.requests.clear()
            report = up.wait(start(up, seed, **options))["crawl"]
            assert report["documents"] == documents and report["skipped"][reason] > 0
            assert asked(site) == [f"/n{n + 1}" for n in range(documents)]


def test_depth_is_the_shortest_way_even_if_a_longer_was_quicker(lodeseek, site):
    with Site() as slow, Up(lodeseek, settings=QUICK) as up:
        seed = publish(site, {"a": ["b"], "b": ["hub"], "hub": ["leaf"], "leaf": ["far"]})

        def answer_last(request):
            until(lambda: up.hits("hub"))
            request.send(200, document("late", site.url + "/hub"))

        up.wait(start(up, seed, slow.route("/late", answer_last), depth=2))
        assert asked(site) == ["/a", "/b", "/hub", "/leaf"]


@pytest.mark.parametrize("seed", range(2))
def test_a_random_web_gives_exactly_what_is_within_reach(lodeseek, seed):
    dice = random.Random(seed)
    with Site() as one, Site() as two, Site() as three:
        homes = [dice.choice([one, two, three]) for _ in range(150)]
        links = [dice.sample(range(150), dice.randrange(1, 4)) for _ in homes]
        for n, home in enumerate(homes):
            publish(home, {f"d{n}": [f"{homes[to].url}/id{to}" for to in links[n]]})
            redirect(home, f"/id{n}", f"/d{n}")
        reached = {0}
        for _ in range(6):
            reached |= {to for n in reached for to in links[n]}
        own = ("--scope", "127.0.0.1", "--allow", "127.0.0.1")
        crawl(lodeseek, homes[0].url + "/d0", "--depth", 6, *own)
        for home in (one, two, three):
            assert stored(lodeseek, home) == {f"/d{n}" for n in reached if homes[n] is home}
            assert len(asked(home)) == len(set(asked(home)))


def test_link_headers_and_alternates(lodeseek, site):
    publish(site, {"x.ttl": [], "x.rdf": [], "about": [], "more": [], "y.nt": [], "print": []})
    head = (
        '<link rel="alternate" type="application/rdf+xml" href="x.rdf">'
        '<link rel="alternate" type="text/turtle" href="x.ttl">'
        '<link rel="alternate" type="application/pdf" href="print">'
    )
    page = site.put("/x", f"<!doctype html><head>{head}</head><a href=more>more</a>", headers=HTML)
    header = '</about>; title="a, b"; rel="describedby", <y.nt>; rel=alternate, <more>; rel=license'
    data = site.put("/y.ttl", document("y"), headers={"Link": header})
    crawl(lodeseek, page, data, "--depth", 0)
    assert sorted(asked(site)) == ["/about", "/x", "/x.ttl", "/y.ttl"]


def test_sitemaps_from_robots_and_well_known_places(lodeseek, site):
    publish(site, {"a": [], "b?x=1&y=2": [], "c": [], "d": []})
    site.put("/", "<!doctype html><p>Welcome", headers=HTML)
    site.put("/robots.txt", f"Sitemap: {site.url}/index.xml\n")
    parts = [site.url + "/one.xml.gz", site.url + "/two.txt"]
    site.put("/index.xml", sitemap(parts, "sitemapindex", "sitemap"))
    listed = sitemap([site.url + "/a", site.url + "/b?x=1&amp;y=2"])
    site.put("/one.xml.gz", gzip.compress(listed.encode()))
    site.put("/two.txt", f"\ufeff{site.url}/c\r\n{site.url}/a\r\n")
    site.put("/sitemap.xml", sitemap([site.url + "/d"]))
    assert crawl(lodeseek, site.url)["crawl"]["failed"] == {}
    assert stored(lodeseek, site) == {"/a", "/b?x=1&y=2", "/c", "/d"}


def test_one_serialisation_of_each_dump(lodeseek, site):
    lines = "".join(f'<urn:x:{n}> <urn:p> "{random.Random(n).random()}" .\n' for n in range(20000))
    site.put("/nt/one.nt", lines)
    publish(site, {"two.ttl": [], "get?as=turtle": [], "plain": []})
    seed = site.put(
        "/catalogue",
        """@prefix void: <http://rdfs.org/ns/void#> . @prefix dcat: <http://www.w3.org/ns/dcat#> .
        @prefix dct: <http://purl.org/dc/terms/> .
        <#set> void:dataDump <rdf/one.rdf.gz>, <nt/one.nt>, <ttl/one.ttl>, <two.ttl> .
        <#other> dcat:distribution
            [ dcat:downloadURL <table> ; dcat:mediaType "text/csv" ],
            [ dcat:downloadURL <get?as=xml> ; dct:format "RDF/XML" ],
            [ dcat:downloadURL <get?as=turtle> ;
              dct:format <http://publications.europa.eu/resource/authority/file-type/RDF_TURTLE> ] .
        <#third> dcat:distribution [ dcat:accessURL <plain> ], [ dcat:downloadURL <t.csv> ] .""",
    )
    job = crawl(lodeseek, seed)
    assert sorted(asked(site)[1:]) == ["/get?as=turtle", "/nt/one.nt", "/plain", "/two.ttl"]
    assert job["crawl"]["documents"] == 5 and job["quads"] > 20000


def test_pages_are_dug_through_only_on_request(lodeseek, site):
    def listing(path, *names):
        anchors = "".join(f'<a href="{name}">{name}</a>' for name in names)
        return site.put(path, f"<!doctype html><title>Index</title>{anchors}", headers=HTML)

    seed = listing("/0/", "1/", "?C=N;O=D", "logo.png", "a.ttl", "a.rdf")
    listing("/0/1/", "2/", "b.ttl")
    listing("/0/1/2/", "c.ttl")
    publish(site, {"0/a.ttl": [], "0/1/b.ttl": [], "0/1/2/c.ttl": []})
    job = crawl(lodeseek, seed, status=1)
    assert job["state"] == "failed" and "--pages" in job["error"]
    crawl(lodeseek, seed, "--pages", "--page-depth", 1)
    assert set(asked(site)) == {"/0/", "/0/1/", "/0/a.ttl", "/0/1/b.ttl"}
    assert stored(lodeseek, site) == {"/0/a.ttl", "/0/1/b.ttl"}


def test_a_context_is_fetched_once_for_all_documents(lodeseek, site):
    context = site.put("/context", json.dumps({"@context": {"name": "http://example.org/name"}}))
    urls = [
        site.put(f"/d{n}", json.dumps({"@context": context, "@id": "#it", "name": f"doc{n}"}))
        for n in range(5)
    ]
    lost = site.put("/lost", json.dumps({"@context": site.url + "/none", "name": "x"}))
    report = crawl(lodeseek, *urls, lost)["crawl"]
    assert report["formats"] == {"jsonld": 5}
    assert report["failed"] == {"JSON-LD context unavailable": 1}
    assert len(site.asked("/context")) == len(site.asked("/none")) == 1


def test_an_empty_crawl_says_why(lodeseek, site):
    site.put("/robots.txt", "User-agent: *\nDisallow: /private")
    with Site() as other, Up(lodeseek, settings=QUICK) as up:
        for url, words in [
            (site.url + "/private", "disallowed by robots.txt"),
            (site.url + "/none", "404"),
            (redirect(site, "/away", other.url + "/x"), "--scope"),
            (site.put("/logo", "x", headers={"Content-Type": "image/png"}), "not RDF"),
        ]:
            job = up.wait(start(up, url))
            assert job["state"] == "failed" and words in job["error"]


def test_the_printed_report(lodeseek, site):
    seed = publish(site, {"a": ["b", "none"], "b": []})
    lines = lodeseek.run("crawl", seed, "--delay", "0.01").stdout.splitlines()
    assert lines[1:4] == ["documents   2", "statements  4", "formats     turtle (2)"]
    assert lines[-1].startswith(f"failed      not found (404): 1, such as {site.url}/none")


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["example.org"], "must start with http"),
        (["http://127.0.0.1/", "--depth", "deep"], "depth"),
        (["http://127.0.0.1/", "--max-documents", "0"], "at least 1"),
        (["http://127.0.0.1/", "--scope", "a b"], "scope"),
        (["http://127.0.0.1/", "--allow", "127.0.0.0/99"], "CIDR"),
        (["http://me:secret@127.0.0.1/"], "[site ORIGIN]"),
    ],
)
def test_wrong_usage(lodeseek, arguments, words):
    errors = lodeseek.run("crawl", *arguments, status=2).stderr
    assert words in errors and "secret" not in errors
