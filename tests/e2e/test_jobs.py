"""The order of jobs, and what users can do to them."""

import contextlib
import fcntl
import os
import signal
import struct
import threading
from pathlib import Path

import pytest
from services import Up, triples, until


@pytest.fixture
def up(lodeseek):
    with Up(lodeseek) as running:
        yield running


def stalled(site, path, body):
    """A URL whose answers wait for the returned event."""
    release = threading.Event()

    def answer(request):
        release.wait(60)
        request.send(200, body)

    return site.route(path, answer), release


def act(up, job, action, status=200):
    return up.call("POST", f"/jobs/{job['id']}/{action}", b"", status=status)


def test_waiting_duplicates_are_discarded(up, site):
    urls = [site.put(f"/{n}.nt", triples(f"word{n}")) for n in range(3)]
    up.kill("crawler", signal.SIGSTOP)
    jobs = up.post(*urls, urls[0] + "#again") + up.post(urls[1], every="1h")
    up.kill("crawler", signal.SIGCONT)
    assert [job["duplicate"] for job in jobs] == [False, False, False, True, True]
    assert [job["id"] for job in jobs[3:]] == [job["id"] for job in jobs[:2]]
    assert {up.wait(job)["state"] for job in jobs} == {"done"}
    assert len(site.requests) == 3
    assert up.source(urls[1])["every"] == "1h"


def test_a_running_source_gets_one_more_run_and_holds_up_no_other(up, site):
    url, release = stalled(site, "/slow.nt", triples("apple"))
    first = up.post(url)[0]
    until(lambda: site.asked("/slow.nt"))
    assert up.job(first)["state"] == "fetching"
    second, third = up.post(url, url)
    assert first["id"] != second["id"] == third["id"]
    assert up.refresh(site.put("/quick.nt", triples("birch")))["state"] == "done"
    site.put("/slow.nt", triples("cedar"))
    release.set()
    assert up.wait(second)["state"] == up.job(first)["state"] == "done"
    assert up.hits("cedar") and not up.hits("apple")


def test_deletions_take_effect_in_order(up, site, lodeseek):
    one, release_one = stalled(site, "/one.nt", triples("apple"))
    two, release_two = stalled(site, "/in/two.nt", triples("birch"))
    up.refresh(site.put("/in/three.nt", triples("cedar")), every="1h")
    up.refresh(site.put("/kept.nt", triples("daisy")))
    jobs = up.post(one, two)
    up.call("DELETE", "/sources", url=one, status=202)
    jobs += lodeseek.json("delete", "--prefix", site.url + "/in/", "--no-wait")["jobs"]
    jobs += up.post(one)
    release_one.set(), release_two.set()
    assert {up.wait(job)["state"] for job in jobs} == {"done"}
    assert [source["url"] for source in up.get("/sources")["sources"]] == [
        site.url + "/kept.nt",
        one,
    ]


def test_cancel_pause_resume_and_retry(up, site):
    url, release = stalled(site, "/a.nt", triples("apple"))
    job = up.post(url)[0]
    until(lambda: site.asked("/a.nt"))
    assert act(up, job, "pause")["state"] == "paused"
    act(up, job, "resume")
    until(lambda: len(site.asked("/a.nt")) == 2)
    assert act(up, job, "cancel")["state"] == "cancelled"
    release.set()
    up.refresh(site.put("/b.nt", triples("birch")))
    assert not up.hits("apple")
    act(up, job, "retry")
    assert up.wait(job)["state"] == "done" and up.hits("apple")
    assert "done" in act(up, job, "cancel", status=400)["detail"]
    act(up, {"id": 5}, "cancel", status=404)


def test_a_job_cancelled_before_its_import_changes_nothing(up, site):
    up.kill("importer", signal.SIGSTOP)
    job = up.post(site.put("/a.nt", triples("apple")))[0]
    until(lambda: up.job(job)["state"] == "importing")
    act(up, job, "cancel")
    up.kill("importer", signal.SIGCONT)
    up.refresh(site.put("/b.nt", triples("birch")))
    assert up.job(job)["state"] == "cancelled" and not up.hits("apple")


def test_a_deletion_does_not_wait_for_a_failing_refresh(up, site):
    url = up.refresh(site.put("/a.nt", triples("apple")))["url"]
    site.put("/a.nt", status=503, headers={"Retry-After": 3600})
    job = up.post(url)[0]
    until(lambda: up.job(job)["error"])
    up.call("DELETE", "/sources", url=url, status=202)
    until(lambda: not up.hits("apple"))
    assert up.job(job)["state"] == "cancelled"


def test_a_large_import_holds_up_no_small_one(up, site, lodeseek):
    up.refresh(site.put("/first.nt", triples("apple")))
    with open(lodeseek.data / "stores/default/large.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        large = up.post(site.put("/large.nt", triples("birch", 500000)))[0]
        until(lambda: up.job(large)["state"] == "importing")
        assert up.refresh(site.put("/small.nt", triples("cedar")))["state"] == "done"
        assert up.job(large)["state"] == "importing"
    assert up.wait(large)["quads"] == 500000


def test_a_full_queue_refuses_and_old_jobs_are_dropped(lodeseek, site):
    with Up(lodeseek, settings="[queue]\nmax_jobs = 5\nkeep_jobs = 2\n") as up:
        urls = [site.put(f"/{n}.nt", triples("apple")) for n in range(6)]
        status, _, body = up.request("POST", "/refresh", {"urls": urls})
        assert status >= 400 and b"queue is full" in body
        assert up.get("/jobs")["jobs"] == []
        up.post(*urls[:5])
        until(lambda: len(up.get("/jobs")["jobs"]) == 2)
        until(lambda: not list((lodeseek.data / "spool").iterdir()))


@contextlib.contextmanager
def large_lane_stuck(up, site, lodeseek):
    """Gives the job at which the large lane waits."""
    up.refresh(site.put("/first.nt", triples("apple")))
    with open(lodeseek.data / "stores/default/large.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        job = up.post(site.put("/large.nt", triples("birch", 400000)))[0]
        until(lambda: deaths(lodeseek) is not None)
        yield job


def deaths(lodeseek):
    """Of importers, at the batch that the large lane is importing; None if there is none."""
    path = lodeseek.data / "queue/large.batch"
    mark = path.read_bytes() if path.exists() else b""
    return struct.unpack("56xq", mark)[0] if mark.strip(b"\0") else None


def test_a_schedule_does_not_overtake_a_waiting_deletion(up, site, lodeseek):
    up.refresh(site.put("/in/many.nt", triples("daisy", 100001)))
    url = up.refresh(site.put("/in/feed.nt", triples("cedar")), every="1s")["url"]
    with large_lane_stuck(up, site, lodeseek):
        jobs = lodeseek.json("delete", "--prefix", site.url + "/in/", "--no-wait")["jobs"]
        site.put("/in/feed.nt", triples("elder"))
        # If the feed was being fetched just then, it has a deletion of its own.
        until(lambda: up.hits("elder") or len(jobs) > 1)
    assert {up.wait(job)["state"] for job in jobs} == {"done"}
    assert up.source(url) is None and not up.hits("elder OR cedar OR daisy")


def test_a_job_is_cancelled_while_its_document_is_read(up, site, lodeseek):
    document = '{"@id": "urn:a", "@type": "urn:b"}'
    assert up.refresh(site.put("/a.jsonld", document))["state"] == "done"
    parser = every_child(up.pid("importer"))[0]
    os.kill(parser, signal.SIGSTOP)
    job = up.post(site.put("/b.jsonld", document))[0]
    until(lambda: (lodeseek.data / "queue/small.batch").read_bytes().strip(b"\0"))
    act(up, job, "cancel")
    assert up.refresh(site.put("/c.nt", triples("cedar")))["state"] == "done"
    assert up.job(job)["state"] == "cancelled" and up.source(job["url"]) is None


def every_child(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def test_a_document_that_kills_every_importer_is_given_up(up, site, lodeseek):
    with large_lane_stuck(up, site, lodeseek) as job:
        for count in range(12):
            until(lambda: deaths(lodeseek) == count)
            up.kill("importer")
        assert "died every time" in up.wait(job)["error"]
    assert up.refresh(site.put("/next.nt", triples("cedar")))["state"] == "done"
