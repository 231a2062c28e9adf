"""The rules that judge a headline's numbers, on invented articles."""

from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flap
from benchmarks.headline_check import another_number
from flap.headlines.article import Article
from flap.headlines.calculator import calculate
from flap.headlines.check import fixed, judge, judge_all
from flap.headlines.prompting.predicting import choose_headlines
from flap.models.prompts import Completion

DATELINE = "(Mar 17, 2019  4:45 PM CDT) "
CRASH = "A bus crash in Avon left 27 injured and 3 dead."
LAYOFFS = "Acme will cut 15,000 jobs and close 40 stores."


@pytest.mark.parametrize(
    ("text", "headline", "calculation"),
    [
        (LAYOFFS, "Acme to Cut 15K Jobs", "Paraphrase(15,000, K)"),
        (LAYOFFS, "Acme to cut fifteen thousand jobs", "Paraphrase(15,000, K)"),
        (CRASH, "Three Dead in Bus Crash", "Copy(3)"),
        (CRASH, "Crash Wounds 27", "Copy(27)"),
        (CRASH, "Bus Crash Has 30 Victims", "Add(27, 3)"),
        ("A woman and two men were killed.", "3 Dead", "Add(Trans(a), Trans(two))"),
        ("Two dozen goats fled.", "24 Goats Flee", "Trans(Two dozen)"),
        (
            "It cost half a million dollars.",
            "It Cost $500K",
            "Paraphrase(Trans(half a million), K)",
        ),
        ("It cost $86,700.", "It Cost $87K", "Round(Paraphrase(86,700, K), 0)"),
        ("It will cost $5 to $8 million.", "It May Cost $5M", "Copy(5)"),
        ("It drew 1,280 fans.", "Over 1,200 Fans Come", "SRound(1,280, -2)"),
        ("It rose 6.5 points.", "It Rises 7 Points", "Add(SRound(6.5, 0), 1)"),
        ("The strike ran 72 hours.", "3-Day Strike Ends", "Divide(72, 24)"),
        ("She swam 16 km.", "She Swims 10 Miles", "Round(Divide(16, 1.609), 0)"),
        ("She won the 100-meter butterfly.", "She Wins 100M Butterfly", "Copy(100)"),
        ("It lay there for two decades.", "Found After 20 Years", "Multiply(Trans(two), 10)"),
        ("The ship sank in 1962.", "Ship Found After 57 Years", "Subtract(2019, 1962)"),
        ("It is the worst since 1962.", "Worst Since '62", "Subtract(1962, 1900)"),
        ("One in five agreed.", "20% Agree", "Multiply(Divide(Trans(One), Trans(five)), 100)"),
        ("Some 50% agreed.", "Half Agree", "Divide(50, 100)"),
        (
            "Sales rose from 200 to 280.",
            "Sales Up 40%",
            "Multiply(Divide(Subtract(280, 200), 200), 100)",
        ),
        ("Stocks fell for a third day.", "Stocks Fall for 3rd Day", "Trans(third)"),
        ("Ida Brandt, 64, has died.", "Ida Brandt Dead at 64", "Copy(64)"),
        ("It is her 90th birthday.", "Brandt Turns 90", "Copy(90)"),
        ("It sold its 500 millionth pen.", "500M Pens Sold", "Copy(500)"),
        ("The G-20 met on 9/11.", "G20 Meets", "Copy(20)"),
        ("The G-20 met on 9/11.", "Meeting on 9/11", "Copy(9/11)"),
        ("A crash killed 14 adults and 5 children on Monday.", "Crash Kills 19", "Add(14, 5)"),
        ("The storm killed 12 people in Avon and 7 in Kent.", "Storm Kills 19", "Add(12, 7)"),
        ("Avon beat Kent 112-104 on Sunday.", "Avon Wins by 8", "Subtract(112, 104)"),
        (
            "It employed 1,200 last year. It now employs 950.",
            "It Cuts 250 Jobs",
            "Subtract(1,200, 950)",
        ),
        ("The rate fell from 6.5% to 5.9%.", "Rate Falls From 6.5%", "Copy(6.5)"),
    ],
)
def test_a_true_number_gets_its_calculation(text, headline, calculation):
    [claim] = judge(DATELINE + text, headline)
    assert (claim.verdict, claim.calculation) == ("supported", calculation)


# Each article states the same digits as the headlines, for another kind of thing.
KINDS = {
    "He was fined $27.": "Man Fined $27",
    "He was fined £27.": "Man Fined £27",
    "He was fined 27 euros.": "Man Fined €27",
    "He was fined $27 million.": "Man Fined $27M",
    "He was fined $27 billion.": "Man Fined $27 Billion",
    "He owns 27 percent.": "Man Owns 27%",
    "He is a 27-year-old.": "Man, 27, Speaks",
    "He served 27 years.": "Man Serves 27 Years",
    "He served 27 months.": "Man Serves 27 Months",
    "He walked 27 miles.": "Man Walks 27 Miles",
    "He walked 27 kilometers.": "Man Walks 27 km",
    "He drove at 27 miles per hour.": "Man Drives 27mph",
    "He lifted 27 kg.": "Man Lifts 27 Kilos",
    "He lifted 27 tons.": "Man Lifts 27 Tons",
    "He killed at least 27 people.": "Man Leaves 27 Dead",
    "He says 27 people were wounded.": "Man Injures 27",
    "He says 27 people are missing.": "27 Missing, Says Man",
    "He says police arrested 27.": "27 Arrested, Says Man",
    "He left on May 27.": "Man Left May 27",
    "He flew an F-27.": "Man Flies F-27",
}


@pytest.mark.parametrize("text", KINDS)
def test_a_number_passes_only_for_its_own_kind(text):
    passing = [each for each in KINDS.values() if judge(text, each)[0].verdict == "supported"]
    assert passing == [KINDS[text]]


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        (CRASH, "30 Dead in Bus Crash"),
        (LAYOFFS, "Acme to Close 15K Stores"),
        ("Three people died, and 27 were taken to a hospital.", "27 Dead"),
        ("Two bombs killed seven.", "Bombs Kill 2"),
        ("Of the crew, 27 were lost. The death toll rose to 31.", "27 Dead"),
        ("Profits fell 12 percent.", "Profits Rise 12%"),
        ("It hit 21 sailors.", "It Hits 20 Sailors"),
        ("It hit 12 sailors and four cooks.", "It Hits 16 Sailors"),
        ("Sales doubled.", "Sales Triple"),
        ("Some sailors left.", "17 Sailors Leave"),
        ("The mayor has 12 cats.", "Quake Destroys 12 Ancient Temples"),
        ("The rate fell from 6.5% to 5.9%.", "Rate Falls to 6.5%"),
        ("He stole $480,000.", "He Stole More Than $500K"),
        ("Avon beat Kent 112-104 on Sunday.", "Avon Hits 8 Threes"),
        ("A crash killed 14 adults, and 5 children escaped unhurt.", "Crash Kills 19"),
    ],
)
def test_a_false_number_is_not_supported(text, headline):
    [claim] = judge(DATELINE + text, headline)
    assert claim.verdict != "supported"


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (LAYOFFS, "Acme to Cut 15M Jobs", "Acme to Cut 15K Jobs"),
        (LAYOFFS, "Acme to Cut 15 Million Jobs", "Acme to Cut 15,000 Jobs"),
        (CRASH, "27 Dead in Bus Crash", "3 Dead in Bus Crash"),
        (CRASH, "Twenty-Seven Dead in Bus Crash", "Three Dead in Bus Crash"),
        (CRASH, "27 Dead, 3 Hurt in Bus Crash", "3 Dead, 27 Hurt in Bus Crash"),
        ("Acme paid an $8 million fine.", "Acme Pays a $5M Fine", "Acme Pays an $8M Fine"),
        ("Acme paid a $2.5 billion fine.", "Acme Pays $2.5 Fine", "Acme Pays $2.5 Billion Fine"),
        ("Acme won its 22nd title.", "Acme Wins 13th Title", "Acme Wins 22nd Title"),
        ("The strike ran two weeks.", "Strike Runs 2 Days", "Strike Runs 14 Days"),
    ],
)
def test_a_fix_keeps_the_writers_format(text, wrong, right):
    assert fixed(wrong, judge(text, wrong)) == right
    assert {claim.verdict for claim in judge(text, right)} == {"supported"}


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        ("A bus crash left 27 injured.", "27 Dead in Bus Crash"),
        ("The crash killed Ida Brandt and two others.", "Crash Kills 3"),
        ("He was jailed for five months.", "Man Jailed for 5 Years"),
        ("The strike ran one week.", "Strike Runs 6 Weeks"),
        (
            "Each of the 12 winners will receive $5,000, the foundation said.",
            "Winners Get $60K in All",
        ),
        ("A crash killed 14 adults and 5 children. Another 22 were injured.", "Crash Kills 22"),
    ],
)
def test_a_fix_leaves_what_it_cannot_put_right(text, headline):
    [claim] = judge(text, headline)
    assert claim.verdict == "contradicted" and fixed(headline, [claim]) == headline


def test_numbers_past_the_limit_are_not_passed():
    claims = judge(CRASH, "3 Dead; " * 21)
    assert [claim.verdict for claim in claims] == ["supported"] * 20 + ["unverifiable"]
    assert "first 20 numbers" in claims[-1].note


def test_idioms_are_no_claims():
    assert judge(CRASH, "No One Saw First Lady's Double-Decker, One of a Pair") == []


def test_a_contradiction_shows_the_articles_number_and_why():
    [claim] = judge(CRASH, "Bus Crash: 27 Dead")
    assert (claim.start, claim.end, claim.entity, claim.attribute) == (11, 13, "dead", "count")
    assert (claim.value, claim.expected, claim.sure) == (27, 3, True)
    assert [CRASH[start:end] for start, end in claim.passages] == ["3"]
    assert claim.note == "The article's 27 is a count of the injured."


def test_a_written_headline_is_chosen_and_flagged_by_these_rules():
    beams = [Completion(each) for each in ("Acme Cuts 15M Jobs", "Acme Cuts 15K Jobs")]
    chosen, alone = choose_headlines([Article(LAYOFFS)] * 2, [beams, beams[:1]])
    assert (chosen.headline, chosen.flagged) == ("Acme Cuts 15K Jobs", False)
    assert alone.underivable == ("15",)


@pytest.mark.parametrize(
    ("text", "headline", "calculation", "verdict"),
    [
        ("Ida Brandt and two others quit.", "3 Quit", "Add(Trans(two), 1)", "supported"),
        (CRASH, "30 Dead", "Add(27, 3)", "contradicted"),
        (LAYOFFS, "15M Jobs Cut", "Paraphrase(15,000, K)", "contradicted"),
    ],
)
def test_a_model_adds_arithmetic_but_no_other_meaning(text, headline, calculation, verdict):
    answer = SimpleNamespace(answer=calculate(calculation), calculation=calculation, score=0.99)
    assert judge(text, headline)[0].verdict != "supported"
    [[claim]] = judge_all([text], [headline], lambda rows, top: [[answer]] * len(rows))
    assert claim.verdict == verdict


_PIECES = (
    "0 007 1 15 300 1,200 2.50 .5 1984 9/11 3/4 3/0 4th 5k 4:30 999,999,999,999,999,999 million "
    "a one Two half third thirds dozen hundred decade second doubles zero and to of in from over "
    "years days miles old killed dead man up G $ £ % , . - ( ) ' s May İ"
)
_words = st.sampled_from(_PIECES.split()) | st.text(max_size=2)
_texts = st.lists(st.tuples(_words, st.sampled_from([" ", " ", "", "-"])), max_size=12).map(
    lambda pairs: "".join(map("".join, pairs))
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["", DATELINE]), _texts, _texts)
def test_any_text_gives_ordered_claims_whose_calculations_work(dateline, text, other):
    for headline in (text, other):
        claims = judge(dateline + text, headline)
        ends = [0, *(end for claim in claims for end in (claim.start, claim.end)), len(headline)]
        assert ends == sorted(ends)
        for claim in claims:
            assert claim.verdict != "supported" or (claim.passages and claim.calculation)
            assert not claim.calculation or calculate(claim.calculation)


@pytest.mark.long
def test_real_headlines_pass_and_planted_numbers_do_not(real_data):
    articles, random = flap.read_articles(real_data / "numhg/valid.csv"), Random(0)

    def flagged(headlines):
        pairs = [(a.text, each) for a, each in zip(articles, headlines, strict=True) if each]
        verdicts = [{claim.verdict for claim in judge(*pair)} for pair in pairs]
        return sum(bool(own - {"supported"}) for own in verdicts) / len(pairs)

    assert flagged([article.headline for article in articles]) <= 0.1
    assert flagged([another_number(article, random) for article in articles]) >= 0.75
