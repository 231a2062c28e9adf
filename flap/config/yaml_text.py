"""YAML as plain data: no tags, no repeated keys, bounded in size and depth."""

from collections.abc import Hashable
from typing import Any

import yaml

from flap.errors import InputError

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} is set twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, source: str) -> Any:
    try:
        _check_size(text, source)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: {error.problem}{_hidden_cause(text)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{source}: {error}") from None


def _hidden_cause(text: str) -> str:
    """Text pasted from a page or a word processor has spaces that YAML takes for letters."""
    if (at := text.find("\N{NO-BREAK SPACE}")) < 0:
        return ""
    line = text.count("\n", 0, at) + 1
    return f". Line {line} has a no-break space: replace it with a plain one."


def _check_size(text: str, source: str) -> None:
    """Measure the document with its aliases expanded, without expanding them."""
    values = 0
    anchored: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values))
            anchored[event.anchor] = MAX_VALUES  # An alias inside its own anchor never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            anchored[anchor] = values - start
        values += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_collections) > MAX_DEPTH:
            raise InputError(f"{source}: nested deeper than the limit of {MAX_DEPTH}")
        if values > MAX_VALUES:
            raise InputError(f"{source}: more values than the limit of {MAX_VALUES:,}")
