import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.calculator import calculate
from flap.headlines.ranker.candidates import KINDS, derive
from flap.headlines.ranker.grounding import derivation
from flap.headlines.ranker.mentions import MAX_MENTIONS, read_passage

DATELINE = "(Mar 17, 2019  4:45 PM CDT) "


def test_mentions_and_their_roles():
    text = (
        "Ida Brandt, 64, paid $2.5 million on May 3 for five fifth-century urns, 12% off, in 1998."
    )
    found = [(m.spelling, m.scale, m.role) for m in read_passage(text).mentions]
    assert found == [
        ("64", 1, "age"),
        ("2.5", 10**6, "money"),
        ("3", 1, "date"),
        ("five", 1, "count"),
        ("fifth", 1, "duration"),
        ("century", 1, "count"),
        ("12", 1, "percent"),
        ("1998", 1, "year"),
    ]


@pytest.mark.parametrize(
    ("text", "number", "calculation"),
    [
        ("It drew 1,300 fans.", "1,300", "Copy(1,300)"),
        ("It drew 1,300 fans.", "1300", "Round(1,300, 0)"),
        ("It drew 1300 fans.", "1,300", "Copy(1300)"),
        ("It opens 24/7.", "24/7", "Copy(24/7)"),
        ("Twenty-six goats fled.", "26", "Trans(Twenty-six)"),
        ("Two dozen goats fled.", "24", "Trans(Two dozen)"),
        ("It cost $86,700.", "87", "Round(Paraphrase(86,700, K), 0)"),
        ("It cost $86,700.", "86", "SRound(Paraphrase(86,700, K), 0)"),
        ("It cost $0.4 million.", "400", "Paraphrase(Trans(0.4 million), K)"),
        ("It rose 6.5 points.", "7", "Add(SRound(6.5, 0), 1)"),
        ("The ship sank in 1962.", "57", "Subtract(2019, 1962)"),
        ("The ship sank in 1962.", "62", "Subtract(1962, 1900)"),
        ("The strike ran 72 hours.", "3", "Round(Divide(72, 24), 0)"),
        ("One in five agreed.", "20", "Round(Multiply(Divide(Trans(One), Trans(five)), 100), 0)"),
        ("It hit 12 sailors and four cooks.", "16", "Add(12, Trans(four))"),
        ("It hit 12 sailors. Later four cooks left.", "16", None),
        ("It hit 12 sailors.", "13", None),
        ("It hit 12 sailors.", "17", None),
        ("It hit 12 sailors.", "45", None),
        ("It hit 12 sailors.", "many", None),
    ],
)
def test_derivation(text, number, calculation):
    assert derivation(DATELINE + text, number) == calculation


_PIECES = (
    "0 007 1 15 300 1,200 2.50 0.001 1984 9/11 3/0 4th 5k 999,999,999,999,999,999 million "
    "a one Two half third thirds dozen hundred and of in years days hours old zero top "
    "$ % , . - ( ) fourfold twofolds"
)
texts = st.lists(st.sampled_from(_PIECES.split()) | st.text(max_size=3), max_size=30).map(" ".join)


@given(st.sampled_from(["", DATELINE]), texts)
def test_every_candidate_is_what_its_calculation_gives(dateline, text):
    for way in derive(read_passage(dateline + text)):
        assert calculate(way.calculation) == way.answer
        assert way.kind in KINDS
        assert Article(text, calculation=way.calculation).is_copy == (way.kind == "copy")


def test_any_kind_of_space_reads_alike():
    text = DATELINE + "It sank on May 3, aged 90."
    assert read_passage(text.replace(" ", "\N{NO-BREAK SPACE}")) == read_passage(text)


def test_an_article_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 2,000 numbers"):
        read_passage("7 goats " * (MAX_MENTIONS + 1))
