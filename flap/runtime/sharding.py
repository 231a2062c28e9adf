"""Spreading batches of work over a stage's workers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import ray
from ray.util import ActorPool

from flap.errors import InputError, StageError
from flap.runtime.notices import send_warnings_to
from flap.runtime.stage import CPU_WORKER_ENVIRONMENT, Stage, prepare_worker
from flap.runtime.waiting import get_unless_stopped

Batch = TypeVar("Batch")
Output = TypeVar("Output")
Loader = Callable[[str, int], Callable[[Batch], Output]]
"""Takes a device and a number of threads, and gives the function to call on each batch."""


class _Worker:
    def __init__(self, device: str, threads: int) -> None:
        self._place = device, threads
        self._function: Callable[[Any], Any] | None = None
        self._warnings: dict[str, None] = {}
        send_warnings_to(self._warnings.setdefault)

    def run(self, stored_load: list[Any], index: int, batch: Any) -> tuple[int, Any, list[str]]:
        # Loaded here, because an error in __init__ would reach the driver as a dead actor.
        if self._function is None:
            inputs, load = stored_load
            prepare_worker(ray.get(inputs), threads=self._place[1])
            self._function = ray.get(load)(*self._place)
        return index, self._function(batch), list(self._warnings)


def map_batches(
    load: Loader[Batch, Output], batches: Sequence[Batch], stage: Stage
) -> list[Output]:
    """One output a batch, in order. A free worker takes the next batch; a dead one is replaced."""
    stage.raise_if_stopped()
    placement = stage.placement
    actor_class = ray.remote(_Worker).options(
        num_cpus=placement.threads,
        num_gpus=int(placement.gpu),
        max_restarts=stage.resources.restarts,
        max_task_retries=stage.resources.restarts,
        scheduling_strategy="DEFAULT",  # Not in a trial's placement group, which has no cores.
        runtime_env={"env_vars": {} if placement.gpu else CPU_WORKER_ENVIRONMENT},
    )
    device = "cuda" if placement.gpu else "cpu"
    count = min(placement.workers, len(batches))
    actors: list[Any] = [actor_class.remote(device, placement.threads) for _ in range(count)]
    # Named in each call, as Ray may drop a constructor's large argument before a restart. In a
    # list, Ray fetches it only when asked.
    stored_load = [ray.put(stage.inputs), ray.put(load)]
    pool = ActorPool(actors)
    outputs: dict[int, Output] = {}
    try:
        for numbered in enumerate(batches):
            pool.submit(lambda actor, each: actor.run.remote(stored_load, *each), numbered)
        for done in range(len(batches)):
            stage.report(done, len(batches), {})
            index, output, warnings = get_unless_stopped(pool.get_next_unordered, stage)
            stage.warn(*warnings)
            outputs[index] = output
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, InputError | StageError):
            raise error.cause from None
        raise
    finally:
        for actor in actors:
            ray.kill(actor)
    return [outputs[index] for index in range(len(batches))]
