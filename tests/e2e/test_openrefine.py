"""OpenRefine reconciles a column against /reconcile, and then adds columns from it."""

import json
import shutil
import socket
import subprocess
import urllib.parse
from pathlib import Path

import pytest

from services import OPENER, Up, until
from test_reconcile import DATA, X

HOME = Path("/usr/share/openrefine")
SHEET = "city,country\nParis,France\nParis,USA\nParis,\nzurich,\nAtlantis,\n"


class OpenRefine:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        # With this as its only way to resolve names, it cannot reach another host.
        (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        properties = {
            "jdk.net.hosts.file": folder / "hosts", "user.home": folder, "refine.data_dir": folder,
            "java.io.tmpdir": folder, "refine.webapp": "webapp", "refine.headless": "true",
            "refine.interface": "127.0.0.1", "refine.host": "127.0.0.1", "refine.port": self.port,
        }
        options = [f"-D{name}={value}" for name, value in properties.items()]
        self.process = subprocess.Popen(
            ["java", "-XX:TieredStopAtLevel=1", "-cp", "server/*", *options,
             "com.google.refine.Refine"], cwd=HOME)
        self.token = self.project = ""

    def url(self, command):
        return (f"http://127.0.0.1:{self.port}/command/core/{command}"
                f"?csrf_token={self.token}&project={self.project}")

    def get(self, command):
        with OPENER.open(self.url(command), timeout=120) as reply:
            return json.load(reply)

    def post(self, command, **fields):
        fields = {key: value if isinstance(value, str) else json.dumps(value)
                  for key, value in fields.items()}
        with OPENER.open(self.url(command), urllib.parse.urlencode(fields).encode(), 120) as reply:
            answer = json.load(reply)
        assert answer.get("code") != "error", answer
        until(lambda: not self.get("get-processes")["processes"])
        return answer

    def has_started(self):
        assert self.process.poll() is None
        try:
            self.token = self.get("get-csrf-token")["token"]
        except OSError:
            return False
        return True

    def create(self, sheet):
        until(self.has_started, 180)
        location = subprocess.run(
            ["curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{redirect_url}",
             "-F", f"project-file=@{sheet}", "-F", "format=text/line-based/*sv",
             self.url("create-project-from-upload")], capture_output=True, text=True, check=True)
        self.project = location.stdout.split("project=")[1]


@pytest.fixture
def refine(tmp_path):
    if not HOME.exists() or not shutil.which("java"):
        pytest.skip("Debian's openrefine is not installed")
    running = OpenRefine(tmp_path)
    yield running
    running.process.kill()
    running.process.wait()


def test_a_column_is_reconciled_and_extended(lodeseek, refine, tmp_path):
    lodeseek.run("load", "--store", "places", "--source", "urn:x:s", "-", stdin=DATA)
    (tmp_path / "cities.csv").write_text(SHEET)
    refine.create(tmp_path / "cities.csv")
    with Up(lodeseek) as up:
        url = up.url + "/reconcile?store=places"
        manifest = up.get("/reconcile", store="places")
        spaces = {key: manifest[key] for key in ("identifierSpace", "schemaSpace")}
        guessed = refine.post("guess-types-of-column", columnName="city", service=url)["types"]
        assert guessed[0]["id"] == X + "City"
        refine.post("reconcile", columnName="city", engine={"facets": []}, config={
            "mode": "standard-service", "service": url, **spaces, "autoMatch": True, "limit": 0,
            "type": {"id": X + "City", "name": "city"},
            "columnDetails": [
                {"column": "country", "propertyName": "country", "propertyID": X + "country"}],
        })
        wanted = [{"id": X + name, "name": name} for name in ("population", "area", "founded")]
        refine.post("extend-data", baseColumnName="city", columnInsertIndex="1", endpoint=url,
                    **spaces, engine={"facets": []}, extension={"properties": wanted})
    table = refine.get("get-rows")
    judged = [table["pool"]["recons"][row["cells"][0]["r"]] for row in table["rows"]]
    matched = [(cell.get("m") or {}).get("id") for cell in judged]
    assert matched == [X + "p1", X + "p2", None, X + "z", None]
    assert len(judged[2]["c"]) == 2
    population, area, founded = (cell["v"] for cell in table["rows"][0]["cells"][2:])
    assert (population, area, founded[:10]) == (2100000, pytest.approx(105.4), "0508-01-02")
