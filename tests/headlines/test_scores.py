import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.score_files import read_predictions, read_references
from flap.headlines.scores import (
    Reference,
    aggregate,
    answer_counts,
    has_right_number,
    score_answers,
    score_headlines,
    signature,
)
from flap.headlines.settings import HeadlineScoreSettings


@pytest.mark.parametrize(
    ("reference", "prediction", "right"),
    [
        ("Ferry Carries 1,300", "1,300 Ride Ferry", True),
        ("Ferry Carries 1,300", "1300 Ride Ferry", False),
        ("Ferry Costs $2.5M", "A 2.5M Ferry", True),
        ("Ferry Carries 12", "12 Ride Ferry, 12 Return", False),
        ("Ferry Carries 12", "Twelve Ride Ferry", False),
        ("Ferry Carries 12", "", False),
        ("2 Ferries Carry 12", "2 Ferries Carry 12", None),
        ("Ferry Sails", "Ferry Sails", None),
    ],
)
def test_the_official_rule(reference, prediction, right):
    assert has_right_number(Reference(reference), prediction) is right


def test_accuracy_by_type_and_operator_with_the_rows_left_out():
    references = [
        Reference("Ferry Carries 12", "12", True, "Copy"),
        Reference("3 Ferries Sail", "3", False, "Add"),
        Reference("4 Ferries Sail", "4", False, "Trans"),
        Reference("2 Ferries Carry 12", "2", True, "Copy"),
    ]
    scores = score_headlines(references, ["12 Ride", "3 Sail", "5 Sail", "2 Sail"])
    assert scores["accuracy"] == pytest.approx(200 / 3)
    assert (scores["copy_accuracy"], scores["reasoning_accuracy"]) == (100, 50)
    assert (scores["accuracy/Add"], scores["accuracy/Trans"]) == (100, 0)
    assert (scores["rows"], scores["left_out"]) == (4, 1)
    assert "accuracy/Divide" not in scores


def test_rouge_stems_and_an_unknown_type_has_no_score():
    scores = score_headlines([Reference("Ferries sail at 9")], ['"9 ferry sails"'])
    expected = [600 / 7, 40, 400 / 7]
    assert [scores[name] for name in ("rouge1", "rouge2", "rougeL")] == pytest.approx(expected)
    assert scores["copy_accuracy"] is None


def test_the_signature_names_the_optional_scores():
    assert "bertscore" in signature(HeadlineScoreSettings(bertscore=True))
    assert "bertscore" not in signature()


@given(st.lists(st.booleans(), min_size=1), st.randoms())
def test_a_resample_of_counts_scores_like_a_resample_of_rows(rights, random):
    articles = [Article("text", answer="7", calculation="Add(3,4)")] * len(rights)
    counts = answer_counts(articles, ["7" if right else None for right in rights])
    sample = random.choices(range(len(rights)), k=len(rights))
    expected = 100 * sum(rights[row] for row in sample) / len(sample)
    assert aggregate(counts[row] for row in sample)["accuracy/Add"] == pytest.approx(expected)


def test_what_cannot_be_scored_is_refused():
    with pytest.raises(InputError, match="2 predictions for 1 references"):
        score_headlines([Reference("1 Ferry")], ["a", "b"])
    with pytest.raises(InputError, match="row 1, answer"):
        score_answers([Article("text")], ["1"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "accuracies", "rouges"),
    [
        ("ten", [77.20, 81.11, 69.49], [51.14, 25.46, 46.29]),
        ("np_problem", [74.57, 77.43, 68.93], [49.24, 23.44, 44.08]),
    ],
)
def test_published_headline_scores(real_data, system, accuracies, rouges):
    folder = real_data / "numhg/released"
    names = ("target.txt", "number_gt.txt", "number_type.txt")
    references = read_references(*(folder / name for name in names))
    scores = score_headlines(references, read_predictions(folder / f"{system}.txt", 3759))
    kinds = ("accuracy", "copy_accuracy", "reasoning_accuracy")
    assert [round(scores[kind], 2) for kind in kinds] == accuracies
    assert [scores[f"rouge{n}"] for n in "12L"] == pytest.approx(rouges, abs=0.15)


def test_published_answer_accuracy(real_data):
    rows = json.loads((real_data / "numhg/Dev_Numerical_Reasoning.json").read_bytes())
    articles = [Article(row["news"], answer=str(row["ans"])) for row in rows]
    answers = read_predictions(real_data / "numhg/released/clulab_dev_answers.txt", len(rows))
    assert round(score_answers(articles, answers)["accuracy"], 2) == 90.20
