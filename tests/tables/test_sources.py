import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.models.prompts import Completion
from flap.models.writer.sources import Example, Piece, fitted
from flap.tables.job import TableInput
from flap.tables.questions import ask, guessed_accuracy
from flap.tables.selector.features import FEATURE_NAMES, features_of
from flap.tables.selector.model import selected
from flap.tables.sources import source_of
from flap.tables.table import Cell, Table
from flap.tables.texts import backed_text, verified_text
from flap.writers.preferring import Numbers, preferred

ROWS = (("2021*", "2432.3", "12"), ("2020", "1900.5", ""), ("2019", "2100", "30"))
SALES = Table("1", "Sales (in million dollars)", ("Year", "Toys", "Games"), ROWS)
CELLS = st.sampled_from(["", "7", "-3.5", "12%", "2019", "n/a", "Rovers", "0", "1e400", "$4bn"])
TABLES = st.integers(1, 4).flatmap(
    lambda width: st.builds(
        Table,
        st.just("1"),
        st.text(max_size=9),
        st.tuples(*[CELLS] * width),
        st.lists(st.tuples(*[CELLS] * width), min_size=1, max_size=5).map(tuple),
    )
)


def words(source):
    return " ".join("*" * piece.selected + piece.text for piece in source)


def test_a_source_has_the_best_cells_rounded_and_flagged():
    scores = {Cell(0, 1): 0.2, Cell(0, 2): 0.1, Cell(1, 1): 0.3, Cell(2, 1): 0.0, Cell(2, 2): 0.0}
    source = source_of(SALES, scores, {Cell(0, 1)}, TableInput(cells=2))
    assert words(source) == (
        "Sales (in million dollars) | Year: | *2021*: *Toys 2.43 billion (2432.3), highest;"
        " | 2020: Toys 1.9 billion (1900.5), lowest;"
    )
    assert [piece.key for piece in source[-3:]] == [0, 1, 2]
    plain = source_of(SALES, scores, {Cell(0, 1)}, TableInput(cells=1, flags=False, hints=False))
    assert words(plain) == "Sales (in million dollars) | Year: | 2021*: Toys 2432.3;"


def test_a_cells_features_are_its_ranks_and_its_years():
    cells, rows = features_of(SALES)
    found = dict(zip(FEATURE_NAMES, rows[cells.index(Cell(2, 1))], strict=True))
    wanted = {"above_in_column": 1, "below_in_column": 1, "above_in_row": 0, "row_later": 2}
    assert found | wanted | {"row_later_facts": 1} == pytest.approx(found, nan_ok=True)
    assert Cell(1, 2) not in cells


@given(TABLES)
def test_any_table_has_features_questions_and_a_source(table):
    cells, rows = features_of(table)
    assert rows.shape == (len(cells), len(FEATURE_NAMES))
    assert not np.isinf(rows).any()
    scores = dict.fromkeys(cells, 0.1)
    chosen = selected(scores, 0.5)
    assert len(chosen) == bool(cells)
    assert any(p.selected for p in source_of(table, scores, chosen, TableInput())) == bool(cells)
    for question, example in ask([table], 6, 4, 0):
        assert all(str(value) in words(example.source) for value in question.values.values())


@given(st.lists(st.tuples(st.integers(1, 5), st.none() | st.integers(0, 4))), st.integers(0, 30))
def test_fitting_cuts_no_more_than_it_must_and_the_least_worthy_first(sized, room):
    source = [Piece("x" * size, place, worth=worth) for place, (size, worth) in enumerate(sized)]
    kept, was_cut = fitted(source, lambda piece: len(piece.text), room)
    lost = [piece for piece in source if piece not in kept]
    size = sum(len(piece.text) for piece in kept)
    assert was_cut == (sum(size for size, _ in sized) > room)
    assert size <= room or all(piece.worth is None for piece in kept)
    if lost:
        top = max(piece.worth for piece in lost)
        assert all(piece.worth is None or piece.worth > top for piece in kept)
        assert size + sum(len(piece.text) for piece in lost if piece.worth == top) > room


def test_questions_compare_values_and_a_guess_can_use_only_names():
    rising = Table(
        "1", "", ("Year", "Sales"), (("2018", "900"), ("2019", "1,000"), ("2020", "1.5k"))
    )
    questions = [question for question, _ in ask([rising], 120, 4, 0)]
    assert {q.answer for q in questions if q.kind == "MAX_NUM"} == {"1,000", "1.5k"}
    guessed = guessed_accuracy(questions, questions)
    assert guessed["MAX"] == guessed["SORT"] == 100
    assert guessed["SORT_NUM"] < 80


def test_only_sentences_with_backed_numbers_are_kept():
    true, false = "U.S. Toys sold 2.1 billion dollars in 2019.", "The firm has 812 shops."
    assert backed_text(SALES, f"{false} {true} It is old.") == f"{true} It is old."
    assert verified_text(SALES, [Completion(false), Completion(true)]) == true
    assert verified_text(SALES, [Completion(f"{true} {false}"), Completion(true, False)]) == true


def test_a_false_text_loses_to_a_true_one_that_says_as_much():
    counted = {"false": Numbers(2, 1), "silent": Numbers(0, 0), "true": Numbers(2, 0)}
    reference = Example([], "reference")
    for texts, own, wanted in [
        (["silent", "false", "true"], Numbers(3, 0), ("true", "false")),
        (["false", "silent"], Numbers(3, 0), ("reference", "false")),
        (["false", "silent"], Numbers(3, 1), None),
        (["true", "silent"], Numbers(3, 0), None),
    ]:
        pair = preferred(reference, texts, counted | {"reference": own})
        assert (pair and (pair.text, pair.rejected)) == wanted


def test_a_change_is_from_the_period_before_in_rows_or_in_columns():
    across = Table("1", "", ("Item", "Q2 2020", "Q1 2020"), (("Sales", "50", "40"),))
    for table, cell, wanted in (SALES, Cell(1, 1), "down 9.5%"), (across, Cell(0, 1), "up 25.0%"):
        assert wanted in words(source_of(table, {cell: 1}, (), TableInput(changes=True)))
