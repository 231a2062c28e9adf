from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.games.dates import day_comes_first, parse_day, spell_day


@pytest.mark.parametrize(
    "spelling",
    [
        *("09_03_16", "2016-09-03", "2016/9/3", "20160903", "2016-09-03T19:30:00Z", "3-Sep-16"),
        *("3 September 2016", "Sept. 3rd, 2016", "Saturday, September 3, 2016 7:30 PM"),
    ],
)
def test_spellings_with_one_meaning(spelling):
    assert parse_day(spelling) == date(2016, 9, 3)


def test_day_and_month_are_told_apart_only_by_evidence():
    assert parse_day("25.01.2024") == parse_day("1/25/24") == date(2024, 1, 25)
    assert parse_day("04/04/2024") == date(2024, 4, 4)
    with pytest.raises(ValueError, match="could be 2024-01-02 or 2024-02-01"):
        parse_day("01/02/2024")
    assert parse_day("01/02/2024", day_first=False) == date(2024, 1, 2)
    assert day_comes_first(["01/02/2024", "25/01/2024"]) is True
    assert day_comes_first(["01/25/2024", "25/01/2024"]) is None
    assert day_comes_first(["01_25_24"]) is None


@pytest.mark.parametrize("spelling", ["", "Friday", "02_30_16", "2024111", "May 2016", "42000"])
def test_what_is_not_a_day(spelling):
    with pytest.raises(ValueError, match="is not a date"):
        parse_day(spelling)


@given(st.dates())
def test_a_spelled_day_is_read_back(day):
    assert parse_day(spell_day(day)) == day
