"""`flap cache` and `flap cache prune`."""

import json
import os
import tarfile
from pathlib import Path

import pytest

import flap
from flap.store import mirror, runs
from flap.store.cache import find_slot
from flap.store.conversions import converted_model
from flap.store.files import folder_digests
from flap.store.folders import SharedFolder
from flap.store.live import claims
from flap.store.space.needs import PRUNING
from tests.released.test_storage import ARCHIVE
from tests.store.conftest import everywhere, in_a_bucket, until

slow = pytest.mark.slow


def remade(run):
    return {name for name, stage in run.manifest["stages"].items() if not stage["cached"]}


def kinds(usages):
    return {(each.kind, each.name) for each in usages if each.kind != "copies"}


def slot_of(run, stage="train"):
    return run.folder.parent / ".stages" / stage / run.manifest["stages"][stage]["key"]


def stored_files(storage, only_here):
    """Without measured speeds, which are kept, and which only a slow machine records here."""
    names = mirror.stamps(storage, only_here=only_here)
    return [name for name in names if not name.startswith(".speeds/")]


def delete(tiny, name):
    mirror.remove(mirror.locate(tiny.storage) / name)


@slow
@everywhere
def test_only_what_nothing_needs_goes_even_beside_a_running_job(tiny, cli):
    tiny.run(1), tiny.run(2), tiny.fail(3), tiny.fail(4)
    running = tiny.start(5)
    delete(tiny, "r2"), delete(tiny, "r4")
    usage = {(u.kind, u.name, u.used_by): u.bytes for u in flap.cache_usage(tiny.storage)}
    assert usage["stage", "train", ("r1",)] > 10_000 < usage["stage", "train", ()]
    assert usage["checkpoints", "train", ("r3",)] == usage["checkpoints", "train", ()] == 4
    assert ("stage", "prepare", ("r1", "r3", "r5")) in usage and usage["run", "r1", ()] > 10_000
    assert "used by r1, r3, r5" in cli("cache", "--storage", tiny.storage).out

    planned = flap.prune_cache(tiny.storage, dry_run=True)
    assert kinds(planned) == {
        ("checkpoints", "train"),
        ("stage", "train"),
        ("stage", "metric-exact"),
    }
    printed = cli("cache", "prune", "--storage", tiny.storage, "--json").out
    assert [row["bytes"] for row in map(json.loads, printed.splitlines())] == [
        each.bytes for each in planned
    ]
    assert flap.prune_cache(tiny.storage) == []

    tiny.release(5)
    assert running.result().metrics
    assert remade(tiny.run(1, "again")) == set()
    assert "train" in remade(tiny.run(2))
    assert "went on" in tiny.run(3).report.read_text()
    assert "went on" not in tiny.run(4).report.read_text()


@slow
def test_a_job_waits_for_a_pruning_before_it_trusts_a_stage(tiny, caplog):
    running = tiny.start()
    pruning = claims.Claim(mirror.locate("runs"), PRUNING)
    assert pruning.take(print) is None
    with pytest.raises(flap.InputError, match="already being pruned"):
        flap.prune_cache()
    tiny.release()
    until(lambda: "Waiting for `flap cache prune`" in caplog.text)
    assert not running.done() and not Path("runs/.stages/metric-exact").exists()
    pruning.release()
    assert running.result().metrics and Path("runs/.stages/metric-exact").exists()


@slow
def test_a_failed_rerun_keeps_both_its_checkpoint_and_the_earlier_results(tiny):
    tiny.run(1, "a"), tiny.fail(2, "a")
    assert flap.prune_cache() == []
    tiny.run(3, "a")
    assert {("checkpoints", "train"), ("stage", "train")} <= kinds(flap.prune_cache())
    assert len(list(Path("runs/.stages/train").iterdir())) == 1


@slow
def test_of_a_forced_stage_only_the_last_attempt_stays(tiny):
    tiny.run()
    slot = slot_of(tiny.run(force=["train"]))
    assert kinds(flap.prune_cache()) == {("stage", "train")}
    assert len(list(slot.glob("attempt-*"))) == 1 and remade(tiny.run(name="again")) == set()


@slow
@everywhere
def test_no_file_that_flap_did_not_make_is_removed(tiny):
    slot = slot_of(tiny.run())
    [attempt], storage = slot.glob("attempt-*"), slot.parents[2]
    folders = [storage, storage / "mine", *slot.parents[:2], slot, attempt, slot.parent / "kept"]
    for folder in folders:
        SharedFolder(folder).write("precious", "x")
    delete(tiny, "r1")
    assert flap.prune_cache(tiny.storage) and not flap.prune_cache(tiny.storage)
    for only_here in False, True:
        left = {storage / name for name in stored_files(storage, only_here)}
        assert left == {slot / "manifest.json", *(folder / "precious" for folder in folders)}


@slow
@in_a_bucket
def test_a_buckets_local_copies_go(tiny):
    kept, gone = tiny.run(1), tiny.run(2)
    (gone.folder / "predictions/notes.txt").write_text("mine")
    mirror.remote_of(gone.folder).delete()
    assert ("copies", tiny.storage) in {(u.kind, u.name) for u in flap.cache_usage("runs")}
    flap.prune_cache(tiny.storage)
    here = stored_files(kept.folder.parent, only_here=True)
    assert {name for name in here if not name.startswith("r1/")} == {"r2/predictions/notes.txt"}
    assert remade(tiny.run(1, "again")) == set()


@pytest.fixture
def released(tiny):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(filter="data")


def test_the_first_releases_runs_and_sweeps_keep_their_stages(tiny, released):
    before = folder_digests(Path("runs"))
    assert flap.prune_cache() == [] and folder_digests(Path("runs")) == before
    for name in "ranker", "sweep-best", "summaries":
        delete(tiny, name)
    assert ("stage", "finetune") in kinds(flap.prune_cache())
    assert len(list(Path("runs/.stages/ranker").iterdir())) == 2  # The sweep's trials.
    for name in "selector", "sft", "sweep":
        delete(tiny, name)
    flap.prune_cache()
    assert folder_digests(Path("runs")) == {}


@pytest.mark.parametrize("file", ["begun/ray.log", "sft/ray.log", "sft/manifest.json"])
def test_a_run_whose_needs_are_unknown_keeps_every_stage(tiny, released, file, cli):
    delete(tiny, "summaries")
    SharedFolder(Path("runs")).write(file, "{")
    printed = cli("cache", "prune")
    assert f"which ones {Path(file).parent} may need" in printed.err
    assert printed.out == "Removed: 0 bytes\n"


@slow
def test_what_the_first_release_began_is_kept_until_it_is_finished(tiny):
    SharedFolder(find_slot(Path("runs"), "old", 1, {}).scratch).write("checkpoint", "x")
    SharedFolder(Path("runs/r1")).write(runs.LOG, "begun")
    tiny.fail()
    assert flap.prune_cache() == []
    tiny.run()
    assert kinds(flap.prune_cache()) == {("checkpoints", "old")}


def test_a_stage_that_the_first_release_is_making_stays(tiny):
    slot = find_slot(Path("runs").resolve(), "old", 1, {})
    with slot.turn(print):
        (slot.new_attempt() / "half").write_text("x")
        assert flap.prune_cache() == []
    assert kinds(flap.prune_cache()) == {("stage", "old")} and not slot.folder.exists()


def test_a_converted_model_goes_once_it_is_idle_and_a_data_set_stays(tiny):
    def convert(key):
        return converted_model(key * 20, lambda folder: (folder / "model.bin").write_text("x"))

    for folder in convert("a"), convert("b"):
        os.utime(folder, (1, 1))
    used = convert("a")
    SharedFolder(Path("cache/flap/data/rotowire")).write("train.json", "[]")
    assert [each.kind for each in flap.prune_cache()] == ["converted"]
    assert list(used.parent.glob("*/")) == [used] and not Path("runs").exists()
    assert [each.kind for each in flap.cache_usage()] == ["converted", "data"]
