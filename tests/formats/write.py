"""Writes N.tar.zst, a data folder of the current format N, for test_released_formats.py.

    PYTHONPATH=tests/e2e /usr/bin/python3 tests/formats/write.py

Run it once for each new format, and never again for a released one. Beside the folder, the archive
has each store's export and sources, as the version that wrote it gave them.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from conftest import ROOT
from searching import EX, Searcher
from services import Site, triples

STORES = ["default", "fetched"]
CRAWLED = """
<#it> <http://www.w3.org/2000/01/rdf-schema#label> "Crawled {name}" ;
    <http://www.w3.org/2000/01/rdf-schema#seeAlso> <{next}#it> .
"""


def load(store: Searcher) -> None:
    """Leaves several segments, with replaced rows, parts, anchor text and a named graph."""
    manual = (ROOT / "docs" / "queries.ttl").read_text()
    store.state(manual, EX + "manual")
    store.run("load", "-", "--source", EX + "many", stdin=triples("filler", 1000))
    store.run("compact")
    store.state(':gone rdfs:label "Withdrawn" .', EX + "later")
    store.state(
        f"""<{EX}resource/Tokyo> skos:altLabel "Edo" .
        :Ciccone dbo:wikiPageRedirects <{EX}resource/Madonna_Ciccone> ; rdfs:label "Material Girl" .
        :notes {{ :note rdfs:label "Graphed" ; :number "01"^^xsd:int }}""",
        EX + "later",
    )


def fetch(store: Searcher) -> None:
    """Leaves schedules, history, kept bodies and a crawl."""
    with Site() as site:
        sample = sorted((ROOT / "scripts" / "sample").iterdir())
        urls = [site.put("/" + path.name, path.read_bytes()) for path in sample]
        for _ in range(2):
            store.run("--store=fetched", "refresh", *urls, "--every=1d")
        site.put("/two", CRAWLED.format(name="second", next="one"))
        seed = site.put("/one", CRAWLED.format(name="first", next="two"))
        store.run("--store=fetched", "crawl", seed, "--delay=0")


def write(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        live = Searcher(scratch)
        load(live)
        fetch(live)
        # A backup leaves out the token and the queue, which names the machine.
        live.run("backup", folder / "data")
    store = Searcher(folder / "data")
    for name in STORES:
        (folder / f"{name}.nq").write_text(store.run("--store", name, "export").stdout)
        (folder / f"{name}.json").write_text(json.dumps(store.json("--store", name, "sources")))
    archive = Path(__file__).with_name((store.data / "format").read_text().split()[0] + ".tar.zst")
    if archive.exists():
        sys.exit(f"{archive} exists")
    subprocess.run(
        ["tar", "--owner=0", "--group=0", "--numeric-owner", "-I", "zstd -19",
         "-cf", archive, "-C", folder, "."],
        check=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as staging:
        write(Path(staging))
