"""Damage to any stored file gives a right answer or is named, and `repair` mends it."""

import json
import random
import shutil

import pytest
from conftest import Lodeseek
from services import Site, Up, until
from store_files import document, exported, load_text, segment_files, total

LOADED = "http://example.org/loaded"
CONTEXT = json.dumps({"@context": {"name": "http://schema.org/name"}})
PAGE = 4096


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Fetched and loaded sources, with schedules, a context, ranks and deleted rows."""
    lodeseek = Lodeseek(tmp_path_factory.mktemp("original") / "data")
    with Site() as site:
        urls = [site.put(f"/{n}.nt", document(400, "walrus", first=400 * n)) for n in range(3)]
        thing = {"@context": site.put("/context", CONTEXT), "@id": "urn:it", "name": "narwhal"}
        urls.append(site.put("/thing.jsonld", json.dumps(thing)))
        with Up(lodeseek) as up:
            for url in urls:
                assert up.refresh(url, every="365d")["state"] == "done"
    load_text(lodeseek, LOADED, document(200, "seal", first=2000))
    lodeseek.run("compact")
    load_text(lodeseek, LOADED, document(190, "seal", first=2000) + document(5, "orca", 2190))
    lodeseek.urls = urls
    lodeseek.lines = lodeseek.export()
    return lodeseek


@pytest.fixture
def store(original, lodeseek):
    copy_of(original, lodeseek)
    return lodeseek


def copy_of(original, copy):
    shutil.rmtree(copy.data, ignore_errors=True)
    for folder in ("stores", "contexts"):
        shutil.copytree(original.data / folder, copy.data / folder)
    shutil.copy(original.data / "format", copy.data)


def flip(path, offset, bit=0):
    with open(path, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 1 << bit]))


def catalog(lodeseek):
    return lodeseek.data / "stores/default/catalog.mdb"


def repair(lodeseek):
    [report] = lodeseek.json("repair")["stores"]
    lodeseek.run("check")
    assert "damaged" not in lodeseek.run("status").stdout
    return report


def without(lines, sources):
    return [line for line in lines if line.split()[-2][1:-1] not in sources]


def answers(lodeseek):
    """Each is None if its command named damage instead."""
    found = []
    for command, part in (
        (["export"], lambda out: sorted(out.splitlines())),
        (["--json", "search", "walrus number"], lambda out: json.loads(out)["hits"]),
        (["--json", "sources"], json.loads),
    ):
        done = lodeseek.run(*command, status=None)
        assert done.returncode == 0 or (done.returncode == 1 and "damaged" in done.stderr), done
        found.append(None if done.returncode else part(done.stdout))
    return found


def damage_rows(lodeseek):
    """Flips a bit that an export meets."""
    segment = segment_files(lodeseek)[0]
    for offset in range(3 * PAGE + 100, segment.stat().st_size, PAGE):
        flip(segment, offset)
        if lodeseek.run("export", status=None).returncode:
            return segment
        flip(segment, offset)
    pytest.fail("no flip was in the rows")


@pytest.mark.parametrize(
    "pattern, header_bytes, flips",
    [
        ("stores/*/catalog.mdb", 2 * PAGE, 14),
        ("stores/*/catalog.mdb", None, 20),
        ("stores/*/catalog.mdb-witness", None, 2),
        ("stores/*/segments/*", 3 * PAGE, 10),
        ("stores/*/segments/*", None, 24),
        ("stores/*/bodies/*", 16, 2),
        ("stores/*/bodies/*", None, 3),
        ("contexts/*", None, 3),
    ],
)
def test_a_flipped_bit_is_harmless_or_named_and_repaired(
    original, store, pattern, header_bytes, flips
):
    right = answers(store)
    dice = random.Random(f"{pattern} {header_bytes}")
    for _ in range(flips):
        copy_of(original, store)
        path = dice.choice(sorted(store.data.glob(pattern)))
        used = [at for at, byte in enumerate(path.read_bytes()[:header_bytes]) if byte]
        where = (path, dice.choice(used), dice.randrange(8))
        flip(*where)
        found = answers(store)
        assert all(got in (None, wanted) for got, wanted in zip(found, right)), where
        named = store.run("check", status=None)
        assert named.returncode in (0, 1), where
        if not named.returncode:
            assert found == right and path.parent.name not in ("bodies", "contexts"), where
            continue
        assert path.name in named.stdout + named.stderr, where
        report = repair(store)
        unsure = report["incomplete"]
        assert without(store.export(), unsure) == without(original.lines, unsure), where
        assert report["lost_records"] or set(unsure) <= {LOADED}, where


def test_each_number_of_a_meta_page_is_checked(original, store):
    """LMDB takes the page with the higher number, at this offset, for the newest commit."""
    for offset in (144, PAGE + 144):
        for bit in range(10):
            copy_of(original, store)
            flip(catalog(store), offset + bit // 8, bit % 8)
            if store.run("check", status=None).returncode:
                assert not repair(store)["lost_records"]
            assert store.export() == original.lines


def test_damage_that_a_request_meets_shows_everywhere_until_it_is_repaired(original, store):
    with Up(store) as up:
        until(lambda: up.request("GET", "/health")[0] == 200)
        segment = damage_rows(store)
        [problem] = up.get("/health", status=503, token=False)["problems"]
        assert segment.name in problem and str(store.data) not in problem
        assert problem in store.run("status").stdout
        assert store.json("status")["problems"] == [problem]
        assert b'lodeseek_store_damaged{store="default"} 1' in up.request("GET", "/metrics")[2]
        repair(store)
        assert up.get("/health")["status"] == "ok"
        assert b'lodeseek_store_damaged{store="default"} 0' in up.request("GET", "/metrics")[2]
        assert up.hits("narwhal") == ["urn:it"]

        with Site() as site:
            assert up.refresh(site.put("/new.nt", document(1, "otter", 9000)))["state"] == "done"
        assert len(up.hits("otter")) == 1


def test_searchd_names_the_damage_that_it_meets_itself(store):
    segment = damage_rows(store)
    shutil.rmtree(store.data / "stores/default/damaged")
    with Up(store) as up:
        statuses = {
            up.request("GET", f"/entity?iri=http://example.org/e{n}")[0] for n in range(0, 2200, 20)
        }
        assert 500 in statuses
        assert segment.name in up.get("/health", status=503)["problems"][0]


def test_sound_rows_are_kept_and_a_source_with_no_body_is_named(lodeseek):
    text = document(5000, "walrus")
    load_text(lodeseek, LOADED, text)
    segment = segment_files(lodeseek)[0]
    whole = segment.read_bytes()
    # The text of rows is compressed, so this is in the dictionary of subjects or nodes.
    flip(segment, whole.index(b"http://example.org/e", len(whole) // 20))
    report = repair(lodeseek)
    assert report["incomplete"] == [LOADED]
    kept = lodeseek.export()
    assert set(kept) < set(exported(LOADED, text)) and len(kept) > 5000
    assert LOADED in lodeseek.run("repair").stdout
    assert f"{LOADED}  INCOMPLETE" in lodeseek.run("sources").stdout
    assert lodeseek.json("sources")["sources"][0]["incomplete"]
    assert "after damage or an undone withholding: 1" in lodeseek.run("status").stdout
    load_text(lodeseek, LOADED, text)
    assert lodeseek.json("status")["incomplete"] == 0
    assert "not running; lodeseek up" in lodeseek.run("status").stdout
    assert lodeseek.export() == exported(LOADED, text)
    assert repair(lodeseek)["incomplete"] == []


def test_a_segment_whose_header_is_lost_keeps_its_rows(original, store):
    for path in segment_files(store):
        path.write_bytes(bytes(2 * PAGE + 16) + path.read_bytes()[2 * PAGE + 16:])
    report = repair(store)
    assert (report["restored"], report["incomplete"]) == (0, [])
    assert store.export() == original.lines


def test_lost_segments_come_back_from_kept_bodies(original, store):
    before = store.json("sources", original.urls[0])["sources"]
    shutil.rmtree(store.data / "stores/default/segments")
    report = repair(store)
    assert (report["restored"], report["incomplete"]) == (4, [LOADED])
    assert store.export() == without(original.lines, [LOADED])
    [after] = store.json("sources", original.urls[0])["sources"]
    assert (after["every"], after["history"]) == (before[0]["every"], before[0]["history"])


def test_the_loss_of_ranks_and_summaries_costs_no_statement(original, store):
    right = answers(store)[1]
    for path in segment_files(store):
        if b"example.org/knows " in path.read_bytes() or b"example.org" not in path.read_bytes():
            path.unlink()
    assert not repair(store)["incomplete"]
    assert store.export() == original.lines
    assert [hit["iri"] for hit in answers(store)[1]][:3] == [hit["iri"] for hit in right][:3]


@pytest.mark.parametrize("size", [None, 0, 2 * PAGE])
def test_the_segments_outlive_their_catalog(original, store, size):
    if size is None:
        catalog(store).unlink()
    else:
        catalog(store).write_bytes(catalog(store).read_bytes()[:size])
    report = repair(store)
    assert report["lost_records"]
    assert sorted(report["incomplete"]) == sorted([*original.urls, LOADED])
    assert set(store.export()) >= set(original.lines)
    assert without(store.export(), [LOADED]) == without(original.lines, [LOADED])
    assert total(store, "orca") == 5 and total(store, '"seal number 2190"') == 0


@pytest.mark.parametrize("validators", [True, False])
def test_a_refresh_replaces_a_damaged_body(lodeseek, validators):
    def answer(request):
        if validators and request.headers["If-None-Match"]:
            request.send(304)
        else:
            request.send(200, document(50, "walrus").encode(), {"ETag": '"1"'})

    with Site() as site:
        url = site.route("/a.nt", answer)
        lodeseek.run("refresh", url)
        [body] = lodeseek.data.glob("stores/default/bodies/*")
        flip(body, 40)
        assert body.name in lodeseek.run("check", status=1).stdout
        assert body.name in lodeseek.run("status").stdout
        lodeseek.run("refresh", url)
    assert "damaged" not in lodeseek.run("status").stdout
    lodeseek.run("check")
    assert lodeseek.json("rebuild", "--reparse")["stores"][0]["reparsed"] == 1


def test_a_private_store_stays_private(store):
    store.run("stores", "--private", "default")
    catalog(store).unlink()
    with Up(store) as up:
        store.run("check", status=1)
        assert "default" not in str(up.get("/health", status=503, token=False))
        metrics = up.request("GET", "/metrics", token=False)[2]
        assert b"lodeseek_damaged_stores 1" in metrics and b'"default"' not in metrics
        repair(store)
        assert up.hits("narwhal") == ["urn:it"]
        assert up.request("GET", "/search?q=narwhal", token=False)[0] in (401, 404)


def test_damage_to_the_list_of_free_pages_is_found_and_costs_nothing(original, store):
    """A meta page names the root of that list here, and its number of entries just before."""
    whole = catalog(store).read_bytes()
    meta = max((0, PAGE), key=lambda page: whole[page + 144:page + 152][::-1])
    root = PAGE * int.from_bytes(whole[meta + 80:meta + 88], "little")
    for offset, bit in [(meta + 72, 0), (meta + 80, 4), (root, 0)]:
        copy_of(original, store)
        flip(catalog(store), offset, bit)
        assert "catalog.mdb" in store.run("check", status=1).stdout
        assert not repair(store)["lost_records"]
        assert store.export() == original.lines


def test_a_backup_leaves_out_damaged_bodies_and_contexts(store, tmp_path):
    for pattern in ("stores/*/bodies/*", "contexts/*"):
        flip(next(store.data.glob(pattern)), 20)
    assert store.run("backup", tmp_path / "copy").stderr.count("left out") == 2
    Lodeseek(tmp_path / "copy").run("check")


def test_a_garbled_format_file_is_written_again(original, store):
    for offset in range((store.data / "format").stat().st_size):
        flip(store.data / "format", offset)
        assert "repair" in store.run("check", status=1).stderr
        repair(store)
    assert store.export() == original.lines


def test_repair_lists_a_held_body_that_it_drops(lodeseek):
    with Site() as site:
        url = site.put("/a.nt", document(500, "walrus"))
        lodeseek.run("refresh", url)
        site.put("/a.nt", document(5, "walrus"))
        lodeseek.run("refresh", url, status=1)
    [body] = lodeseek.data.glob("stores/default/bodies/*.held")
    flip(body, 20)
    report = repair(lodeseek)
    assert (report["lost_held_bodies"], report["lost_bodies"]) == ([url], [])


@pytest.mark.parametrize(
    "command",
    ["check", "repair", "compact", "rebuild", "stores", "export", "sources", "stats", "search x"],
)
def test_a_mistyped_folder_is_an_error(lodeseek, command):
    assert "not a data folder" in lodeseek.run(*command.split(), status=1).stderr
    assert not lodeseek.data.exists()
