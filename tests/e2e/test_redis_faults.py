"""A Redis that is damaged, missing, full or strict, and what goes on meanwhile."""

import json
import os
import re
import socket
import subprocess
from contextlib import contextmanager

import pytest
from conftest import ROOT
from crawling import QUICK, document, start
from services import Up, configure, triples, until


def problems(up):
    return json.loads(up.request("GET", "/health")[2])["problems"]


def load_apple(lodeseek):
    lodeseek.run("load", "-", "--source", "urn:x:apple", stdin=triples("apple"))


@pytest.mark.parametrize("name, damage, is_mended", [
    ("*.incr.aof", lambda old: old + bytes(4096), True),
    ("*.incr.aof", lambda old: old + b"*1\r\n$5\r\nMULTI\r\n*2\r\n$3\r\nDE" + bytes(99), True),
    ("*.incr.aof", lambda old: old.replace(b"HSET", b"HSEU"), False),
    ("*.base.rdb", lambda old: old[:20] + bytes(len(old) - 20), False),
    ("*.manifest", lambda old: bytes(len(old)), False),
], ids=["zeros", "torn", "command", "base", "manifest"])
def test_a_damaged_journal_is_mended_or_set_aside(lodeseek, site, name, damage, is_mended):
    load_apple(lodeseek)
    lodeseek.run("refresh", "--no-wait", site.put("/b.nt", triples("birch")))
    (path,) = lodeseek.data.glob(f"queue/appendonlydir/{name}")
    path.write_bytes(damage(path.read_bytes()))
    with Up(lodeseek) as up:
        assert up.hits("apple")
        until(lambda: ("cut off" if is_mended else "unreadable-journal") in up.log())
        assert (lodeseek.data / "queue/unreadable-journal").exists() != is_mended
        assert up.refresh(site.put("/c.nt", triples("cedar")))["state"] == "done"
        if is_mended:
            until(lambda: up.hits("birch"))


def test_a_passing_fault_is_not_blamed_on_the_journal(lodeseek, site, tmp_path, monkeypatch):
    lodeseek.run("refresh", "--no-wait", site.put("/b.nt", triples("birch")))
    fails_once = tmp_path / "redis-server"
    fails_once.write_text('#!/bin/sh\nrm "$0"\nexit 1\n')
    fails_once.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with Up(lodeseek) as up:
        until(lambda: up.hits("birch"))


def test_search_and_the_journal_outlast_a_broken_redis(lodeseek, site, tmp_path, monkeypatch):
    load_apple(lodeseek)
    lodeseek.run("refresh", "--no-wait", site.put("/b.nt", triples("birch")))
    broken = tmp_path / "redis-server"
    broken.write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with Up(lodeseek) as up:
        assert up.hits("apple") and problems(up) == ["Redis does not answer"]
        assert "up is running, but Redis does not answer" in lodeseek.run("status").stdout
        broken.unlink()
        until(lambda: up.hits("birch"))


def test_search_goes_on_while_a_worker_cannot_start(lodeseek, site):
    load_apple(lodeseek)
    (lodeseek.data / "importer.lock").mkdir()
    with Up(lodeseek) as up:
        assert up.hits("apple") and "no importer is running" in problems(up)
        (lodeseek.data / "importer.lock").rmdir()
        assert up.refresh(site.put("/b.nt", triples("birch")))["state"] == "done"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def outside_redis(folder, port):
    """Gives a function that runs a command there."""

    def command(*words):
        return subprocess.run(["redis-cli", "-p", str(port), *map(str, words)],
                              capture_output=True, text=True).stdout.strip()

    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--logfile", "redis.log"]
    with subprocess.Popen(["redis-server", *options], cwd=folder) as redis:
        try:
            until(lambda: command("PING") == "PONG")
            yield command
        finally:
            redis.kill()


def test_search_goes_on_until_an_outside_redis_comes(lodeseek, site, tmp_path):
    load_apple(lodeseek)
    port = free_port()
    with Up(lodeseek, settings=f"[queue]\nredis = redis://127.0.0.1:{port}\n") as up:
        assert up.hits("apple") and "cannot reach Redis" in up.log()
        with outside_redis(tmp_path, port):
            assert up.refresh(site.put("/b.nt", triples("birch")))["state"] == "done"
    assert "[queue] redis names does not answer" in lodeseek.run("status").stdout


def test_a_user_is_told_which_rights_it_lacks(lodeseek, site, tmp_path):
    manual = (ROOT / "docs/operations.md").read_text()
    rights = re.search(r"ACL SETUSER lodeseek on >PASSWORD (.*)", manual)[1].split()
    port = free_port()
    configure(lodeseek, f"{QUICK}[queue]\nredis = redis://ann:sesame@127.0.0.1:{port}\n")
    url = site.put("/a", document("apple"))
    with outside_redis(tmp_path, port) as redis:
        for taken, named in [("resetchannels", "&lodeseek:*"), ("resetkeys", "~lodeseek:*"),
                             ("-xadd", "+xadd"), ("-subscribe", "+subscribe"),
                             ("-evalsha", "evalsha"), ("-time", "time")]:
            assert redis("ACL", "SETUSER", "ann", "reset", "on", ">sesame", *rights, taken) == "OK"
            assert named in lodeseek.run("refresh", url, status=2).stderr
        for arguments in ("up", "--listen", "127.0.0.1:0"), ("run", "crawler"), ("run", "importer"):
            assert "lacks rights" in lodeseek.run(*arguments, status=2).stderr
        assert redis("DBSIZE") == "0"
        for taken in "-@admin", "-@dangerous":
            redis("ACL", "SETUSER", "ann", "reset", "on", ">sesame", *rights, taken)
            lodeseek.run("crawl", url)
        assert lodeseek.hits("apple")


def test_a_crawl_waits_before_redis_is_full_and_a_full_one_still_drains(lodeseek, site, tmp_path):
    port = free_port()
    settings = f"{QUICK}[queue]\nredis = redis://127.0.0.1:{port}\n"
    with outside_redis(tmp_path, port) as redis:
        redis("SETRANGE", "ballast", 64 << 20, "x")
        used = int(re.search(r"used_memory:(\d+)", redis("INFO", "memory"))[1])
        redis("CONFIG", "SET", "maxmemory", used * 10 // 9)
        with Up(lodeseek, settings=settings) as up:
            url = up.refresh(site.put("/a.nt", triples("apple")))["url"]
            doomed, kept = (start(up, site.put(f"/{name}", document(name)))
                            for name in ("doomed", "kept"))
            for job in doomed, kept:
                assert "maxmemory" in until(lambda: up.job(job)["warning"])
            assert "maxmemory" in problems(up)[0] and not site.asked("/robots.txt")
            redis("CONFIG", "SET", "maxmemory", used // 2)

        with Up(lodeseek) as up:
            status, _, body = up.request("POST", "/refresh", {"urls": [url]})
            assert status >= 400 and b"maxmemory" in body
            lodeseek.run("jobs", "cancel", doomed["id"])
            until(lambda: not redis("KEYS", f"lodeseek:crawl:{doomed['id']}*"))
            lodeseek.run("delete", url)
            assert not up.hits("apple")
            redis("DEL", "ballast")
            ended = up.wait(kept)
            assert ended["state"] == "done" and not ended["warning"] and up.hits("kept")
