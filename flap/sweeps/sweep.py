"""A sweep, top to bottom: the shared stages, the trials, the winner's run, and the report."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from flap.arguments import Overrides, override_list
from flap.config.jobs import job_yaml
from flap.errors import InputError, StageError
from flap.pipelines.attending import RecordedProgress, attended
from flap.pipelines.catalog import experiment_of
from flap.pipelines.executor import Executor
from flap.pipelines.graph import outline
from flap.pipelines.progress import Progress
from flap.pipelines.public_data import public_data
from flap.pipelines.running import run
from flap.pipelines.tracking import Tracking
from flap.runtime.autoscaling import Demand
from flap.runtime.placement import share_cluster
from flap.store import runs
from flap.store.datasets import fetch
from flap.store.live.journal import Journal
from flap.store.locations import shown
from flap.sweeps.planning import Prepared, SweepPlan, prepare, winner_name
from flap.sweeps.records import BEST, Trial
from flap.sweeps.report import write_sweep_report
from flap.sweeps.space_files import job_at
from flap.sweeps.spaces import Space
from flap.sweeps.study import front, ranked


@dataclass(frozen=True)
class Sweep:
    """A sweep that has a winner."""

    folder: Path
    space: Space
    trials: list[Trial]
    best: Trial
    front: list[Trial]
    """The finished trials that no other beats on every metric, the winner first."""
    run: runs.Run
    """The winner's, with its scores on test."""

    @property
    def report(self) -> Path:
        return self.folder / runs.REPORT


def plan_sweep(
    space: str | Path,
    overrides: Overrides = (),
    *,
    data: str | Path | None = None,
    storage: str | Path = "runs",
    name: str | None = None,
    force: Collection[str] = (),
) -> SweepPlan:
    """Say what `sweep` would do. It needs no Ray and downloads nothing.

    Args:
        space: A shipped space's name, or a space file.
        overrides: Keys of the space or of its job, as `["trials=8"]` or `{"trials": 8}`.
        data: The data's file, folder or URI, in place of the job's own.
        storage: The folder or URI that holds runs and the stage cache.
        name: The folder's name in `storage`. Default: that of the job or space.
        force: Stages to run again even if they are cached.

    Returns:
        The resolved `space` and `job`, the `shared` stages, and the trials that are `due`. Its
        `forecast()` checks the data and the models, and gives the hours.
    """
    return prepare(str(space), override_list(overrides), data, storage, name, force).plan


def sweep(
    space: str | Path,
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
) -> Sweep:
    """Search a job's settings on validation data. The same call goes on after an interruption.

    Args:
        space: A shipped space's name, or a space file.
        overrides: Keys of the space or of its job, as `["trials=8"]` or `{"trials": 8}`.
        data: The data's file, folder or URI, in place of the job's own.
        storage: The folder or URI that holds runs and the stage cache.
        name: The folder's name in `storage`. Default: that of the job or space.
        force: Stages to run again even if they are cached.
        address: A Ray cluster's. Default: `RAY_ADDRESS`, else an embedded Ray.
        quiet: Show no progress.
        mlflow: The URI of an MLflow server to log to.
        wandb: The Weights & Biases project to log to.

    Returns:
        The `trials`, the `best` of them, its `run` with scores on test, and the `report`.
    """
    asked = (str(space), override_list(overrides), data, storage, name, force)
    prepared = prepare(*asked)
    if public := public_data(prepared.plan.job):
        fetch(public, say=partial(Progress(quiet).say, "data"))
        prepared = prepare(*asked)
    with ExitStack() as stack:
        plan = prepared.plan
        if prepared.survey.experiment.missing:
            raise InputError(prepared.survey.experiment.missing)
        tracking = Tracking(mlflow, wandb)
        trackers = tracking.begin(stack, plan.folder.name, plan.space.model_dump(mode="json"))
        journal = stack.enter_context(attended(plan.folder, "sweep", Progress(quiet).say))
        done = _sweep(prepared, journal, force, address, quiet, tracking)
        for tracker in trackers:
            tracker.add_trials(done.trials)
            tracker.add_run(done.run, {})
    return done


def _sweep(
    prepared: Prepared,
    journal: Journal,
    force: Collection[str],
    address: str | None,
    quiet: bool,
    tracking: Tracking,
) -> Sweep:
    plan, folder = prepared.plan, prepared.folder
    description = {
        "space": plan.space.model_dump(mode="json"),
        "job": plan.job.model_dump(mode="json"),
    }
    with RecordedProgress(quiet, journal) as progress:
        if plan.due:
            _search(prepared, description, force, address, progress, journal)
        else:
            folder.begin(description)
        trials = folder.trials()
        folder.write_table(trials)
        best = _winner(trials, plan)
        job = job_at(plan.job, best.values)
        folder.write(BEST, job_yaml(job))
        progress.say(f"trial {best.number}", "is the winner, and runs as a whole job")
    stages = {node.name for node in experiment_of(job).graph.nodes}
    winner = run(
        folder.path / BEST,
        storage=folder.path.parent,
        name=winner_name(folder.path.name),
        force=stages.intersection(force, prepared.survey.final),
        address=address,
        quiet=quiet,
        mlflow=tracking.mlflow,
        wandb=tracking.wandb,
    )
    write_sweep_report(folder, plan, trials, winner)
    leaders = front(trials, plan.space.metric, plan.job)
    outcome = {"best": best.number, "front": [t.number for t in leaders], "run": winner.folder.name}
    folder.describe(description | outcome)
    return Sweep(folder.path, plan.space, trials, best, leaders, winner)


def _search(
    prepared: Prepared,
    description: dict[str, Any],
    force: Collection[str],
    address: str | None,
    progress: Progress,
    journal: Journal,
) -> None:
    plan, found, folder = prepared.plan, prepared.survey, prepared.folder
    space, resources = plan.space, plan.job.resources
    executor = Executor(folder.path.parent, folder.path, resources, progress, address, force)
    executor.stopping = journal.stopping
    with ExitStack() as stack:
        trials = Demand(set(found.own.values()), min(space.concurrency or 1, len(plan.due)))
        executor.connect(stack, found.experiment.graph, found.experiment.graph.nodes, trials)
        # These import Ray, which reads its settings from the environment that `connect` gives it.
        from flap.runtime.tuning import run_trials
        from flap.sweeps.director import Director
        from flap.sweeps.trial import Setup, run_trial

        most = min(space.concurrency or len(plan.due), len(plan.due))
        at_once, share = share_cluster(set(found.own.values()), resources, executor.machines, most)
        if prepared.afresh:
            folder.forget_trials()
        if folder.has_other_searches() and not folder.trials():
            progress.say("sweep", "the space, the job or the data has changed: it starts afresh")
        folder.begin(description)

        results, digests = executor.run(found.shared), outline(found.shared)
        progress.say(
            "sweep", f"{len(plan.due)} of {space.trial_count} trials to run, {at_once} at a time"
        )
        if space.trial_count < len(space.grid):
            progress.say("", f"They cover only the first of the grid's {len(space.grid)} points.")
        setup = Setup(
            job=plan.job,
            metrics=space.metric,
            rungs=space.asha.rungs if space.asha else [],
            shared={digests[stage]: result for stage, result in results.items()},
            force=list(force),
            folder=folder.path,
            resources=share,
            machines=executor.machines,
            stop_request=journal.stop_request,
        )
        director = Director(space, plan.job, folder, plan.due, progress, journal.stopping)
        work, seconds = partial(run_trial, setup), resources.stop_seconds
        run_trials(work, director, at_once, executor.raise_if_interrupted, seconds)
    if (ended := sum(trial.state != "running" for trial in folder.trials())) < space.trial_count:
        progress.say("sweep", f"time is up after {ended} trials: run it again for the rest")


def _winner(trials: Sequence[Trial], plan: SweepPlan) -> Trial:
    if finished := ranked(trials, plan.space.metric, plan.job):
        return finished[0]
    errors = [f" Trial {trial.number}: {trial.error}" for trial in trials if trial.error]
    raise StageError(
        f"no trial finished.{''.join(errors[:1])}\n"
        f"The details are in {shown(plan.folder / runs.LOG)}."
        " The same command tries the failed trials again."
    )
