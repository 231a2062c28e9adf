import pytest

from flap.facts.numbers import is_number, parse_number, read_number, spell


def test_spelled_numbers_read_back():
    assert [parse_number(spell(n)) for n in range(21)] == list(range(21))
    assert spell(12) == "twelve"


@pytest.mark.parametrize("n", [-1, 21])
def test_only_small_numbers_are_spelled(n):
    with pytest.raises(ValueError, match="0 to 20"):
        spell(n)


@pytest.mark.parametrize(
    ("word", "value"), [("07", 7), ("1,200", 1200), ("Nine", 9), ("Forty-two", 42), ("ninety", 90)]
)
def test_numbers(word, value):
    assert is_number(word)
    assert parse_number(word) == value


@pytest.mark.parametrize("word", ["", "a", "third", "76ers", "4:31", "1.5", "\u00b2", "9" * 5000])
def test_words_that_are_not_whole_numbers(word):
    assert not is_number(word)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("twenty one points", (21, 2)),
        ("thirty - three points", (33, 3)),
        ("twenty three - pointers", (20, 1)),
        ("twenty", (20, 1)),
        ("points", None),
    ],
)
def test_numbers_of_several_words(words, expected):
    assert read_number(words.split(), 0) == expected
