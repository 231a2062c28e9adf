"""One stage's estimate. For training, from the plan of steps that it will really follow."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any, NamedTuple

from flap.config.settings import Optimization, Resources
from flap.errors import InputError
from flap.models.memory import Footprint, MicroBatch, bart_footprint
from flap.models.shapes import Bart, Causal
from flap.pipelines.estimates.examples import Examples, Lengths
from flap.pipelines.estimates.work import Work, decoding_work, training_work
from flap.pipelines.graph import Graph, Node, Part, Recipe
from flap.runtime.batches import count_micro_steps, deal, plan_steps

_PLANNED_EXAMPLES = 4000


@dataclass(frozen=True)
class Estimate:
    """One stage. Sizes are in bytes, and `unknown` says why any figure is None."""

    stage: str
    workers: int
    gpu: bool
    steps: int | None = None
    weights: int | None = None
    """Those that are trained."""
    memory: int | None = None
    """A worker's peak: on its GPU, or else in RAM."""
    disk: int | None = None
    """The most that its checkpoints take at one time."""
    kept_disk: int | None = None
    """Its result, which stays in the stage cache."""
    examples_from: str | None = None
    unknown: tuple[str, ...] = ()
    work: Work | None = None
    """What its hours follow from."""
    trains: bool = True
    """If not, it has only `work`."""


@dataclass(frozen=True)
class Planned:
    node: Node
    ancestry: Graph
    resources: Resources
    workers: int
    read: dict[str, Examples]
    """Shared by a job's stages, which mostly have the same data."""
    rows: Callable[[Part], int | None] = lambda examples: None
    """The size of one of `Experiment.examples`. None where the data hasn't been read."""

    def inputs_of(self, *recipes: Recipe) -> Any:
        return next(node.inputs for node in self.ancestry.nodes if node.recipe in recipes)

    def examples(self, function: Callable[..., Examples], *arguments: Any) -> Examples:
        key = repr(arguments)
        if key not in self.read:
            self.read[key] = function(*arguments)
        return self.read[key]


Estimator = Callable[[Planned, Estimate], Estimate]
"""Fills in the figures of one stage."""


@dataclass(frozen=True)
class Decoding:
    """Marks the estimator of a stage that trains nothing, and so has no steps, memory or disk."""

    estimator: Estimator

    def __call__(self, stage: Planned, found: Estimate) -> Estimate:
        return self.estimator(stage, replace(found, trains=False))


class _Steps(NamedTuple):
    total: int
    epochs: float
    micro_steps: int
    largest: MicroBatch


def under_deepspeed(
    stage: Planned,
    found: Estimate,
    examples: Examples,
    shape: Callable[[], Bart],
    decoding: MicroBatch,
    validated: int = 0,
) -> Estimate:
    """Each validation decodes `validated` sequences, beams included, `decoding` at a time."""
    settings = stage.node.inputs["settings"]
    steps = _plan(examples, settings, stage.resources, stage.workers)

    def footprint() -> Footprint:
        placed = stage.resources, stage.workers
        return bart_footprint(shape(), steps.largest, decoding, settings, *placed)

    def work() -> Work:
        micro_batches = steps.total * steps.micro_steps * stage.workers
        learning = training_work(
            shape(), examples.sample, examples.count * steps.epochs, micro_batches
        )
        rows = validated * math.ceil(steps.epochs / settings.validate_every)
        written = cut_to(examples.sample, decoding.target)
        return learning + decoding_work(shape(), written, rows, 1, decoding.rows)

    found = replace(found, steps=steps.total, examples_from=examples.origin)
    return with_work(with_footprint(found, footprint), work)


def when_decoding(
    stage: Planned,
    found: Estimate,
    shape: Callable[[], Bart | Causal],
    sample: Sequence[Lengths],
    rows: float,
    beams: int,
    at_once: int | None = None,
) -> Estimate:
    """For a stage that writes `rows` texts like the sample's targets, `decode_batch` at a time."""
    size = at_once or stage.resources.decode_batch
    return with_work(found, lambda: decoding_work(shape(), sample, rows, beams, size))


def cut_to(sample: Sequence[Lengths], most: int, least: int = 0) -> list[Lengths]:
    """With targets as long as a search may write them."""
    return [each._replace(target=min(max(each.target, least), most)) for each in sample]


def with_work(found: Estimate, compute: Callable[[], Work]) -> Estimate:
    try:
        return replace(found, work=compute())
    except InputError as error:
        return replace(found, unknown=tuple(dict.fromkeys([*found.unknown, str(error)])))


def _plan(examples: Examples, settings: Optimization, resources: Resources, workers: int) -> _Steps:
    """From the real plan of one epoch, or of its start."""
    lengths = list(islice(cycle(examples.sample), min(examples.count, _PLANNED_EXAMPLES)))
    sizes = [max(each.source, each.target) for each in lengths]
    steps = plan_steps(sizes, settings.model_copy(update={"epochs": 1, "max_steps": None}), seed=0)
    total = math.ceil(len(steps) * examples.count / len(sizes)) * settings.epochs
    micro_steps = count_micro_steps(steps, sizes, workers, resources.micro_batch_tokens)
    batches = [
        MicroBatch(
            len(share),
            max(lengths[index].source for index in share),
            max(lengths[index].target for index in share),
        )
        for step in steps
        for rank in range(workers)
        for share in deal(step.examples, workers, micro_steps, rank)
        if share
    ]
    largest = max(batches, key=lambda each: each.rows * (each.source + each.target))
    count = min(total, settings.max_steps or total)
    return _Steps(count, settings.epochs * count / max(total, 1), micro_steps, largest)


def with_footprint(found: Estimate, compute: Callable[[], Footprint]) -> Estimate:
    try:
        footprint = compute()
    except InputError as error:  # The steps are known even if the model isn't.
        return replace(found, unknown=(*found.unknown, str(error)))
    return replace(
        found,
        weights=footprint.weights,
        memory=round(footprint.memory),
        disk=round(footprint.peak_disk),
        kept_disk=round(footprint.kept_disk),
    )
