"""What a site asks for beside its hits: its own columns, and completions within a filter."""

import json

import pytest

from api import Api
from searching import EX, Searcher

DATA = """
    :w1 rdfs:label "Windmill" ; :painter :p1 ; :size [ :height 40 ] ; :medium "oil"@en .
    :w2 rdfs:label "Window" ; :painter :p2 .
    :p1 rdfs:label "Paula" ; :born 1876 . :p2 rdfs:label "Paul" .
    :wind a skos:Concept ; skos:prefLabel "Wind" ; skos:inScheme :weather .
    :winter a skos:Concept ; skos:prefLabel "Winter" ; skos:inScheme :seasons .
    :storm a skos:Concept ; skos:prefLabel "Strong wind" ; skos:inScheme :weather .
    :w1 a :storm .
"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Api(Searcher(tmp_path_factory.mktemp("fields") / "data").state(DATA)) as running:
        yield running


def test_hits_have_the_columns_of_a_table(api):
    asked = {"q": "(painter:*)", "columns": "painter,painter/born,height,medium"}
    hits = api.get("/search", **asked)["hits"]
    lines = api.fetch("/search", format="jsonl", **asked)[2].splitlines()
    assert [hit["columns"] for hit in hits] == [json.loads(line)["columns"] for line in lines]
    assert hits[0]["columns"]["painter"] == [{"value": EX + "p1", "label": "Paula"}]
    assert hits[0]["columns"]["painter/born"][0]["value"] == "1876"
    assert hits[1]["columns"]["medium"] == []
    assert "born" in api.get("/search", q="window", columns="born")["notes"][0]


def test_completions_stay_within_a_filter(api):
    def completed(text, clauses):
        answer = api.get("/suggest", q=text, filter=clauses)
        return [found["text"] for found in answer["suggestions"]]

    assert completed("win", f"(in scheme:<{EX}weather>)") == ["Wind", "Strong wind"]
    assert completed("(painter:pau", "(medium:oil)") == ["Paula"]
    assert completed("(he", "(medium:oil)") == ["height"]
    assert completed("(he", "(label:window)") == []
    assert "No property" in api.get("/suggest", q="win", filter="(schem:x)")["notes"][0]
    assert "filter: " in api.get("/suggest", q="win", filter="(height>)", status=400)["detail"]
