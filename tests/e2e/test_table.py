"""Search results as CSV and JSON Lines."""

import csv
import io
import json
import signal

import pytest

from api import Api
from conftest import Lodeseek

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\u00a0=1", "＝1", "-"]
PLAIN = ["-63", "-1.5e3", "a=1", 'say "x", then;\ny', "Zürich"]
TOWERS = 2500


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("table") / "data")
    lines = ['@prefix : <http://example.org/>. :dubai :label "Dubai".']
    lines += [f':t{n} a :Tower; :label "Tower {n}"; :floorCount {n}.' for n in range(TOWERS)]
    lines.append(':t7 :city :dubai, :Abu_Dhabi; :floors 7; :site [ :height "5"@en ].')
    for n, cell in enumerate(FORMULAS + PLAIN):
        quoted = json.dumps(cell, ensure_ascii=False)
        lines.append(f":c{n} a :Cell; :order {n}; :label {quoted}; :note {quoted}.")
    lodeseek.run("load", "--source", "urn:x:s", "-", stdin="\n".join(lines))
    with Api(lodeseek) as api:
        yield lodeseek, api


def rows(api, query, **parameters):
    status, headers, body = api.fetch("/search", q=query, format="csv", **parameters)
    assert (status, headers.get_content_type(), body[0]) == (200, "text/csv", "\ufeff"), body
    return list(csv.reader(io.StringIO(body[1:], newline="")))


def test_every_match_comes_in_the_order_of_the_hits(served):
    _, api = served
    table = rows(api, "type:tower", columns="floors", sort="-floors")
    assert table[0] == ["iri", "label", "floors"]
    assert [row[2] for row in table[1:]] == [str(n) for n in reversed(range(TOWERS))]
    ranked = [row[0] for row in rows(api, "tower")[1:]]
    assert len(ranked) == TOWERS and ranked[:1000] == api.hits("tower", limit=1000)
    assert [row[0] for row in rows(api, "tower", offset=990, limit=1200)[1:]] == ranked[990:2190]
    assert rows(api, "tower", offset=10**9) == rows(api, "floors<0") == [["iri", "label"]]


def test_columns_hold_labels_and_the_values_of_parts(served):
    lodeseek, api = served
    columns = "label, city,<http://example.org/height>,type,city"
    assert rows(api, "floors=7", columns=columns) == [
        ["iri", "label", "city", "<http://example.org/height>", "type"],
        ["http://example.org/t7", "Tower 7", "Abu Dhabi | Dubai", "5", "Tower"],
    ]
    body = api.fetch("/search", q="floors=7", format="jsonl", columns="city,height,note")[2]
    assert json.loads(body) == {
        "iri": "http://example.org/t7", "label": "Tower 7", "columns": {
            "city": [{"value": "http://example.org/Abu_Dhabi", "label": "Abu Dhabi"},
                     {"value": "http://example.org/dubai", "label": "Dubai"}],
            "height": [{"value": "5", "language": "en"}],
            "note": [],
        }}
    options = ["--columns", "city,height,note", "--format", "jsonl"]
    assert lodeseek.run("search", "floors=7", *options).stdout == body
    assert lodeseek.run("search", "tower", *options).stdout.count("\n") == TOWERS


def test_a_cell_never_becomes_a_formula(served):
    _, api = served
    expected = ["'" + cell for cell in FORMULAS] + PLAIN
    table = rows(api, "type:cell", columns="note", sort="order")[1:]
    assert [row[1] for row in table] == [row[2] for row in table] == expected
    assert rows(api, "type:cell", columns="=note")[0][2] == "'=note"


def test_a_relaxed_table_says_so(served):
    lodeseek, api = served
    assert api.fetch("/search", q="dubia", format="csv")[1]["Relaxed-Query"] == "dubai"
    assert "dubai" in lodeseek.run("search", "dubia", "--format", "csv").stderr
    assert rows(api, "dubia", relax="false") == [["iri", "label"]]


def test_mistakes_are_named(served):
    _, api = served
    for parameters, cause in [
        ({"format": "csv", "columns": "flors"}, "flors"),
        ({"format": "xls"}, "format"),
        ({"columns": "flors"}, "flors"),
        ({"format": "csv", "columns": ",".join("floors" + "." * n for n in range(65))}, "64"),
    ]:
        assert cause in api.get("/search", status=400, q="tower", **parameters)["detail"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_table_that_is_cut_short_never_looks_whole(lodeseek, how):
    text = "".join(f'<urn:e{n}> <urn:name> "row"; <urn:note> "{n:08000}" .\n' for n in range(2000))
    lodeseek.run("load", "--source", "urn:x:s", "-", stdin=text)
    request = b"GET /search?q=row&format=csv&columns=note HTTP/1.0\r\n\r\n"
    with Api(lodeseek) as api:
        with api.connect(request) as client, client.makefile("rb") as reply:
            assert reply.read().count(b",row,") == 2000
        with api.connect(request) as client, client.makefile("rb") as reply:
            assert b" 200 " in reply.readline()
            assert reply.read(4096)
            api.kill("searchd", how)
            with pytest.raises(ConnectionResetError):
                reply.read()
