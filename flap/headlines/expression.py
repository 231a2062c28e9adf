"""The grammar of calculations, such as `Round(Paraphrase(12,500,K),0)`."""

import re
from dataclasses import dataclass

from flap.errors import InputError
from flap.headlines.article import OPERATORS, operator_named
from flap.headlines.numerals import parse_numeral

MAX_LENGTH = 1000
MAX_DEPTH = 32

_TEXT_OPERATORS = ("Copy", "Trans", "Span")
_CALL = re.compile(r"\s*([A-Za-z]+)\s*\(")
_PLAIN_ARGUMENT = re.compile(r"[^(),]*")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Call:
    """An operator with its arguments: further calls, or text that the operator interprets."""

    operator: str
    arguments: tuple["Call | str", ...]


def parse(expression: str) -> Call | str:
    """The tree of a calculation. A bare numeral is its own calculation."""
    if len(expression) > MAX_LENGTH:
        raise InputError(f"longer than the limit of {MAX_LENGTH:,} characters")
    if parse_numeral(expression.strip()) is not None:
        return expression.strip()
    if not _CALL.match(expression):
        raise InputError("expected an operator and its arguments, such as Add(2,3)")
    call, end = _call(expression, 0, depth=1)
    if expression[end:]:
        raise InputError(f"unexpected {expression[end]!r} at character {end + 1}")
    return call


def _call(source: str, start: int, depth: int) -> tuple[Call, int]:
    """The call at `start`, and the position of what follows it."""
    if depth > MAX_DEPTH:
        raise InputError(f"nested deeper than the limit of {MAX_DEPTH} operators")
    opening = _CALL.match(source, start)
    assert opening
    operator = operator_named(opening[1])
    if operator is None:
        raise InputError(f"unknown operator {opening[1]}; the operators are {', '.join(OPERATORS)}")
    if operator in _TEXT_OPERATORS:
        end = _closing_bracket(source, opening.end(), operator)
        text = source[opening.end() : end].strip()
        if not text:
            raise InputError(f"{operator} takes one argument, and has none")
        return Call(operator, (text,)), _end_of(_SPACE, source, end + 1)
    pieces, end = _pieces(source, opening.end(), operator, depth)
    return Call(operator, _two_arguments(operator, pieces)), _end_of(_SPACE, source, end + 1)


def _pieces(source: str, start: int, operator: str, depth: int) -> tuple[list[Call | str], int]:
    """What stands between the commas of a call, and the position of its closing bracket."""
    pieces: list[Call | str] = []
    while True:
        if _CALL.match(source, start):
            call, end = _call(source, start, depth + 1)
            pieces.append(call)
        else:
            end = _end_of(_PLAIN_ARGUMENT, source, start)
            pieces.append(source[start:end])
        if end == len(source):
            raise InputError(f"{operator} lacks its closing bracket")
        if source[end] == ")":
            return pieces, end
        if source[end] != ",":
            raise InputError(f"unexpected {source[end]!r} at character {end + 1}")
        start = end + 1


def _two_arguments(operator: str, pieces: list[Call | str]) -> tuple[Call | str, ...]:
    """Tell the comma between two arguments from the commas within their numerals."""
    readings = []
    for cut in range(1, len(pieces)):
        left, right = _joined(pieces[:cut]), _joined(pieces[cut:])
        if left and right:
            readings.append((left, right))
    if len(readings) > 1:
        # In 50,000,100,000 the last 000 is no number of its own.
        readings = [pair for pair in readings if not str(pair[1]).startswith("0")] or readings
    if not readings:
        raise InputError(f"{operator} takes two arguments")
    if len(readings) > 1:
        first, second = readings[:2]
        raise InputError(
            f"{operator} may mean {first[0]} and {first[1]}, or {second[0]} and {second[1]}; "
            "put a space after the comma between its arguments"
        )
    return readings[0]


def _joined(pieces: list[Call | str]) -> Call | str | None:
    if len(pieces) == 1:
        return pieces[0] if isinstance(pieces[0], Call) else pieces[0].strip()
    if any(isinstance(piece, Call) for piece in pieces):
        return None
    numeral = ",".join(map(str, pieces)).strip()
    return numeral if parse_numeral(numeral) is not None else None


def _closing_bracket(source: str, start: int, operator: str) -> int:
    unclosed = 1
    for position in range(start, len(source)):
        unclosed += (source[position] == "(") - (source[position] == ")")
        if not unclosed:
            return position
    raise InputError(f"{operator} lacks its closing bracket")


def _end_of(pattern: re.Pattern[str], source: str, start: int) -> int:
    match = pattern.match(source, start)
    return match.end() if match else start
