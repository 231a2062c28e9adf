"""A plug-in whose one stage runs on workers, and ends only as its `way` says."""

import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from flap.plugins import Experiment, Job, Metric, Settings, Task, recipe


class Data(Settings):
    path: str


class CountingJob(Job):
    data: Data
    way: str = "once"
    marks: str = "."


def train(worker, marks):
    """Counts for ever, unless it has a checkpoint to go on from."""
    from flap.store.checkpoints import CheckpointTimer, find_checkpoint, seal

    stage = worker.stage
    if find_checkpoint(stage.scratch, {}, stage.show_status):
        return
    timer = CheckpointTimer(stage.resources.checkpoint_seconds)
    for step in range(1, 10**6):
        stage.report(step, 10**6, {"loss": 1 / step})
        Path(marks, "working").touch()
        time.sleep(0.05)
        if timer.is_due():
            (stage.scratch / f"checkpoint-{step}").mkdir(parents=True)
            seal(stage.scratch / f"checkpoint-{step}", {})
            timer.restart()


def work(way, marks):
    with suppress(ImportError):  # As libraries try theirs.
        import_module("h2")
    Path(marks, "working").touch()
    while way == "for ever":
        time.sleep(0.05)


@recipe()
def begin(stage):
    with suppress(ImportError):
        import_module("h2")


@recipe(needs="cpus")
def count(stage, after, rows, way, marks, seed):
    if way == "train":
        from flap.runtime.training import train_on_workers

        train_on_workers(lambda worker: train(worker, marks), stage)
    else:
        from flap.runtime.sharding import map_batches

        map_batches(lambda *_: lambda _: work(way, marks), [1], stage)
    (stage.out / "texts.txt").write_text("one\n")


def stages(job):
    experiment = Experiment()
    rows = experiment.add_files(job.data.path, "valid.json", "test.json")
    after = experiment.graph.add("begin", begin)
    given = {"rows": rows["valid"], "way": job.way, "marks": job.marks, "seed": job.seed}
    texts = experiment.graph.add("count", count, after=after, **given) / "texts.txt"
    experiment.predictions.update(valid=texts, test=texts)
    return experiment


EXACT = Metric("exact", count=lambda row, text: 100 * (text == row["text"]))
COUNTING = Task("counting", CountingJob, stages, metrics=[EXACT])
