"""Nothing that was accepted is lost, whatever dies."""

import http.client
import json
import os
import random
import shutil
import signal
import threading
import time

import pytest
from services import Site, Up, triples, until

KILLS = int(os.environ.get("LODESEEK_KILLS", 12))
SETTINGS = "[queue]\nlease = 2s\n"
ENTITIES = 40


def version(source, number):
    """Every entity names the version, so half of a replacement would show."""
    return "".join(
        f'<http://example.org/{source}/{n}> <http://example.org/version> "v{number}" .\n'
        for n in range(ENTITIES)
    )


def insist(call):
    """Repeats a request until it is answered with a 202."""

    def answered():
        try:
            status, _, body = call()
        except (OSError, http.client.HTTPException):
            return None
        assert status in (202, 503), body
        return status == 202 and body

    return until(answered)


def write_without_pause(path, stop):
    with open(path, "wb") as file:
        while not stop.wait(0.02):
            file.seek(0)
            file.write(bytes(1 << 20))
            os.fsync(file.fileno())


def assert_whole(lodeseek):
    versions = {}
    for line in lodeseek.export():
        _, _, value, graph, _ = line.split(" ")
        versions.setdefault(graph.strip("<>"), []).append(value.strip('"'))
    for values in versions.values():
        assert values == values[:1] * ENTITIES
    return {source: values[0] for source, values in versions.items()}


def test_random_kills_during_refreshes_and_deletions(lodeseek, tmp_path):
    chance = random.Random(int(os.environ.get("LODESEEK_SEED", 1)))
    stop = threading.Event()
    threading.Thread(target=write_without_pause, args=(tmp_path / "busy", stop)).start()
    expected, jobs = {}, []
    try:
        with Site() as site, Up(lodeseek, settings=SETTINGS) as up:
            for number in range(KILLS * 8):
                source = chance.randrange(12)
                url = site.put(f"/{source}", version(source, number))
                body = insist(lambda: up.request("POST", "/refresh", {"urls": [url]}))
                jobs += json.loads(body)["jobs"]
                expected[url] = f"v{number}"
                if chance.random() < 0.2:
                    delete(up, url)
                    del expected[url]
                if number % 8 == 7:
                    time.sleep(chance.random() / 50)
                    up.kill(chance.choice(["redis", "crawler", "importer", "searchd"]))
                    assert_whole(lodeseek)
            until(lambda: is_idle(up))
            assert {up.job(job)["state"] for job in jobs} <= {"done", "unchanged"}
            assert assert_whole(lodeseek) == expected
            until(lambda: not list((lodeseek.data / "spool").iterdir()))
    finally:
        stop.set()
    lodeseek.run("check")


def health(up):
    try:
        return json.loads(up.request("GET", "/health")[2])
    except (OSError, http.client.HTTPException):
        return {"status": "silent", "redis": False}


def is_idle(up):
    state = health(up)
    return state["status"] == "ok" and not any(state["queue"].values())


def delete(up, url):
    """A deletion whose answer was lost may have run, and then the source is not found."""

    def answered():
        try:
            return up.request("DELETE", f"/sources?url={url}")[0] in (202, 404)
        except (OSError, http.client.HTTPException):
            return False

    until(answered)


@pytest.mark.parametrize("doomed", ["queue", "queue/appendonlydir/*.rdb"])
def test_redis_files_are_deleted(lodeseek, doomed):
    with Site() as site, Up(lodeseek) as up:
        url = up.refresh(site.put("/a.nt", triples("apple")), every="1s")["url"]
        for path in list(lodeseek.data.glob(doomed)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        up.kill("redis")
        assert up.hits("apple")
        site.put("/a.nt", triples("birch"))
        until(lambda: up.hits("birch"))
        until(lambda: health(up)["status"] == "ok")
        assert up.source(url)["every"] == "1s"
        assert up.refresh(site.put("/b.nt", triples("cedar")))["state"] == "done"


def test_a_silent_crawler_is_reported_and_its_late_result_dropped(lodeseek):
    with Site() as site, Up(lodeseek, settings=SETTINGS) as up:
        release = threading.Event()
        url = site.route("/a", lambda ask: release.wait(60) and ask.send(200, triples("apple")))
        job = up.post(url)[0]
        until(lambda: site.asked("/a"))
        up.kill("crawler", signal.SIGSTOP)
        site.put("/a", triples("birch"))
        release.set()
        until(lambda: up.job(job)["state"] == "queued")
        assert health(up)["problems"] == ["no crawler is running"]
        up.kill("crawler", signal.SIGCONT)
        assert up.wait(job)["state"] == "done"
        assert up.hits("birch") and not up.hits("apple")


def test_search_goes_on_while_redis_hangs(lodeseek):
    with Site() as site, Up(lodeseek) as up:
        up.refresh(site.put("/a.nt", triples("apple")))
        up.kill("redis", signal.SIGSTOP)
        assert health(up)["problems"] == ["Redis does not answer"]
        assert up.hits("apple")
        up.kill("redis")
        until(lambda: health(up)["status"] == "ok")
