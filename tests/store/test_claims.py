"""One driver a name, and a rerun that repairs whatever happened to its folder."""

import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import psutil
import pytest

import flap
from flap.store import mirror, runs
from flap.store.files import folder_digests
from flap.store.live import claims
from tests.released.test_storage import ARCHIVE
from tests.store.conftest import everywhere, until

pytestmark = pytest.mark.slow


@everywhere
def test_a_second_run_or_sweep_of_one_name_is_refused_and_harms_nothing(tiny, cli):
    first = tiny.start()
    Path("space.yaml").write_text("job: tiny.yaml\nmetric: exact\nsearch: {size: {grid: [2, 3]}}\n")
    for command in ("run", "tiny.yaml", "size=2"), ("sweep", "space.yaml"):
        refused = cli(*command, "--name", "r1", "--storage", tiny.storage, status=2)
        assert f"r1 is being run by process {os.getpid()}" in refused.err
    assert tiny.status().state == "running"
    tiny.release()
    assert (runs.model_folder(first.result().location) / "tiny/weights").read_text()[0] == "1"
    assert tiny.run(2, "r1").metrics == {"valid": {"exact": 100}}


@everywhere
def test_of_many_that_claim_at_once_exactly_one_holds(tiny):
    storage, together = mirror.locate(tiny.storage), threading.Barrier(4)

    def take(claim):
        together.wait()
        return claim.take(print)

    for name in "abc":
        rivals = [claims.Claim(storage, name) for _ in range(4)]
        assert list(tiny.pool.map(take, rivals)).count(None) == 1
        assert len(claims.holders(storage, name)) == 1


@everywhere
def test_a_holder_elsewhere_is_watched_until_it_renews_or_expires(tiny, monkeypatch):
    monkeypatch.setattr(claims, "_machine", lambda: None)
    storage, waits = mirror.locate(tiny.storage), []
    first, second = claims.Claim(storage, "a"), claims.Claim(storage, "a")
    assert first.take(waits.append) is None
    with claims.repeating(first.renew):
        assert second.take(waits.append).path == first.path
    monkeypatch.setattr(claims, "SECONDS_TO_EXPIRE", 2)
    assert second.take(waits.append) is None and waits
    assert not first.renew() and first.taken_by.path == second.path
    assert [holder.path for holder in claims.holders(storage, "a", now=1)] == [second.path]


HOLD_IN_A_LATER_THREAD = """
import ctypes, pathlib, sys, threading
from flap.store.live.claims import Claim
Claim(pathlib.Path(sys.argv[1]), "a").take(print)
threading.Thread(target=sys.stdin.read).start()
ctypes.CDLL(None).pthread_exit(0)
"""


def test_a_holder_lives_until_its_last_thread_lets_go_of_its_locks(tmp_path):
    command = [sys.executable, "-c", HOLD_IN_A_LATER_THREAD, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as holder:
        until(lambda: psutil.Process(holder.pid).status() == psutil.STATUS_ZOMBIE)
        assert len(claims.holders(tmp_path, "a")) == 1
        holder.kill()
        until(lambda: not claims.holders(tmp_path, "a"))


def test_a_driver_that_was_taken_over_stops_and_leaves_the_folder_alone(tiny, monkeypatch):
    first = tiny.start()
    storage = mirror.locate("runs")
    [held] = claims.holders(storage, "r1")
    rival = claims.Claim(storage, "r1")
    rival._write()
    held.path.unlink()
    monkeypatch.setattr(claims, "SECONDS_BETWEEN_RENEWALS", 0)
    until(lambda: first.done() or held.path.unlink(missing_ok=True))
    with pytest.raises(flap.InputError, match="took it over"):
        first.result()
    assert json.loads(Path("runs/r1/.flap/status.json").read_text())["state"] == "running"


def garble(path):
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            file.write_bytes(b"\xff\0" * 50)


def swap_kind(path):
    was_folder = path.is_dir()
    mirror.remove(path)
    path.touch() if was_folder else (path / "inside").mkdir(parents=True)


def results(folder):
    digests = folder_digests(folder)
    return {
        name: digests[name] for name in runs.Run(folder).manifest["files"] if name != runs.REPORT
    }


def test_a_rerun_repairs_any_damage(tiny):
    folder = tiny.run().folder
    whole, chance = results(folder), random.Random(0)
    names = [*sorted(path.name for path in folder.iterdir()), runs.LOG, runs.TENSORBOARD, ".draft"]
    harms = [garble, swap_kind, mirror.remove]
    cases = [[(name, harm)] for name in names for harm in harms]
    cases += [[(name, chance.choice(harms)) for name in chance.sample(names, 5)] for _ in range(8)]
    (folder / "notes.txt").write_text("mine")
    for case in cases:
        for name, harm in case:
            harm(folder / name)
        assert results(tiny.run().folder) == whole, case
        assert tiny.status().state == "finished" and (folder / runs.REPORT).is_file(), case
    assert (folder / "notes.txt").read_text() == "mine"


@everywhere
@pytest.mark.parametrize("change", [{"files": {}}, {"files": []}, {"stages": 3}, {"format": None}])
def test_a_rerun_repairs_an_emptied_folder_whose_manifest_still_parses(tiny, change):
    run = tiny.run()
    whole = results(run.folder)
    mirror.save_json(run.folder / runs.MANIFEST, run.manifest | change)
    if "files" in change:
        mirror.remove(run.folder / "model")
    assert results(tiny.run().folder) == whole and "train" in run.manifest["stages"]


@pytest.mark.parametrize("harm", [garble, swap_kind, mirror.remove])
def test_a_rerun_repairs_the_first_releases_run_and_sweep(tiny, harm):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(filter="data")
    harm(Path("runs/sweep/sweep.json"))
    harm(Path("runs/sweep-best/manifest.json"))
    assert flap.sweep("sweep.yaml", quiet=True).best.number == 1
    assert [tiny.status(name).state for name in ("sweep", "sweep-best")] == ["finished"] * 2


@pytest.mark.parametrize("names", [["manifest.json"], ["job.yaml", "metrics.json", "ray.log"]])
def test_a_folder_that_only_looks_like_a_run_is_not_repaired(tiny, names):
    Path("runs/r1").mkdir(parents=True)
    for name in names:
        Path("runs/r1", name).write_text("{}")
    with pytest.raises(flap.InputError, match="is in the way"):
        tiny.run()
    assert set(folder_digests(Path("runs"))) == {f"r1/{name}" for name in names}


def test_a_run_whose_folder_is_deleted_under_it_still_finishes(tiny):
    running = tiny.start()
    shutil.rmtree("runs/r1", ignore_errors=True)
    tiny.release()
    assert running.result().metrics and tiny.status().state == "finished"
