"""OAI-PMH, and with it what every harvest of records shares."""

import random
import threading

import pytest
from publishers import (
    DC,
    EX,
    LONG_AGO,
    RDF,
    Repository,
    catmandu,
    dublin_core,
    now,
    relay,
    serve,
    statements,
)
from services import Up, until


@pytest.fixture
def up(lodeseek):
    with Up(lodeseek, settings="[refresh]\nbackoff = 10ms\nattempts = 2\n") as running:
        yield running


def test_a_bare_address_is_harvested_and_then_only_its_changes(up, site, lodeseek):
    repository = Repository(site, 25)
    job = up.refresh(repository.url + "?set=maps&key=sesame123")
    source = repository.url + "?set=maps&key=sesame123"
    assert (job["state"], job["quads"]) == ("done", 25), job
    assert statements(lodeseek, source) == repository.titles()
    common = {"verb": "ListRecords", "key": "sesame123"}
    assert repository.lists[0] == {**common, "metadataPrefix": "oai_dc", "set": "maps"}
    assert repository.lists[1] == {**common, "resumptionToken": "10/"}
    assert up.hits("title7") == ["oai:example.org:00007"]
    assert up.refresh(source)["state"] == "unchanged"

    repository.put(3, dublin_core("renamed"))
    repository.put(4, None)
    repository.put(99, dublin_core("new"))
    repository.lists.clear()
    job = up.refresh(source)
    assert (job["quads"], job["added"], job["removed"]) == (25, 2, 2)
    assert [len(asked["from"]) for asked in repository.lists] == [20]
    assert statements(lodeseek, source) == repository.titles()
    for path in ("/jobs", "/sources"):
        assert b"sesame" not in up.request("GET", path, token=False)[2]
    until(lambda: not list((lodeseek.data / "spool").iterdir()))


@pytest.mark.parametrize("announced", ["YYYY-MM-DD", "YYYY-MM-DDThh:mm:ssZ"])
def test_a_repository_that_takes_only_days(up, site, lodeseek, announced):
    repository = Repository(site, 3)
    repository.granularity = announced
    repository.before_list = lambda request, asked: (
        len(asked.get("from", "")) > 10 and repository.refuse(request, "badArgument")
    )
    up.refresh(repository.url)
    repository.put(1, dublin_core("today"))
    assert up.refresh(repository.url)["state"] == "done"
    assert len(repository.lists[-1]["from"]) == 10
    assert statements(lodeseek, repository.url) == repository.titles()


def test_a_repository_that_reports_no_deletions_is_listed_whole(up, site, lodeseek):
    repository = Repository(site, 5)
    repository.deletions = "no"
    up.refresh(repository.url)
    repository.records.popitem()
    assert up.refresh(repository.url)["removed"] == 1


@pytest.mark.parametrize(
    "deletions, query, lost",
    [("transient", "", 1), ("persistent", "?set=maps", 1), ("persistent", "", 0)],
)
def test_losses_that_may_go_unreported_are_found_after_a_week(up, site, deletions, query, lost):
    repository = Repository(site, 5)
    repository.deletions = deletions

    def removed_on(day):
        repository.clock = lambda: f"2024-01-{day:02}T12:00:00Z"
        return up.refresh(repository.url + query)["removed"]

    removed_on(1)
    repository.records.popitem()
    assert [removed_on(day) for day in (4, 7, 8, 9)] == [0, 0, lost, 0]
    assert "from" in repository.lists[-1]


def edm(number, concept, label, place):
    return (
        f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:dc="{DC}"><rdf:Description rdf:about="{EX}o{number}">'
        f'<dc:subject rdf:resource="{EX}c{concept}"/><dc:coverage rdf:nodeID="place"/>'
        f'</rdf:Description><rdf:Description rdf:nodeID="place" dc:title="place{place}"/>'
        f'<rdf:Description rdf:about="{EX}c{concept}"><dc:type>concept</dc:type>'
        f'<dc:title>label{label}</dc:title><dc:source rdf:parseType="Resource"/>'
        "</rdf:Description></rdf:RDF>"
    )


def test_changes_to_records_that_share_subjects_give_what_a_whole_harvest_gives(up, site, lodeseek):
    repository = Repository(site)
    repository.formats = ["marc21", "oai_dc", "edm"]
    dice = random.Random(1)

    def change(number):
        repository.put(number, edm(number, dice.randrange(4), dice.randrange(3), dice.random()))

    for number in range(12):
        change(number)
    assert up.refresh(repository.url)["state"] == "done"
    assert repository.lists[0]["metadataPrefix"] == "edm"
    for _ in range(6):
        for number in dice.sample(range(14), 4):
            change(number) if dice.random() < 0.7 else repository.put(number, None)
        assert up.refresh(repository.url)["state"] == "done"
        edited = lodeseek.export()
        if dice.random() < 0.5:
            assert up.refresh(repository.url, force=True)["state"] == "unchanged"
            assert lodeseek.export() == edited
    assert up.refresh(repository.url, force=True)["state"] == "unchanged"
    live = sum(1 for _, metadata in repository.records.values() if metadata)
    assert len({line.split()[0] for line in edited if '"place' in line}) == live
    lodeseek.run("check")


def test_relative_iris_belong_to_their_record(up, site):
    repository = Repository(site)
    for number in range(2):
        thing = f'<dc:Thing xmlns:dc="{DC}" xmlns:r="{RDF}" r:about="#it" dc:title="alike"/>'
        repository.put(number, thing)
    up.refresh(repository.url)
    assert sorted(up.hits("alike")) == [
        f"{repository.url}?identifier={name}#it" for name in repository.records
    ]


def test_an_expired_token_starts_the_list_again(up, site, lodeseek):
    repository = Repository(site, 35)
    repository.before_list = lambda request, asked: (
        len(repository.lists) == 3 and repository.refuse(request, "badResumptionToken")
    )
    assert up.refresh(repository.url)["state"] == "done"
    assert statements(lodeseek, repository.url) == repository.titles()


@pytest.mark.parametrize(
    "answer, cause",
    [
        (lambda r, request: r.refuse(request, "cannotDisseminateFormat"), "cannotDisseminate"),
        (lambda r, request: r.refuse(request, "badResumptionToken"), "keep expiring"),
        (lambda r, request: r.list(request, {}), "loop"),
        (lambda r, request: request.send(500), "HTTP 500"),
        (lambda r, request: request.send(body="<html><p>Sorry</p></html>"), "not an OAI-PMH"),
    ],
)
def test_a_harvest_that_fails_midway_stores_nothing(up, site, lodeseek, answer, cause):
    repository = Repository(site, 35)
    repository.before_list = lambda request, asked: (
        asked.get("resumptionToken") == "20/" and (answer(repository, request) or True)
    )
    job = up.refresh(repository.url)
    assert job["state"] == "failed" and cause in job["error"], job
    assert job["quads"] == 0 and lodeseek.export() == []


def test_records_that_hold_no_statements_are_an_error(up, site):
    repository = Repository(site)
    repository.put(1, '<marc xmlns="urn:marc"><field>1</field></marc>')
    assert "neither RDF nor Dublin Core" in up.refresh(repository.url)["error"]


def test_retry_after_is_respected_and_is_no_failure(up, site):
    repository = Repository(site, 15)
    repository.before_list = lambda request, asked: (
        len(repository.lists) == 2 and (request.send(503, headers={"Retry-After": 1}) or True)
    )
    assert up.refresh(repository.url)["quads"] == 15
    first, second = (r.time for r in site.requests if "resumptionToken" in r.path)
    assert second - first >= 0.99
    assert [event["result"] for event in up.source(repository.url)["history"]] == ["done"]


def test_a_mass_deletion_is_held_until_it_is_accepted(up, site, lodeseek):
    repository = Repository(site, 30, page=100)
    up.refresh(repository.url)
    for number in range(29):
        repository.put(number, None)
    job = up.refresh(repository.url)
    assert job["state"] == "held" and len(lodeseek.export()) == 30
    preview = up.get("/sources/held", url=repository.url)
    assert (preview["would_go"]["statements"], preview["would_come"]["statements"]) == (29, 0)
    lodeseek.run("jobs", "accept", job["id"])
    assert statements(lodeseek, repository.url) == repository.titles()
    repository.put(29, dublin_core("last"))
    assert up.refresh(repository.url)["state"] == "done" and "from" in repository.lists[-1]
    assert statements(lodeseek, repository.url) == repository.titles()


def test_an_accepted_whole_harvest_can_be_built_on(up, site, lodeseek):
    repository = Repository(site, 30, page=100)
    up.refresh(repository.url)
    loaded = "".join(line + " .\n" for line in repository.titles())
    lodeseek.run("load", "-", "--source", repository.url, stdin=loaded)
    repository.records = dict(list(repository.records.items())[:2])
    job = up.refresh(repository.url)
    assert job["state"] == "held" and "from" not in repository.lists[-1]
    lodeseek.run("jobs", "accept", job["id"])
    repository.put(0, None)
    assert up.refresh(repository.url)["removed"] == 1 and "from" in repository.lists[-1]
    assert statements(lodeseek, repository.url) == repository.titles()


def test_a_paused_harvest_goes_on_where_it_stopped(up, site):
    repository = Repository(site, 25)
    paused = threading.Event()
    repository.before_list = lambda request, asked: (
        "resumptionToken" in asked and not paused.wait(60)
    )
    job = up.post(repository.url)[0]
    until(lambda: len(repository.lists) == 2)
    assert up.call("POST", f"/jobs/{job['id']}/pause")["quads"] == 10
    paused.set()
    up.call("POST", f"/jobs/{job['id']}/resume")
    assert up.wait(job)["quads"] == 25
    assert repository.lists[2] == repository.lists[1]


def test_parsing_again_never_undoes_a_later_run(up, site, lodeseek):
    repository = Repository(site, 5)
    up.refresh(repository.url)
    for number in range(2):
        lodeseek.run("rebuild", "--reparse")
        assert statements(lodeseek, repository.url) == repository.titles()
        repository.put(number, dublin_core("changed"))
        assert up.refresh(repository.url)["added"] == 1 and "from" in repository.lists[-1]


def test_a_damaged_source_is_restored_or_else_harvested_whole(site, lodeseek):
    repository = Repository(site, 5)

    def repair():
        for segment in (lodeseek.data / "stores/default/segments").iterdir():
            segment.unlink()
        return lodeseek.run("repair", status=None).stdout

    lodeseek.run("refresh", repository.url)
    repair()
    assert statements(lodeseek, repository.url) == repository.titles()
    for number in range(2):
        repository.put(number, dublin_core("changed"))
        lodeseek.run("refresh", repository.url)
    assert repository.url in repair()
    lodeseek.run("refresh", repository.url)
    assert statements(lodeseek, repository.url) == repository.titles()
    lodeseek.run("delete", repository.url)
    lodeseek.run("refresh", repository.url)
    assert statements(lodeseek, repository.url) == repository.titles()


def test_catmandu_is_harvested_exactly_through_kills_and_changes(lodeseek, site, tmp_path):
    records = {
        n: {"_id": f"{n:03}", "datestamp": LONG_AGO, "title": f"Café & {n}", "set": "even"}
        for n in range(110)
    }
    records[7]["set"] = "odd"
    reached, killed = threading.Event(), threading.Event()
    tokens = []

    def before(asked):
        tokens.extend([asked["resumptionToken"]] if "resumptionToken" in asked else [])
        if len(tokens) == 2 and not reached.is_set():
            reached.set()
            killed.wait(60)

    def published():
        return {
            f'<oai:example.org:{record["_id"]}> <{DC}title> "{record["title"]}"'
            for record in records.values()
            if record["set"] == "even" and not record.get("deleted")
        }

    with catmandu(tmp_path, records) as (provider, save):
        url = relay(site, provider, before) + "?set=even"
        with Up(lodeseek, settings="[queue]\nlease = 2s\n") as up:
            job = up.post(url)[0]
            assert reached.wait(60)
            assert up.job(job)["quads"] == 40
            assert "40 statements so far" in lodeseek.run("jobs").stdout
            records[1].update(datestamp=now(), title="moved to the end")
            records[2].update(datestamp=now(), deleted=1)
            save()
            for service in ("importer", "crawler", "redis"):
                up.kill(service)
            killed.set()
            until(lambda: up.request("GET", f"/jobs/{job['id']}")[0] == 200)
            assert up.wait(job)["state"] == "done"
            assert tokens[2] == tokens[1], "it did not resume at the same page"
            assert statements(lodeseek, url) == published()
            records[3].update(datestamp=now(), deleted=1)
            save()
            assert up.refresh(url)["removed"] == 1
            assert statements(lodeseek, url) == published()


def test_characters_that_xml_forbids_cost_no_record(up, site, lodeseek):
    titles = {
        b"a\x0bb\x00c": "a b c",
        b"d&#12;e&#x1F;f&#233;": "d e f\u00e9",
        b"g\xe9h\xef\xbf\xbfi&#xD800;j&#99999999999;": "g\ufffdh\ufffdi\ufffdj\ufffd",
        b"k&#55357;&#56832;": "k\U0001f600",
        b"<![CDATA[l&#11;m\x01n]]>&#1;o": "l&#11;m n o",
    }
    repository = Repository(site, len(titles))

    class Spoiler:
        def __init__(self, request):
            self.request = request

        def send(self, body, headers):
            body = body.encode()
            for number, title in enumerate(titles):
                body = body.replace(b"title%d" % number, title)
            self.request.send(body=body, headers=headers)

    repository.before_list = lambda request, asked: repository.list(Spoiler(request), asked) or True
    job = up.refresh(repository.url)
    assert job["state"] == "done" and "XML forbids" in job["warning"], job
    assert {line.split('"')[1] for line in lodeseek.export()} == set(titles.values())

    repository.put(0, dublin_core("again\x0cspoilt"))
    assert up.refresh(repository.url)["state"] == "done"
    assert up.hits("spoilt") == ["oai:example.org:00000"]


def test_a_repository_whose_bare_address_is_a_web_page(up, site):
    repository = Repository(site, 3)
    page = "<!DOCTYPE html><html><body><h1>OAI 2.0 data provider</h1></body></html>"

    def answer(request, asked):
        if asked:
            return repository.answer(request, asked)
        return request.send(body=page, headers={"Content-Type": "text/html"})

    assert up.refresh(serve(site, "/oai/request", answer))["quads"] == 3


def test_a_record_with_no_identifier_is_not_mixed_into_another(up, site, lodeseek):
    repository = Repository(site)
    headers = {"named": "<identifier>oai:a:1</identifier>", "absent": "", "empty": "<identifier/>"}
    records = "".join(
        f"<record><header>{header}</header><metadata>{dublin_core(title)}</metadata></record>"
        for title, header in headers.items()
    )
    repository.before_list = lambda request, asked: repository.send(
        request, f"<ListRecords>{records}</ListRecords>"
    )
    job = up.refresh(repository.url)
    assert job["skipped"] == 2 and "no identifier" in job["warning"], job
    assert statements(lodeseek, repository.url) == {f'<oai:a:1> <{DC}title> "named"@en'}
