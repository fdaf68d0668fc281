"""JSON-LD contexts that the services fetch."""

import gzip
import json
import os

import pytest
from conftest import Lodeseek
from services import Up

RELATION = 'rel="http://www.w3.org/ns/json-ld#context"'


def serve_terms(site, name):
    body = gzip.compress(json.dumps({"@context": {"id": "@id", "p": name}}).encode())
    return site.put("/terms", body, headers={"Content-Encoding": "gzip"})


def properties(lodeseek):
    return [line.split()[1] for line in lodeseek.export()]


@pytest.mark.parametrize("command", ["refresh", "crawl"])
def test_a_link_header_names_the_context(lodeseek, site, command):
    serve_terms(site, "urn:p")
    headers = {"Content-Type": "application/json", "Link": f"</terms>; {RELATION}"}
    own = {"@context": {"q": "urn:q"}, "id": "urn:a", "p": 1, "q": 2}
    urls = [
        site.put("/object", json.dumps(own), headers=headers),
        site.put("/list", json.dumps([{"id": "urn:b", "p": 3}]), headers=headers),
    ]
    lodeseek.run(command, *urls, *(["--delay", "0"] if command == "crawl" else []))
    assert properties(lodeseek) == ["<urn:p>", "<urn:q>", "<urn:p>"]


def test_a_backup_is_parsed_again_with_no_network(lodeseek, site, tmp_path):
    body = {"@context": serve_terms(site, "urn:p"), "id": "urn:a", "p": 1}
    lodeseek.run("refresh", site.put("/a", json.dumps(body)))
    lodeseek.run("backup", tmp_path / "copy")
    copy = Lodeseek(tmp_path / "copy")
    copy.run("rebuild", "--reparse")
    assert properties(copy) == ["<urn:p>"]


def test_an_old_context_is_fetched_again_but_outlasts_an_outage(lodeseek, site):
    terms = serve_terms(site, "urn:old")

    def refresh(version, aged):
        for path in lodeseek.data.glob("contexts/*") if aged else ():
            os.utime(path, (0, 0))
        body = json.dumps({"@context": terms, "id": "urn:a", "p": version})
        assert up.refresh(site.put("/a", body))["state"] == "done"
        return properties(lodeseek), len(site.asked("/terms"))

    with Up(lodeseek) as up:
        assert refresh(1, aged=False) == (["<urn:old>"], 1)
        serve_terms(site, "urn:new")
        assert refresh(2, aged=False) == (["<urn:old>"], 1)
        assert refresh(3, aged=True) == (["<urn:new>"], 2)
        site.put("/terms", status=503)
        assert refresh(4, aged=True) == (["<urn:new>"], 3)
