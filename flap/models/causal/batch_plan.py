"""Which rows each optimiser step sees: the same on any number of workers."""

import math
import random
from dataclasses import dataclass

from flap.models.settings import SftSettings


@dataclass(frozen=True)
class BatchPlan:
    """Each step has `slots` places, shared equally by the workers. Fillers take the spare ones."""

    steps: list[list[int]]
    workers: int
    micro_steps: int
    micro_batch_size: int

    @property
    def slots(self) -> int:
        return self.workers * self.micro_steps * self.micro_batch_size

    def order(self, filler: int) -> list[int]:
        """The row in every slot of every step."""
        return [row for step in self.steps for row in step + [filler] * (self.slots - len(step))]


def plan_batches(rows: int, settings: SftSettings, workers: int, seed: int) -> BatchPlan:
    shuffler = random.Random(seed)
    epochs = [shuffler.sample(range(rows), rows) for _ in range(math.ceil(settings.epochs))]
    stream = [row for epoch in epochs for row in epoch][: math.ceil(rows * settings.epochs)]
    size = settings.batch_size
    steps = [stream[start : start + size] for start in range(0, len(stream), size)]
    share = math.ceil(size / workers)
    micro_steps = math.ceil(share / settings.micro_batch_size)
    return BatchPlan(steps, workers, micro_steps, math.ceil(share / micro_steps))
