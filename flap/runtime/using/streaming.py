"""Ray Data: chunks that are read on this node, and worked on by a pool of warm workers."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ray

from flap.errors import InputError, StageError
from flap.runtime.cluster import on_this_node
from flap.runtime.notices import send_warnings_to
from flap.runtime.placement import Placement
from flap.runtime.stage import CPU_WORKER_ENVIRONMENT, keep_to_share, prepare_worker

_BYTES_AHEAD_FOR_A_WORKER = 8 * 2**20
_MOST_READERS = 4
_WORKERS_FOR_A_READER = 8


def map_chunks(
    sources: Sequence[Any],
    read: Callable[[Any], Iterator[Any]],
    load: Callable[[], Callable[[Any], Any]],
    placement: Placement,
    restarts: int,
    warn: Callable[[str], None],
) -> Iterator[Any]:
    """The output for each chunk that `read` gives of each source, in any order.

    Each worker calls `load` once. A dead one is replaced, and its chunk is done again.
    """
    from ray import data

    items = [{"item": ray.cloudpickle.dumps(source)} for source in sources]
    chunks = data.from_items(items, override_num_blocks=len(items))
    context = chunks.context
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # One chunk a block, so that none waits for the next.
    context.execution_no_progress_timeout_s = -1  # A large model may take long over one.
    # Otherwise the reading would run ahead until the object store is full.
    ahead = _BYTES_AHEAD_FOR_A_WORKER * (placement.workers + 1)
    context.execution_options.resource_limits = data.ExecutionResources.for_limits(
        object_store_memory=ahead
    )
    readers = min(_MOST_READERS, 1 + placement.workers // _WORKERS_FOR_A_READER)
    outputs = chunks.map_batches(
        _read,  # type: ignore[arg-type]  # Ray's types leave out fn_args.
        fn_args=[read],
        batch_size=1,
        compute=data.TaskPoolStrategy(readers),
        **on_this_node(),
    ).map_batches(
        _Worker,
        fn_constructor_args=[ray.cloudpickle.dumps(load), placement],
        batch_size=1,
        compute=data.ActorPoolStrategy(size=placement.workers, max_tasks_in_flight_per_actor=2),
        num_cpus=placement.threads,
        num_gpus=int(placement.gpu),
        max_task_retries=restarts,
        runtime_env={"env_vars": {} if placement.gpu else CPU_WORKER_ENVIRONMENT},
    )
    try:
        for batch in outputs.iter_batches(batch_size=None, prefetch_batches=0):
            for output, warnings in map(pickle.loads, batch["item"]):
                for warning in warnings:
                    warn(warning)
                if isinstance(output, Exception):
                    raise output
                yield output
    except ray.exceptions.RayError as error:
        cause = str(getattr(error, "cause", None) or error).strip().rpartition("\n")[2]
        raise StageError(f"a worker failed: {cause}") from error


class _Relay:
    """Sends warnings along, and errors too, which Ray Data would bury in a traceback."""

    def __init__(self) -> None:
        self._warnings: list[str] = []
        send_warnings_to(self._warnings.append)

    def packed(self, content: Any, earlier: Sequence[str] = ()) -> dict[str, list[bytes]]:
        item = pickle.dumps((content, [*earlier, *self._warnings]))
        self._warnings.clear()
        return {"item": [item]}


def _read(batch: Any, read: Callable[[Any], Iterator[Any]]) -> Iterator[Any]:
    prepare_worker({})
    relay = _Relay()
    try:
        for chunk in read(pickle.loads(batch["item"][0])):
            yield relay.packed(chunk)
    except (InputError, OSError) as error:
        yield relay.packed(error)


class _Worker:
    def __init__(self, load: bytes, placement: Placement) -> None:
        keep_to_share(placement.threads, placement.gpu)
        self._relay, self._load = _Relay(), load
        self._function: Callable[[Any], Any] | None = None

    def __call__(self, batch: Any) -> Any:
        chunk, warnings = pickle.loads(batch["item"][0])
        if isinstance(chunk, Exception):
            return self._relay.packed(chunk, warnings)
        try:
            # Loaded here, because an error in __init__ would reach the driver as a dead actor.
            self._function = self._function or pickle.loads(self._load)()
            return self._relay.packed(self._function(chunk), warnings)
        except (InputError, StageError, OSError) as error:
            return self._relay.packed(error, warnings)
