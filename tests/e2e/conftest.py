"""Fixtures that every end-to-end test shares."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from services import Site

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("LODESEEK_BINARY", ROOT / "build" / "lodeseek"))
TEST_DATA = Path(os.environ.get("LODESEEK_TEST_DATA", ROOT.parent / "shared" / "data"))


class Lodeseek:
    """Runs the real binary on one data folder."""

    def __init__(self, data):
        self.data = Path(data)

    def command(self, *arguments):
        return [str(BINARY), "--data", str(self.data), *map(str, arguments)]

    def run(self, *arguments, status=0, stdin=None):
        """Checks the exit status, unless status is None."""
        done = subprocess.run(
            self.command(*arguments), input=stdin, capture_output=True, text=True, timeout=300
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)

    def hits(self, query, *arguments):
        return [hit["iri"] for hit in self.json("search", *arguments, "--", query)["hits"]]

    def export(self, *arguments):
        return sorted(self.run("export", *arguments).stdout.split("\n")[:-1])


@pytest.fixture
def lodeseek(tmp_path):
    return Lodeseek(tmp_path / "data")


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="session")
def real_data():
    """real_data("nomisma") is the folder of that archive, unpacked once beside the binary."""

    def unpacked(name):
        archive = TEST_DATA / f"{name}.tar.zst"
        if not archive.exists():
            pytest.skip(f"{archive} is absent; set LODESEEK_TEST_DATA")
        home = BINARY.parent / "test-data"
        home.mkdir(exist_ok=True)
        script = '[ -e "$2.ready" ] || { tar -xf "$1" && touch "$2.ready"; }'
        subprocess.run(
            ["flock", f"{name}.lock", "sh", "-c", script, "sh", archive.resolve(), name],
            cwd=home,
            check=True,
        )
        return home / name

    return unpacked
