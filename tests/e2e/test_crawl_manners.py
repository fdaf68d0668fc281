"""How a crawl treats sites, and survives those that misbehave."""

import gzip
import threading
import time

from crawling import QUICK, asked, crawl, document, publish, redirect, start, stored
from services import Site, Up, until


def gaps(site):
    times = [request.time for request in site.requests]
    return [later - earlier for earlier, later in zip(times, times[1:])]


def answers(site, path, *replies):
    """Gives these (status, body, headers) in turn, and the last for ever."""

    def answer(request):
        request.send(*replies[min(len(site.asked(path)), len(replies)) - 1])

    return site.route(path, answer)


def test_the_default_pause_and_user_agent(lodeseek, site):
    with Up(lodeseek, settings="[fetch]\ncontact = https://example.org/bot\n") as up:
        up.wait(start(up, publish(site, {"a": []})))
    assert [request.path for request in site.requests] == ["/robots.txt", "/a"]
    assert gaps(site)[0] >= 1
    agent = site.requests[0].headers["User-Agent"]
    assert agent.startswith("lodeseek/") and "https://example.org/bot" in agent


def test_robots_applies_to_every_hop(lodeseek, site):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: LodeSeek\nDisallow: /no\nCrawl-delay: 0.1\n"
    redirect(site, "/robots.txt", site.put("/rules", rules), 301)
    seed = publish(site, {"a": ["no/1", "hop", "hop2"], "b": [], "no/1": [], "no/2": []})
    redirect(site, "/hop", "/no/2")
    redirect(site, "/hop2", "/b")
    assert crawl(lodeseek, seed)["crawl"]["skipped"]["disallowed by robots.txt"] == 2
    assert sorted(asked(site)) == ["/a", "/b", "/hop", "/hop2", "/rules"]
    assert min(gaps(site)[1:]) >= 0.1


def test_a_failing_robots_file_stops_only_its_own_site(lodeseek, site):
    with Site() as recovers, Site() as down:
        answers(recovers, "/robots.txt", (503,), (500,), (200, "User-agent: *\nDisallow: /no"))
        down.put("/robots.txt", status=503)
        seeds = [publish(each, {"a": ["no"], "no": []}) for each in (site, recovers, down)]
        assert crawl(lodeseek, *seeds)["crawl"]["failed"] == {"robots.txt unavailable": 1}
        assert (asked(site), asked(recovers), asked(down)) == (["/a", "/no"], ["/a"], [])


def test_retry_after_rests_that_site_alone(lodeseek, site):
    with Site() as busy, Up(lodeseek, settings=QUICK) as up:
        resting = busy.put("/a", status=429, headers={"Retry-After": "3600"})
        job = start(up, resting, publish(site, {"a": ["b"], "b": ["c"], "c": []}))
        until(lambda: up.job(job)["crawl"]["documents"] == 3 and asked(busy))
        assert asked(busy) == ["/a"] and up.job(job)["state"] == "fetching"


def test_failures_are_tried_again_a_few_times(lodeseek, site):
    seed = publish(site, {"a": ["busy", "flaky", "broken"]})
    answers(site, "/busy", (429, "", {"Retry-After": "1"}), (200, document("busy")))
    answers(site, "/flaky", (502,), (200, document("flaky")))
    answers(site, "/broken", (500,))
    assert crawl(lodeseek, seed)["crawl"]["failed"] == {"server error (5xx)": 1}
    assert stored(lodeseek, site) == {"/a", "/busy", "/flaky"}
    first, second = site.asked("/busy")
    assert second.time - first.time >= 1 and len(site.asked("/broken")) == 3


def test_two_crawls_share_one_site_politely(lodeseek, site):
    inside, overlaps = threading.Lock(), []

    def answer(request):
        alone = inside.acquire(blocking=False)
        overlaps.append(not alone)
        time.sleep(0.01)
        if alone:
            inside.release()
        request.send(200, document("x"))

    with Up(lodeseek, settings=QUICK) as up:
        jobs = [
            start(up, *[site.route(f"/{name}{n}", answer) for n in range(6)], delay="0.05")
            for name in "ab"
        ]
        assert [up.wait(job)["crawl"]["documents"] for job in jobs] == [6, 6]
    assert not any(overlaps) and min(gaps(site)) >= 0.05
    assert {path[1] for path in asked(site)[:7]} == {"a", "b"}


def test_endless_things_fail_only_their_own_document(lodeseek, site):
    def stream(chunk, pause):
        def answer(request):
            request.send_response(200)
            request.end_headers()
            while True:
                request.wfile.write(chunk)
                time.sleep(pause)

        return answer

    site.route("/endless", stream(b"<urn:a> <urn:b> <urn:c> .\n" * 4000, 0))
    site.route("/dripping", stream(b"#", 0.05))
    redirect(site, "/ping", "/pong")
    redirect(site, "/pong", "/ping")
    for n in range(20):
        redirect(site, f"/chain{n}", f"/chain{n + 1}")
    site.put("/cut", gzip.compress(document("cut").encode() * 50)[:-12])
    site.put("/nested", "<urn:a> <urn:b> " + "[ <urn:p> " * 50000)
    bad = ["endless", "dripping", "ping", "chain0", "cut", "nested"]
    seed = publish(site, {"a": [*bad, "good"], "good": []})
    failed = crawl(lodeseek, seed, settings="max_size = 1M\ntimeout = 2s\n")["crawl"]["failed"]
    assert stored(lodeseek, site) == {"/a", "/good"}
    assert sum(failed.values()) == len(bad)
    assert failed["too large"] == failed["too slow"] == 1
    assert failed["redirect loop, or over 10 redirects"] == 2

    seeds = [site.url + "/endless", site.url + "/dripping"]
    job = crawl(lodeseek, *seeds, settings="max_stream = 1M\ntimeout = 200ms\n", status=1)
    assert job["crawl"]["failed"] == {"too large": 1, "too slow": 1}


def test_an_endless_url_space_meets_the_default_depth(lodeseek, site):
    seed = publish(site, {f"p{n}": [f"p{n + 1}"] for n in range(30)})
    report = crawl(lodeseek, seed, settings="depth = 12\n")["crawl"]
    assert report["documents"] == 13 and report["skipped"]["over --depth"] == 1


def test_a_dripping_context_fails_only_its_own_document(lodeseek, site):
    def drip(request):
        request.send(200, "", {"Content-Length": 10**7})
        while True:
            request.wfile.write(b" " * 100)
            time.sleep(0.05)

    site.route("/context", drip)
    site.put("/b", '{"@context": "/context", "@id": "urn:b", "name": "b"}')
    settings = "timeout = 2s\n[refresh]\nattempts = 1\n"
    report = crawl(lodeseek, publish(site, {"a": ["b"]}), settings=settings)["crawl"]
    assert (report["documents"], report["failed"]) == (1, {"JSON-LD context unavailable": 1})
