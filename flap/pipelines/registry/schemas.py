"""A job's schema, with what its plug-ins add: their groups of keys, and their families' names."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic import Field, ValidationError, create_model

from flap.config.settings import Job, Settings
from flap.errors import InputError
from flap.pipelines.registry.records import Entry, Family, Task

RECORDS = "plugin_records"
"""The schema's attribute that holds them, so that a job takes its plug-ins to any process."""


def schema_with(task: Task, records: Sequence[Entry]) -> type[Job]:
    _refuse_twins([*task.metrics, *task.families, *records])
    name: Any = Literal[task.name]
    fields: dict[str, Any] = {
        "task": (name, Field(task.name, description="The kind of experiment.")),
        "plugins": (list[str], Field([], description="Python files, or installed plug-ins.")),
    }
    for each in (*task.metrics, *task.families, *records):
        if each.settings is None:
            continue
        if not (isinstance(each.settings, type) and issubclass(each.settings, Settings)):
            raise InputError(f"plugins: {each.name}: `settings` is a subclass of Settings")
        if each.name in fields or each.name in task.job.model_fields:
            raise InputError(f"plugins: the job already has a key {each.name}. Rename the record.")
        try:
            fields[each.name] = (each.settings, each.settings())
        except ValidationError:
            raise InputError(f"plugins: each setting of {each.name} needs a default") from None
    if names := [each.name for each in records if isinstance(each, Family)]:
        if task.family_key is None:
            raise InputError(f"plugins: {names[0]}: the task {task.name} has no model families")
        old = task.job.model_fields[task.family_key]
        fields[task.family_key] = (_widened(old.annotation, names), old)
    make: Any = create_model  # mypy's plug-in for pydantic can't follow a base that varies.
    schema: type[Job] = make(task.job.__name__, __base__=task.job, **fields)
    setattr(schema, RECORDS, tuple(records))
    return schema


def _widened(choices: Any, names: Sequence[str]) -> Any:
    if get_origin(choices) is list:
        return list[_widened(get_args(choices)[0], names)]  # type: ignore[misc]
    return Literal[(*get_args(choices), *names)]


def _refuse_twins(records: Sequence[Entry]) -> None:
    seen = set()
    for each in records:
        kind = type(each).__name__
        if (kind, each.name) in seen:
            raise InputError(f"plugins: there is already a {kind} called {each.name}")
        seen.add((kind, each.name))
