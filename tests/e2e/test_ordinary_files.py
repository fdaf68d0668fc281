"""Settings, lists of URLs, tokens and passwords, as people type and save them."""

import base64
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY, Lodeseek
from services import Site, Up, configure, triples, until

SAVED = {
    "plain": str.encode,
    "marked": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "unended": lambda text: text.rstrip().encode(),
    "airy": lambda text: ("\n  " + text.replace("\n", " \t\n\n  ")).encode(),
}
NOT_UTF8 = "is not UTF-8 text"


def folder_named_by(settings, tmp_path):
    (tmp_path / "settings.txt").write_bytes(settings)
    environment = {"XDG_DATA_HOME": tmp_path / "home"}
    command = [BINARY, "status", "--config", tmp_path / "settings.txt"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return str(Path(done.stdout.splitlines()[0].split(None, 1)[1]).relative_to(tmp_path))


@pytest.mark.parametrize("saved", SAVED)
def test_settings_as_saved(tmp_path, saved):
    assert folder_named_by(SAVED[saved]("[data]\nfolder = my data\n"), tmp_path) == "my data"


@pytest.mark.parametrize(
    "text, folder",
    [
        ("[ DATA ] ; where\nFolder=a", "a"),
        ("[data]\nfolder = a # note", "a"),
        ("[data]\nfolder = a\t; note", "a"),
        ("[data]\nfolder = a#b;c", "a#b;c"),
        ("[data]\nfolder = #a", "#a"),
        ('[data]\nfolder = "a # b" ; note', "a # b"),
        ("[data]\n\xa0\xa0folder\xa0=\xa0a\xa0", "a"),
        ("[data]\nfolder = a\n[data]\nfolder = a", "a"),
        ("[data]\nfolder =", "home/lodeseek"),
        ("[data]\nfolder = # none", "home/lodeseek"),
    ],
)
def test_settings_as_typed(tmp_path, text, folder):
    assert folder_named_by(text.encode(), tmp_path) == folder


@pytest.mark.parametrize(
    "text, message",
    [
        ("[import]\n\nmemroy = 1G", 'line 3: [import] has no setting "memroy"'),
        ("[refresh]\n#[dataset a]\nurl = x",
         'setting "url"; it goes under [notify NAME] or [dataset NAME]'),
        ("[import]\nmemory = lots", "line 2: memory: expected a size"),
        ("[crawl]\nmax_documents = 100.000", "expected a whole number"),
        ("[refresh]\nmissing_after = 30", "expected a time such as"),
        ("[dataset a]\nevery = 1M", "expected a time such as"),
        ('[fetch]\nallow = "a", "b"', "line 2: allow: put the whole value in one pair of plain"),
        ("[private a]\nsecret = “a-long-random-secret”", "one pair of plain quotes"),
        ('[private a]\nsecret = "a-long-random-secret', "one pair of plain quotes"),
        ("[imprt]", "line 1: there is no section [imprt]"),
        ("[dataset]", "[dataset] needs a name"),
        ("[dataset a]\nurl = x\n[dataset a]\nurl = y", "line 4: [dataset a] already has another"),
        ("[data]\nfolder = ~/data", "write the path out, without ~"),
    ],
)
def test_a_mistake_in_the_settings_names_its_line(lodeseek, text, message):
    configure(lodeseek, text)
    assert message in lodeseek.run("stores", status=2).stderr


def test_other_encodings_are_refused_by_name(lodeseek, tmp_path):
    file = tmp_path / "text"
    file.write_text("# a-line-that-is-long-enough, né\n", "latin-1")
    assert NOT_UTF8 in lodeseek.run("stores", "--config", file, status=2).stderr
    assert NOT_UTF8 in lodeseek.run("refresh", "--list", file, status=2).stderr
    configure(lodeseek, "")
    file.rename(lodeseek.data / "token")
    assert NOT_UTF8 in lodeseek.run("run", "searchd", "--listen", "127.0.0.1:0", status=2).stderr


@pytest.mark.skipif(os.path.exists("/etc/lodeseek"), reason="the machine's settings come first")
def test_the_usual_folder_has_its_own_settings(tmp_path):
    configure(Lodeseek(tmp_path / "lodeseek"), "[imprt]")
    done = subprocess.run([BINARY, "stores"], env={"XDG_DATA_HOME": tmp_path}, capture_output=True)
    assert b"there is no section [imprt]" in done.stderr


def test_lists_of_urls(lodeseek, tmp_path):
    with Site() as site, Up(lodeseek) as up:
        urls = [site.put(path, triples("apple")) for path in ("/a.nt", "/b.nt?x=1,2")]
        clean = f"# Ours\n{urls[0]}  # daily\n{urls[1].replace('http', 'HTTP')}#part\n"
        file = tmp_path / "urls"

        def post(body):
            return up.request("POST", "/refresh", body, {"Content-Type": "text/uri-list"})

        for save in SAVED.values():
            file.write_bytes(save(clean))
            jobs = lodeseek.json("refresh", "--no-wait", "--list", file)["jobs"]
            assert [job["url"] for job in jobs] == urls
            reply = post(save(clean))[2].decode()
            assert all(f'"url":"{url}"' in reply for url in urls)
        for rest in "\tOur data", " " + urls[1], "\xa0":
            status, _, reply = post(f"\r\n{urls[0]}{rest}\r\n")
            assert status == 400 and b"line 2: expected one URL" in reply
        assert NOT_UTF8.encode() in post(clean.encode("utf-16"))[2]


def test_a_token_and_headings_written_by_hand(lodeseek):
    secret = "a-token-that-somebody-chose"
    configure(lodeseek, '[Private\t"drafts"]\n')
    (lodeseek.data / "token").write_text("short\n")
    refusal = lodeseek.run("run", "searchd", "--listen", "127.0.0.1:0", status=2).stderr
    assert "one line of 16 characters or more" in refusal
    (lodeseek.data / "token").write_bytes(SAVED["windows"](secret + "\n"))
    lodeseek.run("load", "--store", "drafts", "docs/queries.ttl")
    with Up(lodeseek) as up:
        up.get("/search", q="madonna", store="drafts", token=False, status=401)
        for sent in secret, "\xef\xbb\xbf" + secret:
            assert up.hits("madonna", store="drafts", token=sent)


def test_a_password_file_from_windows(lodeseek):
    with Site() as site:
        configure(lodeseek, f"[cluster]\nurls = {site.url}\nsearch = yes\n"
                            "user = ann\npassword_file = password.txt\n")
        (lodeseek.data / "password.txt").write_bytes(SAVED["windows"]("süß #1\n"))
        lodeseek.run("search", "madonna", status=1)
        sent = site.requests[0].headers["Authorization"].split()[1]
        assert base64.b64decode(sent).decode() == "ann:süß #1"


def test_mended_settings_are_tried_at_once(lodeseek):
    with Site() as site:
        url = site.put("/a.nt", triples("apple"))
        with Up(lodeseek, settings=f"[dataset a]\nurl = {url}\n", allow=None) as up:
            until(lambda: up.source(url)["stale"])
        assert "is a loopback address" in lodeseek.run("sources").stdout
        with Up(lodeseek) as up:
            until(lambda: up.hits("apple"))
        assert "runs only while" in lodeseek.run("refresh", url, "--every", "1d").stderr


@pytest.mark.parametrize("start", ["", "# A comment\n"])
def test_turtle_files_joined_with_their_marks(lodeseek, tmp_path, start):
    text = '\ufeff{}@prefix : <urn:{}:> .\r\n:a :b """x\n\ufeffy""" .\r\n'
    (tmp_path / "all.ttl").write_bytes("".join(text.format(start, name) for name in "pq").encode())
    assert "skipped" not in lodeseek.run("load", tmp_path / "all.ttl", "--source", "urn:s").stderr
    assert lodeseek.export() == [f'<urn:{n}:a> <urn:{n}:b> "x\\n\ufeffy" <urn:s> .' for n in "pq"]
