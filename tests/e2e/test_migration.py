"""A folder of format 1 is migrated by itself, and stays as it was until that commits."""

import itertools
import json
import os
import shutil
import subprocess

import pytest
from conftest import ROOT
from searching import Searcher
from services import Up
from test_released_formats import STORES, assert_whole, restricted
from test_store_faults import small_disk  # noqa: F401


def unpack(folder):
    archive = ROOT / "tests/formats/1.tar.zst"
    subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", folder], check=True)
    return Searcher(folder / "data")


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path)


def stored(lodeseek, store="default"):
    folder = lodeseek.data / "stores" / store
    files = [folder / "catalog.mdb", *folder.glob("segments/*")]
    return {path.name: path.read_bytes() for path in files}


def format_of(lodeseek):
    return (lodeseek.data / "format").read_text()


def test_the_first_use_migrates_every_store_once(old):
    before = {name: stored(old, name) for name in STORES}
    assert old.run("search", "edo").stderr.count("migrating") == len(STORES)
    assert format_of(old) == "2 2\n"
    assert not any(set(stored(old, name)) >= set(before[name]) for name in STORES)
    assert "migrating" not in old.run("search", "edo").stderr
    assert not list(old.data.glob("stores/.renewal*"))
    assert_whole(old)
    report = old.json("--store", "fetched", "rebuild", "--reparse")["stores"][0]
    assert report["reparsed"] and not report["failed"]


def test_the_services_migrate_and_keep_schedules_and_history(old):
    sources = json.loads((old.data.parent / "default.json").read_text())
    shutil.rmtree(old.data / "stores/fetched")
    with Up(old) as up:
        assert format_of(old) == "2 2\n" and len(up.hits("edo")) == 1
        assert restricted(up.get("/sources"), sources) == sources


def test_looking_at_a_folder_does_not_migrate_it(old, tmp_path):
    before = stored(old)
    for command in (["check"], ["export"], ["stores"], ["status"], ["backup", tmp_path / "copy"]):
        old.run(*command)
    assert (stored(old), format_of(old)) == (before, "1\n")


NO_EXCHANGE = """
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int renameat2(int in, const char *from, int into, const char *to, unsigned flags) {
    errno = EINVAL;
    return -1;
}
int rename(const char *from, const char *to) {
    int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
    if (DIES && strstr(to, "retired"))
        _exit(3);
    return result;
}
"""


@pytest.mark.parametrize("dies", [0, 1])
def test_a_file_system_that_cannot_exchange_folders_takes_two_steps(
    old, tmp_path, monkeypatch, dies
):
    library = tmp_path / "no_exchange.so"
    command = ["cc", "-shared", "-fPIC", f"-DDIES={dies}", "-xc", "-", "-o", library]
    subprocess.run(command, input=NO_EXCHANGE, text=True, check=True)
    before = stored(old)
    with monkeypatch.context() as patch:
        patch.setenv("LD_PRELOAD", str(library))
        patch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0:exitcode=99")
        old.run("--store", "default", "search", "edo", status=3 * dies)
    assert "default: " in old.run("check").stdout and stored(old) != before
    assert_whole(old)


def test_a_full_disk_leaves_the_old_store_to_be_exported(small_disk):  # noqa: F811
    old = unpack(small_disk)
    old.run("check")
    before, lines = stored(old), old.export()
    filler = small_disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(small_disk).free))
    for attempt in itertools.count():
        done = old.run("--store", "default", "search", "edo", status=None)
        if "cannot migrate" not in done.stderr:
            assert "Tokyo" in done.stdout
            break
        assert done.returncode == 1 and "older format" in done.stderr and old.export() == lines
        assert "space" in done.stderr and stored(old) == before
        os.truncate(filler, max(filler.stat().st_size - 8192 * 2**attempt, 0))
    assert attempt > 2
    filler.unlink()
    assert_whole(old)


def test_a_damaged_store_is_not_migrated_until_it_is_repaired(old):
    largest = max(old.data.glob("stores/fetched/segments/*"), key=lambda path: path.stat().st_size)
    largest.unlink()
    before = stored(old, "fetched")
    assert largest.name in old.run("--store", "fetched", "search", "pop", status=1).stderr
    assert stored(old, "fetched") == before
    assert old.json("--store", "fetched", "repair")["stores"][0]["restored"]
    old.run("check")


def test_a_write_protected_backup_is_checked_exported_and_restored(old, tmp_path):
    class Protected(Searcher):
        def command(self, *arguments):
            script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
            jail = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self.data]
            return jail + super().command(*arguments)

    backup = Protected(old.data)
    if backup.run("--version", status=None).stderr.startswith(("unshare", "mount")):
        pytest.skip("a file system cannot be mounted here")
    backup.run("check")
    assert backup.export() == sorted((tmp_path / "default.nq").read_text().splitlines())
    assert "older format" in backup.run("search", "edo", status=1).stderr
    restored = Searcher(tmp_path / "restored")
    backup.run("backup", restored.data)
    assert format_of(old) == "1\n"
    assert "migrating" not in restored.run("search", "edo").stderr
    assert_whole(restored)
