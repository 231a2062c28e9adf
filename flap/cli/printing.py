"""Results on standard output, for people or as JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False))


def print_scores(rows: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
    """One line a score, one column a row: that fits any terminal, however many scores there are."""
    found = [each for _, scores in rows for each in scores.items()]
    names = dict.fromkeys(name for name, value in found if isinstance(value, int | float))
    first = max(map(len, names))
    widths = [max(len(title), 6) for title, _ in rows]
    print(" " * first, *(t.rjust(w) for (t, _), w in zip(rows, widths, strict=True)), sep="  ")
    for name in names:
        values = [scores.get(name) for _, scores in rows]
        cells = [
            "" if v is None else f"{v:.2f}" if isinstance(v, float) else str(v) for v in values
        ]
        print(name.ljust(first), *map(str.rjust, cells, widths), sep="  ")
