"""A queue between the driver and a stage's workers.

Ray's own is an async actor, which takes 3% of a core for as long as anyone waits on it.
"""

from queue import SimpleQueue
from typing import Any

import ray

from flap.runtime.cluster import on_this_node


class _Queue:
    def __init__(self) -> None:
        self._items: SimpleQueue[Any] = SimpleQueue()

    def put(self, item: Any) -> None:
        self._items.put(item)

    def get(self) -> Any:
        return self._items.get()


class Mailbox:
    def __init__(self) -> None:
        # A dead worker's `get` keeps its thread, so there are some to spare.
        self._queue: Any = ray.remote(_Queue).options(max_concurrency=16, **on_this_node()).remote()

    def put(self, item: Any) -> None:
        ray.get(self._queue.put.remote(item))

    def get(self) -> Any:
        return ray.get(self._queue.get.remote())

    def close(self) -> None:
        ray.kill(self._queue)
