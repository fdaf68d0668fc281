"""Dates as catalogues write them."""

import random

import pytest

from searching import EX, Searcher

# Each text, with the first and the last day that it stands for.
FORMS = [
    ("1861/1863", "1861-01-01", "1863-12-31"),
    ("1861-03/1863-02-10", "1861-03-01", "1863-02-10"),
    ("1865~", "1865-01-01", "1865-12-31"),
    ("1865-04?", "1865-04-01", "1865-04-30"),
    ("1865-04-09%", "1865-04-09", "1865-04-09"),
    ("186X", "1860-01-01", "1869-12-31"),
    ("18XX", "1800-01-01", "1899-12-31"),
    ("1865-XX-XX", "1865-01-01", "1865-12-31"),
    ("1864-02-XX", "1864-02-01", "1864-02-29"),
    ("1865-24", "1865-12-01", "1866-02-28"),
    ("1861?/1863~", "1861-01-01", "1863-12-31"),
    ("1865/", "1865-01-01", "1865-12-31"),
    ("ca. 1865", "1865-01-01", "1865-12-31"),
    ("1865; ca. 1861-1863", "1861-01-01", "1865-12-31"),
    (r"1861\nca. 1865", "1861-01-01", "1865-12-31"),
    ("[circa 1865?]", "1865-01-01", "1865-12-31"),
    ("1880s", "1880-01-01", "1889-12-31"),
    ("19th century", "1801-01-01", "1900-12-31"),
    ("1861-1863", "1861-01-01", "1863-12-31"),
    ("ca. 1861 – 1863", "1861-01-01", "1863-12-31"),
    ("1861-63", "1861-01-01", "1863-12-31"),
    ("May 1865", "1865-05-01", "1865-05-31"),
    ("May 12th, 1865", "1865-05-12", "1865-05-12"),
    ("12. März 1865", "1865-03-12", "1865-03-12"),
    ("3 de mayo de 1865", "1865-05-03", "1865-05-03"),
    ("25/12/1865", "1865-12-25", "1865-12-25"),
    ("12/25/1865", "1865-12-25", "1865-12-25"),
    ("3.4.1865", "1865-04-03", "1865-04-03"),
    ("1865/04/03", "1865-04-03", "1865-04-03"),
    ("300-250 BC", "-0300-01-01", "-0250-12-31"),
    ("300-250 v. Chr.", "-0300-01-01", "-0250-12-31"),
    ("vers 52 av. J.-C.", "-0052-01-01", "-0052-12-31"),
    ("[5. Jh.]", "0401-01-01", "0500-12-31"),
    ("ca. 18./19. Jh.", "1701-01-01", "1900-12-31"),
    ("18th-19th centuries", "1701-01-01", "1900-12-31"),
    ("19e siècle", "1801-01-01", "1900-12-31"),
    ("5th century BC", "-0500-01-01", "-0401-12-31"),
    ("-02XX/096X", "-0299-01-01", "0969-12-31"),
    ("1880er Jahre", "1880-01-01", "1889-12-31"),
    ("[186-?]", "1860-01-01", "1869-12-31"),
    ("18uu", "1800-01-01", "1899-12-31"),
    ("16380101/16381130", "1638-01-01", "1638-11-30"),
    ("c1865", "1865-01-01", "1865-12-31"),
]
UNREAD = ["03/04/1865", "1863-1861", "31 February 1865", "Room 1865", "4000-5000", "12 AC"]
RECORDS = """
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> .
@prefix dcat: <http://www.w3.org/ns/dcat#> .
@prefix schema: <http://schema.org/> .
:a :woven "1861/1863" . :b :woven "1865~" . :c :woven "186X" . :d :woven "ca. 1866" .
:e :woven "1864" . :f :woven "1850/1852", "1880s" . :g :woven "1870-06-01"^^xsd:date .
:since :valid "1985/.." . :until :valid "../1900" .
:serial :runs "1995-" . :early :runs "before 1900" . :late :runs "nach 1950" .
:war rdfs:label "1914-1918" .
:fair schema:startDate "1851-05-01"^^xsd:date ; schema:endDate "1853-10-15"^^xsd:date .
:survey dcterms:temporal [ dcat:startDate "1901" ; dcat:endDate "1909" ] .
:vase a crm:E22_Human-Made_Object ; rdfs:label "Vase" ; crm:P108i_was_produced_by [
    a crm:E12_Production ; crm:P4_has_time-span [ a crm:E52_Time-Span ;
        crm:P82a_begin_of_the_begin "1700-01-01"^^xsd:date ;
        crm:P82b_end_of_the_end "1750-12-31"^^xsd:date ] ] .
:bowl a crm:E22_Human-Made_Object ; rdfs:label "Bowl" ; crm:P108i_was_produced_by [
    a crm:E12_Production ; crm:P4_has_time-span [ a crm:E52_Time-Span ; rdfs:label "1610s" ] ] .
@prefix edm: <http://www.europeana.eu/schemas/edm/> .
@prefix nmo: <http://nomisma.org/ontology#> .
@prefix org: <http://www.w3.org/ns/org#> .
:siege wdt:P580 "1001-03-01T00:00:00Z"^^xsd:dateTime ; wdt:P582 "1009"^^xsd:gYear .
:issue nmo:hasStartDate "-0211"^^xsd:gYear ; nmo:hasEndDate "-0208"^^xsd:gYear .
:king rdfs:label "King" ; org:hasMembership
    [ a org:Membership ; nmo:hasStartDate "0014"^^xsd:gYear ; nmo:hasEndDate "0020"^^xsd:gYear ],
    [ a org:Membership ; nmo:hasStartDate "0030"^^xsd:gYear ; nmo:hasEndDate "0037"^^xsd:gYear ] .
:psalter a edm:ProvidedCHO ; dcterms:created :gothic .
:gothic a edm:TimeSpan ; edm:begin "1200" ; edm:end "1299" .
:rome :latitude 41.9 . :oslo :latitude 59.9 .
""" + "".join(f':form{i} :era "{form[0]}" .\n' for i, form in enumerate(FORMS)) + "".join(
    f':unread{i} :era "{text}" .\n' for i, text in enumerate(UNREAD))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("spans") / "data").state(RECORDS)


@pytest.mark.parametrize("number", range(len(FORMS)), ids=[form[0] for form in FORMS])
def test_a_form_reaches_from_its_first_day_to_its_last(store, number):
    _, first, last = FORMS[number]
    query = f"(era:{first}) (era:{last}) -(era<{first}) -(era>{last})"
    assert f"form{number}" in store.ranked(query)


def test_doubtful_text_is_no_date(store):
    assert store.found("(era:*) -(era>-9999)").split() == [
        f"unread{i}" for i in range(len(UNREAD))]


def test_a_range_counts_the_values_that_it_cannot_read(store):
    unread = store.answer("(era:1860..1870)")["understood"][0]["unread"]
    assert unread == {"values": len(UNREAD), "values_exact": True, "clause": "(unread:era)"}
    hits = store.answer(unread["clause"])["hits"]
    assert sorted(hit["matched"][0]["value"] for hit in hits) == sorted(UNREAD)
    assert "date: 6. See (unread:era)" in store.run("search", "(era>1860)").stdout
    assert "unread" not in store.answer("(woven:1860..1870)")["understood"][0]


def test_unread_values_are_counted_at_the_end_of_a_path(tmp_path):
    store = Searcher(tmp_path / "data").state("""
        :a :by :known . :b :by :unknown . :known :born 1850 . :unknown :born "n.d." .
        :stray :born "n.d." .""")
    unread = store.answer("(by/born<1900)")["understood"][0]["unread"]
    assert unread == {"values": 1, "values_exact": True, "clause": "(unread:by/born)"}
    [hit] = store.answer(unread["clause"])["hits"]
    assert (hit["iri"], hit["matched"][0]["value"]) == (EX + "b", "n.d.")


def test_the_count_of_unread_values_has_a_ceiling(tmp_path):
    store = Searcher(tmp_path / "data").state(
        "".join(f':r{i} :size {i}, "big", "{"long " * 30}" .\n' for i in range(600)))
    unread = store.answer("(size>5)")["understood"][0]["unread"]
    assert (unread["values"], unread["values_exact"]) == (1000, False)
    assert len(store.ranked(unread["clause"])) == 600


QUERIES = {
    "(era<-1000)": "",
    f"(unread:<{EX}era>)": "unread0 unread1 unread2 unread3 unread4 unread5",
    "(woven:1860..1869)": "a b c d e",
    "(woven:1862)": "a c",
    "(woven<1861)": "c f",
    "(woven>1868)": "c f g",
    "(woven:1855..1858)": "",
    "(woven:1870s)": "g",
    "(woven:1850s..1861)": "a c f",
    "(woven:1864-06..1864-08)": "c",
    "(woven:ca)": "d",
    "(valid:2500)": "since",
    "(valid<1000)": "until",
    "(valid:1950)": "",
    "(runs:2020)": "late serial",
    "(runs:1960)": "late",
    "(runs:1500)": "early",
    "(label:1918)": "war",
    "(label:1916)": "",
    "(date:1852)": "fair",
    "(startDate:1852)": "",
    "(date:1720..1730)": "vase",
    "(date:1615)": "bowl",
    "(date:1005)": "siege",
    "(date:210 BC)": "issue",
    "(date:17..18)": "king",
    "(date:25)": "",
    "(date:1250)": "gothic psalter",
    "(created:1250)": "psalter",
    "(created:1300)": "",
    "(temporal:1905)": "survey",
    "(temporal:1910)": "",
    "(latitude:40°..50°)": "rome",
}


@pytest.mark.parametrize("query", QUERIES)
def test_a_range_finds_what_overlaps_it(store, query):
    assert store.found(query) == QUERIES[query]


def test_a_range_in_other_units_is_refused(store):
    assert "a number or a date" in store.refusal("(latitude:40km..50km)")


def test_a_span_sorts_by_its_start(store):
    assert store.ranked("(woven:*)", "--sort=woven") == list("fcaebdg")


def test_a_facet_counts_what_its_clause_finds(store):
    values = store.answer("(woven:*)", "--facets=woven")["facets"]["woven"]
    assert len(values) > 2
    for value in values:
        assert len(store.ranked(value["clause"])) == value["count"]


def test_a_hit_shows_the_span_that_matched_and_nothing_derived(store):
    hit, = store.answer("(woven:1885)")["hits"]
    assert [fact["value"] for fact in hit["matched"]] == ["1880s"]
    # The seconds from 1970 back to 1861.
    assert store.found("3439670400") == ""
    assert "measure" not in store.run("export").stdout


def test_random_spans_agree_with_a_scan(tmp_path):
    chance = random.Random(16)
    store, spans = Searcher(tmp_path / "data"), {}
    # The last round replaces the first source.
    for source in (0, 1, 0):
        fresh = {}
        for number in range(150):
            starts = [chance.randrange(1500, 1900) for _ in range(chance.randint(1, 4))]
            fresh[f"r{source}x{number}"] = [(at, at + chance.randrange(40)) for at in starts]
        spans |= fresh
        store.state("".join(f':{name} :woven "{first}{chance.choice("/-–")}{last}" .\n'
                            for name, own in fresh.items() for first, last in own),
                    f"{EX}source{source}")
    for _ in range(25):
        low = chance.randrange(1490, 1950)
        high = low + chance.choice([0, 3, 30])
        assert set(store.ranked(f"(woven:{low}..{high})")) == {
            name for name, own in spans.items()
            if any(first <= high and last >= low for first, last in own)}
