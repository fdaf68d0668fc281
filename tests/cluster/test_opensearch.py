"""The same queries on a store and on its copy in three real OpenSearch nodes.

    scripts/test cluster
"""

import itertools
import json
import random
import re
import subprocess
import threading
import urllib.parse

import pytest
import test_commas
import test_hierarchy
import test_identifiers
import test_languages
import test_paths
import test_paths_random
import test_places
import test_questions
import test_rdf12
import test_records
import test_spans
import test_tuning
from clustering import Copy, Proxy, Searchd, certificate, entities
from conftest import ROOT, real_data  # noqa: F401 (a fixture)
from harness.opensearch_nodes import Nodes
from searching import EX, PREFIXES
from services import Site, Up, triples, until

MANUAL = (ROOT / "docs" / "queries.md").read_text()
EXAMPLES = re.findall(r"^\| `([^`]*)` \|", MANUAL, re.M)
NAMES = itertools.count()


@pytest.fixture(scope="module")
def nodes():
    # In so short a life, Java's better compiler costs more than it saves.
    with Nodes(3, "768m", "-XX:TieredStopAtLevel=1") as running:
        yield running


@pytest.fixture
def copy(nodes, tmp_path):
    yield (made := Copy(tmp_path, nodes.urls, f"test{next(NAMES)}"))
    nodes.call("DELETE", f"/{made.name}.*")


def outline(answer):
    """What must agree. Scores are close, not equal, so near ties may come in either order."""
    hits = {hit.pop("iri"): hit | {"score": None} for hit in answer.pop("hits", [])}
    return answer | {"hits": hits, "took_ms": None, "entity": None}


def assert_same(local, remote, query, **options):
    asked = {"q": query, "limit": 1000, "count": "exact", "as_of": "2015-01-01"} | options
    ours, theirs = (server.reply("/search", **asked) for server in (local, remote))
    assert (theirs[0], outline(theirs[1])) == (ours[0], outline(ours[1])), asked


def test_the_manual_s_examples(copy):
    copy.run("load", ROOT / "docs" / "queries.ttl")
    copy.run("cluster", "build")
    assert len(EXAMPLES) > 35
    with copy.servers() as (local, remote):
        for query in EXAMPLES:
            assert_same(local, remote, query)
        assert_same(local, remote, "site:example.org", facets="type,site,floors,birth date,age")
        for query in ["singer is:class", "is:property", "ns:dbo", "uses:dbo:birthDate"]:
            assert_same(local, remote, query)
        for query in ["madonna", "magic mountain", "justin bieber", "mountain magic"]:
            assert remote.hits(query) == local.hits(query)
            cards = [server.get("/search", q=query)["entity"] for server in (local, remote)]
            assert cards[0] == cards[1]
        for start in ["ma", "the magic m", "(birth", "(type:sk", "(author:tho", "zzz"]:
            assert remote.get("/suggest", q=start) == local.get("/suggest", q=start), start
        for iri in {line.split()[0][1:-1] for line in copy.export() if line[0] == "<"} | {EX}:
            assert remote.reply("/entity", iri=iri) == local.reply("/entity", iri=iri)


def test_questions_in_plain_words(copy):
    copy.state(test_questions.WORLD)
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        for question, _ in test_questions.LISTS:
            assert_same(local, remote, question)
        for question in ["who wrote Emma", "highest mountain in Peru", "Kerouac jazz book"]:
            assert_same(local, remote, question)


def test_tuning_and_hierarchies(copy):
    copy.state(test_tuning.DATA + test_hierarchy.TERMS)
    copy.run("cluster", "build")
    (copy.folder / "synonyms.txt").write_text(test_tuning.SYNONYMS)
    copy.configure(copy.urls, f"[query default]\nsynonyms = {copy.folder}/synonyms.txt\n"
                   "exclude = (status:draft)\nboost = (owner:house)^2 (type:print)^-1\n[cluster]\n")
    with copy.servers() as (local, remote):
        for query in ["cars", "big apple", "gray day", "(subject:car)", "(type:picture) -car"]:
            assert_same(local, remote, query, facets="type", columns="owner/label")
        assert remote.hits("study") == []
        for query in ["Mona Lisa", "lisa"]:
            assert remote.hits(query) == [EX + "lisa2", EX + "lisa1"]
        for query, kinds in [("Mona Lisa", {"name", "boost"}), ("old car", {"word", "synonym"})]:
            hit = remote.get("/search", q=query, explain="true")["hits"][0]
            assert {part["kind"] for part in hit["explanation"]} - {"rank", "nearness"} == kinds
            assert sum(part["points"] for part in hit["explanation"]) == pytest.approx(hit["score"])
        for iri in ["wind", "egg", "hub"]:
            assert remote.get("/entity", iri=EX + iri) == local.get("/entity", iri=EX + iri)


def test_exact_values(copy, tmp_path):
    ends = [2**53 + step for step in range(3)]
    (tmp_path / "a.ttl").write_text(
        "".join(f'<{EX}{n}> <{EX}id> "{n}" .\n' for n in [*ends, "01000", "1000"]))
    copy.run("load", tmp_path / "a.ttl")
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        assert remote.hits(f"(id={ends[1]})") == [f"{EX}{ends[1]}"]
        for query in [f"(id>{ends[0]})", f"(id<={ends[0]})", '(id="01000")']:
            assert_same(local, remote, query)


def test_languages_and_identifiers(copy):
    turtle = PREFIXES + test_languages.RECORDS + test_identifiers.RECORDS
    copy.run("load", "-", "--source", EX + "doc", stdin=turtle)
    copy.run("cluster", "build")
    queries = [query for query, _ in test_languages.CASES] + test_identifiers.ABSENT
    with copy.servers() as (local, remote):
        for query in itertools.chain(queries, *test_identifiers.FORMS.values()):
            assert_same(local, remote, query)
        for query, first in test_languages.FIRST:
            assert remote.hits(query)[0] == EX + first


def test_spans_and_places(copy):
    turtle = PREFIXES + test_spans.RECORDS + test_places.PLACES + test_commas.RECORDS
    copy.run("load", "-", "--source", EX + "doc", stdin=turtle)
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        for query in [*test_spans.QUERIES, *test_places.QUERIES, *test_commas.QUERIES]:
            assert_same(local, remote, query)
        assert_same(local, remote, "(made:*)", facets="made", sort="made")
        for query in test_places.QUERIES:
            assert remote.hits(query) == local.hits(query)


def test_triple_terms(copy):
    long_note = f':b :note "{"long " * 200}"@en--ltr {{| :by :c |}} .'
    copy.run("load", "-", "--source", EX + "doc", stdin=test_rdf12.TURTLE + long_note)
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        assert remote.hits("(reifies:age)") == [EX + "rumour"]
        for iri in [EX + "b", EX + "c", EX + "rumour", test_rdf12.AGE]:
            assert remote.get("/entity", iri=iri) == local.get("/entity", iri=iri)


WORDS = "red green blue river castle poet running déjà 東京都 c++ a|b".split()


def random_turtle(dice):
    def text():
        return " ".join(dice.choices(WORDS, k=dice.randint(1, 4)))

    def node():
        return f":{dice.choice(['Red_River', 'bluePoet', 'n'])}{dice.randrange(60)}"

    facts = [
        lambda: f'rdfs:label "{text()}"',
        lambda: f'skos:altLabel "{text()}"@de',
        lambda: f':note "{text()}", "{text()}"',
        lambda: f":height {dice.randint(-50, 300)}, {dice.randint(0, 999) / 10}",
        lambda: f':born "{dice.randint(1850, 2010)}-03-04"^^xsd:date',
        lambda: f"a :{dice.choice(['RedThing', 'Castle', 'Poet'])}",
        lambda: f":knows {node()}",
        lambda: f':place [ :note "{text()}" ; :height {dice.randint(0, 300)} ]',
    ]
    return "\n".join(f"{node()} {dice.choice(facts)()} ." for _ in range(900))


def random_query(dice, depth=2):
    a, b = dice.choices(WORDS, k=2)
    number = dice.randint(-20, 200)
    leaves = [
        a, f"{a} {b}", f'"{a} {b}"', f"{a[:2]}*", f"(note:{a} {b})", f'(note:"{a} {b}")',
        f"(height>{number})", f"(height:{number}..{number + 40})", f"(born<{1850 + abs(number)})",
        f'(note="{a} {b}")', f'(note="{a}")',
        f"(type:{a})", f"(knows:{a} {b})", "(knows:*)", f"links:<{EX}n{abs(number) % 60}>",
        "site:example.org", "site:other.test", f"source:<{EX}data>",
    ]
    if not depth or dice.random() < 0.3:
        return dice.choice(leaves)
    one, two = random_query(dice, depth - 1), random_query(dice, depth - 1)
    return dice.choice([f"{one} {two}", f"(({one}) OR ({two}))", f"{one} -({two})",
                        f"(knows:({one}))", f"(knows+:{a}) {one}"])


def test_random_queries_through_changes_merges_and_deletions(copy):
    dice = random.Random(1)
    copy.state(random_turtle(dice))
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        for change in [
            lambda: copy.state(random_turtle(dice), "http://other.test/data"),
            lambda: copy.state(random_turtle(dice)).run("compact"),
            lambda: copy.state("", "http://other.test/data"),
        ]:
            change()
            copy.run("cluster", "feed")
            for _ in range(25):
                facets = dice.choice([{}, {"facets": "type,site,height,born,note,knows"}])
                assert_same(local, remote, random_query(dice), relax="false", **facets)
            for order in ["height", "-height", "born", "-note", "knows"]:
                assert remote.hits("(type:poet)", sort=order, limit=1000) == local.hits(
                    "(type:poet)", sort=order, limit=1000)


def test_real_data(copy, real_data):  # noqa: F811
    copy.run("load", real_data("nomisma"))
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        for query in ["augustus", "rome mint", '"roman emperor"', "denar*", "(type:mint) (lat>45)",
                      "augustsu", "(type:person) (startDate<-300)", "(broader+:sicily)"]:
            assert_same(local, remote, query, facets="type")
            assert local.get("/search", q=query)["total"] > 0, query
        for name in ["augustus", "rome", "denarius"]:
            assert remote.hits(name)[0] == local.hits(name)[0]


def test_long_terms_many_properties_and_long_lists(copy, nodes):
    long = EX + "é" * 20000
    wide = "".join(f":wide :p{n} {n} ." for n in range(3000))
    text = "word " * 50000 + "end"
    copy.state(f'<{long}> rdfs:label "giant" ; <{long}p> "{text}", <{long}> . {wide}')
    copy.run("load", "-", "--source", EX + "many", stdin=entities("many", 12000))
    copy.run("cluster", "build")
    (index,) = nodes.call("GET", f"/{copy.name}.default.entities/_mapping").values()
    assert len(index["mappings"]["properties"]) < 20
    for query in ["giant", '"word end"', f"(<{EX}p2999>=2999)", "(knows:(giant))"]:
        assert outline(copy.remote("search", query)) == outline(copy.json("search", query))
    assert copy.remote("describe", long)["label"] == "giant"
    table = ["search", "many", "--format=csv"]
    assert sorted(copy.run("--config", copy.searching, *table).stdout.split("\n")) == sorted(
        copy.run(*table).stdout.split("\n"))
    assert copy.total("many") == 12000


def test_only_changes_are_sent_and_status_shows_the_lag(copy):
    copy.run("load", "-", "--source", EX + "many", stdin=entities("many", 500))
    assert "cluster" not in copy.json("status")
    assert "cluster build" in copy.run("cluster", "feed", status=1).stderr
    copy.run("cluster", "build")
    copy.state(':a rdfs:label "first" .').state(':a rdfs:label "second" .')
    assert copy.json("status")["cluster"]["lag_rows"] > 0
    assert copy.total("second") == 0
    copy.run("compact")
    assert copy.json("cluster", "feed")["rows"] < 10
    assert (copy.total("first"), copy.total("second")) == (0, 1)
    assert copy.json("status")["cluster"] == {"lag_rows": 0, "lag_seconds": 0, "needs_build": False}
    copy.run("cluster", "drop")
    assert "cluster" not in copy.json("status")
    assert "has no store" in copy.run("--config", copy.searching, "search", "a", status=1).stderr


def test_new_ranks_reach_the_cluster(copy):
    copy.state(':a rdfs:label "twin" . :b rdfs:label "twin" .').run("cluster", "build")
    copy.state("".join(f":fan{n} :likes :b ." for n in range(50)), EX + "fans")
    copy.run("cluster", "feed")
    assert [hit["iri"] for hit in copy.remote("search", "twin")["hits"]] == [EX + "b", EX + "a"]


def test_a_restored_backup_is_not_fed_as_if_nothing_happened(copy, tmp_path):
    copy.state(':a rdfs:label "first" .').run("cluster", "build")
    copy.run("backup", tmp_path / "old" / "data")
    copy.state(':a rdfs:label "second" .').run("cluster", "feed")
    old = Copy(tmp_path / "old", copy.urls, copy.name)
    assert "fed from other data" in old.run("cluster", "feed", status=2).stderr
    old.run("cluster", "build")
    assert (old.total("first"), old.total("second")) == (1, 0)


def test_a_copy_comes_through_a_migration_from_format_1(nodes, tmp_path):
    """tests/formats/cluster/write.py says what the archive holds."""
    archive = ROOT / "tests/formats/cluster/1.tar.zst"
    subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", tmp_path], check=True)
    for method, path, body in json.loads((tmp_path / "requests.json").read_text()):
        nodes.call(method, path, body.encode() if isinstance(body, str) else body)
    before = set(nodes.call("GET", "/released.*"))
    copy = Copy(tmp_path, nodes.urls, "released")
    searcher = Copy(tmp_path / "elsewhere", nodes.urls, "released")
    assert "another version" in searcher.run(
        "--config", searcher.searching, "search", "a", status=1).stderr
    assert "migrating" in copy.run("cluster", "feed").stderr
    assert len(before) == 2 and not before & set(nodes.call("GET", "/released.*"))
    assert copy.json("status")["cluster"] == {"lag_rows": 0, "lag_seconds": 0, "needs_build": False}
    with copy.servers() as (local, remote):
        assert remote.hits("oil on canvas") == [EX + "object/17"]
        for query in "*", "A Dash for the Timber", "(creator:Remington) (date:1880..1889)":
            assert_same(local, remote, query)
        copy.state(test_records.MODELS + """:work a bf:Work ; rdfs:label "Walrus" .
            :print rdfs:label "Walrus" ; bf:instanceOf :work .""", EX + "later")
        assert copy.json("cluster", "feed")["rows"] < 10
    with copy.servers() as (local, remote):
        assert remote.hits("walrus") == [EX + "work"]
        assert_same(local, remote, "*", facets="label,type")
    nodes.call("DELETE", "/released.*")


def test_the_importer_feeds_and_searchd_needs_no_data(copy):
    copy.state(':a rdfs:label "first" .').run("cluster", "build")
    with Site() as site, Up(copy) as up, Searchd(copy.folder / "none", copy.searching) as remote:
        url = site.put("/a.nt", triples("fresh", 3))
        up.refresh(url)
        until(lambda: len(remote.hits("fresh")) == 3)
        up.call("DELETE", "/sources", url=url, status=202)
        until(lambda: not remote.hits("fresh"))
        assert remote.get("/health")["status"] == "ok"
        for path in ["/fragments", "/sources", "/stats", "/jobs"]:
            assert path in remote.get(path, status=501)["detail"]
        assert "other" in remote.get("/search", q="a", store="other", status=404)["detail"]


def test_refused_items_are_sent_again_and_bad_ones_stop_the_feed(copy, nodes):
    copy.state(':a rdfs:label "first" .').run("cluster", "build")
    copy.run("load", "-", "--source", EX + "many", stdin=entities("many", 100))
    refusals = []

    def refuse(path, body, forward):
        """The first item never reaches the cluster."""
        if "_bulk" not in path or not refusals:
            return forward(body)
        if (status := refusals.pop(0)) == "all":
            return 429, {}
        rest = body.split(b"\n", 2)[2]
        items = forward(rest)[1]["items"] if rest else []
        return 200, {"items": [{"index": {"status": status, "error": {"type": "no"}}}, *items]}

    with Proxy(nodes.ports[0], refuse) as proxy:
        copy.configure([proxy.url])
        refusals[:] = [400]
        assert "answered 400" in copy.run("cluster", "feed", status=1).stderr
        assert copy.json("status")["cluster"]["lag_rows"] >= 100
        copy.run("load", "-", "--source", EX + "many", stdin=entities("later", 100))
        refusals[:] = ["all", 429, 503, 429]
        copy.run("cluster", "feed")
        assert not refusals and (copy.total("many"), copy.total("later")) == (0, 100)


def hub(links):
    """A subject whose small properties sort on both sides of its huge one."""
    members = "".join(f"<{EX}hub> <{EX}member> <{EX}thing/Item_number_{n}> .\n"
                      for n in range(links))
    return f'<{EX}hub> <{EX}alpha> "before" .\n{members}<{EX}hub> <{EX}zeta> "after" .\n'


def test_a_huge_subject_is_found_and_stops_no_feed(copy):
    copy.state(':hub rdfs:label "junction" .').run("cluster", "build")
    copy.run("load", "-", "--source", EX + "links", stdin=hub(200_000) + entities("other", 10))
    assert f"{EX}hub is too large" in copy.run("cluster", "feed").stderr
    for query in "junction", "before after", f"(member:<{EX}thing/Item_number_0>)":
        assert copy.total(query) == 1
    assert copy.total("other") == 10 and copy.json("status")["cluster"]["lag_rows"] == 0
    assert copy.remote("describe", EX + "hub")["statement_count"] == 200_003


@pytest.mark.parametrize("action", ["build", "feed"])
def test_requests_shrink_to_fit_a_proxy(copy, nodes, action):
    copy.state(':hub rdfs:label "junction" .').run("cluster", "build")
    essay = f'<{EX}essay> <{EX}text> "opening {"é word " * 50_000}" .\n'
    sequence = "".join(f'<{EX}list> <{EX}p{n}> "listed" .\n' for n in range(1000))
    copy.run("load", "-", "--source", EX + "links",
             stdin=hub(3000) + essay + sequence + entities("other", 500))

    def limit(_, body, forward):
        return (413, {}) if len(body) > most else forward(body)

    with Proxy(nodes.ports[0], limit) as proxy:
        copy.configure([proxy.url])
        most = 3000
        assert "http.max_content_length" in copy.run("cluster", action, status=1).stderr
        most = 100_000
        copy.run("cluster", action)
        queries = "junction before after", "opening", "listed", "other"
        assert [copy.total(query) for query in queries] == [1, 1, 1, 500]


def test_a_refusal_shows_its_reason_but_not_the_user(copy, nodes):
    reason = "no permissions for [indices:data/write/bulk] and User [name=ann, backend_roles=[]]"
    fault = {"type": "security_exception", "reason": reason}

    def forbid(path, body, forward):
        refusal = {"error": fault | {"root_cause": [fault]}, "status": 403}
        return (403, refusal) if "_bulk" in path else forward(body)

    copy.state(':a rdfs:label "first" .')
    with Proxy(nodes.ports[0], forbid) as proxy:
        copy.configure([proxy.url])
        said = copy.run("cluster", "build", status=1).stderr
    assert "[indices:data/write/bulk]" in said and "password" not in said and "name=ann" not in said


@pytest.mark.parametrize("damage, message", [
    ({"timed_out": True}, "timed out"),
    ({"_shards": {"total": 3, "successful": 2, "failed": 1}}, "shard"),
    ({"_shards": {"total": 3, "successful": 2, "failed": 0}}, "shard"),
])
def test_a_partial_reply_to_any_call_is_an_error(copy, nodes, damage, message):
    copy.state(':a rdfs:label "first" ; :knows :b ; a :C .').run("cluster", "build")
    searches = []

    def spoil(path, body, forward):
        status, reply = forward(body)
        searches.extend([path] * ("_search" in path))
        return status, reply | (damage if "_search" in path and len(searches) > whole else {})

    with Proxy(nodes.ports[0], spoil) as proxy:
        copy.configure([proxy.url])
        whole = 1000
        assert copy.total("first") == 1
        assert len(searches) < 20
        for whole in range(len(searches)):
            searches.clear()
            failed = copy.run("--config", copy.searching, "search", "first", status=1)
            assert message in failed.stderr and not failed.stdout


def test_tls_and_authentication(copy, nodes, tmp_path):
    copy.state(':a rdfs:label "first" .')
    (tmp_path / "password").write_text("p@ss: word\r\n")
    pem = certificate(tmp_path)
    trust, client = f"ca_file = {pem}\n", f"certificate_file = {pem}\n"
    login = f"user = ann\npassword_file = {tmp_path / 'password'}\n"
    with Proxy(nodes.ports[0], pem=pem, login="ann:p@ss: word") as proxy:
        for settings, message in [(client + login, "certificate"),
                                  (trust + client, "refused access"),
                                  (trust + login, "cannot reach")]:
            copy.configure([proxy.url], settings + "patience = 200ms\n")
            assert message in copy.run("cluster", "build", status=1).stderr
        copy.configure([proxy.url], trust + client + login)
        copy.run("cluster", "build")
        assert copy.total("first") == 1


class Searching(threading.Thread):
    """Searches until its `with` ends, and keeps every status and total."""

    def __init__(self, server, query):
        super().__init__()
        self.server, self.query = server, query
        self.outcomes, self.ending = [], threading.Event()

    def run(self):
        while not self.ending.wait(0.05):
            status, answer = self.server.reply("/search", q=self.query, count="exact")
            self.outcomes.append((status, answer.get("total")))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.ending.set()
        self.join()


def test_searches_go_on_during_a_rebuild(copy, nodes):
    copy.run("load", "-", "--source", EX + "many", stdin=entities("many", 3000))
    copy.run("cluster", "build")
    with copy.servers() as (_, remote), Searching(remote, "many") as searching:
        copy.run("cluster", "build")
        copy.run("cluster", "build")
    assert set(searching.outcomes) == {(200, 3000)}
    assert len(nodes.call("GET", f"/{copy.name}.*")) == 2


def indexed(nodes, copy):
    stats = nodes.call("GET", f"/{copy.name}.default.entities/_stats/indexing")
    return stats["_all"]["primaries"]["indexing"]["index_total"]


def start_feeding(copy, nodes, word):
    """Returns the process once the cluster has some of the new rows."""
    copy.run("load", "-", "--source", EX + word, stdin=entities(word, 20000))
    before = indexed(nodes, copy)
    feeder = subprocess.Popen(copy.command("cluster", "feed"))
    until(lambda: indexed(nodes, copy) > before)
    assert feeder.poll() is None
    return feeder


def test_a_killed_feeder_or_node_loses_nothing(copy, nodes, tmp_path):
    copy.run("load", "-", "--source", EX + "old", stdin=entities("old", 3000))
    copy.run("cluster", "build")
    lone = Copy(tmp_path / "lone", nodes.urls, "lone", "replicas = 0\n")
    lone.run("load", "-", "--source", EX + "old", stdin=entities("old", 300))
    lone.run("cluster", "build")
    nodes.await_health("green")
    shards = nodes.call("GET", f"/_cat/shards/{lone.name}.default.entities?format=json")
    victim = int(shards[0]["node"])

    feeder = start_feeding(copy, nodes, "second")
    feeder.kill()
    feeder.wait()
    with copy.servers() as (_, remote), Searching(remote, "old") as searching:
        feeder = start_feeding(copy, nodes, "third")
        nodes.kill(victim)
        assert feeder.wait(600) == 0
        assert [copy.total(word) for word in ("old", "second", "third")] == [3000, 20000, 20000]
    assert set(searching.outcomes) == {(200, 3000)}
    # With no replica, a shard is missing.
    assert not lone.run("--config", lone.searching, "search", "old", status=1).stdout

    nodes.start(victim)
    nodes.await_health("green")
    assert lone.total("old") == 300
    assert [copy.total("third") for _ in nodes.urls] == [20000] * len(nodes.urls)


def test_paths_and_roles(copy):
    dice = random.Random(2)
    copy.state(test_paths.MODELS + test_paths_random.turtle(test_paths_random.random_triples(dice)))
    copy.run("cluster", "build")
    with copy.servers() as (local, remote):
        for query in ["(creator:Zorn) (date:1880..1889)", "(identifier:inv-7)", "(^creator:*)",
                      "(type:production)", '(colour=="red")', "(^aggregatedCHO:*)"]:
            assert_same(local, remote, query, facets="creator,date,subject,identifier,born")
        for _ in range(15):
            name = test_paths_random.random_name(dice)[1]
            assert_same(local, remote, f"({name}:*)", facets=name, facet_limit=10000, sort=name)
            asked = "/search?" + urllib.parse.urlencode(
                {"q": "(colour:*)", "format": "csv", "columns": name})
            tables = [sorted(server.request("GET", asked)[2].splitlines())
                      for server in (local, remote)]
            assert tables[0] == tables[1], name
