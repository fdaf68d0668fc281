"""What surrounds the SPARQL engine: the protocol, formats, search inside it, and the command."""

import http.client
import json
import os
import pty
import subprocess
import urllib.parse

import pytest
import rdflib

from api import Api
from conftest import Lodeseek
from searching import EX, PREFIXES
from services import Site, Up, triples
from sparql_results import TYPES, Endpoint, Refused

AWKWARD = ['say "hi", <b>&amp;</b>', "two\r\nlines\tand a \\", "=1+1", " @SUM(A1)", "＋1", "東京 🗼"]
DATA = PREFIXES + """
    :burj a :Building ; rdfs:label "Burj Khalifa" ; :floors 163 ; :city :dubai .
    :shard a :Building ; rdfs:label "The Shard"@en, "Le Shard"@fr ; :floors 72 ; :city :london .
    :tower a :Building ; rdfs:label "Tower of London" ; :floors 4 ; :city :london ; :has [ :p 1 ] .
    :london rdfs:label "London" . :dubai rdfs:label "Dubai" . :bell :sound "\\u0007\\u001B[2J" .
    :london <http://www.georss.org/georss/point> "51.5 -0.1" .
    :dubai <http://www.georss.org/georss/point> "25.2 55.3" .
    [] <http://www.europeana.eu/schemas/edm/aggregatedCHO> :tower ; :rights "free" .
    :ann :says <<( :burj :name "برج"@ar--rtl )>> .
""" + "".join(f":odd :text {json.dumps(text, ensure_ascii=False)} .\n" for text in AWKWARD)
OWN = f"PREFIX : <{EX}> "


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("sparql") / "data")
    lodeseek.run("load", "--source", EX + "data", "-", stdin=DATA)
    lodeseek.run("load", "--store", "many", "--source", EX + "many", "-", stdin=triples("a", 3000))
    return lodeseek


@pytest.fixture(scope="module")
def api(stored):
    with Api(stored) as running:
        yield running


@pytest.fixture
def endpoint(api):
    return Endpoint(api, token=False)


def names(endpoint, query, **parameters):
    return [iri[1:-1].removeprefix(EX) for iri in endpoint.column(OWN + query, **parameters)]


def test_get_and_both_posts_agree(api):
    query = "SELECT (COUNT(*) AS ?n) { ?s rdfs:label 'a' }"
    form = urllib.parse.urlencode({"query": query, "store": "many"})
    replies = [
        api.request("GET", "/sparql?" + form, token=False),
        api.request("POST", "/sparql", form, token=False),
        api.request("POST", "/sparql?store=many", "\ufeff" + query,
                    {"Content-Type": "application/sparql-query; charset=UTF-8"}, False)]
    for status, headers, body in replies:
        assert (status, headers.get_content_type()) == (200, TYPES["json"])
        assert json.loads(body)["results"]["bindings"][0]["n"]["value"] == "3000"
    for name in ("format", "output"):
        assert api.fetch("/sparql", query=query, store="many", **{name: "tsv"})[2] == "?n\n3000\n"


@pytest.mark.parametrize("form", ["json", "xml", "tsv"])
def test_terms_come_back_exactly(endpoint, form):
    rows = endpoint.query(OWN + "SELECT ?o ?none { :odd ?p ?o }", form)
    assert sorted(row["o"] for row in rows) == sorted((f'"{text}"',) for text in AWKWARD)
    assert endpoint.query(OWN + "SELECT ?o { :ann :says ?o }", form) == [
        {"o": ("<<(", f"<{EX}burj>", f"<{EX}name>", '"برج"@ar--rtl', ")>>")}]


def test_no_cell_is_a_formula(endpoint):
    query = OWN + "SELECT ?o { { :odd ?p ?o } UNION { BIND(-5 AS ?o) } }"
    cells = {row["o"][0] for row in endpoint.query(query, "csv")}
    assert cells == {*AWKWARD[:2], "'=1+1", "' @SUM(A1)", "'＋1", AWKWARD[-1], "-5"}
    lines = endpoint.send("query", query, TYPES["tsv"])[1].split("\n")
    assert {'"\\u003D1+1"', '"\\u0020@SUM(A1)"', '"\\uFF0B1"', "-5"} < set(lines)


@pytest.mark.parametrize("kind, syntax", [
    ("text/turtle", "turtle"), ("application/n-triples", "nt"), ("application/n-quads", "nt"),
    ("application/ld+json", "json-ld"), ("application/rdf+xml", "xml")])
def test_graphs_in_each_syntax(endpoint, kind, syntax):
    sent, text = endpoint.send("query", "CONSTRUCT WHERE { ?s ?p ?o }", kind, store="many")
    assert sent == kind and len(rdflib.Graph().parse(data=text, format=syntax)) == 3000


def test_the_service_describes_itself(api):
    graph = rdflib.Graph().parse(data=api.fetch("/sparql", store="many")[2], format="turtle")
    sd = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
    assert [str(it) for it in graph.objects(None, sd.endpoint)] == [api.url + "/sparql?store=many"]
    assert (None, sd.feature, sd.UnionDefaultGraph) in graph


@pytest.mark.parametrize("query, accept, status, words", [
    ("SELECT * {\n  ?s ?p }", "*/*", 400, "line 2, column 9: expected"),
    ("SELECT * { SERVICE <urn:elsewhere> { ?s ?p ?o } }", "*/*", 400, "SERVICE"),
    ("SELECT * { ?s lodeseek:search '(floors>' }", "*/*", 400, "lodeseek:search"),
    ("SELECT * { ?s lodeseek:search 'a\\u0000b' }", "*/*", 400, "NUL"),
    ("SELECT * { ?s lodeseek:search ?words }", "*/*", 400, "VALUES"),
    ("SELECT * { ?s lodeseek:serch 'a' }", "*/*", 400, "there are search, score"),
    ("SELECT * { ?s lodeseek:rank ?n }", "*/*", 400, "beside a lodeseek:search"),
    ("SELECT * { ?s lodeseek:search 'a' ; lodeseek:kind 'b' }", "*/*", 400, "term or document"),
    ("SELECT * { ?s lodeseek:search 'a' ; lodeseek:relax 3 }", "*/*", 400, "true or false"),
    ("SELECT * { ?s lodeseek:search 'a' ; lodeseek:distance ?d }", "*/*", 400, "(near:Rome)"),
    ("SELECT * { (?s ?n) <http://jena.apache.org/text#query> 'a' }", "*/*", 400, "lodeseek:search"),
    ("SELECT * { GRAPH <urn:x-arq:UnionGraph> { ?s ?p ?o } }", "*/*", 400, "leave GRAPH out"),
    ("CLEAR ALL", "*/*", 400, "POST an update"),
    ("ASK {}", "image/png", 406, "sparql-results+json"),
    (OWN + "SELECT * { :bell ?p ?o }", TYPES["xml"], 406, "XML cannot hold"),
    (OWN + "DESCRIBE :ann", "application/rdf+xml", 406, "triple term"),
])
def test_refusals_name_their_cause(endpoint, query, accept, status, words):
    with pytest.raises(Refused) as refusal:
        endpoint.send("query", query, accept)
    assert refusal.value.status == status and words in refusal.value.detail


def test_a_stream_keeps_its_snapshot(api):
    writer = Endpoint(api, store="changing")
    writer.update(f"INSERT DATA {{ {triples('a', 400)} }}")
    query = urllib.parse.urlencode({"query": "SELECT * { ?a ?p ?x . ?b ?p ?x }", "format": "tsv"})
    reader = http.client.HTTPConnection("127.0.0.1", api.port)
    reader.request("GET", f"/sparql?store=changing&{query}")
    reply = reader.getresponse()
    assert reply.headers["Transfer-Encoding"] == "chunked"
    writer.update("DROP ALL")
    assert reply.read().count(b"\n") == 1 + 400 * 400


def test_a_late_failure_cuts_the_connection(endpoint):
    query = ("SELECT ?s ?text { ?s ?p ?o VALUES ?text { 'a' 'b' 'c' '\\u0007' } }"
             " ORDER BY DESC(?text)")
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        endpoint.query(query, "xml", store="many")


def test_a_query_or_update_past_the_deadline_is_an_error(lodeseek):
    lodeseek.run("load", "--source", EX + "many", "-", stdin=triples("a", 3000))
    endless = ("{ SELECT (COUNT(*) AS ?n) { ?a ?p ?x . ?b ?q ?y . ?c ?r ?z"
               " FILTER (CONCAT(STR(?a), STR(?b)) = STR(?c)) } }")
    with Up(lodeseek, settings="[server]\ndeadline = 200ms\n") as up:
        for kind, text in [("query", f"SELECT * {endless}"), ("update", (
                f"INSERT DATA {{ <urn:a> <urn:b> 1 }} ; INSERT {{ <urn:a> <urn:b> ?n }}"
                f" WHERE {endless}"))]:
            with pytest.raises(Refused, match="503.*deadline"):
                Endpoint(up).send(kind, text)
        assert not Endpoint(up).query("ASK { <urn:a> ?p ?o }")
        # No one start takes many steps, but each runs over the rest of the text.
        quadratic = f"ASK {{ FILTER REGEX('{'a' * 900000}', '(a)[a-z]*[0-9]') }}"
        with pytest.raises(Refused, match="503.*deadline"):
            Endpoint(up).send("query", quadratic)


def test_search_joins_with_patterns(endpoint, api):
    assert names(endpoint, "SELECT ?b { ?c lodeseek:search 'london' . ?b :city ?c }") == [
        "shard", "tower"]
    assert names(endpoint, "SELECT ?c { ?b :city ?c ; lodeseek:search '(floors>100)' }") == [
        "dubai"]
    rows = endpoint.query("SELECT * { ?x lodeseek:search 'london' ; lodeseek:score ?n }"
                          " ORDER BY DESC(?n)", "csv")
    hits = api.get("/search", q="london")["hits"]
    assert [(row["x"][0], float(row["n"][0])) for row in rows] == [
        (hit["iri"], pytest.approx(hit["score"], abs=1e-3)) for hit in hits]


def test_search_binds_every_match_and_respells_nothing(endpoint, api):
    found = names(endpoint, "SELECT ?x { ?x lodeseek:search '(label:a)' }", store="many")
    assert len(found) == 3000
    assert api.hits("khalifq") and not names(endpoint, "SELECT ?x { ?x lodeseek:search 'khalifq' }")


def test_search_reads_plain_words(endpoint, api):
    search = "?x lodeseek:search 'buildings with more than 50 floors'"
    assert sorted(names(endpoint, f"SELECT ?x {{ {search} }}")) == ["burj", "shard"]
    assert not names(endpoint, f"SELECT ?x {{ {search} ; lodeseek:relax false }}")
    plan = api.fetch("/sparql", query=f"SELECT ?x {{ {search} }}", explain="true")[2]
    assert 'read as "(type:buildings) (floors>50)"' in plan


def test_search_gives_ranks_labels_and_distances(endpoint):
    rows = endpoint.query("""SELECT ?rank ?label (ROUND(?km) AS ?far) {
        ?x lodeseek:search '(near:51.5,-0.1 within 6000km)' ; lodeseek:sort '-distance' ;
           lodeseek:distance ?km ; lodeseek:label ?label ; lodeseek:rank ?rank
    } ORDER BY ?rank""", "csv")
    assert [(row["rank"][0], row["label"][0], float(row["far"][0])) for row in rows] == [
        ("1", "Dubai", pytest.approx(5470, abs=10)), ("2", "London", 0)]


def test_search_takes_its_words_from_values(endpoint):
    rows = endpoint.query("""SELECT ?x ?n { VALUES (?words ?n) { ('khalifa' 1) ('shard' 2)
        ('khalifa' 3) ('nothing' 4) } ?x lodeseek:search ?words } ORDER BY ?n""", "csv")
    assert [row["x"] + row["n"] for row in rows] == [
        (EX + "burj", "1"), (EX + "shard", "2"), (EX + "burj", "3")]


@pytest.mark.parametrize("expression, value", [
    ("'2020-01-31'^^xsd:date + 'P1M'^^xsd:duration", "2020-02-29"),
    ("'P1Y'^^xsd:yearMonthDuration + '2020-02-29Z'^^xsd:date", "2021-02-28Z"),
    ("'0001-01-01'^^xsd:date - 'P1Y1MT1H'^^xsd:duration", "-0001-11-30"),
    ("'2020-01-01T00:00:00+05:00'^^xsd:dateTime - 'PT0.25S'^^xsd:dayTimeDuration",
     "2019-12-31T23:59:59.75+05:00"),
    ("'2020-01-01T00:00:00'^^xsd:dateTime + '-P1DT25H61M'^^xsd:duration", "2019-12-29T21:59:00"),
    ("'2020-03-01T10:00:00.5Z'^^xsd:dateTime - '2020-02-28T10:00:00+01:00'^^xsd:dateTime",
     "P2DT1H0.5S"),
    ("'2020-01-01'^^xsd:date - '2020-01-03'^^xsd:date", "-P2D"),
    ("NOW() - NOW()", "PT0S"),
    ("NOW() - '2020-01-01T00:00:00Z'^^xsd:dateTime > 'PT36H'^^xsd:duration", "true"),
    ("'P1Y'^^xsd:duration = 'P12M'^^xsd:yearMonthDuration", "true"),
    ("'P1M'^^xsd:duration < 'P30D'^^xsd:duration", "error"),
    ("NOW() + 'P1M'^^xsd:dayTimeDuration", "error"),
    ("NOW() + 'P1DT'^^xsd:duration", "error"),
    ("NOW() + 'P999999999999Y'^^xsd:duration", "error"),
    ("NOW() + NOW()", "error"),
])
def test_arithmetic_on_times(endpoint, expression, value):
    assert endpoint.column(f"SELECT (COALESCE(STR({expression}), 'error') AS ?x) {{}}") == [
        f'"{value}"']


def test_functions_have_their_xpath_and_jena_names(endpoint):
    assert endpoint.column(OWN + """PREFIX fn: <http://www.w3.org/2005/xpath-functions#>
        PREFIX afn: <http://jena.apache.org/ARQ/function#>
        SELECT (fn:concat(fn:upper-case(afn:localname(?t)), afn:namespace(?t)) AS ?n) {
        :burj a ?t FILTER fn:matches(STR(?t), "build", "i") }""") == [f'"BUILDING{EX}"']


@pytest.mark.parametrize("asked", [
    {"q": "building with the most floors"}, {"q": "(type:building)", "sort": "floors"},
    {"q": "(near:25,55 within 6000km)"}, {"q": "london", "relax": "false"},
    {"q": "*", "about": EX + "london"}, {"q": "*", "kind": "term"}])
def test_a_search_as_sparql_keeps_its_order_and_labels(api, endpoint, asked):
    rows = endpoint.query(api.fetch("/search", format="sparql", **asked)[2], "csv")
    hits = [(hit["iri"], hit["label"]) for hit in api.get("/search", **asked, limit=50)["hits"]]
    assert [(row["entity"][0], row["label"][0]) for row in rows] == hits and len(hits) > 1


@pytest.mark.parametrize("query", [
    "london", "(type:building) (floors>50)", '"the shard" OR dubai', "khalifq",
    "(city:london) -tower", "(label:*)", 'tower "\\" } #"'])
def test_a_search_as_sparql_gives_its_matches(api, endpoint, stored, query):
    text = api.fetch("/search", q=query, format="sparql")[2]
    assert {row["entity"][0][1:-1] for row in endpoint.query(text)} == set(api.hits(query)) != set()
    assert stored.run("search", "--format", "sparql", "--", query).stdout == text


def test_a_search_as_sparql_has_a_column_for_each_clause(api, endpoint):
    text = api.fetch("/search", q="(floors>100)", format="sparql")[2]
    [row] = endpoint.query(text, "csv")
    assert (row["label"], row["floors"]) == (("Burj Khalifa",), ("163",))
    assert api.fetch("/search", q="*", as_of="2000-01-01", format="sparql")[0] == 400


@pytest.mark.parametrize("name, value", [("p", "1"), ("rights", "free")])
def test_a_search_as_sparql_reaches_the_values_of_parts(api, endpoint, name, value):
    [row] = endpoint.query(api.fetch("/search", q=f"({name}:*)", format="sparql")[2], "csv")
    assert (row["label"], row[name]) == (("Tower of London",), (value,))


def test_a_search_finds_documents_and_neighbours(api, endpoint):
    [row] = endpoint.query(api.fetch("/search", q="uses:floors", format="sparql")[2], "csv")
    assert (row["entity"], row["label"]) == ((EX + "data",), ("data",))
    around = "SELECT ?x { ?x lodeseek:search '*' ; lodeseek:about :dubai }"
    assert names(endpoint, around) == ["burj"]


def test_a_terminal_gets_a_table(stored):
    query = OWN + """SELECT ?type ?label ?floors {
        { ?s a ?type ; rdfs:label ?label ; :floors ?floors FILTER (?floors > 50) }
        UNION { VALUES (?type ?label) { (rdfs:Class "東京") } } UNION { :bell ?p ?label }
    } ORDER BY ?floors STR(?label)"""
    ours, theirs = pty.openpty()
    subprocess.run(stored.command("sparql", query), stdout=theirs, check=True)
    lines = os.read(ours, 10000).decode().splitlines()
    os.close(ours)
    os.close(theirs)
    assert "\x1b" not in lines.pop(2)
    assert lines == [
        "type                           label          floors",
        "-----------------------------  -------------  ------",
        "rdfs:Class                     東京",
        "<http://example.org/Building>  Le Shard @fr   72",
        "<http://example.org/Building>  The Shard @en  72",
        "<http://example.org/Building>  Burj Khalifa   163",
        "",
        "5 rows"]


def test_the_command_reads_files_and_writes_each_format(stored, tmp_path):
    query = OWN + "SELECT ?n { :burj :floors ?n }"
    (file := tmp_path / "my query.rq").write_text("\ufeff" + query.replace(" {", "\r\n{"))
    assert stored.run("sparql", file).stdout == "?n\n163\n"
    assert stored.run("sparql", "-", "--format", "csv", stdin=query).stdout == "n\n163\n"
    assert stored.json("sparql", query)["results"]["bindings"][0]["n"]["value"] == "163"
    assert stored.run("sparql", "ASK {}").stdout == "true\n"
    described = stored.run("sparql", OWN + "DESCRIBE :dubai", "--format", "ntriples").stdout
    assert described.splitlines()[0] == f'<{EX}dubai> <{rdflib.RDFS.label}> "Dubai" .'
    assert "absent.rq" in stored.run("sparql", "absent.rq", status=2).stderr
    assert "line 1, column 8" in stored.run("sparql", "SELECT {}", status=2).stderr
    assert "json, xml" in stored.run("sparql", query, "--format", "turtle", status=2).stderr


def test_explain_gives_the_rows_of_each_step(stored, api):
    query = "SELECT * { ?s rdfs:label ?label }"
    plan = stored.run("sparql", "--store", "many", "--explain", query).stdout
    assert "label" in plan and plan.replace(",", "").count("3000") >= 2
    assert api.fetch("/sparql", query=query, explain="true", store="many")[2] == plan
    assert stored.json("sparql", "--store", "many", "--explain", query) == {"plan": plan}


def test_a_cluster_alone_has_no_sparql(lodeseek):
    with Site() as cluster:
        settings = f"[cluster]\nurls = {cluster.url}\nsearch = true\n"
        with Up(lodeseek, settings=settings) as up, pytest.raises(Refused, match="501.*cluster"):
            Endpoint(up).query("ASK {}")
        assert "cluster" in lodeseek.run("sparql", "ASK {}", status=2).stderr
