"""What 0.1.0 stored becomes whole records. tests/formats/records/write.py says what it holds."""

import subprocess

import pytest
from conftest import ROOT
from searching import EX
from test_records import Catalogue, assert_is_the_painting


@pytest.fixture
def old(tmp_path):
    archive = ROOT / "tests/formats/records/1.tar.zst"
    subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", tmp_path], check=True)
    return Catalogue(tmp_path / "data")


def test_a_migration_folds_parts_into_their_records(old):
    statements = old.export()
    said = old.run("--store", "default", "search", "canvas").stderr
    assert "migrating" in said and "warning" not in said
    assert_is_the_painting(old)
    assert old.found("(creator:Remington) (date:1880..1889)") == "object/17"
    assert old.export() == statements


def test_a_migration_ends_as_loads_would_though_one_load_may_not_copy_so_much(old, tmp_path):
    statements = old.export("--store", "shared")
    assert "warning" not in old.run("--store", "shared", "search", "note7").stderr
    assert old.export("--store", "shared") == statements
    fresh = Catalogue(tmp_path / "fresh")
    fresh.run("load", "-", "--source", EX + "shared", stdin="\n".join(statements), status=1)
    for number, half in enumerate([statements[200:], statements[:200]]):
        fresh.run("load", "-", "--source", f"{EX}half{number}", stdin="\n".join(half))
    found = old.hits("note7", "--store", "shared", "--limit=1000")
    assert len(found) == 400 and sorted(found) == sorted(fresh.hits("note7", "--limit=1000"))
