from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.headlines.numerals import format_number, parse_numeral, parse_words


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("Sixty-six", 66),
        ("twenty one", 21),
        ("twenty-fifth", 25),
        ("the third", 3),
        ("a third", Fraction(1, 3)),
        ("a second", 2),
        ("two-thirds", Fraction(2, 3)),
        ("three quarters of a million", 750_000),
        ("two hundred and six thousand and one", 206_001),
        ("twelve hundred", 1200),
        ("a hundred", 100),
        ("millionth", 10**6),
        ("a dozen", 12),
        ("half a dozen", 6),
        ("a dozen and a half", 18),
        ("two decades", 20),
        ("quarter-century", 25),
        ("a half million", 500_000),
        ("two-and-a-half", Fraction(5, 2)),
        ("1.5 million", 1_500_000),
        ("23rd", 23),
        ("a pair of", 2),
        ("fourfold", 4),
        ("Sept.", 9),
    ],
)
def test_words(words, value):
    assert parse_words(words) == value


@pytest.mark.parametrize(
    "words", ["", "the", "and", "many", "two three", "twenty twelve", "one and", "five goats"]
)
def test_words_that_are_no_number(words):
    assert parse_words(words) is None


@pytest.mark.parametrize("text", ["", "1,30", "1,3000", "0,300", "1.2.3", "1e9", "3/0", "²", "nan"])
def test_text_that_is_no_numeral(text):
    assert parse_numeral(text) is None


@given(st.integers(-(10**20), 10**20), st.integers(0, 25))
def test_a_decimal_survives_formatting(digits, places):
    value = Fraction(digits, 10**places)
    assert parse_numeral(format_number(value)) == value
