"""Questions whose likeliest reading is a wrong one: loosely typed values, and parts of names."""

import pytest
from searching import EX, Searcher

SHELF = """
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> .
:Dawn a :Movie ; :title "Dawn" ; :director "Ida Lupin" ; :star "Ida Lupin", "Bo Ray" ;
    :releaseYear "1974" ; :runtime 95 ; :genre :Horror ; :width "35 mm" .
:Noon a :Movie ; :title "Noon" ; :director "Ida Lupin" ; :star "Bo Ray" ;
    :releaseYear "1985" ; :runtime 200 ; :genre :Horror ; :width "8 mm" .
:Dusk a :Movie ; :title "Dusk" ; :director "Bo Ray" ; :star "Ida Lupin" ;
    :releaseYear "2012" ; :runtime 120 ; :genre :Comedy ; :width "70 mm" .
:Owls a :Band ; rdfs:label "Night Owls" ; :member :Ann .
:Ann a :Singer ; rdfs:label "Ann Reed" ; :birthDate "1990-01-01"^^xsd:date .
:Wren a :Singer ; rdfs:label "Jo Wren" ; :birthDate "1950-01-01"^^xsd:date .
:Hoot a :Album ; rdfs:label "Hoot" ; :artist :Owls ; :track :Brief, :Epic .
:Solo a :Album ; rdfs:label "Solo" ; :artist :Wren ; rdfs:comment "Ten songs." .
:Brief a :Song ; rdfs:label "Brief" ; :duration 50 ; rdfs:comment "The longest wait, a slow tune." .
:Epic a :Song ; rdfs:label "Epic" ; :duration 700 .
:Long a :River ; :length 3500 . :Short a :River ; :length 400 .
:Museum a :Museum ; rdfs:label "MIT Museum" ; :location :Cambridge .
:School a :School ; rdfs:label "Yale School of Art" ; :foundingYear 1869 .
:u1 a :University ; rdfs:label "Yale University" ; :location :New_Haven .
:Known a :Person ; rdfs:label "Carl Stone" .
:Cousin a :Person ; rdfs:label "Tim Stone" ; :birthDate "1960-01-01"^^xsd:date .
:Town a :City ; rdfs:label "Port Reed" .
:Desk a :Company ; :sector :IT . :Farm a :Company ; :sector :Food .
:Painter a crm:E21_Person ; rdfs:label "Eva Holm" ; crm:P98i_was_born [
    a crm:E67_Birth ; crm:P4_has_time-span [ a crm:E52_Time-Span ; rdfs:label "May 4, 1861" ] ] .
:Echo a :Song ; rdfs:label "Hey, Hey, Hey" ; rdfs:comment "One of many tunes from that year." .
"""
FANS = "".join(f":fan{n} :likes :u1, :Known, :Town ." for n in range(60))
NAMESAKES = "".join(f':hey{n} a :Song ; rdfs:label "Hey song" ; :sample :hey0 .' for n in range(12))


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("shelf")).state(SHELF + FANS + NAMESAKES)


def names(answer):
    return [hit["iri"].removeprefix(EX) for hit in answer["hits"]]


@pytest.mark.parametrize("question, hits", [
    ("horror movies from the 1980s", "Noon"),
    ("70s films", "Dawn"),
    ("movies from the seventies", "Dawn"),
    ("movies of the 10s", "Dusk"),
    ("singers in their 20s", "Ann"),
    ("movies longer than 3 hours", "Noon"),
    ("movies under 100 minutes", "Dawn"),
    ("songs longer than 10 minutes", "Epic"),
    ("rivers longer than 3000 km", "Long"),
    ("songs by Night Owls", "Brief Epic"),
    ("how many movies did Lupin direct", "Dawn Noon"),
    ("Which movies did Ida Lupin direct and star in?", "Dawn"),
    ("movies starring and directed by Ida Lupin", "Dawn"),
    ("who is in Night Owls", "Ann"),
    ("who starred in Noon", "Noon"),
    ("IT companies", "Desk"),
    ("slow tune songs by Night Owls", "Brief"),
    ("Filme von Lupin", "Dawn Noon"),
    ("films réalisés par Ray", "Dusk"),
    ("nummers van Night Owls", "Brief Epic"),
])
def test_a_reading_has_the_right_hits_and_is_not_read_anew(shelf, question, hits):
    answer = shelf.answer(question, "--as-of=2015-01-01")
    assert " ".join(sorted(names(answer))) == hits, answer.get("read_as")
    again = shelf.answer(answer["read_as"], "--as-of=2015-01-01")
    assert again["hits"] == answer["hits"] and "read_as" not in again


def test_a_superlative_sorts_only_by_numbers_and_years(shelf):
    assert names(shelf.answer("oldest horror")) == ["Dawn", "Noon"]
    assert names(shelf.answer("longest song by Night Owls")) == ["Epic", "Brief"]
    answer = shelf.answer("widest movies by Lupin")
    assert "sort" not in answer and answer["left_out"] == "widest"


def test_a_class_is_not_taken_for_a_word_in_a_text(shelf):
    assert "read_as" not in shelf.answer("songs by Jo Wren")


@pytest.mark.parametrize("question",
                         ["where is MIT", "when was Yale founded", "when was Stone born"])
def test_a_part_of_a_name_gives_no_fact_of_a_lesser_bearer(shelf, question):
    assert "answer" not in shelf.answer(question)


@pytest.mark.parametrize("question, meant", [
    ("where is Yale", "Yale University"), ("when was Reed born", "Ann Reed"),
])
def test_a_note_says_who_a_part_of_a_name_was_taken_for(shelf, question, meant):
    answer = shelf.answer(question)
    assert answer["answer"]["entity"]["label"] == meant and meant in answer["notes"][0]


def test_a_fact_at_the_end_of_a_path_has_its_card_s_heading(shelf):
    answer = shelf.answer("when was Eva Holm born")
    assert answer["read_as"].endswith("(born:*)") and not answer.get("notes")
    assert answer["answer"]["property"]["label"] == "born"
    assert [each["value"] for each in answer["answer"]["values"]] == ["May 4, 1861"]


def test_a_name_that_repeats_a_word_is_found_with_its_class(shelf):
    assert names(shelf.answer("Hey, Hey, Hey Song"))[0] == "Echo"


def test_a_question_is_completed_with_a_whole_name(shelf):
    offered = shelf.json("suggest", "--", "songs by Ni")["suggestions"]
    assert [each["query"] for each in offered] == ["songs by Night Owls"]
