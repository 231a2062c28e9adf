"""Ways for a command to be ended early. Each unwinds the main thread as Ctrl-C does."""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

BACKGROUND = "flap-background"
"""The name of each thread that works for a stage."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, which Slurm, Kubernetes and spot machines send."""


class OutputClosed(KeyboardInterrupt):
    """Nobody reads the progress any more, as after `| head -1`."""


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """What a shell shows for a process that the signal has killed."""
    numbers: dict[type, int] = {Terminated: signal.SIGTERM, OutputClosed: signal.SIGPIPE}
    return 128 + numbers.get(type(interrupt), signal.SIGINT)


def run_as_process(main: Callable[[], None]) -> None:
    """Call `main`, which exits, and skip Python's teardown if a stage is still at work.

    A thread that is inside torch when the interpreter is taken apart aborts the process.
    """
    statuses: list[int] = []

    def leave() -> None:
        if statuses and any(thread.name == BACKGROUND for thread in threading.enumerate()):
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(statuses[0])

    atexit.register(leave)  # Before the libraries register theirs, so that it runs after them.
    try:
        main()
    except SystemExit as ended:
        statuses += [ended.code] if isinstance(ended.code, int) else []
        raise


@contextmanager
def sigterm_raises() -> Iterator[None]:
    """Raise `Terminated`, unless the program has a handler of its own."""
    raised = False

    def terminate(*_: Any) -> None:
        nonlocal raised
        if not raised:  # Schedulers may send it to the process, and again to its group.
            raised = True
            raise Terminated

    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        with _handling(signal.SIGTERM, terminate):
            yield
    else:
        yield


@contextmanager
def sigterm_kept() -> Iterator[None]:
    """Around Ray's start and its end, each of which puts another handler in place of ours."""
    with _handling(signal.SIGTERM, signal.getsignal(signal.SIGTERM)):
        try:
            yield
        except SystemExit as ended:
            if ended.code == signal.SIGTERM:  # From Ray's handler.
                raise Terminated from None
            raise


@contextmanager
def sigterm_held_back() -> Iterator[None]:
    """Processes started here never get it.

    Slurm sends it to each process of a job, and the workers need Ray to save their checkpoint.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def interrupt_postponed(on_interrupt: Callable[[], None]) -> Iterator[None]:
    """The first interrupt calls `on_interrupt`, and is raised when the block ends."""
    caught: list[KeyboardInterrupt] = []

    def postponing(number: int) -> Any:
        handler = signal.getsignal(number)

        def handle(*arguments: Any) -> None:
            try:
                handler(*arguments)  # type: ignore[operator, misc]
            except KeyboardInterrupt as interrupt:
                if caught:
                    raise
                caught.append(interrupt)
                on_interrupt()

        return _handling(number, handle if callable(handler) else handler)

    try:
        with postponing(signal.SIGINT), postponing(signal.SIGTERM):
            yield
    finally:
        if caught:
            raise caught[0] from None


@contextmanager
def _handling(number: int, handler: Any) -> Iterator[None]:
    """Only the main thread can, and only in place of a handler that Python knows."""
    if threading.current_thread() is not threading.main_thread() or not _is_known(number):
        yield
        return
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


def _is_known(number: int) -> bool:
    return signal.getsignal(number) is not None
