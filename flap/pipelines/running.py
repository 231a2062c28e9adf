"""Planning a job, running it, and writing its run's folder."""

import os
import platform
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from flap.arguments import Overrides, override_list
from flap.config.jobs import find_job, job_yaml, suggest
from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.attending import RecordedProgress, attended
from flap.pipelines.catalog import experiment_of
from flap.pipelines.curves import write_missing_boards
from flap.pipelines.estimates import Estimate, disk_needed, estimate
from flap.pipelines.estimates.forecasts import Forecast, forecasting
from flap.pipelines.estimates.speeds import SpeedRecorder
from flap.pipelines.executor import Executor
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import cached_results
from flap.pipelines.jobs import load_job
from flap.pipelines.public_data import public_data, with_public_data
from flap.pipelines.registry.lookup import added, task_of
from flap.pipelines.registry.records import Entry
from flap.pipelines.tracking import Tracking
from flap.report.content import StageTime
from flap.report.page import write_report
from flap.runtime.placement import Machine
from flap.runtime.versions import code_digest, versions
from flap.store import runs
from flap.store.cache import Result
from flap.store.datasets import fetch
from flap.store.files import file_digest, json_digest, read_json, write_json
from flap.store.locations import absolute


@dataclass(frozen=True)
class Plan:
    job: Job
    folder: Path
    cached: dict[str, bool]
    """For each stage, in order, whether a run would skip it."""
    missing: str | None = None
    """Why the job can't be run yet."""
    notices: Sequence[str] = ()
    """What was assumed, and which settings won't apply."""

    def estimates(self) -> list[Estimate]:
        """Steps, memory and disk for each training stage that is to run."""
        found = estimate(with_public_data(self.job))
        return [each for each in found if not self.cached.get(each.stage)]

    def forecast(self) -> Forecast:
        """Those estimates, and the hours. Data or a model that can't be used is an `InputError`."""
        job = with_public_data(self.job)
        to_run = [stage for stage, cached in self.cached.items() if not cached]
        with forecasting(job, self.folder.parent) as forecaster:
            return forecaster.of(job, experiment_of(job).graph, to_run)


def plan(
    job: str | Path,
    overrides: Overrides = (),
    *,
    data: str | Path | None = None,
    storage: str | Path = "runs",
    name: str | None = None,
    force: Collection[str] = (),
) -> Plan:
    """Say what `run` would do. It needs no Ray and downloads nothing.

    Args:
        job: A shipped job's name, or a job file.
        overrides: Settings to change, as `["a.b=1"]` or `{"a.b": 1}`.
        data: The data's file, folder or URI, in place of the job's own.
        storage: The folder or URI that holds runs and the stage cache.
        name: The folder's name in `storage`. Default: that of the job or space.
        force: Stages to run again even if they are cached.

    Returns:
        The resolved `job`, its `folder`, which stages are `cached`, and `estimates()`. Its
        `forecast()` also checks the data and the models, and gives the hours.
    """
    settings, folder = _resolve(job, overrides, data, storage, name)
    experiment = _experiment(with_public_data(settings), force)
    done = cached_results(experiment.graph, folder.parent, force)
    cached = {node.name: node.name in done for node in experiment.graph.nodes}
    missing = None if public_data(settings) else experiment.missing
    return Plan(settings, folder, cached, missing, experiment.notices)


def run(
    job: str | Path,
    overrides: Overrides = (),
    *,
    data: str | Path | None = None,
    storage: str | Path = "runs",
    name: str | None = None,
    force: Collection[str] = (),
    address: str | None = None,
    quiet: bool = False,
    mlflow: str | None = None,
    wandb: str | None = None,
) -> runs.Run:
    """Run a job. Ray starts only if a stage that isn't cached needs it.

    Args:
        job: A shipped job's name, or a job file.
        overrides: Settings to change, as `["a.b=1"]` or `{"a.b": 1}`.
        data: The data's file, folder or URI, in place of the job's own.
        storage: The folder or URI that holds runs and the stage cache.
        name: The folder's name in `storage`. Default: that of the job or space.
        force: Stages to run again even if they are cached.
        address: A Ray cluster's. Default: `RAY_ADDRESS`, else an embedded Ray.
        quiet: Show no progress.
        mlflow: The URI of an MLflow server to log to.
        wandb: The Weights & Biases project to log to.

    Returns:
        The finished run, with its `folder`, `metrics` and `report`.
    """
    settings, folder = _resolve(job, overrides, data, storage, name)
    with RecordedProgress(quiet) as progress, ExitStack() as stack:
        task_of(settings).prepare(settings)
        experiment = _experiment(settings, force)
        if public := public_data(settings):
            fetch(public, say=lambda text: progress.say("data", text))
            settings = with_public_data(settings)
            experiment = _experiment(settings, force)
        if experiment.missing:
            raise InputError(experiment.missing)
        executor = Executor(folder.parent, folder, settings.resources, progress, address, force)
        if settings.resources.gpus:
            executor.disk_bytes = lambda: disk_needed(estimate(settings))
        trackers = Tracking(mlflow, wandb).begin(
            stack, folder.name, settings.model_dump(mode="json")
        )
        speeds = SpeedRecorder()
        executor.on_points = _to_each([speeds.add, *(tracker.add for tracker in trackers)])
        journal = progress.journal = stack.enter_context(attended(folder, "run", progress.say))
        executor.stopping = journal.stopping
        results = executor.run(experiment.graph)
        stages = {stage: [each.key, each.digest()] for stage, each in results.items()}
        fingerprint = json_digest([job_yaml(settings), stages, versions()])
        journal.check_claim()
        if not runs.is_current(folder, fingerprint):
            with progress.waiting("report"):
                _write_run(folder, settings, experiment, results, fingerprint, executor.machines)
        speeds.save(folder, settings, experiment, results, executor.machines)
        for tracker in trackers:
            tracker.add_run(runs.Run(folder), results)
    return runs.Run(folder)


def _to_each(listeners: Sequence[Callable[..., None]]) -> Callable[..., None]:
    def tell(*news: object) -> None:
        for listener in listeners:
            listener(*news)

    return tell


def _resolve(
    job: str | Path,
    overrides: Overrides,
    data: str | Path | None,
    storage: str | Path,
    name: str | None,
) -> tuple[Job, Path]:
    settings = load_job(str(job), override_list(overrides), absolute(data) if data else None)
    return settings, runs.run_folder(runs.storage_folder(storage), name or find_job(str(job)).stem)


def _experiment(job: Job, force: Collection[str]) -> Experiment:
    experiment = experiment_of(job)
    check_force(force, [node.name for node in experiment.graph.nodes], "job")
    return experiment


def check_force(force: Collection[str], stages: Sequence[str], kind: str) -> None:
    for stage in force:
        if stage not in stages:
            raise InputError(
                f"--force {stage}: no such stage.{suggest(stage, stages)}"
                f" This {kind} has {', '.join(stages)}."
            )


def _write_run(
    folder: Path,
    job: Job,
    experiment: Experiment,
    results: Mapping[str, Result],
    fingerprint: str,
    machines: Sequence[Machine],
) -> None:
    draft = runs.new_draft(folder)
    for name, part in experiment.outputs.items():
        source = part.locate(results)
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, draft / name)
    (draft / runs.JOB).write_text(job_yaml(job), encoding="utf-8")
    metrics = {
        split: {k: v for part in parts for k, v in read_json(part.locate(results)).items()}
        for split, parts in experiment.metrics.items()
    }
    write_json(draft / runs.METRICS, metrics)
    report = experiment.report(results)
    report = replace(
        report,
        title=f"{folder.name}: {report.title}",
        stages=[StageTime(name, r.seconds, r.cached, r.notes) for name, r in results.items()],
        job_yaml=job_yaml(job),
    )
    write_report(draft / runs.REPORT, report)
    write_missing_boards(folder, results)
    manifest = {
        "fingerprint": fingerprint,
        "versions": versions(),
        "code": code_digest(),
        "plugins": sorted({each.source for each in added(job, Entry)}),
        "data": {name: file_digest(path) for name, path in experiment.data.items()},
        "seed": job.seed,
        "hardware": {
            "driver": {"system": platform.platform(), "cores": os.cpu_count()},
            "nodes": [asdict(machine) for machine in machines],
        },
        "stages": {
            stage: {"key": each.key, "seconds": each.seconds, "cached": each.cached}
            for stage, each in results.items()
        },
        "files": runs.finish_draft(draft),
    }
    runs.publish(folder, manifest)
