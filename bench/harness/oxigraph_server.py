"""Stands in for Oxigraph's server, run by the Python that has pyoxigraph: STORE PORT.

It has the server's two routes that a benchmark uses: PUT /store?graph= and POST /query.
"""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Store

store = Store(sys.argv[1])


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_PUT(self) -> None:
        graph = NamedNode(parse_qs(urlsplit(self.path).query)["graph"][0])
        store.clear_graph(graph)
        store.load(self.body(), RdfFormat.N_TRIPLES, to_graph=graph)
        self.answer(b"")

    def do_POST(self) -> None:
        query = parse_qs(self.body().decode())["query"][0]
        self.answer(store.query(query).serialize(format=QueryResultsFormat.CSV))


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
