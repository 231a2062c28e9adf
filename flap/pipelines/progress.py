"""Progress on standard error: bars on a terminal, and a line now and then in a log."""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from rich import progress as bars
from rich.console import Console

from flap.runtime.processes.signals import OutputClosed
from flap.store.cache import Result

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 30


class _Console(Console):
    is_closed = False

    def on_broken_pipe(self) -> None:
        """Rich would exit from whichever thread printed, and leave the others running."""
        self.quiet = self.is_closed = True
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self.file.fileno())


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        # The stream is fixed now, because Ray's output is about to be sent elsewhere.
        self._console = _Console(
            file=sys.stderr, quiet=quiet, markup=False, highlight=False, emoji=False
        )
        self._bars = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description:<16}", markup=False),
            bars.BarColumn(bar_width=20),
            bars.TextColumn("{task.fields[status]}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            refresh_per_second=4,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, bars.TaskID] = {}
        self._first_report: dict[str, tuple[float, int]] = {}
        self._last_line: dict[str, float] = {}
        self._shown: dict[str, dict[str, float]] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    @contextmanager
    def waiting(self, what: str) -> Iterator[None]:
        task = self._bars.add_task(what, total=None, status="")
        try:
            yield
        finally:
            self._bars.remove_task(task)

    def start(self, stage: str) -> None:
        self._tasks[stage] = self._bars.add_task(stage, total=None, status="")
        self._last_line[stage] = time.monotonic()
        self._shown[stage] = {}

    def advance(self, stage: str, done: int, total: int, metrics: Mapping[str, float]) -> None:
        now = time.monotonic()
        shown = self._shown[stage]
        shown |= {name: metrics[name] for name in ("loss", "valid/bleu") if name in metrics}
        parts = [f"{done}/{total}", *(f"{name} {value:.2f}" for name, value in shown.items())]
        if done:  # The time before the first step is start-up, which says nothing of the rest.
            since, done_then = self._first_report.setdefault(stage, (now, done))
            if done > done_then:
                parts.append(
                    f"{duration((now - since) / (done - done_then) * (total - done))} left"
                )
        status = "  ".join(parts)
        self._bars.update(self._tasks[stage], completed=done, total=total, status=status)
        if self._bars.disable and now - self._last_line[stage] >= _SECONDS_BETWEEN_LINES:
            self._last_line[stage] = now
            self.say(stage, status)

    def track(self, what: str, items: Sequence[Item]) -> Iterator[Item]:
        self.start(what)
        for done, item in enumerate(items):
            self.advance(what, done, len(items), {})
            self.raise_if_unread()
            yield item

    def raise_if_unread(self) -> None:
        """Whoever works for long calls this where it is able to stop."""
        if self._console.is_closed:
            raise OutputClosed

    def remove(self, stage: str) -> None:
        if stage in self._tasks:
            self._bars.remove_task(self._tasks.pop(stage))

    def finish(self, stage: str, result: Result) -> None:
        self.remove(stage)
        self.say(stage, "cached" if result.cached else f"done in {duration(result.seconds)}")
        for note in () if result.cached else result.notes:
            self.say("", note)

    def say(self, stage: str, text: str) -> None:
        self._console.print(f"{stage:<18} {text}", soft_wrap=True)


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
