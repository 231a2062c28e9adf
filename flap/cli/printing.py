"""Results on standard output, for people or as JSON."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False), flush=True)


def is_watched() -> bool:
    """On a terminal the results show the progress, and a bar would be drawn over them."""
    return sys.stdout.isatty()


def print_scores(rows: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
    """One line a score, one column a row: that fits any terminal, however many scores there are."""
    found = [each for _, scores in rows for each in scores.items()]
    names = dict.fromkeys(name for name, value in found if isinstance(value, int | float))

    def shown(value: Any) -> str:
        return "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)

    print_columns([(title, {n: shown(scores.get(n)) for n in names}) for title, scores in rows])


def print_columns(columns: Sequence[tuple[str, Mapping[str, str]]]) -> None:
    """Each column has its title, and its cells by the name of their line."""
    names = dict.fromkeys(name for _, cells in columns for name in cells)
    first = max(map(len, names))
    widths = [max(len(title), 6, *map(len, cells.values())) for title, cells in columns]
    print(" " * first, *map(str.rjust, (title for title, _ in columns), widths), sep="  ")
    for name in names:
        line = (cells.get(name, "") for _, cells in columns)
        print(name.ljust(first), *map(str.rjust, line, widths), sep="  ")
