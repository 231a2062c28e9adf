"""Optuna's part. Its study is made afresh from the trial records whenever it is asked anything.

So a resumed sweep chooses the same trials as one that was never interrupted.
"""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import sub
from typing import TYPE_CHECKING, Any

from flap.config.settings import Job
from flap.errors import InputError
from flap.sweeps.objectives import sign_of
from flap.sweeps.records import Trial
from flap.sweeps.space_files import job_at, own_value
from flap.sweeps.spaces import Dimension, Point, Space

if TYPE_CHECKING:
    from optuna import Study

_RANDOM_TRIALS = 5
_DRAWS = 20
_LEAST_FOR_IMPORTANCE = 4


def choose_point(space: Space, job: Job, trials: Sequence[Trial], number: int) -> Point:
    """Grids take their turns, and Optuna chooses the rest. Trial 1 keeps the job's own values."""
    grid = space.grid
    given = grid[(number - 1) % len(grid)]
    own = {key: own_value(job, key) for key in space.search}
    own = {key: value for key, value in own.items() if space.search[key].contains(value)}
    tried = [trial.values for trial in trials]
    rng = random.Random(f"{job.seed} {number}")
    usable = None
    for draw in range(_DRAWS):
        kept = own | given if number == 1 and not draw else given
        # TPE would insist on a point that is refused or tried, so later draws are at random.
        point = _draw(space, job, [] if draw else trials, kept, rng.getrandbits(32))
        with suppress(InputError):
            job_at(job, point)
            if point not in tried:
                return point
            usable = usable or point
    return usable or point


def ranked(trials: Sequence[Trial], metrics: Sequence[str], job: Job | None = None) -> list[Trial]:
    """The finished trials, best first: by the first metric, then the next, then the earliest."""
    finished = [trial for trial in trials if trial.state == "finished"]
    return sorted(finished, key=lambda t: ([-each for each in _merits(t, metrics, job)], t.number))


def front(trials: Sequence[Trial], metrics: Sequence[str], job: Job | None = None) -> list[Trial]:
    """The finished trials that no other beats on one metric without losing on another."""
    kept: list[Trial] = []
    for trial in ranked(trials, metrics, job):  # Only an earlier one can beat it.
        own = _merits(trial, metrics, job)
        gaps = (list(map(sub, _merits(other, metrics, job), own)) for other in kept)
        if not any(min(each) >= 0 and max(each) > 0 for each in gaps):
            kept.append(trial)
    return kept


def importances(space: Space, trials: Sequence[Trial], metric: str) -> dict[str, float]:
    """Each key's share of the metric's variance, by fANOVA. Empty if the trials can't tell."""
    from optuna.importance import FanovaImportanceEvaluator, get_param_importances

    finished = ranked(trials, [metric])
    if len(finished) < _LEAST_FOR_IMPORTANCE or len({t.scores[metric] for t in finished}) < 2:
        return {}
    index = space.metric.index(metric)
    with _study(space, None, finished, seed=0) as study:
        evaluator = FanovaImportanceEvaluator(seed=0)
        found = get_param_importances(study, evaluator=evaluator, target=lambda t: t.values[index])
    return {key: float(share) for key, share in found.items()}


def _merits(trial: Trial, metrics: Sequence[str], job: Job | None) -> list[float]:
    return [sign_of(name, job) * trial.scores[name] for name in metrics]


def _draw(space: Space, job: Job, trials: Sequence[Trial], given: Point, seed: int) -> Point:
    if given.keys() == space.search.keys():
        return {key: given[key] for key in space.search}
    with _study(space, job, trials, seed) as study:
        study.enqueue_trial(_parameters(space, given))
        drawn = study.ask(_distributions(space)).params
    return {
        key: given[key] if key in given else _value(dimension, drawn[key])
        for key, dimension in space.search.items()
    }


@contextmanager
def _study(space: Space, job: Job | None, trials: Sequence[Trial], seed: int) -> Iterator["Study"]:
    import optuna
    from optuna.trial import TrialState, create_trial

    states = {
        "running": TrialState.RUNNING,
        "finished": TrialState.COMPLETE,
        "stopped": TrialState.PRUNED,
        # TPE ignores a failed trial, and would go there again. It ranks this one below all others.
        "failed": TrialState.PRUNED if len(space.metric) == 1 else TrialState.FAIL,
    }
    distributions = _distributions(space)
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS)
        study = optuna.create_study(sampler=sampler, directions=["maximize"] * len(space.metric))
        study.add_trials(
            create_trial(
                state=states[trial.state],
                values=_merits(trial, space.metric, job) if trial.scores else None,
                params=_parameters(space, trial.values),
                distributions=distributions,
                intermediate_values={
                    int(percent): value
                    for percent, value in (trial.reports if trial.state == "stopped" else ())
                },
            )
            for trial in trials
        )
        yield study
    finally:
        optuna.logging.set_verbosity(verbosity)


def _distributions(space: Space) -> dict[str, Any]:
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    def distribution(each: Dimension) -> Any:
        if each.listed:  # By position, as Optuna's choices can't be lists or mappings.
            return CategoricalDistribution(range(len(each.listed)))
        low, high = each.ends
        if each.whole:
            return IntDistribution(int(low), int(high), log=each.log, step=int(each.step or 1))
        return FloatDistribution(low, high, log=each.log, step=each.step)

    return {key: distribution(each) for key, each in space.search.items()}


def _parameters(space: Space, point: Point) -> dict[str, Any]:
    return {
        key: space.search[key].position(value) if space.search[key].listed else value
        for key, value in point.items()
    }


def _value(dimension: Dimension, drawn: Any) -> Any:
    if dimension.listed:
        return dimension.listed[drawn]
    if dimension.whole:
        return drawn
    low, high = dimension.ends
    if dimension.step:
        return min(float(f"{drawn:.14g}"), high)
    # Three figures of the range's own scale, so that a person can read it and type it.
    scale = min(high - low, drawn) if dimension.log else high - low
    return min(max(round(drawn, 2 - math.floor(math.log10(scale))), low), high)
