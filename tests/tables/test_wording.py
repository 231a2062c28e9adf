"""Words that change what a number must be: its column, its direction, its period, its scale."""

import pytest

from flap.tables.check import fix, trace
from flap.tables.table import Cell
from flap.tables.texts import backed_text
from flap.tables.values import amounts
from tests.tables.test_tracing import LEAGUE, SCORERS, table

RESULTS = table(
    "Harwick (in million dollars)",
    "Quarter|Revenue|Profit|Dividend|Shops",
    "Q4 2023|1000|120|1.10|80",
    "Q1 2024|1210.4|151.2|1.20|85",
    "Q3 2024|1250|139.8|1.30|88",
    "Q4 2024|1400|207.1|1.35|92",
)
REVENUE = "Revenue came to $1.4 billion in Q4 2024"


def is_supported(source, text):
    return {claim.verdict for claim in trace(source, text)} == {"supported"}


@pytest.mark.parametrize(
    ("source", "text", "true", "false"),
    [
        (RESULTS, REVENUE + ". Profit rose {}%.", "48", "12"),
        (RESULTS, REVENUE + ", and profit rose {}%.", "48", "12"),
        (RESULTS, REVENUE + ", up {}% year on year.", "40", "12"),
        (RESULTS, REVENUE + ", up {}% from the previous quarter.", "12", "40"),
        (RESULTS, "Revenue in Q4 2024 was 12% {} than in Q3 2024.", "higher", "lower"),
        (RESULTS, "In Q4 2024 it made a {} of $207.1 million.", "profit", "loss"),
        (SCORERS, "Lind scored three {} goals than Okoro.", "fewer", "more"),
        (LEAGUE, "United {} Rovers by 7 points.", "trail", "lead"),
        (SCORERS, "Okoro and Lind scored {} goals.", "33", "34"),
    ],
)
def test_only_the_true_one_passes(source, text, true, false):
    assert is_supported(source, text.format(true))
    assert not is_supported(source, text.format(false))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (RESULTS, "The dividend in Q4 2024 was $1.35."),
        (RESULTS, "It had 92 shops in Q4 2024."),
        (RESULTS, "Profit in Q4 2024 was between $200 million and $210 million."),
        (SCORERS, "Okoro scored 0.9 goals per game."),
        (SCORERS, "Okoro scored 16 or more goals."),
        (LEAGUE, "Rovers lost or drew 6 games."),
    ],
)
def test_a_fix_spares_a_true_number_that_no_cell_states(source, text):
    assert fix(source, text) == text


def test_a_year_goes_with_the_nearer_quarter():
    *_, year = trace(RESULTS, REVENUE + ", up 12% from Q3 2024.")
    assert year.cells == (Cell(2, 0),)


def test_points_between_thousands_follow_the_other_columns():
    for area, people in ("34,5", 12_500), ("34.5", 12.5):
        towns = table("", "Town|People|Area", f"Alten|12.500|{area}")
        assert amounts(towns)[Cell(0, 1)].value == people


def test_a_sentence_may_start_with_any_sign():
    true = "Okoro scored 18 goals."
    assert backed_text(SCORERS, f"{true} (Lind scored 77.)") == true
