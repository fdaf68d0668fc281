"""Small stores for the tests of searching."""

from conftest import ROOT, Lodeseek

EX = "http://example.org/"
PREFIXES = f"""
@prefix : <{EX}> .
@prefix bio: <http://purl.org/vocab/bio/0.1/> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class Searcher(Lodeseek):
    def state(self, turtle, source=EX + "data"):
        """Makes these the statements of the source."""
        self.run("load", "-", "--source", source, "--force", stdin=PREFIXES + turtle)
        return self

    def answer(self, query, *options):
        return self.json("search", *options, "--", query)

    def ranked(self, query, *options):
        """The hits of the query as typed, without the example namespace."""
        iris = self.hits(query, "--relax=false", "--limit=1000", *options)
        return [iri.removeprefix(EX) for iri in iris]

    def found(self, query, *options):
        return " ".join(sorted(self.ranked(query, *options)))

    def refusal(self, query, *options):
        return self.run("search", *options, "--", query, status=2).stderr


def manual_store(folder):
    """The store that docs/queries.md describes."""
    store = Searcher(folder)
    store.run("load", ROOT / "docs" / "queries.ttl")
    return store
