"""Each step's global batch, planned from the seed alone, and its share for each worker."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from flap.config.settings import Optimization


@dataclass(frozen=True)
class Step:
    epoch: int
    examples: list[int]
    """Longest first, so that neighbours need little padding."""
    validate: bool


def plan_steps(sizes: Sequence[int], settings: Optimization, seed: int) -> list[Step]:
    """Fill each batch up to the token budget. An example above the budget is a batch by itself."""
    steps: list[Step] = []
    limit = settings.max_steps or math.inf
    for epoch in range(settings.epochs):
        order = list(range(len(sizes)))
        random.Random(f"{seed} {epoch}").shuffle(order)
        batches = _pack(order, sizes, settings.batch_tokens)
        for number, batch in enumerate(batches, 1):
            epoch_ends = number == len(batches)
            last = len(steps) + 1 >= limit or (epoch_ends and epoch + 1 == settings.epochs)
            validate = last or (epoch_ends and (epoch + 1) % settings.validate_every == 0)
            steps.append(Step(epoch, sorted(batch, key=lambda index: -sizes[index]), validate))
            if last:
                return steps
    return steps


def count_micro_steps(
    steps: Sequence[Step], sizes: Sequence[int], workers: int, micro_batch_tokens: int
) -> int:
    """The accumulation: the same for every worker and step, so that collectives always meet."""
    most_tokens = max(sum(sizes[index] for index in step.examples) for step in steps)
    most_examples = max(len(step.examples) for step in steps)
    by_tokens = math.ceil(most_tokens / (workers * micro_batch_tokens))
    return min(by_tokens, math.ceil(most_examples / workers))


def deal(examples: Sequence[int], workers: int, micro_steps: int, rank: int) -> list[list[int]]:
    """One worker's micro-batches. Some are empty if the batch is small."""
    parts = workers * micro_steps
    edges = [len(examples) * part // parts for part in range(parts + 1)]
    # Parts get shorter, so the order of the workers turns round at each micro-step.
    own = [
        micro_step * workers + (workers - 1 - rank if micro_step % 2 else rank)
        for micro_step in range(micro_steps)
    ]
    return [list(examples[edges[part] : edges[part + 1]]) for part in own]


def learning_rate(settings: Optimization, step: int, total: int) -> float:
    """The rate of the update after `step` finished ones."""
    if step < settings.warmup_steps:
        return settings.learning_rate * (step + 1) / settings.warmup_steps
    done = (step - settings.warmup_steps) / (total - settings.warmup_steps)
    factors = {"constant": 1, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}
    return settings.learning_rate * factors[settings.schedule]


def _pack(order: Sequence[int], sizes: Sequence[int], budget: int) -> list[list[int]]:
    batches: list[list[int]] = []
    room = 0
    for index in order:
        if not batches or sizes[index] > room:
            batches.append([])
            room = budget
        batches[-1].append(index)
        room -= sizes[index]
    return batches
