"""The settings in which runs differ."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from flap.config.jobs import dotted
from flap.pipelines.comparing.systems import PLACES, ReadRun, is_in_row
from flap.pipelines.registry.loading import SHIPPED, shipped_task
from flap.report.content import Differences


def differences(read: Sequence[ReadRun]) -> Differences | None:
    """A key that only another task has is no difference."""
    settings = {run.name: _shown(run) for run in read}
    rows = {}
    for key in dict.fromkeys(key for own in settings.values() for key in own):
        values = {name: own[key] for name, own in settings.items() if key in own}
        tasks = [settings[name].get("task") for name in values]
        compared = [own.get(key) for own in settings.values() if own.get("task") in tasks]
        if any(each != compared[0] for each in compared):
            rows[key] = values
    return Differences(list(settings), rows) if rows else None


def settings_of_row(found: Differences | None, row: str) -> dict[str, Any]:
    """Those that a row's runs share. So a row of several seeds has no seed, and a file nothing."""
    shared = {}
    for key, by_run in found.settings.items() if found else ():
        values = [value for run, value in by_run.items() if is_in_row(run, row)]
        if values and all(each == values[0] for each in values):
            shared[key] = values[0]
    return shared


def _shown(run: ReadRun) -> dict[str, Any]:
    """A run of an earlier release lacks the newer keys, whose defaults are what it did."""
    task, defaults = run.settings.get("task"), {}
    if task in SHIPPED:
        with suppress(ValidationError):
            defaults = dict(dotted(shipped_task(task).job().model_dump(mode="json")))
    settings = {**defaults, **run.settings}
    checksums = {f"{name} (checksum)": value for name, value in run.checksums.items()}
    return {key: value for key, value in settings.items() if key not in PLACES} | checksums
