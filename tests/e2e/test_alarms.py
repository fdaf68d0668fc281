"""Failing and held sources are seen and announced, and schedules can be steered."""

import hashlib
import hmac
import json
import re
import shutil
import subprocess
import time
from datetime import datetime, timedelta, timezone

import pytest

from conftest import ROOT, Lodeseek
from services import Site, Up, triples, until

SECRET = "a-secret-of-some-length"
ONE_TRY = "[refresh]\nattempts = 1\n"


class Receiver(Site):
    """Takes notices, after refusing the first few."""

    def __init__(self, refusals=0):
        super().__init__()
        self.notices, self.refused = [], []

        class Handler(self.RequestHandlerClass):
            def do_POST(request):
                body = request.rfile.read(int(request.headers["Content-Length"]))
                digest = hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()
                assert request.headers["Lodeseek-Signature"] == "sha256=" + digest
                takes = len(self.refused) >= refusals
                (self.notices if takes else self.refused).append(json.loads(body))
                request.send(204 if takes else 503)

        self.RequestHandlerClass = Handler
        self.settings = f"{ONE_TRY}[notify ops]\nurl = {self.url}/hook\nsecret = {SECRET}\n"

    def events(self, count):
        until(lambda: len(self.notices) >= count)
        return [notice["event"] for notice in self.notices]


def metrics(up):
    return up.request("GET", "/metrics", token=False)[2].decode()


def test_stale_sources_show_without_failing_the_health_check(lodeseek):
    with Site() as site, Up(lodeseek, settings=ONE_TRY) as up:
        urls = [site.put(f"/{name}.nt?key=hush-hush", triples(name, 50)) for name in "abc"]
        for url in urls:
            up.refresh(url, every="1d")
        up.refresh(site.url + "/mistyped.nt")
        until(lambda: up.get("/health", token=False)["status"] == "ok")
        up.refresh(site.put("/a.nt?key=hush-hush", status=500))
        up.refresh(site.put("/b.nt?key=hush-hush", triples("b", 1)))
        health = up.get("/health", token=False)
        [store] = health["attention"]
        assert (health["status"], store["failing"], store["held"]) == ("stale", 1, 1)
        assert [(it["url"], it["state"]) for it in store["sources"]] == [
            (site.url + "/a.nt", "failing"), (site.url + "/b.nt", "held")]
        assert store["sources"][0]["last_success"] == up.source(urls[0])["history"][1]["time"]
        assert 'lodeseek_store_failing_sources{store="default"} 1' in metrics(up)
        assert re.search(r'last_success\w+\{.*source="[^"]+/b.nt",state="held"\} \d{10}',
                         metrics(up))
        assert f"failing   {urls[0]}, last fetched well: 2" in lodeseek.run("status").stdout
        assert re.search(f"{site.url}/a.nt in the store default: failed: .*500", up.log())
        assert "hush" not in up.log() + metrics(up)
        up.refresh(site.put("/a.nt?key=hush-hush", triples("a", 50)))
        up.wait(up.call("DELETE", "/sources", url=urls[1], status=202)["jobs"][0])
        assert up.get("/health")["attention"] == []


def test_a_store_that_was_long_at_rest_still_shows_its_changes(lodeseek):
    with Site() as site, Up(lodeseek, settings=ONE_TRY) as up:
        up.refresh(site.put("/a.nt", triples("a", 50)), every="1d")
        time.sleep(3)  # only then is what was read of it remembered
        assert up.get("/health")["attention"] == []
        assert 'lodeseek_store_sources{store="default"} 1' in metrics(up)
        lodeseek.run("schedule", "--pause")
        assert up.get("/health")["attention"][0]["paused"]
        up.refresh(site.put("/b.nt", triples("b", 50)))
        up.refresh(site.put("/a.nt", status=500))
        assert up.get("/health")["attention"][0]["failing"] == 1
        assert 'lodeseek_store_sources{store="default"} 2' in metrics(up)


def test_one_notice_for_a_lasting_fault_and_one_for_its_end(lodeseek):
    with Site() as site, Receiver(1) as hook, Up(lodeseek, settings=hook.settings) as up:
        path = "/a.nt?key=hush-hush"
        up.refresh(site.put(path, triples("apple", 50)))
        for _ in range(3):
            up.refresh(site.put(path, status=500))
        for _ in range(2):
            up.refresh(site.put(path, triples("apple", 1)))
        up.refresh(site.put(path, triples("apple", 50)))
        crawl = {"urls": [site.put("/seed.nt", triples("seed"))], "delay": 0}
        up.wait(up.call("POST", "/crawl", crawl, status=202)["jobs"][0])
        assert hook.events(4) == ["failed", "held", "recovered", "crawl-ended"]
    failure = hook.notices[0]
    assert hook.refused == [failure] and "500" in failure["message"] and failure["last_success"]
    assert (failure["store"], failure["source"]) == ("default", site.url + "/a.nt")
    assert len({notice["id"] for notice in hook.notices}) == 4


def test_a_notice_outlasts_a_restart(lodeseek):
    with Site() as site, Receiver(1) as hook:
        with Up(lodeseek, settings=hook.settings) as up:
            up.refresh(site.put("/a.nt", status=500), every="1d")
        with Up(lodeseek):
            assert hook.events(1) == ["failed"]


def test_a_notify_section_needs_its_secret(lodeseek):
    lodeseek.data.mkdir()
    (lodeseek.data / "lodeseek.conf").write_text("[notify ops]\nurl = http://127.0.0.1:1/\n")
    assert "[notify ops] needs a secret" in lodeseek.run("run", "crawler", status=2).stderr


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool comes with Prometheus")
def test_the_example_rules_are_valid_and_name_real_metrics(lodeseek):
    rules = ROOT / "packaging" / "prometheus-rules.yml"
    with Up(lodeseek) as up:
        until(lambda: "lodeseek_crawlers" in metrics(up))
        known = set(re.findall(r"# TYPE (\w+)", metrics(up)))
    assert set(re.findall(r"lodeseek_\w+", rules.read_text())) <= known
    subprocess.run(["promtool", "check", "rules", rules], check=True)


def test_a_schedule_has_a_time_of_day_and_changes_without_a_fetch(lodeseek, monkeypatch):
    monkeypatch.setenv("TZ", "IST-5:30")

    def due(url):
        return datetime.fromisoformat(up.source(url)["due"].replace("Z", "+00:00"))

    with Site() as site, Up(lodeseek) as up:
        url = site.put("/a.nt", triples("apple"))
        lodeseek.run("refresh", url, "--every", "1d", "--at", "03:00")
        now = datetime.now(timezone.utc)
        assert f"{due(url):%H:%M}" == "21:30" and due(url) <= now + timedelta(days=1)
        up.call("POST", "/schedule", url=url, every="1w", at="6:15")
        assert f"{due(url):%H:%M}" == "00:45" and now < due(url) <= now + timedelta(days=8)
        assert len(site.asked("/a.nt")) == 1
        up.refresh(url)
        assert (up.source(url)["every"], up.source(url)["at"]) == ("7d", "06:15")
        up.refresh(url, every="2d")
        assert up.source(url)["at"] is None
        lodeseek.run("schedule", url, "--every", "never")
        assert up.source(url)["due"] is None
        lodeseek.run("schedule", url, "--every", "1s")
        until(lambda: len(site.asked("/a.nt")) > 4)


@pytest.mark.parametrize("arguments, status, cause", [
    (["urn:a", "--every", "6h", "--at", "03:00"], 2, "whole days"),
    (["urn:a", "--every", "1d", "--at", "25:00"], 2, "time of day"),
    (["urn:a", "--every", "1d"], 1, "never been refreshed"),
    (["urn:a", "--pause"], 2, "give sources and --every"),
])
def test_a_schedule_that_cannot_work_is_refused(lodeseek, arguments, status, cause):
    lodeseek.run("load", "-", "--source", "urn:a", stdin=triples("apple"))
    assert cause in lodeseek.run("schedule", *arguments, status=status).stderr


def test_a_restored_store_starts_with_its_schedules_paused(lodeseek, tmp_path):
    copy = Lodeseek(tmp_path / "copy")
    with Site() as site:
        url = site.put("/a.nt", triples("apple"))
        lodeseek.run("refresh", url, "--every", "1s")
        assert "paused" in lodeseek.run("backup", copy.data).stderr
        site.put("/a.nt", triples("birch"))
        with Up(copy) as up:
            # Another store's schedule shows that the importer has made its rounds.
            up.post(site.put("/clock.nt", triples("clock")), every="1s", store="other")
            until(lambda: len(site.asked("/clock.nt")) > 2)
            assert up.hits("apple") and up.get("/health")["attention"][0]["paused"]
            assert up.call("POST", "/schedule", paused="false") == {"paused": False}
            until(lambda: up.hits("birch", relax="false"))
            copy.run("schedule", "--pause")
            assert "paused" in copy.run("status").stdout
