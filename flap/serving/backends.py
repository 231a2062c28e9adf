"""What a server's replicas do with a batch of requests."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, NamedTuple

from flap.errors import InputError, UnavailableError
from flap.pipelines.predictors import Checker
from flap.pipelines.registry.loading import load_plugin
from flap.pipelines.registry.lookup import shipped_tasks
from flap.pipelines.registry.records import Task
from flap.serving.answering import Result, answers, checked, example_of, failure, numbered
from flap.serving.models import Reference
from flap.serving.reading import Row
from flap.store.locations import fetched

MAX_TEXT_CHARACTERS = 100_000

log = logging.getLogger(__name__)


class Predict(NamedTuple):
    rows: list[Any]
    check: bool


class Check(NamedTuple):
    rows: list[Any]
    texts: list[str] | None
    task: str | None
    marked: bool


@dataclass(frozen=True)
class Failed:
    """In place of a request's results."""

    cause: str


Backend = Callable[[Sequence[Any]], Sequence[list[Result] | Failed]]


def sparing_others(answer: Backend) -> Backend:
    """After an unforeseen exception, each request is tried alone, and only the guilty one fails."""

    def spared(requests: Sequence[Any]) -> Sequence[list[Result] | Failed]:
        try:
            return answer(requests)
        except UnavailableError:
            raise
        except Exception as error:
            if len(requests) == 1:
                log.exception("A request failed")
                return [Failed(failure(error))]
        # Out here, the exception no longer holds on to the failed batch's memory.
        return [spared([request])[0] for request in requests]

    return spared


def load_model(wanted: Reference) -> Backend:
    model = wanted.warmed()

    def answer(requests: Sequence[Predict]) -> list[list[Result]]:
        """All of their rows go through the model together."""
        results = {}
        for check in {request.check for request in requests}:
            rows = [row for each in requests if each.check == check for row in numbered(each.rows)]
            results[check] = iter(model.answer(rows, check))
        return [list(islice(results[each.check], len(each.rows))) for each in requests]

    return sparing_others(answer)


def load_checkers(plugins: Sequence[str], season: Sequence[str]) -> Backend:
    own = [each for plugin in plugins for each in load_plugin(plugin) if isinstance(each, Task)]
    checkers = {task.name: task.checker for task in (*shipped_tasks(), *own) if task.checker}
    for name, checker in checkers.items():
        if season and checker.in_season:
            checkers[name] = replace(checker, inputs=checker.in_season(list(map(fetched, season))))
    return sparing_others(lambda requests: [_check(checkers, request) for request in requests])


def _check(checkers: Mapping[str, Checker], request: Check) -> list[Result]:
    def one(number: int, row: Any, text: str | None) -> Result:
        def fields(rows: Sequence[Any]) -> list[Result]:
            checker = _checker_for(checkers, rows[0], request.task)
            example = example_of(checker.inputs, rows[0])
            if (own := checker.own_text(example) or None if text is None else text) is None:
                raise InputError("has no text of its own to check. Give `texts`.")
            if len(own) > MAX_TEXT_CHARACTERS:
                raise InputError(
                    f"its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters"
                )
            return [checked(checker, example, own, request.marked)]

        return answers([(number, Row(f"row {number}", row))], lambda row: row, fields, 1)[0]

    texts: Sequence[str | None] = request.texts or [None] * len(request.rows)
    return list(map(one, count(1), request.rows, texts))


def _checker_for(checkers: Mapping[str, Checker], row: Any, task: str | None) -> Checker:
    if task in checkers:
        return checkers[str(task)]
    if not task and isinstance(row, dict) and "pasted" not in row:
        for checker in checkers.values():
            if checker.inputs.is_row(row):
                return checker
    # A paper's task has the checker of the task that it builds on.
    names = [name for name, own in checkers.items() if name == _first_with(own, checkers)]
    cause = f"no task is called {task!r:.80}" if task else "its kind can't be told"
    raise InputError(f"{cause}. Set `task` to one of {', '.join(names)}.")


def _first_with(checker: Checker, checkers: Mapping[str, Checker]) -> str:
    return next(name for name, own in checkers.items() if own.claims is checker.claims)
