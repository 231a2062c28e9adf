"""Planning a sweep: every check, and what is left to do. It needs no Ray and writes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flap.config.settings import Job
from flap.pipelines.estimates.forecasts import Forecast
from flap.pipelines.graph import cached_results
from flap.pipelines.public_data import public_data, with_public_data
from flap.pipelines.running import check_force
from flap.store import runs
from flap.store.files import file_digest, json_digest
from flap.store.locations import absolute
from flap.sweeps.forecasts import forecast_sweep
from flap.sweeps.objectives import signal_of
from flap.sweeps.records import SweepFolder, Trial, sweep_folder
from flap.sweeps.space_files import find_space, load_space
from flap.sweeps.spaces import Space
from flap.sweeps.survey import Survey, survey


@dataclass(frozen=True)
class SweepPlan:
    space: Space
    """Its `asha` is None where no trial can be stopped."""
    job: Job
    """With every fixed key set."""
    folder: Path
    shared: dict[str, bool]
    """For each stage that runs once before the search, whether it is cached."""
    per_trial: list[str]
    due: list[int]
    """The numbers of the trials that are still to run."""
    missing: str | None = None
    """Why the sweep can't be run yet."""
    trials: list[Trial] = field(default_factory=list)
    """Those on record."""

    def forecast(self) -> Forecast:
        """The hours. Data or a model that can't be used is an `InputError`."""
        ran = [trial for trial in self.trials if trial.state in ("finished", "stopped")]
        seconds = [trial.seconds for trial in ran if trial.seconds]
        storage, due = self.folder.parent, len(self.due)
        return forecast_sweep(self.space, self.job, storage, self.shared, due, seconds)


@dataclass(frozen=True)
class Prepared:
    plan: SweepPlan
    survey: Survey
    folder: SweepFolder
    afresh: bool
    """Whether a forced stage outdates the trials on record."""


def prepare(
    source: str,
    overrides: Sequence[str],
    data: str | Path | None,
    storage: str | Path,
    name: str | None,
    force: Collection[str],
) -> Prepared:
    space, job = load_space(source, overrides, absolute(data) if data else None)
    job = with_public_data(job)
    found = survey(space, job, source)
    signal = signal_of(job)
    if len(space.metric) > 1 or signal is None or signal.stage not in found.own:
        space = space.model_copy(update={"asha": None})
    in_trials = [*(node.name for node in found.shared.nodes), *found.own]
    check_force(force, [*in_trials, *found.final], "sweep")

    root, name = runs.storage_folder(storage), name or find_space(source).stem
    folder = sweep_folder(root, name, _identity(space, job, found), space)
    runs.run_folder(root, winner_name(name))
    afresh = any(stage in in_trials for stage in force)
    cached = cached_results(found.shared, root, force)
    shared = {node.name: node.name in cached for node in found.shared.nodes}
    trials = [] if afresh else folder.trials()
    due = due_trials(trials, space.trial_count)
    missing = None if public_data(job) else found.experiment.missing
    plan = SweepPlan(space, job, folder.path, shared, list(found.own), due, missing, trials)
    return Prepared(plan, found, folder, afresh)


def winner_name(sweep_name: str) -> str:
    return f"{sweep_name}-best"


def due_trials(trials: Sequence[Trial], count: int) -> list[int]:
    """Failed trials run again only if none has finished, as the fault may then not be theirs."""
    states = {trial.number: trial.state for trial in trials}
    ended = {"finished", "stopped", "failed"} if "finished" in states.values() else {"stopped"}
    return [number for number in range(1, count + 1) if states.get(number) not in ended]


def _identity(space: Space, job: Job, found: Survey) -> str:
    """All that decides a trial's settings and scores, and not how many there are, or where."""
    settings = job.for_key(exclude=["resources", "plugins"])
    for place in "path", "fetch", "summaries":
        settings.get("data", {}).pop(place, None)
    search = space.model_dump(mode="json", include={"metric", "asha", "search"})
    data = {name: file_digest(path) for name, path in found.experiment.data.items()}
    return json_digest([settings, search, list(space.search), data, found.recipes])[:20]
