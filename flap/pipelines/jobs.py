"""From a job's file to its settings, by the schema of its task and its plug-ins."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flap.config.jobs import find_job, overridden, read_job, validated
from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.registry.loading import SHIPPED, installed, is_file, load_plugin, shipped_task
from flap.pipelines.registry.records import Task
from flap.pipelines.registry.schemas import schema_with


def load_job(
    name_or_path: str, overrides: Sequence[str] = (), data: str | Path | None = None
) -> Job:
    """Read a job, apply `a.b=value` overrides in order, and validate the result."""
    settings = read_job(name_or_path, data)
    settings["plugins"] = _located(settings.get("plugins"), find_job(name_or_path).parent)
    settings, problems = overridden(settings, overrides)
    plugins = _located(settings.pop("plugins"), Path())
    name = str(settings.get("task", "summaries"))
    if name not in SHIPPED and name not in plugins and name in installed():
        plugins.append(name)
    records = [each for plugin in plugins for each in load_plugin(plugin)]
    tasks = {each.name: each for each in records if isinstance(each, Task)}
    if taken := tasks.keys() & SHIPPED.keys():
        raise InputError(f"plugins: there is already a Task called {min(taken)}")
    known = [*SHIPPED, *tasks]
    if name not in known:
        hint = ". `plugins=` replaces the job's list, so name its own too." * bool(plugins)
        raise InputError(f"{name_or_path}: task: {name!r} is not one of {', '.join(known)}{hint}")
    for each in records:
        if each.task and each.task not in [*known, *installed()]:
            raise InputError(f"plugins: {each.name}: there is no task {each.task!r}")
    task = tasks.get(name) or shipped_task(name)
    if not plugins:
        return validated(task.job, settings, problems, name_or_path)
    schema = schema_with(task, [each for each in records if each.task in (None, name)])
    return validated(schema, settings | {"plugins": plugins}, problems, name_or_path)


def _located(plugins: Any, folder: Path) -> list[str]:
    """A job's file names its plug-ins from its own folder, and the command line from here."""
    plugins = [plugins] if isinstance(plugins, str) else plugins or []
    if not isinstance(plugins, list) or not all(isinstance(each, str) for each in plugins):
        raise InputError(f"plugins: is a list, such as [my_metric.py], not {plugins!r:.80}")
    found = (str((folder / Path(p).expanduser()).resolve()) if is_file(p) else p for p in plugins)
    return list(dict.fromkeys(found))
