"""Waiting for work in a way that lets a stage be stopped."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from flap.runtime.processes.signals import BACKGROUND
from flap.runtime.stage import Stage

Outcome = TypeVar("Outcome")
SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_TO_END = 45
"""What a stopped stage may take to end its workers, beyond their time to save."""


def in_background(function: Callable[..., Outcome], *arguments: Any) -> Future[Outcome]:
    """Unlike a thread pool's, its thread can't keep the process from ending."""
    future: Future[Outcome] = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, name=BACKGROUND, daemon=True).start()
    return future


def get_unless_stopped(get: Callable[..., Outcome], stage: Stage) -> Outcome:
    """`get` is one of Ray's calls that take a `timeout`."""
    from ray.exceptions import RayTaskError

    while True:
        stage.raise_if_stopped()
        try:
            return get(timeout=SECONDS_BETWEEN_LOOKS)
        except TimeoutError as error:
            if isinstance(error, RayTaskError):  # The task's own, and not that of our wait.
                raise
