"""A few queries that have answers in a generated corpus of any size."""

from collections.abc import Sequence

from harness.measure import BenchmarkError
from harness.workspace import Lodeseek

SAMPLE_QUERIES = [
    "railway",
    "river mountain",
    '"of the"',
    "(type:skyscraper) (floors>50)",
    "(type:person) (birthDate:1950..1960)",
    "village (populationTotal>1000)",
]


def least_milliseconds(stores: Sequence[Lodeseek], query: str, rounds: int = 15) -> list[float]:
    """As the search reports it, without the start of the process. The stores take turns, so that
    the machine's slow moments fall on all alike."""
    answers = [[store.json("search", query) for store in stores] for _ in range(rounds)]
    if not all(answer["hits"] for answer in answers[0]):
        raise BenchmarkError(f"nothing matches {query}")
    return [min(float(answer["took_ms"]) for answer in own) for own in zip(*answers)]
