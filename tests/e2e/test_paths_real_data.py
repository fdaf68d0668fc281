"""The roles on a museum, a library and a catalogue in one store, against rdflib."""

import csv
import io
import re
import zipfile
from collections import Counter

import pytest
import rdflib
from rdflib import RDF, RDFS, Namespace
from rdflib.namespace import DCTERMS

from searching import Searcher

CRM = Namespace("http://www.cidoc-crm.org/cidoc-crm/")
BF = Namespace("http://id.loc.gov/ontologies/bibframe/")
PG = Namespace("http://www.gutenberg.org/2009/pgterms/")
MADE, WHEN = CRM.P108i_was_produced_by, CRM["P4_has_time-span"]
BOOKS = 150


class Collections:
    def __init__(self, folder, heritage, gutenberg):
        museum = heritage / "amon-carter" / "consolidated_data.n3.zip"
        library = sorted((heritage / "bibframe").glob("*.rdf"))
        books = sorted(gutenberg.glob("*.rdf"))[:BOOKS]
        self.store = Searcher(folder / "data")
        self.store.run("load", museum, *library, *books)
        with zipfile.ZipFile(museum) as archive:
            lines = archive.read(archive.namelist()[0]).decode().splitlines()
        # rdflib is slow, so it gets only what the queries can reach.
        wanted = re.compile(r"/(production|artist/\d+>)")
        self.graph = rdflib.Graph().parse(
            data="\n".join(filter(wanted.search, lines)).replace("#date>", "#string>"), format="nt")
        for path in library + books:
            self.graph.parse(str(path), format="xml")

    def hits(self, query):
        return {row[0] for row in self.table(query)}

    def table(self, query, *options):
        text = self.store.run("search", "--format=csv", "--relax=false", *options, query).stdout
        return list(csv.reader(io.StringIO(text)))[1:]

    def having(self, path, test):
        return {str(subject) for subject, value in self.graph.subject_objects(path)
                if isinstance(subject, rdflib.URIRef) and test(str(value))}


@pytest.fixture(scope="module")
def all_three(tmp_path_factory, real_data):
    return Collections(tmp_path_factory.mktemp("roles"), real_data("heritage"),
                       real_data("gutenberg"))


CREATOR_NAMES = (MADE / CRM.P14_carried_out_by / RDFS.label | DCTERMS.creator / PG.name
                 | BF.contribution / BF.agent / RDFS.label
                 | BF.instanceOf / BF.contribution / BF.agent / RDFS.label)
DATES = (MADE / WHEN / (RDFS.label | CRM.P82a_begin_of_the_begin | CRM.P82b_end_of_the_end)
         | DCTERMS.issued | BF.provisionActivity / BF.date
         | ~BF.instanceOf / BF.provisionActivity / BF.date)


@pytest.mark.parametrize("name, first, last", [
    ("Remington", 1880, 1889), ("Obama", 2010, 2019), ("Hodgson", 2000, 2009)])
def test_one_query_suits_every_model(all_three, name, first, last):
    def is_within(date):
        date = date.removeprefix("ca. ")
        return re.fullmatch(r"\d{4}(-[01]\d-\d\d)?", date) and first <= int(date[:4]) <= last

    expected = (all_three.having(CREATOR_NAMES, lambda label: name in label)
                & all_three.having(DATES, is_within))
    assert expected and all_three.hits(f"(creator:{name}) (date:{first}..{last})") == expected


def test_a_cards_headings_are_names_for_queries(all_three):
    bronzes = all_three.store.answer(
        "(medium:bronze) (artist:Remington) (made:1909)", "--columns=credit line,artist/birthplace")
    assert "The Stampede" in [hit["label"] for hit in bronzes["hits"]]
    assert bronzes["understood"][2]["note"] == "Follows was produced by/has time-span."
    [born] = bronzes["hits"][0]["columns"]["artist/birthplace"]
    assert born.get("label", born["value"]) == "Canton, New York"


def test_artists_by_number_of_works(all_three):
    works = Counter(str(artist) for _, artist in
                    set(all_three.graph.subject_objects(MADE / CRM.P14_carried_out_by)))
    rows = all_three.table("(type:man-made object)", "--facets=creator", "--facet-limit=10000")
    assert {row[1]: int(row[3]) for row in rows} == works
    assert rows[0][2:4] == ["Edward S. Curtis", str(max(works.values()))]


def test_subjects_and_authors_of_books(all_three):
    subjects = Counter(str(text) for _, text in
                       set(all_three.graph.subject_objects(DCTERMS.subject / RDF.value)))
    rows = all_three.table("(type:ebook)", "--facets=subject", "--facet-limit=10000")
    assert {row[1]: int(row[3]) for row in rows} == subjects
    assert all_three.hits("(type:ebook) (creator/birthdate<1800)") == all_three.having(
        DCTERMS.creator / PG.birthdate, lambda year: int(year) < 1800)


def test_the_roles_facets_have_exact_clauses(all_three):
    store = all_three.store
    facets = store.answer("*", "--facets=creator,date,place,subject,identifier", "--limit=0")
    for values in facets["facets"].values():
        assert values
        for value in values[:3] + values[-3:]:
            kept = store.answer(value["clause"], "--count=exact", "--limit=0")
            assert kept["total"] == value["count"], value
