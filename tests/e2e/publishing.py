"""What the tests of published sites share."""

import socket
from html.parser import HTMLParser

BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
NTRIPLES = {"Accept": "application/n-triples"}


def free_port():
    """For IRIs that must name the port before its server starts."""
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


class Page(HTMLParser):
    """A page as a reader without scripts gets it: each element's tag, attributes and text."""

    def __init__(self, markup):
        super().__init__()
        self.elements = []
        self.feed(markup.decode() if isinstance(markup, bytes) else markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append({**dict(attributes), "tag": tag, "text": ""})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data

    def all(self, tag, **attributes):
        return [it for it in self.elements if {"tag": tag, **attributes}.items() <= it.items()]

    def texts(self, tag):
        return [it["text"].strip() for it in self.all(tag)]

    def link(self, text):
        return next(it["href"] for it in self.all("a") if it["text"].startswith(text))
