from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.headlines.article import Article
from flap.headlines.prompting.completions import choose_answer, choose_headline, read_answer
from flap.headlines.prompting.prompts import fill_completion
from flap.models.prompts import Completion

RANKED = SimpleNamespace(answer="9", calculation="Copy(9)")
SLIP = "3 plus 4 is 8.\nCALCULATION: Add(3,4)\nANSWER: 8"


@pytest.mark.parametrize(
    ("text", "calculator", "answer", "source"),
    [
        (SLIP, True, "7", "calculator"),
        (SLIP, False, "8", "model"),
        ("So.\nanswer: $1,300.", True, "1,300", "model"),
        ("So.\nCALCULATION: Add(3,4)", True, "7", "calculator"),
        ("ANSWER: 5\nCALCULATION: Add(3,4)\nANSWER: 7", True, "5", "model"),
        ("CALCULATION: Add(3,\nANSWER: many", True, "9", "fallback"),
        ("", True, "9", "fallback"),
    ],
)
def test_where_the_answer_comes_from(text, calculator, answer, source):
    filled = read_answer(Completion(text), calculator, RANKED)
    assert (filled.answer, filled.source) == (answer, source)


def test_division_by_zero_keeps_the_stated_answer_and_says_why():
    filled = read_answer(Completion("CALCULATION: Divide(3,0)\nANSWER: 3"), calculator=True)
    assert (filled.answer, filled.calculation) == ("3", None)
    assert "division by zero" in filled.calculation_error


@given(st.text(), st.integers(0, 999), st.integers(0, 999))
def test_a_taught_completion_reads_back(rationale, left, right):
    article = Article("text", answer=str(left - right), calculation=f"Subtract({left}, {right})")
    filled = read_answer(Completion(fill_completion(article, f"So {rationale}")), calculator=True)
    assert (filled.answer, filled.stated) == (article.answer, article.answer)


@given(st.lists(st.sampled_from(["CALCULATION:", "ANSWER:", "Add(", "1", ",", ")", "\n", "/0"])))
def test_any_text_gives_an_answer_when_there_is_a_fallback(pieces):
    assert read_answer(Completion("".join(pieces)), True, RANKED).answer


def test_a_derivable_answer_is_preferred_and_another_flagged():
    beams = [Completion("?"), Completion("ANSWER: 5"), Completion("ANSWER: 7")]
    preferred = choose_answer(beams, lambda number: number == "7")
    assert (preferred.answer, preferred.flagged) == ("7", False)
    doubtful = choose_answer(beams, lambda _: False, fallback=RANKED)
    assert (doubtful.answer, doubtful.flagged) == ("5", True)


def test_a_derivable_headline_is_preferred_and_another_flagged():
    beams = [Completion(text) for text in ("5 Leave", "Some Leave", "7 of 8 Go", "\n7 Leave\nMore")]
    preferred = choose_headline(beams, lambda number: number == "7")
    assert (preferred.headline, preferred.first, preferred.flagged) == ("7 Leave", "5 Leave", False)
    doubtful = choose_headline(beams, lambda _: False)
    assert (doubtful.headline, doubtful.underivable) == ("5 Leave", ("5",))
