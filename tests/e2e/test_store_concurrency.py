"""Small changes, searches and backups go on beside large jobs."""

import itertools
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import Lodeseek
from services import Site, Up
from store_files import document, exported, load_text, total

LARGE = "http://example.org/large"
ENTITIES = 30000


def test_a_small_load_commits_while_a_large_one_is_still_reading(lodeseek):
    large, small = document(ENTITIES, "walrus"), document(5, "narwhal")
    command = lodeseek.command("load", "-", "--source", LARGE, "--memory", "2M")
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as load:
        load.stdin.write(large)
        load.stdin.flush()
        load_text(lodeseek, "http://example.org/small", small)
        assert (total(lodeseek, "narwhal"), total(lodeseek, "walrus")) == (5, 0)
    assert load.returncode == 0
    assert total(lodeseek, "narwhal walrus") == 5
    assert lodeseek.export() == sorted(
        exported(LARGE, large) + exported("http://example.org/small", small)
    )


@pytest.mark.parametrize("job", ["load", "compact", "rebuild"])
def test_small_changes_to_the_same_rows_survive_a_large_job(lodeseek, tmp_path, job):
    sources = {LARGE: document(ENTITIES, "walrus")}
    load_text(lodeseek, LARGE, sources[LARGE], "--memory", "2M")
    arguments = [job, "--memory", "8M"]
    if job == "load":
        sources[LARGE] = document(ENTITIES, "walrus tusk")
        (tmp_path / "large.nt").write_text(sources[LARGE])
        arguments += [tmp_path / "large.nt", "--source", LARGE]
    with subprocess.Popen(lodeseek.command(*arguments)) as large:
        for turn in itertools.count():
            small = f"http://example.org/small{turn % 3}"
            sources[small] = document(4, f"narwhal{turn}", first=turn * 997 % (ENTITIES - 4))
            load_text(lodeseek, small, sources[small])
            assert total(lodeseek, f"(label:narwhal{turn}) walrus") == 4
            assert total(lodeseek, "walrus") == ENTITIES
            assert total(lodeseek, "tusk") in (0, ENTITIES)
            if large.poll() is not None:
                break
    assert large.returncode == 0
    assert lodeseek.export() == sorted(
        line for source, text in sources.items() for line in exported(source, text)
    )
    lodeseek.run("check")


def test_checks_and_backups_see_whole_commits(lodeseek, tmp_path):
    load_text(lodeseek, LARGE, document(200, "walrus"))
    versions = [document(200 + number, "walrus") for number in range(20)]
    for number, text in enumerate(versions):
        (tmp_path / f"{number:02}.nt").write_text(text)
    script = 'for file in "$0"/*.nt; do "$@" "$file" || exit; done'
    load = lodeseek.command("load", "--source", LARGE)
    with subprocess.Popen(["sh", "-c", script, tmp_path, *load]) as writer:
        for turn in itertools.count():
            copy = Lodeseek(tmp_path / f"backup{turn}")
            lodeseek.run("check")
            lodeseek.run("backup", copy.data)
            copy.run("check")
            assert copy.export() == exported(LARGE, versions[total(copy, "walrus") - 200])
            if writer.poll() is not None:
                break
    assert writer.returncode == 0


def test_readers_see_whole_versions_while_the_services_write(lodeseek):
    def version(turn):
        types = (f"<http://example.org/e{n}> a <http://example.org/Beast> .\n" for n in range(300))
        return document(300, f"walrus w{turn}") + "".join(types)

    def read(writing):
        while not writing.done():
            for query in ("walrus", "wal* type:beast", "(knows:(type:beast))"):
                assert up.get("/search", q=query, count="exact", facets="type")["total"] == 300
            assert len(up.get("/entity", iri="http://example.org/e9")["statements"]) == 3
            assert up.get("/suggest", q="walr")["suggestions"]
            assert up.get("/stats")["quads"] >= 900

    def write():
        for turn in range(1, 12):
            assert up.refresh(site.put("/a.ttl", version(turn)))["state"] == "done"
            up.request("PUT", "/graphs?default", f"<urn:a> <urn:p> {turn} .")

    with Site() as site, Up(lodeseek) as up, ThreadPoolExecutor(4) as threads:
        up.refresh(site.put("/a.ttl", version(0)))
        writing = threads.submit(write)
        for task in [threads.submit(read, writing) for _ in range(3)] + [writing]:
            task.result()
