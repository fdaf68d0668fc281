"""Whole records: parts, lists, names, cards and order, on small examples."""

import csv
import json
import random

import pytest

from api import Api
from searching import EX, Searcher

MODELS = """
@prefix aat: <http://vocab.getty.edu/aat/> .
@prefix bf: <http://id.loc.gov/ontologies/bibframe/> .
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> .
@prefix dbp: <http://dbpedia.org/property/> .
@prefix dc: <http://purl.org/dc/elements/1.1/> .
@prefix edm: <http://www.europeana.eu/schemas/edm/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix ore: <http://www.openarchives.org/ore/terms/> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix schema: <http://schema.org/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@base <http://example.org/> .
"""
PAINTING = [
    """<object/17> a crm:E22_Human-Made_Object ; rdfs:label "object no. 17" ;
        crm:P1_is_identified_by <names/3>, <codes/4> ; crm:P67i_is_referred_to_by <notes/5> ;
        crm:P108i_was_produced_by <object/17/production> ;
        crm:P138i_has_representation <http://pictures.example/17.jpg> .""",
    """<names/3> a crm:E33_E41_Linguistic_Appellation ;
        crm:P190_has_symbolic_content "A Dash for the Timber" .""",
    '<codes/4> a crm:E42_Identifier ; crm:P190_has_symbolic_content "1961.381" .',
    """<notes/5> a crm:E33_Linguistic_Object ; crm:P2_has_type aat:300435429 ;
        crm:P190_has_symbolic_content "Oil on canvas" .""",
    "<object/17/production> crm:P14_carried_out_by :artist ; crm:P4_has_time-span <object/17/0> .",
    """<object/17/0> crm:P82a_begin_of_the_begin "1889-01-01T00:00:00"^^xsd:dateTime ;
        crm:P82b_end_of_the_end "1889-12-31T23:59:59"^^xsd:dateTime .""",
    ':artist a crm:E21_Person ; rdfs:label "Frederic Remington" .',
]


class Catalogue(Searcher):
    def state(self, turtle, source=EX + "data"):
        return super().state(MODELS + turtle, source)

    def labels(self, query, *options):
        return [hit["label"] for hit in self.answer(query, "--relax=false", *options)["hits"]]

    def card(self, name):
        return plain(self.answer(name)["entity"]["facts"])


def plain(facts):
    return [(fact["property_label"], fact.get("label", fact["value"])) for fact in facts]


@pytest.fixture
def store(tmp_path):
    return Catalogue(tmp_path / "data")


def assert_is_the_painting(store):
    assert store.found("*") == "artist object/17"
    assert store.labels("oil on canvas") == ["A Dash for the Timber"]
    assert store.card("A Dash for the Timber") == [
        ("Artist", "Frederic Remington"), ("Made", "1889"), ("Medium", "Oil on canvas"),
        ("Identifier", "1961.381")]


def test_a_painting_is_one_hit_with_plain_facts(store):
    assert_is_the_painting(store.state("\n".join(PAINTING)))
    hit = store.answer("canvas")["hits"][0]
    assert hit["image"] == "http://pictures.example/17.jpg"
    assert plain(hit["matched"]) == [("Medium", "Oil on canvas")]
    page = store.json("describe", EX + "object/17")
    assert plain(page["facts"]) == store.card("A Dash for the Timber")
    assert "was produced by" in [each["property_label"] for each in page["statements"]]
    assert page["types"][0]["label"] == "Human-Made Object"
    for command in ("describe", EX + "object/17"), ("search", "A Dash for the Timber"):
        assert "Artist: Frederic Remington\n" in store.run(*command).stdout
    assert store.json("describe", EX + "object/17/0")["part_of"]["iri"] == EX + "object/17"
    related = store.answer("Frederic Remington")["entity"]["related"]
    assert [each["label"] for each in related] == ["A Dash for the Timber"]
    assert store.json("suggest", "a dash")["suggestions"][0]["text"] == "A Dash for the Timber"
    assert len(store.export()) == 20


@pytest.mark.parametrize("seed", range(3))
def test_parts_may_come_from_any_file_in_any_order(store, seed):
    for number in random.Random(seed).sample(range(len(PAINTING)), len(PAINTING)):
        store.state(PAINTING[number], f"{EX}file{number}")
    assert_is_the_painting(store)
    store.state(PAINTING[3].replace("Oil on canvas", "Bronze"), EX + "file3")
    assert (store.found("canvas"), store.found("bronze")) == ("", "object/17")
    store.run("delete", EX + "file0")
    assert store.found("*") == "artist object/17/0 object/17/production"


def test_renaming_an_artist_rewrites_no_work(store):
    works = "".join(f"""<w{n}> rdfs:label "Work {n}" ; crm:P108i_was_produced_by <w{n}/made> .
        <w{n}/made> a crm:E12_Production ; crm:P14_carried_out_by :artist .""" for n in range(3000))
    artist = """:artist a crm:E21_Person ; crm:P1_is_identified_by <name> .
        <name> a crm:E41_Appellation ; rdf:value "%s" ."""
    store.state(works, EX + "works").state(artist % "Remington")
    store.run("compact")
    before = {path: path.stat().st_size for path in store.data.glob("stores/*/segments/*")}
    store.state(artist % "Russell")
    written = set(store.data.glob("stores/*/segments/*")) - set(before)
    assert max(path.stat().st_size for path in written) * 4 < max(before.values())
    assert store.card("Work 7") == [("Artist", "Russell")]


def test_a_point_after_a_number_leads_to_a_part(store):
    store.state("""
        :gem.17 rdfs:label "Ruby" ; :has :gem.17.mount, :gem.17.2 . :gem.17.2 :note "twin" .
        :gem.17.mount :has :gem.17.mount.crack . :gem.17.mount.crack :note "hairline" .
        :Amazon :has :Amazon.com . :Amazon.com :note "shop" .""")
    assert store.found("*") == "Amazon Amazon.com gem.17 gem.17.2"
    assert store.found("hairline") == "gem.17"


def test_a_collection_does_not_swallow_its_members(store):
    store.state("".join(f"<set> :has <set/{n}> . <set/{n}> :size {n} ." for n in range(40)))
    assert store.answer("(size>=0)")["total"] == 40


@pytest.mark.parametrize("turtle, name", [
    (':x bf:title [ a bf:VariantTitle ; bf:mainTitle "A" ], [ bf:mainTitle "Becoming" ] .',
     "Becoming"),
    (':x xl:prefLabel :l . :l xl:literalForm "barley"@en .', "barley"),
    (':x rdfs:label "Rome" ; dbp:label "Ave. sea temp. °C"@en .', "Rome"),
    (':x rdfs:label "Adams Duglas"@vep, "Douglas Adams"@mul .', "Douglas Adams"),
    (':x foaf:givenName "Ada" ; foaf:familyName "Lovelace" .', "Ada Lovelace"),
    (':x :name [ rdf:value "Unlisted Model" ] .', "Unlisted Model"),
    (':proxy ore:proxyFor :x ; dc:title "Night Watch" .', "Night Watch"),
    ("<4802a043-23bb-3b8d> owl:sameAs <http://dbpedia.org/resource/Wolfgang_Amadeus_Mozart> .",
     "Wolfgang Amadeus Mozart"),
])
def test_one_name_serves_everywhere(store, turtle, name):
    store.state(turtle)
    assert store.labels("*") == store.labels(name) == [name]
    answer = store.answer(name)
    assert store.json("describe", answer["entity"]["iri"])["label"] == name
    assert name in [each["text"] for each in store.json("suggest", name[:-1])["suggestions"]]
    assert name in store.run("search", "*", "--format", "csv").stdout
    with Api(store) as api:
        asked = json.dumps({"q": {"query": name}})
        found = json.loads(api.fetch("/reconcile", queries=asked)[2])["q"]["result"]
    assert [(each["name"], each["match"]) for each in found] == [(name, True)]


def test_a_name_is_borrowed_from_the_same_entity(store):
    store.state(':n1 owl:sameAs :n2 ; :size 3 . :n2 rdfs:label "Salzburg" .')
    assert store.labels("(size:3)") == ["Salzburg"]


def test_a_long_code_gives_way_to_a_link(store):
    store.state("""<02137d24-8683-3ef3-ba02-b03a42d65219> a :F14_Work ; :R9_is_realised_in :suite .
        :suite rdfs:label "Suite" .""")
    assert store.labels("(type:Work)") == ["Work, is realised in Suite"]


def test_labels_from_iris(store):
    expected = {
        "Q486972": "Q486972", "4802a043-23bb-3b8d": "4802a043-23bb-3b8d", "1961_381": "1961_381",
        "Desert#habitats": "Desert", "Meadow#habitats": "Meadow", "rome#this": "rome",
        "places#Berlin": "Berlin", "Apollo_11": "Apollo 11", "by-sa/4.0/": "by-sa 4.0"}
    store.state("".join(f":x :link <{iri}> ." for iri in expected))
    statements = store.json("describe", EX + "x")["statements"]
    assert {each["value"].removeprefix(EX): each["label"] for each in statements} == expected


def test_a_catalogued_name_is_exact_either_way_round(store):
    store.state(""":twain foaf:name "Twain, Mark, 1835-1910" .
        :book dc:title "Mark Twain, Mark Twain" .""")
    assert store.answer("Mark Twain")["entity"]["label"] == "Twain, Mark, 1835-1910"


def test_a_lists_members_are_values_in_order(store):
    authors = ["Eyre", "Ames", "Cole", "Brook", "Dunn", *(f"Other{n}" for n in range(40))]
    store.state(f""":paper dc:title "Paper" ; :creator ({" ".join(map(json.dumps, authors))}) ;
        :editor (:bo [ :nick "Al" ]) . :bo rdfs:label "Bo" .""")
    for query in "Dunn", "Other39", "(creator:Ames)", "(editor:Bo)", "Al":
        assert store.found(query) == "paper", query
    assert [value for name, value in store.card("Paper") if name == "creator"] == authors[:5]
    table = store.run("search", "Paper", "--format", "csv", "--columns", "creator").stdout
    cell = list(csv.reader(table.splitlines()))[1][-1]
    assert cell.replace("|", " ").replace(";", " ").split() == authors


def test_parts_that_form_loops_end(store):
    store.state(""":x :list _:a ; :part _:c . _:a rdf:first "one" ; rdf:rest _:b .
        _:b rdf:first "two" ; rdf:rest _:b . _:c :next _:d . _:d :next _:c ; :word "three" .""")
    assert store.found("one two three") == "x"
    assert store.json("describe", EX + "x")["facts"]


def test_parts_that_point_at_their_owner(store):
    store.state(""":object a edm:ProvidedCHO ; dc:title "Tile" ; dc:description "Green." .
        wd:Q42 rdfs:label "Douglas Adams" . :essay schema:name "Essay" ; schema:about wd:Q42 .""")
    store.state(""":all edm:aggregatedCHO :object ; edm:dataProvider "Stove Museum" ;
            edm:isShownBy <http://pictures.example/tile.jpg> .
        <https://de.wikipedia.org/wiki/Douglas_Adams> a schema:Article ; schema:about wd:Q42 ;
            schema:name "Douglas Adams"@de .""", EX + "more")
    assert store.labels("Douglas Adams") == ["Douglas Adams"]
    assert store.found("essay") == "essay"
    [hit] = store.answer("stove museum")["hits"]
    assert (hit["label"], hit["description"], hit["image"]) == (
        "Tile", "Green.", "http://pictures.example/tile.jpg")
    assert store.card("Tile") == [("Provider", "Stove Museum")]
    store.run("delete", EX + "more")
    assert store.found("stove") == ""


def test_markup_stays_out_of_descriptions(store):
    store.state(':x dc:description "<p>Salt &amp; pepper</p>\\n  <p>Open</p>"^^rdf:XMLLiteral .')
    [hit] = store.answer("pepper")["hits"]
    assert hit["description"] == hit["snippet"] == "Salt & pepper Open"


def test_things_then_terms_and_deprecated_records(store):
    store.state(""":Stream a owl:Class ; rdfs:label "stream"@en, "Bach"@de .
        :old rdfs:label "Bach" ; owl:deprecated true .
        :brook rdfs:label "brook"@en, "Bach"@de ; :size 1, 2, 3 ; owl:deprecated false .
        :town rdfs:label "Bach"@en . :composer rdfs:label "Johann Sebastian Bach"@en .""")
    ranked = store.ranked("Bach")
    assert ranked[:3] == ["town", "brook", "composer"] and set(ranked[3:]) == {"Stream", "old"}
    pages = [store.hits("Bach", "--limit=1", f"--offset={n}")[0] for n in range(5)]
    assert pages == [EX + name for name in ranked]
    assert store.ranked("Bach", "--kind=term") == ["Stream"]
    assert store.ranked("Bach", "--lang=de")[0] == "brook"


def test_bookkeeping_stays_out_of_cards_and_neighbours(store):
    store.state(""":rome rdfs:label "Rome" ; :country :italy ; prov:wasAttributedTo :editor ;
            skos:changeNote [ :by :editor ; :said "typo" ] .
        :italy rdfs:label "Italy" . :editor rdfs:label "Editor" .""")
    assert store.card("Rome") == [("country", "Italy")]
    for related in (store.answer("Rome")["entity"], store.json("describe", EX + "rome")):
        assert [each["label"] for each in related["related"]] == ["Italy"]
    assert store.answer("Editor")["entity"]["related"] == []
    assert store.json("describe", EX + "editor")["related"] == []
    assert store.found("*", "--about", EX + "rome") == "italy"


def test_settings_add_a_model_and_rebuild_applies_it(store):
    store.state(""":ship :called :n1 ; :built :b1 . :n1 a :Designation ; :text "Endurance" .
        :b1 a :Building ; :yard "Framnaes" . :log :logOf :ship ; rdfs:label "Frozen in" .""")
    (store.data / "lodeseek.conf").write_text(f"""[query]\nprefixes = ex={EX}\n[model ships]
        part = ex:Designation {EX}Building\nattached = ^ex:logOf\nvalue = ex:text
        name = ex:called\ncreator = Built_by=ex:built/ex:yard\n""")
    assert store.found("*") == "b1 log n1 ship"
    assert "lodeseek rebuild" in store.run("search", "ship").stderr
    store.run("rebuild")
    assert store.labels("*") == store.labels("frozen") == ["Endurance"]
    assert store.card("Endurance") == [("Built by", "Framnaes")]
    store.run("check")
    assert not store.run("search", "ship").stderr

    (store.data / "lodeseek.conf").write_text("[model ships]\nfact = dc:extent\n")
    assert "lodeseek rebuild" in store.run("search", "ship").stderr
    store.run("rebuild")
    assert store.found("*") == "b1 log n1 ship" and not store.run("search", "ship").stderr


def test_a_store_that_starts_with_a_model_needs_no_rebuild(store):
    store.state(":x :size 1 .")
    (store.data / "lodeseek.conf").write_text("[model ships]\npart = dc:Hull\n")
    store.run("--store", "new", "load", "-", "--source", EX, stdin='<urn:a> <urn:b> "c" .')
    assert not store.run("--store", "new", "search", "c").stderr


def test_a_preferred_name_needs_no_model(store):
    store.state("""<118> :preferredNameForThePerson "Twain, Mark" ;
            :variantNameForThePerson "Clemens, Samuel" .
        <119> <http://purl.org/vocab/vann/preferredNamespacePrefix> "twain" .""")
    assert store.labels("Mark Twain") == store.labels("Clemens") == ["Twain, Mark"]
    assert store.labels("twain") == ["Twain, Mark", "119"]


@pytest.mark.parametrize("order", [1, -1])
def test_pictures_and_web_pages_are_parts_but_a_book_is_not(store, order):
    files = [
        """<vase> a crm:E22_Human-Made_Object ; rdfs:label "Vase" ;
            crm:P138i_has_representation <1.jpg>, <2.jpg> ;
            crm:P129i_is_subject_of <page>, <book> .""",
        """<1.jpg> a crm:E36_Visual_Item ; rdfs:label "Overall" . <2.jpg> a crm:E36_Visual_Item .
        <page> a crm:E33_Linguistic_Object ; rdfs:label "Homepage" .
        <book> a crm:E33_Linguistic_Object ; rdfs:label "Old glass" .""",
        '<1.jpg> dc:format "image/jpeg" . <page> dc:format "text/html" .']
    for number, turtle in enumerate(files[::order]):
        store.state(turtle, f"{EX}file{number}")
    assert store.found("*") == "book vase" and store.found("overall homepage") == "vase"
    store.run("check")


def test_an_accession_number_is_no_name(store):
    store.state("""<vase> rdfs:label "Vase" ; crm:P1_is_identified_by <vase/number> .
        <vase/number> rdfs:label "Number of the object" ; crm:P2_has_type aat:300312355 ;
            crm:P190_has_symbolic_content "x1982-357" .""")
    assert store.labels("*") == ["Vase"]
    assert store.card("Vase") == [("Accession number", "x1982-357")]


def test_the_kind_of_a_part_is_no_neighbour(store):
    store.state("""<vase> rdfs:label "Vase" ; crm:P2_has_type :glass ;
            crm:P67i_is_referred_to_by [ crm:P2_has_type :credit ] .
        :glass rdfs:label "Glassware" . :credit rdfs:label "Credit line" .""")
    related = store.json("describe", EX + "vase")["related"]
    assert [each["label"] for each in related] == ["Glassware"]


def test_the_date_of_an_acquisition_is_not_the_date_of_the_work(store):
    store.state("""<vase> rdfs:label "Vase" ;
            crm:P108i_was_produced_by [ crm:P4_has_time-span [ rdfs:label "1890" ] ] ;
            crm:P24i_changed_ownership_through [ crm:P4_has_time-span [ rdfs:label "1971" ] ] .
        <sale> rdfs:label "Sale" ; crm:P4_has_time-span [ rdfs:label "1971" ] .""")
    assert (store.found("(date:1890)"), store.found("(date:1971)")) == ("vase", "sale")


def test_cataloguing_codes_do_not_outrank_authors(store):
    store.state(""":changed rdfs:label "changed" . :editor rdfs:label "editor" .
        :volume rdfs:label "volume" . :mann rdfs:label "Mann" .""" + "".join(
        f"""<book{n}> rdfs:label "Book" ; bf:carrier :volume ;
            bf:adminMetadata [ bf:descriptionLevel :changed ] ;
            bf:contribution [ bf:role :editor {"; bf:agent :mann" * (n < 3)} ] ."""
        for n in range(20)))
    store.run("compact")
    assert store.ranked("*")[0] == "mann"


@pytest.mark.parametrize("line, cause", [
    ("part = nowhere:Thing", "a known prefix"), ("part = Thing", "a prefixed name"),
    ("name = dc:a/dc:b/dc:c", "one or two steps"), ("fact = dc:a[dc:b", "a closing ]")])
def test_a_bad_entry_is_named(store, line, cause):
    store.state(":x :size 1 .")
    (store.data / "lodeseek.conf").write_text(f"[model mine]\n{line}\n")
    refusal = store.refusal("*")
    assert "[model mine]" in refusal and cause in refusal
