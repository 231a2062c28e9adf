import io
import json
import sys

import pytest


def test_calc_prints_the_answer_or_the_cause(cli):
    assert cli("calc", "Add(19, Trans(two dozen))").out == "43\n"
    failed = cli("calc", "Divide(1, 0)", status=2)
    assert failed.out == ""
    assert "by zero" in failed.err


def test_a_line_that_fails_keeps_its_place(cli, monkeypatch):
    def piped(*options):
        lines = "\ufeffCopy(6.0)\r\nDivide(1, 0)\r\n\r\nAdd(0.1, 0.2)\r\n"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        return cli("calc", *options, status=2)

    printed = piped()
    assert printed.out == "6.0\n\n\n0.3\n"
    assert "line 2" in printed.err
    rows = map(json.loads, piped("--json").out.splitlines())
    assert [list(row) for row in rows] == [["answer"], ["error"], ["error"], ["answer"]]


def test_a_models_division_by_zero_is_reported_and_costs_no_row(cli, monkeypatch):
    import flap
    from flap.headlines.prompting.predicting import choose_answers
    from flap.models.prompts import Completion

    texts = [f"CALCULATION: Divide(8, {by})\nANSWER: 8" for by in (0, 2)]
    articles = [flap.Article("8 boats, 4 nets.")] * 2
    filled = choose_answers(articles, [[Completion(text)] for text in texts], calculator=True)
    monkeypatch.setattr("flap.headlines.commands.results_as_they_come", lambda *_: filled)
    printed = cli("fill", "run", "articles.csv")
    assert printed.out == "8\n4\n"
    [message] = printed.err.splitlines()
    assert message.startswith("row 1: the model's calculation")
    assert "by zero" in message


@pytest.fixture
def articles(tmp_path):
    path = tmp_path / "articles.csv"
    path.write_text("text,headline,calculation\na,7 Nets,Copy(7)\nb,2 Oars,Trans(two)\n")
    return path


def test_answers_are_scored_one_line_a_file(cli, articles, tmp_path):
    files = [tmp_path / "first.txt", tmp_path / "second.txt"]
    files[0].write_text("7\n3\n")
    files[1].write_text("\n2\n")
    rows = map(json.loads, cli("score", "answers", articles, *files, "--json").out.splitlines())
    found = [(row["accuracy"], row["copy_accuracy"], row["reasoning_accuracy"]) for row in rows]
    assert found == [(50, 100, 0), (50, 0, 100)]
    files[0].write_text("7\n")
    assert "1 lines for 2" in cli("score", "answers", articles, *files, status=2).err


def test_headlines_are_scored_against_articles(cli, articles, tmp_path):
    (tmp_path / "mine.txt").write_text("7 Nets\n3 Oars\n")
    lines = cli("score", "headlines", articles, tmp_path / "mine.txt").out.splitlines()
    scores = dict(line.split() for line in lines[1:] if line)
    assert (scores["accuracy"], scores["rouge1"], scores["left_out"]) == ("50.00", "75.00", "0")


def test_rouge_warns_of_other_scripts_alone(cli, tmp_path):
    for headline, warns in ("Beyoncé Wins 7", False), ("Шторм закрыл 7 школ", True):
        (path := tmp_path / "a.txt").write_text(headline, "utf-8")
        assert ("ROUGE drops words" in cli("score", "headlines", path, path).err) == warns
