"""A few queries that have answers in a generated corpus of any size."""

import statistics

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


def median_milliseconds(lodeseek: Lodeseek, query: str, rounds: int = 15) -> float:
    """As the search reports it, without the start of the process."""
    answers = [lodeseek.json("search", query) for _ in range(rounds)]
    if not answers[0]["hits"]:
        raise BenchmarkError(f"nothing matches {query}")
    return float(statistics.median(answer["took_ms"] for answer in answers))
