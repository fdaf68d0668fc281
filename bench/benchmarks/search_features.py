"""Suggestions, prefixes, mistakes, facets, sorting, joins and paths; and `search`, start to exit.

Each request is timed in CPU time on its first run, after others of its kind have warmed the process
up. Run it at two sizes to see how the times grow.
"""

import argparse
import random
from pathlib import Path

from harness import corpus, searching
from harness.known_items import mistype
from harness.measure import measure, percentile
from harness.query_mix import field_of, query_mix, some_words, type_of
from harness.report import print_table
from harness.searching import Document, search_path
from harness.workspace import Lodeseek, Workspace

LINKS = ["birthPlace", "country", "author", "location", "architect"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    searching.add_options(parser, queries=300)


def requests_about(document: Document, chance: random.Random) -> dict[str, str]:
    label, word = document["labels"][0], some_words(document, chance, 1)[0]
    number, day = (field_of(document, kind, chance)[1] for kind in ("number_", "date_"))
    of_type, link = type_of(document, chance)[1], chance.choice(LINKS)
    order = chance.choice((day, f"-{number}"))
    return {
        "suggest a name": search_path(label[: chance.randint(1, len(label))], "/suggest"),
        "suggest a property": search_path(f"x ({number[: chance.randint(1, 5)]}", "/suggest"),
        "prefix": search_path(f"{label.split()[0][: chance.randint(3, 5)]}*"),
        "typing mistake": search_path(mistype(label, chance)),
        "facets: type, site": search_path(word, facets="type,site"),
        "facets: number, link": search_path(word, facets=f"{number},{link}"),
        "sort": search_path(chance.choice((word, of_type)), sort=order),
        "linked name": search_path(f"({link}:{label.split()[0]})"),
        "path": search_path(f"({link}/{number}>{int(document[f'number_{number}'])})"),
        "path backwards": search_path(f"(^{link}:{label.split()[0]})"),
        "facet by a path": search_path(word, facets=f"{link}/type"),
        "sort by a path": search_path(word, sort=f"{link}/{number}"),
        "join": search_path(f"({link}:{of_type} ({number}>{int(document[f'number_{number}'])}))"),
    }


def time_features(
    options: argparse.Namespace, workspace: Workspace, lodeseek: Lodeseek, documents: Path
) -> None:
    chance = random.Random(options.seed)
    sample = searching.sample_documents(documents, 2 * options.queries, chance)
    asked = [pair for document in sample for pair in requests_about(document, chance).items()]
    answers = searching.ask_lodeseek(workspace, lodeseek, [path for _, path in asked], 1)
    warm = list(zip(asked, answers))[len(asked) // 2:]
    rows = []
    for kind in dict(asked):
        own = [answer for (its_kind, _), answer in warm if its_kind == kind]
        times = [answer.first_microseconds / 1000 for answer in own]
        answered = sum(answer.total > 0 for answer in own) / len(own)
        rows.append([kind, percentile(times, 50), percentile(times, 99), f"{answered:.0%}"])
    print_table(
        f"Searching {options.size:,} triples", ["Request", "Median ms", "p99 ms", "Answered"], rows
    )


def time_command(options: argparse.Namespace, lodeseek: Lodeseek, documents: Path) -> None:
    times: dict[str, list[float]] = {}
    for query in query_mix(documents, 20, options.seed):
        took = measure(lodeseek.command("search", query.text)).seconds
        times.setdefault(query.kind, []).append(took * 1000)
    print_table(
        "`lodeseek search`, from start to exit",
        ["Query", "Median ms", "Slowest ms"],
        [[kind, percentile(own, 50), max(own)] for kind, own in times.items()],
    )


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    lodeseek = workspace.lodeseek()
    documents = searching.load_documents(workspace, lodeseek, corpus.generated(options.size))
    time_features(options, workspace, lodeseek, documents)
    time_command(options, lodeseek, documents)
