"""Starting the services, and the commands that use them."""

import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from conftest import Lodeseek
from services import Up, children, configure, triples, until


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def test_commands_start_services_for_as_long_as_they_need_them(tmp_path, site):
    lodeseek = Lodeseek(tmp_path / ("long name " * 20) / "data")
    url = site.put("/a.nt", triples("apple", 2))
    assert f"{url}: 2 statements" in lodeseek.run("refresh", url, "--every", "1d").stdout
    assert len(lodeseek.hits("apple")) == 2
    status = lodeseek.json("status")
    assert (status["redis"], status["quads"], status["scheduled"]) == (False, 2, 1)
    assert "every 1d" in lodeseek.run("sources").stdout
    assert "+2 -0" in lodeseek.run("sources", url).stdout
    assert "404" in lodeseek.run("refresh", site.url + "/absent", status=1).stderr
    assert [job["state"] for job in lodeseek.json("jobs")["jobs"]] == ["failed", "done"]
    assert "no source" in lodeseek.run("delete", site.url + "/other", status=1).stderr
    lodeseek.run("delete", url)
    assert lodeseek.json("sources")["sources"] == [] and not lodeseek.hits("apple")


def test_one_source_is_kept_across_changing_urls(lodeseek, site):
    for word in "apple", "birch":
        lodeseek.run("refresh", site.put(f"/{word}.nt", triples(word)), "--source", "urn:x:fruit")
    assert [source["url"] for source in lodeseek.json("sources")["sources"]] == ["urn:x:fruit"]
    assert lodeseek.hits("birch") and not lodeseek.hits("apple")


def test_a_loaded_file_is_deleted_by_its_path(lodeseek, tmp_path):
    for name in "a b.nt", "c.nt":
        (tmp_path / "files").mkdir(exist_ok=True)
        (tmp_path / "files" / name).write_text(triples(name[0]))
    lodeseek.run("load", tmp_path / "files")
    lodeseek.run("delete", tmp_path / "files" / "a b.nt")
    assert lodeseek.json("sources")["total"] == 1
    lodeseek.run("delete", "--prefix", tmp_path / "files")
    assert lodeseek.export() == []


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["refresh", "ftp://SITE/a"], "http"),
        (["refresh", "http://SITE/", "--every", "often"], "every"),
        (["delete"], "name sources"),
        (["jobs", "cancel"], "id"),
        (["run", "everything"], "services are"),
    ],
)
def test_wrong_usage(lodeseek, site, arguments, cause):
    arguments = [each.replace("SITE", site.url.removeprefix("http://")) for each in arguments]
    assert cause in lodeseek.run(*arguments, status=2).stderr


def test_commands_share_services_and_make_way_for_up(lodeseek, site):
    release = threading.Event()
    slow = site.route("/slow", lambda request: release.wait(60) and request.send(200, triples("x")))
    with subprocess.Popen(lodeseek.command("refresh", slow)) as waiting:
        until(lambda: site.asked("/slow"))
        others = [
            subprocess.Popen(lodeseek.command("refresh", site.put(f"/{n}", triples("apple"))))
            for n in range(3)
        ]
        assert [other.wait(60) for other in others] == [0, 0, 0]
        with Up(lodeseek):
            release.set()
            assert waiting.wait(60) == 0


def test_work_that_is_not_waited_for_runs_at_the_next_start(lodeseek, site):
    done = lodeseek.run("refresh", "--no-wait", site.put("/a.nt", triples("apple")))
    assert "queued" in done.stdout and "no services" in done.stderr
    with Up(lodeseek, allow=None) as up:
        until(lambda: up.hits("apple"))
        refused = up.refresh(site.put("/b.nt", triples("birch")))
        assert (refused["state"], refused["attempts"]) == ("failed", 1)
        assert "allow" in refused["error"] and not site.asked("/b.nt")


def test_up_says_why_it_cannot_start(lodeseek, site, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "in use" in lodeseek.run("up", "--listen", address, status=1).stderr
    anywhere = ("up", "--listen", "127.0.0.1:0")
    with Up(lodeseek):
        assert (lodeseek.data / "token").stat().st_mode & 0o777 == 0o600
        assert "already running" in lodeseek.run(*anywhere, status=1).stderr
    configure(lodeseek, "[dataset fruit]\nevery = 1d\n")
    assert "[dataset fruit]: it has no url" in lodeseek.run(*anywhere, status=2).stderr
    configure(lodeseek, "")
    monkeypatch.setenv("PATH", "/nonexistent")
    assert "redis-server is not installed" in lodeseek.run("refresh", site.url, status=1).stderr


def test_no_service_outlives_up(lodeseek):
    with Up(lodeseek) as up:
        pids = children(up.process.pid) + [up.pid("redis")]
        os.kill(up.process.pid, signal.SIGKILL)
        until(lambda: not any(map(is_alive, pids)))


def test_an_outside_redis(lodeseek, site, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = f"redis-server --bind 127.0.0.1 --port {port} --requirepass sesame".split()
    settings = f"[queue]\nredis = redis://:sesame@127.0.0.1:{port}/2\n"
    configure(lodeseek, settings)
    refusal = lodeseek.run("jobs", status=1).stderr
    assert "cannot reach Redis" in refusal and "sesame" not in refusal
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        try:
            until(lambda: lodeseek.json("status")["redis"])
            with Up(lodeseek) as up:
                assert up.refresh(site.put("/a.nt", triples("apple")))["state"] == "done"
                assert up.pid("redis") is None and "may lose accepted jobs" in up.log()
            other = Lodeseek(tmp_path / "other")
            configure(other, settings)
            assert "[queue] name" in other.run("jobs", status=2).stderr
        finally:
            redis.kill()
