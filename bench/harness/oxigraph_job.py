"""One Oxigraph job, run by the Python that has pyoxigraph: JOB STORE [FOLDER or QUERIES]."""

import json
import os
import signal
import sys
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from pyoxigraph import RdfFormat, Store, parse

CORES = len(os.sched_getaffinity(0))
QUERY_SECONDS = 10  # of processor time


def load_each(store: Store, files: list[Path]) -> None:
    def load(path: Path) -> None:
        store.bulk_load(path=path, base_iri=path.as_uri(), lenient=True)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(load, sorted(files, key=os.path.getsize, reverse=True)))


def load_together(store: Store, files: list[Path]) -> None:
    """A bulk load has a fixed cost, which small files must share."""

    def load(share: int) -> None:
        store.bulk_extend(
            quad
            for path in files[share::CORES]
            for quad in parse(
                path=path, base_iri=path.as_uri(), lenient=True, rename_blank_nodes=True
            )
        )

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(load, range(CORES)))


def first_column(folder: str, query: str) -> list[str]:
    signal.setitimer(signal.ITIMER_PROF, QUERY_SECONDS)
    return [row[0].value for row in Store.read_only(folder).query(query) if row[0] is not None]


def select(folder: str, query: str) -> list[str]:
    """A query finds nothing if it is not standard SPARQL, or if the timer ends its process."""
    try:
        with ProcessPoolExecutor(1) as process:
            return process.submit(first_column, folder, query).result()
    except (SyntaxError, BrokenExecutor):
        return []


def main(job: str, folder: str, corpus: str = "") -> None:
    if job == "load":
        store = Store(folder)
        found = Path(corpus).rglob("*")
        files = [path for path in found if path.is_file() and path.suffix not in ("", ".md")]
        (load_together if len(files) > 100 else load_each)(store, files)
        store.flush()
    elif job == "optimize":
        Store(folder).optimize()
    elif job == "select":
        for query in Path(corpus).read_text().splitlines():
            print(json.dumps(select(folder, query)), flush=True)
    elif job == "dump":
        with open(os.devnull, "wb") as nowhere:
            Store(folder).dump(output=nowhere, format=RdfFormat.N_QUADS)
    else:
        print(len(Store(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
