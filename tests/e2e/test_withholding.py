"""What is withheld leaves the store at once, and no writer brings it back."""

import ctypes
import fcntl
import json
import os
import random
import re
import signal
import subprocess
import urllib.parse

import pytest

from api import Api
from conftest import Lodeseek
from publishers import DC, Repository, dublin_core, statements
from services import Up, triples, until
from store_files import LABEL, document, load_text, segment_files

EX = "http://example.org/"
SOURCE = EX + "data"
RECORD, DONOR = EX + "object/17", EX + "donor"
PREFIXES = f"""
@prefix : <{EX}> . @prefix o: <{EX}object/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> .
@prefix edm: <http://www.europeana.eu/schemas/edm/> .
@prefix ore: <http://www.openarchives.org/ore/terms/> .
"""
PUBLIC = """
o:18 a :Vase; rdfs:label "Blue vase"; crm:P4_has_time-span :ming .
:ming a crm:E52_Time-Span; rdfs:label "Ming dynasty" .
:potter rdfs:label "Potter" .
:twin rdfs:label "Twin" .
:remark rdfs:label "Remark" .
"""
LONG = "quillfeather " + "was taken from a temple " * 10
SECRET = f"""
o:17 a :Vase, :Zanzibarite; rdfs:label "Xylocarp urn"; rdfs:comment "{LONG}"; :maker :potter;
    owl:sameAs :twin; crm:P4_has_time-span :ming; crm:P102_has_title :t1;
    :found [ :near [ :town "Vorpalton" ] ]; :marks ( "Glyphwick" );
    :made <{RECORD}/production> .
<{RECORD}/production> :kiln "Mimsyfire" .
:t1 a crm:E35_Title; crm:P190_has_symbolic_content "Jabberwock" .
:aggregation a ore:Aggregation; edm:aggregatedCHO o:17; edm:dataProvider "Frumious" .
o:18 :pairedWith o:17; :firedWith <{RECORD}/production>;
    :donor "Bandersnatch", [ :surname "Slithytove" ] .
:remark :about <<( o:17 :price "Borogove" )>> .
"""
WORDS = (
    "xylocarp quillfeather zanzibarite vorpalton glyphwick mimsyfire jabberwock frumious "
    "bandersnatch slithytove borogove"
).split()
WHOLE = PREFIXES + PUBLIC + SECRET


def withhold(lodeseek, *options):
    return lodeseek.json("withhold", RECORD, "--property", DONOR, *options)


def leaks(text):
    return [word for word in WORDS if word in text.lower()]


def assert_sound(lodeseek, *options):
    assert not leaks("".join(lodeseek.export(*options)))
    assert lodeseek.hits(" OR ".join(WORDS), "--relax=false", *options) == []
    lodeseek.run("check")


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """The export of a store that never had the rest."""
    clean = Lodeseek(tmp_path_factory.mktemp("clean") / "data")
    load_text(clean, SOURCE, PREFIXES + PUBLIC)
    return clean.export()


def test_a_record_goes_with_its_parts_and_links_and_stays_out(lodeseek, public):
    load_text(lodeseek, SOURCE, WHOLE)
    before = len(lodeseek.export())
    assert leaks("".join(lodeseek.export())) == WORDS
    done = withhold(lodeseek)["withheld"]
    assert [(it["iri"], it["kind"], it["sources"]) for it in done] == [
        (RECORD, "record", [SOURCE]), (DONOR, "property", [SOURCE])]
    assert sum(it["removed"] for it in done) == before - len(public)
    assert lodeseek.export() == public
    assert lodeseek.json("sources")["sources"][0]["quads"] == len(public)
    assert_sound(lodeseek)
    cursor = lodeseek.json("changes", "--since", "now")["next"]
    # Other labels for the blank nodes, and a part that the store has never seen.
    load_text(lodeseek, SOURCE, PREFIXES + SECRET.replace(":t1", ":t2") + PUBLIC)
    for command in ("rebuild", "compact"):
        lodeseek.run(command)
        assert lodeseek.export() == public
    assert lodeseek.json("changes", "--since", cursor)["changes"] == []
    assert_sound(lodeseek)
    assert re.search(f"record +{RECORD}.*\n.*property +{DONOR}", lodeseek.run("withhold").stdout)


def test_a_list_can_come_before_the_data_and_is_in_backups(lodeseek, public, tmp_path):
    load_text(lodeseek, SOURCE, "", "--force")
    assert "nothing was removed" in lodeseek.run("withhold", RECORD, "--property", DONOR).stdout
    lodeseek.run("backup", tmp_path / "copy")
    for each in (lodeseek, Lodeseek(tmp_path / "copy")):
        load_text(each, SOURCE, WHOLE)
        assert each.export() == public


def lengthen_list(lodeseek):
    """A small change then looks its nodes up, and does not read the list whole."""
    lodeseek.run("withhold", *(f"urn:gone:{n}" for n in range(2000)))


def test_a_long_list_is_obeyed_too(lodeseek, public):
    load_text(lodeseek, SOURCE, PREFIXES + PUBLIC)
    withhold(lodeseek)
    lengthen_list(lodeseek)
    load_text(lodeseek, SOURCE, WHOLE)
    assert lodeseek.export() == public
    lodeseek.run("sparql", f"INSERT DATA {{ <{RECORD}/production> {LABEL} 'Mimsyfire' }}; "
                 f"INSERT DATA {{ <urn:a> <urn:b> <<( <urn:c> <urn:d> <{RECORD}> )>> }}")
    assert lodeseek.export() == public
    withhold(lodeseek, "--undo")
    load_text(lodeseek, SOURCE, WHOLE)
    assert leaks("".join(lodeseek.export())) == WORDS


def test_nameless_nodes_that_go_on_from_its_number_go_too(lodeseek):
    stays = """o:17.2 rdfs:label "Lid" . o:170 :size 1 . o:17-shelf :size 2 .
        o:18 :on o:17-shelf . :Paris_Hilton :size 3 ."""
    load_text(lodeseek, "urn:clean", PREFIXES + stays)
    clean = len(lodeseek.export())
    text = PREFIXES + stays + """:Paris :guest :Paris_Hilton .
        o:17 :has o:17.Mount, o:17_note, o:17.2, o:170; :on o:17-shelf .
        o:17.Mount :has o:17.Mount.Pin . o:17.Mount.Pin :maker "Jabberwock" .
        o:17_note :text "Frumious" ."""
    load_text(lodeseek, "urn:clean", text)
    done = lodeseek.json("withhold", RECORD, EX + "Paris")["withheld"]
    assert [sorted(it["remaining"]) for it in done] == [[RECORD + "-shelf", RECORD + ".2"], []]
    assert RECORD + ".2" in lodeseek.run("withhold", RECORD).stdout
    assert len(lodeseek.export()) == clean
    load_text(lodeseek, "urn:clean", text, "--force")
    assert len(lodeseek.export()) == clean
    assert_sound(lodeseek)


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("order", ["link part", "part link", "both"])
def test_a_link_and_its_part_may_come_in_different_sources(lodeseek, order, is_long):
    texts = {
        "link": "o:17 crm:P102_has_title :t1 . :a rdfs:label 'A' .",
        "part": ":t1 a crm:E35_Title; rdf:value 'Jabberwock' . :b rdfs:label 'B' .",
    }
    for name in texts if order == "both" else ():
        load_text(lodeseek, EX + name, PREFIXES + texts[name])
    load_text(lodeseek, SOURCE, triples("other"))
    withhold(lodeseek)
    if is_long:
        lengthen_list(lodeseek)
    for name in ["part"] if order == "both" else order.split():
        load_text(lodeseek, EX + name, PREFIXES + texts[name], "--force")
    assert len(lodeseek.export()) == 3
    assert_sound(lodeseek)


def test_every_writer_obeys(lodeseek, site):
    with Up(lodeseek) as up:
        up.call("POST", "/withheld", {"iris": [RECORD], "properties": [DONOR, DC + "title"]})
        turtle = {"Content-Type": "text/turtle"}
        assert up.refresh(site.put("/a.ttl", WHOLE, headers=turtle))["state"] == "done"
        lodeseek.run("crawl", site.put("/b.ttl", WHOLE + "#", headers=turtle), "--depth", "0")
        repository = Repository(site, 3)
        up.refresh(repository.url)
        repository.put(1, dublin_core("Jabberwock"))
        assert up.refresh(repository.url)["state"] in ("done", "unchanged")
        for method in ("PUT", "POST"):
            assert up.request(method, "/graphs?graph=urn:put", WHOLE, turtle)[0] in (201, 204)
        update = re.sub(r"@prefix (\S+ \S+) \.", r"PREFIX \1", PREFIXES) + (
            f"INSERT DATA {{ {PUBLIC} {SECRET} }}; "
            "INSERT { ?s :seen ?name } WHERE { ?s rdfs:label ?name }"
        )
        headers = {"Content-Type": "application/sparql-update"}
        assert up.request("POST", "/sparql", update, headers)[0] in (200, 204)
        sources = up.get("/withheld")["withheld"]
        assert [len(it["sources"]) for it in sources] == [4, 4, 1]
    assert lodeseek.json("rebuild", "--reparse")["stores"][0]["reparsed"]
    assert_sound(lodeseek)


def test_a_repair_does_not_bring_deleted_rows_back(lodeseek, public):
    load_text(lodeseek, SOURCE, WHOLE)
    load_text(lodeseek, "urn:filler", document(500, "filler"))
    lodeseek.run("compact")
    withhold(lodeseek)
    catalog = lodeseek.data / "stores" / "default" / "catalog.mdb"
    damaged, places = re.subn(b"(?s)(deleted\0.{24}).", rb"\1!", catalog.read_bytes())
    assert places
    catalog.write_bytes(damaged)
    lodeseek.run("repair", status=None)
    assert lodeseek.export("--source", SOURCE) == public
    assert len(lodeseek.json("withhold")["withheld"]) == 2
    assert_sound(lodeseek)


def test_a_repair_that_may_have_lost_the_list_says_so(lodeseek):
    load_text(lodeseek, SOURCE, WHOLE)
    withhold(lodeseek)
    catalog = lodeseek.data / "stores" / "default" / "catalog.mdb"
    catalog.write_bytes(catalog.read_bytes().replace(b"withheld\0r\0h", b"withheld\0r\0!"))
    assert "withhold again" in lodeseek.run("repair", status=None).stdout
    assert [it["iri"] for it in lodeseek.json("withhold")["withheld"]] == [DONOR]
    withhold(lodeseek)
    load_text(lodeseek, SOURCE, WHOLE, "--force")
    assert_sound(lodeseek)


@pytest.mark.parametrize("is_first", [True, False])
def test_a_large_import_that_has_written_its_rows_obeys(lodeseek, tmp_path, is_first):
    load_text(lodeseek, "urn:first", "" if is_first else triples("first"), "--force")
    filler = "".join(f"<urn:{n}> <urn:p> '{'.' * 9000}' .\n" for n in range(3000))
    (tmp_path / "large.ttl").write_text(WHOLE + filler)
    folder = lodeseek.data / "stores" / "default"
    command = lodeseek.command("load", tmp_path / "large.ttl", "--memory", "32M")
    with open(folder / "commit.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with subprocess.Popen(command) as loading:
            try:
                until(lambda: [it for it in folder.glob("work-*/*") if "lock" not in it.name])
                loading.send_signal(signal.SIGSTOP)
                # Until it has stopped, it could still take the lock.
                os.waitpid(loading.pid, os.WUNTRACED)
                fcntl.flock(lock, fcntl.LOCK_UN)
                assert not any(it["removed"] for it in withhold(lodeseek)["withheld"])
            finally:
                fcntl.flock(lock, fcntl.LOCK_UN)
                loading.send_signal(signal.SIGCONT)
    assert loading.returncode == 0
    assert lodeseek.hits("Ming") == [EX + "object/18"]
    assert_sound(lodeseek)


def requests_for(path, operation):
    """Ways to ask a route for the record, its words, and the records that linked to it."""
    names = {it["name"] for it in operation.get("parameters", [])}
    texts = [word[:6] for word in WORDS] + [word[:-1] + "x" for word in WORDS] + ["vase", "twin"]
    values = {
        "q": texts, "prefix": texts,
        "iri": [RECORD, EX + "object/18", EX + "twin", EX + "t1", DONOR, SOURCE],
        "id": [RECORD, EX + "object/18"], "subject": [RECORD, EX + "object/18"],
        "url": [SOURCE], "graph": [SOURCE], "source": [SOURCE],
        "query": ["SELECT * { ?s ?p ?o }", f"DESCRIBE <{RECORD}>"],
        "queries": [json.dumps({"a": {"query": text}}) for text in texts],
    }
    paths = {path.replace("{store}", "default").replace("{what}", what).replace("{path}", own)
             for what in ("entity", "type", "property") for own in ("object/17", "object/18")}
    asked = [{}] + [{name: value} for name in names & set(values) for value in values[name]]
    asked += [{"q": text, "kind": kind} for text in texts for kind in ("term", "document")
              if "kind" in names]
    return [f"{each}?{urllib.parse.urlencode(one)}" for each in paths for one in asked]


def tool_call(name, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
            "params": {"name": name, "arguments": arguments}}


# For the routes that read by POST alone.
POSTS = {"/mcp": [tool_call("search", q="xyloca*"), tool_call("describe", iri=EX + "object/18")]}


def words_by_route(api):
    found = {}
    for path, operations in api.description["paths"].items():
        gets = requests_for(path, operations["get"]) if "get" in operations else ()
        requests = [("GET", it, None, {"Accept": kind}) for it in gets
                    for kind in ["*/*"] + ["text/html"] * (path == "/{path}")]
        for request in requests + [("POST", path, it) for it in POSTS.get(path, ())]:
            status, _, body = Up.request(api, *request)  # the shapes are tested elsewhere
            assert status < 500, request
            if words := leaks(body.decode(errors="replace")):
                found.setdefault(path, set()).update(words)
    return found


def test_no_route_gives_its_words(lodeseek):
    load_text(lodeseek, SOURCE, PREFIXES + PUBLIC)
    load_text(lodeseek, SOURCE, WHOLE)
    load_text(lodeseek, "urn:filler", document(500, "filler"))
    lodeseek.run("compact")
    claim = f'<{RECORD}> {LABEL} "Xylocarp urn" .'
    with Api(lodeseek, settings=f"[publish]\nbase = {EX}\n") as api:
        assert api.call("POST", "/evidence", claim)["supported"]
        before = words_by_route(api)
        assert {"/search", "/suggest", "/entity", "/changes", "/fragments", "/graphs", "/sparql",
                "/document", "/stats", "/reconcile", "/mcp", "/{path}", "/dump"} <= set(before)
        for method in ("GET", "POST", "DELETE"):
            assert api.request(method, "/withheld", token=False)[0] == 401
        api.call("POST", "/withheld", {"iri": RECORD, "property": DONOR})
        assert words_by_route(api) == {}
        load_text(lodeseek, SOURCE, WHOLE, "--force")
        assert words_by_route(api) == {}
        assert not api.call("POST", "/evidence", claim)["supported"]
        assert api.request("GET", f"/entity?iri={RECORD}")[0] == 404
        api.call("DELETE", "/withheld", property=DONOR)


def unpacked(data):
    """The bytes, with the content of every zstd frame that needs no dictionary."""
    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_findFrameCompressedSize.restype = zstd.ZSTD_decompress.restype = ctypes.c_ssize_t
    room, pieces = ctypes.create_string_buffer(1 << 20), [data]
    for start in re.finditer(re.escape(b"\x28\xb5\x2f\xfd"), data):
        frame = data[start.start():]
        size = zstd.ZSTD_findFrameCompressedSize(frame, ctypes.c_size_t(len(frame)))
        size = zstd.ZSTD_decompress(room, ctypes.c_size_t(len(room)), frame, ctypes.c_size_t(size))
        # A page that LMDB has split may keep the start of a frame that it moved.
        pieces.append(room.raw[:max(size, 0)])
    return b"".join(pieces).decode("latin-1")


def test_its_bytes_leave_the_segments_and_later_backups(lodeseek, tmp_path):
    def words_in(files):
        return leaks("".join(unpacked(path.read_bytes()) for path in files))

    def backup(name):
        lodeseek.run("backup", tmp_path / name)
        return [path for path in (tmp_path / name).rglob("*") if path.is_file()]

    load_text(lodeseek, SOURCE, PREFIXES + PUBLIC)
    load_text(lodeseek, SOURCE, WHOLE)
    assert words_in(segment_files(lodeseek)) == WORDS
    assert words_in(path for path in backup("old") if "catalog" in path.name) == WORDS
    withhold(lodeseek)
    lodeseek.run("compact")
    assert words_in(backup("new")) == []
    load_text(lodeseek, SOURCE, WHOLE + ":new rdfs:label 'New' .")
    # A class that the input uses gets an empty row, which is deleted at once.
    assert set(words_in(segment_files(lodeseek))) <= {"zanzibarite"}


def test_the_list_of_changes_tells_only_of_the_removal(lodeseek):
    def named(**labels):
        return "".join(f'<{EX}{key}> {LABEL} "{label}" .\n' for key, label in labels.items())

    load_text(lodeseek, SOURCE, named(a="Ash", b="Xylocarp", c="Cedar"))
    load_text(lodeseek, SOURCE, named(a="Alder", b="Jabberwock", c="Cedar"))
    first = lodeseek.json("changes", "--limit", 1)
    lodeseek.run("withhold", EX + "b")
    lodeseek.run("withhold", EX + "other")
    rest = lodeseek.json("changes", "--since", first["next"])["changes"]
    assert [(it["iri"][-1], it["change"]) for it in rest] == [
        ("c", "added"), ("a", "changed"), ("b", "removed")]
    assert lodeseek.json("changes", EX + "b")["changes"][0]["went"] == []
    lodeseek.run("revert", SOURCE)
    assert statements(lodeseek, SOURCE) == {
        line[:-2] for line in named(a="Ash", c="Cedar").splitlines()}


def test_the_changes_of_a_record_that_it_links_to_stay(lodeseek):
    potter = ":potter rdfs:label 'Potter'; :born [ :town 'Bath' ] ."
    load_text(lodeseek, SOURCE, PREFIXES + potter)
    load_text(lodeseek, SOURCE, PREFIXES + "[] :town 'York' . o:17 :maker :potter ." + potter)
    withhold(lodeseek)
    assert [(it["iri"], it["change"]) for it in lodeseek.json("changes")["changes"]] == [
        (EX + "potter", "added"), (RECORD, "removed")]


@pytest.mark.parametrize("secret", [
    SECRET, ":a :donor :t1 . :t1 a crm:E35_Title; :note :t2 . "
    ":t2 a crm:E35_Title; rdf:value 'Jabberwock' ."], ids=["blank", "named"])
def test_a_version_with_parts_that_are_gone_is_not_kept(lodeseek, secret):
    load_text(lodeseek, SOURCE, PREFIXES + PUBLIC + secret)
    load_text(lodeseek, SOURCE, PREFIXES + PUBLIC, "--force")
    withhold(lodeseek)
    assert "withheld" in lodeseek.run("revert", SOURCE, status=1).stderr
    for entity in ([], [RECORD], [EX + "a"], [EX + "t2"]):
        assert not leaks(lodeseek.run("changes", *entity).stdout)


def test_the_guard_counts_what_was_read(lodeseek):
    text = document(1000, "walrus") + "".join(f"<{EX}e1> {LABEL} '{n}' .\n" for n in range(2000))
    load_text(lodeseek, SOURCE, text)
    lodeseek.run("withhold", "--property", "rdfs:label")
    load_text(lodeseek, SOURCE, text + "<urn:a> <urn:b> <urn:c> .\n")
    assert len(lodeseek.export()) == 1001
    lodeseek.run("load", "-", "--source", SOURCE, stdin=document(10, "walrus"), status=1)


def test_undo_restores_kept_bodies_and_names_the_other_sources(lodeseek, site, tmp_path):
    path = tmp_path / "file.ttl"
    path.write_text(WHOLE)
    lodeseek.run("load", path)
    with Up(lodeseek) as up:
        url = site.put("/a.ttl", WHOLE, headers={"Content-Type": "text/turtle", "ETag": '"1"'})
        up.refresh(url)
        repository = Repository(site, 3)
        up.refresh(repository.url)
        repository.put(1, dublin_core("changed"))
        up.refresh(repository.url)
        before = lodeseek.export()
        withhold(lodeseek, "--property", DC + "title")
        assert up.refresh(url)["state"] == "unchanged"
        lodeseek.run("withhold", "--undo", RECORD, EX + "never", status=1)
        assert_sound(lodeseek)
        undone = withhold(lodeseek, "--property", DC + "title", "--undo")
        assert undone["restored"] >= 1 and path.as_uri() in undone["load_again"]
        assert up.hits("Jabberwock") == [RECORD]
        assert up.source(path.as_uri())["incomplete"] and not up.source(url)["incomplete"]
        lodeseek.run("load", path)
        up.refresh(repository.url)
        assert lodeseek.export() == before
        assert up.get("/withheld") == {"withheld": []}


@pytest.mark.parametrize("is_fetched", [False, True])
def test_undo_leaves_a_reverted_source_as_it_is(lodeseek, site, tmp_path, is_fetched):
    path = tmp_path / "a.ttl"
    record = f"<{RECORD}> {LABEL} 'Urn' . <urn:kept> {LABEL} 'Kept' . "

    def read(version):
        text = record + f"<urn:version> {LABEL} '{version}' ."
        path.write_text(text)
        url = site.put("/a.ttl", text, headers={"Content-Type": "text/turtle"})
        lodeseek.run(*(("refresh", url) if is_fetched else ("load", path)))
        return url if is_fetched else path.as_uri()

    source = read("good")
    lodeseek.run("withhold", RECORD)
    read("bad")
    lodeseek.run("revert", source)
    undone = lodeseek.json("withhold", "--undo", RECORD)
    assert (undone["restored"], undone["load_again"], undone["reverted"]) == (0, [], [source])
    read("bad")
    assert lodeseek.hits("good") and not lodeseek.hits("bad", "--relax=false")
    read("mended")
    assert lodeseek.hits("mended") and RECORD in lodeseek.hits("Urn")
    assert not lodeseek.json("sources")["sources"][0].get("incomplete")


@pytest.mark.parametrize("typed", [f" <{EX}a>\r\n", f"\ufeff{EX}a "])
def test_an_iri_is_read_as_people_type_it(lodeseek, typed):
    load_text(lodeseek, SOURCE, f"<{EX}a> {LABEL} 'A' .")
    assert lodeseek.json("withhold", typed, typed)["withheld"][0]["removed"] == 1


def test_what_cannot_be_withheld_is_refused(lodeseek):
    load_text(lodeseek, SOURCE, triples("a"))
    for arguments, cause in [
        (["Blue vase"], "not an absolute IRI"), (["_:b1"], "blank node"), (["--undo"], "name a"),
    ]:
        assert cause in lodeseek.run("withhold", *arguments, status=2).stderr
    lodeseek.run("withhold", RECORD, "--store", "mistyped", status=1)
    assert lodeseek.run("withhold").stdout == "nothing is withheld\n"


@pytest.mark.parametrize("seed", range(6))
def test_the_result_is_a_store_that_never_had_them(lodeseek, tmp_path, seed):
    """Random records share parts, link to each other and claim to be the same."""
    chance = random.Random(seed)
    records, parts = [f"o:{n}" for n in range(8)], [f":p{n}" for n in range(10)]
    facts = {(it, "rdfs:label", f'"word{n}"') for n, it in enumerate(records)}
    for number, part in enumerate(parts):
        facts |= {(part, "a", "crm:E35_Title"), (part, "rdf:value", f'"word{number + 8}"')}
        for _ in range(chance.choice([1, 1, 2])):
            owner = chance.choice(records + parts[:number])
            facts.add((owner, chance.choice([":has", ":has", ":donor"]), part))
    for _ in range(8):
        link = chance.choice([":knows", "owl:sameAs", ":donor"])
        facts.add((chance.choice(records), link, chance.choice(records)))
    gone = set(chance.sample(records, 2))
    allowed = {it for it in facts if it[1] != ":donor" and not gone & {it[0], it[2]}}
    reached = set(records)
    for _ in parts:
        reached |= {target for owner, _, target in allowed if owner in reached}
    source_of = {it: chance.choice("ab") for it in sorted(facts)}

    def load(target, wanted):
        folder = tmp_path / "files"
        folder.mkdir(exist_ok=True)
        for name in "ab":
            lines = [" ".join(it) + " ." for it in sorted(wanted) if source_of[it] == name]
            (folder / f"{name}.ttl").write_text(PREFIXES + "\n".join(lines))
        target.run("load", folder, "--force")

    def view(target):
        return target.export(), [sorted(target.hits(f"word{n}", "--relax=false"))
                                 for n in range(18)]

    clean = Lodeseek(tmp_path / "clean")
    load(clean, {it for it in allowed if it[0] in reached})
    load(lodeseek, facts if seed % 2 else set())
    lodeseek.run("withhold", *(it.replace("o:", EX + "object/") for it in gone),
                 "--property", DONOR)
    if seed >= 2:
        lengthen_list(lodeseek)
    if seed % 3 != 1 or not seed % 2:
        load(lodeseek, facts)
    assert view(lodeseek) == view(clean)
    lodeseek.run("check")
