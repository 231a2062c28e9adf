"""Job files: finding them, overriding their keys, and saying all that is wrong at once."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from flap.arguments import Overrides, override_list
from flap.config.settings import Job
from flap.config.yaml_text import MAX_BYTES, MAX_DEPTH, parse_yaml
from flap.errors import InputError
from flap.files.text import read_text

J = TypeVar("J", bound=Job)


def shipped_jobs() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    # A wheel has the jobs inside the package, and a checkout has them beside it.
    folder = package / "jobs" if (package / "jobs").is_dir() else package.parent / "jobs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_job(name_or_path: str) -> Path:
    shipped = shipped_jobs()
    if Path(name_or_path).is_file():
        return Path(name_or_path)
    if name_or_path in shipped:
        return shipped[name_or_path]
    raise InputError(
        f"{name_or_path}: no such job or file.{suggest(name_or_path, list(shipped))}"
        f" The shipped jobs are {', '.join(shipped)}."
    )


def read_job(name_or_path: str, data: str | Path | None = None) -> dict[str, Any]:
    settings = parse_yaml(read_text(find_job(name_or_path), MAX_BYTES), name_or_path)
    if not isinstance(settings, dict):
        raise InputError(f"{name_or_path}: a job is a YAML mapping, such as `seed: 1`")
    return settings if data is None else _merged(settings, {"data": {"path": str(data)}})


def overridden(settings: Any, overrides: Sequence[str]) -> tuple[Any, list[str]]:
    """The settings after each `a.b=value` in turn, and what is wrong with any of those."""
    problems = []
    for override in [overrides] if isinstance(overrides, str) else overrides:
        try:
            settings = _merged(settings, _parse_override(override))
        except InputError as error:
            problems.append(str(error))
    return settings, problems


def with_overrides(schema: type[J], settings: Any, overrides: Sequence[str], source: str) -> J:
    return validated(schema, *overridden(settings, overrides), source)


def validated(schema: type[J], settings: Any, problems: list[str], source: str) -> J:
    try:
        job = schema.model_validate(settings)
    except ValidationError as error:
        problems += [line for detail in error.errors() for line in _explain(detail, schema)]
    if problems:
        raise InputError("\n  ".join([f"{source} has settings that can't be used:", *problems]))
    return job


def job_yaml(job: Job) -> str:
    return yaml.safe_dump(job.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


def job_keys(schema: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every dotted key of a schema, groups included."""
    for name, field in schema.model_fields.items():
        yield prefix + name, field
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from job_keys(kind, f"{prefix}{name}.")


def dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings, under their keys on the command line."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def suggest(word: str, choices: Sequence[str]) -> str:
    word = word.lower()
    last_part = word.rpartition(".")[2]
    close = difflib.get_close_matches(word, choices, n=1, cutoff=0.85)
    close = close or [choice for choice in choices if choice.endswith(f".{last_part}")]
    close = close or difflib.get_close_matches(word, choices, n=1)
    return f" Did you mean {' or '.join(close)}?" if close else ""


def _parse_override(override: str) -> Any:
    key, equals, text = override.partition("=")
    parts = key.strip().split(".")
    if not equals or not all(parts) or len(parts) > MAX_DEPTH:
        raise InputError(f"{override}: an override is KEY=VALUE, such as train.epochs=3")
    value = parse_yaml(text, override)
    for part in reversed(parts):
        value = {part: value}
    return value


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _explain(detail: ErrorDetails, schema: type[Job]) -> list[str]:
    key = ".".join(map(str, detail["loc"]))
    if detail["type"] == "extra_forbidden":
        keys = [name for name, _ in job_keys(schema)]
        if key in keys:
            return [f"{key}: in a file, write each part of a key on its own, indented line"]
        value = detail["input"]
        if isinstance(value, dict) and len(value) == 1:
            key += f".{next(iter(value))}"
        return [f"{key}: unknown key.{suggest(key, keys)}"]
    if detail["type"] == "value_error":
        lines = str(detail["ctx"]["error"]).splitlines()
        return [f"{key}: {line}" if key else line for line in lines]
    if detail["type"] == "model_type":
        return [f"{key}: is a group of settings, not {detail['input']!r:.80}"]
    return [f"{key}: {detail['msg'].removeprefix('Input ')}, not {detail['input']!r:.80}"]


def dotted_list(overrides: Overrides) -> list[str]:
    """With a nested dict spelt out, so that each item sets one key."""
    return override_list(dict(dotted(overrides)) if isinstance(overrides, Mapping) else overrides)
