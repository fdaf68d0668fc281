"""Seven kinds of query, drawn from a generated corpus so that each has an answer.

Words are taken from the entities' text, so common ones are asked for as often as they are written.
"""

import random
import re
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from harness.searching import Document, Query, sample_documents

EPOCH = date(1970, 1, 1)


def some_words(document: Document, chance: random.Random, count: int) -> list[str]:
    return chance.sample(re.findall(r"\w+", document["description"].lower()), count)


def field_of(document: Document, prefix: str) -> tuple[str, str, float]:
    """Its name for the peers, its property, and its value."""
    field = next(key for key in document if key.startswith(prefix))
    return field, field.removeprefix(prefix), document[field]


def type_of(document: Document, chance: random.Random) -> tuple[str, str]:
    iri = chance.choice([iri for iri in document["types"] if "/ontology/" in iri])
    return iri, f"(type:dbo:{iri.rpartition('/')[2]})"


def name(document: Document, chance: random.Random) -> Query:
    label = chance.choice(document["labels"])
    return Query("name", label, label)


def word(document: Document, chance: random.Random) -> Query:
    text = some_words(document, chance, 1)[0]
    return Query("word", text, text)


def words(document: Document, chance: random.Random) -> Query:
    text = " ".join(some_words(document, chance, chance.choice((2, 3))))
    return Query("words", text, text)


def phrase(document: Document, chance: random.Random) -> Query:
    text = chance.choice(re.findall(r"\w+ \w+", document["description"].lower()))
    return Query("phrase", f'"{text}"', text, "phrase")


def word_and_range(document: Document, chance: random.Random) -> Query:
    text = some_words(document, chance, 1)[0]
    field, property_name, value = field_of(document, "number_")
    low, high = int(value) // 2, int(value) * 2
    clause = f"({property_name}:{low}..{high})"
    return Query("word + range", f"{text} {clause}", text, field=field, low=low, high=high)


def type_and_date(document: Document, chance: random.Random) -> Query:
    iri, clause = type_of(document, chance)
    field, property_name, days = field_of(document, "date_")
    decade = (EPOCH + timedelta(days)).year // 10 * 10
    low, high = (date(decade, 1, 1) - EPOCH).days, (date(decade + 9, 12, 31) - EPOCH).days
    text = f"{clause} ({property_name}:{decade}..{decade + 9})"
    return Query("type + date", text, type=iri, field=field, low=low, high=high)


def type_and_number(document: Document, chance: random.Random) -> Query:
    iri, clause = type_of(document, chance)
    field, property_name, value = field_of(document, "number_")
    text = f"{clause} ({property_name}>={int(value)})"
    return Query("type + number", text, type=iri, field=field, low=value, high=1e300)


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
    sample = sample_documents(documents, count * len(KINDS), chance)
    return [KINDS[i % len(KINDS)](document, chance) for i, document in enumerate(sample)]
