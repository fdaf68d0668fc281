"""A secret is planted in every place that can hold one, and no route gives any to a reader who has
no token. Every secret contains the word "wombat", in some case."""

import itertools
import json
import re
import urllib.parse

import pytest

from api import Api
from conftest import Lodeseek
from searching import EX, PREFIXES
from services import Site
from sparql_results import Endpoint

SECRET = re.compile(".{0,60}wombat.{0,20}", re.IGNORECASE)  # with what stands around it
HYDRA = "http://www.w3.org/ns/hydra/core#"
RELATIVE = PREFIXES + """
    <> :about <#me> . <#me> a :Person, <#Kind> ; rdfs:label "Me" ; <#knows> :ann, <other#you> ;
        :size "1"^^<#unit> ; :has [ :p 1 ] . <#Kind> a rdfs:Class .
    :bob :says <<( <#me> :says <<( <> :p <#me> )>> )>> .
"""
FORMATS = ["json", "csv", "jsonl", "turtle", "ntriples", "nquads", "jsonld", "rdfxml", "sparql"]
SPARQL = ["SELECT * { GRAPH ?g { ?s ?p ?o } }", "SELECT DISTINCT ?g { GRAPH ?g {} }",
          "SELECT (GROUP_CONCAT(DISTINCT STR(?g)) AS ?all) { GRAPH ?g { ?s a ?type } }",
          "CONSTRUCT { ?g ?p ?s } { GRAPH ?g { ?s ?p [] } }",
          "SELECT * { ?s lodeseek:search '*' GRAPH ?g { ?s a+ ?type } }"]


def plant_files(lodeseek, root):
    folder = root / "wombat files"
    (folder / "wombat-sub").mkdir(parents=True)
    (folder / "people.ttl").write_text(RELATIVE + ":ann :knows <wombat-sub/more.ttl#me> .")
    (folder / "wombat-sub" / "more.ttl").write_text(RELATIVE + ":bob :knows <../people.ttl#me> .")
    (folder / "page.jsonld").write_text(json.dumps({"@id": "#me", EX + "p": {"@id": "."}}))
    (folder / "export.nq").write_text("".join(
        f"<{EX}ann> <{EX}was> <{EX}exported> <{graph}> .\n"
        for graph in ["file:///home/wombat/a.ttl", "http://example.org/a?code=Wombat77"]))
    lodeseek.run("load", folder)
    (root / "wombat-old").mkdir()
    (root / "wombat-old" / "old.ttl").write_text(RELATIVE)
    lodeseek.run("load", root / "wombat-old")
    lodeseek.run("load", folder / "wombat-sub" / "more.ttl", "--source", EX + "named?wombat")
    (root / "draft.ttl").write_text(PREFIXES + ':wombat a :Wombat ; rdfs:label "Wombat" .')
    lodeseek.run("load", root / "draft.ttl", "--store", "wombat-drafts")
    return folder


def paging(site, following):
    """A page that repeats its request's query, as servers of paged data do."""

    def answer(request):
        query = request.path.partition("?")[2]
        link = f"{site.url}{following}?{query}"
        request.send(body=RELATIVE + f"""<{site.url}{request.path}> <{HYDRA}next> <{link}> ;
            <{HYDRA}template> "{link}{{&q}}" ; :says <<( :ann :read <{link}> )>> .""")

    return answer


def plant_refreshes(api, site):
    signed_in = site.url.replace("//", "//wombat:wombat-password@")
    urls = [site.put(path, RELATIVE) for path in
            ["/a.ttl?set=1&api_key=wombat", "/a.ttl?code=wombat", "/a.ttl?wombat", "/a?x=1.wombat"]]
    urls += [site.put("/b.ttl", RELATIVE).replace(site.url, signed_in) + "#wombat",
             site.put("/moved?wombat", status=302, headers={"Location": "/to.ttl?s=wombat"}),
             site.put("/lines.nt?key=wombat", f"<{EX}ann> <{EX}p> <{EX}picture?key=wombat> .\n"),
             site.route("/paged?code=Wombat77", paging(site, "/paged2"))]
    site.put("/to.ttl?s=wombat", RELATIVE)
    site.put("/paged2?code=Wombat77", RELATIVE)
    assert {api.wait(job)["state"] for job in api.post(*urls)} == {"done"}
    assert api.refresh(site.put("/c.ttl?c=wombat", RELATIVE), source=EX + "c")["state"] == "done"
    warned = api.refresh(site.put("/echo.ttl?c=wombat", RELATIVE + ":a wombat:b :c . :a :b :c ."))
    assert SECRET.search(warned["warning"])
    failing = [signed_in + "/absent?wombat",
               site.put("/lost", status=302, headers={"Location": "ftp://wombat:wombat@x/?wombat"}),
               site.put("/loop?wombat", status=302, headers={"Location": "/loop?wombat"})]
    assert {api.wait(job)["state"] for job in api.post(*failing)} == {"failed"}
    assert api.refresh(site.put("/wombat.ttl", RELATIVE), store="wombat-drafts")["state"] == "done"


def plant_crawls(api, site):
    def linking(link):
        return {"Link": f'<{link}>; rel="next"'}

    site.put("/second?code=wombat", RELATIVE, headers=linking("/second?cursor=wombat"))
    site.put("/second?cursor=wombat", RELATIVE, headers=linking("/absent?cursor=wombat"))
    site.put("/signed?s=wombat", RELATIVE, headers=linking("/third?s=wombat"))
    site.put("/third?s=wombat", RELATIVE)
    site.put("/body2?code=Wombat77", RELATIVE + "<#me> :seeAlso </public?id=5> .")
    site.put("/public?id=5", RELATIVE)
    seeds = [site.put("/seed?code=wombat", RELATIVE, headers=linking("/second?code=wombat")),
             site.put("/start", status=302, headers={"Location": "/signed?s=wombat"}) + "#wombat",
             site.route("/body?code=Wombat77", paging(site, "/body2"))]
    for urls, documents in [(seeds, 8), ([site.url + "/absent?wombat"], 0)]:
        [job] = api.call("POST", "/crawl", {"urls": urls, "delay": 0, "depth": 5}, 202)["jobs"]
        assert api.wait(job)["crawl"]["documents"] == documents


def plant_graphs(api):
    for name in ["http://wombat:wombat@example.org/g", EX + "g?wombat", EX + "g#token=wombat",
                 "ftp://wombat@example.org/g", "file:///wombat/g.ttl"]:
        path = "/graphs?" + urllib.parse.urlencode({"graph": name})
        assert api.request("PUT", path, RELATIVE, {"Content-Type": "text/turtle"})[0] == 201


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    root = tmp_path_factory.mktemp("privacy")
    lodeseek = Lodeseek(root / "wombat data")
    folder = plant_files(lodeseek, root)
    settings = f"[private wombat-drafts]\n[publish]\nbase = {EX}\n"
    with Site() as site, Api(lodeseek, settings=settings) as api:
        plant_refreshes(api, site)
        plant_crawls(api, site)
        plant_graphs(api)
        old = (root / "wombat-old").as_uri()
        api.wait(api.call("DELETE", "/sources", prefix=old, status=202)["jobs"][0])
        lodeseek.run("backup", root / "wombat copy")
        yield api, site, folder, Lodeseek(root / "wombat copy")


def examples(api):
    """What to send for each route's parameters, from what a reader can find."""
    iris = [hit["iri"] for hit in api.get("/search", token=False, q="*", limit=1000)["hits"]]
    terms = [hit["iri"] for hit in api.get("/search", token=False, q="*", kind="term")["hits"]]
    sources = sorted({it["url"] for it in api.get("/sources", token=False)["sources"]})
    jobs = api.get("/jobs")["jobs"] + api.get("/jobs", store="wombat-drafts")["jobs"]
    some = [EX + "ann", EX + "bob", *iris[::5]]
    reconciling = [{}, {"queries": json.dumps({"q": {"query": "me", "limit": 100}})},
                   {"extend": json.dumps({"ids": iris, "properties": [{"id": EX + "about"}]})}]
    return {
        "/": [{}], "/opensearch.xml": [{}], "/openapi.json": [{}], "/health": [{}],
        "/static/{digest}/{file}": [{"digest": "0", "file": "app.js"}],
        "/site": [{}], "/robots.txt": [{}], "/.well-known/void": [{}],
        "/sitemap.xml": [{}, {"list": "true"}], "/dump": [{}, {"rest": "true"}],
        "/{path}": [{"path": "ann"}, {"path": "bob"}],
        "/mcp": [{"body": json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                                      "params": {"name": name, "arguments": arguments}})}
                 for name, arguments in [
                     ("search", {"q": "*", "limit": 1000, "facets": "site"}), ("overview", {}),
                     ("find_terms", {"q": "*"}), *(("describe", {"iri": iri}) for iri in some),
                     *(("sparql", {"query": query}) for query in SPARQL)]],
        "/changes": [{"limit": 10000}],
        "/metrics": [{}], "/stores": [{}], "/stats": [{"limit": 1000}],
        "/search": [{"q": "*", "limit": 1000, "facets": "type,site,knows,about"},
                    {"q": "*", "limit": 1000, "columns": "knows,about,next,template"},
                    *({"q": "*", "limit": 1000, "kind": kind} for kind in ("term", "document")),
                    *({"q": q} for q in ("womba", "wom*", "(womba:1)", "(type:womba)"))],
        "/suggest": [{"q": q} for q in ("wom", "(wom", "(type:wom", "me", "people", "g")],
        "/entity": [{"iri": iri, "links": 1000} for iri in some],
        "/term": [{"iri": iri, "limit": 1000} for iri in [EX + "Person", *terms]],
        "/document": [{"url": url} for url in sources],
        "/sources": [{}, *({"url": url} for url in sources)],
        "/graphs": [{"default": "true"}, *({"graph": url} for url in sources)],
        "/fragments": [{}, *({"predicate": p} for p in (EX + "about", HYDRA + "next"))],
        "/sparql": [*({"query": query} for query in SPARQL), {},
                    *({"query": query, "explain": "true"} for query in SPARQL),
                    *({"query": f"SELECT * FROM NAMED <{url}> {{ GRAPH ?g {{ ?s a ?o }} }}"}
                      for url in sources[::3])],
        "/evidence": [{"body": f"<{EX}ann> <{EX}was> <{EX}exported> . [] <{EX}p> 1 ."}],
        "/jobs": [{"limit": 1000}],
        "/jobs/{id}": [{"id": job["id"]} for job in jobs],
        "/reconcile": reconciling,
        "/reconcile/{store}/suggest/{what}": [
            {"what": what, "prefix": prefix}
            for what in ("entity", "type", "property") for prefix in ("wom", "me", "k")],
        "/reconcile/{store}/properties": [{"type": EX + "Person"}],
        "/reconcile/{store}/preview": [{"id": iri} for iri in some],
    }


def call(api, method, pattern, example, accept="*/*", store="default"):
    """The status and the whole answer, without a token."""
    rest = {"store": store, **example}
    path = re.sub(r"\{(\w+)\}", lambda name: rest.pop(name[1], "1"), pattern)
    body = rest.pop("body", "" if (method, pattern) == ("post", "/sparql") else None)
    status, headers, reply = super(Api, api).request(
        method.upper(), f"{path}?{urllib.parse.urlencode(rest)}", body, {"Accept": accept}, False)
    return status, f"{headers}{reply.decode()}"


def needs_token(operation):
    return bool(operation.get("security")) and {} not in operation["security"]


def ways_to_ask(operation):
    """Each media type, and each value of `format`, as an Accept header and more parameters."""
    types = {kind for status, outcome in operation["responses"].items() if status != "default"
             for kind in outcome.get("content", {})}
    takes_format = any(it["name"] == "format" for it in operation.get("parameters", []))
    return ([(kind, {}) for kind in types or ["*/*"]] +
            [("*/*", {"format": name}) for name in FORMATS if takes_format])


def test_no_route_gives_a_secret(planted):
    api = planted[0]
    known = examples(api)
    for pattern, operations in api.description["paths"].items():
        for method, operation in operations.items():
            if needs_token(operation):
                status, text = call(api, method, pattern, {})
                assert status == 401 and not SECRET.search(text), (method, pattern)
                continue
            assert pattern in known, f"add examples of how to call {pattern}"
            statuses = set()
            ways = ways_to_ask(operation)
            for example, (accept, more) in itertools.product(known[pattern], ways):
                status, text = call(api, method, pattern, example | more, accept)
                assert not SECRET.findall(text), (pattern, example, more, accept)
                statuses.add(status)
            assert 200 in statuses, f"no example of {pattern} was answered"
            # Only the store's name, which was sent, may come back.
            for example in known[pattern][:3]:
                text = call(api, method, pattern, example, store="wombat-drafts")[1]
                assert not SECRET.findall(text.replace("wombat-drafts", "")), (pattern, text)


def test_nor_does_a_backup_that_is_served_with_no_settings(planted):
    with Api(planted[3]) as api:
        assert api.get("/stores", token=False)["stores"] == ["default"]
        assert api.fetch("/search", q="*", store="wombat-drafts")[0] == 401
        assert not SECRET.search(api.fetch("/sources")[2] + api.fetch("/metrics")[2])


def test_nor_do_the_errors_of_damaged_stores(planted, tmp_path):
    damaged = Lodeseek(tmp_path / "wombat damaged")
    planted[3].run("backup", damaged.data)
    for segment in damaged.data.glob("stores/*/segments/*"):
        segment.unlink()
    with Api(damaged) as api:
        assert api.fetch("/search", q="*", store="wombat-drafts", token=True)[0] == 500
        assert SECRET.search(api.fetch("/search", q="*", token=True)[2])
        for pattern, known in [*examples(planted[0]).items(), ("/health", [{}])]:
            for method in set(api.description["paths"][pattern]) & {"get", "post"}:
                assert not SECRET.findall(call(api, method, pattern, known[0])[1]), pattern


def test_no_stored_statement_has_a_secret(planted):
    triples = [line.rsplit(" ", 2)[0] for line in planted[3].export("--store", "default")]
    assert len(triples) > 150 and not SECRET.findall("".join(triples))


@pytest.mark.parametrize("kind", ["entity", "term", "document"])
def test_a_secret_is_no_word(planted, kind):
    for query in ["wombat", "wombat77", "wombat*", "site:wombat"]:
        assert not planted[0].hits(query, kind=kind, token=False, relax="false")


def test_a_right_guess_is_answered_like_a_wrong_one(planted):
    api, site, folder, _ = planted
    for hidden in [(folder / "people.ttl").as_uri(), site.url + "/a.ttl?code=wombat",
                   site.url + "/seed?code=wombat", site.url + "/second?cursor=wombat"]:
        assert api.hits(f"source:<{hidden}>")
        for path, name, form in [("/search", "q", "source:<{}>"), ("/sources", "url", "{}"),
                                 ("/graphs", "graph", "{}"), ("/document", "url", "{}")]:
            right, wrong = (
                re.sub(r'wombat|numbat|"took_ms":[\d.e-]+', "",
                       api.fetch(path, **{name: form.format(guess)})[2])
                for guess in (hidden, hidden.replace("wombat", "numbat")))
            assert right == wrong


@pytest.mark.parametrize("form", [
    "ASK {{ GRAPH <{}> {{ ?s ?p ?o }} }}", "ASK {{ GRAPH <{}> {{}} }}",
    "ASK FROM <{}> {{ ?s ?p ?o }}", "ASK FROM NAMED <{}> {{ GRAPH ?g {{ ?s ?p ?o }} }}",
    "ASK {{ VALUES ?g {{ <{}> }} GRAPH ?g {{ ?s ?p ?o }} }}",
    "ASK {{ GRAPH ?g {{ ?s ?p ?o }} FILTER (STR(?g) = '{}') }}",
    "ASK {{ ?s lodeseek:search 'source:<{}>' }}"])
def test_sparql_knows_a_graph_only_as_it_is_shown(planted, form):
    api, site, folder, _ = planted
    reader, operator = Endpoint(api, token=False), Endpoint(api)
    hidden = [(folder / "people.ttl").as_uri(), site.url + "/a.ttl?code=wombat",
              EX + "g#token=wombat"]
    for name in hidden + ["file:///home/wombat/a.ttl"] * ("search" not in form):
        right, wrong = (form.format(guess) for guess in (name, name.replace("wombat", "numbat")))
        assert operator.query(right) and not operator.query(wrong)
        assert reader.query(right) == reader.query(wrong)
        assert reader.send("query", right, explain="true")[1].replace("wombat", "numbat") == (
            reader.send("query", wrong, explain="true")[1])
    assert reader.query(form.format("file:///people.ttl")) and reader.query(form.format(EX + "g"))


def test_a_source_is_searched_for_as_it_is_shown(planted):
    api, site, _, _ = planted
    assert EX + "bob" in api.hits("source:<file:///more.ttl>", token=False)
    mine = api.hits(f"(label:me) source:<{site.url}/a.ttl>", token=False)
    assert len(mine) == 3
    assert all(re.fullmatch(rf"{site.url}/a.ttl\?hidden-\w+#me", iri) for iri in mine)


def test_a_url_that_was_found_in_published_data_keeps_its_query(planted):
    api, site, _, _ = planted
    entity = api.get("/entity", token=False, iri=site.url + "/public?id=5#me")
    assert entity["statements"][0]["sources"] == [site.url + "/public?id=5"]
