"""A finished run's model, kept warm in this process. It needs no Ray."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from flap.arguments import DataFrame, File, Overrides, row_dicts
from flap.config.jobs import dotted_list
from flap.errors import InputError
from flap.pipelines.predictors import Loading, Predictor
from flap.pipelines.registry.loading import SHIPPED, installed, is_file, load_plugin, shipped_task
from flap.pipelines.registry.records import Task
from flap.serving.answering import Numbered, Result, answers, checked, example_of, numbered
from flap.serving.reading import rows_of
from flap.store.locations import absolute, fetched
from flap.store.runs import model_folder, task_beside

Files = File | Sequence[File]


class Model:
    """What `flap.load` gives. Threads may share it, and take turns."""

    def __init__(self, folder: Path, task: Task, predictor: Predictor) -> None:
        self.folder, self.task, self.predictor = folder, task, predictor
        self._turn = threading.Lock()

    def predict(
        self, rows: File | Sequence[Any] | DataFrame, *, check: bool = False
    ) -> list[Result]:
        """One dict a row: its `id`, and the task's `--json` fields or an `error`.

        Args:
            rows: Dicts, a DataFrame, the task's own objects such as `Game`s, or a file.
            check: Add the `claims` of each text, and the text in `marked` pieces.
        """
        given: Any = rows
        if isinstance(given, str | PathLike):
            return self.answer(self._rows_in(str(given)), check)
        if hasattr(given, "columns"):
            given = [_with_lists(row) for row in row_dicts(given)]
        if isinstance(given, dict | bytes) or not hasattr(given, "__iter__"):
            raise InputError(f"rows: must be a list of rows, or a file, not {given!r:.80}")
        return self.answer(numbered(list(map(_without_na, given))), check)

    def _rows_in(self, file: str) -> list[Numbered]:
        try:
            if (path := fetched(file)).is_dir():
                raise InputError(f"{file}: is a folder. Name a file, or use `flap predict`.")
            if not path.is_file():
                raise InputError(f"{file}: no such file. A pipe won't do.")
            return list(enumerate(rows_of(path, file, self.predictor.inputs), 1))
        except OSError as error:
            raise InputError(f"{file}: {error.strerror or error}") from None

    def answer(self, rows: Sequence[Numbered], check: bool = False) -> list[Result]:
        predictor, checker, text = self.predictor, self.task.checker, self.predictor.text

        def fields(examples: Sequence[Any]) -> list[Result]:
            results = predictor.predict(examples)
            found = [dict(predictor.as_json(result)) for result in results]
            if check and checker and text:
                for own, example, result in zip(found, examples, results, strict=True):
                    own |= checked(checker, example, text(example, result), marked=True)
            return found

        with self._turn:
            predictor.warm()
            read = partial(example_of, predictor.inputs)
            return answers(rows, read, fields, predictor.rows_at_once)


@dataclass(frozen=True)
class Reference:
    """All that any process needs to load a model."""

    run: str
    overrides: tuple[str, ...]
    verified: bool
    season: tuple[str, ...]
    plugins: tuple[str, ...]

    def open(self) -> Model:
        """Its files and settings are checked. Its weights aren't loaded yet."""
        folder = model_folder(self.run)
        loading = Loading(self.overrides, self.verified, list(map(fetched, self.season)))
        for task in self._tasks():
            if task.load and (predictor := task.load(folder, loading)):
                return Model(folder, task, predictor)
        raise InputError(f"{self.run}: has no model that flap, or a --plugin, can load")

    def warmed(self) -> Model:
        model = self.open()
        model.predictor.warm()
        return model

    def _tasks(self) -> Iterator[Task]:
        name = task_beside(self.run)
        plugins = [*self.plugins, *[name] * (name not in SHIPPED and name in installed())]
        own = [each for p in plugins if p for each in load_plugin(p) if isinstance(each, Task)]
        if name is None or name in SHIPPED:
            yield from map(shipped_task, sorted(SHIPPED, key=lambda each: each != name))
            yield from own if name is None else ()
            return
        if not (tasks := [each for each in own if each.name == name]):
            raise InputError(
                f"{self.run}: its task, {name!r:.80}, is a plug-in's. flap runs no code that only"
                " a stored run names, so give the file: --plugin FILE, or plugins=[FILE]."
            )
        if not tasks[0].load:
            raise InputError(f"the task {name} has no `load`. docs/using.md shows one.")
        yield tasks[0]


def load(
    run: File,
    overrides: Overrides = (),
    *,
    verified: bool = False,
    season: Files = (),
    plugins: Files = (),
) -> Model:
    """Load a run's model once, for any task, on a GPU if there is one.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        overrides: Settings of its decoding, as `["decode.beams=1"]` or `{"decode.beams": 1}`.
        verified: Have the checker correct or remove what is false in a game's or a table's text.
        season: Files of games, or folders of them, that hold the games' past and fixtures.
        plugins: The file that has the run's task, if that is a plug-in's.

    Returns:
        A model whose `predict(rows)` gives one dict a row: its `id`, and the fields of the task's
        `--json` output, or an `error`.
    """
    return reference(run, overrides, verified, season, plugins).warmed()


def reference(
    run: File,
    overrides: Overrides = (),
    verified: bool = False,
    season: Files = (),
    plugins: Files = (),
) -> Reference:
    code = [absolute(each) if is_file(each) else each for each in listed(plugins)]
    games = tuple(map(absolute, listed(season)))
    return Reference(absolute(run), tuple(dotted_list(overrides)), verified, games, tuple(code))


def listed(files: Files) -> list[str]:
    return [str(files)] if isinstance(files, str | PathLike) else list(map(str, files))


def _without_na(row: Any) -> Any:
    """A dict that was a DataFrame's row has pandas' own mark for an empty cell."""
    if not isinstance(row, dict):
        return row
    return {key: None if type(each).__name__ == "NAType" else each for key, each in row.items()}


def _with_lists(value: Any) -> Any:
    """pandas reads Parquet's lists as arrays."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _with_lists(each) for key, each in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, list) else value
