"""Without the token, no way of reading gives away a file's folders or a URL's key."""

import json

import pytest

from api import Api
from conftest import Lodeseek
from searching import EX, PREFIXES
from services import Site

SECRETS = ["quokka", "wombat"]
KEY = "?set=1&api_key=wombat"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("privacy")
    file = root / "quokka" / "people.ttl"
    file.parent.mkdir()
    file.write_text(PREFIXES + ':ann a :Person ; rdfs:label "Ann" ; :knows :bob, [ :p 1 ] .')
    lodeseek = Lodeseek(root / "data")
    lodeseek.run("load", file)
    with Site() as site, Api(lodeseek) as api:
        url = site.put("/more.ttl" + KEY, PREFIXES + """
            :bob a :Person ; :knows :ann, <#me> . <> :about :bob . <#me> rdfs:label "Me" .""")
        assert api.refresh(url)["state"] == "done"
        yield api, file.as_uri(), url


@pytest.mark.parametrize("path, parameters", [
    ("/search", {"q": "*", "facets": "type,site,knows,about"}),
    ("/search", {"q": "*", "format": "csv"}),
    ("/search", {"q": "*", "format": "jsonl", "columns": "knows,about"}),
    ("/search", {"q": "quokk"}),
    ("/search", {"q": "womba"}),
    ("/search", {"q": "quok* OR wom*"}),
    ("/suggest", {"q": "quo"}),
    ("/suggest", {"q": "wom"}),
    ("/suggest", {"q": "more"}),
    ("/entity", {"iri": EX + "ann"}),
    ("/entity", {"iri": EX + "bob", "links": 1}),
    ("/entity", {"iri": EX + "ann", "format": "nquads"}),
    ("/entity", {"iri": EX + "bob", "format": "nquads"}),
    ("/fragments", {}),
    ("/sources", {}),
])
def test_no_answer_has_a_secret(served, path, parameters):
    status, headers, text = served[0].fetch(path, **parameters)
    assert status == 200
    assert not [secret for secret in SECRETS if secret in text + str(headers)]


def found(api, query, token=False):
    answer = json.loads(api.fetch("/search", token=token, q=query)[2])
    return {hit["iri"] for hit in answer["hits"]}


@pytest.mark.parametrize("word", SECRETS)
def test_a_secret_is_no_word(served, word):
    assert not found(served[0], word)


def test_a_source_is_searched_for_as_it_is_shown(served):
    api, file, url = served
    assert found(api, "source:<file:///people.ttl>") == {EX + "ann"}
    assert found(api, f"type:person source:<{url.removesuffix(KEY)}>") == {EX + "bob"}
    for hidden in (file, url):
        assert not found(api, f"source:<{hidden}>")
        assert found(api, f"source:<{hidden}>", token=True)


def test_a_relative_iri_keeps_the_rest_of_the_query(served):
    api, _, url = served
    [iri] = found(api, "(label:me)")
    assert iri.startswith(url.removesuffix("wombat") + "hidden-") and iri.endswith("#me")
