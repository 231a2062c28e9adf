"""Files of outputs beside runs, in `flap report`."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import flap
from flap.config.jobs import job_yaml
from flap.pipelines.catalog import experiment_of
from flap.pipelines.estimates.reading import data_read
from flap.pipelines.jobs import load_job
from flap.store import runs
from flap.store.files import file_digest, folder_digests


def scores(cli, *arguments, score):
    rows = map(json.loads, cli("report", *arguments, "--json").out.splitlines())
    return {r["system"]: r for r in rows if r["score"] == score and r["group"].startswith("Test")}


def write(name, lines, encoding="utf-8"):
    content = "".join(f"{line}\r\n" for line in lines).encode(encoding)
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return name


def test_a_plugins_metric_scores_and_pairs_a_file_without_the_data(rounding_run, cli):
    gold = [row["text"] for row in json.loads(Path("rounding/data/test.json").read_text())]
    shutil.rmtree("rounding/data")
    files = write("gold.txt.gz", [*gold, "", ""], "utf-16"), write("blank.txt", [""] * len(gold))
    rows = scores(cli, files[0], rounding_run.folder, files[1], score="Exact")
    own = rounding_run.metrics["test"]["exact"]
    values = [(name, row["value"]) for name, row in rows.items()]
    assert values == [("gold.txt.gz", 100), ("rounding", own), ("blank.txt", 0)]
    assert (rows["gold.txt.gz"]["p_value"], rows["blank.txt"]["p_value"] < 0.01) == (None, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"one\n", "has 1 line, but rounding has 10 test examples"),
        (b"one\n" * 11, "has 11 lines, but"),
        (b"", "has 0 lines"),
        (b'{"text": "one"}\n' * 10, "holds JSON"),
        (b"\x00\x81\x8d\x00\x00" * 9, "Save it as UTF-8"),
        (gzip.compress(b"one\n" * 10)[:-9], "not a whole gzip file"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(content, message, rounding_run, cli):
    Path("mine.txt").write_bytes(content)
    errors = cli("report", rounding_run.folder, "mine.txt", status=2).err
    assert "mine.txt" in errors and message in errors


def test_a_file_needs_a_run_and_must_exist(rounding_run, cli):
    assert "on whose test split" in cli("report", write("mine.txt", ["a"]), status=2).err
    assert "no such file" in cli("report", rounding_run.folder, "typo.txt", status=2).err


@pytest.mark.slow
def test_a_released_summaries_run_is_scored_again_to_pair_with_a_file(released, cli):
    shutil.copy("runs/summaries/predictions/test.txt", "same.txt")
    rows = scores(cli, "runs/summaries", "same.txt", score="BLEU")
    bleu = flap.score_summaries("games/test.json", "same.txt")["bleu"]
    assert [row["value"] for row in rows.values()] == pytest.approx([bleu, bleu])
    assert len({row["group"] for row in rows.values()}) == 1

    shutil.move("games", "moved")
    assert scores(cli, "runs/summaries", "same.txt", score="BLEU") == rows  # From the stage cache.
    shutil.rmtree("runs/.stages")
    assert "with --data" in cli("report", "runs/summaries", "same.txt", status=2).err
    assert "Scored again" in cli("report", "runs/summaries", "same.txt", "--data", "moved").out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "field", "score"), [("ranker", "answer", "Accuracy"), ("sft", "headline", "ROUGE-L")]
)
def test_the_references_of_a_released_headlines_run_score_100(run, field, score, released, cli):
    articles = flap.read_articles(f"runs/{run}/predictions/test.articles.json")
    gold = write("gold.txt", [getattr(each, field) for each in articles])
    rows = scores(cli, f"runs/{run}", gold, score=score)
    assert (rows["gold.txt"]["value"], rows["gold.txt"]["group"]) == (100, rows[run]["group"])


@pytest.mark.slow
def test_a_file_for_the_whole_split_serves_a_run_with_a_limit(released, cli):
    def split_of(limit):
        job = load_job("ranker.yaml", [f"data.limit.test={limit}"], Path("news.csv").resolve())
        experiment = experiment_of(job)
        with data_read(job, experiment, Path("new")) as read:
            shutil.copy(read.locate(experiment.examples["test"]), "split.json")
        return job, flap.read_articles("split.json")

    (_, whole), (job, kept) = split_of("null"), split_of(2)
    assert [each.answer for each in kept] != [each.answer for each in whole[:2]]
    draft = runs.new_draft(Path("runs/limited"))
    (draft / "predictions").mkdir()
    shutil.copy("split.json", draft / "predictions/test.articles.json")
    (draft / "predictions/test.txt").write_text("\n\n")
    (draft / runs.JOB).write_text(job_yaml(job))
    data = {"news.csv": file_digest(Path("news.csv"))}
    runs.publish(draft.parent, {"data": data, "files": folder_digests(draft)})

    answers = [each.answer for each in whole]
    rows = scores(cli, "runs/limited", write("all.txt", answers), score="Accuracy")
    assert {name: row["value"] for name, row in rows.items()} == {"limited": 0, "all.txt": 100}
    errors = cli("report", "runs/limited", write("more.txt", [*answers, "1"]), status=2).err
    assert f"2 test examples, or {len(whole)} without its limit" in errors
    Path("news.csv").write_text(Path("news.csv").read_text() + "\n")
    assert "differ from the run's" in cli("report", "runs/limited", "all.txt", status=2).err
