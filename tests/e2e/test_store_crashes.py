"""Each kind of writer is killed, or has a call fail, at each of its changes to files in turn.

Every trial has a store of its own. Afterwards the store must hold one whole version, which is the
one that the writer reported; the next change must work and clear up; and `check` must find no
fault. A searchd makes the next change. In a "held" trial it has had the store open all along, so
LMDB's lock table outlives the writer.

By default a failure is tried either held or alone, and repair and migration, which make many
calls, get one kind of kill and one of failure. Only `load` is disturbed while it builds segments,
which all writers do alike. LODESEEK_EVERY_FAULT=1 tries every combination.
"""

import itertools
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, nullcontext

import pytest

from conftest import ROOT, Lodeseek
from disk_faults import KILLS, Effect, Faults, Searchd, Services
from services import Site, triples
from store_files import document, exported, load_text, segment_files

SOURCE = "http://example.org/data"
OLD = document(6, "walrus")
NEW = document(9, "narwhal", first=3)
EVERY_FAULT = os.environ.get("LODESEEK_EVERY_FAULT")
TRIALS = [(effect, held) for effect in KILLS for held in (False, True)]
TRIALS += [(Effect.IO_ERROR, True), (Effect.FULL_DISK, False)]
if EVERY_FAULT:
    TRIALS += [(Effect.IO_ERROR, False), (Effect.FULL_DISK, True)]
LONG_TRIALS = TRIALS if EVERY_FAULT else [(Effect.KILL_AFTER, True), (Effect.FULL_DISK, False)]


class Rig(ExitStack):
    """A data folder, its searchd, and a `model` whose default store each trial starts from."""

    def __init__(self, folder, effect, held):
        super().__init__()
        self.effect, self.held = effect, held
        self.lodeseek, self.model = Lodeseek(folder / "data"), Lodeseek(folder / "model")
        self.stores = self.lodeseek.data / "stores"
        self.faults = Faults(folder / "plan")
        load_text(self.model, SOURCE, OLD)
        self.searchd = self.enter_context(Searchd(self.lodeseek))
        self.source = SOURCE
        self.seen = set()
        self.call = None

    def trials(self, copied=True, building=EVERY_FAULT, whole_folder=False):
        """Yields a store's name with a fault armed, until the writer runs out of calls."""
        for number in itertools.count(1):
            name = f"s{number}"
            if copied:
                # A revived service may be opening every store, and half a copy is a damaged one.
                copy = self.stores / ".copy"
                shutil.copytree(self.model.data / "stores" / "default", copy)
                copy.rename(self.stores / name)
            if copied and self.held:
                self.version(name)
            folder = self.stores if whole_folder else self.stores / name
            self.faults.arm(self.effect, number, folder, "" if building else "/work-")
            yield name
            if not self.call:
                assert number > 3
                return

    def disarm(self):
        self.call = self.faults.disarm()
        print(self.call)

    def run(self, store, *arguments, lodeseek=None, stdin=None):
        done = self.faults.run(lodeseek or self.lodeseek, *arguments, "--store", store, stdin=stdin)
        self.disarm()
        assert done.returncode == 0 or self.call, done.stderr
        assert done.returncode != 1 or done.stderr
        return done

    def version(self, store):
        """OLD, NEW or None, once statements and index are seen to agree."""
        path = f"/graphs?graph={self.source}&store={store}"
        headers = {"Accept": "application/n-triples"}
        status, _, body = self.searchd.request("GET", path, None, headers)
        if status == 404:
            return None
        text = NEW if b"narwhal" in body else OLD
        assert sorted(body.decode().splitlines()) == sorted(text.splitlines())
        hits = [len(self.searchd.hits(word, store=store)) for word in ("walrus", "narwhal")]
        assert hits == ([6, 0] if text is OLD else [0, 9])
        return text

    def expect(self, store, *allowed):
        assert self.searchd.write("PUT", "urn:next", document(1, "seal", 99), store) == 201
        version = self.version(store)
        assert version in allowed
        self.seen.add(version)

    def check(self, *versions, tidy=True):
        """Of all the trials together."""
        assert self.seen == set(versions)
        reports = self.lodeseek.json("check")["stores"]
        for report in reports if tidy else ():
            folder = self.stores / report["name"]
            files = [*folder.glob("segments/*"), *folder.glob("work-*/*")]
            assert sum(path.stat().st_size for path in files) == report["bytes"], folder


@pytest.fixture(params=TRIALS, ids=lambda t: f"{t[0].name.lower()}-{'held' if t[1] else 'alone'}")
def rig(request, tmp_path):
    with Rig(tmp_path, *request.param) as made:
        yield made


def after_load(done, before):
    if done.returncode < 0:
        return before, NEW
    return [NEW if done.returncode == 0 or "the data is loaded" in done.stderr else before]


def replace_by_load(rig, building):
    for store in rig.trials(building=building):
        done = rig.run(store, "load", "-", "--source", SOURCE, stdin=NEW)
        rig.expect(store, *after_load(done, OLD))
    rig.check(OLD, NEW)


def test_load(rig):
    replace_by_load(rig, building=EVERY_FAULT or not rig.held or rig.effect not in KILLS)


def test_load_that_gets_ctrl_c(tmp_path):
    with Rig(tmp_path, Effect.INTERRUPT, held=True) as rig:
        replace_by_load(rig, building=True)


def test_load_that_makes_the_store(rig):
    if rig.held and rig.effect in KILLS:
        pytest.skip("nothing can hold a store that does not exist")
    for store in rig.trials(copied=False):
        done = rig.run(store, "load", "-", "--source", SOURCE, stdin=NEW)
        rig.expect(store, *after_load(done, None))
    rig.check(None, NEW)


def test_revert(tmp_path):
    with Rig(tmp_path, Effect.KILL_AFTER, held=True) as rig:
        load_text(rig.model, SOURCE, NEW)
        for store in rig.trials():
            done = rig.run(store, "revert", SOURCE)
            rig.expect(store, *([OLD, NEW] if done.returncode else [OLD]))
        rig.check(OLD, NEW)


@pytest.mark.parametrize("effect, held", LONG_TRIALS)
@pytest.mark.parametrize("undoes", [False, True], ids=["withhold", "undo"])
def test_withholding(tmp_path, effect, held, undoes):
    """The list changes with the statements, or with the mark on the source that lacks them."""
    record = "http://example.org/orca/0"
    with Rig(tmp_path, effect, held) as rig:
        load_text(rig.model, "urn:orcas", triples("orca"))
        if undoes:
            rig.model.run("withhold", record)
        outcomes = set()
        for store in rig.trials():
            done = rig.run(store, "withhold", record, *["--undo"] * undoes)
            rig.expect(store, OLD)
            listed = bool(rig.searchd.get("/withheld", store=store)["withheld"])
            assert done.returncode or listed != undoes
            assert rig.searchd.hits("orca", store=store) == ([] if listed or undoes else [record])
            assert rig.searchd.source("urn:orcas", store=store)["incomplete"] == (
                undoes and not listed
            )
            outcomes.add(listed)
        assert outcomes == {False, True}
        rig.check(OLD)


@pytest.mark.parametrize("command", ["compact", "rebuild"])
def test_upkeep(rig, command):
    load_text(rig.model, "urn:overlap", "<http://example.org/e1> <urn:p> <urn:o> .\n")
    for store in rig.trials():
        rig.run(store, command)
        rig.expect(store, OLD)
    rig.check(OLD)


@pytest.mark.parametrize("method, text", [("PUT", NEW), ("DELETE", None)], ids=["put", "delete"])
def test_graph_store(rig, method, text):
    writer = rig.enter_context(Searchd(rig.lodeseek, rig.faults.environment))
    for store in rig.trials():
        status = writer.write(method, SOURCE, text, store)
        rig.disarm()
        writer.revive()
        assert status in (None, 204) or (status >= 500 and rig.call)
        if status:
            assert writer.write("PUT", "urn:again", document(1, "seal", 98), store) == 201
        rig.expect(store, *([OLD, text] if not status else [text if status == 204 else OLD]))
    rig.check(OLD, text)


@pytest.mark.parametrize("effect, held", LONG_TRIALS)
def test_sparql_update(tmp_path, effect, held):
    update = f"DROP GRAPH <{SOURCE}> ; INSERT DATA {{ {NEW} }} ; MOVE DEFAULT TO <{SOURCE}>"
    with Rig(tmp_path, effect, held) as rig:
        for store in rig.trials():
            done = rig.run(store, "sparql", update)
            is_made = done.returncode == 0 or "the update is made" in done.stderr
            rig.expect(store, *([OLD, NEW] if done.returncode < 0 else [NEW if is_made else OLD]))
        rig.check(OLD, NEW)


def test_importer(rig):
    rig.source = rig.enter_context(Site()).put("/data.nt", NEW)
    rig.model.run("delete", SOURCE)
    load_text(rig.model, rig.source, OLD)
    services = rig.enter_context(Services(rig.lodeseek, rig.searchd, rig.faults))

    def refresh(store):
        """Asking searchd would make it open the store."""
        if rig.held:
            [job] = rig.searchd.post(rig.source, store=store)
        else:
            [job] = rig.lodeseek.json("refresh", rig.source, "--store", store, "--no-wait")["jobs"]
        return services.wait(job)

    for store in rig.trials():
        state = refresh(store)
        rig.disarm()
        if state == "failed" and rig.effect not in KILLS:
            assert rig.version(store) is OLD
            state = refresh(store)
        assert state == "done"
        rig.expect(store, NEW)
    # The importer may be merging.
    rig.check(NEW, tidy=False)
    if rig.effect in KILLS:
        assert all(len([*store.glob("bodies/*")]) == 1 for store in rig.stores.glob("s*"))


def test_a_held_change_is_kept_and_accepted_whenever_the_importer_dies(tmp_path):
    with Rig(tmp_path, Effect.KILL_AFTER, held=False) as rig:
        rig.source = rig.enter_context(Site()).put("/data.nt", NEW)
        rig.model.run("delete", SOURCE)
        load_text(rig.model, rig.source, document(600, "walrus"))
        services = rig.enter_context(Services(rig.lodeseek, rig.searchd, rig.faults))
        for store in rig.trials():
            [job] = rig.searchd.post(rig.source, store=store)
            assert services.wait(job) == "held"
            assert services.wait(rig.searchd.call("POST", f"/jobs/{job['id']}/accept")) == "done"
            rig.disarm()
            rig.expect(store, NEW)
            assert len([*(rig.stores / store).glob("bodies/*")]) == 1
        rig.check(NEW, tidy=False)


@pytest.mark.parametrize("way", ["url", "prefix", "graph"])
def test_a_killed_deletion_leaves_no_body_of_a_deleted_source(tmp_path, way):
    with Rig(tmp_path, Effect.KILL_AFTER, held=True) as rig:
        rig.source = rig.enter_context(Site()).put("/data.nt", OLD)
        rig.model.run("refresh", rig.source, "--allow", "127.0.0.0/8")
        services = rig.enter_context(Services(rig.lodeseek, rig.searchd, rig.faults))
        writer = rig.enter_context(Searchd(rig.lodeseek, rig.faults.environment))
        for store in rig.trials():
            if way == "graph":
                writer.write("DELETE", rig.source, store=store)
            else:
                asked = {"store": store, way: rig.source}
                [job] = rig.searchd.call("DELETE", "/sources", status=202, **asked)["jobs"]
                assert services.wait(job) == "done"
            rig.disarm()
            writer.revive()
            rig.expect(store, None, *([OLD] if way == "graph" else []))
            assert rig.version(store) or not any((rig.stores / store).glob("bodies/*"))
        rig.lodeseek.run("check")


def test_backup(rig):
    for store in rig.trials(copied=False, whole_folder=True):
        shutil.copytree(rig.model.data / "stores" / "default", rig.model.data / "stores" / store)
        done = rig.run(store, "backup", rig.lodeseek.data, lodeseek=rig.model)
        rig.seen.add(version := rig.version(store))
        assert version is OLD or done.returncode
        if not version:
            rig.model.run("backup", rig.lodeseek.data, "--store", store)
        rig.expect(store, OLD)
    rig.check(OLD, None)
    rig.model.run("check")


def test_drop(rig):
    for store in rig.trials(whole_folder=True):
        done = rig.run(store, "stores", "--drop", store)
        rig.expect(store, *([None, OLD] if done.returncode else [None]))
        if (rig.stores / ".transit").exists():
            rig.lodeseek.run("stores", "--drop", "absent", status=1)
            assert not (rig.stores / ".transit").exists()
    rig.check(OLD, None)


@pytest.mark.parametrize("rig", LONG_TRIALS, indirect=True)
def test_repair(rig):
    [ranks] = [path for path in segment_files(rig.model) if b"example" not in path.read_bytes()]
    ranks.unlink()
    # A damaged store has no version for a trial to read.
    rig.held, held = False, rig.held
    outcomes = set()
    for store in rig.trials(whole_folder=True):
        if held:
            rig.searchd.get("/search", q="walrus", store=store, status=500)
        done = rig.run(store, "repair")
        sound = rig.searchd.request("GET", f"/search?q=walrus&store={store}")[0] == 200
        outcomes.add(sound)
        assert sound or done.returncode
        if done.returncode or any(rig.stores.glob(".renewal*")):
            rig.lodeseek.run("repair", "--store", store)
        rig.expect(store, OLD)
    assert outcomes == {False, True}
    rig.check(OLD)


@contextmanager
def paused_export(lodeseek, lines):
    """Holds the store open without migrating it, since its output is more than a pipe holds."""
    with subprocess.Popen(lodeseek.command("export"), stdout=subprocess.PIPE, text=True) as export:
        first = export.stdout.readline()
        yield
        assert sorted((first + export.stdout.read()).splitlines()) == lines
    assert export.returncode == 0


@pytest.mark.parametrize("effect, held", LONG_TRIALS)
def test_migration(tmp_path, effect, held):
    archive = ROOT / "tests/formats/1.tar.zst"
    subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", tmp_path], check=True)
    model, faults = Lodeseek(tmp_path / "data"), Faults(tmp_path / "plan")
    shutil.rmtree(model.data / "stores" / "fetched")
    lines, seal = model.export(), document(1, "seal")
    expected = sorted(lines + exported("urn:next", seal))
    for number in itertools.count(1):
        copy = Lodeseek(shutil.copytree(model.data, tmp_path / f"copy{number}"))
        with paused_export(copy, lines) if held else nullcontext():
            faults.arm(effect, number, copy.data, "" if EVERY_FAULT else "/work-")
            done = faults.run(copy, "search", "edo")
            print(call := faults.disarm())
            refused = "cannot migrate" in done.stderr and done.returncode == 1
            assert "Tokyo" in done.stdout or (effect in KILLS or refused) and call, done.stderr
            load_text(copy, "urn:next", seal)
        assert (copy.data / "format").read_text() == "2 2\n"
        assert copy.export() == expected
        copy.run("check")
        shutil.rmtree(copy.data)
        if not call:
            break
    assert number > 10


def test_what_a_dead_writer_committed_is_seen_before_the_next_change(tmp_path):
    """Otherwise a deletion could miss a source that then appears."""
    with Rig(tmp_path, Effect.KILL_AFTER, held=True) as rig:
        for store in rig.trials():
            rig.run(store, "load", "-", "--source", SOURCE, stdin=NEW)
            rig.expect(store, rig.version(store))
        rig.check(OLD, NEW)
