"""The checker of general tables, on invented football, earnings and weather."""

from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flap.facts.verdicts import Claim
from flap.tables.check import fix, number_counts, stated_cells, trace
from flap.tables.table import Cell, Table
from flap.tables.values import amounts, spoken


def table(title, *lines):
    header, *rows = (tuple(line.split("|")) for line in lines)
    return Table("t", title, header, tuple(rows))


LEAGUE = table(
    "Valley League 2023/24",
    "Pos|Team|P|W|D|L|GF|GA|Pts",
    "1|Ashby Rovers|20|14|4|2|41|17|46",
    "2|Corvale United|20|12|3|5|38|22|39",
    "3|Dunmore Town|20|8|6|6|27|29|30",
)
MATCHES = table(
    "Results",
    "Home|Away|Home goals|Away goals|Attendance",
    "Rovers|United|2|1|5,400",
    "Town|Athletic|0|3|3,150",
    "Albion|City|4|4|",
)
FIXTURES = table(
    "Results",
    "Date|Home|Score|Away",
    "2024-03-02|Rovers|2-1|United",
    "2024-03-09|Town|0-3|Rovers",
)
SCORERS = table(
    "Top scorers",
    "Player|Team|Goals|Assists",
    "Sam Okoro|Rovers|18|4",
    "Jon Lind|United|15|9",
    "Ali Demir|Rovers|9|11",
)
EARNINGS = table(
    "Norvale results ($ millions)",
    "Item|2022|2023",
    "Revenue|2,000.0|2,432.3",
    "Operating costs|1,500|1,350",
    "Net income|(45)|310",
    "EPS|-0.18|1.24",
)
QUARTERS = table(
    "Norvale by quarter",
    "Quarter|Revenue ($m)|Profit ($m)|Margin",
    "Q1 2024|120|12|10%",
    "Q2 2024|150|21|14%",
    "Q3 2024|135|27|20%",
)
WEATHER = table(
    "Weather in Ashby",
    "Month|High (°C)|Low (°C)|Rainfall (mm)|Sky",
    "January|4|-3|80|overcast",
    "February|6|-1|55|foggy",
    "March|11|2|45|sunny",
)
SEASON = table(
    "Results",
    "Date|HomeTeam|AwayTeam|FTHG|FTAG",
    "02/03/2024|Rovers|United|2|1",
    "09/03/2024|Town|Rovers|0|3",
    "16/03/2024|United|Town|4|4",
)
ONE_MATCH = table("", "Team|Goals|Shots|Possession", "Rovers|2|14|58%", "United|1|3|42%")
OUTPUT = table(
    "Output (in billion 2012 dollars)", "Year|Output", "2019|50.07", "2012|41", "2004|30"
)
AGES = table("Voters", "Age|Share", "18-24|73%", "25-34|62%")
TABLES = [SEASON, ONE_MATCH, LEAGUE, MATCHES, FIXTURES, SCORERS, EARNINGS, QUARTERS, WEATHER]

TRUE = [
    (OUTPUT, "In 2019, output was 50.1billion 2012 dollars.In 2012 it was 41 billion."),
    (OUTPUT, "Output between 2004 and 2019 increased from 30 to 50 billion."),
    (AGES, "Of voters aged between 18 and 24 the share was 73 percent."),
    (SEASON, "Rovers won 2-1 against United on 2 March. Rovers scored five goals in total."),
    (SEASON, "Rovers conceded one goal against United. There were 14 goals in all."),
    (ONE_MATCH, "Rovers won 2-1. They scored twice from 14 shots and had 58% possession."),
    (LEAGUE, "Rovers top the table with 46 points from 20 games."),
    (LEAGUE, "Rovers finished first with 46 points, seven points ahead of United."),
    (LEAGUE, "Corvale won 12 games, drew three and lost five in 2023/24."),
    (LEAGUE, "Dunmore scored 27 goals and conceded 29."),
    (LEAGUE, "The three teams scored 106 goals in total."),
    (MATCHES, "Rovers beat United 2-1 in front of 5,400."),
    (MATCHES, "Athletic won 3-0 at Town. Town lost 3-0 to Athletic. Albion and City drew 4-4."),
    (MATCHES, "Rovers scored two goals. Athletic scored 3 goals."),
    (FIXTURES, "On 9 March 2024 Rovers beat Town 3-0."),
    (SCORERS, "Okoro scored 18 goals, three more than Lind."),
    (SCORERS, "Okoro and Demir scored 27 goals between them."),
    (SCORERS, "Okoro and Lind scored 18 and 15 goals respectively."),
    (SCORERS, "Okoro scored twice as many goals as Demir."),
    (EARNINGS, "Revenue rose 21.6% to $2.43 billion in 2023, from $2bn in 2022."),
    (EARNINGS, "Operating costs fell by 10 percent in 2023."),
    (EARNINGS, "Net income was a loss of $45 million in 2022. EPS was $1.24 in 2023."),
    (EARNINGS, "Revenue grew from 2.0 to 2.4 billion dollars."),
    (EARNINGS, "Revenue was over $2.4 billion in 2023."),
    (QUARTERS, "Revenue was $150 million in the second quarter, up 25% from Q1."),
    (QUARTERS, "In Q3 the margin rose by 6 percentage points to 20%."),
    (QUARTERS, "Total revenue was $405 million. Profit averaged $20 million."),
    (WEATHER, "January had a low of -3°C and 80 mm of rain."),
    (WEATHER, "Rainfall averaged 60 mm. February had a high of 6 degrees."),
    (WEATHER, "January accounted for 44% of the rainfall."),
]
FIXED = [
    (ONE_MATCH, "Rovers beat United 3-1.", "Rovers beat United 2-1."),
    (LEAGUE, "Rovers lead United by 8 points.", "Rovers lead United by 7 points."),
    (LEAGUE, "Rovers scored 38 goals.", "Rovers scored 41 goals."),
    (LEAGUE, "Dunmore finished second.", "Dunmore finished third."),
    (LEAGUE, "United won eight games.", "United won twelve games."),
    (
        LEAGUE,
        "Rovers had 39 points and United had 46 points.",
        "Rovers had 46 points and United had 39 points.",
    ),
    (MATCHES, "Rovers scored 3 goals.", "Rovers scored 2 goals."),
    (MATCHES, "Rovers scored 1 goal.", "Rovers scored 2 goals."),
    (MATCHES, "United scored two goals.", "United scored one goal."),
    (MATCHES, "Rovers beat United 3-1.", "Rovers beat United 2-1."),
    (FIXTURES, "Rovers beat Town 2\u20131.", "Rovers beat Town 3\u20130."),
    (SCORERS, "Lind scored 18 goals for United.", "Lind scored 15 goals for United."),
    (EARNINGS, "Revenue was $2.43 million in 2023.", "Revenue was $2.43 billion in 2023."),
    (EARNINGS, "Revenue was $2.9bn in 2023.", "Revenue was $2.4bn in 2023."),
    (EARNINGS, "Revenue fell 21.6% in 2023.", "Revenue rose 21.6% in 2023."),
    (EARNINGS, "Revenue rose 30% from 2022 to 2023.", "Revenue rose 22% from 2022 to 2023."),
    (
        QUARTERS,
        "Revenue rose from $150m in Q2 to $135m in Q3.",
        "Revenue fell from $150m in Q2 to $135m in Q3.",
    ),
    (QUARTERS, "The margin was 20% in Q2.", "The margin was 14% in Q2."),
    (WEATHER, "March had 55 mm of rain.", "March had 45 mm of rain."),
]


@pytest.mark.parametrize(("source", "text"), TRUE)
def test_a_true_text_is_supported_and_left_alone(source, text):
    claims = trace(source, text)
    assert claims
    assert [text[c.start : c.end] for c in claims if c.verdict != "supported"] == []
    assert fix(source, text) == text


@pytest.mark.parametrize(("source", "wrong", "right"), FIXED)
def test_a_mistake_is_fixed_in_the_writers_format(source, wrong, right):
    assert fix(source, wrong) == right
    assert {claim.verdict for claim in trace(source, right)} == {"supported"}


@pytest.mark.parametrize(
    ("source", "text", "verdict"),
    [
        (SEASON, "Rovers scored 3 goals against United.", "contradicted"),
        (SEASON, "Rovers scored 4 goals.", "unverifiable"),
        (SEASON, "Rovers scored 1 goal.", "unverifiable"),
        (ONE_MATCH, "Rovers dominated. They scored 1 goal.", "contradicted"),
        (ONE_MATCH, "Rovers scored a hat-trick.", "contradicted"),
        (ONE_MATCH, "United scored two goals in a thrilling late comeback.", "contradicted"),
        (SCORERS, "Rovers won 9-4.", "unverifiable"),
        (LEAGUE, "The stadium holds 12,000.", "unverifiable"),
        (LEAGUE, "Rovers were founded in 1921.", "unverifiable"),
        (LEAGUE, "Rovers scored over 20 goals.", "unverifiable"),
        (LEAGUE, "The coach signed 3 defenders from abroad.", "unverifiable"),
        (LEAGUE, "Tickets cost 79 pounds.", "unverifiable"),  # 41 + 38, but no sum is asked for.
        (MATCHES, "United beat Rovers 2-1.", "contradicted"),
        (MATCHES, "Rovers led United 1-0 at half time.", "unverifiable"),
        (SCORERS, "Okoro scored 12 goals last season.", "contradicted"),
        (EARNINGS, "In 2022 net income was $45 million.", "contradicted"),
        (WEATHER, "March had 45.2 mm of rain.", "unverifiable"),
        (SCORERS, "The Danish winger Lind ended a fine campaign with 18 goals.", "unverifiable"),
        (WEATHER, "January had a low of 3 degrees.", "contradicted"),
    ],
)
def test_what_is_neither_supported_nor_fixed(source, text, verdict):
    assert trace(source, text)[-1].verdict == verdict
    assert fix(source, text) == text


def test_a_fix_leaves_a_number_whose_own_row_is_named_too():
    text = "Output in 2019 will increase in comparison to 2012, reaching 50.07 billion."
    assert fix(OUTPUT, text) == text


def test_a_claim_says_where_it_comes_from():
    (claim,) = trace(SCORERS, "Lind scored 18 goals.")
    assert asdict(claim.as_claim()) == asdict(
        Claim(
            12,
            14,
            "Jon Lind",
            "Goals",
            18,
            "contradicted",
            15,
            note="The number is elsewhere: Sam Okoro, Goals: 18.",
            evidence=("Jon Lind, Goals: 15",),
        )
    )
    change = trace(EARNINGS, "Operating costs fell by 10 percent in 2023.")[0]
    assert change.cells == (Cell(1, 1), Cell(1, 2))
    assert change.calculation == "the change in percent from 1,500 to 1,350"


def test_stated_cells_are_those_that_the_sentence_names():
    assert stated_cells(SCORERS, "Demir scored 9 goals for Rovers.") == {Cell(2, 1), Cell(2, 2)}
    assert stated_cells(SCORERS, "Lind had 9 assists.") == {Cell(1, 3)}
    assert stated_cells(SCORERS, "Lind had 11 assists.") == set()


def test_numbers_are_counted_without_context():
    assert number_counts(SCORERS, "Lind scored 18 and Okoro 15, or 33, at the age of 77.") == (3, 4)
    assert number_counts(SCORERS, "One of the first COVID-19 seasons.") == (0, 0)


def test_a_long_table():
    source = table("Shops", "Shop|Sales", *(f"Branch {i}|{1000 + 7 * i}" for i in range(3000)))
    assert fix(source, "Branch 2500 had sales of 18,507.") == "Branch 2500 had sales of 18,500."


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.decimals(-(10**7), 10**7, places=3),
    st.sampled_from(["Sales", "Sales in thousands", "Sales ($bn)", "Sales (%)"]),
)
def test_a_spoken_amount_is_supported(value, heading):
    source = table("", f"Region|{heading}", f"North|{value}", "South|17")
    text = f"North had {spoken(amounts(source)[Cell(0, 1)])}."
    assert [(c.verdict, c.cells) for c in trace(source, text)] == [("supported", (Cell(0, 1),))]
    assert number_counts(source, text) == (1, 1)


PIECES = sorted({word for _, text in TRUE for word in text.split()} | {"0", "9" * 400, "\n", "İ"})
ODD_CELLS = st.sampled_from(["", "0", "-", "3-1", "2019", "May 20", "Rovers", "5%", "Total", "(2)"])
ODD_TABLES = st.lists(st.tuples(ODD_CELLS, ODD_CELLS, ODD_CELLS), min_size=1, max_size=4).map(
    lambda rows: Table("t", "", rows[0], tuple(rows[1:]))
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(TABLES) | ODD_TABLES, st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_words_give_sound_claims(source, words):
    text = " ".join(words)
    claims = trace(source, text)
    for claim in claims:
        assert 0 <= claim.start < claim.end <= len(text)
        assert claim.verdict == "unverifiable" or claim.cells or claim.note.startswith("In the ")
    assert stated_cells(source, text) <= set(source.cells())
    given_by_table, total = number_counts(source, text)
    assert 0 <= given_by_table <= total
    if not any(claim.verdict == "contradicted" and claim.sure for claim in claims):
        assert fix(source, text) == text
