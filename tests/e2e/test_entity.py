"""/entity and describe."""

import json
import re
import subprocess

import pytest

from api import Api
from conftest import Lodeseek

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"""
FIRST = r"""
    :rome a :City ; rdfs:label "Rome"@en, "Roma"@it ; rdfs:comment "A city"@en, "Una città"@it ;
        :country :italy ; :founded "-0753"^^xsd:gYear ; :place <http://example.org/rome#this> ;
        :motto "a \"b\" <c> & \\ \r\n\td ✓" ; :größe "01"^^xsd:integer ;
        :mayor [ :term [ :from 2021 ; :party :italy ] ] .
    <http://example.org/rome#this> :lat 41.9 ; :within :italy .
    :italy rdfs:label "Italy"@en, "Italia"@it .
    :loop :next _:a . _:a :next _:b . _:b :next _:a .
    :odd <http://example.org/123> "x" ; rdfs:label "bell\u0007\u001b[31m" .
    :hub rdfs:label "Hub" ; :value """ + ", ".join(map(str, range(450))) + " ."
SECOND = ":rome :country :italy ." + "".join(
    f":spoke{n} :{'in' if n % 3 else 'near'} :hub ." for n in range(95)
) + "".join(f":ray{ray} :by{n} :star ." for n in range(41) for ray in range(n))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("entity") / "data")
    for source, turtle in (("first", FIRST), ("second", SECOND)):
        lodeseek.run("load", "--strict", "--source", EX + source, "-", stdin=PREFIXES + turtle)
    return lodeseek


@pytest.fixture(scope="module")
def api(store):
    with Api(store) as running:
        yield running


def having(statements, name):
    return [statement for statement in statements if statement["property"] == EX + name]


def test_statements_have_labels_sources_and_nested_parts(api):
    rome = api.get("/entity", iri=EX + "rome")
    assert (rome["label"], rome["description"]) == ("Rome", "A city")
    assert [kind["iri"] for kind in rome["types"]] == [EX + "City"]
    [country] = having(rome["statements"], "country")
    assert country["label"] == "Italy"
    assert sorted(country["sources"]) == [EX + "first", EX + "second"]
    [place] = having(rome["statements"], "place")
    assert having(place["statements"], "lat")[0]["value"] == "41.9"
    [mayor] = having(rome["statements"], "mayor")
    assert having(mayor["statements"][0]["statements"], "from")[0]["value"] == "2021"
    assert api.get("/entity", iri=mayor["value"])["statements"] == mayor["statements"]
    assert [link["iri"] for link in rome["related"]] == [EX + "italy"]


def test_links_from_parts_name_their_entity(api):
    links = api.get("/entity", iri=EX + "italy")["links"]
    assert {link["property"]: link.get("part_of", link)["label"] for link in links} == {
        EX + name: "Rome" for name in ("country", "party", "within")
    }


def test_the_reader_picks_the_language(api):
    _, headers, text = api.fetch("/entity", {"Accept-Language": "it-IT,en;q=0.5"}, iri=EX + "rome")
    assert (json.loads(text)["label"], json.loads(text)["description"]) == ("Roma", "Una città")
    assert "Accept-Language" in headers["Vary"]
    assert api.get("/entity", iri=EX + "rome", lang="it")["related"][0]["label"] == "Italia"


def test_any_mention_is_found(api):
    assert api.get("/entity", iri=f"<{EX}City>")["link_count"] == 1
    assert api.get("/entity", iri="rdfs:comment")["uses"] == 1
    assert api.get("/entity", iri=EX + "loop")["statements"][0]["statements"]
    api.get("/entity", status=404, iri=EX + "paris")


def test_rdf_takes_prefixed_and_unknown_names(api):
    assert api.fetch("/entity", iri=EX + "paris", format="turtle")[0] == 404
    text = api.fetch("/entity", iri=f"<{EX}City>", link_property="rdf:type", format="nt")[2]
    assert text == f"<{EX}rome> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{EX}City> .\n"
    assert api.fetch("/entity", iri="rdfs:comment", format="nt")[0] == 200


def test_pages_neither_skip_nor_repeat(api):
    def pages(key, cursor, follows, **parameters):
        while True:
            page = api.get("/entity", iri=EX + "hub", **parameters)
            yield from page[key]
            if follows not in page:
                return
            parameters[cursor] = page[follows]

    values = [statement["value"] for statement in pages("statements", "offset", "next_offset")]
    assert sorted(values) == sorted(["Hub", *map(str, range(450))])
    links = [link["iri"] for link in pages("links", "links_after", "links_next", limit=0)]
    assert sorted(links) == sorted(f"{EX}spoke{n}" for n in range(95))
    assert len(list(pages("links", "links_after", "links_next", link_property=EX + "near"))) == 32
    counts = api.get("/entity", iri=EX + "hub")["link_counts"]
    assert [(count["property"], count["count"]) for count in counts] == [
        (EX + "in", 63), (EX + "near", 32)]
    star = api.get("/entity", iri=EX + "star")
    assert (star["link_count"], star["link_property_count"]) == (sum(range(41)), 40)
    assert [count["count"] for count in star["link_counts"]] == list(range(40, 10, -1))


def test_rdf_pages_follow_the_link_header(api):
    lines, path = [], f"/entity?iri={EX}hub&format=nquads&limit=100&links=40"
    while path:
        _, headers, body = api.request("GET", path)
        lines += body.decode().splitlines()
        path = headers["Link"] and re.match(f"<{api.url}(.*)>", headers["Link"])[1]
    assert len(lines) == len(set(lines)) == 451 + 95
    assert f"<{EX}spoke0> <{EX}near> <{EX}hub> <{EX}second> ." in lines


def ground(ntriples):
    return sorted(re.sub(r"_:\S+", "_:", line) for line in ntriples.splitlines())


def parsed(syntax, text):
    command = ["rapper", "-q", "-i", syntax, "-o", "ntriples", "-", EX]
    return ground(subprocess.check_output(command, input=text.encode()).decode())


@pytest.mark.parametrize(
    "kind, syntax",
    [("application/n-triples", "ntriples"), ("text/turtle", "turtle"),
     ("application/rdf+xml", "rdfxml"), ("application/ld+json", None)],
)
def test_each_syntax_holds_the_same_triples(api, lodeseek, kind, syntax):
    _, headers, text = api.fetch("/entity", {"Accept": f"{kind}, */*;q=0.1"}, iri=EX + "rome")
    assert headers.get_content_type() == kind
    if not syntax:
        lodeseek.run("load", "--strict", "--source", "urn:copy", "-", stdin=text)
        text, syntax = lodeseek.run("export").stdout, "nquads"
    assert parsed(syntax, text) == parsed("turtle", PREFIXES + FIRST.split(":italy rdfs:")[0])


def test_negotiation(api):
    def kind(accept, iri="rome"):
        status, headers, _ = api.fetch("/entity", {"Accept": accept}, iri=EX + iri)
        return headers.get_content_type() if status == 200 else status

    assert kind("text/html,application/xml;q=0.9,*/*;q=0.8") == "application/json"
    assert kind("text/turtle;q=0.5, application/n-quads") == "application/n-quads"
    assert kind("*/*, text/turtle") == kind("text/*") == "text/turtle"
    assert kind("image/png") == kind("application/rdf+xml", "odd") == 406


def test_describe(api, store):
    assert store.json("describe", EX + "hub", "--limit", 3, "--links", 2) == api.get(
        "/entity", iri=EX + "hub", limit=3, links=2
    )
    shown = store.run("describe", EX + "rome").stdout
    assert re.search(rf"country +Italy +<{EX}italy> +\[\d,\d\]", shown)
    assert re.search(r"\n    lat +41\.9", shown)
    assert "\x1b" not in store.run("describe", EX + "odd").stdout
    turtle = store.run("describe", EX + "italy", "--format", "ttl").stdout
    assert len(parsed("turtle", turtle)) == 2
    assert "mentions" in store.run("describe", EX + "paris", status=1).stderr
    assert "limit" in store.run("describe", EX + "rome", "--limit", "x", status=2).stderr
