"""Seven kinds of query, drawn from a corpus shaped like DBpedia so that each has an answer.

Words are taken from the entities' text, so common ones are asked for as often as they are written.
"""

import contextlib
import random
import re
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from harness.searching import Document, Query, sample_documents

EPOCH = date(1970, 1, 1)


class Unfit(Exception):
    """The document lacks what this kind of query is made from."""


def one_of(items: list[str], chance: random.Random) -> str:
    if not items:
        raise Unfit
    return chance.choice(items)


def texts_of(document: Document) -> list[str]:
    """Its description, or else its names and other literals."""
    if "description" in document:
        return [document["description"].lower()]
    return [text.lower() for text in document["labels"] + document["text"]]


def some_words(document: Document, chance: random.Random, count: int) -> list[str]:
    found = re.findall(r"(?<![\w.'])[^\W\d_]+(?![\w']|\.\w)", " ".join(texts_of(document)))
    if len(found) < count:
        raise Unfit
    return chance.sample(found, count)


def field_of(document: Document, prefix: str, chance: random.Random) -> tuple[str, str, float]:
    """Its name for the peers, its property, and its value."""
    field = one_of([key for key in document if key.startswith(prefix) and "/" not in key], chance)
    return field, field.removeprefix(prefix), document[field]


def type_of(document: Document, chance: random.Random) -> tuple[str, str]:
    iri = one_of([iri for iri in document["types"] if "/ontology/" in iri], chance)
    return iri, f"(type:dbo:{iri.rpartition('/')[2]})"


def name(document: Document, chance: random.Random) -> Query:
    label = one_of(document["labels"], chance)
    return Query("name", label, label)


def word(document: Document, chance: random.Random) -> Query:
    text = some_words(document, chance, 1)[0]
    return Query("word", text, text)


def words(document: Document, chance: random.Random) -> Query:
    text = " ".join(some_words(document, chance, chance.choice((2, 3))))
    return Query("words", text, text)


def phrase(document: Document, chance: random.Random) -> Query:
    text = one_of(re.findall(r"\b[^\W\d_]+ [^\W\d_]+\b", "|".join(texts_of(document))), chance)
    return Query("phrase", f'"{text}"', text, "phrase")


def word_and_range(document: Document, chance: random.Random) -> Query:
    text = some_words(document, chance, 1)[0]
    field, property_name, value = field_of(document, "number_", chance)
    low, high = sorted((int(value) // 2, int(value) * 2 + 1))
    clause = f"({property_name}:{low}..{high})"
    return Query("word + range", f"{text} {clause}", text, field=field, low=low, high=high)


def type_and_date(document: Document, chance: random.Random) -> Query:
    iri, clause = type_of(document, chance)
    field, property_name, days = field_of(document, "date_", chance)
    if not (date(1000, 1, 1) - EPOCH).days < days < (date(9000, 1, 1) - EPOCH).days:
        raise Unfit
    decade = (EPOCH + timedelta(days)).year // 10 * 10
    low, high = (date(decade, 1, 1) - EPOCH).days, (date(decade + 9, 12, 31) - EPOCH).days
    text = f"{clause} ({property_name}:{decade}..{decade + 9})"
    return Query("type + date", text, type=iri, field=field, low=low, high=high)


def type_and_number(document: Document, chance: random.Random) -> Query:
    iri, clause = type_of(document, chance)
    field, property_name, value = field_of(document, "number_", chance)
    text = f"{clause} ({property_name}>={int(value)})"
    return Query("type + number", text, type=iri, field=field, low=int(value), high=1e300)


KINDS: list[Callable[[Document, random.Random], Query]] = [
    name,
    word,
    words,
    phrase,
    word_and_range,
    type_and_date,
    type_and_number,
]


def query_mix(documents: Path, count: int, seed: int) -> list[Query]:
    """`count` of each kind, interleaved."""
    chance = random.Random(seed)

    def draw(kind: Callable[[Document, random.Random], Query]) -> Query:
        while True:
            with contextlib.suppress(Unfit):
                return kind(sample_documents(documents, 1, chance)[0], chance)

    return [draw(kind) for _ in range(count) for kind in KINDS]
