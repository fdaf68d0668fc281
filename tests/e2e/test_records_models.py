"""What museums, archives, music libraries and authority files publish, on small examples."""

import csv
import json

import pytest

from searching import EX
from test_records import Catalogue

PREFIXES = """
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix ecrm: <http://erlangen-crm.org/current/> .
@prefix efrbroo: <http://erlangen-crm.org/efrbroo/> .
@prefix gndo: <https://d-nb.info/standards/elementset/gnd#> .
@prefix mus: <http://data.doremus.org/ontology#> .
@prefix rico: <https://www.ica.org/standards/RiC/ontology#> .
@prefix wdrs: <http://www.w3.org/2007/05/powder-s#> .
"""
CODES = [f"02137d24-8683-3ef3-ba02-b03a42d6521{n}" for n in range(6)]


@pytest.fixture
def store(tmp_path):
    return Catalogue(tmp_path / "data")


def pages(store, query, count):
    return [hit for n in range(count)
            for hit in store.answer(query, "--limit=1", f"--offset={n}")["hits"]]


def test_a_museum_lists_its_objects_first_and_no_acquisitions(store):
    store.state(""":museum a crm:E74_Group ; rdfs:label "Museum" ;
            crm:P22i_acquired_title_through <vase/bought> .
        <vase/bought> a crm:E8_Acquisition ; rdfs:label "Acquisition" .
        :gift a crm:E8_Acquisition ; rdfs:label "Bequest" ; crm:P24_transferred_title_of :bowl .
        :vase a crm:E22_Human-Made_Object ; rdfs:label "Vase" ; crm:P52_has_current_owner :museum ;
            crm:P2_has_type :glass, aat:300133025 .
        :bowl a crm:E22_Human-Made_Object ; rdfs:label "Glass bowl" ;
            crm:P52_has_current_owner :museum ; crm:P2_has_type :glass, aat:300133025 .
        :glass a crm:E55_Type ; rdfs:label "Glass" . aat:300133025 a crm:E55_Type .""")
    store.run("compact")
    ranked = store.ranked("*")
    assert (sorted(ranked[:2]), ranked[2:]) == (["bowl", "vase"], ["museum", "glass"])
    assert [hit["iri"] for hit in pages(store, "*", 4)] == [EX + name for name in ranked]
    assert store.found("bequest") == "bowl" and store.ranked("glass")[-1] == "glass"
    facet = store.answer("*", "--facets", "crm:P2_has_type")["facets"]["crm:P2_has_type"]
    assert {each["label"]: each["count"] for each in facet} == {"Glass": 2, "300133025": 2}


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_an_authority_card_starts_with_a_life(store, scheme):
    store.state(PREFIXES.replace("https://d-nb", f"{scheme}://d-nb") + """
        <118> gndo:preferredNameForThePerson "Twain, Mark" ; gndo:gndIdentifier "118" ;
            gndo:preferredNameEntityForThePerson [ gndo:forename "Mark" ; gndo:surname "Twain" ] ;
            gndo:oldAuthorityNumber "(DE-588a)118" ; gndo:gndSubjectCategory :c12 ;
            gndo:dateOfDeath "1910-04-21" ; gndo:dateOfBirth "1835-11-30" ;
            gndo:placeOfBirth <4> ; gndo:biographicalOrHistoricalInformation "A writer" ;
            wdrs:describedby <040/about> .
        <040/about> dcterms:license :free .
        <4> gndo:preferredNameForThePlaceOrGeographicName "Florida" .""")
    assert store.found("*") == "118 4"
    assert store.answer("Mark Twain")["hits"][0]["description"] == "A writer"
    assert store.card("Mark Twain") == [
        ("Born", "1835-11-30"), ("Birthplace", "Florida"), ("Died", "1910-04-21"), ("GND", "118")]


def test_commoner_codes_do_not_crowd_out_a_date(store):
    codes = " ; ".join(f':code{n} "x{n}"' for n in range(10))
    store.state(f':ada rdfs:label "Ada" ; :came "1815-12-10"^^xsd:date ; {codes} . :bo {codes} .')
    assert store.card("Ada")[0] == ("came", "1815-12-10")


def test_a_piece_of_music_is_one_hit(store):
    work, made, premiere, plan, composer, _ = CODES
    store.state(PREFIXES + f""":suite a efrbroo:F22_Self-Contained_Expression ;
            ecrm:P102_has_title "Suite" ;
            mus:U12_has_genre [ a mus:M5_Genre ; ecrm:P1_is_identified_by "ballet" ] .
        <{work}> a efrbroo:F14_Individual_Work ; efrbroo:R9_is_realised_in :suite ;
            mus:U5_had_premiere <{premiere}> .
        :cycle a efrbroo:F14_Individual_Work ; rdfs:label "Cycle" ;
            efrbroo:R9_is_realised_in :suite .
        <{premiere}> ecrm:P3_has_note "Paris" ; efrbroo:R25_performed <{plan}> .
        <{plan}> a efrbroo:F25_Performance_Plan ; ecrm:P165_incorporates :suite .
        <{made}> a efrbroo:F28_Expression_Creation ; efrbroo:R17_created :suite ;
            ecrm:P4_has_time-span [ ecrm:P82_at_some_time_within "1921" ] ;
            ecrm:P9_consists_of [ ecrm:P14_carried_out_by <{composer}> ] .
        <{composer}> a ecrm:E21_Person .""")
    assert sorted(store.labels("*")) == ["Cycle", "Person, mentioned in Suite", "Suite"]
    assert store.found("Paris (genre:ballet) (date:1921)") == "suite"
    store.state(f'<{composer}> rdfs:label "Stravinsky" .', EX + "people")
    assert store.card("Suite") == [
        ("Creator", "Stravinsky"), ("Created", "1921"), ("Genre", "ballet")]
    store.run("check")


def test_a_long_code_gives_way_to_what_is_near(store):
    show, plan, score, first, second, _ = CODES
    store.state(f"""<{show}> a :Show ; :played <{plan}> . <{plan}> a :Plan ; :takes :suite .
        :suite rdfs:label "Suite" . <{score}> a :Score ; :cast [ rdfs:comment "For harp" ] .
        <{first}> a :Loop ; crm:P3_has_note <{second}> .
        <{second}> a :Loop ; crm:P3_has_note <{first}> .""")
    assert sorted(store.labels("*")) == [
        first, second, "Plan, takes Suite", "Score, For harp", "Show, played Suite", "Suite"]


def test_an_archive_s_record_takes_in_its_instantiations(store):
    store.state(PREFIXES + """:poster a rico:RecordResource ; rico:title "Poster" ;
            rico:date "1989" ; rico:hasOrganicProvenance :mission ; rico:scopeAndContent "Red." .
        :sheet a rico:Instantiation ; rico:title "Poster" ; rico:identifier "AB/12" ;
            rico:isOrWasInstantiationOf :poster .
        :mission rdfs:label "Mission" ; rico:thingIsTargetOfRelation :made .
        :made rico:relationHasSource :poster ; rico:relationHasTarget :mission .""")
    assert store.ranked("*") == ["poster", "mission"]
    assert store.found("(identifier:AB/12) (creator:Mission) (date:1989)") == "poster"
    assert store.card("Poster") == [
        ("Provenance", "Mission"), ("Date", "1989"), ("Identifier", "AB/12")]


def assert_is_described(store, expected):
    [hit] = store.answer("*")["hits"]
    assert hit["description"] == hit["snippet"] == expected
    assert store.json("describe", EX + "x")["description"] == expected


@pytest.mark.parametrize("turtle", [
    ':x dcterms:description [ rdf:value "A green tile"@en, "Eine Kachel"@de ] .',
    ':x dcterms:description :text . :text :kind "note" ; :says "A green tile" .',
    ':x ecrm:P129i_is_subject_of [ rdf:value "Gift of Ann" ], [ rdf:value "A green tile" ;'
    ' ecrm:P2_has_type <http://vocab.getty.edu/aat/300080091> ] .',
    ':x :abstract [ rdf:value "Kachel"@de ], [ rdf:value "<p>A green tile</p>"@en ] .'])
def test_a_description_may_be_on_a_part(store, turtle):
    assert_is_described(store.state(PREFIXES + turtle), "A green tile")
    assert store.found("green") == "x"


@pytest.mark.parametrize("written, shown", [
    ('<p>H<sub>2</sub>O, <a href="x">caf&eacute;</a></p><P>&#8364;3<br>&#x41;', "H2O, café €3 A"),
    ("<i>a</i> < b, List<String>, R&D &#0; &nonesuch;", "a < b, List<String>, R&D &#0; &nonesuch;"),
    ("<b>&lt;i&gt;</b><script>a < b</script><style>p {}</style> <", "<i> <"),
    ("Say &quot;salt &amp; pepper&quot;, R&D", 'Say "salt & pepper", R&D'),
    ("The <title> element &amp; x<y", "The <title> element &amp; x<y")])
def test_html_in_a_plain_literal_is_read_as_text(store, written, shown):
    store.state(f":x dc:description {json.dumps(written)} .")
    assert_is_described(store, shown)
    assert json.dumps(written) in store.export()[0]


def test_a_matched_value_has_no_tags(store):
    store.state(':x rdfs:comment "Plain" ; :medium "<i>Oil</i> on canvas" .')
    assert store.answer("oil")["hits"][0]["matched"][0]["value"] == "Oil on canvas"


def test_a_role_that_the_store_lacks_gives_a_note(store):
    store.state(':x rdfs:label "Tile" .')
    answer = store.answer("*", "--facets", "creator", "--sort", "date")
    assert answer["total"] == 1 and answer["notes"] == [
        'facets: no record in this store has "creator".',
        'sort: no record in this store has "date".']
    table = store.run("search", "*", "--format", "csv", "--columns", "place")
    assert list(csv.reader(table.stdout.splitlines()))[1] == [EX + "x", "Tile", ""]
    assert 'no record in this store has "place"' in table.stderr
    assert "no property" in store.run("search", "*", "--facets", "maker", status=2).stderr


def test_an_instance_is_under_its_work_on_any_page(store):
    store.state("".join(f"""<work{n}> rdfs:label "Walrus {n}" .
        <print{n}> rdfs:label "Walrus {n}" ; bf:instanceOf <work{n}> ; :binding "cloth" .
        <disc{n}> rdfs:label "Walrus {n}" ; bf:instanceOf <work{n}> .""" for n in range(3)))
    assert store.answer("walrus")["total"] == 3
    assert {hit["iri"]: [each["iri"] for each in hit["same_as"]]
            for hit in pages(store, "walrus", 4)} == {
        f"{EX}work{n}": [f"{EX}disc{n}", f"{EX}print{n}"] for n in range(3)}
    facets = store.answer("walrus", "--facets", "binding,label")["facets"]
    assert [value["count"] for value in facets["binding"] + facets["label"]] == [3, 1, 1, 1]
    assert store.found("walrus cloth") == "print0 print1 print2"
    assert len(store.run("search", "walrus", "--format", "csv").stdout.splitlines()) == 1 + 9


def test_an_instance_is_not_hidden_by_another_site_or_by_a_loop(store):
    store.state(""":a rdfs:label "Seal" ; bf:instanceOf :b . :b rdfs:label "Seal" ;
        bf:instanceOf :a . :book rdfs:label "Walrus" .""")
    store.state(':book bf:instanceOf :rival . :rival rdfs:label "Walrus" .', "http://b.example/")
    assert store.found("walrus") == "book rival" and len(store.hits("seal")) == 1


def test_a_datatype_is_called_by_its_own_name(store):
    store.state(":size rdfs:range <http://www.w3.org/2001/XMLSchema#string> .")
    assert store.json("describe", EX + "size")["statements"][0]["label"] == "string"
