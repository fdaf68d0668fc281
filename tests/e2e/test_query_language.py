"""What queries mean."""

import re

import pytest

from conftest import ROOT
from searching import EX, Searcher, manual_store

MANUAL = (ROOT / "docs" / "queries.md").read_text()
EXAMPLES = [
    row
    for table in re.findall(r"^\| Query \| Hits .*\n.*\n((?:\|.*\n)+)", MANUAL, re.M)
    for row in re.findall(r"^\| `(.*?)` \|(.*?)\|(.*)\|$", table, re.M)
]


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    return manual_store(tmp_path_factory.mktemp("manual"))


@pytest.fixture
def store(tmp_path):
    return Searcher(tmp_path / "data")


def labels(store, query):
    hits = store.answer(query, "--as-of=2015-01-01")["hits"]
    return "; ".join(sorted(hit["label"] for hit in hits))


def test_the_manual_s_examples(manual):
    assert len(EXAMPLES) > 35
    for query, hits, remark in EXAMPLES:
        assert labels(manual, query) == "; ".join(sorted(hits.strip().split("; "))), query
        relaxed = re.fullmatch(r" `(.*)` ", remark)
        assert manual.answer(query).get("relaxed") == (relaxed and relaxed[1]), query


@pytest.mark.parametrize("query, hits", [
    ("Justin ( age < 25 )", "Justin Bieber"),
    ("Justin age < 25", "Justin Bieber"),
    ("Justin(age<25)", "Justin Bieber"),
    ("\ufeffJustin\u00a0(age\u226420)\n", "Justin Bieber"),
    ("Justin AND (AGE:<25)", "Justin Bieber"),
    ("(type: writer)", "Thomas Mann"),
    ("type: writer", "Thomas Mann"),
    ('type:"pop singer" age:20', "Justin Bieber"),
    ("(type:CanadianPopSingers)", "Justin Bieber"),
    ("(type:sky*)", "Burj Khalifa"),
    ("(type:building floors<100)", "Flatiron Building"),
    ("(type:building (floors<100))", "Flatiron Building"),
    ("(type:building -burj)", "Flatiron Building"),
    ("(age>25 age<40)", "Justin Timberlake"),
    ("(type:film OR birth place:Bay City)", "Madonna; Mountain Magic"),
    ("type:(film OR band)", "AC/DC; Mountain Magic"),
    ("author:(type:writer)", "The Magic Mountain"),
    ("(author:(mann) (birthDate<1900))", "The Magic Mountain"),
    ("(author:-(type:writer))", ""),
    ("(birthplace:bay)", "Madonna"),
    ("(place of birth:lübeck)", "Thomas Mann"),
    ('(birthPlace:"bay city")', "Madonna"),
    ('(birthPlace:"city bay")', ""),
    ("(<http://dbpedia.org/ontology/floorCount>>150)", "Burj Khalifa"),
    ("(<http://dbpedia.org/ontology/floorCount><150)", ""),
    ("(dbo:author:Mann)", "The Magic Mountain"),
    ("(rdf:type:dbo:Building)", "Flatiron Building"),
    ("(skos:broader+:<http://example.org/resource/Asia>)", "Japan; Tokyo"),
    ("(author:http://example.org/resource/Thomas_Mann)", "The Magic Mountain"),
    ("http://example.org/resource/Bay_City", "Madonna"),
    ("(floors:100..)", "Burj Khalifa"),
    ("(floors:22..<163)", "Flatiron Building"),
    ("(height=86.868)", "Flatiron Building"),
    ("(date between 70 BC and -0063)", "Augustus"),
    ("(birthDate:8)", ""),
    ("(population:14)", ""),
    ("(population:14,000,000)", "Tokyo"),
    ("\u201cmagic mountain\u201d film", "Mountain Magic"),
    ("Madonna (singer)", "Madonna"),
    ("Madonna (singer", "Madonna"),
    ('"Madonna :)', "Madonna"),
    ("Madonna (Queen: of Pop)", "Madonna"),
    ("Madonna - Queen of Pop!", "Madonna"),
    ("!!!", ""),
    ("京", "Tokyo"),
])
def test_ways_of_writing(manual, query, hits):
    assert labels(manual, query) == hits


@pytest.mark.parametrize("query, character, expected", [
    ("(type:building", 15, '")"'),
    ("(age<25))", 9, '"("'),
    ("Lübeck (floors>)", 16, "a number or a date"),
    ("floors>many", 8, "a number or a date"),
    ("(birthDate>1958-13-01)", 12, "a number or a date"),
    ("(type:)", 7, "a value"),
    ("(>150)", 2, "the name of a property"),
    ("(height between 100)", 20, '"and"'),
    ("(height:100..tall)", 14, "a number or a date"),
    ('(title:"the end)', 17, "a closing quote"),
    ("(author:<http://example.org/x)", 9, "a whole IRI"),
    ("(floors!=3)", 8, "a minus"),
    ("(author:(age>))", 14, "a number or a date"),
])
def test_a_broken_clause_says_where_and_what(manual, query, character, expected):
    message = manual.refusal(query)
    assert re.search(rf"at character {character}\b.*expected .*{re.escape(expected)}", message)


@pytest.mark.parametrize("query, options, cause", [
    ("a" * 4097, [], "4096 bytes"),
    ("a " * 257, [], "256 words"),
    ("age>1 " * 101, [], "100 clauses"),
    ("(" * 17 + "a" + ")" * 17, [], "16 levels"),
    ("(a:" * 500, [], "16 levels"),
    (" ", [], "empty"),
    ("a\udcff", [], "UTF-8"),
    ("a", ["--limit=1001"], "1000"),
    ("a", ["--as-of=2015-02-30"], "YYYY-MM-DD"),
    ("a", ["--sort=flors"], "dbo:floorCount"),
    ("a", ["--facets=" + "type," * 11], "limit of 10"),
    ("a", ["--about=Madonna"], "an IRI"),
], ids=lambda value: ascii(value)[:20])
def test_limits_and_bad_parameters_are_named(manual, query, options, cause):
    assert cause in manual.refusal(query, *options)


def test_a_prefix_has_a_limit(store):
    store.state(':a :text "' + " ".join(f"w{n}" for n in range(200001)) + '" .')
    assert "200000 words" in store.refusal("w*")
    assert store.found("w19*") == "a"


def test_property_names(store):
    names = """floorCount floors numberOfFloors hasFloor totalFloors floorArea trackNumber
        numberOfTracks memberOf isMemberOf member number count popular population""".split()
    store.state(
        "".join(f":e :{name} 1 ." for name in names)
        + ':e :p7 1 ; wdt:P1101 1 . :p7 rdfs:label "Floors"@en . wd:P1101 rdfs:label "floors" .'
        + ':unused a owl:DatatypeProperty ; rdfs:label "floors" .'
    )

    def meant(words):
        properties = store.answer(f"({words}=1)")["understood"][0]["properties"]
        return " ".join(iri.rsplit("/", 1)[1] for iri in properties)

    assert meant("floors") == "floorCount floors hasFloor numberOfFloors p7 totalFloors P1101"
    assert meant("number of floors") == meant("floorCount") == meant("floors")
    assert meant("tracks") == "numberOfTracks"
    assert meant("member") == "member"
    assert meant("member of") == "isMemberOf memberOf"
    assert meant("number") == "number"
    assert meant("count") == "count"
    assert meant("population") == "population"
    answer = store.answer("(area>0)")
    assert answer["total"] == 0
    assert answer["understood"][0]["suggestions"] == [EX + "floorArea"]


def test_types_from_every_type_property_and_later_labels(store):
    store.state("""
        :a wdt:P31 wd:Q1 . wd:Q1 wdt:P279 wd:Q2 . wd:Q2 wdt:P279 wd:Q1 .
        :b a <https://schema.org/Book> . :c a <http://schema.org/Book> .
        :d <http://schema.org/additionalType> "rare book" .
        :e a :Animal . :f a :Animation . :g a :Pop, :Singer . :h :genre :Jazz_Album .""")
    assert store.found("(type:tall tower)") == ""
    store.state('wd:Q2 rdfs:label "tall tower" .', EX + "labels")
    assert store.found("(type:tall tower)") == "a"
    assert store.found("(type:schema:Book)") == "b c"
    assert store.found("(type:books)") == "b c d"
    assert store.found("(type:animals)") == "e"
    assert store.found("(type:pop singer)") == ""
    assert store.found("(type:album)") == ""
    (store.data / "lodeseek.conf").write_text(
        f"[query]\nprefixes = ex={EX}\ntype_properties = ex:genre\n")
    assert store.found("(type:album)") == store.found("jazz") == "h"
    assert store.found("(type:ex:Animal)") == "e"


@pytest.mark.parametrize("dated_things", [0, 20])
def test_age_takes_the_best_evidence(store, dated_things):
    others = "".join(f':thing{n} dcterms:date "2000-02-01" .' for n in range(dated_things))
    store.state("""
        :leap :birthDate "2000-02-29"^^xsd:date .
        :twice :birthDate "1990-01-01", "2000-01-01" .
        :year :birthYear 2000 .
        :both :birthYear "2000"^^xsd:gYear ; :birthDate "1980-06-01" .
        :wikidata wdt:P569 "+2000-01-05T00:00:00Z"^^xsd:dateTime .
        :event bio:birth :event_birth . :event_birth rdfs:label "x" ; dcterms:date "2000-02-01" .
        :dead :birthDate "2000-01-01" ; :deathYear 2010 .
        :dying :birthDate "2000-01-01" ; :deathDate "2021-02-28" .
        :unborn :birthDate "2021-03-01" .
        :ancient :birthDate "1895-01-01" .
        :stored :age 21 .
        :overruled :age 21 ; :birthDate "1950-01-01" .""" + others)
    assert store.found("age=21", "--as-of=2021-02-28") == "dying event stored wikidata year"
    assert store.found("age=21", "--as-of=2021-03-01") == "event leap stored wikidata year"
    assert store.found("age<21", "--as-of=2021-02-28") == "leap"
    assert store.found("age>21", "--as-of=2021-02-28") == "both overruled twice"
    assert store.found("age:0", "--as-of=2021-03-01") == "unborn"
    assert store.found("age>124", "--as-of=2020-12-31") == "ancient"


def test_one_time_line_whatever_the_datatype(store):
    store.state("""
        :a :at "1958"^^xsd:gYear . :b :at "1958-08"^^xsd:gYearMonth . :c :at "1958-08-16"@en .
        :d :at "1958-12-31T23:30:00-01:00"^^xsd:dateTime . :e :at 1958 .
        :f :at "1958-08-16"^^xsd:integer . :g :at "in 1958 or so" .""")
    assert store.found("at=1958") == "a b c e f"
    assert store.found("at:1958") == "a b c e f g"
    assert store.found("at>1958") == "d"
    assert store.found("at:1958-08") == "b c f"
    assert store.found("at<1958-08-02") == "a b e"


def test_clauses_hold_for_one_value_and_joins_for_one_node(store):
    store.state("""
        :one :height 50, 250 ; :title "the war", "peace" ; :author :old_poet, :young_cook .
        :two :height 150 ; :title "war and peace" ; :author :old_cook .
        :old_poet :age 70 ; a :Poet . :young_cook :age 20 ; a :Cook .
        :old_cook :age 70 ; a :Cook .""")
    for query in ["height:100..200", "(title:peace war)", "(author:(type:cook) (age>60))"]:
        assert store.found(query) == "two"


def test_site_and_source_beside_properties_of_those_names(store):
    store.state(':a :site "Olympia" ; :source "Pliny" .', "http://data.other.org/a b")
    store.state("<http://notother.org/b> :p 1 .")
    for query in ["site:other.org", "site:Data.Other.org", "site:olympia", "source:pliny",
                  "source:<http://data.other.org/a b>", "site:https://other.org/"]:
        assert store.found(query) == "a", query


def test_a_name_that_looks_like_a_clause_is_found(store):
    store.state("""
        :a rdfs:label "Re:Zero" . :b rdfs:label "Mission: Impossible" . :c :mission "Apollo" .
        :d rdfs:label "E=MC2" . :e rdfs:label "Colour Red" . :f rdfs:label "3:10 to Yuma" .
        :g rdfs:label "M*A*S*H" . :h rdfs:label "Accession (Star Trek: Deep Space Nine)" .""")
    for query, hit in [("re:zero", "a"), ("Mission: Impossible", "b"), ("Mission: Apollo", "c"),
                       ("E=MC2", "d"), ("colour:red", ""), ("3:10", "f"), ("M*A*S*H", "g"),
                       ("accession (star trek: deep)", "h")]:
        assert store.found(query) == hit, query


def test_folding_spares_other_scripts(store):
    store.state("""
        :r1 rdfs:label "мой" . :r2 rdfs:label "мои" . :j1 rdfs:label "がき" . :j2 rdfs:label "かき" .
        :h1 rdfs:label "दिल" . :h2 rdfs:label "दल" . :g rdfs:label "Ἀθῆναι" .
        :t rdfs:label "กรุงเทพมหานคร" . :k1 rdfs:label "東京と京都" . :k2 rdfs:label "東京都" .
        :Caf%C3%A9_Nero :p 1 . :Café_Nero :p 1 . :Paul_McCartney :p 1 .""")
    for query, hits in [("МОЙ", "r1"), ("がき", "j1"), ("दिल", "h1"), ("αθηναι", "g"),
                        ("เทพ", "t"), ("東京都", "k2"), ("cafe", "Caf%C3%A9_Nero Café_Nero"),
                        ("mccartney", "Paul_McCartney")]:
        assert store.found(query) == hits, query


def test_digits_are_words_in_prose_but_not_in_other_numbers(store):
    store.state("""
        :a :title "1984", "Class of 1999" . :b :title "1,999" . :c :title "2000.1999" .
        :d :code "9007199254740992" . :e :code "9007199254740993" .""")
    assert store.found("title:1999") == "a b"
    assert store.found("title:999") == ""
    assert store.found("code:9007199254740993") == "e"
