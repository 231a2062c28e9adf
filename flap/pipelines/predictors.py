"""How a task offers a finished run's model, and its checker, to `load`, `predict` and `serve`."""

import logging
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.facts.verdicts import Claim

ROWS_AT_ONCE, ROWS_AT_ONCE_ON_A_GPU = 32, 512

_among: ContextVar[str] = ContextVar("among", default="")
log = logging.getLogger(__name__)


class BadRowError(InputError):
    """What a reader gives in place of a row that it can't use, so that the result has its id."""

    def __init__(self, problem: str, id: Any = None) -> None:
        super().__init__(problem)
        self.id = id


@dataclass(frozen=True)
class Loading:
    """What the user asks of a model."""

    overrides: Sequence[str] = ()
    verified: bool = False
    season: Sequence[Path] = ()


@dataclass(frozen=True)
class Inputs:
    """How rows become a task's examples. A row is an object of JSON, or a row of a table."""

    example: Callable[[Any], Any] = lambda row: row
    """For a bad row it raises `InputError`, with the field and without the row's place."""
    is_row: Callable[[Mapping[str, Any]], bool] = lambda fields: True
    """Whether such an object is meant as one example. A file of them is streamed."""
    read: Callable[[Path], Iterable[Any]] | None = None
    """The rows of any other file. A bad one may be an `InputError` among them."""
    floats_as_text: bool = False
    """Keep JSON's 1.50 as it is spelt."""
    pasted: Callable[[str, str], Any] | None = None
    """`pasted(text, title)`: the row for what an editor pastes."""
    labels: tuple[str, str] = ("A row, as JSON", "")
    """What the page calls those two. It asks for no title that has no label."""
    find_header: Callable[[str], tuple[str, int] | None] | None = None
    """The separator and the line of a text's header, if `is_row` is too loose a test of one."""


@dataclass(frozen=True)
class Predictor:
    """A run's model, ready for use."""

    predict: Callable[[Sequence[Any]], Sequence[Any]]
    """One result an example."""
    as_json: Callable[[Any], Mapping[str, Any]] = dict
    inputs: Inputs = field(default_factory=Inputs)
    warm: Callable[[], object] = lambda: None
    """Loads the weights, if `Task.load` left that for later. A driver never calls it."""
    text: Callable[[Any, Any], str] | None = None
    """`text(example, result)`: what the task's checker reads."""
    rows_at_once: int = ROWS_AT_ONCE
    secrets: Sequence[str] = ()
    """The environment variables that it needs on a cluster."""


@dataclass(frozen=True)
class Checker:
    inputs: Inputs
    claims: Callable[[Any, str], Sequence[Claim]]
    """`claims(example, text)`"""
    own_text: Callable[[Any], str | None]
    describe: Callable[[Any], str]
    """A claim's verdict, in words."""
    in_season: Callable[[Sequence[Path]], Inputs] | None = None
    """Its `inputs`, given the files of `--season`."""


def summary_json(text: str) -> dict[str, str]:
    """One line of `flap summarize --json`."""
    return {"summary": text}


def note(text: str) -> None:
    """For a model to tell the user something about the rows that it was just given."""
    log.warning("%s%s", _among.get(), text)


@contextmanager
def among(rows: str) -> Iterator[None]:
    """A model counts from the first row that it is given, so its notes say which those are."""
    token = _among.set(f"Among {rows}: " if rows else "")
    try:
        yield
    finally:
        _among.reset(token)


def chunks(count: int, size: int) -> list[range]:
    """Of about equal length, so that the last isn't one row."""
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_available():
        size = max(size, ROWS_AT_ONCE_ON_A_GPU)
    parts = math.ceil(count / size)
    return [range(count * n // parts, count * (n + 1) // parts) for n in range(parts)]


def named(chunk: range, count: int) -> str:
    return "" if len(chunk) == count else f"rows {chunk.start + 1:,} to {chunk.stop:,}"


def as_they_come(predictor: Predictor, examples: Sequence[Any], quiet: bool) -> Iterator[Any]:
    """Each example's result, in order, as soon as its chunk is done."""
    from flap.pipelines.progress import Progress

    with Progress(quiet) as progress:
        with progress.waiting("loading"):
            predictor.warm()
        for chunk in progress.track("predict", chunks(len(examples), predictor.rows_at_once)):
            rows = named(chunk, len(examples))
            try:
                with among(rows):
                    results = predictor.predict(examples[chunk.start : chunk.stop])
            except InputError as error:
                raise InputError(f"among {rows}: {error}" if rows else str(error)) from None
            yield from results


def refuse_options(loading: Loading, *names: str) -> None:
    if given := [name for name in names if getattr(loading, name)]:
        raise InputError(f"{given[0]}: doesn't apply to this kind of run")
