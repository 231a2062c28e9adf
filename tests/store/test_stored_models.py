"""Stored models are checked when they are loaded, and stored files follow the umask."""

import os
import re
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import flap
from flap.store import mirror, runs
from flap.store.checksums import CHECKSUMS
from flap.store.conversions import converted_model
from tests.released.test_storage import ARCHIVE, GAMES
from tests.store.conftest import in_a_bucket

slow = pytest.mark.slow
ARTICLES = "runs/ranker/predictions/test.articles.json"


@contextmanager
def overwritten(path):
    whole = path.read_bytes()
    start = len(whole) // 2
    path.write_bytes((whole[:start] + bytes(4096) + whole[start + 4096 :])[: len(whole)])
    yield
    path.write_bytes(whole)


@slow
@pytest.mark.parametrize(
    ("command", "run", "argument"),
    [
        ("summarize", "summaries", GAMES),
        ("plan", "summaries", GAMES),
        ("select", "selector", GAMES),
        ("fill", "ranker", ARTICLES),
        ("headline", "sft", ARTICLES),
        ("export", "sft", "exported"),
    ],
)
def test_every_command_names_any_damaged_file(command, run, argument, tiny, cli):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(filter="data")
    files = [path for path in Path("runs", run, "model").rglob("*") if path.is_file()]
    assert files
    for file in files:
        with overwritten(file):
            for given in f"runs/{run}", f"runs/{run}/model":
                assert f"{file}: damaged" in cli(command, given, argument, status=2).err


@slow
def test_a_new_tasks_model_is_checked_wherever_it_is_copied(tiny):
    run = tiny.run().folder
    moved = shutil.copytree(run / "model", Path("moved").resolve())
    for given, model in (run, run / "model"), (moved, moved):
        assert runs.model_folder(given) == model
        for file in model / "tiny/weights", model / CHECKSUMS:
            with overwritten(file), pytest.raises(flap.InputError, match=re.escape(str(file))):
                runs.model_folder(given)
    (moved / "tiny/weights").unlink()
    with pytest.raises(flap.InputError, match="weights: missing"):
        runs.model_folder(moved)
    (moved / CHECKSUMS).unlink()
    assert runs.model_folder(moved) == moved


@slow
@in_a_bucket
def test_a_bad_copy_is_fetched_again_and_a_bad_object_is_named(tiny):
    run = tiny.run()
    weights = run.folder / "model/tiny/weights"
    written = weights.stat().st_mtime
    with overwritten(weights):
        os.utime(weights, (written, written))
        assert "\0" not in (runs.model_folder(run.location) / "tiny/weights").read_text()
    with overwritten(weights):
        mirror.push(weights)
    with pytest.raises(flap.InputError, match=r"^s3://.*/model/tiny/weights: damaged"):
        runs.model_folder(run.location)


def test_a_damaged_conversion_is_named_and_made_again(tiny, caplog):
    made = []

    def convert(folder):
        made.append((folder / "model.bin").write_text("1" * 10_000))

    file = converted_model("key", convert) / "model.bin"
    assert converted_model("key", convert) == file.parent and len(made) == 1
    with overwritten(file):
        converted_model("key", convert)
        assert file.read_text() == "1" * 10_000 and f"{file} is damaged" in caplog.text


@slow
@pytest.mark.parametrize("mask", [0o002, 0o027, 0o077])
def test_all_that_is_stored_follows_the_umask(tiny, mask):
    import numpy as np
    from safetensors.numpy import save_file

    from flap.store.checkpoints import seal

    def save(folder):
        save_file({"weight": np.ones(2)}, folder / "model.safetensors")

    before = os.umask(mask)
    try:
        tiny.run(), tiny.fail(2)
        converted_model("key", save)
        (checkpoint := Path("runs/scratch/checkpoint-1")).mkdir(0o700, parents=True)
        save(checkpoint)
        seal(checkpoint, {})
    finally:
        os.umask(before)
    stored = [*Path("runs").rglob("*"), *Path("cache/flap").rglob("*")]
    assert sum(path.name in ("weights", "model.safetensors") for path in stored) == 4
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in stored}
    assert modes == {(True, 0o777 & ~mask), (False, 0o666 & ~mask)}
