"""How many questions in plain words are answered rightly at the first try, and how quickly.

The questions of bench/questions/ are model-labelled: a language model wrote each, with a SPARQL
pattern for its answers, which Oxigraph runs. A list is right if its F1 is at least 0.8, a
superlative if its first hit is, and a fact if its values are exactly those. The times are those of
one thread in lodeseek's process, in the best of three rounds and in the first.

The set `qald` has the training questions of QALD-9 whose own queries find something in
dbpedia-tables. What they find there is taken as the right answer.
"""

import argparse
import json
import statistics
import tomllib
from pathlib import Path
from typing import Any

from harness import corpus, searching
from harness.questioned import files_of, right_answers
from harness.report import note, print_table
from harness.workspace import ROOT, Lodeseek, Workspace

QUESTIONS = ROOT / "bench" / "questions"
PARTS = ("tuning", "held_out")
LEAST_F1 = 0.8
QALD_PREFIXES = " ".join(
    f"PREFIX {name}: <{namespace}>"
    for name, namespace in {
        "dbo": "http://dbpedia.org/ontology/",
        "dbr": "http://dbpedia.org/resource/",
        "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
        "xsd": "http://www.w3.org/2001/XMLSchema#",
    }.items()
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = [*sorted(path.stem for path in QUESTIONS.glob("*.toml")), "qald"]
    parser.add_argument("--sets", nargs="+", default=names, choices=names, help="the collections")
    parser.add_argument("--clones", type=Path, help="the folder of bbc-wildlife and M1-SPARQL")
    parser.add_argument("--data", type=Path, help="a folder to keep lodeseek's data folders in")
    parser.add_argument("--misses", action="store_true", help="list the wrong answers")


def by_value(text: str) -> str | float:
    """Oxigraph does not keep a number's spelling."""
    try:
        return float(text)
    except ValueError:
        return text


def ask(lodeseek: Lodeseek, question: str) -> Any:
    return lodeseek.json("search", "--limit=1000", "--count=exact", "--", question)


def f1_of(answer: dict[str, Any], right: set[str]) -> float:
    """Of a fact's values, or of the first hit of a superlative, or else of all the hits."""
    found, total = [hit["iri"] for hit in answer["hits"]], int(answer["total"])
    if "answer" in answer:
        found = [value["value"] for value in answer["answer"]["values"]]
        total = len(found)
    elif "sort" in answer:
        found, total = found[:1], 1
    shared = set(map(by_value, found)) & set(map(by_value, right))
    return 2 * len(shared) / (len(right) + total)


def judge(lodeseek: Lodeseek, question: str, right: set[str], tells: bool) -> bool:
    answer = ask(lodeseek, question)
    verdict = bool(right) and f1_of(answer, right) >= (1 if "answer" in answer else LEAST_F1)
    if not right:
        note(f"no answer is right for: {question}")
    elif tells and not verdict:
        reading = answer.get("read_as") or answer.get("relaxed", "as words")
        note(f"{question}: {reading} gives {answer['total']}, and {len(right)} are right")
    return verdict


def sparql_of(prefixes: str, pattern: str) -> str:
    """A pattern binds ?x, and may end in an order."""
    where, by, order = pattern.partition(" ORDER BY ")
    return " ".join(f"{prefixes} SELECT DISTINCT ?x {{ {where} }}{by}{order}".split())


def opened(options: argparse.Namespace, workspace: Workspace, name: str) -> tuple[Path, Lodeseek]:
    files = files_of(name, options.clones)
    kept = (options.data or workspace.scratch) / name
    return files, searching.loaded(workspace, files, kept)


def time_cells(workspace: Workspace, lodeseek: Lodeseek, questions: list[str]) -> list[float]:
    answers = searching.ask_lodeseek(
        workspace, lodeseek, list(map(searching.search_path, questions)), 3
    )
    cells = []
    for times in zip(*((one.least_microseconds, one.first_microseconds) for one in answers)):
        p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
        cells += [statistics.median(times) / 1000, p99 / 1000]
    return cells


def row_of(options: argparse.Namespace, workspace: Workspace, name: str) -> list[object]:
    labelled = tomllib.loads((QUESTIONS / f"{name}.toml").read_text())
    files, lodeseek = opened(options, workspace, name)
    row: list[object] = [name]
    for part in PARTS:
        queries = [sparql_of(labelled["prefixes"], where) for where in labelled[part].values()]
        asked = zip(labelled[part], right_answers(workspace, files, queries), strict=True)
        score = sum(judge(lodeseek, *one, options.misses) for one in asked)
        row.append(f"{score} of {len(queries)}")
    return row + time_cells(workspace, lodeseek, [one for part in PARTS for one in labelled[part]])


def qald_queries() -> dict[str, str]:
    """By their English questions, without those that ask for a count or for a yes or a no."""
    path = corpus.real("sparql") / "qald" / "qald-9-train-multilingual.json"
    queries = {}
    for one in json.loads(path.read_text())["questions"]:
        query = " ".join(one["query"]["sparql"].split())
        english = next(text for text in one["question"] if text["language"] == "en")
        if "SELECT" in query.upper() and "COUNT(" not in query.upper().split("{")[0]:
            queries[english["string"].strip()] = f"{QALD_PREFIXES} {query}"
    return queries


def qald_row(options: argparse.Namespace, workspace: Workspace) -> list[object]:
    files, lodeseek = opened(options, workspace, "dbpedia-tables")
    queries = qald_queries()
    rights = right_answers(workspace, files, list(queries.values()))
    asked = {question: right for question, right in zip(queries, rights, strict=True) if right}
    scores = [f1_of(ask(lodeseek, question), right) for question, right in asked.items()]
    times = time_cells(workspace, lodeseek, list(asked))
    return [len(asked), f"{statistics.fmean(scores):.3f}", scores.count(1), *times]


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    times = ["Median", "p99", "First: median", "First: p99"]
    if rows := [row_of(options, workspace, name) for name in options.sets if name != "qald"]:
        columns = ["Data", "Tuning", "Held out", *times]
        print_table("Questions answered rightly, and milliseconds", columns, rows)
    if "qald" in options.sets:
        columns = ["Questions", "Mean F1", "Exactly right", *times]
        print_table("QALD-9 on dbpedia-tables", columns, [qald_row(options, workspace)])
