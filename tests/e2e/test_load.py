"""`load`: sources, options, packing, bad lines and the guard."""

import bz2
import gzip
import io
import lzma
import os
import pty
import signal
import subprocess
import tarfile
import time
import zipfile
from pathlib import Path

import pytest

SOURCE = "http://example.org/data"


def triples(count, start=0):
    lines = (f'<http://e.org/s{i}> <http://e.org/p> "v{i}" .\n' for i in range(start, count))
    return "".join(lines).encode()


def zstd(data):
    return subprocess.run(["zstd", "-q"], input=data, capture_output=True, check=True).stdout


def tar(**members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.fixture
def load(lodeseek, tmp_path):
    """Loads bytes as the one source, and gives its report."""

    def load_bytes(data, *options, name="data.nt", status=0):
        (tmp_path / name).write_bytes(data)
        arguments = ("load", tmp_path / name, "--source", SOURCE, *options)
        return lodeseek.json(*arguments, status=status)["sources"][0]

    return load_bytes


def configure(lodeseek, text):
    lodeseek.data.mkdir(exist_ok=True)
    (lodeseek.data / "lodeseek.conf").write_text(f"[import]\n{text}\n")


def test_a_source_is_replaced_and_then_unchanged(lodeseek, load):
    assert load(triples(3))["added"] == 3
    report = load(triples(5, start=1))
    assert (report["replaced"], report["added"], report["removed"]) == (True, 2, 1)
    assert load(triples(5, start=1))["state"] == "unchanged"
    assert load(triples(5, start=1).replace(b"v1", b"w1"))["added"] == 1
    assert len(lodeseek.export()) == 4


def test_the_same_bytes_load_again_after_a_prune(lodeseek, tmp_path):
    folder = tmp_path / "dir é"
    folder.mkdir()
    (folder / "README.md").write_text("Notes: none\n")
    (folder / "package.json").write_text('{"name": "x"}')
    (folder / "a.nt").write_bytes(triples(2))
    (folder / "b c.nt").write_bytes(triples(2))
    done = lodeseek.run("load", folder)
    assert "2 files skipped" in done.stdout and "same content" in done.stderr
    (folder / "a.nt").unlink()
    assert lodeseek.json("load", folder)["removed"] == 0
    assert lodeseek.json("load", folder, "--prune")["removed"] == 2
    (folder / "a.nt").write_bytes(triples(2))
    assert lodeseek.json("load", folder)["added"] == 2
    lodeseek.run("load", folder, "--strict", status=1)


def test_standard_input_needs_a_source(lodeseek):
    assert "--source" in lodeseek.run("load", "-", stdin="", status=2).stderr
    text = triples(30000).decode()
    assert lodeseek.json("load", "-", "--source", SOURCE, stdin=text)["added"] == 30000


def test_wrong_arguments_are_named(lodeseek, tmp_path):
    assert "gone.nt" in lodeseek.run("load", tmp_path / "gone.nt", status=1).stderr
    assert "turtle" in lodeseek.run("load", tmp_path, "--format", "csv", status=2).stderr
    assert "absolute" in lodeseek.run("load", tmp_path, "--source", "mine", status=2).stderr
    assert "refresh" in lodeseek.run("load", SOURCE, status=2).stderr


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_bad_lines_are_numbered_across_threads(lodeseek, load, ending):
    configure(lodeseek, "threads = 4")
    lines = triples(40000).splitlines()
    bad = {2: b'<http://e.org/s> <http://e.org/p> "open .', 20001: b"junk", 39999: b"\xff\xfe"}
    for number, line in bad.items():
        lines[number - 1] = line
    report = load(b"\xef\xbb\xbf" + ending.join(lines))
    assert [problem["line"] for problem in report["problems"]] == list(bad)
    assert (report["quads"], report["skipped"]) == (39997, 3)
    assert "line " in load(ending.join(lines), "--strict", status=1)["error"]


def test_odd_terms_are_kept_and_export_loads_again(lodeseek, load, tmp_path):
    objects = [
        "<http://e.org/[a]%#b#c>",
        "<http://e.org/a\\u0020b>",
        f"<http://e.org/{'x' * 100000}>",
        '"01"^^<http://www.w3.org/2001/XMLSchema#int>',
        '"a\\u0000\\n\\"é"@zh-classical',
        f'"{"y " * 500000}"',
    ]
    lines = [f"<http://e.org/s> <http://e.org/p> {term} <http://e.org/g> ." for term in objects]
    load("\n".join(lines).encode(), name="data.nq")
    assert lodeseek.export() == sorted(lines)


def test_blank_nodes_belong_to_their_file(lodeseek, load, tmp_path):
    text = b'_:b0 <http://e.org/p> "x" .\n'
    assert load(tar(a=text, b=text))["quads"] == 2
    (tmp_path / "other.nt").write_bytes(text)
    lodeseek.run("load", tmp_path / "other.nt")
    exported = lodeseek.run("export").stdout
    assert len({line.split()[0] for line in exported.splitlines()}) == 3
    assert load(exported.encode(), "--strict", name="again.nq")["quads"] == 3


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd,
    "tar": lambda data: tar(a=data),
    "zip": lambda data: zipped(a=data),
}


@pytest.mark.parametrize("kind", PACKERS)
def test_every_stream_is_read_and_damage_fails(lodeseek, load, kind):
    pack = PACKERS[kind]
    whole = pack(triples(9000)) if kind == "zip" else pack(triples(10)) + pack(triples(9000, 10))
    assert load(whole)["quads"] == 9000
    assert "cut off" in load(whole[: len(whole) * 3 // 4], status=1)["error"]
    assert len(lodeseek.export()) == 9000


def test_a_wrong_checksum_or_a_cut_between_members_fails(load):
    packed = bytearray(gzip.compress(triples(100)))
    packed[-6] ^= 1
    assert "damaged" in load(bytes(packed), status=1)["error"]
    assert "cut off" in load(tar(a=triples(2), b=triples(4))[:1024], status=1)["error"]


def test_an_archive_is_one_source(load):
    turtle = {f"{i}.ttl": f"<#s{i}> <#p> {i} .".encode() for i in range(20)}
    members = {"README": b"Read me.", "._0.ttl": b"\0\5", "a.nt.gz": gzip.compress(triples(2))}
    report = load(gzip.compress(tar(**members, **turtle)), name="all.tgz")
    assert (report["quads"], report["skipped_files"]) == (22, 1)
    assert "b.rdf" in load(zipped(**turtle, **{"b.rdf": b"<rdf:RDF"}), status=1)["error"]


@pytest.mark.parametrize(
    "replacement, state, cause",
    [
        (b"", "held", "empty"),
        (triples(900), "held", "2000 statements to 900"),
        (b"<!DOCTYPE html><title>502</title>Bad gateway", "failed", "HTML"),
        (b'{"error": "quota"}', "failed", "JSON"),
        (triples(1500) + b"junk\n" * 1600, "failed", "mostly unparsable"),
        (triples(2000)[:-9], "failed", "cut off"),
        (triples(5).decode().encode("utf-16"), "failed", "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_guard_keeps_good_data(lodeseek, load, replacement, state, cause):
    load(triples(2000))
    report = load(replacement, name="download", status=1)
    assert report["state"] == state and cause in report["error"]
    assert len(lodeseek.export()) == 2000
    if state == "held":
        assert load(replacement, "--force")["quads"] == replacement.count(b"\n")


def test_a_small_source_may_shrink_but_not_become_an_error_page(load):
    load(triples(100))
    assert load(triples(10))["quads"] == 10
    assert load(triples(1))["quads"] == 1
    page = b'<html><meta property="og:title" content="Not found"></html>'
    assert load(page, status=1)["state"] == "held"


def test_an_empty_new_file_is_a_warning(load):
    assert load(b"", "--strict", status=1)["state"] == "failed"
    assert load(b"")["state"] == "done"


def test_limits_are_named(lodeseek, load):
    configure(lodeseek, "max_line = 1M\nmax_document = 1M")
    long = b'<http://e.org/s> <http://e.org/p> "' + b"x" * 3000000 + b'" .\n'
    assert "max_line" in load(long, status=1)["error"]
    assert "max_line" in load(b"@base <a:> .\n" + long, name="a.ttl", status=1)["error"]
    assert "max_document" in load(b'{"@id": "' + b"x" * 2000000 + b'"}', status=1)["error"]
    endless = zstd(b"#" * 999 + b"\n" + (b"#" * 65535 + b"\n") * 256) * 100
    assert "max_expansion" in load(endless, status=1)["error"]
    for _ in range(8):
        long = gzip.compress(long)
    assert "layers" in load(long, status=1)["error"]


RDFXML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e:">
<rdf:Description>{}</rdf:Description></rdf:RDF>"""


def test_a_small_file_that_kills_its_parser_fails_alone(lodeseek, tmp_path):
    if b"san_init" in Path(lodeseek.command()[0]).read_bytes():
        pytest.skip("a sanitizer build has no limit on memory")
    configure(lodeseek, "parser_memory = 32M\nthreads = 1")
    texts = [RDFXML.format(f"<e:p>{number}</e:p><p/><e:q/>") for number in range(100)]
    long_base = f'<e:p xml:base="a:{"x" * 30000}/" rdf:parseType="Resource">'
    nested = '<e:p xml:base="x/" rdf:parseType="Resource">' * 1900
    texts[5] = texts[99] = RDFXML.format(long_base + nested + "</e:p>" * 1901)
    (tmp_path / "in").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / "in" / f"{number:02}.rdf").write_text(text)
    reports = lodeseek.json("load", tmp_path / "in", status=1)["sources"]
    assert "parser_memory" in reports.pop()["error"] and "parser_memory" in reports.pop(5)["error"]
    assert [(each["read"], each["skipped"]) for each in reports] == [(2, 1)] * 98


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def confined_parser_of(process):
    for listing in Path(f"/proc/{process.pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            if "Seccomp:\t2" in Path(f"/proc/{child}/status").read_text():
                return int(child)
    return None


def start_xml_pipe(lodeseek, **options):
    command = lodeseek.command("load", "-", "--source", SOURCE)
    process = subprocess.Popen(command, stdin=subprocess.PIPE, **options)
    process.stdin.write(RDFXML.partition("{}")[0].encode() + b"<e:p>o</e:p>\n" * 20000)
    process.stdin.flush()
    return process


def test_a_parser_that_dies_changes_nothing(lodeseek, load):
    load(triples(3))
    process = start_xml_pipe(lodeseek, stderr=subprocess.PIPE)
    parser = until(lambda: confined_parser_of(process))
    assert sorted(os.listdir(f"/proc/{parser}/fd")) == ["0", "1", "2"]
    os.kill(parser, signal.SIGILL)
    assert b"parser crashed" in process.communicate()[1]
    assert process.returncode == 1 and len(lodeseek.export()) == 3


def test_a_terminal_sees_progress_and_an_interrupt_changes_nothing(lodeseek, load):
    load(triples(3))
    screen, terminal = pty.openpty()
    process = start_xml_pipe(lodeseek, stderr=terminal)
    assert b"reading" in os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 1 and len(lodeseek.export()) == 3
    process.stdin.close()
    os.close(screen)
    os.close(terminal)


def test_an_empty_folder_is_pruned_only_by_force(lodeseek, tmp_path):
    file = tmp_path / "mounted" / "a.nt"
    file.parent.mkdir()
    file.write_text("<urn:a> <urn:p> <urn:o> .\n")
    lodeseek.run("load", file.parent)
    file.unlink()
    assert "is empty" in lodeseek.run("load", file.parent, "--prune", status=1).stderr
    assert lodeseek.export()
    lodeseek.run("load", file.parent, "--prune", "--force")
    assert not lodeseek.export()


def test_more_files_than_memory_holds_keep_their_records(lodeseek, tmp_path):
    folder = tmp_path / "many"
    folder.mkdir()
    count = 7000
    for number in range(count):
        (folder / f"{number}.nt").write_bytes(triples(number + 1, start=number))
    (folder / "copy.nt").write_bytes(triples(1))

    def load_all(*options):
        report = lodeseek.json("load", folder, "--memory", "16M", *options)
        return {source["url"].rsplit("/")[-1]: source for source in report["sources"]}

    first = load_all()
    assert len(lodeseek.export()) >= count == len(first) - 1
    assert [name for name, source in first.items() if source["same_as"]] == ["copy.nt"]
    (folder / "5.nt").unlink()
    (folder / "999.nt").write_bytes(triples(count + 2, start=count))
    again = load_all("--prune")
    changed = {name: got["state"] for name, got in again.items() if got["state"] != "unchanged"}
    assert changed == {"5.nt": "removed", "999.nt": "done"}
    history = lodeseek.json("sources", again["999.nt"]["url"])["sources"][0]["history"]
    assert [(event["added"], event["removed"]) for event in history] == [(2, 1), (1, 0)]
