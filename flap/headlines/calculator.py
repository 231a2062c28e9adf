"""Executes NumHG's calculations exactly."""

import math
import operator
import re
from fractions import Fraction

from flap.errors import InputError
from flap.headlines.expression import Call, parse
from flap.headlines.numerals import (
    MAX_DIGITS,
    decimal_places,
    format_number,
    parse_numeral,
    parse_words,
)
from flap.number_words import SCALE_LETTERS, SCALES

MAX_ROUNDING_DIGITS = 20
UNITS = {letter: SCALES[word] for word, letter in SCALE_LETTERS.items()}

_ARITHMETIC = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
}
_QUOTED_LENGTH = 80
# Scores, times and dates can be copied, though they have no value: 50-50, 4:30, 9/11/01.
_COMPOUND = re.compile(r"[0-9]+(?:[-:/][0-9]+)+")


def calculate(expression: str) -> str:
    """Work out a calculation in NumHG's notation.

    Args:
        expression: Such as `Add(19, Trans(two dozen))`.

    Returns:
        The answer, as a headline would write it. If there is none, InputError is raised.
    """
    try:
        return _answer(parse(expression))
    except InputError as error:
        shown = expression[:_QUOTED_LENGTH] + "..." * (len(expression) > _QUOTED_LENGTH)
        raise InputError(f"calculation {shown!r}: {error}") from None


calc = calculate
"""The command's name for it."""


def _answer(tree: Call | str) -> str:
    if isinstance(tree, Call) and tree.operator == "Copy":
        spelling = str(tree.arguments[0])
        if not _COMPOUND.fullmatch(spelling):
            _numeral(spelling)
        return spelling
    value = _value(tree)
    if isinstance(tree, Call) and tree.operator == "Trans" and decimal_places(value) is None:
        return f"{value.numerator}/{value.denominator}"
    return format_number(value)


def _value(tree: Call | str) -> Fraction:
    if isinstance(tree, str):
        return _numeral(tree)
    if len(tree.arguments) == 1:
        return _text_value(tree.operator, str(tree.arguments[0]))
    left, right = _value(tree.arguments[0]), tree.arguments[1]
    if tree.operator == "Paraphrase":
        return left / _unit(right)
    if tree.operator in ("Round", "SRound"):
        step = Fraction(10) ** -_digits(right)
        return step * (round if tree.operator == "Round" else math.trunc)(left / step)
    try:
        return _ARITHMETIC[tree.operator](left, _value(right))
    except ZeroDivisionError:
        raise InputError("division by zero") from None


def _text_value(name: str, text: str) -> Fraction:
    if name == "Copy":
        return _numeral(text)
    value = parse_words(text)
    if value is not None:
        return value
    if name == "Span":
        return Fraction(1)  # A span names one thing to count: "his granddaughter".
    raise InputError(f"{text!r} is not a number in words")


def _numeral(text: str) -> Fraction:
    value = parse_numeral(text)
    if value is not None:
        return value
    if len(text) > MAX_DIGITS:
        raise InputError(f"a numeral is longer than the limit of {MAX_DIGITS} characters")
    if parse_numeral(text.partition("/")[2]) == 0:
        raise InputError("division by zero")
    hint = f"; write Trans({text})" if parse_words(text) is not None else ""
    raise InputError(f"{text!r} is not a numeral{hint}")


def _unit(argument: Call | str) -> int:
    if isinstance(argument, Call) or argument.upper() not in UNITS:
        raise InputError(f"Paraphrase's second argument is one of {', '.join(UNITS)}")
    return UNITS[argument.upper()]


def _digits(argument: Call | str) -> int:
    digits = _value(argument)
    if digits.denominator != 1 or abs(digits) > MAX_ROUNDING_DIGITS:
        raise InputError(
            "the digits to round to are a whole number "
            f"from -{MAX_ROUNDING_DIGITS} to {MAX_ROUNDING_DIGITS}"
        )
    return int(digits)
