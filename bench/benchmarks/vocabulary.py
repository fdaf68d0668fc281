"""Term and document queries, and their views, over many small documents.

Each vocabulary has one ontology. A document describes ten things with terms of three vocabularies;
vocabularies and terms are both drawn by Zipf's law. Requests go one at a time over HTTP.
"""

import argparse
import itertools
import random
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from harness import corpus
from harness.measure import BenchmarkError, percentile
from harness.report import note, print_table
from harness.searching import search_path
from harness.servers import Up
from harness.workspace import Workspace

TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
WORDS = ["".join(parts) for parts in itertools.product(
    "ba do fi gu ka lo mi nu pa ro si tu".split(), repeat=3)]
CLASSES, PROPERTIES = 20, 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--documents", type=corpus.count, default="100k",
                        help="of 100 triples each (100k)")
    parser.add_argument("--queries", type=int, default=500, help="of each kind (500)")


class Vocabularies:
    def __init__(self, count: int) -> None:
        self.chance = random.Random(1)
        self.spaces = [f"http://v{number}.example/ns#" for number in range(count)]
        self.classes = {space: [space + self.name().title() for _ in range(CLASSES)]
                        for space in self.spaces}
        self.properties = {space: [space + self.name() for _ in range(PROPERTIES)]
                           for space in self.spaces}

    def draw(self, items: list[str]) -> str:
        return items[int((len(items) + 1) ** self.chance.random()) - 1]

    def word(self) -> str:
        return self.draw(WORDS)

    def name(self) -> str:
        return f"{self.word()}_{self.word()}"

    def term(self) -> str:
        terms = self.chance.choice([self.classes, self.properties])
        return self.draw(terms[self.draw(self.spaces)])

    def ontology(self, space: str) -> str:
        kinds = ((self.classes, "Class"), (self.properties, "DatatypeProperty"))
        return "".join(f"<{term}> {TYPE} <http://www.w3.org/2002/07/owl#{kind}> .\n"
                       for terms, kind in kinds for term in terms[space])

    def document(self, number: int) -> str:
        spaces = [self.draw(self.spaces) for _ in range(3)]
        lines = []
        for thing in range(10):
            subject = f"<http://data.example/{number}/{thing}>"
            lines.append(f"{subject} {TYPE} <{self.draw(self.classes[spaces[thing % 3]])}> .\n")
            lines += (f'{subject} <{self.draw(self.properties[spaces[n % 3]])}> "value {n}" .\n'
                      for n in range(9))
        return "".join(lines)


def query_makers(terms: Vocabularies, files: list[Path]) -> dict[str, Callable[[], str]]:
    return {
        "WORD is:class": lambda: search_path(f"{terms.word()} is:class"),
        "WORD is:property": lambda: search_path(f"{terms.word()} is:property"),
        "is:class": lambda: search_path("is:class"),
        "two words, documents":
            lambda: search_path(f"{terms.word()} {terms.word()}", kind="document"),
        "WORD ns:": lambda: search_path(f"{terms.word()} ns:<{terms.draw(terms.spaces)}>"),
        "uses:": lambda: search_path(f"uses:<{terms.term()}>"),
        "WORD is:ontology": lambda: search_path(f"{terms.word()} is:ontology"),
        "/term": lambda: "/term?" + urlencode({"iri": terms.term()}),
        "/document": lambda: "/document?" + urlencode({"url": terms.chance.choice(files).as_uri()}),
        "/stats": lambda: "/stats",
    }


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    terms = Vocabularies(max(options.documents // 100, 1))
    folder = workspace.folder("documents").resolve()
    note("writing and loading documents")
    texts = itertools.chain(map(terms.ontology, terms.spaces),
                            map(terms.document, range(options.documents)))
    files = []
    for number, text in enumerate(texts):
        files.append(folder / f"{number}.nt")
        files[-1].write_text(text)
    service = Up(workspace)
    service.lodeseek.json("load", folder)
    stats = service.call("GET", "/stats")
    if stats["ontologies"] != len(terms.spaces):
        raise BenchmarkError(f"lodeseek finds {stats['ontologies']} ontologies")
    rows = []
    for name, make in query_makers(terms, files).items():
        times = []
        for path in [make() for _ in range(10 if name == "/stats" else options.queries)]:
            started = time.perf_counter()
            service.call("GET", path)
            times.append(1000 * (time.perf_counter() - started))
        rows.append([name, percentile(times, 50), percentile(times, 99), max(times)])
    print_table(f"{stats['sources']:,} documents, {stats['quads']:,} statements",
                ["Request", "Median ms", "p99 ms", "Slowest ms"], rows)
