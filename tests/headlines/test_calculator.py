import contextlib
import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.headlines.article import OPERATORS
from flap.headlines.calculator import calculate
from flap.headlines.expression import MAX_DEPTH, MAX_LENGTH


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("Copy( 6.0 )", "6.0"),
        ("Copy(9/11)", "9/11"),
        ("Copy(1,300)", "1,300"),
        ("Copy(50-50)", "50-50"),
        ("Trans(two-thirds)", "2/3"),
        ("Trans(two and a half)", "2.5"),
        ("Add(Span(a baker (retired), 70),Span(two sons))", "2"),
        ("Add(Span(a baker),Span(two))", "3"),
        ("paraphrase( 41,500 , k )", "41.5"),
        ("Paraphrase(Trans(2.5 billion),M)", "2500"),
        ("Round(2.5,0)", "2"),
        ("Round(3.5,0)", "4"),
        ("Round(2.675,2)", "2.68"),
        ("Round(2.96,1)", "3"),
        ("Round(1,249,-2)", "1200"),
        ("SRound(7.99,1)", "7.9"),
        ("SRound(-7.99,0)", "-7"),
        ("Add(0.1,.2)", "0.3"),
        ("Subtract(186,124)", "62"),
        ("Subtract(3,5)", "-2"),
        ("Multiply(1,000,Trans(Two))", "2000"),
        ("Add(40,000,300,000)", "340000"),
        ("Add(1,200, 300)", "1500"),
        ("Add(1, 200,300)", "200301"),
        ("Multiply(50,80%)", "40"),
        ("Multiply(Divide(1,3),3)", "1"),
        ("Divide(2,3)", "0.6666666667"),
        ("Divide(1,3000000000000)", "0"),
        ("Add(123456789012345678901234567890.5,0.25)", "123456789012345678901234567890.75"),
        (" 1,200 ", "1200"),
    ],
)
def test_answers(expression, answer):
    assert calculate(expression) == answer


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("", "expected an operator"),
        ("Divide(4,Subtract(2,2))", "division by zero"),
        ("Add(1/0,2)", "division by zero"),
        ("Power(2,3)", "unknown operator Power"),
        ("Add(1,2,3)", "Add takes two arguments"),
        ("Add(1,)", "Add takes two arguments"),
        ("Add(1,200,300)", "may mean 1 and 200,300, or 1,200 and 300"),
        ("Add(1,2", "Add lacks its closing bracket"),
        ("Copy(1", "Copy lacks its closing bracket"),
        ("Add(1,2) or so", "unexpected 'o' at character 10"),
        ("Copy()", "takes one argument"),
        ("Copy(two)", r"write Trans\(two\)"),
        ("Trans(several)", "not a number in words"),
        ("Paraphrase(5,X)", "one of K, M, B, T"),
        ("Round(5,0.5)", "whole number"),
        ("Round(5,99999999)", "from -20 to 20"),
        (f"Add({'9' * 61},1)", "limit of 60"),
        ("Add(1," * (MAX_DEPTH + 1) + "1" + ")" * (MAX_DEPTH + 1), "deeper than the limit"),
        ("Copy(1)".ljust(MAX_LENGTH + 1), "longer than the limit"),
    ],
)
def test_errors_name_their_cause(expression, cause):
    with pytest.raises(InputError, match=cause):
        calculate(expression)


def test_the_deepest_allowed_calculation_runs():
    assert calculate("Add(1," * MAX_DEPTH + "1" + ")" * MAX_DEPTH) == str(MAX_DEPTH + 1)


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_a_space_makes_any_grouped_numerals_unambiguous(left, right):
    assert calculate(f"Subtract({left:,}, {right:,})") == str(left - right)


_FRAGMENTS = [f"{name}(" for name in OPERATORS] + [*"(),,.-% K07", "000", "half", "a ", "dozen"]


@given(st.lists(st.sampled_from(_FRAGMENTS) | st.text(max_size=2)).map("".join))
def test_any_text_gives_an_answer_or_an_input_error(expression):
    with contextlib.suppress(InputError):
        assert any(character.isdigit() for character in calculate(expression))


@pytest.mark.parametrize("name", ["train.csv", "valid.csv"])
def test_numhg_gold_answers(real_data, name):
    with (real_data / "numhg" / name).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    right = 0
    for row in rows:
        with contextlib.suppress(InputError):
            right += calculate(row["cloze_annotation"]) == row["cloze_gt"]
    assert right / len(rows) >= 0.995
