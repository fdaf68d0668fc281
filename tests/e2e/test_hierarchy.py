"""An entity's broader chains and narrower terms."""

import random

import pytest

from api import Api
from searching import EX, Searcher

TERMS = """
    :wind skos:prefLabel "Winds"@en, "Winde"@de ; skos:broader :weather, :force .
    :nature skos:prefLabel "Nature" ; skos:narrower :weather . :weather skos:broader :nature .
    :force skos:broader :physics, :nature .
    :wind skos:narrower :b, :undescribed . :a skos:broader :wind . :gust skos:broader :a .
    :a skos:prefLabel "Zephyr"@en, "Abendwind"@de . :b skos:prefLabel "bora" .
    :egg skos:broader :hen, :egg . :hen skos:broader :egg .
    :Poet rdfs:subClassOf :Writer, [ a owl:Restriction ] .
""" + "".join(f':n{n} skos:broader :hub ; rdfs:label "Term {2999 - n:04}" .' for n in range(3000))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Api(Searcher(tmp_path_factory.mktemp("hierarchy") / "data").state(TERMS)) as running:
        yield running


def chains(view):
    return [[term["iri"].removeprefix(EX) for term in chain] for chain in view["broader"]]


def test_either_end_may_state_a_link(api):
    wind = api.get("/entity", iri=EX + "wind")
    assert chains(wind) == [["force", "nature"], ["weather", "nature"], ["force", "physics"]]
    assert [(term["label"], term["narrower_count"]) for term in wind["narrower"]] == [
        ("bora", 0), ("undescribed", 0), ("Zephyr", 1)]
    assert api.get("/entity", iri=EX + "wind", lang="de")["narrower"][0]["label"] == "Abendwind"
    assert chains(api.get("/entity", iri=EX + "undescribed"))[0] == ["wind", "force", "nature"]
    assert api.get("/entity", iri=EX + "nature")["narrower_count"] == 2


def test_cycles_end_and_restrictions_are_no_terms(api):
    egg = api.get("/entity", iri=EX + "egg")
    assert chains(egg) == [["hen"]] and egg["narrower_count"] == 1
    assert chains(api.get("/entity", iri=EX + "Poet")) == [["Writer"]]


def test_many_children_come_in_pages_by_label(api):
    labels, offset = [], 0
    while offset is not None:
        page = api.get("/entity", iri=EX + "hub", narrower=1100, narrower_offset=offset)
        labels += [term["label"] for term in page["narrower"]]
        offset = page.get("narrower_next")
    assert labels == [f"Term {n:04}" for n in range(3000)]
    assert len(api.get("/entity", iri=EX + "hub")["narrower"]) == 100


def test_chains_show_every_ancestor_of_a_tangle(tmp_path):
    chance = random.Random(7)
    links = {(chance.randrange(40), chance.randrange(40)) for _ in range(70)}
    store = Searcher(tmp_path / "data").state("".join(
        f":t{low} skos:broader :t{high} ." if chance.random() < 0.5
        else f":t{high} skos:narrower :t{low} ." for low, high in sorted(links)))
    for start in sorted({low for low, _ in links})[:12]:
        reached = {start}
        for _ in range(40):
            reached |= {high for low, high in links if low in reached}
        shown = [[start] + [int(term[1:]) for term in chain]
                 for chain in chains(store.json("describe", f"{EX}t{start}"))]
        assert {start}.union(*shown) == reached
        assert {chain[1] for chain in shown} == {b for a, b in links if a == start != b}
        for chain in shown:
            assert len(set(chain)) == len(chain) and set(zip(chain, chain[1:])) <= links


def test_a_model_adds_steps(tmp_path):
    store = Searcher(tmp_path / "data").state(":box :holds :folder . :letter :in :folder .")
    (store.data / "lodeseek.conf").write_text(
        f"[query]\nprefixes = ex={EX}\n[model archive]\nbroader = ex:in ^ex:holds\n")
    assert "Broader\n  box > folder\n" in store.run("describe", EX + "letter").stdout
