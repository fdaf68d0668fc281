"""OpenSearch and Meilisearch on loopback, filled with what bench/programs/documents.c prints."""

import itertools
import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import install
from harness.measure import BenchmarkError
from harness.opensearch_nodes import Nodes, call
from harness.report import note
from harness.searching import Query
from harness.servers import free_port
from harness.workspace import Workspace

SEARCHED = ["labels", "aliases", "iri_words", "type_labels", "text"]


class JsonServer:
    def __init__(self, port: int) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{self.port}"

    def call(self, method: str, path: str, body: object = None) -> Any:
        return call(self.port, method, path, body)

    def await_start(self, process: "subprocess.Popen[Any]", path: str) -> None:
        while process.poll() is None:
            try:
                self.call("GET", path)
                return
            except (ConnectionError, BenchmarkError):
                time.sleep(0.2)
        raise BenchmarkError(f"{process.args!r} ended with status {process.returncode}")


def batches(documents: Path, size: int) -> Iterator[list[bytes]]:
    with documents.open("rb") as file:
        while batch := list(itertools.islice(file, size)):
            yield batch


UNINDEXED: dict[str, object] = {"type": "text", "index": False}
FIELDS: dict[str, object] = {
    "all": {"type": "text"},
    "types": {"type": "keyword"},
    "rank": {"type": "rank_feature"},
}
FIELDS |= {key: UNINDEXED | {"copy_to": "all"} for key in SEARCHED}
FIELDS |= {key: UNINDEXED for key in ("iri", "languages", "description")}
OPENSEARCH_INDEX: dict[str, Any] = {
    "settings": {
        "number_of_replicas": 0,
        "refresh_interval": -1,
        "requests.cache.enable": False,
        "analysis.analyzer.default": {
            "tokenizer": "standard",
            "filter": ["lowercase", "asciifolding", "porter_stem"],
        },
    },
    "mappings": {
        "_source": {"includes": ["iri", "labels", "types", "description"]},
        "dynamic_templates": [
            {"values": {"match": f"{line}_*", "mapping": {"type": "double"}}}
            for line in ("number", "date")
        ],
        "properties": FIELDS,
    },
}


class OpenSearch(JsonServer):
    """One node with one merged segment."""

    def __init__(self, workspace: Workspace, documents: Path) -> None:
        super().__init__(workspace.enter_context(Nodes(1, "3g")).ports[0])
        note("indexing with OpenSearch")
        self.call("PUT", "/entities", OPENSEARCH_INDEX)
        for batch in batches(documents, 5000):
            body = b"".join(b'{"index":{}}\n' + line for line in batch)
            if self.call("POST", "/entities/_bulk?filter_path=errors", body)["errors"]:
                raise BenchmarkError("OpenSearch refused a document")
        self.call("POST", "/entities/_refresh")
        self.call("POST", "/entities/_forcemerge?max_num_segments=1")
        self.call("POST", "/entities/_refresh")

    @staticmethod
    def request(query: Query) -> str:
        """A line for requests.lua."""
        clauses: dict[str, list[object]] = {
            "must": [],
            "filter": [],
            "should": [{"rank_feature": {"field": "rank", "saturation": {"pivot": 16}}}],
        }
        if query.mode == "phrase":
            clauses["must"].append({"match_phrase": {"all": query.words}})
        elif query.words:
            clauses["must"].append({"match": {"all": {"query": query.words, "operator": "and"}}})
        if query.type:
            clauses["filter"].append({"term": {"types": query.type}})
        if query.field:
            ends = {"gte": query.low, "lte": query.high}
            clauses["filter"].append({"range": {query.field: ends}})
        body = {"query": {"bool": clauses}, "track_total_hits": 1000}
        return f"/entities/_search\t{json.dumps(body)}"


class Meilisearch(JsonServer):
    """Its own ranking rules, with lodeseek's rank to break ties."""

    def __init__(self, workspace: Workspace, documents: Path) -> None:
        super().__init__(free_port())
        binary = install.conda_forge("meilisearch", "meilisearch") / "bin" / "meilisearch"
        note("indexing with Meilisearch")
        process = workspace.start(
            [binary, "--no-analytics", "--http-addr", f"127.0.0.1:{self.port}"],
            cwd=workspace.folder("meilisearch"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.await_start(process, "/health")
        rules = ["words", "typo", "proximity", "attribute", "sort", "exactness", "rank:desc"]
        settings = {"searchableAttributes": SEARCHED, "rankingRules": rules}
        tasks = [self.call("PATCH", "/indexes/entities/settings", settings)]
        for batch in batches(documents, 20000):
            path = "/indexes/entities/documents?primaryKey=id"
            tasks.append(self.call("POST", path, b"".join(batch)))
        for task in tasks:
            while (state := self.call("GET", f"/tasks/{task['taskUid']}"))["status"] != "succeeded":
                if state["error"]:
                    raise BenchmarkError(f"Meilisearch failed: {state['error']}")
                time.sleep(0.2)

    def hits(self, words: str) -> list[str]:
        body = {"q": words, "limit": 10, "attributesToRetrieve": ["iri"]}
        return [hit["iri"] for hit in self.call("POST", "/indexes/entities/search", body)["hits"]]
