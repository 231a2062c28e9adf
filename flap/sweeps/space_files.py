"""Space files: finding them, overriding their keys, and fitting them to their job's schema."""

import difflib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from flap.config.jobs import job_keys, suggest, with_overrides
from flap.config.settings import Job
from flap.config.yaml_text import MAX_BYTES, parse_yaml
from flap.errors import InputError
from flap.files.text import read_text
from flap.pipelines.jobs import load_job
from flap.sweeps.spaces import Dimension, Point, Space, as_overrides


def shipped_spaces() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    home = package if (package / "tune_spaces").is_dir() else package.parent
    return {path.stem: path for path in sorted(home.glob("tune_spaces/*.yaml"))}


def find_space(name_or_path: str) -> Path:
    path = Path(name_or_path)
    found = path if path.is_file() else shipped_spaces().get(name_or_path)
    if found is None:
        names = list(shipped_spaces())
        raise InputError(
            f"{name_or_path}: no such space or file.{suggest(name_or_path, names)}"
            f" The shipped spaces are {', '.join(names)}."
        )
    return found


def load_space(
    name_or_path: str, overrides: Sequence[str] = (), data: str | Path | None = None
) -> tuple[Space, Job]:
    """The space, and its job with every fixed key set.

    An override that isn't one of the space's own keys sets the job's, and ends any search of it.
    """
    path = find_space(name_or_path)
    content = parse_yaml(read_text(path, MAX_BYTES), name_or_path)
    if not isinstance(content, dict) or not content.keys() >= {"job", "metric", "search"}:
        raise InputError(f"{name_or_path}: a space is a YAML mapping with job, metric and search")
    if isinstance(content.get("job"), str) and (path.parent / content["job"]).is_file():
        content["job"] = str(path.parent / content["job"])
    search = dict(_dimensions("search", content["search"]))
    for_space, for_job = [], []
    for override in overrides:
        key, equals, text = override.partition("=")
        key = key.strip()
        head = key.partition(".")[0]
        if head == "search" and equals:
            search = _with_override(search, key, parse_yaml(text, override))
        elif difflib.get_close_matches(head, Space.model_fields, cutoff=0.8):
            for_space.append(override)
        else:
            for_job.append(override)
            taken = set(_leaves(f"search.{key}", parse_yaml(text, override)))
            search = {name: dim for name, dim in search.items() if not taken & _keys_of(name, dim)}
    content["search"] = {key.removeprefix("search."): each for key, each in search.items()}
    space: Space = with_overrides(Space, content, for_space, name_or_path)  # type: ignore[type-var]
    job = load_job(space.job, [*as_overrides(space.fixed), *for_job], data)
    return _fitted_to_job(space, job, name_or_path), job


def job_at(job: Job, point: Point) -> Job:
    """The job of one trial."""
    return with_overrides(type(job), job.model_dump(mode="json"), as_overrides(point), "the job")


def own_value(job: Job, key: str) -> Any:
    return reduce(lambda group, name: (group or {}).get(name), key.split("."), _plain(job))


def space_yaml(space: Space) -> str:
    search = {key: each.model_dump(exclude_defaults=True) for key, each in space.search.items()}
    content = _plain(space) | {"trials": space.trial_count, "search": search}
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None)


def refuse(source: str, problems: Sequence[str]) -> None:
    if problems:
        raise InputError("\n  ".join([f"{source} can't be searched:", *problems]))


def _plain(settings: Job | Space) -> Any:
    return settings.model_dump(mode="json")


def _dimensions(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Keys may be dotted, or nested as in a job file."""
    is_group = isinstance(value, dict) and (
        key == "search" or (value and not value.keys() & Dimension.model_fields.keys())
    )
    if key == "search" and not is_group:
        raise InputError("search: is a mapping, such as `selector.depth: {low: 3, high: 9}`")
    if is_group and (key == "search" or any(isinstance(each, dict) for each in value.values())):
        found = [
            pair for name, each in value.items() for pair in _dimensions(f"{key}.{name}", each)
        ]
        keys = [name for name, _ in found]
        if twice := next((name for name in keys if keys.count(name) > 1), None):
            raise InputError(f"{twice} is set twice")
        yield from found
    else:
        yield key, value


def _with_override(search: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """Replace the whole search, one key's values or one of their fields. null drops a key."""
    owner, _, field = key.rpartition(".")
    if field in Dimension.model_fields and isinstance(search.get(owner), dict):
        return search | {owner: search[owner] | {field: value}}
    kept = {name: each for name, each in search.items() if not f"{name}.".startswith(f"{key}.")}
    if value is None and kept != search:
        return kept
    return kept | dict(_dimensions(key, value))


def _leaves(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves(f"{key}.{name}", each)
    else:
        yield key


def _keys_of(key: str, dimension: Any) -> set[str]:
    """The keys that a search of `key` sets. A choice can be a group of settings."""
    lists = dimension.values() if isinstance(dimension, dict) else ()
    values = [value for each in lists if isinstance(each, list) for value in each]
    return {key, *(leaf for value in values for leaf in _leaves(key, value))}


def _fitted_to_job(space: Space, job: Job, source: str) -> Space:
    fields = dict(job_keys(type(job)))
    search, problems = {}, []
    for key, dimension in space.search.items():
        try:
            if key not in fields:
                raise InputError(f"unknown key.{suggest(key, list(fields))}")
            if key in ("plugins", "task"):
                raise InputError("decides what the job's keys are, so it can't vary")
            if key.partition(".")[0] == "resources":
                raise InputError("resources don't change a result, so every trial would be alike")
            kinds = (fields[key].annotation, *get_args(fields[key].annotation))
            kind = next((each for each in (float, int) if each in kinds), None)
            search[key] = _typed(dimension, kind, own_value(job, key))
        except InputError as error:
            problems.append(f"search.{key}: {error}")
        except ValidationError as error:
            problems.append(f"search.{key}: {error.errors()[0]['ctx']['error']}")
    refuse(source, problems)
    return space.model_copy(update={"search": search})


def _typed(dimension: Dimension, kind: type[int] | type[float] | None, own: Any) -> Dimension:
    """With numbers of the key's own type, and a relative range made absolute."""
    if dimension.listed is not None:
        values = [_as_float(each) if kind is float else each for each in dimension.listed]
        return Dimension.model_validate({"grid" if dimension.grid else "choices": values})
    if kind is None:
        raise InputError("is not a number, so give choices or a grid")
    numbers = dimension.model_dump(include={"low", "high", "step"}, exclude_none=True)
    if dimension.relative:
        if not own or own < 0:
            raise InputError(f"a relative range needs a job whose value is above 0, not {own}")
        scaled = {name: float(f"{each * own:.12g}") for name, each in numbers.items()}
        numbers = {
            name: max(1, round(each)) if kind is int else each for name, each in scaled.items()
        }
    if kind is int and any(each % 1 for each in numbers.values()):
        raise InputError("is a whole number, so low, high and step must be too")
    typed = {name: kind(each) for name, each in numbers.items()}
    return Dimension.model_validate(typed | {"log": dimension.log})


def _as_float(value: Any) -> Any:
    if not isinstance(value, bool):
        with suppress(TypeError, ValueError, OverflowError):
            return float(value)
    return value
