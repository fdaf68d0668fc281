"""Ages in clauses, sorts and facets agree."""

import pytest

from searching import Searcher

TODAY = "--as-of=2020-06-01"
YOUNGEST_FIRST = "baby toddler year event late early stored twice wikidata tree".split()


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("ages")).state("""
        :baby a :Being ; :age 9.25 . :toddler a :Being ; :age 9.5 .
        :year a :Being ; :birthYear 2000 .
        :event a :Being ; bio:birth [ dcterms:date "1995-01-01" ] .
        :late a :Being ; :birthDate "1990-05-01" ; :birthYear 1900 .
        :early a :Being ; :birthDate "1990-02-01" ;
            :parent [ :birthDate "1940-01-01" ; :deathDate "2000-01-01" ] .
        :stored a :Being ; :age 40 .
        :twice a :Being ; :birthDate "1970-01-01", "2015-01-01" .
        :wikidata a :Being ; wdt:P569 "1950-01-01T00:00:00Z"^^xsd:dateTime .
        :tree a :Being ; :age 3000 .
        :dead a :Being ; :birthDate "2001-01-01" ; :deathDate "2002-01-01" .
        :parent a :Being ; :child [ :birthDate "2010-01-01" ], [ :age 3 ] .""")


@pytest.mark.parametrize("sort, order", [("age", 1), ("-age", -1)])
def test_sorting_uses_every_kind_of_evidence(people, sort, order):
    hits = people.ranked("type:being", f"--sort={sort}", TODAY)
    assert hits[:10] == YOUNGEST_FIRST[::order]
    assert sorted(hits[10:]) == ["dead", "parent"]
    pages = [people.ranked("type:being", f"--sort={sort}", TODAY, f"--offset={n}")[0]
             for n in (3, 5, 11)]
    assert pages == [hits[3], hits[5], hits[11]]


def test_a_part_s_birth_and_death_are_its_own(people):
    assert people.found("age<15", TODAY) == "baby toddler"
    assert people.found("age=30", TODAY) == "early late"
    assert people.found("(child:(age<15))", TODAY) == "parent"


def test_each_decade_s_clause_finds_its_count(people):
    decades = people.answer("type:being", "--facets=age", TODAY)["facets"]["age"]
    assert decades[0]["count"] == 2
    for decade in decades:
        assert people.answer(decade["clause"], TODAY)["total"] == decade["count"]
