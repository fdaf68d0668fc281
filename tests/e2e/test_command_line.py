"""What all commands share: options, settings, help, the manual page and completion."""

import re
import subprocess

import pytest

from conftest import BINARY


def commands(lodeseek):
    return re.findall(r"^  (\w+) ", lodeseek.run("help").stdout, re.MULTILINE)


def test_the_manual_page_has_every_command_and_option(lodeseek):
    page = lodeseek.run("manual", "page").stdout.replace("\\-", "-")
    assert len(commands(lodeseek)) > 15
    for command in commands(lodeseek):
        assert f".SS {command} " in page
        for option in re.findall(r"^  (--[a-z-]+)", lodeseek.run(command, "--help").stdout, re.M):
            assert f"\\fB{option}\\fR" in page


@pytest.mark.parametrize(
    "typed, offered",
    [("se", ["search"]), ("load --pr", ["--prune"]), ("load fi", [])],
)
def test_completion(lodeseek, typed, offered):
    script = lodeseek.run("manual", "bash").stdout + (
        f"COMP_WORDS=(lodeseek {typed}); COMP_CWORD={len(typed.split())}\n"
        '_lodeseek; echo "${COMPREPLY[@]}"'
    )
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == offered


def test_options_may_come_first_and_a_query_may_start_with_a_minus(lodeseek):
    lodeseek.run("load", "docs/queries.ttl")
    answer = lodeseek.json("--limit", "1", "search", "-bieber justin")
    assert [hit["label"] for hit in answer["hits"]] == ["Justin Timberlake"]


@pytest.mark.parametrize("arguments", [["sarch"], ["search", "--limt", "1", "x"], ["load"], []])
def test_wrong_usage_exits_with_2(arguments):
    done = subprocess.run([BINARY, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "lodeseek" in done.stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ("[import]\n\nmemroy = 1G\n", 'line 3: [import] has no setting "memroy"'),
        ("[import]\nmemory = lots\n", "line 2: memory: expected a size"),
        ('[fetch]\nallow = "a", "b"\n', "line 2: allow: put the whole value in one pair of quotes"),
        ("[imprt]\n", "line 1: there is no section [imprt]"),
    ],
)
def test_a_mistake_in_the_settings_names_its_line(lodeseek, tmp_path, text, message):
    (tmp_path / "settings").write_text(text)
    assert message in lodeseek.run("stores", "--config", tmp_path / "settings", status=2).stderr


@pytest.mark.parametrize("made_before", [False, True])
def test_other_users_cannot_read_a_store_or_its_backup(lodeseek, tmp_path, made_before):
    if made_before:
        lodeseek.data.mkdir(mode=0o755)
    lodeseek.run("load", "docs/queries.ttl")
    lodeseek.run("backup", tmp_path / "copy")
    for data in (lodeseek.data, tmp_path / "copy"):
        assert (data / "stores").stat().st_mode & 0o077 == 0
