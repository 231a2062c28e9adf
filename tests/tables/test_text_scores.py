import json
from dataclasses import replace

import pytest
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

import flap
from flap.tables.scores import aggregate, bleu, text_counts
from flap.tables.simulator import simulate_tables
from flap.tables.template import template_text

TABLES = simulate_tables(12)
REFERENCES = [table.summary for table in TABLES]
OTHERS = [*REFERENCES[1:], ""]
GOALS = flap.Table(
    "a", "Goals", ("Club", "Goals"), (("Avon", "31"), ("Brae", "47"), ("Cole", "12")), "Brae led."
)


def test_bleu_and_rouge_are_the_libraries_own():
    scores = flap.score_texts(TABLES, OTHERS)
    expected = sacrebleu.corpus_bleu(OTHERS, [REFERENCES]).score
    assert 0 < scores["bleu"] == pytest.approx(expected) == bleu(REFERENCES, OTHERS)
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    found = list(map(scorer.score, REFERENCES, OTHERS))
    for name in scorer.rouge_types:
        assert scores[name] == pytest.approx(100 * sum(each[name].fmeasure for each in found) / 12)


def test_stating_no_number_wins_nothing():
    texts = ["Brae had 47 and Avon 99.", "Cole had 12."]
    scores = aggregate(text_counts([GOALS, GOALS], texts).sum(axis=0))
    assert (scores["number_precision"], scores["numbers"]) == (pytest.approx(200 / 3), 1.5)
    scores = flap.score_texts([GOALS], ["Brae led."])
    assert (scores["number_precision"], scores["numbers"]) == (0, 0)


def test_a_table_needs_a_reference_and_a_text():
    with pytest.raises(flap.InputError, match=r"table 1 \(a\), summary"):
        flap.score_texts([replace(GOALS, summary="")], ["Fine."])
    with pytest.raises(flap.InputError, match="1 lines for 12 tables"):
        flap.score_texts(TABLES, ["Fine."])


def test_the_template():
    assert template_text(GOALS) == (
        "This table shows Goals. Goals was 31 for Avon. The highest was 47 for Brae."
        " The lowest was 12 for Cole."
    )
    assert template_text(flap.Table("a", "Words", ("A",), (("b",),))) == "This table shows Words."


def test_the_command_has_intervals_and_paired_tests(cli, tmp_path):
    flap.write_tables(tmp_path / "a.jsonl", TABLES)
    (tmp_path / "own.txt").write_text("\n".join(REFERENCES))
    by_id = (json.dumps({"id": t.id, "text": x}) for t, x in zip(TABLES, OTHERS, strict=True))
    (tmp_path / "other.jsonl").write_text("\n".join(reversed(list(by_id))))
    files = [tmp_path / name for name in ("a.jsonl", "own.txt", "other.jsonl")]
    own, other = map(json.loads, cli("score", "texts", *files, "--json").out.splitlines())
    assert own["bleu"] == pytest.approx(100) and own["p_values"] == {}
    assert other.items() >= flap.score_texts(TABLES, OTHERS).items()
    low, high = other["intervals"]["bleu"]
    assert low < other["bleu"] < high and other["p_values"]["bleu"] < 0.01
    assert f"{other['bleu']:.2f} (" in cli("score", "texts", *files).out


@pytest.mark.slow
def test_the_released_t5_output(real_data):
    folder = real_data / "statista"
    scores = flap.score_texts(folder / "test.jsonl.gz", folder / "outputs/tab_t5.txt.gz")
    assert round(scores["bleu"], 2) == 37.02
