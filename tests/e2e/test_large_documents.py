"""A large JSON-LD document is read a slice at a time, and means what a small one does."""

import json

import pytest
from test_formats import read  # noqa: F401
from w3c_suites import without_labels

CONTEXT = {
    "@vocab": "a:",
    "list": {"@container": "@list"},
    "json": {"@type": "@json"},
    "of": {"@reverse": "a:has"},
    "link": {"@type": "@id"},
    "Scoped": {"@context": {"name": "a:scoped"}},
}
NODES = [{"@id": f"a:{i}", "name": ['"],\\', i], "knows": {"@id": "_:x"}} for i in range(8)]
SHAPES = {
    "array": [{"@context": CONTEXT} | node for node in NODES],
    "graph": {"@graph": NODES, "@context": CONTEXT},
    "named": [{"@context": CONTEXT, "@id": "a:g", "@graph": NODES}],
    "nested": {"@context": CONTEXT, "part": [{"part": {"part": [NODES, NODES[0]]}}, 1]},
    "values": {"@context": [CONTEXT] * 3, "@type": ["Scoped", "B"], "name": [1, 2], "link": ["x"]},
    "whole": {"@context": CONTEXT, "list": NODES, "json": {"k": NODES}, "of": NODES},
    "keywords": {"@context": CONTEXT, "@reverse": {"p": NODES}, "@included": NODES},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_size_does_not_change_the_meaning(read, shape):  # noqa: F811
    small = read(json.dumps(SHAPES[shape]), name="a.jsonld")
    padded = json.dumps(SHAPES[shape], separators=("," + " " * 30000, ":"))
    padded = padded.replace("[", "[" + " " * 300000) + " " * 600000
    large = read(padded, name="a.jsonld")
    assert large["quads"] == small["quads"] > 3
    assert without_labels(large["statements"]) == without_labels(small["statements"])


@pytest.mark.parametrize("ending", [",]}", "}}", ",{]}", "", ',"open', ",nul]}", "]}]"])
def test_a_late_fault_fails_it_and_names_the_line(read, ending):  # noqa: F811
    text = '{"@graph": [' + ",".join([f'\n{{"a:p": "{"x" * 1000}"}}'] * 999) + ending
    assert "line 1000" in read(text, name="a.jsonld", status=1)["error"]


def test_memory_is_not_many_times_the_text(lodeseek, tmp_path):
    nodes = ",".join(['{"@id":"a:s","a:p":[{"@id":"a:o"}]}'] * 200000)
    (tmp_path / "a.jsonld").write_text(f'{{"@id": "a:c", "a:member": [{nodes}]}}')
    (tmp_path / "conf").write_text("[import]\nparser_memory = 48M\n")
    assert lodeseek.json("load", tmp_path / "a.jsonld", "--config", tmp_path / "conf")["added"] == 2


def test_many_tags_that_need_no_end_are_not_nesting(read):  # noqa: F811
    assert read('<html><p property="a:p" content="x">' + "a<wbr><source>" * 15000)["quads"] == 1


def test_a_large_page_in_memory_that_is_in_proportion(lodeseek, tmp_path):
    """The default parser_memory is 32 times the default max_document."""
    row = '<tr class="row" itemscope itemid="a:s"><td itemprop="a:p">A<!-- -->B</td>\n'
    row += '<td><a href="/more">More</a></td><td>Some words about it</td></tr>\n'
    (tmp_path / "a.html").write_text("<html><table>" + row * ((4 << 20) // len(row)))
    (tmp_path / "conf").write_text("[import]\nparser_memory = 128M\n")
    lodeseek.run("load", tmp_path / "a.html", "--config", tmp_path / "conf")
    assert [line.split()[2] for line in lodeseek.export()] == ['"AB"']


def test_each_long_node_id_stays_one_node_of_its_own(read):  # noqa: F811
    """There are enough for short names to clash, and then to run out."""
    count = 5000
    nodes = "".join(
        f'<rdf:Description rdf:nodeID="N{number:032x}" e:{name}="{number}"/>'
        for name in "pq"
        for number in range(count)
    )
    text = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="e:">{nodes}'
    pairs = {(node, value) for node, _, value in read(text + "</rdf:RDF>")["statements"]}
    assert len(pairs) == len({node for node, _ in pairs}) == count
