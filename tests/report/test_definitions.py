import pytest

from flap.headlines.article import OPERATORS
from flap.headlines.pages.report import HEADINGS as HEADLINE_HEADINGS
from flap.models.questions import QUESTION_TYPES
from flap.report.content import ScoreTable
from flap.report.definitions import definitions_of
from flap.summaries.contradictions import CONTRADICTED
from flap.summaries.pages.report import HEADINGS, SELECTOR_HEADINGS


@pytest.mark.parametrize(
    "columns",
    [
        [*HEADINGS.values(), CONTRADICTED.capitalize()],
        list(SELECTOR_HEADINGS.values()),
        list(HEADLINE_HEADINGS.values()),
        [f"{operator} (1,204)" for operator in OPERATORS],
        ["Mean", *QUESTION_TYPES],
    ],
)
def test_every_score_of_ours_is_defined(columns):
    assert list(definitions_of(ScoreTable("", columns, []))) == columns


def test_a_table_brings_its_own_and_borrows_none_that_may_not_fit():
    own = {"Rhymes": "Lines that rhyme.", "Accuracy": "Right labels.", "Copy": "", "Absent": "No."}
    table = ScoreTable("", ["Accuracy", "F1", "Copy", "Rhymes", "Top (5)"], [], definitions=own)
    assert definitions_of(table) == {"Accuracy": "Right labels.", "Rhymes": "Lines that rhyme."}
