"""`flap status`, `logs` and `stop`."""

import json
import os
import tarfile
import time
from pathlib import Path

import pytest

import flap
from flap.pipelines.attending import RecordedProgress, attended
from flap.runtime.cluster import connect
from flap.store import runs
from flap.store.folders import SharedFolder
from flap.store.live import claims
from tests.released.test_storage import ARCHIVE, RUNS
from tests.store.conftest import everywhere, in_a_bucket, until

slow = pytest.mark.slow


@slow
@everywhere
def test_a_run_is_watched_stopped_and_resumed(tiny, cli):
    running = tiny.start()
    location = f"{tiny.storage}/r1"
    shown = json.loads(cli("status", location, "--json").out)
    [step] = shown["stages"]
    assert (shown["state"], step["stage"], step["loss"]) == ("running", "train", 2.5)
    assert 0 < step["step"] < step["steps"] and step["seconds_left"] > 1000
    assert abs(shown["last_seen"] - time.time()) < claims.SECONDS_TO_EXPIRE
    assert "/100000  loss 2.50  " in cli("status", "r1", "--storage", tiny.storage).out

    followed = flap.logs(location, follow=True)
    assert "The run begins" in next(followed)
    stopped = cli("stop", location)
    assert "stopped" in stopped.out and "run the command that started it again" in stopped.err
    with pytest.raises(flap.StoppedError):
        running.result()
    lines = [" ".join(line.split()[2:]) for line in followed]
    assert lines[-4:] == [
        "train warmed up",
        "a slower engine",
        "It was asked to stop.",
        "It has stopped.",
    ]
    assert "was not running" in cli("stop", location).err

    tiny.release()
    assert "went on" in tiny.run().report.read_text()
    assert (tiny.status().state, tiny.status().stages) == ("finished", ())


@slow
def test_a_stopped_command_ends_with_one_line(tiny):
    process = tiny.start_process()
    assert flap.stop("runs/r1").state == "stopped"
    *_, last = printed = process.communicate()[1].decode().splitlines()
    assert process.returncode == 1 and "Traceback" not in "".join(printed)
    assert last.endswith("r1 was stopped on request. Run the same command again to go on.")


@slow
@everywhere
def test_a_killed_driver_shows_as_such_and_blocks_no_rerun(tiny):
    process = tiny.start_process()
    process.kill()
    killed = until(lambda: (found := tiny.status()).state != "running" and found)
    assert (killed.state, killed.stages[0].stage) == ("killed", "train")
    assert killed.stages[0].seconds_left is None and killed.last_seen
    tiny.release()
    assert "went on" in tiny.run().report.read_text()
    assert not [line for line in flap.logs("r1", storage=tiny.storage) if "waiting" in line]


@slow
def test_from_another_machine_a_silent_driver_is_killed(tiny, monkeypatch):
    tiny.start()
    monkeypatch.setattr(claims, "_machine", lambda: None)
    assert tiny.status().state == "running"
    monkeypatch.setattr(claims.Claim, "renew", lambda *_, **__: True)
    [holder] = claims.holders(Path("runs"), "r1")
    until(lambda: os.utime(holder.path, (1, 1)) or tiny.status().state == "killed")


@slow
@everywhere
def test_a_failure_is_listed_with_its_reason_on_any_machine(tiny, cli, monkeypatch):
    tiny.fail()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("elsewhere").resolve()))
    for command, state in ("status", "failed"), ("runs", "unfinished"):
        printed = cli(command, "--storage", tiny.storage).out
        assert state in printed and "the stage train failed: no more coffee" in printed
    printed = cli("logs", f"{tiny.storage}/r1", "--follow").out
    assert "ray | ValueError: no more coffee" in printed and "It has failed: the stage" in printed
    tiny.run()
    assert cli("logs", f"{tiny.storage}/r1").out.count("The run begins") == 2


@slow
@in_a_bucket
def test_reading_a_log_leaves_the_copy_that_its_driver_writes(tiny):
    tiny.start()
    folder = tiny.status().folder
    SharedFolder(folder).write(runs.LOG, "sent\n")
    (folder / runs.LOG).write_text("sent\nnot yet\n")
    assert "ray | sent" in flap.logs(f"{tiny.storage}/r1")
    assert (folder / runs.LOG).read_text() == "sent\nnot yet\n"


@pytest.mark.parametrize(
    ("error", "state", "reason"),
    [
        (KeyboardInterrupt(), "stopped", "it was interrupted, by Ctrl-C or a signal"),
        (flap.InputError("no GPU\n  on node 2 \udcff"), "failed", "no GPU on node 2 ?"),
        (KeyError("x"), "failed", "KeyError: 'x'"),
    ],
)
def test_every_end_is_recorded_and_a_lost_loss_stays_json(error, state, reason, tmp_path, cli):
    with pytest.raises(type(error)), attended(tmp_path / "a", "sweep", print) as journal:
        progress = RecordedProgress(True, journal)
        progress.start("train")
        progress.advance("train", 1, 2, {"loss": float("nan")})
        raise error
    shown = json.loads(cli("status", "--storage", tmp_path, "--json").out)
    assert (shown["kind"], shown["state"], shown["reason"]) == ("sweep", state, reason)
    assert shown["stages"][0]["loss"] == "nan" and flap.list_runs(tmp_path) == []
    assert "train 1/2  loss nan" in cli("status", tmp_path / "a").out


def test_the_first_releases_runs_show(tiny, cli):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(filter="data")
    SharedFolder(Path("runs/begun")).write(runs.LOG, "hello")
    Path("runs/notes").mkdir()
    Path("runs/sft/metrics.json").write_text("{}")
    states = {each.name: (each.kind, each.state) for each in flap.status()}
    assert states == dict.fromkeys(RUNS, ("run", "finished")) | {
        "sweep": ("sweep", "finished"),
        "begun": ("run", "unfinished"),
        "sft": ("run", "unreadable"),
    }
    assert len(cli("status").out.splitlines()) == len(states)
    assert cli("logs", "begun").out == "ray | hello\n"
    assert "can't be asked to stop" in cli("stop", "runs/begun", status=2).err
    for command in "status", "logs", "stop":
        assert "no run or sweep is there" in cli(command, "runs/notes", status=2).err


@pytest.fixture
def one_ray(tiny):
    with connect("local", Path("ray.log")):
        yield


@slow
def test_a_sweep_stops_mid_trial_keeps_its_checkpoint_and_goes_on(tiny, one_ray):
    Path("space.yaml").write_text(
        "job: tiny.yaml\nmetric: exact\nconcurrency: 1\nsearch: {size: {grid: [1, 2, 3]}}\n"
    )
    Path("hold-2").touch()

    def stop_it():
        try:
            until(lambda: tiny.is_training("space"))
            with pytest.raises(flap.InputError, match="is being run by"):
                flap.sweep("space.yaml", quiet=True)
            assert flap.prune_cache() == []
            return flap.stop("space")
        finally:
            tiny.release(2)

    stopper = tiny.pool.submit(stop_it)
    with pytest.raises(flap.StoppedError, match="space was stopped"):
        flap.sweep("space.yaml", quiet=True)
    stopped = stopper.result()
    assert (stopped.kind, stopped.state) == ("sweep", "stopped")
    assert [step.stage for step in stopped.stages] == ["trial 2 train"]
    assert flap.plan_sweep("space.yaml").due == [2, 3] and flap.prune_cache() == []

    done = flap.sweep("space.yaml", quiet=True)
    assert [trial.state for trial in done.trials] == ["finished"] * 3
    assert done.best.number == 2 and "went on" in done.run.report.read_text()
    assert {each.state for each in flap.status()} == {"finished"} and flap.prune_cache() == []


@slow
def test_stopping_a_sweep_stops_its_winners_run(tiny):
    def sweep():
        with attended(Path("runs/space").resolve(), "sweep", print):
            tiny.run(name="space-best")

    Path("hold-1").touch()
    running = tiny.pool.submit(sweep)
    until(lambda: tiny.is_training("space-best"))
    assert flap.stop("space").state == tiny.status("space-best").state == "stopped"
    with pytest.raises(flap.StoppedError, match="space was stopped"):
        running.result()
