"""Messages between a training stage's driver, its workers and Ray Train's controller."""

import sys
import time
from typing import Any

import ray

from flap.runtime.cluster import on_this_node
from flap.runtime.waiting import SECONDS_BETWEEN_LOOKS


class _Box:
    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._stop = False

    def put(self, message: Any) -> None:
        self._messages.append(message)

    def take(self, most: int) -> list[Any]:
        taken, self._messages = self._messages[:most], self._messages[most:]
        return taken

    def ask_to_stop(self) -> None:
        self._stop = True

    def is_asked_to_stop(self) -> bool:
        return self._stop


class Mailbox:
    """Messages go to the driver. All that comes back is its request to stop."""

    def __init__(self) -> None:
        self._box: Any = ray.remote(_Box).options(**on_this_node()).remote()

    def put(self, item: Any) -> None:
        ray.get(self._box.put.remote(item))

    def take_all(self) -> list[Any]:
        return ray.get(self._box.take.remote(sys.maxsize))

    def get(self) -> Any:
        """Wait for the next message."""
        while not (taken := ray.get(self._box.take.remote(1))):
            time.sleep(SECONDS_BETWEEN_LOOKS)
        return taken[0]

    def ask_to_stop(self) -> None:
        ray.get(self._box.ask_to_stop.remote())

    def is_asked_to_stop(self) -> bool:
        return ray.get(self._box.is_asked_to_stop.remote())

    def close(self) -> None:
        ray.kill(self._box)
