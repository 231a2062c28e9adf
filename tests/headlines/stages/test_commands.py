import json
import shutil

import pytest

import flap
from tests.headlines.stages.conftest import in_this_process

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ranked(filled, run):
    return run("numhg-ranker", "ranked", "ranker={rounds: 10, learning_rate: 0.3}")


def test_a_moved_model_repeats_the_runs_answers(cli, filled, tmp_path):
    moved = shutil.copytree(filled.folder / "model", tmp_path / "moved")
    predictions = filled.folder / "predictions"
    printed = cli("fill", moved, predictions / "test.articles.json", "--json")
    assert printed.out == (predictions / "test.dpo.jsonl").read_text()
    assert "Articles cut at the end to fit the model: 5 of 5." in printed.err


def test_headline_repeats_the_run_and_flags_an_invented_number(cli, written, tmp_path):
    predictions = written.folder / "predictions"
    printed = cli("headline", written.folder, predictions / "test.articles.json")
    assert printed.out == (predictions / "test.txt").read_text()
    (tmp_path / "a.txt").write_text("It sold no boats. Nets tore. Oars cost a lot.")
    printed = cli("headline", written.folder, tmp_path / "a.txt", "generation.candidates=1")
    assert "can't be derived from the article" in printed.err


def test_the_ranker_explains_its_answer_and_keeps_a_row_without_one(cli, ranked, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        'Story,Q\nCalm.,____ Nets Tear\n"35 nets tore. Oars cost $47,000.",Oars Cost $____K\n'
    )
    command = ("fill", ranked.folder, path, "data.columns.masked_headline=Q")
    printed = cli(*command)
    assert printed.out == "\n47\n"
    assert "row 1: no answer was found" in printed.err
    last = json.loads(cli(*command, "--json").out.splitlines()[1])
    assert (last["answer"], last["calculation"]) == ("47", "Paraphrase(47,000, K)")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "5 nets.", "masked": "Nets Tear"}, "masked_headline needs one blank"),
        ({"text": "nets " * 50_000, "masked": "____"}, "limit of 200,000 characters"),
        ({"text": "5, " * 2001, "masked": "____"}, "limit of 2,000 numbers"),
        ({"text": "5.", "headline": "5 Nets", "calculation": "Divide(5, 0)"}, "by zero"),
    ],
)
def test_a_bad_row_is_named(cli, ranked, tmp_path, row, message):
    (tmp_path / "a.json").write_text(json.dumps([{"text": "5.", "masked": "____"}, row]))
    printed = cli("fill", ranked.folder, tmp_path / "a.json", status=2)
    assert "a.json, row 2" in printed.err
    assert message in printed.err


def test_the_wrong_kind_of_run_is_refused(cli, ranked, news, tmp_path):
    assert "Use `flap fill`" in cli("headline", ranked.folder, news, status=2).err
    assert "no adapter" in cli("export", ranked.folder, tmp_path / "out", "--merge", status=2).err
    assert "not the folder of a run" in cli("fill", tmp_path, news, status=2).err


def test_the_exported_model_writes_what_the_run_does(cli, written, tmp_path):
    from transformers import pipeline

    from flap.headlines.prompting.prompts import headline_prompt

    cli("export", written.folder, tmp_path, "--merge")
    assert "own accuracy is `sft_accuracy`" in (tmp_path / "README.md").read_text()
    [article, *_] = flap.read_articles(written.folder / "predictions" / "test.articles.json")
    [own] = flap.headline(written.folder, [article], ["generation.candidates=1"], quiet=True)
    write = pipeline("text-generation", str(tmp_path), return_full_text=False, do_sample=False)
    [theirs] = write(headline_prompt(article).text, max_new_tokens=24)
    assert theirs["generated_text"].strip() == own.completion.text


def test_the_filler_puts_right_the_numbers_of_a_weak_writer(run, tiny_mistral):
    settings = [
        "systems=[sft]",
        f"model={{name: {tiny_mistral.name}, max_length: 256}}",
        "data.limit={train: 12, mine: 3, test: 15}",
        "ranker={rounds: 30, learning_rate: 0.3}",
        "filler.name=null",
        "generation={candidates: 3, max_new_tokens: 24, proofread: true}",
    ]
    with in_this_process():
        done = run("numhg-headline", "proofread", *settings)
    scores = done.metrics["test"]
    assert scores["accuracy"] > scores["sft_accuracy"] + 10
    articles = done.folder / "predictions/test.articles.json"
    again = flap.headline(done.folder, articles, quiet=True)
    stored = (done.folder / "predictions/test.txt").read_text().splitlines()
    assert [each.headline for each in again] == stored
    assert any(each.corrections for each in again)
