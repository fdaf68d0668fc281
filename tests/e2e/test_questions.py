"""Plain words, read as clauses."""

import re

import pytest
from conftest import ROOT
from searching import EX, Searcher, manual_store

WORLD = """
@prefix wgs: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
:Poland a :Country ; rdfs:label "Poland" . :Germany a :Country ; rdfs:label "Germany" .
:Peru a :Country ; rdfs:label "Peru" . :Japan a :Country ; rdfs:label "Japan" .
:q1 a :City ; rdfs:label "Vienna" ; :population 1900000 .
:q2 a :City ; rdfs:label "Vienna, Virginia" ; :population 16000 .
:q3 rdfs:label "Princeton University" .
:Born a :Scientist, :Laureate ; rdfs:label "Max Born" ; :birthPlace :Germany ; :deathPlace :Peru .
:Curie a :Scientist, :Laureate ; rdfs:label "Marie Curie" ; :birthPlace :Poland ;
    :birthDate "1867-11-07"^^xsd:date ; :gender :female .
:Meitner a :Scientist ; rdfs:label "Lise Meitner" ; :birthPlace :q1 ;
    :birthDate "1878-11-07"^^xsd:date ; :gender :female .
:Pauli a :Scientist ; rdfs:label "Wolfgang Pauli" ; :birthPlace :q1 ; :employer :q3 ;
    :birthDate "1900-04-25"^^xsd:date .
:Smith a :Scientist ; rdfs:label "Ann Smith" ; :birthPlace :q2 ; :deathPlace :q1 .
:Yukawa a :Scientist ; rdfs:label "Hideki Yukawa" ; :citizenship :Japan .
:Austen a :Writer ; rdfs:label "Jane Austen" ; :birthPlace :Steventon .
:Emma a :Book ; rdfs:label "Emma" ; :author :Austen ; dcterms:issued "1815"^^xsd:gYear .
:Persuasion a :Book ; rdfs:label "Persuasion" ; :author :Austen ; dcterms:issued "1817"^^xsd:gYear .
:Life a :Book ; rdfs:label "A Life" ; :author :Meitner ; dcterms:subject :Austen ;
    dcterms:issued "1958"^^xsd:gYear .
:Road a :Book ; rdfs:label "On the Road" ; :author :Jack_Kerouac .
:Wind a :Film ; rdfs:label "Gone with the Wind" ; :director :Victor_Fleming .
:Who a :Band ; rdfs:label "The Who" ; :genre :Rock ; :hometown :London .
:Trio a :Band ; rdfs:label "Loop Trio" ; :genre :Jazz ; :hometown :Chicago .
:Five a :Band ; rdfs:label "Hot Five" ; :genre :Jazz ; :hometown :London .
:USA a :Song ; rdfs:label "Born in the U.S.A." . :Pinball a :Song ; :artist :Who .
:Rhine a :River ; rdfs:label "Rhine" ; :country :Germany ; :length 1230000 .
:Vistula a :River ; rdfs:label "Vistula" ; :country :Poland ; :length 1047000 .
:Huascaran a :Mountain ; :country :Peru ; :elevation 6768 .
:Misti a :Mountain ; :country :Peru ; :elevation 5822 .
:Zugspitze a :Mountain ; :country :Germany ; :elevation 2962 .
:sax rdfs:label "saxophone" . :alto rdfs:label "alto" ; skos:broader :sax .
:straight rdfs:label "straight alto" ; skos:broader :alto . :note rdfs:comment "sinds some" .
:Severan rdfs:label "Severan Dynasty" .
:Geta a :Emperor ; rdfs:label "Geta" ; :memberOf :Severan ; :startDate "0209"^^xsd:gYear .
:Nero a :Emperor ; :startDate "0054"^^xsd:gYear .
:Rome a :Mint ; rdfs:label "Rome" ; wgs:lat 41.9 ; wgs:long 12.5 .
:Ostia a :Mint ; :metal "Silver" ; wgs:lat 41.75 ; wgs:long 12.29 .
:Empire rdfs:label "Empire of Rome" . :Life dcterms:language "fr" .
:m rdfs:label "Mammals" . :Bear :group :m ; :habit :Hibernation . :Fox :group :m .
:a1 a :Award ; :category "Chemistry" ; dcterms:date "1911"^^xsd:gYear ; :recipient :Curie .
:a2 a :Award ; :category "Physics" ; dcterms:date "1954"^^xsd:gYear ; :recipient :Born .
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("world")).state(WORLD)


def names(answer):
    return [hit["iri"].removeprefix(EX) for hit in answer["hits"]]


def test_the_manual_s_questions(tmp_path):
    manual = manual_store(tmp_path)
    page = (ROOT / "docs" / "questions.md").read_text()
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \| (.*) \|$", page, re.M)
    assert len(rows) > 10
    for question, reading, hits in rows:
        answer = manual.answer(question, "--as-of=2015-01-01")
        assert answer.get("read_as") == reading
        assert "; ".join(hit["label"] for hit in answer["hits"]) == hits


LISTS = [
    ("laureates born in Poland", "Curie"),
    ("scientists born in Vienna", "Meitner Pauli"),
    ("scientists born in Viena", "Meitner Pauli"),
    ("who was born in Poland", "Curie"),
    ("Princeton scientists", "Pauli"),
    ("Japanese scientists", "Yukawa"),
    ("women born before 1870", "Curie"),
    ("jazz bands Chicago", "Trio"),
    ("bands not from London", "Trio"),
    ("songs by The Who", "Pinball"),
    ("films directed by Fleming", "Wind"),
    ("books by Austen", "Emma Persuasion"),
    ("books about Austen", "Life"),
    ("books by Austen (issued>1816)", "Persuasion"),
    ("books written by scientists born in Vienna", "Life"),
    ("Give me all books by Kerouac", "Road"),
    ("how many books did Austen write", "Emma Persuasion"),
    ("books from the 1950s", "Life"),
    ("books published between 1800 and 1816", "Emma"),
    ("emperors of the 3rd century", "Geta"),
    ("members of the Severan dynasty", "Geta"),
    ("kinds of saxophone", "alto straight"),
    ("rivers longer than 1,100 km", "Rhine"),
    ("cities with more than 1 million inhabitants", "q1"),
    ("mountains higher than 9000 m", ""),
    ("Which rivers flow through Germany?", "Rhine"),
    ("Which countries are connected by the Rhine?", "Germany"),
    ("scientists born in Poland or Germany", "Born Curie"),
    ("scientists born in Poland, Vienna or Germany", "Born Curie Meitner Pauli"),
    ("rivers and mountains in Germany", "Rhine Zugspitze"),
    ("rivers in Germany and Poland", "Rhine Vistula"),
    ("mountains over 6,000m", "Huascaran"),
    ("rock or jazz bands from London", "Five Who"),
    ("do you have anything by Austen?", "Emma Persuasion"),
    ("cities with 20000+ inhabitants", "q1"),
    ("books 1810-1816", "Emma"),
    ("scientists born 1878", "Meitner"),
    ("scientists born in November 1867", "Curie"),
    ("french books", "Life"),
    ("silver mints", "Ostia"),
    ("mints within 30km of Rome", "Ostia Rome"),
    ("mints less than 5 miles from Rome", "Rome"),
    ("which mammals hibernate", "Bear"),
    ("who won the chemistry prize in 1911", "Curie"),
    ("Welche Berge sind in Peru?", "Huascaran Misti"),
    ("les livres écrits par Austen", "Emma Persuasion"),
    ("libros de Kerouac", "Road"),
    ("boeken van Austen", "Emma Persuasion"),
    ("libri scritti da Austen", "Emma Persuasion"),
]


@pytest.mark.parametrize("question, hits", LISTS)
def test_a_reading_has_the_right_hits_also_by_itself(world, question, hits):
    answer = world.answer(question)
    assert " ".join(sorted(names(answer))) == hits, answer.get("read_as")
    assert world.answer(answer["read_as"], "--relax=false")["hits"] == answer["hits"]


def test_a_superlative_gives_a_sort(world):
    answer = world.answer("highest mountain in Peru")
    assert (names(answer), answer["sort"]) == (["Huascaran", "Misti"], "-elevation")
    assert world.answer(answer["read_as"], "--sort", answer["sort"])["hits"] == answer["hits"]
    assert names(world.answer("oldest scientist"))[0] == "Curie"
    own = world.answer("highest mountain in Peru", "--sort=elevation")
    assert names(own) == ["Misti", "Huascaran"] and "sort" not in own


@pytest.mark.parametrize("question, entity, values, hits", [
    ("birth date of Marie Curie", "Curie", ["1867-11-07"], ["Curie"]),
    ("When was Pauli born?", "Pauli", ["1900-04-25"], ["Pauli"]),
    ("where was Meitner born", "Meitner", [EX + "q1"], ["q1"]),
    ("who wrote Emma", "Emma", [EX + "Austen"], ["Austen"]),
    ("emma who wrote it", "Emma", [EX + "Austen"], ["Austen"]),
    ("Did Austen write Emma?", "Emma", [EX + "Austen"], ["Austen"]),
    ("Was Marie Curie born in Peru?", "Curie", [EX + "Poland"], ["Poland"]),
    ("Is Misti in Peru?", "Misti", [EX + "Peru"], ["Peru"]),
    ("Which house was Geta a member of?", "Geta", [EX + "Severan"], ["Severan"]),
    ("Emma's author", "Emma", [EX + "Austen"], ["Austen"]),
    ("who directed Gone with the Wind", "Wind", [EX + "Victor_Fleming"], ["Wind"]),
    ("how long is the Rhine", "Rhine", ["1230000"], ["Rhine"]),
    ("What is the population of Vienna?", "q1", ["1900000"], ["q1"]),
])
def test_a_fact_is_answered(world, question, entity, values, hits):
    answer = world.answer(question)
    assert answer["answer"]["entity"]["iri"] == EX + entity
    assert [each["value"] for each in answer["answer"]["values"]] == values
    assert names(answer) == names(world.answer(answer["read_as"])) == hits


@pytest.mark.parametrize("name, bearer", [
    ("Gone with the Wind", "Wind"), ("The Who", "Who"), ("Born in the U.S.A.", "USA"),
    ("with the Wind", "Wind"), ("Max Born", "Born"), ("On the Road book", "Road"),
])
def test_a_name_stays_a_name(world, name, bearer):
    for options in ([], ["--sort=label"], ["--limit=0"]):
        assert "read_as" not in world.answer(name, *options)
    assert names(world.answer(name))[0] == bearer


def test_no_word_is_dropped_in_silence(world):
    assert world.answer("Which rivers flow through Germany?")["left_out"] == "flow"
    assert world.answer("Was Marie Curie born in Peru?")["left_out"] == "Peru"
    assert world.answer("rivers in Germany or Japan")["left_out"] == "Japan"
    # Somebody died there, but nobody was born there.
    answer = world.answer("scientists born in Peru")
    assert "read_as" not in answer and answer["relaxed"] == "(any:scientists Peru)"


def test_best_matches_go_by_rare_words_and_by_links(world):
    answer = world.answer("Kerouac jazz book")
    assert names(answer)[0] == "Road"
    assert world.answer(answer["relaxed"])["hits"] == answer["hits"]
    assert sorted(names(world.answer("Kerouac jazz book (type:band)"))) == ["Five", "Trio"]


def test_sound_words_are_not_respelled_and_not_is_an_operator(world):
    assert "sinds" not in str(world.answer("kinds of tuba"))
    assert names(world.answer("rome NOT mint")) == ["Empire"]
    assert names(world.answer("rome AND mint")) == ["Rome"]
    assert world.found("(type:scientist) AND NOT (birthPlace:*)") == "Yukawa"
    assert "some" not in world.answer("rome sinds")["relaxed"]


def test_relax_false_takes_words_as_words(world):
    answer = world.answer("books by Austen", "--relax=false")
    assert not answer["hits"] and "read_as" not in answer


def test_the_command_and_a_table_show_the_reading(world):
    shown = world.run("search", "who wrote Emma").stdout
    assert "Read as: (^author:" in shown and "Answer: Emma, author: Jane Austen" in shown
    table = world.run("search", "--format=csv", "highest mountain")
    assert "Huascaran" in table.stdout.splitlines()[1] and "(elevation:*)" in table.stderr


def test_completions_offer_readings_and_have_hits(world):
    def completed(text):
        return world.json("suggest", "--", text)["suggestions"]

    reading, = completed("books by Aus")
    assert (reading["kind"], reading["query"]) == ("reading", "books by Jane Austen")
    assert reading["read_as"] == world.answer("books by Jane Austen")["read_as"]
    assert [each["query"] for each in completed("(type:book) E")] == ["(type:book) Emma"]
    for text in ["scientists born in Po", "(type:river) (country:G", "rome (type:", "Trio (g"]:
        assert completed(text)
        for each in completed(text):
            query = each["query"] + ("*)" if each["kind"] == "property" else "")
            assert world.answer(query)["total"] and "relaxed" not in world.answer(query), query


def test_long_and_odd_questions_end_quickly(world):
    for question in ["books by " * 100, "who " * 40, "oldest " * 30, "in 1e999 books under -5",
                     "books by (", "the 's of 's", 'books "by', "between 3 and", "not books not",
                     "or books or", "books or " * 15, "is is", "within 5 km of", "top 5",
                     "+ or more"]:
        world.answer(question)
        world.json("suggest", "--", question)


def test_a_surname_finds_its_most_prominent_bearer(tmp_path):
    fans = "".join(f":fan{n} :likes :Charles ." for n in range(50))
    store = Searcher(tmp_path / "data").state(fans + """
        :comic rdfs:label "Darwin (comics)" . :medal rdfs:label "Darwin Medal" .
        :Charles rdfs:label "Charles Robert Darwin" .""")
    assert store.ranked("darwin") == ["Charles", "comic", "medal"]
    assert names(store.answer("darwin", "--offset=1", "--limit=1", "--facts=false")) == ["comic"]
    store.state(':city rdfs:label "Darwin" .', EX + "more")
    assert store.ranked("darwin")[0] == "city"


def test_the_first_hits_go_by_how_their_names_hold_the_words(tmp_path):
    bare = "".join(f"<{EX}Fielding_({n})> a :Song ." for n in range(12))
    fans = "".join(f":fan{n} :likes :stem, :inside ." for n in range(50))
    store = Searcher(tmp_path / "data").state(bare + fans + """
        :stem rdfs:label "Fields" . :inside rdfs:label "Sir Fielding Hall" .
        :end rdfs:label "The Late Great Henry Fielding" .""")
    hits = names(store.answer("fielding", "--limit=20"))
    assert hits[:2] + hits[-1:] == ["end", "inside", "stem"] and len(hits) == 15
    assert names(store.answer("fielding", "--offset=10")) == hits[10:]


def test_a_slip_that_is_an_ending_in_some_language_finds_the_name_too(tmp_path):
    store = Searcher(tmp_path / "data").state("""
        :zeno rdfs:label "Zenó"@ca . :zenobia rdfs:label "Zenobia"@en .
        :coin rdfs:label "7 Taler"@de . :other rdfs:label "Tal"@sv .""")
    answer = store.answer("Zenoia")
    assert names(answer) == ["zenobia", "zeno"] and "zenobia" in answer["notes"][0]
    assert names(store.answer("Zenoia", "--lang=ca")) == ["zeno"]
    assert names(store.answer("7 Talor")) == ["coin"]


def test_a_slip_that_gives_a_real_word_still_finds_the_name(tmp_path):
    store = Searcher(tmp_path / "data").state(':a rdfs:label "Mark" . :b rdfs:label "Mars Polar" .')
    answer = store.answer("Mark Polar")
    assert (answer["relaxed"], names(answer)) == ("(any:Mark Polar mars)", ["b", "a"])


def test_a_numbered_name_with_its_class_is_no_question(tmp_path):
    store = Searcher(tmp_path / "data").state("""
        :a a :Item ; rdfs:label "Series (1904-1908) no. 18" .
        :b a :Item ; rdfs:label "Series (1904-1908) no. 19" .""")
    answer = store.answer("Series (1904-1908) no. 18 Item")
    assert names(answer) == ["a"] and "read_as" not in answer
