"""The SPARQL engine itself: exact values, limits, scopes, and stores of many segments."""

import json
import random
import re

import pytest

from api import Api
from conftest import Lodeseek
from random_sparql import NODES, PREFIXES, Writer
from services import Up
from sparql_results import TYPES, XSD, Endpoint, Refused
from test_sparql_oxigraph import SEEDS, compare

EX = "http://example.org/"
WKT = "<http://www.opengis.net/ont/geosparql#wktLiteral>"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("engine") / "data")
    data = "".join(f"<{EX}n{n}> <{EX}next> <{EX}n{n + 1}> .\n" for n in range(2000))
    data += f'<{EX}a> <{EX}size> "01"^^<{XSD}integer> .\n<{EX}b> <{EX}size> "1"^^<{XSD}integer> .\n'
    lodeseek.run("load", "--source", EX, "-", stdin=data)
    with Api(lodeseek) as api:
        yield Endpoint(api)


def column(endpoint, query):
    """The text of the one variable, ?x, in each result."""
    reply = json.loads(endpoint.send("query", PREFIXES + query, TYPES["json"])[1])
    return [row["x"]["value"] if row else "" for row in reply["results"]["bindings"]]


def rows(endpoint, query):
    return endpoint.query(PREFIXES + query)


@pytest.mark.parametrize("expression, value", [
    ("0.1 + 0.2", "0.3"),
    ("1 / 3", "0.333333333333333333"),
    ("1 / 4 / 1000000000000000000000", "0.00000000000000000000025"),
    ("12345678901234567890 * 1000000001", "12345678913580246791234567890"),
    ("99999999999999999999999999999999999999 + 1", ""),
    ("9007199254740993 > 9007199254740992", "true"),
    ("99999999999999999999999999999999999999 > 0.5", "true"),
    ("999999999999999999 + 1", "1000000000000000000"),
    ("1 / 0", ""),
    ("-1e0 / 0", "-INF"),
    ("0.1e0 + 0.2e0", "3.0000000000000004E-1"),
    ("ROUND(-2.5)", "-2"),
    ("xsd:decimal(1.1e-7)", "0.00000011"),
    ("xsd:integer(-2.9e0)", "-2"),
    ("xsd:byte(200)", ""),
    ("xsd:date('2020-02-29T23:00:00-05:00'^^xsd:dateTime)", "2020-02-29-05:00"),
    ("xsd:date('2021-02-29')", ""),
    ("'1999-12-31T24:00:00Z'^^xsd:dateTime = '2000-01-01T01:00:00+01:00'^^xsd:dateTime", "true"),
    ("YEAR('-0044'^^xsd:gYear)", "-44"),
    ("'1951-01-01T00:00:00+02:00'^^xsd:date < '1952-01-01'^^xsd:date", "true"),
    ("STRLEN('東京 🗼 naïve café')", "15"),
    ("SUBSTR('東京タワー', 0, 3)", "東京"),
    ("UCASE('straße')", "STRASSE"),
    ("REGEX('ÉTÉ', '^\\\\w+é$', 'i')", "true"),
    ("REGEX('a', '(')", ""),
    ("REGEX('', '')", "true"),
    (r"REGEX('हिन्दी', '^\\w+$') && !REGEX('हिन्दी', '\\W')", "true"),
    ("REPLACE('education', '[a-z-[aeiou-[u]]]+', '_')", "e_a_io_"),
    (r"REPLACE('1a-b c', '\\i\\c*', '_')", "1_ _"),
    (r"REPLACE('1a-b c', '[\\C1]', '_')", "_a-b_c"),
    (r"REPLACE('aβ!', '\\p{IsGreek}|[^a\\P{IsBasicLatin}]', '_')", "a__"),
    (r"REGEX('a', '\\p{IsNothing}')", ""),
    (r"REGEX('a b', '^a \\ s b$', 'x')", "true"),
    pytest.param(f"REPLACE('{'ab' * 300}c', '(ab)+', '$1')", "abc", id="a long text"),
    ("REPLACE('abc', 'x*', '-')", ""),
    ("REPLACE('abab', '(a)(b)', '$2$1$3')", "baba"),
    (f"ROUND(geof:distance('POINT(2.3522 48.8566)'^^{WKT}, 'Point(-0.1278 51.5074)'^^{WKT},"
     " uom:metre) / 1000)", "3.44E2"),
])
def test_values_are_exact(endpoint, expression, value):
    assert column(endpoint, f"SELECT ({expression} AS ?x) {{}}") == [value]


def test_literals_keep_their_spelling(endpoint):
    assert column(endpoint, "SELECT (COUNT(DISTINCT ?n) AS ?x) { ?s :size ?n }") == ["2"]
    assert column(endpoint, "SELECT (STR(?s) AS ?x) { ?s :size 01 }") == [EX + "a"]
    assert column(endpoint, "SELECT (COUNT(*) AS ?x) { ?s :size ?n FILTER (?n = 1) }") == ["2"]
    pairs = "?s :size ?n . ?t :size ?m FILTER (?n = ?m)"
    assert column(endpoint, f"SELECT (COUNT(*) AS ?x) {{ {pairs} }}") == ["4"]


def test_a_long_path_is_followed_to_its_end(endpoint):
    assert column(endpoint, "SELECT (COUNT(*) AS ?x) { :n0 :next* ?o }") == ["2001"]
    assert column(endpoint, "SELECT (COUNT(*) AS ?x) { ?s :next+ :n1500 }") == ["1500"]


def test_counting_does_not_list_the_solutions(endpoint):
    product = " ".join(f"?s{n} :next ?o{n} ." for n in range(5))
    assert column(endpoint, f"SELECT (COUNT(*) AS ?x) {{ {product} }}") == [str(2000**5)]
    assert len(rows(endpoint, f"SELECT * {{ ?a :size ?b FILTER EXISTS {{ {product} }} }}")) == 2
    with pytest.raises(Refused, match="too many solutions to count"):
        rows(endpoint, f"SELECT (COUNT(*) AS ?x) {{ {product} ?a :next ?b }}")


@pytest.mark.parametrize("query, words", [
    ("SELECT * {\n  ?s ?p }", 'line 3, column 9: expected an object, but found "}"'),
    ("SELECT * { ?s nope:p ?o }", 'column 15: the prefix "nope:" is not declared'),
    ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", r"column 8: \?s must be in GROUP BY"),
    ("SELECT (:f(1) AS ?x) {}", "there is no function <http://example.org/f>"),
    ("ASK { FILTER EXISTS { SERVICE SILENT :x {} } }", "SERVICE is not supported"),
    ("ASK " + "{" * 5000, "nested over 128 deep"),
    ("ASK { FILTER " + "(" * 5000, "nested over 128 deep"),
    ("ASK { ?s " + "(" * 5000, "nested over 128 deep"),
    ("ASK { ?s ?p " + "[ ?p " * 5000, "nested over 128 deep"),
    ("ASK { ?s ?p " + "<<( ?s ?p " * 5000, "nested over 128 deep"),
    ("ASK { FILTER (1" + " + 1" * 5000 + ") }", "over 512 operators"),
    ("ASK { " + "?s ?p ?o . " * 5000 + "}", "at most 2000 patterns"),
    ("ASK { " + "FILTER (1) " * 5000 + "}", "at most 1000 patterns and filters in a row"),
    ("ASK { ?s :p " + "[], " * 5000 + "1 }", "at most 768 variables"),
    (f"ASK {{ FILTER REGEX('{'a' * 60}!b', '^(a+)+b') }}", "takes too many steps"),
    (f"ASK {{ FILTER REGEX('a', '{'a|b' * 30000}') }}", "expression is too large"),
], ids=lambda text: text[:24])
def test_refusals(endpoint, query, words):
    with pytest.raises(Refused) as refusal:
        rows(endpoint, query)
    assert re.search(words, refusal.value.detail)


@pytest.mark.parametrize("group", [
    "?a :size ?b . " * 950,
    "?a :size ?b " + "FILTER (?b) " * 950,
    "?a :size ?b " + "OPTIONAL { ?a :size ?b " * 120 + "}" * 120,
    "?a :size ?b " + "FILTER EXISTS { ?a :size ?b " * 120 + "}" * 120,
    "?a :size ?b " + "{ SELECT * { ?a :size ?b " * 60 + "} }" * 60,
    "?a :size ?b " + "FILTER (?b) " * 950 + "FILTER (?b" + " + 1" * 500 + ")",
], ids=range(6))
def test_the_largest_queries_run(endpoint, group):
    assert len(rows(endpoint, f"SELECT ?a {{ {group} }}")) == 2


class ScopeWriter(Writer):
    """Groups need not start with a triple, so filters and OPTIONAL meet unbound variables."""

    def group(self, depth):
        makers = [lambda: self.part(depth)] * 3 + [lambda: f"FILTER ({self.condition(0)})"]
        makers += [lambda: self.group(depth - 1)] if depth else []
        return f"{{ {' '.join(self.one_of(*makers) for _ in range(self.randrange(1, 4)))} }}"

    def part(self, depth):
        return self.triple_pattern() if self.random() < 0.3 else super().part(depth)


@pytest.mark.parametrize("seed", SEEDS)
def test_groups_keep_their_own_scope(lodeseek, tmp_path, seed):
    writer = ScopeWriter(seed)
    writer.graphs = ["<urn:graph:0>", "<urn:graph:1>"]
    quads = "".join(f"{writer.triple()} {writer.choice(writer.graphs)} .\n" for _ in range(70))
    lodeseek.run("load", "--source", NODES[0][1:-1], "-", stdin=quads)
    # Oxigraph gives no count at all for a group that it can tell is empty.
    queries = [query for query in (writer.query() for _ in range(300)) if "AS ?m)" not in query]
    with Api(lodeseek) as api:
        assert compare(api, tmp_path, quads, queries) > 40


def source_of(chance, number):
    """Subjects overlap between sources, and one is a hub that spans blocks and batches."""
    def node():
        return f"<{EX}{chance.choice('abc')}/{chance.randrange(700)}>"

    lines = [f"<{EX}hub> <{EX}link> {node()}" for _ in range(500)]
    for _ in range(1500):
        long = "long " * 25 * (chance.random() < 0.1)
        lines += [f"{node()} <{EX}link> {node()}",
                  f'{node()} <{EX}name> "{long}name {chance.randrange(2500)}"',
                  f'{node()} <{EX}size> "{chance.randrange(50)}"^^<{XSD}integer>']
    lines += [f"{node()} <{EX}rare> {node()}" for _ in range(20)]
    lines += [f"_:b{number}x{n} <{EX}rare> {node()}" for n in range(5)]
    return "".join(f"{line} <{EX}source{number}> .\n" for line in lines)


COUNTED = [
    "?s ?p ?o", "?s ?p ?o FILTER isLiteral(?o)", "?s ?p ?o FILTER isBlank(?s)", "?s :name ?o",
    "?s :link ?o . ?o :name ?n", "?s :link ?o . ?x :link ?o", "?s :name ?n . ?x :name ?n",
    "?s :link ?o . ?o :link ?s", "?s :size 7 ; :name ?n", "?s :name 'name 7'", "?s ?p 'name 8'",
    "?s ?p :b\\/5", ":hub :link ?o . ?o :size ?n", "?s :name ?n FILTER CONTAINS(?n, 'long')",
    "?s :name ?n OPTIONAL { ?s :link ?o . ?o :size ?m FILTER (?m > 40) }",
    "?s :link ?o MINUS { ?o :size 3 }", "?s :link ?o FILTER EXISTS { ?s :rare ?r }",
    "{ ?s :size ?n } UNION { ?s :name ?n } ?s :link ?o", "?s :rare/:link? ?o", ":hub :link+ ?o",
    f"?s :link ?o FILTER STRSTARTS(STR(?s), '{EX}b/1')", "GRAPH :source1 { ?s :link ?o }",
    "GRAPH ?g { ?s :size ?n ; :name ?m }", "?s :name ?n FILTER (?n IN ('name 7', 'name 9'))",
    "?s :size ?n ; :link ?o . ?t :size ?n ; :rare ?r",
    "?s :rare ?a . ?a :size ?n . ?t :size ?n ; :rare ?r",
    "?s :rare ?a . ?a ?p ?x . ?t ?p ?y FILTER (?x = ?y)",
    "?s :name ?n { SELECT ?s (MAX(?m) AS ?most) { ?s :size ?m } GROUP BY ?s }",
]
LARGE_QUERIES = [f"SELECT (COUNT(*) AS ?count) {{ {group} }}" for group in COUNTED] + [
    "SELECT ?o { :a\\/1 :name ?o }",
    *(f"SELECT (COUNT(DISTINCT ?{place}) AS ?n) {{ ?s ?p ?o }}" for place in "spo"),
    "SELECT ?p (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p",
    "SELECT ?o (COUNT(*) AS ?n) { ?s :name ?o } GROUP BY ?o",
    "SELECT ?n (MIN(?s) AS ?first) (MAX(?s) AS ?last) { ?s :size ?n } GROUP BY ?n",
    "SELECT (SUM(?n) AS ?sum) (AVG(?n) AS ?mean) { ?s :size ?n ; :link ?o }",
    "SELECT ?s ?o { ?s :name ?o } ORDER BY DESC(?o) ?s OFFSET 1 LIMIT 7",
    "SELECT ?s ?o { ?s :link ?o } ORDER BY ?o DESC(?s) OFFSET 1 LIMIT 7",
    "SELECT DISTINCT ?s FROM :source0 FROM :source1 { ?s :name ?o }",
    "SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }",
    "SELECT DISTINCT (UCASE(?o) AS ?x) { ?s :name ?o }",
]


def test_many_segments_before_and_after_a_change(lodeseek, tmp_path):
    """The second round of queries finds the indexes that the first one caused to be cached."""
    chance, sources = random.Random(1), {}
    queries = [PREFIXES + query for query in LARGE_QUERIES]

    def load(number):
        sources[number] = source_of(chance, number)
        lodeseek.run("load", "--force", "--source", f"{EX}source{number}", "-",
                     stdin=sources[number])

    load(0)
    load(1)
    with Api(lodeseek) as api:
        compare(api, tmp_path, "".join(sources.values()), queries * 2)
        load(0)
        sources[2] = f"<{EX}a/1> <{EX}name> \"name 7\" <{EX}source2> .\n"
        lodeseek.run("load", "--source", f"{EX}source2", "-", stdin=sources[2])
        assert compare(api, tmp_path, "".join(sources.values()), queries * 2) == 2 * len(queries)


def test_little_memory_gives_the_same_answer_or_an_error(lodeseek):
    """No index of this property fits in the cache, so every query reads the segment."""
    names = [f"{'long ' * 25 * (n % 50 == 0)}name {n % 40000}" for n in range(60000)]
    data = "".join(f'<{EX}n{n}> <{EX}name> "{name}" .\n' for n, name in enumerate(names))
    lodeseek.run("load", "--source", EX, "-", stdin=data)
    with Up(lodeseek, settings="[server]\nmemory = 8M\n") as up:
        endpoint = Endpoint(up)
        for _ in range(3):
            total = column(endpoint, "SELECT (SUM(STRLEN(?o)) AS ?x) { ?s :name ?o }")
            assert total == [str(sum(map(len, names)))]
        copies = "SELECT (CONCAT(STR(?s), ?o, ?o) AS ?x) { ?s :name ?o }"
        assert len(column(endpoint, copies)) == len(names)
        with pytest.raises(Refused, match="needs more than 4 MiB"):
            column(endpoint, copies + " ORDER BY ?x")
