"""A sweep's hours: its shared stages, its trials and the rest of the winner's run."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.estimates.forecasts import Forecast, forecasting
from flap.pipelines.estimates.hours import Hours, StageHours, repeated
from flap.pipelines.estimates.inputs import check_inputs
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import cached_results
from flap.pipelines.registry.lookup import task_of
from flap.store.pretrained import Pretrained
from flap.sweeps.space_files import job_at
from flap.sweeps.spaces import Dimension, Point, Space
from flap.sweeps.survey import trial_graph

_SAMPLED_TRIALS = 8


def forecast_sweep(
    space: Space,
    job: Job,
    storage: Path,
    shared: Mapping[str, bool],
    due: int,
    trial_seconds: Sequence[float],
) -> Forecast:
    """`shared` says which stages are cached. `trial_seconds` are of the trials that have run."""
    points = _sampled_points(space)
    sampled = list(_trials(job, points)) or [(job, experiment_of(job))]
    first, whole = sampled[0]
    with forecasting(first, storage) as forecaster:
        once = forecaster.of(first, whole.graph, [name for name in shared if not shared[name]])
        trials = [forecaster.of(each, own.graph, _own(own, shared)) for each, own in sampled]
        done = {*cached_results(whole.graph, storage, ()), *shared, *_own(whole, shared)}
        final = [node.name for node in whole.graph.nodes if node.name not in done]
        winner = forecaster.of(first, whole.graph, final)
    remarks = [each for part in (once, *trials, winner) for each in part.remarks]
    remarks += _check_models(space, job, points[0])
    if not due:
        return Forecast([], Hours(notes=["Any rest of the winner's run isn't counted."]), [])
    if trial_seconds:
        uses_gpus = any(
            node.recipe.needs == "accelerators" and node.name in _own(whole, shared)
            for node in whole.graph.nodes
        )
        searching = _as_before(trial_seconds, due, job.resources.gpus * uses_gpus)
    else:
        searching = repeated([each.time for each in trials], due)
        notes = [f"A trial's hours are the mean over {len(trials)} random points of the space."]
        notes += ["ASHA stops some trials early, which takes less."] * bool(space.asha)
        searching += Hours(notes=notes)
    notes = ["Trials that run side by side take fewer hours, and the same GPU-hours."]
    if space.minutes:
        notes.append(f"No trial starts after {space.minutes:g} minutes, so not all may run.")
    time = once.time + searching + winner.time + Hours(notes=notes)
    return Forecast([*once.estimates, *trials[0].estimates], time, list(dict.fromkeys(remarks)))


def _own(experiment: Experiment, shared: Mapping[str, bool]) -> list[str]:
    return [node.name for node in trial_graph(experiment).nodes if node.name not in shared]


def _as_before(seconds: Sequence[float], due: int, gpus: int) -> Hours:
    hours = due * fmean(seconds) / 3600
    rests_on = f"the mean of the {len(seconds)} that this sweep has run"
    return Hours([StageHours("trial", hours, hours * gpus, "measured", rests_on, due)])


def _sampled_points(space: Space) -> list[Point]:
    rng = random.Random(0)

    def draw(dimension: Dimension) -> Any:
        if dimension.listed:
            return rng.choice(dimension.listed)
        (low, high), share = dimension.ends, rng.random()
        value = low * (high / low) ** share if dimension.log else low + (high - low) * share
        return round(value) if dimension.whole else value

    return [{key: draw(each) for key, each in space.search.items()} for _ in range(_SAMPLED_TRIALS)]


def _trials(job: Job, points: Iterable[Point]) -> Iterator[tuple[Job, Experiment]]:
    """Some values may not go together, which fails only their trial."""
    for point in points:
        with suppress(InputError):
            trial = job_at(job, point)
            yield trial, experiment_of(trial)


def _check_models(space: Space, job: Job, point: Point) -> list[str]:
    """Every model that the space lists, since a sample may miss one."""
    task = task_of(job)
    points = [
        point | {key: value}
        for key, dimension in space.search.items()
        if any(f"{each}.".startswith(f"{key}.") for each in task.model_keys)
        for value in dimension.listed or ()
    ]
    nodes = [node for _, experiment in _trials(job, points) for node in experiment.graph.nodes]
    return check_inputs(task, [node for node in nodes if node.inputs_of_kind(Pretrained)])
