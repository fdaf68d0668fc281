"""What a refresh does to a source, for each thing that a server can answer."""

import gzip
import json
import threading
import time

import pytest
from services import Site, Up, triples, until

QUICK = "[refresh]\nattempts = 3\nbackoff = 10ms\n"
PAGE = "<!DOCTYPE html><html><head><title>Oops</title></head><body>Try later</body></html>"


@pytest.fixture
def up(lodeseek):
    with Up(lodeseek, settings=QUICK) as running:
        yield running


def results(up, url):
    return [event["result"] for event in up.source(url)["history"]]


def test_a_refresh_replaces_only_its_own_source(up, site):
    first, other = site.put("/a.nt", triples("apple", 2)), site.put("/b.nt", triples("birch"))
    for job in up.post(first, other) + up.post(first, store="second"):
        assert up.wait(job)["state"] == "done"
    site.put("/a.nt", triples("apple") + triples("cedar", 3))
    job = up.refresh(first)
    assert [job[key] for key in ("state", "quads", "added", "removed")] == ["done", 4, 3, 1]
    assert [len(up.hits(word)) for word in ("apple", "birch", "cedar")] == [1, 1, 3]
    assert len(up.hits("apple", store="second")) == 2


def test_an_unchanged_source_is_recognised(up, site):
    tagged = site.put("/tagged.nt", triples("apple"), headers={"ETag": '"1"'})
    plain = site.put("/plain.nt", triples("birch"))
    for url in tagged, plain:
        assert [up.refresh(url)["state"] for _ in range(3)] == ["done", "unchanged", "unchanged"]
        assert up.refresh(url)["quads"] == 1
    assert [event["status"] for event in up.source(tagged)["history"]] == [304, 304, 304, 200]
    assert up.refresh(tagged, force=True)["state"] == "done"


def test_validators_do_not_outlive_the_data(up, site, lodeseek):
    url = site.put("/a.nt", triples("apple"), headers={"ETag": '"1"'})
    up.refresh(url)
    lodeseek.run("load", "-", "--source", url, stdin=triples("birch"))
    assert up.refresh(url)["state"] == "done"
    assert up.hits("apple") and not up.hits("birch")

    # The last job is accepted while the data is there, and runs after it has gone.
    up.kill("crawler", 19)
    up.post(url)
    up.call("DELETE", "/sources", url=url, status=202)
    last = up.post(url)[0]
    up.kill("crawler", 18)
    assert up.wait(last)["state"] == "done"
    assert up.hits("apple")


def cut_off(request):
    request.send(200, triples("birch"), {"Content-Length": 100000})
    request.close_connection = True


def test_an_outage_never_replaces_good_data(up, site):
    outages = [
        lambda request: request.send(200, ""),
        lambda request: request.send(200, PAGE, {"Content-Type": "text/html"}),
        lambda request: request.send(200, PAGE, {"Content-Type": "application/n-triples"}),
        lambda request: request.send(200, triples("birch") + "<not a triple\n" * 20),
        lambda request: request.send(200, gzip.compress(triples("birch", 900).encode())[:-300]),
        lambda request: request.send(503),
        lambda request: request.send(404),
        lambda request: request.send(403),
        cut_off,
    ]
    urls = [site.put(f"/{n}.nt", triples(f"apple{n}", 5)) for n in range(len(outages))]
    assert {up.wait(job)["state"] for job in up.post(*urls)} == {"done"}
    for n, outage in enumerate(outages):
        site.route(f"/{n}.nt", outage)
    for url, job in zip(urls, up.post(*urls)):
        job = up.wait(job)
        assert job["state"] in ("failed", "held") and job["error"], job
        source = up.source(url)
        assert source["quads"] == 5 and source["stale"] and source["due"]
    assert not up.hits("birch")
    assert not up.source(up.refresh(site.put("/0.nt", triples("apple0", 5)))["url"])["stale"]


def test_an_empty_first_fetch_is_done(up, site):
    job = up.refresh(site.put("/empty.nt"))
    assert (job["state"], job["quads"]) == ("done", 0)


def test_skipped_lines_are_reported(up, site):
    url = site.put("/a.nt", triples("apple", 9) + "broken\n")
    job = up.refresh(url)
    assert (job["quads"], job["skipped"]) == (9, 1) and "line 10" in job["warning"]
    assert up.source(url)["history"][0]["skipped"] == 1


def test_410_removes_a_tiny_source_at_once_and_404_in_time(lodeseek, site):
    with Up(lodeseek, settings="[refresh]\nmissing_after = 1s\nrecheck = 300ms\n") as up:
        gone, missing = site.put("/a.nt", triples("apple")), site.put("/b.nt", triples("birch"))
        up.refresh(gone), up.refresh(missing)
        site.put("/a.nt", status=410), site.put("/b.nt", status=404)
        assert up.refresh(gone)["removed"] == 1
        assert not up.hits("apple")
        assert up.refresh(missing)["state"] == "failed"
        assert up.source(missing)["history"][-2]["quads"] == 1
        until(lambda: not up.hits("birch"))
        assert results(up, missing)[0] == "removed"
        assert up.get("/sources")["sources"] == []


def test_a_shrunken_source_is_held_until_forced_or_confirmed(lodeseek, site):
    with Up(lodeseek, settings="[refresh]\nconfirm_fetches = 3\nconfirm_after = 0\n") as up:
        urls = [site.put(f"/{word}", triples(word, 20000)) for word in ("apple", "birch", "cedar")]
        feed = site.put("/feed", triples("daisy", 20))
        assert {up.wait(job)["state"] for job in up.post(*urls, feed)} == {"done"}
        site.put("/apple", triples("apple", 50)), site.put("/birch", triples("birch", 50))
        site.put("/cedar"), site.put("/feed", triples("daisy", 2))
        assert up.refresh(feed)["state"] == "done"
        assert up.refresh(urls[0])["state"] == "held"
        assert up.source(urls[0])["quads"] == 20000
        assert up.refresh(urls[0], force=True)["quads"] == 50
        assert [up.refresh(urls[1])["state"] for _ in range(3)] == ["held", "held", "done"]
        assert "done" not in [up.refresh(urls[2])["state"] for _ in range(4)]


def test_a_failure_is_retried_no_sooner_than_the_server_asks(up, site):
    def busy_once(request):
        site.put("/a.nt", triples("apple"))
        request.send(503, headers={"Retry-After": 2})

    url = site.route("/a.nt", busy_once)
    job = up.post(url)[0]
    assert "503" in until(lambda: up.job(job)["error"])
    up.post(url)
    assert [up.wait(job)[key] for key in ("state", "attempts", "error")] == ["done", 2, None]
    first, second = site.asked("/a.nt")[:2]
    assert second.time - first.time >= 2
    assert up.refresh(site.put("/never.nt", status=500))["attempts"] == 3


def test_a_cut_off_download_resumes(up, site):
    body = triples("apple", 20000).encode()

    def answer(request):
        start = int((request.headers["Range"] or "bytes=0-")[6:-1])
        headers = {"ETag": '"1"', "Accept-Ranges": "bytes", "Content-Length": len(body) - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        request.send(206 if start else 200, body[start:] if start else body[:900000], headers)
        request.close_connection = True

    assert up.refresh(site.route("/a.nt", answer))["quads"] == 20000
    assert site.asked("/a.nt")[1].headers["Range"] == "bytes=900000-"


def test_history_is_bounded(up, site):
    for n in range(1, 14):
        url = up.refresh(site.put("/a.nt", triples("apple", n)))["url"]
    assert [event["quads"] for event in up.source(url)["history"]] == list(range(13, 3, -1))


def test_secrets_stay_out_of_names_and_public_answers(up, site):
    url = site.put("/a.nt?key=hush", triples("apple"))
    job = up.refresh(url.replace("//", "//ann:sesame@") + "#part")
    assert (job["url"], job["state"]) == (url, "done")
    site.put("/a.nt?key=hush", status=403)
    up.refresh(url)
    assert "sesame" not in json.dumps([up.get("/sources"), up.get("/jobs")])
    public = up.request("GET", "/sources", token=False)[2].decode() + up.log()
    assert "hush" not in public and "sesame" not in public


def test_documents_wait_for_one_fetch_of_their_context(up, site):
    release = threading.Event()
    terms = {"@context": {"name": "http://www.w3.org/2000/01/rdf-schema#label"}}

    def context(request):
        release.wait(30)
        request.send(200, json.dumps(terms), {"Content-Type": "application/ld+json"})

    def document(n, context_url):
        body = {"@context": context_url, "@id": f"http://example.org/{n}", "name": "apple"}
        return site.put(f"/{n}.jsonld", json.dumps(body))

    jobs = up.post(*(document(n, site.route("/context", context)) for n in range(3)))
    orphan = up.refresh(document(9, site.url + "/absent"))
    assert orphan["state"] == "failed" and "/absent" in orphan["error"]
    release.set()
    assert [up.wait(job)["quads"] for job in jobs] == [1, 1, 1]
    assert len(site.asked("/context")) == 1


def test_schedules_last_and_a_plain_request_keeps_them(lodeseek, site):
    url = site.put("/a.nt", triples("apple"))
    with Up(lodeseek) as up:
        up.refresh(url, every="1s")
        up.refresh(url)
        assert up.source(url)["every"] == "1s"
    site.put("/a.nt", triples("birch"))
    with Up(lodeseek) as up:
        until(lambda: up.hits("birch"))
        up.refresh(url, every="never")
        assert (up.source(url)["every"], up.source(url)["due"]) == (None, None)
        urls = [site.put(f"/{n}.nt", triples("cedar")) for n in range(20)]
        for job in up.post(*urls, every="1d"):
            up.wait(job)
        hours = {up.source(each)["due"][:13] for each in urls}
        assert len(hours) > 5
        tomorrow = time.strftime("%Y-%m-%dT%H", time.gmtime(time.time() + 86400))
        assert max(hours) <= tomorrow


def test_a_declared_catalogue_is_kept_fresh(lodeseek, site):
    url = site.put("/a.nt", triples("apple"))
    with Up(lodeseek, settings=f"[dataset fruit]\nurl = {url}\nstore = food\nevery = 6h\n") as up:
        until(lambda: up.hits("apple", store="food"))
        assert up.source(url, store="food")["every"] == "6h"
    with Up(lodeseek, settings="") as up:
        source = up.source(url, store="food")
        assert (source["every"], source["quads"]) == (None, 1)


def test_kept_bodies_are_parsed_again_with_no_network(lodeseek):
    with Site() as site:
        urls = [site.put("/a.ttl", '<#it> <http://example.org/p> [ <http://example.org/q> "1" ] .')]
        urls.append(site.put("/b.nt.gz", gzip.compress(triples("birch", 5000).encode())))
        lodeseek.run("refresh", *urls)
        before = lodeseek.export()
        bodies = list((lodeseek.data / "stores/default/bodies").iterdir())
        assert len(bodies) == 2
        lodeseek.run("rebuild", "--reparse")
        assert lodeseek.export() == before and len(site.requests) == 2
        assert {job["state"] for job in lodeseek.json("refresh", *urls)["jobs"]} == {"unchanged"}
    largest = max(bodies, key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-9])
    assert "is damaged" in lodeseek.run("rebuild", "--reparse", status=1).stderr
    assert lodeseek.export() == before
    lodeseek.run("delete", *urls)
    assert not any(path.exists() for path in bodies)


def test_bodies_need_not_be_kept(lodeseek, site):
    with Up(lodeseek, settings="[refresh]\nkeep_bodies = no\n") as up:
        assert up.refresh(site.put("/a.nt", triples("apple")))["state"] == "done"
    assert not list(lodeseek.data.glob("stores/default/bodies/*"))


def test_real_files_give_what_loading_them_gives(up, site, lodeseek, real_data):
    folder = real_data("dbpedia")
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    urls = [site.put(f"/{path.relative_to(folder)}", path.read_bytes()) for path in files]
    jobs = [up.wait(job) for job in up.post(*urls)]
    assert {job["state"] for job in jobs} == {"done"}
    assert any("Madonna" in iri for iri in up.hits("Madonna (age>60)"))
    assert "http://dbpedia.org/resource/Trump_World_Tower" in up.hits(
        "(type:skyscraper) (floors>50)"
    )
    lodeseek.run("load", "--store", "files", folder)
    loaded = up.get("/sources", store="files", limit=1000)["sources"]
    counts = {source["url"]: source["quads"] for source in loaded}
    assert [job["quads"] for job in jobs] == [counts[path.resolve().as_uri()] for path in files]


def test_a_failed_request_leaves_a_schedule_its_password(up, site):
    def answer(request):
        known = request.headers["Authorization"] == "Basic YW5uOnNlc2FtZQ=="
        request.send(200 if known else 401, triples("apple"))

    url = site.route("/a.nt", answer)
    up.refresh(url.replace("//", "//ann:sesame@"), every="1s")
    assert up.refresh(url.replace("//", "//ann:mistyped@"))["state"] == "failed"
    until(lambda: not up.source(url)["stale"])


def test_the_public_history_of_a_load_names_no_folder(up, lodeseek, tmp_path):
    folder = tmp_path / "hush hush"
    folder.mkdir()
    for name in "ab":
        (folder / f"{name}.nt").write_text(triples(name, 2) + "broken\n")
    lodeseek.run("load", folder, "--source", "http://example.org/set")
    assert "hush" in json.dumps(up.get("/sources"))
    assert "hush" not in json.dumps(up.get("/sources", token=False))
