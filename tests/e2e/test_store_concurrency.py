"""Small changes, searches and backups go on beside large jobs."""

import itertools
import subprocess

import pytest

from conftest import Lodeseek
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
