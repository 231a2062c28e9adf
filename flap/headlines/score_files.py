"""The official scorer's files: headlines, gold numbers, types and predictions, each one a line."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from flap.errors import InputError
from flap.files.text import read_lines
from flap.headlines.scores import Reference, numbers_in

MAX_LINE_LENGTH = 10_000
_IS_COPY = {"0": True, "1": False}


def read_references(
    headlines: Path, numbers: Path | None = None, types: Path | None = None
) -> list[Reference]:
    lines = _read(headlines)
    while lines and not lines[-1]:
        lines.pop()
    if not lines:
        raise InputError(f"{headlines}: holds no headline")
    if "" in lines:
        raise InputError(f"{headlines}, line {lines.index('') + 1}: the headline is empty")
    references = [Reference(line) for line in lines]
    for index, number in enumerate(read_predictions(numbers, len(lines)) if numbers else []):
        if not number and not numbers_in(lines[index]):
            continue
        if not numbers_in(number):
            raise InputError(f"{numbers}, line {index + 1}: {number[:40]!r} is not a number")
        references[index] = replace(references[index], number=number)
    for index, kind in enumerate(read_predictions(types, len(lines)) if types else []):
        if kind not in _IS_COPY:
            raise InputError(
                f"{types}, line {index + 1}: the type is {kind[:40]!r}, "
                "but must be 0 (copy) or 1 (reasoning)"
            )
        references[index] = replace(references[index], is_copy=_IS_COPY[kind])
    return references


def read_predictions(path: Path, expected: int) -> list[str]:
    """Read `expected` lines. An empty line is an empty prediction, unless it trails the last."""
    lines = _read(path)
    if len(lines) < expected or any(lines[expected:]):
        raise InputError(f"{path}: {len(lines):,} lines for {expected:,} references")
    if lines and lines[0].startswith('{"'):
        raise InputError(
            f"{path}: holds JSON. Give one plain prediction a line, as without --json."
        )
    return lines[:expected]


def write_predictions(path: Path, predictions: Iterable[str | None]) -> None:
    """Write headlines or answers as the official scorer reads them. None is an empty line."""
    lines = (" ".join((prediction or "").split()) + "\n" for prediction in predictions)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8", newline="\n")


def write_references(folder: Path, references: Sequence[Reference]) -> None:
    """Write the official scorer's three files. Types are left out unless every row has one."""
    write_predictions(folder / "target.txt", (row.headline for row in references))
    numbers = (row.number or next(iter(numbers_in(row.headline)), None) for row in references)
    write_predictions(folder / "number_gt.txt", numbers)
    if all(row.is_copy is not None for row in references):
        types = ("0" if row.is_copy else "1" for row in references)
        write_predictions(folder / "number_type.txt", types)


def _read(path: Path) -> list[str]:
    lines = [" ".join(line.split()) for line in read_lines(path)]
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"{path}, line {number}: over {MAX_LINE_LENGTH:,} characters")
    return lines
