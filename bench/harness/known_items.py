"""Queries whose right answers are known, because a script derived them from those entities."""

import json
import random
import string
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.searching import Document


@dataclass(frozen=True)
class KnownItem:
    kind: str
    text: str
    answers: frozenset[str]  # the entities that bear the label that it came from


def mistype(text: str, chance: random.Random) -> str:
    """Changes, drops, adds or swaps one letter of the longest word, but not its first."""
    word = max(text.split(), key=len)
    at = chance.randrange(1, max(len(word) - 1, 2))
    head, tail, letter = word[:at], word[at:], chance.choice(string.ascii_lowercase)
    slips = (letter + tail[1:], tail[1:], letter + tail, tail[1::-1] + tail[2:])
    return text.replace(word, head + chance.choice(slips), 1)


def plain(label: str) -> str:
    return " ".join(label.split())


def labels_in(document: Document, english: bool) -> list[str]:
    """Untagged labels count as English."""
    tagged = zip(document["labels"], document["languages"])
    found = [plain(text) for text, tag in tagged if (tag.split("-")[0] in ("", "en")) == english]
    return [label for label in found if any(map(str.isalnum, label))]


# Each turns a label of a document into a query, or into "" if it cannot.
Derivation = Callable[[str, Document, random.Random], str]


def unchanged(label: str, _document: Document, _chance: random.Random) -> str:
    return label


def with_type(label: str, document: Document, chance: random.Random) -> str:
    types = document["type_labels"]
    return f"{label} {plain(chance.choice(types))}" if types else ""


def in_part(label: str, _document: Document, chance: random.Random) -> str:
    words = label.split()
    del words[chance.choice((0, -1))]
    return " ".join(words) if any(len(word) > 3 for word in words) else ""


def reordered(label: str, _document: Document, _chance: random.Random) -> str:
    first, *rest = label.split()
    return " ".join([*rest, first]) if rest else ""


def with_typo(label: str, _document: Document, chance: random.Random) -> str:
    word = max(label.split(), key=len)
    return mistype(label, chance) if len(word) > 4 and word.isalpha() else ""


DERIVATIONS: dict[str, Derivation] = {
    "label": unchanged,
    "name and type": with_type,
    "part of a name": in_part,
    "words reordered": reordered,
    "one typo": with_typo,
    "another language": unchanged,
}


def known_items(path: Path, count: int, seed: int) -> list[KnownItem]:
    """Up to `count` distinct queries of each kind."""
    with path.open("rb") as file:
        documents = [json.loads(line) for line in file]
    bearers: dict[str, set[str]] = {}
    for document in documents:
        for label in document["labels"]:
            bearers.setdefault(plain(label).lower(), set()).add(document["iri"])
    chance = random.Random(seed)
    items: list[KnownItem] = []
    for kind, derive in DERIVATIONS.items():
        chance.shuffle(documents)
        found: dict[str, KnownItem] = {}
        for document in documents:
            if labels := labels_in(document, english=kind != "another language"):
                label = chance.choice(labels)
                if len(found) < count and (text := derive(label, document, chance)):
                    found[text] = KnownItem(kind, text, frozenset(bearers[label.lower()]))
        items += found.values()
    return items
