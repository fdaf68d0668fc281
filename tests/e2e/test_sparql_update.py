"""SPARQL Update: who may, what it may change, and that it is one commit."""

import urllib.parse
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import Lodeseek
from searching import EX
from services import Site, Up, triples
from sparql_results import Endpoint, Refused

OWN = f"PREFIX : <{EX}> "
READER = "a-secret-for-readers-only"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("update") / "data")
    with Site() as site, Up(lodeseek, settings=f"[private closed]\nsecret = {READER}\n") as up:
        yield lodeseek, up, site


class Store(Endpoint):
    """A new store of the shared service."""

    def __init__(self, shared, name):
        self.lodeseek, self.up, self.site = shared
        super().__init__(self.up, store=name)
        self.name = name
        self.update("")

    def send(self, kind, text, *arguments, **parameters):
        return super().send(kind, OWN + text, *arguments, **parameters)

    def hits(self, query):
        return [iri.removeprefix(EX) for iri in self.up.hits(query, store=self.name, relax="false")]

    def sources(self):
        listed = self.up.get("/sources", store=self.name)["sources"]
        return {source["url"]: source["quads"] for source in listed}

    def export(self):
        return [line.replace(EX, "") for line in self.lodeseek.export("--store", self.name)]

    def load(self, source, text):
        self.lodeseek.run("load", "--store", self.name, "--source", source, "-",
                          stdin=f"@prefix : <{EX}> . {text}")


@pytest.fixture
def store(shared, request):
    return Store(shared, f"s{abs(hash(request.node.name))}")


def test_an_update_needs_the_operators_token(shared):
    up = shared[1]
    form = urllib.parse.urlencode({"update": "INSERT DATA { <urn:a> <urn:b> 1 }",
                                   "store": "closed"})
    for token, status in [(False, 401), ("wrong", 401), (READER, 403), (True, 204)]:
        assert up.request("POST", "/sparql", form, token=token)[0] == status
    assert up.request("POST", "/sparql", form.replace("closed", "open"), token=False)[0] == 401
    assert up.request("GET", "/sparql?" + form)[0] == 400
    form = urllib.parse.urlencode({"query": "ASK { <urn:a> ?p 1 }", "store": "closed"})
    assert up.request("POST", "/sparql", form, token=False)[0] == 401
    assert b"true" in up.request("POST", "/sparql", form, token=READER)[2]


def test_later_operations_see_earlier_ones(store):
    store.update("""INSERT DATA { :a rdfs:label "quokka" ; :n 1 . :b :n 5 } ;
        DELETE DATA { :b :n 5 } ; DELETE DATA { :c :n 7 } ; INSERT DATA { :c :n 7 } ;
        DELETE { ?s :n ?n } INSERT { ?s :n ?m } WHERE { ?s :n ?n BIND (?n + 1 AS ?m) } ;
        INSERT { GRAPH :g { ?s :found true } } WHERE { ?s lodeseek:search "quokka (n:2)" } ;
        MOVE :g TO :h""")
    assert store.sources() == {"urn:lodeseek:default": 3, EX + "h": 1}
    assert store.hits("(found:true)") == ["a"] and store.hits("(n:8)") == ["c"]


def test_an_operation_removes_before_it_adds(store):
    store.update("INSERT DATA { :a :p :b . :b :p :a, :c }")
    store.update("DELETE { ?x :p ?y } INSERT { ?y :p ?x } WHERE { ?x :p ?y }")
    assert [line[:11] for line in store.export()] == ["<a> <p> <b>", "<b> <p> <a>", "<c> <p> <b>"]


def test_a_failing_operation_undoes_the_request(store):
    store.update("INSERT DATA { GRAPH :g { :a :b :c } }")
    with pytest.raises(Refused, match="no graph .*absent"):
        store.update("DROP GRAPH :g ; INSERT DATA { :x :y :z } ; ADD :absent TO :g")
    assert store.export() == ["<a> <b> <c> <g> ."] and store.sources() == {EX + "g": 1}


def test_concurrent_updates_lose_nothing(store, shared):
    store.update("INSERT DATA { :counter :is 0 }")
    step = "DELETE { ?s :is ?n } INSERT { ?s :is ?m } WHERE { ?s :is ?n BIND (?n + 1 AS ?m) }"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Store(shared, store.name).update(step), range(12)))
    assert store.query("SELECT ?n { :counter :is ?n }", "csv") == [{"n": ("12",)}]


def test_a_triple_leaves_the_default_graph_by_leaving_every_graph(store):
    store.load("urn:one", ":a :p 1, 2 . :inner { :a :p 1, 3 }")
    store.load("urn:two", ":a :p 1 . :inner { :a :p 3, 4 }")
    store.update("DELETE DATA { :a :p 1 . GRAPH :inner { :a :p 2, 3 } }")
    assert [line.split('"')[1] + line.split()[-2] for line in store.export()] == [
        "2<urn:one>", "4<inner>"]
    store.update("CLEAR DEFAULT ; DROP GRAPH :inner")
    assert store.sources() == {"urn:one": 1, "urn:two": 0}
    store.update("DROP ALL")
    assert store.sources() == {}


def test_what_is_derived_follows_an_edit(store):
    store.load("urn:one", """:a :at [ :in [ :city "Paris" ] ] . :c :p 1 .
        :b <http://www.w3.org/2000/01/rdf-schema#label> "Bee" .
        :g { :b <http://www.w3.org/2002/07/owl#sameAs> :c }
        :h { :b <http://www.w3.org/2002/07/owl#sameAs> :c }""")
    store.update('DELETE { ?x :city ?c } INSERT { ?x :city "Rome" } WHERE { ?x :city ?c }')
    assert (store.hits("paris"), store.hits("rome")) == ([], ["a"])
    store.update("DROP GRAPH :g")
    assert store.hits("bee (p:1)") == ["c"]
    store.update("DROP GRAPH :h")
    assert store.hits("bee (p:1)") == []


@pytest.mark.parametrize("sharing", [
    "INSERT { GRAPH :two { :b :at ?x } } WHERE { :a :at ?x }",
    "ADD <urn:one> TO :two ; DELETE { GRAPH :two { :a ?p ?x . ?y :city ?c } }"
    " INSERT { GRAPH :two { :b ?p ?x } } WHERE { :a ?p ?x . ?y :city ?c }"])
def test_text_follows_a_blank_node_of_another_source(store, sharing):
    store.load("urn:one", ':a :at [ :in [ :city "Paris" ] ] .')
    store.update(sharing)
    assert sorted(store.hits("paris")) == ["a", "b"]
    store.load("urn:one", ':a :at [ :in [ :city "Rome" ] ] .')
    linked = store.column("SELECT ?s { ?s :at/:in/:city 'Rome' }")
    assert not store.hits("paris") and len(store.hits("rome")) == len(set(linked)) > 0
    store.lodeseek.run("delete", "--store", store.name, "urn:one")
    assert not store.hits("rome")


def test_text_follows_what_another_source_says_of_a_blank_node(store):
    store.load("urn:one", ':a :at [ :city "Paris" ] .')
    store.update('INSERT { GRAPH :two { ?x :note "lovely" } } WHERE { :a :at ?x }')
    assert store.hits("lovely") == ["a"]
    store.lodeseek.run("delete", "--store", store.name, EX + "two")
    assert (store.hits("lovely"), store.hits("paris")) == ([], ["a"])


def test_one_triple_writes_about_one_triple(store):
    store.load(EX + "g", triples("a", 20000))
    folder = store.lodeseek.data / "stores" / store.name / "segments"
    before = set(folder.iterdir())
    large = max(file.stat().st_size for file in before)
    store.update("DELETE DATA { GRAPH :g { <http://example.org/a/7> rdfs:label 'a' } } ;"
                 + "".join(f"INSERT DATA {{ GRAPH :g {{ :new :n {n} }} }} ;" for n in range(50)))
    written = set(folder.iterdir()) - before
    assert len(written) <= 2 and max(file.stat().st_size for file in written) < large / 4
    assert store.sources() == {EX + "g": 20049}


@pytest.mark.parametrize("update", [
    "INSERT DATA { GRAPH <URL> { :a :b :c } }", "DELETE WHERE { ?s rdfs:label ?o }",
    "DROP SILENT GRAPH <URL>", "CLEAR ALL", "MOVE <URL> TO :g", "COPY DEFAULT TO <URL>"])
def test_a_fetched_source_is_refused_by_name(store, update):
    url = store.site.put("/fetched.nt", triples("fetched"))
    store.up.refresh(url, store=store.name)
    with pytest.raises(Refused, match=f"400: .*{url}.*refresh"):
        store.update("INSERT DATA { :x :y :z } ; " + update.replace("URL", url))
    store.update(f"COPY <{url}> TO :mine ; DELETE DATA {{ GRAPH <{url}> {{ :not :in :it }} }}")
    assert store.sources() == {url: 1, EX + "mine": 1}


def test_load_is_a_refresh(store):
    url = store.site.put("/loaded.nt", triples("first"))
    store.update(f"LOAD <{url}> INTO GRAPH :g")
    store.site.put("/loaded.nt", triples("second"))
    store.update(f"LOAD <{url}> INTO GRAPH :g")
    assert (store.hits("first"), store.hits("second")) == ([], ["second/0"])
    store.update(f"LOAD SILENT <{store.site.url}/absent>")
    store.update("INSERT DATA { GRAPH :mine { :a :b :c } }")
    for update, words in [(f"LOAD <{store.site.url}/absent>", "404"),
                          (f"LOAD <{url}> INTO GRAPH :mine", "would replace"),
                          (f"CLEAR GRAPH :mine ; LOAD <{url}>", "only operation"),
                          (f"LOAD <{(store.lodeseek.data / 'lodeseek.conf').as_uri()}>", "http")]:
        with pytest.raises(Refused, match=f"400: .*{words}"):
            store.update(update)
    assert store.sources()[EX + "mine"] == 1


def test_load_is_behind_the_address_guard(lodeseek):
    with Site() as site, Up(lodeseek, allow=None) as up:
        load = f"LOAD <{site.put('/a.nt', triples('a'))}>"
        with pytest.raises(Refused, match="allow"):
            Endpoint(up).update(load)
        assert "allow" in lodeseek.run("sparql", load, status=1).stderr
        assert not site.requests


def test_the_command_updates_without_services(lodeseek):
    inserted = lodeseek.run("sparql", OWN + "INSERT DATA { :a :b 1, 2 }")
    assert inserted.stdout == "2 added, 0 removed\n"
    assert lodeseek.json("sparql", "DELETE WHERE { ?s ?p 1 }") == {"added": 0, "removed": 1}
    assert lodeseek.hits("(b:2)") == [EX + "a"]
