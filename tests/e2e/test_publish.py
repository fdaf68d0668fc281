"""The owner's IRIs, served at their own paths."""

import json
import re
from collections import Counter, defaultdict
from xml.etree import ElementTree

import pytest
import rdflib
from rdflib.compare import isomorphic

from api import Api
from conftest import Lodeseek
from crawling import LABEL, crawl
from publishing import BROWSER, NTRIPLES, Page, free_port
from services import Up, configure

BASE = "https://data.example.org/"
SETTINGS = f"""[server]
title = Ann & Bob's <Museum>
about = Pots and pans.
[publish]
base = {BASE}
license = https://example.org/licence
"""
PREFIXES = f"""@base <{BASE}> .
@prefix : <http://example.org/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix ore: <http://www.openarchives.org/ore/terms/> .
"""
POT = """<pot> rdfs:label "Pot", "Topf"@de; rdfs:comment "A blue pot."; :maker <ann>;
    foaf:depiction <https://pictures.example.org/pot.jpg>; :marks ("one" "two"); :size <pot/size> .
<pot/size> :height 30 .
<proxy> a ore:Proxy; ore:proxyFor <pot>; :note "On loan" .
"""
MARKUP = '</title></script><!--<script>alert(1)</script>"><img src=x> $ &amp;'
# How the data spells an IRI, and the paths that ask for it.
SPELLINGS = {
    "Köln": ["/K%C3%B6ln", "/K%c3%b6ln"],
    "M%C3%BCnchen": ["/M%C3%BCnchen"],
    "z%c3%bcrich/é%20x": ["/z%C3%BCrich/%C3%A9%20x"],
    "東京": ["/%E6%9D%B1%E4%BA%AC"],
    "a,b": ["/a,b"],
    "a%2Cb": ["/a%2Cb"],
    "c(d)": ["/c(d)", "/c%28d%29"],
    "AC%2FDC": ["/AC%2FDC"],
    "100%25": ["/100%25"],
    "C%23": ["/C%23"],
    "%7Eann": ["/~ann"],
    "item?id=3&store=x": ["/item?id=3&store=x"],
    "folder/": ["/folder/"],
    "folder": ["/folder", "/folder?utm_source=mail"],
    "refresh": ["/refresh"],
    "search": ["/search"],
    "jobs/7": ["/jobs/7"],
}
DATA = PREFIXES + POT + "".join(f'<{BASE}{iri}> rdfs:label "x" .\n' for iri in SPELLINGS) + f"""
<ann> rdfs:label "Ann"; :knows <unknown> .
<https://data.example.org> rdfs:label "The museum" .
<terms#Pan> rdfs:label "Pan" . <terms#Lid> rdfs:label "Lid" . <terms2#Cup> rdfs:label "Cup" .
<health> rdfs:label "Health" . <sitemap.xml> rdfs:label "Not the sitemap" .
<odd> rdfs:label '''{MARKUP}'''; rdfs:comment '''{MARKUP}'''; :see <javascript:alert(1)> .
<said> :says <<( <ann> :made <pot> )>>; rdfs:label "Said" .
<https://elsewhere.example.org/pot> rdfs:label "Another pot" .
"""


def loaded(folder, text, *options):
    lodeseek = Lodeseek(folder / "data")
    (folder / "data.ttl").write_text(text)
    lodeseek.run("load", folder / "data.ttl", *options)
    return lodeseek


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Api(loaded(tmp_path_factory.mktemp("publish"), DATA), settings=SETTINGS) as running:
        yield running


def get(api, path, headers=NTRIPLES, status=200, token=False):
    """Not checked against /openapi.json, since an IRI may have a route's path."""
    actual, received, body = Up.request(api, "GET", path, None, headers, token)
    assert actual == status, (path, body)
    return received, body.decode()


def subjects(api, path, headers=NTRIPLES):
    return set(re.findall(r"^<(\S*)>", get(api, path, headers)[1], re.M))


def locations(text):
    return [it.text for it in ElementTree.fromstring(text).findall(".//{*}loc")]


def test_the_site_has_its_owners_name(api, lodeseek):
    assert api.get("/site") == {"title": "Ann & Bob's <Museum>", "about": "Pots and pans."}
    with Api(lodeseek) as plain:
        assert plain.get("/site") == {"title": "lodeseek"}
        for path in ("/pot", "/sitemap.xml", "/robots.txt", "/.well-known/void"):
            plain.get(path, status=404)


@pytest.mark.parametrize("kind, syntax", [
    ("text/turtle", "turtle"), ("application/n-triples", "nt"), ("application/rdf+xml", "xml"),
    ("application/ld+json", "json-ld")])
def test_a_record_comes_with_its_parts(api, kind, syntax):
    status, headers, text = api.fetch("/pot", {"Accept": kind})
    assert (status, headers.get_content_type()) == (200, kind) and "Accept" in headers["Vary"]
    assert isomorphic(rdflib.Graph().parse(data=text, format=syntax),
                      rdflib.Graph().parse(data=PREFIXES + POT, format="turtle"))


def test_each_spelling_is_found(api):
    for iri, paths in SPELLINGS.items():
        for path in paths:
            assert subjects(api, path) == {BASE + iri}
    assert subjects(api, "/terms") == {BASE + "terms#Pan", BASE + "terms#Lid"}
    assert subjects(api, "/") == {BASE[:-1]}
    assert subjects(api, "/item?id=3&store=x&format=nt", BROWSER) == {BASE + "item?id=3&store=x"}
    for path in ("/unknown", "/po", "/pot/", "/terms%23Pan", "/%FF", "/p%00", "/%", "/item"):
        get(api, path, status=404)
    assert Page(get(api, "/unknown", BROWSER, 404)[1]).texts("h1") == ["Not found"]
    get(api, "/pot", {"Accept": "image/png"}, 406)


def test_routes_keep_their_paths(api):
    assert Page(get(api, "/health", BROWSER)[1]).texts("h1") == ["Health"]
    for headers in ({}, {"Accept": "*/*"}, {"Accept": "application/json"}):
        assert "Health" not in get(api, "/health", headers)[1]
    assert json.loads(get(api, "/search?q=Topf", BROWSER)[1])["hits"][0]["iri"] == BASE + "pot"
    get(api, "/mcp", {"Accept": "text/event-stream"}, 405)
    assert "app.js" in get(api, "/", BROWSER)[1]
    assert "sitemapindex" in get(api, "/sitemap.xml", BROWSER)[1]


def test_the_page_needs_no_scripts(api):
    page = Page(get(api, "/pot", BROWSER)[1])
    assert page.texts("title") == ["Pot – Ann & Bob's <Museum>"] and page.texts("h1") == ["Pot"]
    assert page.all("meta", name="description")[0]["content"] == "A blue pot."
    assert page.all("link", rel="canonical")[0]["href"] == api.url + "/pot"
    assert page.link("Ann") == api.url + "/" and page.all("a", text="Ann", href=api.url + "/ann")
    assert "30" in page.texts("dd")
    assert not page.all("img") and page.link("See the picture").endswith("/pot.jpg")
    [script] = page.all("script")
    assert script["type"] == "application/ld+json"
    assert isomorphic(rdflib.Graph().parse(data=script["text"], format="json-ld"),
                      rdflib.Graph().parse(data=PREFIXES + POT, format="turtle"))
    for link in page.all("link", rel="alternate"):
        assert get(api, link["href"][len(api.url):], BROWSER)[0].get_content_type() == link["type"]
    assert Page(get(api, "/pot", {**BROWSER, "Accept-Language": "de"})[1]).texts("h1") == ["Topf"]
    assert Page(get(api, "/ann", BROWSER)[1]).link("Pot") == api.url + "/pot"
    terms = Page(get(api, "/terms", BROWSER)[1])
    assert [it["id"] for it in terms.all("section")] == ["Lid", "Pan"]
    assert "Said" in Page(get(api, "/said", BROWSER)[1]).texts("script")[0]


def test_text_stays_text(api):
    headers, text = get(api, "/odd", BROWSER)
    page = Page(text)
    assert page.texts("h1") == [MARKUP] and not page.all("img")
    summary = page.all("meta", name="description")[0]["content"]
    assert summary == api.get("/entity", iri=BASE + "odd")["description"] and '">' in summary
    assert page.all("meta", property="og:title")[0]["content"] == MARKUP
    [script] = page.texts("script")
    assert "<" not in script and json.loads(script)[0][LABEL[1:-1]] == [{"@value": MARKUP}]
    assert all(it["href"].startswith("http") for it in page.all("a"))
    assert "default-src 'none'" in headers["Content-Security-Policy"]


def test_validators(tmp_path):
    lodeseek = loaded(tmp_path, DATA)
    paths = ["/pot", "/ann", "/dump", "/sitemap.xml?list=true", "/.well-known/void"]
    with Api(lodeseek, settings=SETTINGS) as api:
        tags = {path: get(api, path)[0]["ETag"] for path in paths}
        for path, tag in tags.items():
            headers, body = get(api, path, {**NTRIPLES, "If-None-Match": f'"x", W/{tag}'}, 304)
            assert (headers["ETag"], headers["Cache-Control"], body) == (tag, "no-cache", "")
        get(api, "/pot", {**BROWSER, "If-None-Match": tags["/pot"]})
        lodeseek.run("sparql", f"INSERT DATA {{ <{BASE}ann> a <urn:a> . <{BASE}new> a <urn:a> }}")
        for path, tag in tags.items():
            get(api, path, {**NTRIPLES, "If-None-Match": tag}, 304 if path == "/pot" else 200)


def test_the_sitemap_lists_each_document_but_no_part(api):
    assert f"Sitemap: {api.url}/sitemap.xml\n" in get(api, "/robots.txt")[1]
    [sitemap] = locations(get(api, "/sitemap.xml")[1])
    paths = [url[len(api.url):] for url in locations(get(api, sitemap[len(api.url):])[1])]
    assert len(paths) == len(set(paths)) and not {"/pot/size", "/proxy"} & set(paths)
    stated = {it for it in subjects(api, "/dump") if it.startswith(BASE[:-1])}
    served = set().union(*(subjects(api, path) for path in paths if path != "/sitemap.xml"))
    assert stated - served == {BASE + "sitemap.xml"}


def test_a_large_sitemap_is_split(tmp_path):
    names = [f"é{n}" for n in range(51000)]
    text = "".join(f'<{BASE}{name}> {LABEL} "x" .\n' for name in [*names, "long" * 600])
    with Api(loaded(tmp_path, text), settings=SETTINGS) as api:
        lists = [locations(get(api, url[len(api.url):])[1])
                 for url in locations(get(api, "/sitemap.xml")[1])]
    assert len(lists) > 1 and max(map(len, lists)) <= 50000
    assert sorted(sum(lists, [])) == sorted(f"{api.url}/%C3%A9{name[1:]}" for name in names)


def test_void_names_the_endpoint_and_a_dump(api):
    void = rdflib.Graph().parse(data=api.fetch("/.well-known/void")[2], format="turtle")
    dataset = rdflib.URIRef(api.url + "/.well-known/void#dataset")
    said = {re.split("[#/]", p)[-1]: str(o) for p, o in void.predicate_objects(dataset)}
    assert (said["sparqlEndpoint"], said["uriSpace"]) == (api.url + "/sparql", BASE)
    assert (said["title"], said["license"]) == (
        "Ann & Bob's <Museum>", "https://example.org/licence")
    dump = api.fetch(said["dataDump"][len(api.url):])[2]
    assert dump.count("\n") == int(said["triples"]) and "Another pot" in dump
    assert subjects(api, "/dump?rest=true") == {"https://elsewhere.example.org/pot"}


def test_void_counts_a_triple_once(tmp_path):
    lodeseek = loaded(tmp_path, PREFIXES + '<pot> rdfs:label "Pot", "Jug" .')
    lodeseek.run("load", tmp_path / "data.ttl", "--source", "urn:again")
    with Api(lodeseek, settings=SETTINGS) as api:
        for path in ("/.well-known/void", "/stats?limit=0"):
            assert re.findall(r'void#triples> "(\d+)"', get(api, path)[1]) == ["2"]


@pytest.mark.parametrize("base, public_url, host, path, sitemap", [
    ("https://example.org/art/id/", "https://example.org/art", "example.org", "/art/id/pot",
     "https://example.org/art/sitemap.xml"),
    ("https://example.org/art/id", "https://example.org/art", "example.org", "/id/pot",
     "https://example.org/art/sitemap.xml"),
    ("<http://example.org/id/>", "https://example.org/find", "example.org", "/id/pot",
     "https://example.org/find/sitemap.xml"),
    ("https://example.org/id/", "https://find.example.org", "example.org", "/id/pot",
     "https://example.org/sitemap.xml"),
    ("https://example.org/id/", "", "example.org", "/id/pot", "https://example.org/sitemap.xml"),
])
def test_a_base_with_a_path_behind_a_proxy(tmp_path, base, public_url, host, path, sitemap):
    stem = base.strip("<>/")
    text = "".join(f'<{stem}{rest}> {LABEL} "x" .\n' for rest in ("/pot", "2/pot"))
    settings = f"[server]\npublic_url = {public_url}\n[publish]\nbase = {base}\nstore = pots\n"
    headers = {**NTRIPLES, "Host": host}
    with Api(loaded(tmp_path, text, "--store", "pots"), settings=settings) as api:
        assert subjects(api, path, headers) == {stem + "/pot"}
        get(api, path.replace("/pot", "2/pot"), headers, 404)
        assert locations(get(api, "/sitemap.xml", headers)[1]) == [sitemap + "?list=true"]
        assert locations(get(api, "/sitemap.xml?list=true", headers)[1]) == [
            stem.replace("http:", "https:") + "/pot"]
        assert "/dump?store=pots>" in get(api, "/.well-known/void", headers)[1]
        get(api, path, {"Host": "other.example.org"}, 403)


def test_a_private_store_stays_private(tmp_path):
    with Api(loaded(tmp_path, DATA), settings=SETTINGS + "[private default]\n") as api:
        for path in ("/pot", "/unknown", "/sitemap.xml", "/.well-known/void", "/dump"):
            assert "Pot" not in get(api, path, status=401)[1]
        assert "Health" not in get(api, "/health", BROWSER)[1]
        assert get(api, "/pot", token=True)[0].get_all("Cache-Control") == ["no-store"]


def test_a_wrong_base_is_explained(lodeseek):
    configure(lodeseek, "[publish]\nbase = data.example.org\n")
    done = lodeseek.run("run", "searchd", "--listen", "127.0.0.1:0", status=2)
    assert "[publish] base: expected one URL" in done.stderr
    with Api(lodeseek, settings=SETTINGS) as api:
        assert BASE in api.get("/sitemap.xml", status=404)["detail"]


def shape(lodeseek, skipped=None):
    """Counts the triples, with each blank node named by all that surrounds it."""
    quads = (re.fullmatch(r"(\S+) (\S+) (.*) (\S+) \.", it).groups() for it in lodeseek.export())
    triples = {quad[:3] for quad in quads if quad[3] != skipped}
    names = {node: 0 for s, _, o in triples for node in (s, o) if node.startswith("_:")}
    for _ in range(8):
        around = defaultdict(list)
        for s, p, o in triples:
            around[s].append(hash((p, names.get(o, o))))
            around[o].append(hash((names.get(s, s), p, "back")))
        names = {node: hash(tuple(sorted(around[node]))) for node in names}
    return Counter((names.get(s, s), p, names.get(o, o)) for s, p, o in triples)


@pytest.mark.parametrize("folder, origin", [
    ("bibframe", "http://id.loc.gov"), ("edm", "https://www.noemuseen.at")])
def test_a_crawl_ends_with_the_same_statements(real_data, tmp_path, folder, origin):
    original, second = Lodeseek(tmp_path / "original"), Lodeseek(tmp_path / "second")
    original.run("load", real_data("heritage") / folder)
    address = f"127.0.0.1:{free_port()}"
    own = "\n".join(original.export()).replace(f"<{origin}/", f"<http://{address}/") + "\n"
    first = Lodeseek(tmp_path / "first")
    (tmp_path / "own.nq").write_text(own)
    first.run("load", tmp_path / "own.nq")
    with Up(first, "--listen", address, settings=f"[publish]\nbase = http://{address}/\n") as up:
        assert crawl(second, up.url)["crawl"]["documents"] > 3
    wanted, got = shape(first), shape(second, skipped=f"<{up.url}/.well-known/void>")
    assert len(wanted) > 50 and (wanted - got, got - wanted) == (Counter(), Counter())


def test_a_crawl_keeps_shared_blank_nodes_whole(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    prefixes = PREFIXES.replace(BASE, f"http://{address}/")
    text = prefixes + """
        <pot> rdfs:label "Pot"; :from _:dig; :marks ("one"); :says <<( _:dig :led _:ann )>> .
        <pan> rdfs:label "Pan"; :from _:dig; :marks ("one"); :by _:ann .
        <https://elsewhere.example.org/lid> :from _:dig .
        _:dig :at [ :town "Troy" ]; :led _:ann . _:ann :surname "Smith" ."""
    first, second = loaded(tmp_path, text), Lodeseek(tmp_path / "second")
    with Up(first, "--listen", address, settings=f"[publish]\nbase = http://{address}/\n") as up:
        crawl(second, up.url)
        got = shape(second, skipped=f"<{up.url}/.well-known/void>")
        assert len(got - shape(first)) == len(shape(first) - got) == 1  # the triple term's labels
        quoted = "SELECT ?town { ?pot ?says <<( ?dig ?led ?ann )>> . ?dig ?at [ ?p ?town ] }"
        assert "Troy" in second.run("sparql", quoted).stdout
        assert second.hits("Troy") == first.hits("Troy")
        pot = get(up, "/pot")[1]
        assert re.search(r"marks> _:(?!lodeseek-site)", pot)
        # The next version's node of the same label must not be taken for this one.
        loaded(tmp_path, text.replace("Troy", "Ur"))
        old, new = (re.search(r"from> (\S+)", it)[1] for it in (pot, get(up, "/pot")[1]))
        assert old != new


def test_only_one_sites_documents_share_a_blank_node(lodeseek):
    for source in ("http://a.example/1", "http://a.example/2", "http://a.example:81/1", "urn:a"):
        lodeseek.run("load", "-", "--source", source, stdin="<urn:s> <urn:p> _:lodeseek-site-1 .")
    assert len({quad.split()[2] for quad in lodeseek.export()}) == 3
