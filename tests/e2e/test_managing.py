"""What an operator asks before acting: filtered lists, previews and sizes; and stores over HTTP."""

import signal

import pytest

from api import Api
from crawling import QUICK, publish, start
from services import triples, until

SCOPED = "a-publishers-own-secret"
SETTINGS = f"""{QUICK}[private vault]
[token feeds]
secret = {SCOPED}
store = default
prefix = http://127.0.0.1/
"""


@pytest.fixture
def api(lodeseek):
    with Api(lodeseek, settings=SETTINGS) as running:
        yield running


def listed(api, route, **filters):
    answer = api.get("/" + route, **filters)
    return [item["url"].rsplit("/", 1)[1] for item in answer[route]], answer["total"]


def test_sources_in_trouble_come_first_and_are_filtered(api, site, lodeseek):
    urls = {name: site.put(f"/{name}", triples(name, 20)) for name in "abcde"}
    for job in api.post(*urls.values()):
        api.wait(job)
    site.put("/c", status=403)
    site.put("/e", "")
    assert [api.refresh(urls[name])["state"] for name in "ce"] == ["failed", "held"]
    assert api.refresh(site.url + "/Never", every="1d")["state"] == "failed"
    whole = ["e", "Never", "c", "a", "b", "d"]
    for offset in range(7):
        assert listed(api, "sources", troubled_first=True, offset=offset, limit=2) == (
            whole[offset:offset + 2], 6)
    assert listed(api, "sources", state="failing") == (["Never", "c"], 2)
    assert listed(api, "sources", state="scheduled") == (["Never"], 1)
    assert listed(api, "sources", contains="/never") == (["Never"], 1)
    assert listed(api, "sources", state="held", contains="/c") == ([], 0)
    assert lodeseek.json("sources", "--state", "held") == api.get("/sources", state="held")
    assert "must be held" in api.get("/sources", state="odd", status=400)["detail"]


def test_jobs_are_filtered_and_counted_across_slices(api, site, lodeseek):
    site.put("/a", triples("a"))
    api.refresh(site.url + "/a")
    api.kill("crawler", signal.SIGSTOP)  # so that the next jobs stay queued
    api.post(*(f"{site.url}/n{n}" for n in range(2100)))
    odd = [f"n{n}" for n in reversed(range(2100)) if str(n).startswith("1")]
    assert listed(api, "jobs", contains="/N1", offset=995, limit=20) == (odd[995:1015], len(odd))
    assert listed(api, "jobs", state="done") == (["a"], 1)
    assert listed(api, "jobs", state="unfinished", limit=1) == (["n2099"], 2100)
    assert listed(api, "jobs", offset=2099) == (["n0", "a"], 2101)
    assert listed(api, "jobs", kind="crawl") == ([], 0)
    assert lodeseek.json("jobs", "--state", "done") == api.get("/jobs", state="done")
    assert "unfinished" in api.get("/jobs", state="odd", status=400)["detail"]
    api.kill("crawler")


def test_readers_and_publishers_learn_nothing_new(api, site):
    url = site.put("/a?key=secret", triples("a"))
    api.refresh(url)
    asks = [("GET", "/jobs?contains=s"), ("GET", "/jobs?state=done"), ("GET", "/jobs?kind=crawl"),
            ("GET", "/sources?contains=s"), ("GET", "/sources?state=held"),
            ("GET", "/sources?troubled_first"), ("GET", "/sources/held?url=urn:a"),
            ("GET", "/stores?details"), ("POST", "/stores?name=new"), ("DELETE", "/stores/default"),
            ("POST", "/stores/default?private=true"), ("DELETE", "/sources?prefix=urn:&dry_run")]
    for token, refusal in [(False, 401), (SCOPED, 403)]:
        assert {api.request(*ask, token=token)[0] for ask in asks} == {refusal}
        assert "total" not in api.get("/jobs", token=token)
        assert "trouble" not in api.get("/sources", token=token)["sources"][0]


@pytest.mark.parametrize("body, status", [
    (triples("kept", 30) + triples("new", 3) * 2 + '<#it> <urn:p> [ <urn:q> "é" ] .\n', 200),
    ("", 200), ("", 410)])
def test_a_preview_foretells_what_accepting_does(api, site, lodeseek, body, status):
    url = site.put("/a", triples("kept", 30) + triples("lost", 1200) + "_:b <urn:p> <#it> .\n")
    api.refresh(url)
    api.get("/sources/held", url=url, status=404)
    site.put("/a", body, status)
    job = api.refresh(url)
    preview = api.get("/sources/held", url=url)
    assert (preview["job"], preview["quads"]) == (job["id"], 1231)
    assert preview["removes"] == (status == 410)
    assert lodeseek.json("sources", url, "--held") == preview
    assert "  - <http://example.org/" in lodeseek.run("sources", url, "--held").stdout
    going, coming = preview["would_go"], preview["would_come"]
    if body:
        assert "kept" not in {example["value"] for example in going["examples"]}
        assert [example["value"] for example in coming["examples"]][:3] == ["new"] * 3
    done = api.wait(api.call("POST", f"/jobs/{job['id']}/accept"))
    assert (going["statements"], coming["statements"]) == (done["removed"], done["added"])


def test_a_preview_shows_nothing_that_is_withheld(api, site):
    url = site.put("/a", triples("lost", 1200) + triples("secret"))
    api.refresh(url)
    api.call("POST", "/withheld", {"iri": "http://example.org/secret/0"})
    site.put("/a", triples("secret"))
    assert api.refresh(url)["state"] == "held"
    assert "secret" not in str(api.get("/sources/held", url=url))


def test_a_dry_run_measures_a_deletion_and_changes_nothing(api, site, lodeseek):
    seed = publish(site, {"in/a": ["b", "../c"], "in/b": [], "c": []})
    crawl = api.wait(start(api, seed))
    api.refresh(site.url + "/c")

    def size(**which):
        found = api.call("DELETE", "/sources", which, dry_run=True)
        return found["sources"], found["quads"], found["kept"]

    assert size(urls=[seed, seed, site.url + "/absent"]) == (1, 3, 0)
    assert size(prefix=site.url + "/in") == (2, 4, 0)
    assert size(crawl=crawl["id"]) == (2, 4, 1)
    said = lodeseek.run("delete", "--crawl", crawl["id"], "--dry-run").stdout
    assert "2 sources with 4 statements, and keep 1" in said
    assert api.get("/sources")["total"] == 3 and api.job(crawl)["can_delete"]
    job = api.wait(api.call("DELETE", "/sources", crawl=crawl["id"], status=202)["jobs"][0])
    assert (job["url"], job["source"], job["removed"]) == (seed, crawl["id"], 4)
    assert job["warning"].startswith("kept 1 document ") and not api.job(crawl)["can_delete"]


def test_a_crawls_schedule_changes_and_ends_without_a_run(api, site, lodeseek):
    crawl = api.wait(start(api, publish(site, {"a": []}), every="1w"))
    assert crawl["every"] == "7d" and "every" not in api.get(f"/jobs/{crawl['id']}", token=False)
    api.call("POST", "/schedule", {"crawl": crawl["id"], "every": "1s"})
    until(lambda: len(site.asked("/a")) > 1)
    lodeseek.run("schedule", "--crawl", crawl["id"], "--every", "never")
    assert "every" not in api.job(crawl)
    api.call("POST", "/schedule", {"crawl": crawl["id"], "every": "1d"}, status=400)


def test_stores_are_made_marked_and_dropped(api, lodeseek):
    assert api.call("POST", "/stores", {"name": "new", "private": True}, status=201)["private"]
    assert "already" in api.call("POST", "/stores", {"name": "new"}, status=400)["detail"]
    api.call("POST", "/stores", {"name": "../up"}, status=400)
    api.get("/stats", store="new", token=False, status=401)
    api.call("POST", "/stores/new", {"private": False})
    api.get("/stats", store="new", token=False)
    lodeseek.run("stores", "--create", "vault")
    api.call("POST", "/stores/vault", {"private": False}, status=400)
    lodeseek.run("load", "--store", "new", "--source", "urn:a", "-", stdin=triples("a", 3))
    details = {store["name"]: store for store in api.get("/stores", details=True)["stores"]}
    assert (details["new"]["quads"], details["vault"]["declared_private"]) == (3, True)
    api.call("DELETE", "/stores/new")
    api.call("DELETE", "/stores/new", status=404)
    api.get("/stats", store="new", status=404)


def test_changes_page_backwards_through_commits(api, lodeseek):
    for word in "abc":
        lodeseek.run("load", "--source", f"urn:{word}", "-", stdin=triples(word, 3))
    seen, page = [], {"next": "now", "more": True}
    while page["more"]:
        page = api.get("/changes", before=page["next"], limit=2)
        seen += [change["iri"][-3:] for change in page["changes"]]
    assert seen == [f"{word}/{n}" for word in "cba" for n in range(3)]
    assert lodeseek.json("changes", "--before", "now") == api.get("/changes", before="now")
