"""Spreading batches of work over a stage's workers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import ray

from flap.errors import InputError, StageError
from flap.runtime.stage import CPU_WORKER_ENVIRONMENT, Stage, prepare_worker

Batch = TypeVar("Batch")
Output = TypeVar("Output")
Loader = Callable[[str, int], Callable[[Batch], Output]]
"""Takes a device and a number of threads, and gives the function to call on each batch."""


class _Worker:
    def __init__(self, device: str, threads: int) -> None:
        self._place = device, threads
        self._function: Callable[[Any], Any] | None = None

    def run(self, stored_load: list[Any], batch: Any) -> Any:
        # Loaded here, because an error in __init__ would reach the driver as a dead actor.
        if self._function is None:
            inputs, load = stored_load
            prepare_worker(ray.get(inputs))
            self._function = ray.get(load)(*self._place)
        return self._function(batch)


def map_batches(
    load: Loader[Batch, Output], batches: Sequence[Batch], stage: Stage
) -> list[Output]:
    """One output a batch, in order. A free worker takes the next batch; a dead one is replaced."""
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
    waiting = list(reversed(range(len(batches))))
    idle = list(actors)
    running: dict[Any, tuple[Any, int]] = {}
    outputs: dict[int, Output] = {}
    try:
        while waiting or running:
            while waiting and idle:
                actor, index = idle.pop(), waiting.pop()
                running[actor.run.remote(stored_load, batches[index])] = actor, index
            stage.report(len(outputs), len(batches), {})
            [finished], _ = ray.wait(list(running))
            actor, index = running.pop(finished)
            outputs[index] = ray.get(finished)
            idle.append(actor)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, InputError | StageError):
            raise error.cause from None
        raise
    finally:
        for actor in actors:
            ray.kill(actor)
    return [outputs[index] for index in range(len(batches))]
