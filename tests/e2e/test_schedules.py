"""What a request may and may not do to a source's schedule, and a clock that is put back."""

import os
import subprocess

import pytest
from services import Up, triples, until

DAY = 86400

CLOCK = """
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static volatile long *lead;

__attribute__((constructor)) static void map_lead(void) {
    int fd = open(LEAD, O_RDONLY);
    lead = mmap(0, sizeof *lead, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int status = syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += lead && clock == CLOCK_REALTIME ? *lead : 0;
    return status;
}

int gettimeofday(struct timeval *now, void *zone) {
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}
"""


@pytest.fixture
def set_clock(tmp_path, monkeypatch):
    """set_clock(seconds) puts the clock of every process that the test starts that far ahead."""
    lead, library = tmp_path / "lead", tmp_path / "clock.so"
    lead.write_bytes(bytes(8))
    command = ["cc", "-shared", "-fPIC", f'-DLEAD="{lead}"', "-xc", "-", "-o", library]
    subprocess.run(command, input=CLOCK, text=True, check=True)
    monkeypatch.setenv("LD_PRELOAD", str(library))
    options = os.environ.get("ASAN_OPTIONS", "")
    monkeypatch.setenv("ASAN_OPTIONS", options + ":verify_asan_link_order=0")
    with lead.open("r+b", buffering=0) as file:
        yield lambda seconds: os.pwrite(file.fileno(), seconds.to_bytes(8, "little"), 0)


def test_a_clock_that_was_set_back_stops_no_load(lodeseek, set_clock):
    set_clock(DAY)
    lodeseek.run("load", "-", "--source", "urn:s", stdin="<urn:a> <urn:p> <urn:old> .\n")
    set_clock(0)
    lodeseek.run("load", "-", "--source", "urn:s", stdin="<urn:a> <urn:p> <urn:new> .\n")
    assert lodeseek.export() == ["<urn:a> <urn:p> <urn:new> <urn:s> ."]


def test_schedules_and_retries_follow_a_clock_that_is_put_back(lodeseek, site, set_clock):
    set_clock(DAY)
    with Up(lodeseek, settings="[crawl]\ndelay = 0\n") as up:
        up.refresh(site.put("/a.nt", triples("old")), every="1s")
        seed = {"url": site.put("/b.nt", triples("old")), "every": "1s"}
        up.wait(up.call("POST", "/crawl", seed, status=202)["jobs"][0])
        [job] = up.post(site.put("/c.nt", status=503))
        until(lambda: up.job(job)["error"])
        set_clock(0)
        words = {"a": "apple", "b": "birch", "c": "cedar"}
        for name, word in words.items():
            site.put(f"/{name}.nt", triples(word))
        until(lambda: all(up.hits(word) for word in words.values()))


def test_a_clock_may_be_put_back_while_nothing_runs(lodeseek, site, set_clock):
    set_clock(DAY)
    lodeseek.run("refresh", site.put("/a.nt", triples("old")), "--every", "1s")
    set_clock(0)
    site.put("/a.nt", triples("apple"))
    with Up(lodeseek) as up:
        until(lambda: up.hits("apple"))


def test_the_later_request_wins_whatever_the_clock_says(lodeseek, site, set_clock):
    urls = [site.put(f"/{name}/data.nt", triples("apple")) for name in "abc"]
    set_clock(DAY)
    lodeseek.run("refresh", *urls)
    set_clock(2 * DAY)
    for url in urls:
        lodeseek.run("load", "-", "--source", url, stdin=triples("birch"))
    set_clock(0)
    lodeseek.run("refresh", urls[0])
    lodeseek.run("delete", urls[1])
    lodeseek.run("delete", "--prefix", site.url + "/c")
    assert lodeseek.hits("apple") and not lodeseek.hits("birch")


def test_a_source_keeps_its_password_when_it_is_named_without_it(lodeseek, site):
    def answer(request):
        request.send(200 if request.headers["Authorization"] else 401, triples("apple"))

    url = site.route("/a.nt", answer)
    with Up(lodeseek) as up:
        up.refresh(url.replace("//", "//ann:sesame@"), every="1d")
        assert up.refresh(url, every="1s")["state"] == "unchanged"
        until(lambda: len(site.requests) > 2)
        assert all(request.headers["Authorization"] for request in site.requests)
        assert up.refresh(url, store="other")["state"] == "failed"


def test_a_retry_is_one_plain_fetch(lodeseek, site):
    with Up(lodeseek) as up:
        url = site.put("/a.nt", status=403)
        failed = up.refresh(url, every="1d", force=True)
        up.refresh(site.put("/a.nt", triples("apple", 50)), every="never")
        for body, state in ("", "held"), (triples("birch", 50), "done"):
            site.put("/a.nt", body)
            assert up.wait(up.call("POST", f"/jobs/{failed['id']}/retry"))["state"] == state
        assert (up.source(url)["every"], up.source(url)["due"]) == (None, None)


@pytest.mark.parametrize(
    "prefix, under, beside",
    [
        ("http://x/data", ["", "/a", "?page=2"], ["-archive", "base", ".nt", ":1"]),
        ("http://x/data/", ["", "a"], []),
        ("http://x/get?set=1", ["", "&page=2"], ["0", "/2"]),
        ("urn:x:set", ["", ":1"], ["s"]),
    ],
)
def test_a_prefix_ends_at_a_boundary(lodeseek, prefix, under, beside):
    for rest in under + beside:
        lodeseek.run("load", "-", "--source", prefix + rest, stdin=triples("apple"))
    lodeseek.run("delete", "--prefix", prefix)
    left = {source["url"] for source in lodeseek.json("sources")["sources"]}
    assert left == {prefix + rest for rest in beside}


def test_a_prefix_spares_a_neighbour_that_is_being_fetched(lodeseek, site):
    with Up(lodeseek) as up:
        up.kill("crawler", 19)
        up.post(site.put("/data/a", triples("apple")), site.put("/database", triples("birch")))
        jobs = up.call("DELETE", "/sources", prefix=site.url + "/data", status=202)["jobs"]
        up.kill("crawler", 18)
        assert {up.wait(job)["state"] for job in jobs} == {"done"}
        until(lambda: up.hits("birch"))
        assert len(jobs) == 2 and not up.hits("apple")
