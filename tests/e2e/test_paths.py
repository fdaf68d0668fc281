"""Paths, roles and fields in clauses, facets, sorts and columns."""

import csv
import io
import json
import urllib.parse

import pytest

from api import Api
from searching import EX, Searcher
from services import configure

MODELS = """
@prefix bf: <http://id.loc.gov/ontologies/bibframe/> .
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> .
@prefix dc: <http://purl.org/dc/elements/1.1/> .
@prefix edm: <http://www.europeana.eu/schemas/edm/> .
@prefix ore: <http://www.openarchives.org/ore/terms/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .

:ada a :Painter ; rdfs:label "Ada Zorn" ; :born 1850 .
:bo a :Poet ; rdfs:label "Bo Ames" ; :born 1900 .
:Painter rdfs:subClassOf :Artist .
:cy a :Artist ; rdfs:label "Cy" .

:painting a crm:E22_Human-Made_Object ; rdfs:label "Harbour" ;
    crm:P1_is_identified_by [ a crm:E42_Identifier ; rdf:value "inv-7" ],
        [ a crm:E41_Appellation ; rdf:value "Harbour" ] ;
    crm:P108i_was_produced_by [ a crm:E12_Production ; crm:P14_carried_out_by :ada ;
        crm:P7_took_place_at :Mora ;
        crm:P4_has_time-span [ a crm:E52_Time-Span ; rdfs:label "in her thirties" ;
            crm:P82a_begin_of_the_begin "1883-01-01"^^xsd:date ] ] .
:work a bf:Work ; rdfs:label "Memoirs" ;
    bf:contribution [ a bf:Contribution ; bf:agent :ada ] .
:edition a bf:Instance ; rdfs:label "Memoirs, first edition" ; bf:instanceOf :work ;
    bf:provisionActivity [ a bf:Publication ; bf:date "1889" ] .
:letter rdfs:label "Letter" ; dcterms:creator :ada ; dcterms:issued "1881-05-01"^^xsd:date .
:poem rdfs:label "Poem" ; dcterms:creator :bo ; dcterms:issued "1931-05-01"^^xsd:date ;
    dcterms:subject [ rdf:value "Sea" ] .
:vase a edm:ProvidedCHO ; dc:title "Vase" .
:offer a ore:Aggregation ; edm:aggregatedCHO :vase ; edm:dataProvider "Town Museum" .
"""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("models") / "data").state(MODELS)


@pytest.fixture
def store(tmp_path):
    return Searcher(tmp_path / "data")


def table(store, query, *options):
    done = store.run("search", "--format=csv", *options, "--", query)
    return list(csv.reader(io.StringIO(done.stdout.removeprefix("\ufeff"))))


def facet(store, query, name, *options):
    """Labels and counts, once each value's clause is seen to keep just that many."""
    values = store.answer(query, f"--facets={name}", "--limit=0", *options)["facets"][name]
    for value in values:
        narrowed = store.answer(f"({query}) {value['clause']}", "--count=exact", "--limit=0")
        assert narrowed["total"] == value["count"], value
    return [(value["label"], value["count"]) for value in values]


@pytest.mark.parametrize("query, hits", [
    ("(creator:Zorn) (date:1880..1889)", "edition letter painting work"),
    ("(creator:Zorn) (date<1885)", "letter painting"),
    ("(creators:*) -(creator:Zorn)", "poem"),
    ("(place:Mora)", "painting"),
    ("(subject:sea)", "poem"),
    ("(identifier:inv-7)", "painting"),
    ("(identifier:Harbour)", ""),
    ("(produced by/carried out by:Zorn)", "painting"),
    ("(crm:P108i_was_produced_by/crm:P14_carried_out_by:Zorn)", "painting"),
    ("(<http://purl.org/dc/terms/creator> / <http://example.org/born> >= 1900)", "poem"),
    ("(dcterms:creator/born between 1800 and 1860)", "letter"),
    ("creator/born>1860", "poem"),
    ("(^creator:Harbour)", "ada"),
    ("(^dcterms:creator:*)", "ada bo"),
    ("(^creator:(date>1900))", "bo"),
    ("(creator/^creator:Harbour)", "edition letter painting work"),
    ("(creator/type:artist) (type:work)", "work"),
    ("(^aggregatedCHO/dataProvider:Town Museum)", "vase"),
    ("(^aggregatedCHO:(dataProvider:Town))", "vase"),
    ("(^aggregatedCHO:(dataProvider:City))", ""),
])
def test_clauses(models, query, hits):
    rows = table(models, query, "--relax=false")[1:]
    assert " ".join(sorted(row[0].removeprefix(EX) for row in rows)) == hits


def test_the_answer_explains_a_path(models):
    answer = models.answer("(creator/born<1860) letter")
    assert answer["hits"][0]["matched"][0].items() >= {
        "property": EX + "born", "property_label": "creator/born", "value": "1850"}.items()
    assert models.answer("(^issued:x)")["understood"][0]["note"] == "Follows ^issued."
    reading = models.answer("(creator/bron:1850)")["understood"][0]
    assert '"bron"' in reading["note"] and reading["suggestions"] == [EX + "born"]
    assert '"bron"' in models.refusal("*", "--sort=creator/bron")
    assert "limit of 16 steps" in models.refusal(f"({'/'.join(['creator'] * 17)}:x)")


def test_a_path_s_values_are_completed(models):
    for typed, query in [("(creator:a", "(creator:Ada Zorn)"),
                         ("(^creator:h", "(^creator:Harbour)")]:
        assert query in [found["query"] for found in models.json("suggest", typed)["suggestions"]]
    assert not models.json("suggest", "(creator:cy")["suggestions"]


def test_names_with_slashes_are_still_names(store):
    store.state("""
        :speed rdfs:label "km/h" .
        :car :speed 120 ; <http://dbpedia.org/ontology/Automobile/length> 4 ;
            :maker :works ; :makerName "Other" ; :birthPlace :Turin .
        :works :name "Fiat" ; :flagship :car .""")
    for name, value in [("km/h", 120), ("dbo:Automobile/length", 4), (f"<{EX}speed>", 120)]:
        assert store.found(f"({name}:{value})") == "car"
        assert store.found(f"(flagship/{name}:{value})") == "works"
        assert table(store, "(speed:*)", f"--columns={name}")[1][2] == str(value)
    assert store.found("(birth/place:Turin)") == "car"
    assert (store.found("(maker/name:Fiat)"), store.found("(maker/name:Other)")) == ("car", "")
    for name in [f"{EX}maker", f"flagship/{EX}maker", f"^{EX}flagship", "(maker):"]:
        assert facet(store, "*", name) == [("Fiat", 1)]


def test_fields(store):
    store.state(MODELS + ":song :sungBy :cy .")
    configure(store, """
[field Maker born]
path = dcterms:creator/born | produced by/carried out by/born
[field creator]
path = creator | sungBy
[field loop]
path = loop/loop
""")
    assert store.found("(maker born<1860)") == "letter painting"
    assert store.found("(^creator:*)") == "ada bo cy"
    assert store.ranked("(maker born:*)", "--sort=-maker born")[0] == "poem"
    assert store.found("(loop:x)") == ""
    for wrong, cause in [("[field x]\npath =", "needs a path"), ("[field type]\npath = a", "type")]:
        configure(store, wrong)
        assert cause in store.refusal("*")


def test_facets_sorts_and_columns_by_role(models):
    assert facet(models, "*", "creator") == [("Ada Zorn", 3), ("Bo Ames", 1)]
    assert facet(models, "(creator:*)", "date")[:2] == [("1880 to 1889", 3), ("1930 to 1939", 1)]
    assert facet(models, "*", "subject") == [("Sea", 1)]
    assert facet(models, "(creator:*)", "creator/type") == [("Painter", 3), ("Poet", 1)]
    order = models.ranked("(creator:*) -(type:instance)", "--sort=date")
    assert order == ["letter", "painting", "work", "poem"]
    assert models.ranked("(dcterms:creator:*)", "--sort=-dcterms:creator") == ["poem", "letter"]
    assert table(models, "Harbour", "--columns=creator,date,place,identifier,creator/born")[1] == [
        EX + "painting", "Harbour", "Ada Zorn", "in her thirties", "Mora", "inv-7", "1850"]


def test_columns_give_lists_in_order_and_parts_as_their_values(store):
    store.state(MODELS + ':paper dcterms:creator ("Zinn" :bo "Abel") ; rdfs:label "Paper" .')
    for name in ("creator", "dcterms:creator"):
        assert table(store, "paper", f"--columns={name}")[1][2] == "Zinn | Bo Ames | Abel"
    assert table(store, "(subject:*)", "--columns=dcterms:subject")[1][2] == "Sea"


def test_links_are_sorted_by_their_labels(store):
    store.state(""":a :by :p1 . :b :by :p2 . :c :by :p3 .
        :p1 rdfs:label "Moe" . :p2 rdfs:label "Zoe" . :p3 rdfs:label "Abe" .""")
    assert store.ranked("(by:*)", "--sort=by") == ["c", "a", "b"]


def test_each_facet_clause_keeps_exactly_its_count(store):
    texts = ['"Novel"', '"Novels"', '"novel"', '"Novel"@en', '"Novel"@fr', '"Novel"^^:kind', '""',
             r'"say \"no\" (twice)  OR\nnot\u00a0\\"', '"C++"', '"C"', f'"{"long " * 300}"',
             f'"{"long " * 301}"']
    store.state("".join(f":t{n} :genre {text} ." for n, text in enumerate(texts)) + """
        :Dog rdfs:subClassOf :Animal . :rex a :Dog . :tom a :Animal, "pet" .
        :rex :source :farm ; :colour <http://schema.org/Red> ; :year 1885 .
        :tom :colour <https://schema.org/Red> ; :year "1886-02-03"^^xsd:date .
        <http://shop.example.org/x> :year "1999-01-01"^^xsd:date .""")
    store.state("<http://deep.shop.example.org/y> :year 2001 .", "http://other.test/data")
    genres = facet(store, "*", "genre", "--facet-limit=99")
    assert [count for _, count in genres] == [1] * len(texts)
    for name in ["type", "source", "colour", "site"]:
        assert facet(store, "*", name)
    assert facet(store, "*", "year")[0] == ("1880 to 1899", 2)
    assert store.found('(genre=="Novel")') == "t0"
    assert "expected text in quotes" in store.refusal("(genre==Novel)")


def test_a_path_that_joins_everything_to_everything_is_refused(store):
    store.state("".join(f":w{n} :in :hub ." for n in range(11000)))
    assert store.answer("(in/^in:w7)", "--count=exact")["total"] == 11000
    assert "work limit" in store.run("search", "*", "--facets=in/^in", status=None).stderr


def test_facets_as_a_table(store):
    store.state("".join(f':w{n} dcterms:creator :a{n % 30} . :a{n % 30} rdfs:label "={n % 30}" .'
                        for n in range(61)))
    rows = table(store, "*", "--facets=creator", "--facet-limit=10000")
    assert rows[:2] == [["facet", "value", "label", "count", "clause"],
                        ["creator", EX + "a0", "'=0", "3", f"(creator:<{EX}a0>)"]]
    assert len(rows) == 31 and len(table(store, "*", "--facets=creator")) == 11
    for limit in (0, 10001):
        assert "from 1 to 10000" in store.refusal("*", f"--facet-limit={limit}")
    with Api(store) as api:
        line = api.fetch("/search", q="*", facets="creator", facet_limit=1, format="jsonl")[2]
        assert json.loads(line) == {"facet": "creator", "value": EX + "a0", "label": "=0",
                                    "count": 3, "clause": f"(creator:<{EX}a0>)"}
        headers = api.fetch("/search", q="(creator:*)", columns="rdfs:label", format="csv")[1]
        assert '"creator/rdfs:label"' in urllib.parse.unquote(headers["Search-Notes"])
        assert api.get("/search", q="(creator:*)", sort="rdfs:label")["notes"]


def test_a_property_one_link_away_is_pointed_out(models):
    advice = 'has "born". It is one link away: use "creator/born".'
    for parameter in ("facets", "sort"):
        assert models.answer("letter", f"--{parameter}=born")["notes"] == [
            f"{parameter}: none of the matches {advice}"]
    assert advice in models.run("search", "letter", "--format=csv", "--columns=born").stderr
    assert '"^creator/issued"' in models.answer("Ames", "--sort=issued")["notes"][0]
    assert "only parts" in models.answer("Harbour", "--facets=produced by")["notes"][0]
    assert "notes" not in models.answer("letter", "--facets=issued", "--sort=creator/born")


def test_a_class_of_parts_lists_them_with_their_owners(models):
    [hit] = models.answer("(type:production)")["hits"]
    assert hit["owner"] == {"iri": EX + "painting", "label": "Harbour"}
    assert models.answer("(type:time span)")["hits"][0]["owner"]["label"] == "Harbour"
    assert models.answer("(type:production) OR inv")["total"] == 2
    assert models.found("-(type:production) thirties") == "painting"


def test_a_class_is_named_in_the_reader_s_language(store):
    store.state("""
        :Q1 rdfs:label "band"@en, "Musikgruppe"@de . :abba a :Q1 .
        :Q2 rdfs:label "volume"@en, "Band"@de . :tome a :Q2 .
        :Q3 rdfs:label "comic"@en, "bande dessinée"@fr . :tintin a :Q3 .
        :Band rdfs:label "Kapelle"@de . :brass a :Band .""")
    assert store.found("(type:band)") == "abba brass"
    assert store.found("(type:band)", "--lang=de") == "brass tome"
    assert store.found("(type:musikgruppe)") == "abba"
