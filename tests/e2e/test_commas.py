"""Decimal commas, which are read by what a property's other values show."""

import pytest

from searching import Searcher

RECORDS = """
:w1 :weight "0,75" . :w2 :weight "1,500" . :w3 :weight "12,5" . :w4 :weight "1.250" .
:w5 :weight "2.000,25" . :w6 :weight "1.000.000" . :w7 :weight "-3,2" .
:m1 :mixed "12,5" . :m2 :mixed "1,500" . :m3 :mixed "3.5" .
:t1 :typed "12,5" . :t2 :typed "1.500"^^xsd:decimal .
:l1 :volumes "1,2" . :l2 :volumes "1,2,3" . :l3 :volumes "2" .
:slip :people "12,50" .
""" + "".join(f':town{i} :people "{i + 1},000" .\n' for i in range(12))
QUERIES = {
    "(weight<0)": "w7",
    "(weight:0..2)": "w1 w2",
    "(weight=1.5)": "w2",
    "(weight>=12,5)": "w3 w4 w5 w6",
    "(weight:1200..1600)": "w4",
    "(weight:75)": "",
    "(unread:weight)": "",
    "(mixed>10)": "m1 m2",
    "(typed<2)": "t2",
    "(volumes<1.5)": "",
    "(volumes:2)": "l1 l2 l3",
    "(unread:volumes)": "l1 l2",
    "(people<1500)": "slip town0",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("commas") / "data").state(RECORDS)


@pytest.mark.parametrize("query", QUERIES)
def test_a_range_reads_a_property_in_its_own_style(store, query):
    assert store.found(query) == QUERIES[query]


def test_sorts_facets_and_matched_values_agree(store):
    assert store.ranked("(weight:*)", "--sort=weight") == "w7 w1 w2 w3 w4 w5 w6".split()
    for value in store.answer("(weight<100)", "--facets=weight")["facets"]["weight"]:
        assert len(store.ranked(value["clause"])) == value["count"]
    answer = store.answer("(weight:1..2)")
    assert [fact["value"] for fact in answer["hits"][0]["matched"]] == ["1,500"]
    assert "unread" not in answer["understood"][0]
    assert store.answer("(volumes>0)")["understood"][0]["unread"]["values"] == 2


def test_a_later_value_can_raise_a_doubt(tmp_path):
    store = Searcher(tmp_path / "data").state(':a :size "0,5" . :b :size "1,500" .')
    assert store.found("(size<2)") == "a b"
    store.state(':c :size "2.5" .', "http://example.org/other")
    assert store.found("(size<2)") == "a"
