import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flap.headlines.article import Article
from flap.headlines.calculator import calculate
from flap.headlines.ranker.made_up.rows import make_up
from flap.headlines.ranker.mentions import read_passage
from flap.headlines.ranker.model import fit_features, fold_masks, rank, train_ranker
from flap.headlines.ranker.question import ask
from flap.headlines.ranker.storage import load_ranker, load_table, save_ranker, save_table
from flap.headlines.ranker.usage import fit_usage
from flap.headlines.settings import RankerSettings
from tests.headlines.ranker.test_model import TRAIN, UNSEEN, accuracy

DATELINE = "(Mar 3, 2020  9:00 AM) "


def derivations(text, masked):
    return ask(read_passage(text), masked, fit_usage([]), False, wide=True).derivations


@pytest.mark.parametrize(
    ("text", "masked", "answer", "kind"),
    [
        ("Sales fell from $80 million to $60 million.", "Down ____%", "25", "fall"),
        ("It pays $1.5 million and $500,000 in costs.", "A $____M Deal", "2", "sum"),
        ("A man, his wife, and two children died.", "____ Dead", "4", "people"),
        ("Ana Lund, Ben Holt, and Gus Moss won.", "____ Win Prize", "3", "names"),
        ("Three pupils get $700 each.", "School Pays $____", "2100", "product"),
        ("She vanished on Feb. 25.", "Found After ____ Days", "7", "days_between"),
        ("It closed in November.", "Open After ____ Months", "4", "months_between"),
        ("The ship sank in 1893.", "A ____th Century Wreck", "19", "era"),
        ("Some 20% of adults smoke.", "1 in ____ Smokes", "5", "one_in"),
    ],
)
def test_the_wider_candidates(text, masked, answer, kind):
    assert (answer, kind) in {
        (way.answer, way.kind) for way in derivations(DATELINE + text, masked)
    }


_WORDS = (
    "0 007 15 31 1,200 2.50 1984 9/11 3/0 4th 999,999,999,999,999 million a two half dozen and to"
    " years old each May Feb. Ana Lund man his wife $ % , . ( )"
)
_BLANKS = "____ Dead|$____M|Up ____%|____ Days|____ Months|'____s|1 in ____|____ Times|____ Years"


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(_WORDS.split()), max_size=30), st.sampled_from(_BLANKS.split("|")))
def test_any_text_gives_candidates_that_their_calculations_give(words, masked):
    for way in derivations(DATELINE + " ".join(words), masked):
        assert calculate(way.calculation) == way.answer


def test_made_up_rows_can_be_answered_and_repeat_with_their_seed():
    real = [
        Article("A fire killed nine people today.", None, "____ Dead in Fire", "9"),
        Article(DATELINE + "The ship sank in 1987.", None, "Ship Sank in ____", "1987"),
    ]
    rows = make_up(real, 200, seed=0)
    assert rows == make_up(real, 200, seed=0) != make_up(real, 200, seed=1)
    assert {row.article.answer for row in rows if row.is_rewritten} == {"9", "33"}
    reached = [
        each.answer in {way.answer for way in derivations(each.text, each.masked_headline)}
        for each, *_ in rows
    ]
    assert sum(reached) >= 0.95 * len(rows)


def test_a_made_up_row_is_held_out_with_its_article(tmp_path):
    articles = TRAIN[:16]
    save_table(fit_features(articles, 0, made_up_share=2)[1], tmp_path / "table")
    table = load_table(tmp_path / "table")
    assert table.origins
    assert len(table.places) == len(table.answers)
    for mask in fold_masks(articles, table):
        held = set(table.query_ids[mask].tolist())
        made_up = enumerate(table.origins, len(articles))
        assert all((query in held) == (origin in held) for query, origin in made_up)


def test_made_up_rows_teach_a_change_in_percent_that_no_real_row_shows(tmp_path):
    wide = RankerSettings(wide=True, made_up_share=6, rounds=20, learning_rate=0.3)
    save_ranker(train_ranker(TRAIN[:80], settings=wide), tmp_path)
    ranker, text = load_ranker(tmp_path), "Revenue {} from ${} million to ${} million this quarter"
    asked = [
        Article(text.format("rose", 200, 280), None, "Up ____%", "40"),
        Article(text.format("fell", 300, 210), None, "Down ____%", "30"),
    ]
    assert accuracy(rank(ranker, asked), asked) == 1
    assert accuracy(rank(ranker, UNSEEN), UNSEEN) >= 0.9
