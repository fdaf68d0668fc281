"""The real collections that questions are asked of, and their answers according to Oxigraph."""

import json
import re
import shutil
import zipfile
from pathlib import Path

from harness import corpus, searching, stores
from harness.measure import BenchmarkError, output_of
from harness.workspace import CACHE, Workspace

# These are not among the archives of real data. docs/benchmarks.md names their repositories.
CLONES = {"wildlife": "bbc-wildlife", "nobel": "M1-SPARQL"}


def unzip_museum(folder: Path) -> None:
    with zipfile.ZipFile(next(corpus.real("heritage").rglob("*.zip"))) as packed:
        first = next(member for member in packed.namelist() if member.endswith(".n3"))
        (folder / "museum.ttl").write_bytes(packed.read(first))


def mend_wildlife(clone: Path, folder: Path) -> None:
    """Its pages lack a base, and have HTML and bare ampersands that Oxigraph refuses."""
    shutil.copy(clone / "ontology" / "wo.ttl", folder)
    for kind in ("adaptations", "ecozones", "habitats", "life"):
        for page in (clone / kind).glob("*.rdf"):
            text = re.sub(r'xml:base="[^"]*"', "", page.read_text())
            text = text.replace("<rdf:RDF", '<rdf:RDF xml:base="http://www.bbc.co.uk"')
            text = re.sub(r"</?(?!\?)\w+(\s[^<>]*)?/?>", "", text)
            text = re.sub(r"&(?!(amp|lt|gt|quot|apos|#\w+);)", "&amp;", text)
            (folder / f"{kind}-{page.name}").write_text(text)


def files_of(name: str, clones: Path | None = None) -> Path:
    def copy(folder: Path) -> None:
        if not clones or not (clones / CLONES[name]).is_dir():
            raise BenchmarkError(f"{name} needs --clones, a folder that holds {CLONES[name]}")
        if name == "wildlife":
            mend_wildlife(clones / CLONES[name], folder)
        else:
            shutil.copy(clones / CLONES[name] / "out.ttl", folder)

    if name in CLONES:
        return corpus.cached(name, copy)
    if name == "heritage":
        return corpus.cached("heritage-museum", unzip_museum)
    return corpus.tables() if name == "dbpedia-tables" else corpus.real(name)


def right_answers(workspace: Workspace, files: Path, queries: list[str]) -> list[set[str]]:
    """The first column of each query. Answers are kept in the cache."""

    def load(folder: Path) -> None:
        output_of(stores.oxigraph("load", folder, files))

    kept = CACHE / f"{files.name}.answers.json"
    known = json.loads(kept.read_text()) if kept.exists() else {}
    if new := [query for query in queries if query not in known]:
        store = corpus.cached(f"{files.name}.oxigraph", load)
        lines = output_of(stores.oxigraph("select", store, searching.write_lines(workspace, new)))
        known |= dict(zip(new, map(json.loads, lines.splitlines()), strict=True))
        kept.write_text(json.dumps(known))
    return [set(known[query]) for query in queries]
