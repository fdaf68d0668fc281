"""Random queries give the hits that a plain scan of the same facts does."""

import random
from datetime import date, timedelta

import pytest

from searching import Searcher

WORDS = ["amber", "basalt", "cedar", "delta", "ember"]
PARENTS = {"Oak": "Tree", "Tree": "Plant", "Fern": "Plant", "Plant": None, "Rock": None}
TODAY = date(2020, 2, 29)


def random_entity(rng, count):
    def some(make):
        return [make() for _ in range(rng.choice([0, 1, 1, 2]))]

    def day():
        return TODAY + timedelta(rng.randint(-2, 2) - round(365.25 * rng.randint(-1, 4)))

    return {
        "label": [rng.sample(WORDS, 2)],
        "motto": some(lambda: rng.sample(WORDS, 2)),
        "type": some(lambda: rng.choice(list(PARENTS))),
        "size": some(lambda: rng.randint(-3, 6)),
        "birthDate": some(day),
        "deathDate": some(day) if rng.random() < 0.3 else [],
        "knows": some(lambda: rng.randrange(count)),
    }


def turtle(entities, keys):
    forms = {
        "label": lambda words: f'rdfs:label "{" ".join(words)}"',
        "motto": lambda words: f':motto "{" ".join(words)}"',
        "type": "a :{}".format,
        "size": ":size {}".format,
        "birthDate": ':birthDate "{}"^^xsd:date'.format,
        "deathDate": ':deathDate "{}"'.format,
        "knows": ":knows :e{}".format,
    }
    return "\n".join(f":e{n} {forms[key](value)} ." for n, entity in enumerate(entities)
                     for key in keys for value in entity[key])


def age(entity):
    born = min(entity["birthDate"], default=date.max)
    if born > TODAY or min(entity["deathDate"], default=date.max) < TODAY:
        return []
    return [TODAY.year - born.year - ((TODAY.month, TODAY.day) < (born.month, born.day))]


def lineage(name):
    return [name] + lineage(PARENTS[name]) if name else []


def random_clause(rng, entities):
    word, other = rng.sample(WORDS, 2)
    kind = rng.choice(list(PARENTS))
    n = rng.randint(-1, 4)
    return rng.choice([
        (f"(type:{kind}s)", lambda e: any(kind in lineage(each) for each in e["type"])),
        (f"(motto:{word} {other})", lambda e: any({word, other} == set(m) for m in e["motto"])),
        (f"(knows:{word})", lambda e: any(word in entities[k]["label"][0] for k in e["knows"])),
        (f"size>{n}", lambda e: any(size > n for size in e["size"])),
        (f"(size between {n} and {n + 1})", lambda e: bool({n, n + 1} & set(e["size"]))),
        (f"age<{n}", lambda e: any(years < n for years in age(e))),
        (f"(age={n})", lambda e: n in age(e)),
        (f"(birthDate<={2016 + n})", lambda e: any(d.year <= 2016 + n for d in e["birthDate"])),
        ("(size:*)", lambda e: bool(e["size"])),
    ])


def reaches(entities, start, test):
    seen, waiting = set(), list(start["knows"])
    while waiting:
        if (number := waiting.pop()) not in seen:
            seen.add(number)
            waiting += entities[number]["knows"]
    return any(test(entities[number]) for number in seen)


def random_query(rng, entities, depth):
    """The text, and the test of one entity."""
    word, other = rng.sample(WORDS, 2)
    clause, holds = random_clause(rng, entities)
    choices = [
        (clause, holds),
        (word, lambda e: any(word in text for text in e["label"] + e["motto"])),
        (f'"{word} {other}"', lambda e: [word, other] in e["label"] + e["motto"]),
    ]
    if not depth:
        return rng.choice(choices)
    (left, first), (right, second) = (random_query(rng, entities, depth - 1) for _ in "ab")
    return rng.choice([
        (f"(({left}) ({right}))", lambda e: first(e) and second(e)),
        (f"(({left}) OR ({right}))", lambda e: first(e) or second(e)),
        (f"(({left}) -({right}))", lambda e: first(e) and not second(e)),
        (f"(knows:({clause}) ({left}))",
         lambda e: any(holds(entities[k]) and first(entities[k]) for k in e["knows"])),
        (f"(knows+:({clause}))", lambda e: reaches(entities, e, holds)),
    ])


@pytest.mark.parametrize("seed", range(2))
def test_against_a_plain_scan(tmp_path, seed):
    rng = random.Random(seed)
    entities = [random_entity(rng, 150) for _ in range(150)]
    store = Searcher(tmp_path)
    store.state("".join(f":{a} rdfs:subClassOf :{b} ." for a, b in PARENTS.items() if b))
    store.state(turtle(entities, ["label", "size", "birthDate"]), "http://a.org/")
    store.state(turtle(entities, ["motto", "type", "deathDate", "knows"]), "http://b.org/")
    for _ in range(100):
        query, test = random_query(rng, entities, rng.randrange(3))
        expected = " ".join(sorted(f"e{n}" for n, entity in enumerate(entities) if test(entity)))
        assert store.found(query, f"--as-of={TODAY}") == expected, query
