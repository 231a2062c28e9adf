"""One training stage's estimate, from the plan of steps that it will really follow."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from flap.config.settings import Optimization, Resources
from flap.errors import InputError
from flap.models.memory import Footprint, MicroBatch, bart_footprint
from flap.models.shapes import Bart
from flap.pipelines.estimates.examples import Examples
from flap.pipelines.graph import Graph, Node, Recipe
from flap.runtime.batches import count_micro_steps, deal, plan_steps

_PLANNED_EXAMPLES = 4000


@dataclass(frozen=True)
class Estimate:
    """One training stage. Sizes are in bytes, and `unknown` says why any figure is None."""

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


@dataclass(frozen=True)
class Planned:
    node: Node
    ancestry: Graph
    resources: Resources
    workers: int
    read: dict[str, Examples]
    """Shared by a job's stages, which mostly have the same data."""

    def inputs_of(self, *recipes: Recipe) -> Any:
        return next(node.inputs for node in self.ancestry.nodes if node.recipe in recipes)

    def examples(self, function: Callable[..., Examples], *arguments: Any) -> Examples:
        key = repr(arguments)
        if key not in self.read:
            self.read[key] = function(*arguments)
        return self.read[key]


Estimator = Callable[[Planned, Estimate], Estimate]
"""Fills in the figures of one stage."""


def under_deepspeed(
    stage: Planned,
    found: Estimate,
    examples: Examples,
    shape: Callable[[], Bart],
    decoding: MicroBatch,
) -> Estimate:
    settings = stage.node.inputs["settings"]
    steps, batch = _plan(examples, settings, stage.resources, stage.workers)
    return with_footprint(
        replace(found, steps=steps, examples_from=examples.origin),
        lambda: bart_footprint(shape(), batch, decoding, settings, stage.resources, stage.workers),
    )


def _plan(
    examples: Examples, settings: Optimization, resources: Resources, workers: int
) -> tuple[int, MicroBatch]:
    """The steps and the largest micro-batch, from the real plan of one epoch, or of its start."""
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
    return min(total, settings.max_steps or total), largest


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
