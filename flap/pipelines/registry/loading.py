"""Loading records: from one of our modules, an installed package, or a user's file."""

import ast
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType

from flap.config.jobs import suggest
from flap.errors import InputError
from flap.pipelines.registry.records import Entry, Task
from flap.store.files import file_digest, json_digest

GROUP = "flap.plugins"
SHIPPED = {
    "summaries": "flap.summaries.task",
    "headlines": "flap.headlines.task",
    "tables": "flap.tables.task",
    "flap-paper": "flap.summaries.paper.task",
    "np-paper": "flap.headlines.paper.task",
}
"""Our own entry points. They are listed here because a submitted job's code isn't installed."""


@cache
def shipped_task(name: str) -> Task:
    records = vars(import_module(SHIPPED[name])).values()
    return next(each for each in records if isinstance(each, Task) and each.name == name)


def installed() -> dict[str, str]:
    """Each installed plug-in's module. None is loaded until a job names it."""
    return {entry.name: entry.module for entry in metadata.entry_points(group=GROUP)}


def is_file(plugin: str) -> bool:
    return plugin.endswith(".py")


def load_plugin(plugin: str) -> tuple[Entry, ...]:
    if is_file(plugin):
        if not Path(plugin).is_file():
            raise InputError(f"plugins: {plugin}: no such file")
        return _from_file(plugin, file_digest(Path(plugin)))
    if plugin not in (names := list(installed())):
        raise InputError(
            f"plugins: {plugin!r} is neither a .py file nor an installed plug-in."
            f"{suggest(plugin, names)}"
        )
    with _blaming(plugin):
        module = import_module(installed()[plugin])
    code = code_of(plugin)
    files = sorted(code.rglob("*.py")) if code.is_dir() else [code]
    return _records(module, plugin, json_digest(list(map(file_digest, files))))


def code_of(plugin: str) -> Path:
    """An installed plug-in's top package, or its one file."""
    top = import_module(installed()[plugin].partition(".")[0])
    return Path(next(iter(getattr(top, "__path__", ())), str(top.__file__)))


@cache
def _from_file(path: str, digest: str) -> tuple[Entry, ...]:
    with _blaming(path):
        code = ast.parse(Path(path).read_bytes(), path)
    _refuse_neighbours(code, Path(path))
    module = ModuleType(f"plugin_{digest[:12]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses and pydantic look their module up.
    try:
        with _blaming(path):
            exec(compile(code, path, "exec"), vars(module))
    finally:
        # Ray then sends its functions by value, so workers needn't have the file.
        del sys.modules[module.__name__]
    return _records(module, path, digest)


def _refuse_neighbours(code: ast.Module, path: Path) -> None:
    """A file beside it would be in no key, and would not go with a submitted job."""
    names = []
    for node in ast.walk(code):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [getattr(node, "module", None) or each.name for each in node.names]
    for name in {each.partition(".")[0] for each in names} - {"flap", path.stem}:
        if path.with_name(f"{name}.py").is_file() or (path.parent / name / "__init__.py").is_file():
            raise InputError(
                f"plugins: {path} imports {name} from its folder, whose changes flap wouldn't see."
                " Keep to one file, or install a package: see docs/extending.md."
            )


def _records(module: ModuleType, plugin: str, digest: str) -> tuple[Entry, ...]:
    found = {id(each): each for each in vars(module).values() if isinstance(each, Entry)}
    # It may import one of our tasks, to make its own from it. A task brings its own records.
    tasks = [each for each in found.values() if isinstance(each, Task)]
    brought = {id(each) for task in tasks for each in (*task.metrics, *task.families)}
    own = [each for key, each in found.items() if key not in brought and not _is_shipped(each)]
    if not own:
        raise InputError(
            f"plugins: {plugin} has no Metric, Extension, Reader, Family or Task."
            " Keep each in a variable of its own, at the top level."
        )
    for each in own:
        if not isinstance(each.name, str) or not re.fullmatch(r"[a-zA-Z][\w-]{0,59}", each.name):
            raise InputError(
                f"plugins: {plugin}: {each.name!r:.80} can't be a name. Use letters, digits, _, -."
            )
    return tuple(replace(each, source=digest[:20]) for each in own)


def _is_shipped(entry: Entry) -> bool:
    if not isinstance(entry, Task) or entry.name not in SHIPPED:
        return False
    return entry is shipped_task(entry.name)


@contextmanager
def _blaming(plugin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == plugin]
        line = f", line {frames[-1].lineno}" if frames else ""
        raise InputError(f"plugins: {plugin}{line}: {type(error).__name__}: {error}") from None
