"""Large losses wait for a person, who accepts exactly what was held."""

import json
import shutil

import pytest
from services import Up, configure, triples, until

QUICK = "[crawl]\ndelay = 0\n[refresh]\nattempts = 3\nbackoff = 10ms\n"


@pytest.fixture
def up(lodeseek):
    with Up(lodeseek, settings=QUICK) as running:
        yield running


def act(up, job, action, status=200):
    return up.call("POST", f"/jobs/{job['id']}/{action}", status=status)


def accept(up, job):
    return up.wait(act(up, job, "accept"))


def can_accept(up, job):
    return up.call("GET", f"/jobs/{job['id']}")["can_accept"]


def held_shrinking(up, site, path="/a.nt"):
    up.refresh(site.put(path, triples("apple", 2000)))
    job = up.refresh(site.put(path, triples("birch", 200), headers={"ETag": '"2"'}))
    assert job["state"] == "held" and "2000 statements to 200" in job["error"]
    return job


def held_bodies(lodeseek):
    return list(lodeseek.data.glob("stores/default/bodies/*.held"))


def serve_unmarked(site, path, *bodies):
    """Each body in turn, and the last for ever, ended only by hanging up."""
    waiting = list(bodies)

    def answer(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write((waiting.pop(0) if len(waiting) > 1 else waiting[0]).encode())
        request.close_connection = True

    return site.route(path, answer)


def test_nothing_is_accepted_by_itself_and_a_hold_is_logged(lodeseek, site):
    with Up(lodeseek, settings="[refresh]\nconfirm_after = 0\n") as up:
        job = held_shrinking(up, site)
        assert {up.refresh(job["url"])["state"] for _ in range(4)} == {"held"}
        assert up.source(job["url"])["quads"] == 2000
        assert f"to 200; lodeseek jobs accept {job['id']}" in up.log()
        # The later jobs held the same body, so any of them can commit it.
        assert accept(up, job)["quads"] == 200


def test_accept_commits_the_held_body_once_and_fetches_nothing(up, site, lodeseek):
    job = held_shrinking(up, site)
    site.put("/a.nt", "")
    act(up, {"id": job["id"]}, "approve", status=400)
    up.call("POST", f"/jobs/{job['id']}/accept", token=False, status=401)
    done = accept(up, job)
    assert [done[key] for key in ("id", "state", "quads")] == [job["id"], "done", 200]
    assert up.hits("birch") and not up.hits("apple") and len(site.requests) == 2
    assert not up.source(job["url"])["stale"] and not held_bodies(lodeseek)
    assert "which is done" in act(up, job, "accept", status=400)["detail"]

    site.put("/a.nt", triples("birch", 200), headers={"ETag": '"2"'})
    assert up.refresh(job["url"])["state"] == "unchanged"
    assert site.requests[-1].headers["If-None-Match"] == '"2"'
    assert "1 " in lodeseek.run("rebuild", "--reparse").stdout
    assert len(lodeseek.export()) == 200


def test_only_the_last_word_of_a_source_is_accepted(up, site, lodeseek):
    def answers(body="", status=200):
        return lambda url: up.refresh(site.put(url.removeprefix(site.url), body, status))

    later_words = [
        answers(""),
        answers(triples("cedar", 200)),
        answers(triples("apple", 2000)),
        answers(status=404),
        lambda url: lodeseek.run("delete", url),
        lambda url: lodeseek.run("load", "-", "--source", url, stdin=triples("cedar", 1500)),
    ]
    for n, say in enumerate(later_words):
        job = held_shrinking(up, site, f"/{n}.nt")
        assert can_accept(up, job)
        say(job["url"])
        assert not can_accept(up, job)
        assert "(out of date)" in lodeseek.run("jobs", job["id"]).stdout
        assert "last word" in act(up, job, "accept", status=400)["detail"]
    assert not up.hits("birch")
    job = held_shrinking(up, site)
    answers(status=503)(job["url"])
    assert "out of date" not in lodeseek.run("jobs", job["id"]).stdout
    assert accept(up, job)["quads"] == 200


def test_a_deletion_that_is_still_queued_wins_over_accept(up, site):
    job = held_shrinking(up, site)
    up.kill("importer", 19)
    up.call("DELETE", "/sources", url=job["url"], status=202)
    act(up, job, "accept")
    up.kill("importer", 18)
    assert "last word" in up.wait(job)["error"]
    assert up.source(job["url"]) is None


def test_the_command_accepts_with_no_services_and_no_kept_bodies(lodeseek, site):
    configure(lodeseek, "[refresh]\nkeep_bodies = no\n")
    for body, left in ('<#it> <urn:p> "one" .', 1), ("", 0):
        url = site.put("/a.ttl", triples("apple", 50))
        lodeseek.run("refresh", url)
        site.put("/a.ttl", body)
        command = lodeseek.run("refresh", url, status=1).stderr.split("run: lodeseek ")[1].split()
        assert lodeseek.json(*command)["state"] == "done"
        assert [line.split()[0] for line in lodeseek.export()] == [f"<{url}#it>"] * left
        lodeseek.run(*command, status=2)


def test_an_acceptance_that_the_queue_never_heard_end_is_done(lodeseek, site, tmp_path):
    queue = lodeseek.data / "queue"
    with Up(lodeseek) as up:
        job = held_shrinking(up, site)
        up.kill("importer", 19)
        act(up, job, "accept")
        shutil.copytree(queue, tmp_path / "queue", ignore=shutil.ignore_patterns("*.sock*"))
        up.kill("importer", 18)
        assert up.wait(job)["state"] == "done"
    shutil.rmtree(queue)
    shutil.move(tmp_path / "queue", queue)
    with Up(lodeseek) as up:
        assert [up.wait(job)[key] for key in ("state", "removed")] == ["done", 2000]
        assert len(up.source(job["url"])["history"]) == 3


def test_parsing_again_is_guarded_too(lodeseek, site):
    configure(lodeseek, "[context http://example.org/terms]\nfile = terms.json\n")
    terms = lodeseek.data / "terms.json"
    terms.write_text('{"@context": {"name": "urn:name", "size": "urn:size"}}')
    document = {"@context": "http://example.org/terms", "name": "apple", "size": list(range(50))}
    lodeseek.run("refresh", site.put("/a.jsonld", json.dumps(document)))
    terms.write_text('{"@context": {"name": "urn:name"}}')
    assert "51 statements to 1" in lodeseek.run("rebuild", "--reparse", status=1).stderr
    assert len(lodeseek.export()) == 51


def test_a_damaged_held_body_is_not_committed(up, site, lodeseek):
    job = held_shrinking(up, site)
    [body] = held_bodies(lodeseek)
    body.write_bytes(body.read_bytes()[:-20])
    assert "damaged" in accept(up, job)["error"]
    assert up.source(job["url"])["quads"] == 2000
    assert accept(up, up.refresh(job["url"]))["quads"] == 200


@pytest.mark.parametrize("status", [410, 404])
def test_a_source_that_is_gone_waits_for_a_person(lodeseek, site, status):
    with Up(lodeseek, settings="[refresh]\nmissing_after = 1ms\n") as up:
        url = up.refresh(site.put("/a.nt", triples("apple", 50)))["url"]
        site.put("/a.nt", status=status)
        job = [up.refresh(url) for _ in range(2)][-1]
        assert job["state"] == "held" and str(status) in job["error"]
        assert up.hits("apple") and list(lodeseek.data.glob("stores/default/bodies/*"))
        assert accept(up, job)["removed"] == 50
        assert not up.hits("apple") and not list(lodeseek.data.glob("stores/default/bodies/*"))


def test_the_settings_or_force_can_accept_a_410(lodeseek, site):
    with Up(lodeseek, settings="[refresh]\nconfirm_fetches = 2\nconfirm_after = 0\n") as up:
        urls = [up.refresh(site.put(f"/{n}", triples("apple", 50)))["url"] for n in "ab"]
        site.put("/a", status=410), site.put("/b", status=410)
        assert [up.refresh(urls[0])["state"] for _ in range(2)] == ["held", "done"]
        assert "confirm_fetches" in up.log()
        assert up.refresh(urls[1], force=True)["removed"] == 50


@pytest.mark.parametrize("status, state", [(302, "failed"), (307, "failed"), (301, "held")])
def test_a_410_behind_a_temporary_redirect_is_only_a_failure(up, site, status, state):
    url = up.refresh(site.put("/a.nt", triples("apple", 50)))["url"]
    site.put("/a.nt", status=status, headers={"Location": site.put("/portal", status=410)})
    assert [up.refresh(url)[key] for key in ("state", "quads")] == [state, 50]


def test_a_shorter_body_with_no_marked_end_needs_a_second_fetch(up, site):
    def refresh(*counts):
        job = up.refresh(serve_unmarked(site, "/a.nt", *(triples("apple", n) for n in counts)))
        return job["state"], job["attempts"], job["quads"]

    assert refresh(1000) == ("done", 1, 1000)
    assert refresh(520, 1000) == ("unchanged", 2, 1000)
    assert refresh(900) == ("done", 2, 900)
    assert refresh(600, 700, 800) == ("held", 3, 900)
    assert refresh(5) == ("held", 2, 900)
    assert refresh(950) == ("done", 1, 950)


def test_an_error_in_rdf_does_not_replace_a_small_source(up, site):
    url = up.refresh(site.put("/a", triples("apple", 999)))["url"]
    site.put("/a", json.dumps({"@context": {"@vocab": "urn:x:"}, "@type": "Error", "title": "No"}))
    assert [up.refresh(url)[key] for key in ("state", "quads")] == ["held", 999]


def test_a_hold_names_the_cause_of_the_loss(up, site):
    url = up.refresh(site.put("/a.jsonld", triples("apple", 2000)))["url"]
    for body, cause in [
        ("", "it is empty"),
        ('{"error": "too many requests"}', "it has no statements"),
        ('<html><meta property="og:title" content="Sign in"></html>', "an HTML page"),
        (triples("apple", 500) + "<urn:x:a> <urn:x:b> .\n" * 300, "300 bad lines"),
    ]:
        job = up.refresh(site.put(url.removeprefix(site.url), body))
        assert job["state"] == "held" and cause in job["error"] and "2000" in job["error"]


def crawl(up, seed):
    return up.wait(up.call("POST", "/crawl", {"url": seed}, status=202)["jobs"][0])


def publish_site(site, count, size):
    urls = [site.put(f"/d{n}", triples(f"w{n}", size)) for n in range(count)]
    link = "<http://www.w3.org/2000/01/rdf-schema#seeAlso>"
    return site.put("/hub", "".join(f"<urn:hub> {link} <{url}> .\n" for url in urls))


def test_a_crawl_weighs_its_losses_together(up, site, lodeseek):
    seed = publish_site(site, 12, 100)
    crawl(up, seed)
    site.put("/d0", status=410)
    assert crawl(up, seed)["crawl"]["removed"] == 1
    for n in range(1, 11):
        site.put(f"/d{n}", status=410)
    first, second = crawl(up, seed), crawl(up, seed)
    assert second["crawl"]["failed"] == {"held until it is accepted": 10}
    assert len(lodeseek.export()) == 1112 and f"jobs accept {second['id']}" in up.log()
    assert can_accept(up, second) and not can_accept(up, first)
    act(up, first, "accept", status=400)
    site.put("/d1", triples("w1", 100))
    up.refresh(site.url + "/d1")
    assert lodeseek.run("jobs", "accept", second["id"]).stdout.count("100 removed") == 9
    assert len(lodeseek.export()) == 212
    assert not can_accept(up, second)
    act(up, second, "accept", status=400)


def test_a_crawl_keeps_what_it_holds(up, site, lodeseek):
    seed = publish_site(site, 4, 1000)
    crawl(up, seed)
    site.put("/d0", triples("small", 3))
    site.put("/d1", status=410)
    serve_unmarked(site, "/d2", triples("w2", 900))
    assert sum(crawl(up, seed)["crawl"]["failed"].values()) == 3
    job = crawl(up, seed)
    assert len(lodeseek.export()) == 3904
    site.put("/d0", "")
    accept(up, job)
    until(lambda: len(lodeseek.export()) == 1907)
    assert up.hits("small") and not held_bodies(lodeseek)
