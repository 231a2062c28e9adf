import json
import math
import re
import socket

import pytest

import flap
from flap.errors import InputError
from flap.store.files import read_json

pytestmark = pytest.mark.slow


def stage(run, name):
    """The folder of a stage's result, and its manifest."""
    [slot] = (run.folder.parent / ".stages").glob(f"*/{run.manifest['stages'][name]['key']}")
    manifest = read_json(slot / "manifest.json")
    return slot / manifest["attempt"], manifest


def losses(run, name):
    return [loss for _, loss in stage(run, name)[1]["curves"]["loss"]]


def predictions(run, system):
    lines = (run.folder / "predictions" / f"test.{system}.jsonl").read_text().splitlines()
    return list(map(json.loads, lines))


def table_rows(run, caption):
    table = run.report.read_text().partition(caption)[2].partition("</table>")[0]
    return re.findall(r'<th scope="row">(.*?)</th>', table)


def test_more_systems_add_only_their_predictions(filled):
    again = {name for name, each in filled.manifest["stages"].items() if not each["cached"]}
    added = {f"{kind}-{system}-test" for kind in ("predict", "score") for system in ("base", "sft")}
    assert again == added | {"score-ranker-test"}


def test_sft_teaches_the_form_of_an_answer(filled):
    curve = losses(filled, "sft")
    assert len(curve) == 90
    assert curve[-1] < 0.3 * curve[0]
    assert [row["stated"] for row in predictions(filled, "base")] == [None] * 5
    assert any(row["stated"] for row in predictions(filled, "sft"))


def test_dpo_starts_from_sft_and_learns_from_held_out_mistakes(filled):
    pairs = read_json(stage(filled, "mistakes")[0] / "pairs.json")
    articles = stage(filled, "articles")[0]
    mine = {row.text for row in flap.read_articles(articles / "mine.json")}
    trained_on = {row.text for row in flap.read_articles(articles / "train.json")}
    assert pairs
    assert {pair["prompt"]["article"] for pair in pairs} <= mine - trained_on
    assert all("\nCANDIDATES: " in pair["prompt"]["after"] for pair in pairs)
    curve = losses(filled, "dpo")
    assert curve[0] == pytest.approx(math.log(2), abs=1e-4)
    assert curve[-1] < curve[0]


def test_the_fallback_is_not_counted_as_the_models_own_accuracy(filled):
    metrics = filled.metrics["test"]
    assert (metrics["ranker_accuracy"], metrics["base_accuracy"]) == (100, 0)
    assert {row["source"] for row in predictions(filled, "base")} == {"fallback"}
    notes = stage(filled, "score-base-test")[1]["notes"]
    assert notes == ["Outputs with no answer that can be read: 5 of 5."]


def test_the_report_compares_the_systems_and_says_what_was_cut(filled):
    models = ("Base model", "SFT", "DPO")
    rows = ["Ranker", *(m + more for m in models for more in ("", " + calculator", " + fallback"))]
    assert table_rows(filled, "Scores on test, 5 rows") == rows
    assert table_rows(filled, "Accuracy on test, by operator") == rows
    assert "sft: Articles cut at the end to fit the model: 12 of 12." in filled.report.read_text()


def test_a_changed_addition_decodes_nothing_again(filled, run, fill_settings):
    plain = run("numhg-fill-cpu", "plain", *fill_settings, "generation.calculator=false")
    again = {name for name, each in plain.manifest["stages"].items() if not each["cached"]}
    assert again == {"describe", "score-base-test", "score-sft-test", "score-dpo-test"}


def test_a_ranker_beside_an_untuned_model_is_what_the_run_keeps(filled, run, fill_settings):
    kept = run("numhg-fill-cpu", "untrained", *fill_settings, "systems=[ranker, base]")
    names = {path.name for path in (kept.folder / "model").iterdir()}
    assert names == {"ranker", "headlines.json", "flap_checksums.json"}
    assert kept.metrics["test"]["accuracy"] == 100


def test_a_teacher_that_is_down_loses_no_finished_stage(filled, run, fill_settings):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        teacher = f"teacher={{url: '{url}', model: any, retries: 0}}"
        with pytest.raises(InputError, match=r"could not be reached.* 0 of 12 rows are saved"):
            run("numhg-fill-cpu", "taught", *fill_settings, teacher)
    rerun = run("numhg-fill-cpu", "taught", *fill_settings)
    assert all(each["cached"] for each in rerun.manifest["stages"].values())


def test_an_absent_model_is_refused_before_any_training(run, tmp_path):
    with pytest.raises(InputError, match="neither a folder nor a model's name"):
        run("numhg-fill", "absent", f"model.name={tmp_path / 'absent'}")


def test_without_mistakes_dpo_is_skipped_with_a_notice(filled, tmp_path):
    from types import SimpleNamespace

    from flap.headlines.stages.models import dpo
    from flap.models.settings import DpoSettings
    from flap.store.files import folder_digests

    adapter, notes = stage(filled, "sft")[0], []
    (tmp_path / "pairs.json").write_text("[]")
    skipped = SimpleNamespace(out=tmp_path / "out", note=notes.append)
    dpo.function(skipped, adapter, tmp_path / "pairs.json", DpoSettings(), seed=0)
    assert folder_digests(skipped.out) == folder_digests(adapter)
    assert "DPO is skipped" in notes[0]


def test_bart_and_sft_share_one_plot(written):
    plot = written.report.read_text().partition("loss per token</figcaption>")[2]
    assert re.findall(r"</svg> (\w+)</li>", plot.partition("</figure>")[0]) == ["SFT", "BART"]
    curve = losses(written, "bart")
    assert curve[-1] < curve[0]


def test_headlines_are_scored_with_and_without_the_preference(written):
    rows = [name + more for name in ("BART", "SFT") for more in ("", " + derivable preferred")]
    assert table_rows(written, "Scores on test, 5 rows") == rows
    flagged = sum(row["flagged"] for row in predictions(written, "sft"))
    assert written.metrics["test"]["flagged"] == pytest.approx(100 * flagged / 5)


def test_the_official_scorers_files_give_the_runs_scores(written):
    gold = written.folder / "predictions" / "test.references"
    scores = flap.score_headlines(
        gold / "target.txt",
        gold.with_suffix(".txt"),
        numbers=gold / "number_gt.txt",
        types=gold / "number_type.txt",
    )
    assert scores["rouge1"] > 0
    assert scores.items() <= written.metrics["test"].items()
