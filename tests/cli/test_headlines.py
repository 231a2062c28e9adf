import json
import subprocess
import sys

import pytest


def flap(*arguments, stdin="", status=0):
    command = [sys.executable, "-m", "flap", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def test_calc_prints_the_answer_or_the_cause():
    assert flap("calc", "Add(19, Trans(two dozen))").stdout == "43\n"
    failed = flap("calc", "Divide(1, 0)", status=2)
    assert failed.stdout == ""
    assert "by zero" in failed.stderr


def test_a_line_that_fails_keeps_its_place():
    lines = "\ufeffCopy(6.0)\r\nDivide(1, 0)\r\n\r\nAdd(0.1, 0.2)\r\n"
    done = flap("calc", stdin=lines, status=2)
    assert done.stdout == "6.0\n\n\n0.3\n"
    assert "line 2" in done.stderr
    rows = map(json.loads, flap("calc", "--json", stdin=lines, status=2).stdout.splitlines())
    assert [list(row) for row in rows] == [["answer"], ["error"], ["error"], ["answer"]]


@pytest.fixture
def articles(tmp_path):
    path = tmp_path / "articles.csv"
    path.write_text("text,headline,calculation\na,7 Nets,Copy(7)\nb,2 Oars,Trans(two)\n")
    return path


def test_answers_are_scored_one_line_a_file(articles, tmp_path):
    files = [tmp_path / "first.txt", tmp_path / "second.txt"]
    files[0].write_text("7\n3\n")
    files[1].write_text("\n2\n")
    rows = map(json.loads, flap("score", "answers", articles, *files, "--json").stdout.splitlines())
    found = [(row["accuracy"], row["copy_accuracy"], row["reasoning_accuracy"]) for row in rows]
    assert found == [(50, 100, 0), (50, 0, 100)]
    files[0].write_text("7\n")
    assert "1 lines for 2" in flap("score", "answers", articles, *files, status=2).stderr


def test_headlines_are_scored_against_articles(articles, tmp_path):
    (tmp_path / "mine.txt").write_text("7 Nets\n3 Oars\n")
    lines = flap("score", "headlines", articles, tmp_path / "mine.txt").stdout.splitlines()
    scores = dict(line.split() for line in lines[1:] if line)
    assert (scores["accuracy"], scores["rouge1"], scores["left_out"]) == ("50.00", "75.00", "0")
