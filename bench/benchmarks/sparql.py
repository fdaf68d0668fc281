"""SPARQL over HTTP on dbpedia-tables, beside Virtuoso and Oxigraph.

It runs Sparqloscope's 105 queries one at a time, and then small look-ups and stars from 8 clients.
One store runs at a time, none caches results, and all answer in CSV. A query's time is its best
run. One that is late counts as the time limit, and one that a peer refuses is left out of that
peer's ratio. Every answer is compared with lodeseek's. `--peers` with no name runs lodeseek alone.

Four answers are known to differ. Both peers count fewer distinct objects than the data has, and
Virtuoso also gives another least and greatest label, and sums booleans.
"""

import argparse
import functools
import math
import random
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import corpus, endpoints, sparqloscope, stores
from harness.endpoints import Answer, Endpoint
from harness.measure import Peaks, measure
from harness.report import megabytes, note, print_table, ratio
from harness.searching import TRAFFIC_COLUMNS, Traffic, send_traffic
from harness.workspace import Lodeseek, Workspace

SMALL_QUERIES = [
    "SELECT ?p ?o {{ {s} ?p ?o }}",
    "SELECT ?label {{ {s} rdfs:label ?label }}",
    "SELECT ?label ?type ?value {{ {s} rdfs:label ?label; a ?type; {p} ?value }}",
    "SELECT ?p ?o ?label {{ {s} ?p ?o . ?o rdfs:label ?label }}",
    "SELECT ?s ?label ?type {{ ?s {p} {o}; rdfs:label ?label; a ?type }} LIMIT 10",
]
SMALL_COMPARED = 200
PLAIN_IRI = re.compile(r"<http:([\w/.,()#'-]|%[0-9A-F]{2})+>", re.ASCII)  # that every peer takes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stores.add_peers_option(parser, "virtuoso", "oxigraph")
    parser.add_argument("--keep", action="store_true", help="keep the peers' stores in the cache")
    parser.add_argument("--data", type=Path, help="a data folder to keep lodeseek's store in")
    parser.add_argument("--short", action="store_true", help="every third query, for 3 s at most")
    parser.add_argument("--only", default="", metavar="REGEX", help="of query names, or 'small'")
    parser.add_argument("--copies", type=int, default=1, help="of the data; 11 make 100 M triples")
    parser.add_argument("--limit", type=int, default=30, metavar="SECONDS", help="for a query (30)")
    parser.add_argument("--memory", default="", metavar="SIZE", help="lodeseek's [server] memory")
    parser.add_argument("--print", action="store_true", help="only print the queries")


def small_queries(folder: Path) -> list[str]:
    """About seeded random links, so that common properties and hubs are asked for most."""
    chance = random.Random(1)
    queries: list[str] = []
    while len(queries) < 5000:
        path = chance.choice(corpus.files(folder))
        with path.open("rb") as file:
            file.seek(chance.randrange(path.stat().st_size))
            file.readline()
            terms = file.readline().decode().split()
        if len(terms) == 4 and all(map(PLAIN_IRI.fullmatch, terms[:3])):
            shape = SMALL_QUERIES[len(queries) % len(SMALL_QUERIES)]
            queries.append(sparqloscope.PREFIXES + shape.format(**dict(zip("spo", terms))))
    return queries


def comparable(query: str, answer: Answer) -> object:
    """What any right answer must have. Virtuoso prints only six digits of a double."""
    is_whole = "COUNT(" in query or ("SUM(" in query and "dbo:elevation" not in query)

    def plain(cell: str) -> str:
        try:
            return f"{float(cell):.{15 if is_whole else 5}g}"
        except ValueError:
            return cell.lstrip("'")

    body = answer.body
    if answer.fault:
        return answer.fault
    if "LIMIT" in query and "ORDER BY" not in query:
        return body.count(b"\n")
    # Quotes are ignored, since Oxigraph puts none around an IRI that has a comma.
    lines = body.decode(errors="replace").replace('"', "").splitlines()
    names, *rows = (line.split(",") for line in lines)
    if "ORDER BY DESC(?count)" in query:
        return [row[-1 if names[-1] == "count" else 1] for row in rows]
    return sorted(list(map(plain, row)) for row in rows)


@dataclass(frozen=True)
class Timing:
    first: float
    best: float
    fault: str
    answer: object


def time_query(endpoint: Endpoint, query: str, limit: int, seconds: float) -> Timing:
    """After a first run, it runs up to nine times more, until those have taken `seconds`."""
    runs: list[Answer] = [endpoint.ask(query, limit)]
    while not runs[-1].fault and len(runs) < 10 and sum(run.seconds for run in runs[1:]) < seconds:
        runs.append(endpoint.ask(query, limit))
    best = min(runs, key=lambda run: (bool(run.fault), run.seconds))
    return Timing(runs[0].seconds, best.seconds, best.fault, comparable(query, best))


@dataclass
class Results:
    name: str
    timings: dict[str, Timing]
    small_answers: list[object]
    traffic: Traffic | None
    memory_bytes: int


def run_store(
    endpoint: Endpoint, queries: dict[str, str], small: list[str], options: argparse.Namespace
) -> Results:
    note(f"querying {endpoint.name}")
    traffic, timings = None, {}
    with Peaks(endpoint.pid) as peaks, Workspace() as workspace:
        answers = [comparable(q, endpoint.ask(q, 30)) for q in small[:SMALL_COMPARED]]
        if small:
            requests = workspace.scratch / "requests"
            requests.write_text("".join(endpoint.path(query) + "\n" for query in small))
            for seconds in (1, 3) if options.short else (5, 10):
                url = f"http://127.0.0.1:{endpoint.port}"
                traffic = send_traffic(url, requests, seconds, endpoints.ACCEPT)
        for name, query in queries.items():
            timings[name] = time_query(endpoint, query, options.limit, 0.5 if options.short else 2)
            if timings[name].fault == "late":
                endpoint.abandon_query()
    return Results(endpoint.name, timings, answers, traffic, peaks.memory_bytes)


def peer_store(workspace: Workspace, peer: str, folder: Path, keep: bool) -> Path:
    def fill(home: Path) -> None:
        stores.PEERS[peer](home, folder)
        if peer == "oxigraph":
            measure(stores.oxigraph("optimize", home))

    if keep:
        return corpus.cached(f"{folder.name}.{peer}", fill)
    fill(home := workspace.folder(peer))
    return home


def time_cell(timing: Timing, ours: Timing) -> str:
    if timing.fault:
        return f"over {timing.best * 1000:,.0f}" if timing.fault == "late" else "refused"
    differs = not ours.fault and timing.answer != ours.answer
    return f"{timing.best * 1000:,.2f}" + (" (differs)" if differs else "")


def print_queries(title: str, ours: Results, peers: list[Results]) -> None:
    everyone = [ours, *peers]
    print_table(
        f"{title}, in ms",
        ["Query", "lodeseek's first run", *(store.name for store in everyone)],
        [
            [name, own.first * 1000, *(time_cell(store.timings[name], own) for store in everyone)]
            for name, own in ours.timings.items()
        ],
    )
    for store in everyone:
        for name, timing in store.timings.items():
            own = ours.timings[name]
            if timing.fault not in ("", "late"):
                note(f"{store.name} refused {name}: {timing.fault}")
            elif "differs" in time_cell(timing, own):
                note(f"{name}: {store.name} {timing.answer!s:.150}, lodeseek {own.answer!s:.150}")


def summary_row(store: Results, ours: Results, limit: int) -> list[object]:
    """A query that lodeseek refuses counts against it as if it were late."""
    timed = {name: t for name, t in store.timings.items() if t.fault in ("", "late")}
    own = {name: limit if t.fault else t.best for name, t in ours.timings.items()}
    times = own if store is ours else {name: timing.best for name, timing in timed.items()}
    leads = [seconds / own[name] for name, seconds in times.items()]
    return [
        store.name,
        sum(not timing.fault for timing in store.timings.values()),
        sum("differs" in time_cell(t, ours.timings[name]) for name, t in timed.items()),
        statistics.geometric_mean(times.values()) * 1000 if times else math.nan,
        ratio(statistics.geometric_mean(leads) if leads else math.nan),
        ratio(min(leads, default=math.nan)),
        megabytes(store.memory_bytes),
    ]


def report(title: str, ours: Results, peers: list[Results], limit: int) -> None:
    if ours.timings:
        print_queries(title, ours, peers)
        print_table(
            title,
            ["Store", "Answered", "Differ", "Geometric mean ms", "lodeseek's lead", "Least lead",
             "Memory"],
            [summary_row(store, ours, limit) for store in (ours, *peers)],
        )
    rows: list[list[object]] = []
    for store in (ours, *peers):
        if store.traffic and ours.traffic:
            differ = sum(a != b for a, b in zip(store.small_answers, ours.small_answers))
            lead = ratio(ours.traffic.rate / store.traffic.rate)
            rows.append([store.name, *store.traffic.cells(), lead, differ])
    if rows:
        columns = ["Store", *TRAFFIC_COLUMNS, "lodeseek's lead", f"Differ, of {SMALL_COMPARED}"]
        print_table("Small look-ups and stars from 8 clients", columns, rows)


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    chosen = [item for item in sparqloscope.queries().items() if re.search(options.only, item[0])]
    queries = dict(chosen[::3] if options.short and not options.only else chosen)
    if options.print:
        print("\n".join(f"{name}\t{query.splitlines()[-1]}" for name, query in queries.items()))
        return
    options.limit = min(options.limit, 3) if options.short else options.limit
    folder = corpus.tables(options.copies)
    small = small_queries(folder) if re.search(options.only, "small") else []
    data = options.data.resolve() if options.data else workspace.folder("data")
    if not (data / "stores").exists():
        stores.load_lodeseek(Lodeseek(data), folder)

    def results_of(start: Callable[[Workspace, Path, int], Endpoint], home: Path) -> Results:
        with Workspace() as running:
            results = run_store(start(running, home, options.limit), queries, small, options)
        return results

    ours = results_of(functools.partial(endpoints.start_lodeseek, memory=options.memory), data)
    peers = [
        results_of(endpoints.PEERS[peer], peer_store(workspace, peer, folder, options.keep))
        for peer in options.peers
    ]
    triples = sum(store["quads"] for store in Lodeseek(data).json("stores")["stores"])
    report(f"Sparqloscope on {triples:,} triples", ours, peers, options.limit)
