"""The quality report counts faults, and each count leads to its records."""

import pytest

from api import Api
from store_files import load_text

EX = "http://example.org/"
XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = f"""
@prefix o: <{EX}object/> . @prefix v: <http://vocabulary.example/ns#> . @prefix xsd: <{XSD}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix bf: <http://id.loc.gov/ontologies/bibframe/> .
"""
SOURCES = {
    "urn:vocabulary": """
        v:Vase a owl:Class . v:made a owl:DatatypeProperty . v:with a owl:ObjectProperty .
        v:size a owl:ObjectProperty; rdfs:seeAlso v:missing . skos:note a owl:AnnotationProperty .
    """,
    "urn:objects": f"""
        o:1 a v:Vase; rdfs:label "Krug"@de-AT; v:made "1961-11-"^^xsd:date, "x"^^xsd:date;
            v:with o:2, o:99, <{EX}images/1.jpg>, <http://thesaurus.example/id/2> .
        o:2 a v:Vase, v:Vaze; skos:altLabel "Not a name"; v:size [ v:hieght "1,5"^^xsd:decimal ] .
        o:3 a v:Vase; bf:title [ bf:mainTitle "Jug"@en ]; v:with <http://thesaurus.example/id/1> .
        o:4 v:made "1961-11-30"^^xsd:date; owl:sameAs o:98 .
        o:5 v:with o:1 .
        <http://thesaurus.example/id/1> rdfs:label "Clay"@mul .
    """,
    "urn:names": 'o:4 rdfs:label "Bowl"; v:made "x"^^xsd:date . v:Vaze rdfs:label "Vaze" .',
}


@pytest.fixture
def loaded(lodeseek):
    load_text(lodeseek, "urn:objects", PREFIXES + "o:99 v:made 'gone'^^xsd:date . o:1 v:with 1 .")
    for source, text in SOURCES.items():
        load_text(lodeseek, source, PREFIXES + text)
    return lodeseek


def short(iri):
    return iri.replace("#", "/").rsplit("/", 1)[-1]


def counts(report):
    return {
        it["check"]: (it["records"], {short(one["group"]): one["records"] for one in it["groups"]})
        for it in report["checks"]
    }


def test_each_check_finds_its_faults_and_no_others(loaded):
    report = loaded.json("quality", "--lang", "de")
    assert counts(report) == {
        "unnamed": (2, {"Vase": 1, "Vaze": 1, "none": 1}),
        "language": (2, {"Vase": 1, "none": 1}),
        "datatype": (3, {"made": 2, "hieght": 1}),
        "dangling": (2, {"with": 1, "sameAs": 1}),
        "undefined": (2, {"Vaze": 1, "hieght": 1}),
    }
    assert report["examined"] == 6
    assert report["namespaces"] == [EX + "object/"]
    assert report["vocabularies"] == ["http://vocabulary.example/ns#"]
    loaded.run("compact")
    assert loaded.json("quality", "--lang", "de") == report
    text = loaded.run("quality").stdout
    assert '"1961-11-"^^xsd:date' in text and "language" not in text


def test_a_source_answers_only_for_its_own_statements(loaded):
    found = counts(loaded.json("quality", "urn:names"))
    assert {check: records for check, (records, _) in found.items() if records} == {"datatype": 1}
    assert counts(loaded.json("quality", "urn:objects"))["datatype"][0] == 2


def test_the_own_namespace_can_be_given(loaded):
    own = "http://thesaurus.example/"
    listed = loaded.json("quality", "--namespace", own, "--check", "dangling")["records"]
    assert [it["faults"][0]["value"] for it in listed] == [own + "id/2"]


def test_each_count_leads_to_its_records(loaded):
    with Api(loaded) as api:
        api.get("/quality", token=False, status=401)
        for options in ({"lang": "de"}, {"source": "urn:objects"}):
            checks = api.get("/quality", **options)["checks"]
            for counted in checks + [group for check in checks for group in check["groups"]]:
                listed = api.get(counted["link"].removeprefix(api.url))
                assert listed["total"] == len(listed["records"]) == counted["records"] > 0
        whole = api.get("/quality", check="datatype")["records"]
        pages = [api.get("/quality", check="datatype", limit=1, offset=n) for n in range(4)]
        assert [record for page in pages for record in page["records"]] == whole
    assert [(short(it.get("part_of", it["iri"])), len(it["faults"])) for it in whole] == [
        ("2", 1), ("1", 2), ("4", 1)]
    assert f"part of {EX}object/2" in loaded.run("quality", "--check", "datatype").stdout


SPELLINGS = {
    "integer": (["-0", "+12", "9" * 120], ["1.0", "", "-", " 1", "1,000", "x" * 120]),
    "unsignedByte": (["255"], ["256", "-1"]),
    "decimal": ([".5", "5.", "9" * 50], ["1e3", ".", "28.85 "]),
    "double": (["1e3", "-INF", "NaN"], ["inf", "1,5", ""]),
    "boolean": (["true", "0"], ["True", "yes"]),
    "date": (["2024-02-29", "-0044-03-15Z", "-13798000000-01-01"], ["2023-02-29", "1961", ""]),
    "dateTime": (["2024-01-01T24:00:00"], ["2024-01-01", "2024-01-01 10:00:00"]),
    "dateTimeStamp": (["2024-01-01T10:00:00+01:00"], ["2024-01-01T10:00:00"]),
    "gYear": (["0961"], ["961", "01961", "1961-01-01T00:00:00"]),
    "gMonthDay": (["--02-29"], ["--02-30", "--04-31"]),
    "time": (["23:59:59.5Z"], ["23:59", "25:00:00"]),
    "duration": (["P1Y2M3DT4H5M6.7S", "-PT1M"], ["P", "PT", "P1YT", "011712"]),
    "hexBinary": (["", "0aFF"], ["0", "zz"]),
    "language": (["de-AT"], ["de_AT", "de\\n"]),
    "anyURI": (["any thing"], []),
    "datetime": ([], ["2024-01-01T10:00:00"]),
}


def test_values_are_judged_as_the_standard_does(lodeseek):
    lines = {
        (fit, f"urn:{name}:{fit}:{number}", f'"{text}"^^<{XSD}{name}>')
        for name, lists in SPELLINGS.items()
        for fit, texts in zip(("fits", "breaks"), lists)
        for number, text in enumerate(texts)
    }
    load_text(lodeseek, "urn:s", "".join(f"<{s}> <urn:p> {o} .\n" for _, s, o in lines))
    listed = lodeseek.json("quality", "--check", "datatype", "--limit", 100)["records"]
    assert {it["iri"] for it in listed} == {s for fit, s, _ in lines if fit == "breaks"}


def test_bad_requests_name_their_cause(lodeseek):
    load_text(lodeseek, "urn:s", "<urn:a> <urn:b> 1 .")
    for arguments, cause in [
        (["--check", "names"], "unnamed language"), (["--check", "language"], "needs lang"),
        (["--group", "none"], "need a check"), (["--lang", "?"], "language tag"),
        (["--limit", "100001"], "limit"),
    ]:
        assert cause in lodeseek.run("quality", *arguments, status=2).stderr
    assert "no source" in lodeseek.run("quality", "urn:other", status=1).stderr
