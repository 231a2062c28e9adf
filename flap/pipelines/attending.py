"""A run or a sweep while it goes: its name is held, and its progress and its end are recorded."""

import logging
import math
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from pathlib import Path

from flap.errors import InputError, StageError, StoppedError
from flap.pipelines.progress import Progress, duration
from flap.runtime.stage import StoppedEarlyError
from flap.store.live.journal import Journal, journal_of
from flap.store.live.records import Kind, Step
from flap.store.locations import shown

_SECONDS_BETWEEN_LINES = 30
# A sweep's winner is a run inside it, and the two stop together.
_enclosing: ContextVar[Journal | None] = ContextVar("enclosing", default=None)


class RecordedProgress(Progress):
    """Also tells a journal, once it has one, and even when it is quiet."""

    def __init__(self, quiet: bool = False, journal: Journal | None = None) -> None:
        super().__init__(quiet)
        self.journal = journal
        self._steps: dict[str, Step] = {}
        self._first_steps: dict[str, tuple[float, int]] = {}
        self._logged_at: dict[str, float] = {}

    @contextmanager
    def waiting(self, what: str) -> Iterator[None]:
        self._record(Step(what))
        try:
            with super().waiting(what):
                yield
        finally:
            self._forget(what)

    def start(self, stage: str) -> None:
        super().start(stage)
        self._record(Step(stage))
        self._log(stage, "begins")

    def advance(self, stage: str, done: int, total: int, metrics: Mapping[str, float]) -> None:
        super().advance(stage, done, total, metrics)
        now = time.monotonic()
        step = replace(self._steps[stage], step=int(done), steps=int(total))
        if "loss" in metrics:
            loss = float(metrics["loss"])
            step = replace(step, loss=loss if math.isfinite(loss) else str(loss))
        if done:  # The time before the first step is start-up.
            since, done_then = self._first_steps.setdefault(stage, (now, done))
            if done > done_then:
                left = (now - since) / (done - done_then) * (total - done)
                step = replace(step, seconds_left=round(left))
        self._record(step)
        # Without a terminal, such a line has just been said.
        if now - self._logged_at[stage] >= _SECONDS_BETWEEN_LINES + 1:
            self._log(stage, step_text(step))

    def remove(self, stage: str) -> None:
        super().remove(stage)
        self._forget(stage)

    def say(self, stage: str, text: str) -> None:
        self._log(stage, text)
        super().say(stage, text)

    def _record(self, step: Step) -> None:
        self._steps[step.stage] = step
        if self.journal:
            self.journal.set(step)

    def _forget(self, stage: str) -> None:
        self._steps.pop(stage, None)
        self._first_steps.pop(stage, None)
        if self.journal:
            self.journal.drop(stage)

    def _log(self, stage: str, text: str) -> None:
        self._logged_at[stage] = time.monotonic()
        if self.journal:
            self.journal.log(f"{stage:<18} {text}")


def step_text(step: Step) -> str:
    parts = [] if step.step is None else [f"{step.step}/{step.steps}"]
    if step.loss is not None:
        parts.append(f"loss {float(step.loss):.2f}")
    if step.seconds_left is not None:
        parts.append(f"{duration(step.seconds_left)} left")
    return "  ".join(parts)


@contextmanager
def attended(folder: Path, kind: Kind, say: Callable[[str, str], None]) -> Iterator[Journal]:
    """The journal's `stopping` is set on request. The stop then ends in a `StoppedError`."""
    outer = _enclosing.get()
    stopping = outer.stopping if outer else threading.Event()
    with ExitStack() as stack:
        journal = stack.enter_context(journal_of(folder, kind, stopping, partial(say, kind)))
        stack.enter_context(_notices_logged(journal))
        stack.callback(_enclosing.reset, _enclosing.set(journal))
        if outer:
            outer.set(Step(folder.name))
        try:
            yield journal
        except (StoppedEarlyError, StoppedError):
            journal.check_claim(renew=False)
            journal.end("stopped", "it was asked to stop")
            journal.log("It has stopped.")
            raise StoppedError(
                f"{shown(folder)} was stopped on request. Run the same command again to go on."
            ) from None
        except BaseException as error:
            _record_end(journal, error)
            raise
        journal.end("finished")
        journal.log("It has finished.")
        if outer:
            outer.drop(folder.name)


def _record_end(journal: Journal, error: BaseException) -> None:
    if isinstance(error, KeyboardInterrupt):
        journal.end("stopped", "it was interrupted, by Ctrl-C or a signal")
        journal.log("It was interrupted.")
    elif isinstance(error, InputError | StageError):
        # A stage's second line only says how to go on.
        reason = str(error).partition("\n")[0] if isinstance(error, StageError) else str(error)
        journal.end("failed", " ".join(reason.split()))
        journal.log(f"It has failed: {error}")
    else:
        journal.end("failed", " ".join(f"{type(error).__name__}: {error}".split()))
        journal.log(f"It has failed:\n{''.join(traceback.format_exception(error)).rstrip()}")


class _ToJournal(logging.Handler):
    def __init__(self, journal: Journal) -> None:
        super().__init__(logging.WARNING)
        self._journal = journal

    def emit(self, record: logging.LogRecord) -> None:
        self._journal.log(record.getMessage())


@contextmanager
def _notices_logged(journal: Journal) -> Iterator[None]:
    notices = logging.getLogger("flap")
    # Python prints a warning by itself only while there is no handler at all.
    fallback = None if notices.hasHandlers() else logging.lastResort
    with ExitStack() as stack:
        for handler in filter(None, [_ToJournal(journal), fallback]):
            notices.addHandler(handler)
            stack.callback(notices.removeHandler, handler)
        yield
