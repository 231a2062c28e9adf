"""The page of settings: `python -m flap.pipelines.manual > docs/settings.md`."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined, to_jsonable_python

from flap.config.jobs import job_keys
from flap.pipelines.registry.lookup import shipped_tasks

SCHEMAS = {task.name: task.job for task in shipped_tasks()}

_INTRODUCTION = """# Settings

Every key of a job, by its `task`. A job file nests them, and the command line joins them with dots.
`flap run JOB --dry-run` shows a job's own values. Any job may also have [`plugins`](extending.md).
`python -m flap.pipelines.manual` writes this page.
"""


def settings_page() -> str:
    return "\n".join([_INTRODUCTION, *_sections()]).rstrip() + "\n"


def _sections() -> Iterator[str]:
    described: dict[tuple[str, Any], str] = {}
    for task, schema in SCHEMAS.items():
        yield f"## `task: {task}`\n\n| key | default | meaning |\n|---|---|---|"
        defaults: dict[str, Any] = {}
        skipped: tuple[str, ...] = ()
        for key, field in job_keys(schema):
            group, _, name = key.rpartition(".")
            # A group's default can differ from its class's.
            defaults[key] = getattr(defaults.get(group), name, field.default)
            if key.startswith(skipped):
                continue
            if not isinstance(defaults[key], BaseModel):
                yield f"| `{key}` | {_shown(defaults[key])} | {_meaning(field)} |"
            elif (name, field.annotation) in described:
                skipped += (f"{key}.",)
                yield f"| `{key}.*` | | The keys of {described[name, field.annotation]}. |"
            described.setdefault((name, field.annotation), f"`{key}` under `task: {task}`")
        yield ""


def _shown(default: Any) -> str:
    if default is PydanticUndefined:
        return "required"
    return "`" + json.dumps(to_jsonable_python(default)).strip('"') + "`"


def _meaning(field: FieldInfo) -> str:
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    listed = f" One of {', '.join(f'`{each}`' for each in choices)}." if len(choices) > 1 else ""
    return (field.description or "") + listed


if __name__ == "__main__":
    print(settings_page(), end="")
