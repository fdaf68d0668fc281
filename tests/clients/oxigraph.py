"""oxigraph.py QUERIES FILE...: prints each query's answer as SPARQL JSON, in one JSON list."""

import bz2
import gzip
import json
import sys
from pathlib import Path

from pyoxigraph import QueryResultsFormat, RdfFormat, Store

store = Store()
for path in map(Path, sys.argv[2:]):
    opener = {".bz2": bz2.open, ".gz": gzip.open}.get(path.suffix, open)
    syntax = RdfFormat.RDF_XML if path.suffix in (".rdf", ".owl") else RdfFormat.TURTLE
    with opener(path, "rb") as file:
        store.bulk_load(file.read(), syntax, base_iri=path.as_uri(), lenient=True)

queries = json.loads(Path(sys.argv[1]).read_text())
answers = [store.query(query).serialize(format=QueryResultsFormat.JSON) for query in queries]
print(json.dumps([json.loads(answer) for answer in answers]))
