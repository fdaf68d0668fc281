"""A web of data on loopback hosts, and crawls of it."""

import time
from collections.abc import Sequence

from harness.measure import BenchmarkError
from harness.servers import Up, free_port, start_nginx
from harness.workspace import Workspace

BRANCHES = 7
EX = "http://example.org/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"


def addresses(count: int) -> list[str]:
    return [f"127.0.{n // 250}.{n % 250 + 1}" for n in range(count)]


def documents_per_host(levels: int) -> int:
    return int(sum(BRANCHES**level for level in range(levels)))


def document(links: Sequence[str]) -> str:
    """N-Triples with nginx's variables. $request_id gives each a word of its own."""
    facts = [
        f"<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{EX}Coin>",
        f'<{RDFS}label> "Coin $name of $host"@en',
        f'<{RDFS}comment> "A silver coin with a laureate head facing right and a standing figure '
        'holding a spear and shield, struck at a provincial mint and found in a hoard"@en',
        f'<{EX}inventory> "$request_id"',
        f'<{EX}weight> "3$connection_requests"^^<http://www.w3.org/2001/XMLSchema#integer>',
        f"<{EX}material> <{EX}silver>",
        f"<{EX}collection> <http://$http_host/d#it>",
        *(f"<{RDFS}seeAlso> <{link}#it>" for link in links),
    ]
    return "".join(f"<http://$http_host$uri#it> {fact} .\\n" for fact in facts)


def serve_trees(workspace: Workspace, hosts: int, levels: int) -> list[str]:
    """Each host has a tree of documents, and each links to its twin on the first host. nginx
    makes them as they are asked for. Returns the roots."""
    port = free_port()
    twin = f"http://127.0.0.1:{port}$uri"
    children = [f"http://$http_host${{uri}}{digit}" for digit in range(BRANCHES)]
    start_nginx(
        workspace,
        port,
        f"""{" ".join(f"listen {address}:{port};" for address in addresses(hosts))}
        location = /robots.txt {{ return 200 "User-agent: *\\nDisallow: /private\\n"; }}
        location ~ "^/d(?<name>\\d{{{levels - 1}}})$" {{ return 200 '{document([twin])}'; }}
        location ~ "^/d(?<name>\\d*)$" {{ return 200 '{document([twin, *children])}'; }}""",
    )
    return [f"http://{address}:{port}/d" for address in addresses(hosts)]


def start_crawl(up: Up, seeds: Sequence[str], **options: object) -> str:
    options["urls"] = seeds
    return str(up.call("POST", "/crawl", options)["jobs"][0]["id"])


def await_progress(up: Up, job: str, counter: str, wanted: int) -> None:
    while (answer := up.call("GET", f"/jobs/{job}"))["crawl"][counter] != wanted:
        if answer["state"] not in ("queued", "fetching"):
            raise BenchmarkError(f"the crawl ended early: {answer}")
        time.sleep(0.2)


def crawl_trees(up: Up, seeds: Sequence[str], documents: int) -> float:
    """The seconds from asking until every document is searchable."""
    started = time.perf_counter()
    job = start_crawl(up, seeds, delay="0", max_documents=2 * documents)
    while up.call("GET", f"/jobs/{job}?wait=60")["state"] in ("queued", "fetching"):
        pass
    seconds = time.perf_counter() - started
    if (found := up.total("laureate")) != documents:
        raise BenchmarkError(f"{found} of {documents} documents are searchable")
    return seconds
