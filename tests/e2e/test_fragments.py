"""Triple Pattern Fragments, against a plain scan of the loaded triples."""

import itertools
import random
import re
import urllib.parse

import pytest
import rdflib

from api import Api
from conftest import Lodeseek

HYDRA = "http://www.w3.org/ns/hydra/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
TERM = r'<[^>]*>|"(?:[^"\\]|\\.)*"(?:@[\w-]+|\^\^<[^>]*>)?'
LONG = "many words " * 400
LITERALS = [
    '""', '"!"', '"the"', '"The"', '"the"@en', '"the end"', '"ends"', '"say \\"when\\""',
    '"a\\nb"', '"a+b&c=d%20#e"', '"東京都"', '"Déjà vu"@fr', f'"1"^^<{XSD}int>', '"1"',
    f'"01"^^<{XSD}int>', f'"-0063-09-23"^^<{XSD}date>', f'"{LONG}a"', f'"{LONG}b"',
]
PROPERTIES = [f"<http://example.org/{name}>" for name in ("label", "p", "same1", "same2", "title")]
PROPERTIES += ["<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", f"<{HYDRA}next>"]
HUB = "<http://example.org/n5>"


def random_triples():
    chance = random.Random(3)
    nodes = [f"<http://example.org/n{n}{'#part' * (n % 7 == 3)}>" for n in range(400)]
    values = LITERALS + nodes[:12]
    triples = {
        (chance.choice(nodes), chance.choice(PROPERTIES), chance.choice(values))
        for _ in range(2500)
    }
    triples |= {(node, PROPERTIES[1], HUB) for node in nodes}
    for predicate in PROPERTIES[1:4]:
        triples |= {(HUB, predicate, value) for value in nodes + LITERALS}
        triples |= {(HUB, predicate, f'"text"@x-{n}') for n in range(300)}
    return sorted(triples)


def load(lodeseek, source, triples):
    lines = "".join(" ".join(triple) + " .\n" for triple in triples)
    lodeseek.run("load", "--force", "--source", source, "-", stdin=lines)


def explicit(term):
    """A term of N-Triples as a parameter."""
    if term.startswith("<"):
        return term[1:-1]
    return re.sub(r"\^\^<(.*)>$", r"^^\1", term).replace('\\"', '"').replace("\\n", "\n")


def address(api, pattern, **more):
    names = ("subject", "predicate", "object")
    given = {name: explicit(term) for name, term in zip(names, pattern) if term}
    return f"{api.url}/fragments?{urllib.parse.urlencode({**given, **more})}".rstrip("?")


def page(api, url):
    """Its triples, its count, and the next page."""
    status, _, body = api.request("GET", url.removeprefix(api.url), token=False)
    assert status == 200, body
    lines = [tuple(re.findall(TERM, line)) for line in body.decode().split("\n")[:-1]]
    about = {line[1][1:-1]: line[2] for line in lines if line[0] == f"<{url}>" and len(line) == 4}
    count = int(about["http://rdfs.org/ns/void#triples"].split('"')[1])
    return [line for line in lines if len(line) == 3], count, about.get(HYDRA + "next", "")[1:-1]


def rest(api, url):
    found = []
    while url:
        triples, count, url = page(api, url)
        assert count >= len(triples) and bool(count) == bool(triples)
        found += triples
    return found


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("fragments") / "data")
    triples = random_triples()
    load(lodeseek, "urn:x:gone", [(HUB, "<urn:x:gone>", "<urn:x:gone>"), *triples[::5]])
    load(lodeseek, "urn:x:a", triples[::2] + triples[1::4])
    load(lodeseek, "urn:x:b", triples[1::2])
    load(lodeseek, "urn:x:gone", triples[:1])
    with Api(lodeseek) as api:
        yield api, triples


def test_every_pattern_gives_each_match_once(served):
    api, triples = served
    chance = random.Random(5)
    seeds = chance.sample(triples, 15) + [(HUB, PROPERTIES[1], HUB)]
    seeds += [(HUB, "<urn:x:gone>", "<urn:x:gone>"), ("<urn:x:no>", PROPERTIES[0], '"the the"')]
    seeds += [(HUB, PROPERTIES[2], literal) for literal in LITERALS]
    patterns = {
        tuple(term if keep else None for term, keep in zip(seed, kept))
        for seed in seeds for kept in itertools.product((False, True), repeat=3)
    }
    for pattern in patterns:
        s, p, o = pattern
        expected = [t for t in triples if s in (None, t[0]) and p in (None, t[1])
                    and o in (None, t[2])]
        assert sorted(rest(api, address(api, pattern))) == expected, pattern


def test_other_spellings_of_terms(served):
    api, _ = served

    def count(**given):
        return page(api, address(api, (), **given))[1]

    assert count(object='"the"@EN') == count(object='"the"@en') > 0
    assert count(object=f'"the"^^{XSD}string') == count(object='"the"') > 0
    assert count(object=f'"1"^^<{XSD}int>') == count(object=f'"1"^^{XSD}int') > 0
    assert count(subject="?s", predicate="", object="_:o") == count() > 0
    assert count(subject='"the"') == count(predicate='"the"') == 0
    for name, value in (("object", '"open'), ("object", "bare"), ("page", "2")):
        assert api.get("/fragments", status=400, **{name: value})["detail"].startswith(name)


@pytest.mark.parametrize("syntax, kind", [
    ("turtle", "text/turtle"), ("nt", "application/n-triples"), ("xml", "application/rdf+xml"),
    ("json-ld", "application/ld+json"),
])
def test_other_syntaxes_have_the_data_and_the_form(served, syntax, kind):
    api, _ = served
    status, headers, body = api.fetch("/fragments", {"Accept": kind}, object='"the end"')
    graph = rdflib.Graph().parse(data=body, format=syntax)
    assert (status, headers.get_content_type()) == (200, kind)
    expected = rest(api, address(api, (None, None, '"the end"')))
    assert len(list(graph.triples((None, None, rdflib.Literal("the end"))))) == len(expected)
    template = next(graph.objects(None, rdflib.URIRef(HYDRA + "template")))
    assert str(template) == api.url + "/fragments{?subject,predicate,object}"


def test_a_triple_of_many_sources_comes_once_and_is_found_in_each(lodeseek, tmp_path):
    shared = [(HUB, PROPERTIES[1], f'"{LONG}a"'), (HUB, PROPERTIES[1], HUB)]
    (folder := tmp_path / "sources").mkdir()
    for n in range(700):
        triples = [*shared, (HUB, PROPERTIES[4], f'"{n}"')]
        (folder / f"{n:03}.nt").write_text("".join(" ".join(t) + " .\n" for t in triples))
    lodeseek.run("load", folder)
    with Api(lodeseek) as api:
        assert rest(api, address(api, (None, PROPERTIES[1], None))) == shared
        assert rest(api, address(api, (HUB, None, '"699"'))) == [(HUB, PROPERTIES[4], '"699"')]
    for n in (0, 300, 699):
        (asked := tmp_path / "asked.ttl").write_text(
            f'[] {PROPERTIES[4]} "{n}" ; {PROPERTIES[1]} {HUB}, "{LONG}a" .')
        [molecule] = lodeseek.json("evidence", asked)["molecules"]
        assert molecule["sources"] == [(folder / f"{n:03}.nt").as_uri()]
    counting = f"SELECT (COUNT(DISTINCT ?g) AS ?n) {{ GRAPH ?g {{ {HUB} ?p {HUB} }} }}"
    assert lodeseek.run("sparql", counting).stdout == "?n\n700\n"


def test_a_cursor_survives_changes_and_merges(lodeseek):
    triples = [(HUB, PROPERTIES[1], f"<urn:x:{n:04}>") for n in range(700)]
    load(lodeseek, "urn:x:a", triples)
    with Api(lodeseek) as api:
        first, _, following = page(api, address(api, (None, PROPERTIES[1], None)))
        assert first == triples[:250]
        load(lodeseek, "urn:x:a", triples[100:249] + triples[251:])
        load(lodeseek, "urn:x:b", [("<http://example.org/a>", PROPERTIES[1], HUB)])
        lodeseek.run("compact")
        assert rest(api, following) == triples[251:]


def test_blank_nodes_can_be_followed_in_any_store(lodeseek):
    lines = "".join(f'<urn:x:a> <urn:x:p> _:b{n} .\n_:b{n} <urn:x:q> "{n}" .\n' for n in range(300))
    lodeseek.run("load", "--store", "other", "--source", "urn:x:s", "-", stdin=lines)
    with Api(lodeseek) as api:
        assert rest(api, address(api, ())) == []
        links = rest(api, address(api, ("<urn:x:a>",), store="other"))
        assert len(links) == 300
        assert len(rest(api, address(api, (links[0][2],), store="other"))) == 1
        assert rest(api, address(api, (None, None, links[0][2]), store="other")) == links[:1]


def test_terms_that_strict_parsers_refuse_have_stand_ins(lodeseek):
    load(lodeseek, "urn:x:s", [
        ("<urn:x:a|b%20>", "<urn:x:^>", "<urn:lodeseek:escaped:x:y>"),
        ("<urn:x:c>", "<urn:x:p>", '"v"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString>'),
    ])
    with Api(lodeseek) as api:
        shown = rest(api, address(api, ()))
        assert shown[0][0] == "<urn:lodeseek:escaped:urn:x:a%7Cb%2520>"
        assert "#langString" not in shown[1][2]
        for triple in shown:
            assert rest(api, address(api, triple)) == [triple]
        assert rest(api, address(api, ("<urn:x:a|b%20>",))) == shown[:1]
