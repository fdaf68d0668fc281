"""Steering, repeating and deleting crawls, and their surviving crashes."""

import fcntl
import random
import signal
import struct
import threading

import pytest
from crawling import QUICK, asked, crawl, document, graphs, publish, redirect, start, stored
from services import Site, Up, until


def star(site, count):
    leaves = {f"d{n}": [] for n in range(count)}
    return publish(site, {"hub": list(leaves), **leaves})


def act(up, job, action):
    return up.call("POST", f"/jobs/{job['id']}/{action}")


def test_pause_resume_and_cancel(lodeseek, site):
    with Site() as clock, Up(lodeseek, settings=QUICK) as up:
        job = start(up, star(site, 1000), delay="0.02")
        assert start(up, site.url + "/hub", delay="0.02")["id"] == job["id"]
        until(lambda: site.asked("/d2"))
        progress = up.job(job)["crawl"]
        assert progress["waiting"] > 0 and progress["seconds_left"] > 0

        def rests():
            """Another crawl, at the same pace, measures the time."""
            up.wait(start(up, star(clock, 2), delay="0.02"))
            before = len(site.requests)
            up.wait(start(up, star(clock, 4), delay="0.02"))
            return len(site.requests) == before

        assert act(up, job, "pause")["state"] == "paused" and rests()
        paused_at = len(site.requests)
        act(up, job, "resume")
        until(lambda: len(site.requests) > paused_at + 3)
        assert act(up, job, "cancel")["state"] == "cancelled" and rests()
        assert up.job(job)["crawl"]["documents"] >= 4 and up.hits("d2")


def test_a_second_run_asks_conditionally_and_drops_what_is_gone(lodeseek, site):
    names = ["same", "edited", "gone", "missing", "down", "moved"]
    publish(site, {name: [] for name in [*names, "deep", "unlinked", "orphan", "new", "behind"]})
    publish(site, {"same": ["deep"], "down": ["behind"]})
    seed = publish(site, {"a": [*names, "unlinked", "orphan"]})
    crawl(lodeseek, seed)
    site.put("/a", document("a", *names))
    site.put("/edited", document("rewritten"))
    for name, status in {"gone": 410, "missing": 404, "down": 503, "unlinked": 404}.items():
        site.put("/" + name, status=status)
    redirect(site, "/moved", "/new", 301)
    site.requests.clear()

    report = crawl(lodeseek, seed)["crawl"]
    kept = ["a", "same", "edited", "missing", "down", "deep", "orphan", "new", "behind"]
    assert stored(lodeseek, site) == {"/" + name for name in kept}
    assert (report["documents"], report["unchanged"], report["removed"]) == (7, 4, 3)
    assert [each.headers["If-None-Match"] for each in site.asked("/deep")] == ['"deep"']
    assert lodeseek.hits("rewritten") == [site.url + "/edited#it"]
    sources = lodeseek.json("sources")["sources"]
    assert {s["url"] for s in sources if s["stale"]} == {site.url + "/missing", site.url + "/down"}

    lodeseek.run("delete", site.url + "/same")
    assert crawl(lodeseek, seed)["crawl"]["removed"] == 0
    assert "/same" in stored(lodeseek, site)


def test_an_error_page_wipes_nothing(lodeseek, site):
    seed = publish(site, {"a": ["b"], "b": []})
    crawl(lodeseek, seed)
    before = lodeseek.export()
    for name in "ab":
        site.put("/" + name, "<!doctype html><h1>Back soon</h1>")
    assert sum(crawl(lodeseek, seed, status=1)["crawl"]["failed"].values()) == 2
    assert lodeseek.export() == before


@pytest.mark.parametrize("target", ["/down", "/loop", "/page"])
def test_a_permanent_redirect_to_no_data_is_treated_as_missing(lodeseek, site, target):
    seed = publish(site, {"a": ["b"], "b": []})
    crawl(lodeseek, seed)
    site.put("/down", status=503)
    site.put("/page", "<!doctype html><h1>Back soon</h1>")
    redirect(site, "/loop", "/b", 301)
    redirect(site, "/b", target, 301)
    crawl(lodeseek, seed)
    assert stored(lodeseek, site) == {"/a", "/b"}
    crawl(lodeseek, seed, settings="[refresh]\nmissing_after = 1ms\n")
    assert stored(lodeseek, site) == {"/a"}


def test_a_document_that_moved_with_its_links_is_stored_once(lodeseek, site):
    old = "old" * 400
    seed = publish(site, {"a": [old], old: []})
    crawl(lodeseek, seed)
    site.put("/a", document("a", "new"))
    site.put("/new", document("new"))
    redirect(site, "/" + old, "/new", 308)
    assert crawl(lodeseek, seed)["crawl"]["removed"] == 1
    assert stored(lodeseek, site) == {"/a", "/new"}


@pytest.mark.parametrize(
    "leaves, front, answer", [(3, "<!doctype html>", 404), (120, None, 404), (120, None, 301)]
)
def test_a_broken_site_keeps_its_documents(lodeseek, site, leaves, front, answer):
    seed = star(site, leaves)
    crawl(lodeseek, seed)
    site.pages.clear()
    redirect(site, "/hub", site.put("/sorry", front or document("sorry")), 302)
    for n in range(leaves):
        redirect(site, f"/d{n}", "/sorry", answer)
    assert crawl(lodeseek, seed, status=None)["crawl"]["removed"] == 0
    assert len(stored(lodeseek, site) - {"/sorry"}) == leaves + 1


def test_a_document_that_kills_every_importer_fails_alone(lodeseek, site):
    seed = star(site, 20)
    gate = threading.Event()
    # Held at its second document, the turn hands in several at once.
    site.route("/d1", lambda request: gate.wait(60) and request.send(200, document("d1")))
    with Up(lodeseek, settings=QUICK) as up:
        job = start(up, seed)
        until(lambda: site.asked("/d1") and up.job(job)["crawl"]["documents"])
        mark = lodeseek.data / f"queue/crawl-{job['id']}-small.batch"
        until(lambda: not mark.read_bytes().strip(b"\0"))
        with open(lodeseek.data / "stores/default/commit.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            gate.set()
            until(lambda: mark.read_bytes().strip(b"\0"))
            for deaths in range(12):
                until(lambda: struct.unpack("56xq", mark.read_bytes()) == (deaths,))
                up.kill("importer")
            until(lambda: up.job(job)["crawl"]["failed"])
        report = up.wait(job)["crawl"]
    assert report["failed"] == {"could not be stored": 1} and "died every time" in str(report)
    assert len(stored(lodeseek, site)) == report["documents"] == 20
    assert not mark.exists()


def test_a_schedule_survives_a_restart_and_ends_with_its_crawl(lodeseek, site):
    job = crawl(lodeseek, publish(site, {"a": []}), "--every", "1s")
    site.put("/a", document("changed"))
    with Up(lodeseek, allow=None) as up:
        until(lambda: up.hits("changed"))
        lodeseek.run("delete", "--crawl", job["id"])
        assert lodeseek.export() == []
        assert all(each["state"] in ("done", "cancelled") for each in up.get("/jobs")["jobs"])


def test_deleting_a_crawl_spares_what_others_asked_for(lodeseek, site):
    publish(site, {"own": [], "shared": [], "refreshed": [], "target": []})
    latest = redirect(site, "/latest", "/target", 302)
    first = publish(site, {"a": ["own", "shared", "refreshed", "target"]})
    with Up(lodeseek, settings=QUICK) as up:
        up.refresh(site.url + "/refreshed")
        up.refresh(latest)
        site.put("/target", document("updated"))
        jobs = [up.wait(start(up, seed)) for seed in (first, publish(site, {"b": ["shared"]}))]
        assert up.get("/search", q="updated")["hits"][0]["sources"] == [latest]
        site.put("/target", status=410)
        up.wait(start(up, first))
        lodeseek.run("delete", "--crawl", jobs[0]["id"])
        assert stored(lodeseek, site) == {"/b", "/shared", "/refreshed", "/latest"}
        lodeseek.run("delete", "--crawl", jobs[1]["id"])
        assert stored(lodeseek, site) == {"/refreshed", "/latest"}
        assert "no crawl" in lodeseek.run("delete", "--crawl", jobs[1]["id"], status=1).stderr


def test_deleting_a_running_crawl_leaves_nothing(lodeseek, site):
    with Up(lodeseek, settings=QUICK) as up:
        job = start(up, star(site, 2000), delay="0.005")
        until(lambda: up.hits("d5"))
        lodeseek.run("delete", "--crawl", job["id"])
        assert up.job(job)["state"] == "cancelled"
    assert lodeseek.export() == []


def test_fetching_waits_for_a_stalled_importer(lodeseek, site):
    seed = star(site, 600)
    gate = threading.Event()
    site.route("/d0", lambda request: gate.wait(60) and request.send(200, document("d0")))
    with Site() as other, Up(lodeseek, settings=QUICK + "backlog = 1K\n") as up:
        job = start(up, seed)
        until(lambda: site.asked("/d0"))
        up.kill("importer", signal.SIGSTOP)
        gate.set()
        # Refreshes are still fetched, which shows that the crawler had time to go on.
        for n in range(20):
            up.post(other.put(f"/{n}", document("x")))
            until(lambda: other.asked(f"/{n}"))
        fetched = len(asked(site))
        up.kill("importer", signal.SIGCONT)
        assert fetched <= 100
        assert up.wait(job)["crawl"]["documents"] == 601


def test_killing_services_changes_nothing_in_the_end(lodeseek, site):
    dice = random.Random(6)
    links = {f"d{n}": [f"d{to}" for to in dice.sample(range(300), 2)] for n in range(300)}
    seed = publish(site, {"hub": list(links), **links})
    with Up(lodeseek, settings=QUICK) as up:
        job = start(up, seed, delay="0.002")
        for progress, service in [(20, "importer"), (80, "redis"), (160, "crawler")]:
            until(lambda: len(site.requests) > progress)
            up.kill(service)
        assert up.wait(job)["crawl"]["documents"] == 301
        up.wait(up.call("POST", "/crawl", {"url": seed, "store": "calm"}, status=202)["jobs"][0])
    assert len(graphs(lodeseek)) == 301
    assert lodeseek.export() == lodeseek.export("--store", "calm")
    lodeseek.run("check")
