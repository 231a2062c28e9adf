"""What can be known of a search before it starts, from the graphs of a spread of its points."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from flap.config.jobs import suggest
from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Recipe, ancestry, outline
from flap.runtime.placement import Needs
from flap.sweeps.objectives import score_names, validation_basis
from flap.sweeps.space_files import job_at, refuse
from flap.sweeps.spaces import Dimension, Point, Space, value_text

_RANDOM_SETTINGS = 4
"""Of the other keys, under which each value of a key is tried."""


@dataclass(frozen=True)
class Survey:
    experiment: Experiment
    """Of one trial."""
    shared: Graph
    """The stages that are the same in every trial."""
    own: dict[str, Needs]
    """The stages that trials run themselves."""
    final: list[str]
    """The stages that only the winner's run has."""
    recipes: list[str]
    """The function and version of each stage of a trial."""


@dataclass(frozen=True)
class _Probe:
    job: Job
    experiment: Experiment
    outline: dict[str, str]

    @property
    def scoring(self) -> list[str]:
        return [self.outline[part.stage] for part in self.experiment.metrics.get("valid", [])]


def trial_graph(experiment: Experiment) -> Graph:
    """What the validation scores need, and the checks that wait for nothing. So nothing on test."""
    first = [node.name for node in experiment.graph.nodes if not node.parents]
    scoring = [part.stage for part in experiment.metrics.get("valid", [])]
    return ancestry(experiment.graph, [*first, *scoring])


def survey(space: Space, job: Job, source: str) -> Survey:
    """Refuse a value that the job never accepts, a key without effect, and an unknown metric."""
    experiment_of(job)  # A fault in the data is not the space's.
    probes: list[_Probe] = []
    refused, idle = [], []
    for key, dimension in space.search.items():
        values = _values_to_probe(dimension)
        rows = [[_probe(job, point | {key: each}) for each in values] for point in _spread(space)]
        for value, column in zip(values, zip(*rows, strict=True), strict=True):
            if all(isinstance(each, str) for each in column):
                alone = _probe(job, {key: value})
                if isinstance(alone, str):
                    refused.append(f"search.{key}: {value_text(value):.80} is refused ({alone})")
        usable = [[each for each in row if isinstance(each, _Probe)] for row in rows]
        compared = [row for row in usable if len(row) > 1]
        if compared and all(each.scoring == row[0].scoring for row in compared for each in row):
            idle.append(f"search.{key}: changes none of this job's validation scores")
        bases = [[validation_basis(each.job) for each in row] for row in compared]
        if any(basis != row[0] for row in bases for basis in row):
            refused.append(f"search.{key}: changes the validation examples, so no trials compare")
        probes += [each for row in usable for each in row]
    if not probes and not refused:
        refused.append(f"search: the values don't go together ({rows[0][0]})")
    unknown = _unknown_metrics(space.metric, probes) if probes else []
    refuse(source, [*refused, *(unknown or idle)])
    return _summary(probes, space.metric)


def _summary(probes: Sequence[_Probe], metrics: Sequence[str]) -> Survey:
    first = probes[0]
    graphs = [trial_graph(probe.experiment) for probe in probes]
    shared = [
        node
        for node in graphs[0].nodes
        if all(probe.outline.get(node.name) == first.outline[node.name] for probe in probes)
    ]
    nodes = {node.name: node for graph in graphs for node in graph.nodes}
    names = [node.name for node in shared]
    every = dict.fromkeys(node.name for probe in probes for node in probe.experiment.graph.nodes)
    recipes = [node.recipe for node in nodes.values()]
    return Survey(
        first.experiment,
        Graph(shared),
        {name: node.recipe.needs for name, node in nodes.items() if name not in names},
        [name for name in every if name not in nodes],
        sorted({_version(recipe, metrics) for recipe in recipes if not recipe.describes}),
    )


def _version(recipe: Recipe, metrics: Sequence[str]) -> str:
    """A new checker outdates only the trials that it judged."""
    judged = any(name.startswith(("contradict", "verified_", "flagged")) for name in metrics)
    version = recipe.version if judged else recipe.extends or recipe.version
    return f"{recipe.name} {version}"


def _probe(job: Job, point: Point) -> _Probe | str:
    """Or why the point can't run."""
    try:
        trial = job_at(job, point)
        experiment = experiment_of(trial)
    except InputError as error:
        lines = str(error).split("\n  ")
        return "; ".join(lines[1:] or lines)
    return _Probe(trial, experiment, outline(trial_graph(experiment)))


def _values_to_probe(dimension: Dimension) -> list[Any]:
    return dimension.listed or list(dimension.ends)


def _spread(space: Space) -> Iterator[Point]:
    """The first values, the last, and some mixtures. A key can matter under one and not another."""
    values = {key: _values_to_probe(dimension) for key, dimension in space.search.items()}
    yield {key: each[0] for key, each in values.items()}
    if len(values) > 1:
        yield {key: each[-1] for key, each in values.items()}
        rng = random.Random(0)
        for _ in range(_RANDOM_SETTINGS):
            yield {key: rng.choice(each) for key, each in values.items()}


def _unknown_metrics(metrics: Sequence[str], probes: Sequence[_Probe]) -> list[str]:
    lists = [score_names(probe.job, probe.experiment) for probe in probes]
    known = [name for name in lists[0] if all(name in each for each in lists)]
    if not known:
        return ["job: needs to be one experiment that is scored on `valid`"]
    shown = ", ".join(name for name in known if "/" not in name)
    return [
        f"metric: this job has no score {name!r:.80}.{suggest(name, known)} It has {shown}."
        for name in metrics
        if name not in known
    ]
