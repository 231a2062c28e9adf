"""A task that trains on the driver, for as long as a test wants, on a disk or in a real bucket."""

import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import flap
from flap.store.live import claims, journal
from tests.s3_server import BUCKET, s3_server

PLUGIN = """
import logging, time
from pathlib import Path
from flap.plugins import Experiment, Job, Metric, Task, recipe
from flap.store.folders import SharedFolder

class TinyJob(Job):
    size: int = 1

@recipe()
def prepare(stage):
    (stage.out / "rows.json").write_text('[{"text": "xx"}]')

@recipe()
def train(stage, rows, size):
    scratch = SharedFolder(stage.scratch)
    if "checkpoint" in scratch.names():
        stage.note("went on")
    scratch.write("checkpoint", "half")
    stage.show_status("warmed up")
    logging.getLogger("flap.tiny").warning("a slower engine")
    step = 0
    while Path(f"HERE/hold-{size}").exists():
        step += 1
        stage.report(step, 100_000, {"loss": 2.5})
        time.sleep(0.02)
    if Path(f"HERE/fail-{size}").exists():
        raise ValueError("no more coffee")
    (stage.out / "model").mkdir(mode=0o700)
    (stage.out / "model/weights").touch(mode=0o600)
    (stage.out / "model/weights").write_text(str(size) * 10_000)
    (stage.out / "texts.txt").write_text("x" * size + "\\n")

def stages(job):
    experiment = Experiment()
    rows = experiment.graph.add("prepare", prepare) / "rows.json"
    trained = experiment.graph.add("train", train, rows=rows, size=job.size)
    experiment.outputs["model/tiny"] = trained / "model"
    experiment.examples["valid"], experiment.predictions["valid"] = rows, trained / "texts.txt"
    return experiment

EXACT = Metric("exact", count=lambda row, text: 100 * (text == row["text"]))
TINY = Task("tiny", TinyJob, stages, metrics=[EXACT])
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Tiny:
    """A run is named after its size, unless it is told otherwise."""

    def __init__(self, storage, pool):
        self.storage, self.pool, self.processes = storage, pool, []

    def run(self, size=1, name=None, **options):
        where = {"storage": self.storage, "name": name or f"r{size}"}
        return flap.run("tiny.yaml", {"size": size}, quiet=True, **where, **options)

    def start(self, size=1):
        """It trains until `release`."""
        Path(f"hold-{size}").touch()
        future = self.pool.submit(self.run, size)
        until(lambda: (future.done() and future.result()) or self.is_training(f"r{size}"))
        return future

    def start_process(self, size=1):
        Path(f"hold-{size}").touch()
        where = ["--storage", self.storage, "--name", f"r{size}"]
        command = [sys.executable, "-m", "flap", "run", "tiny.yaml", f"size={size}", *where]
        self.processes.append(process := subprocess.Popen(command, stderr=subprocess.PIPE))
        until(lambda: process.poll() is not None or self.is_training(f"r{size}"))
        assert process.poll() is None, process.stderr.read()
        return process

    def release(self, size=1):
        Path(f"hold-{size}").unlink()

    def fail(self, size=1, name=None):
        Path(f"fail-{size}").touch()
        with pytest.raises(flap.StageError, match="coffee"):
            self.run(size, name)
        Path(f"fail-{size}").unlink()

    def status(self, name="r1"):
        return next((s for s in flap.status(storage=self.storage) if s.name == name), None)

    def is_training(self, name):
        found = self.status(name)
        return found and found.is_live and any(step.seconds_left for step in found.stages)


@pytest.fixture
def tiny(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(claims, "SECONDS_BETWEEN_LOOKS", 0.1)
    monkeypatch.setattr(journal, "_SECONDS_BETWEEN_SAVES", 0)
    Path("tiny.py").write_text(PLUGIN.replace("HERE", str(tmp_path)))
    Path("tiny.yaml").write_text("plugins: [tiny.py]\ntask: tiny\n")
    is_remote = getattr(request, "param", None) == "bucket"
    with ThreadPoolExecutor() as pool:
        yield (made := Tiny(request.getfixturevalue("uri") if is_remote else "runs", pool))
        for hold in tmp_path.glob("hold-*"):
            hold.unlink()
        for process in made.processes:
            process.kill()
            process.wait()
            process.stderr.close()


everywhere = pytest.mark.parametrize("tiny", ["disk", "bucket"], indirect=True)
in_a_bucket = pytest.mark.parametrize("tiny", ["bucket"], indirect=True)


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture
def server(s3_environment, monkeypatch):
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def uri(server):
    return f"s3://{BUCKET}/{uuid.uuid4().hex}/my runs"
