"""SPARQL endpoints: rdflib's engine behind a cap, Virtuoso, and lodeseek's own."""

import json
import re
import threading
import urllib.parse

import pytest
import rdflib
from crawling import crawl
from publishers import EX, relay, serve, statements, virtuoso
from services import Site, Up, until

VOID = "http://rdfs.org/ns/void#"


@pytest.fixture
def up(lodeseek):
    with Up(lodeseek, settings="[queue]\nlease = 2s\n[refresh]\nattempts = 1\n") as running:
        yield running


def lines(count):
    return {f'<{EX}s{n // 3:05}> <{EX}p{n % 3}> "value {n}"' for n in range(count)}


def as_text(triples):
    return "".join(line + " .\n" for line in triples)


class Endpoint:
    """Cuts each answer to `cap` rows, and does not say so."""

    def __init__(self, site, triples, cap=7, path="/sparql"):
        self.graph = rdflib.ConjunctiveGraph()
        self.graph.parse(data=as_text(triples), format="nt", publicID=EX + "g")
        self.cap = cap
        self.queries = []
        self.before = lambda request, query: False
        self.relabels = False
        self.url = serve(site, path, self.answer)
        self.one_graph = self.url + "?default-graph-uri=urn:g"

    def answer(self, request, asked):
        if "query" not in asked:
            return request.send(400)
        self.queries.append(asked["query"])
        if self.before(request, asked["query"]):
            return
        result = self.graph.query(asked["query"])
        if result.type == "CONSTRUCT":
            return request.send(body=b"")
        answer = json.loads(result.serialize(format="json"))
        del answer["results"]["bindings"][self.cap:]
        labels = {}
        for term in (term for row in answer["results"]["bindings"] for term in row.values()):
            if self.relabels and term["type"] == "bnode":
                term["value"] = labels.setdefault(term["value"], f"b{len(labels)}")
        request.send(body=json.dumps(answer))


def test_a_capped_endpoint_is_harvested_whole_with_its_graphs(up, site, lodeseek):
    endpoint = Endpoint(site, lines(20))
    assert up.refresh(endpoint.url)["state"] == "done"
    assert statements(lodeseek, endpoint.url) == {f"{line} <{EX}g>" for line in lines(20)}


def test_a_users_construct_is_completed(up, site, lodeseek):
    endpoint = Endpoint(site, lines(30))
    query = f"""PREFIX e: <{EX}> # a comment with {{ and ?x
        CONSTRUCT {{ ?s e:name ?o ; e:note [ e:text "a ?b"@en ] }} WHERE {{ ?s e:p1 ?o }}"""
    job = up.refresh(endpoint.url + "?query=" + urllib.parse.quote(query))
    assert job["quads"] == 30, job
    stored = statements(lodeseek, job["url"])
    assert {line.replace("p1>", "name>") for line in lines(30) if "p1>" in line} < {
        line.split(" <http://127")[0] for line in stored
    }
    assert len({line.split()[0] for line in stored if '"a ?b"@en' in line}) == 10


@pytest.mark.parametrize("relabels, cap", [(False, 7), (True, 7), (True, 12)])
def test_blank_nodes_keep_their_identity_or_the_harvest_fails(up, site, lodeseek, relabels, cap):
    blanks = {f"<{EX}a{n}> <{EX}has> _:n{n}" for n in range(6)}
    blanks |= {f'_:n{n} <{EX}name> "a{n}"' for n in range(6)}
    endpoint = Endpoint(site, lines(15) | blanks, cap)
    endpoint.relabels = relabels
    job = up.refresh(endpoint.one_graph)
    if relabels and cap < len(blanks):
        assert "identity of blank nodes" in job["error"] and not lodeseek.export()
        return
    terms = [line.split() for line in lodeseek.export()]
    owners = {term[2]: term[0] for term in terms if term[1] == f"<{EX}has>"}
    names = {term[0]: f"<{EX}{term[2][1:-1]}>" for term in terms if term[1] == f"<{EX}name>"}
    assert owners == names and len(names) == 6


def test_an_endpoint_that_never_holds_still_fails(up, site, lodeseek):
    endpoint = Endpoint(site, lines(10))
    node = rdflib.URIRef(EX + "a")
    endpoint.before = lambda request, query: not endpoint.graph.add(
        (node, node, rdflib.Literal(len(endpoint.queries)))
    )
    assert "cannot prove" in up.refresh(endpoint.one_graph)["error"] and not lodeseek.export()


def test_an_answer_that_timed_out_is_not_believed(up, site):
    endpoint = Endpoint(site, lines(3))
    count = {"results": {"bindings": [{"census_rows": {"type": "literal", "value": "0"}}]}}
    endpoint.before = lambda request, query: not request.send(
        body=json.dumps(count), headers={"X-SQL-State": "S1TAT"}
    )
    assert "ran out of time" in up.refresh(endpoint.url)["error"]


def test_a_page_that_is_too_much_is_asked_for_in_smaller_ones(up, site):
    endpoint = Endpoint(site, lines(3))
    endpoint.before = lambda request, query: "LIMIT 50000" in query and not request.send(504)
    assert up.refresh(endpoint.one_graph)["quads"] == 3


def test_a_named_protocol_is_remembered_and_md5_is_optional(up, site):
    endpoint = Endpoint(site, lines(3), path="/data")
    endpoint.before = lambda request, query: "MD5" in query and not request.send(400)
    assert up.refresh(endpoint.url)["state"] == "failed"
    assert up.refresh(endpoint.url, protocol="sparql")["quads"] == 3
    assert up.refresh(endpoint.url)["state"] == "unchanged"
    assert up.source(endpoint.url)["protocol"] == "sparql"
    up.call("POST", "/refresh", {"url": endpoint.url, "protocol": "gopher"}, status=400)


def test_a_crawl_harvests_the_endpoints_of_datasets_with_no_dump(site, lodeseek):
    paths = ("/void/sparql", "/dcat/api", "/dumped/sparql", "/private/sparql")
    endpoints = [Endpoint(site, {f'<{EX}{n}> <{EX}p> "x"'}, path=p) for n, p in enumerate(paths)]
    site.put("/robots.txt", "User-agent: *\nDisallow: /private\n")
    site.put("/dump.nt", as_text(lines(2)))
    with Site("127.0.0.2") as other:
        catalogue = f"""@prefix void: <{VOID}> . @prefix dcat: <http://www.w3.org/ns/dcat#> .
            <#a> void:sparqlEndpoint </void/sparql> .
            <#b> dcat:distribution [ dcat:accessService [ dcat:endpointURL </dcat/api> ;
                <http://purl.org/dc/terms/conformsTo> <https://www.w3.org/TR/sparql11-query/> ]] .
            <#c> void:sparqlEndpoint </dumped/sparql> ; void:dataDump </dump.nt> .
            <#d> void:sparqlEndpoint </private/sparql> .
            <#e> void:sparqlEndpoint <{other.url}/sparql> ."""
        seed = site.put("/void.ttl", catalogue)
        for _ in range(2):
            job = crawl(lodeseek, seed)
            assert job["state"] == "done" and job["crawl"]["documents"] == 4, job
        assert not other.requests
    assert [bool(endpoint.queries) for endpoint in endpoints] == [True, True, False, False]
    assert sum('"x"' in line for line in lodeseek.export()) == 2
    lodeseek.run("delete", "--crawl", job["id"])
    assert not lodeseek.export()


def test_cancelling_a_crawl_cancels_its_harvest(up, site, lodeseek):
    reached, released = threading.Event(), threading.Event()

    def answer(request, asked):
        if "query" in asked:
            reached.set()
            released.wait(60)
        request.send(400)

    def states():
        jobs = json.loads(up.request("GET", "/jobs")[2])["jobs"]
        return {job["kind"]: (job["id"], job["state"]) for job in jobs}

    serve(site, "/sparql", answer)
    seed = site.put("/void.ttl", f"<#a> <{VOID}sparqlEndpoint> </sparql> .")
    try:
        lodeseek.run("crawl", seed, "--delay", "0", "--no-wait")
        assert reached.wait(60)
        lodeseek.run("jobs", "cancel", states()["crawl"][0])
        until(lambda: states()["refresh"][1] == "cancelled")
    finally:
        released.set()


def harvest_through_trouble(up, site, target, query, change, cap=None):
    """Kills the services at the second page of rows, and has the data changed meanwhile."""
    reached, killed = threading.Event(), threading.Event()
    asked = []

    def before(parameters):
        if cap and "query" in parameters:
            parameters["query"] = re.sub(r"LIMIT \d+", f"LIMIT {cap}", parameters["query"])
        asked.append(parameters.get("query", ""))
        if "OFFSET" in asked[-1] and "OFFSET 0" not in asked[-1] and not reached.is_set():
            reached.set()
            killed.wait(60)

    url = relay(site, target, before) + query
    job = up.post(url)[0]
    until(lambda: reached.is_set() or up.job(job)["ended"])
    assert reached.is_set(), up.job(job)
    interrupted = len(asked) - 1
    change()
    for service in ("importer", "crawler"):
        up.kill(service)
    killed.set()
    assert up.wait(job)["state"] == "done", up.job(job)
    assert asked[interrupted + 1] == asked[interrupted], "it did not resume at the same page"
    return url


def test_virtuoso_is_harvested_exactly_through_kills_and_changes(up, site, lodeseek, tmp_path):
    published = lines(21000) | {
        f'<{EX}a> <{EX}p> "é \\"q\\"\\n"@fr',
        f'<{EX}a> <{EX}p> "7"^^<http://www.w3.org/2001/XMLSchema#integer>',
    }
    blanks = [f"<{EX}b{n}> <{EX}has> _:n{n} .\n_:n{n} <{EX}of> <{EX}b{n}> .\n" for n in range(5100)]
    (tmp_path / "data.nt").write_text(as_text(published) + "".join(blanks))
    with virtuoso(tmp_path) as (endpoint, sql):
        sql("DB.DBA.TTLP_MT(file_to_string_output('data.nt'), '', 'urn:g')")

        def change():
            sql(f"SPARQL DELETE FROM <urn:g> {{ <{EX}s00000> <{EX}p0> 'value 0' }}")
            sql(f"SPARQL INSERT INTO <urn:g> {{ <{EX}s00000> <{EX}p0> 'new value 0' }}")

        old, new = (f'<{EX}s00000> <{EX}p0> "{text}"' for text in ("value 0", "new value 0"))
        url = harvest_through_trouble(up, site, endpoint, "?default-graph-uri=urn:g", change)
        stored = statements(lodeseek, url)
        assert {line for line in stored if "_:" not in line} == published - {old} | {new}
        terms = [line.split() for line in stored if "_:" in line]
        links = {(s, o) for s, p, o in terms if p == f"<{EX}has>"}
        assert links == {(o, s) for s, p, o in terms if p == f"<{EX}of>"} and len(links) == 5100

        lodeseek.run("delete", url)
        assert up.refresh(endpoint)["state"] == "done"
        assert sum(line.endswith("<urn:g> .") for line in lodeseek.export()) == len(stored)


def test_lodeseek_harvests_its_own_endpoint_through_kills_and_changes(up, site, lodeseek, tmp_path):
    publisher = type(lodeseek)(tmp_path / "publisher")
    odd = f"""<{EX}a> <{EX}p> "01"^^<http://www.w3.org/2001/XMLSchema#integer> <{EX}g> .
        <{EX}a> <{EX}p> "1"^^<http://www.w3.org/2001/XMLSchema#integer> <{EX}g> .
        <{EX}a> <{EX}p> <<( <{EX}b> <{EX}p> "x"@ar--rtl )>> <{EX}g> .
        <{EX}a> <{EX}p> _:b <{EX}g> .
        _:b <{EX}p> "inner" <{EX}g> .
    """
    (tmp_path / "data.nq").write_text(as_text(lines(1200)) + odd)
    publisher.run("load", tmp_path / "data.nq", "--source", "urn:data")
    (tmp_path / "late.nt").write_text(f'<{EX}late> <{EX}p> "comes first in the order" .\n')
    with Up(publisher) as endpoint:
        harvest_through_trouble(
            up,
            site,
            endpoint.url + "/sparql",
            "",
            lambda: publisher.run("load", tmp_path / "late.nt", "--source", "urn:a"),
            cap=500,
        )

    def unlabelled(store):
        return sorted(re.sub(r"_:\w+", "_:", line) for line in store.export())

    assert unlabelled(lodeseek) == unlabelled(publisher)
    assert len(set(re.findall(r"_:\w+", "".join(lodeseek.export())))) == 1
