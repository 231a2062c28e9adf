import pytest

import flap
from flap.errors import InputError
from flap.headlines.splits import Splits, without_shared


@pytest.mark.parametrize("headline", ["__ Dead After 2 Buses Collide", "[MASK] Dead in 2 Buses"])
def test_a_mistyped_blank_blanks_no_other_number(headline, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,headline\n2 buses hit and 14 died,{headline}\n")
    with pytest.raises(InputError, match="give a headline with ____"):
        flap.read_articles(tmp_path / "a.csv", require=["masked_headline"])


def test_json_is_not_scored_as_if_it_were_answers(tmp_path):
    (tmp_path / "answers").write_text('{"answer": "14"}\n')
    with pytest.raises(InputError, match="holds JSON"):
        flap.score_answers([flap.Article("14 died", answer="14")], tmp_path / "answers")


def test_scored_articles_are_not_trained_on():
    a, b, c, d = (flap.Article(f"Story {name}") for name in "abcd")
    kept = without_shared(Splits([a, b], [c, d], [flap.Article("story  A!")], [d], [], []))
    assert (kept.train, kept.mine) == ([b], [c])
    assert kept.notices[0].endswith(": 2")


def test_a_sweep_may_not_change_its_validation_rows(tmp_path):
    with pytest.raises(InputError, match=r"search\.seed: changes the validation examples"):
        flap.plan_sweep("qlora", ["search.seed={grid: [1, 2]}"], storage=tmp_path)
