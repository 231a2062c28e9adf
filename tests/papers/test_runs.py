"""Both papers' jobs from end to end, with tiny models and one Ray."""

import csv
import json
from collections import Counter

import pytest

import flap
from flap.runtime.cluster import connect
from flap.store.files import read_json
from flap.summaries.generator.folder import load_codec
from tests.headlines.conftest import (  # noqa: F401
    harbour_news,
    tiny_bart,
    tiny_mistral,
    tiny_tokenizer,
)
from tests.headlines.stages.conftest import news  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.long]

TREES = "{kind: table, rounds: 2, depth: 2, learning_rate: 1, min_child_weight: 0, threshold: 0.5}"
TINY_FLAP = [
    "target=text",  # As in the paper.
    "train.borrow=0",
    "model={width: 16, decoder_layers: 1, vocabulary: 600}",
    *(f"{key}={TREES}" for key in ("selector", "selectors.table")),
    "selectors={forest: {trees: 2}, record: {rounds: 3, min_child_weight: 1}}",
    "pretrain={max_steps: 1, validation_questions: 3}",
    "train={max_steps: 2, folds: 2, validation_games: 1, validation: {max_length: 2}}",
    "decode={max_length: 60, min_lengths: [0, 50]}",
    "cases=2",
]


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    with connect(None, folder / "ray.log"):
        yield folder


@pytest.fixture(scope="module")
def flap_paper(storage, league, tmp_path_factory):
    data = tmp_path_factory.mktemp("games")
    test = [*league["test"][:3], league["train"][0]]
    for split, games in {**league, "train": league["train"][:8], "test": test}.items():
        flap.write_games(data / f"{split}.json", games)
    (data / "oracle.txt").write_text("".join(f"{game.summary}\n" for game in test))
    overrides = [*TINY_FLAP, f"released.HEnc={data / 'oracle.txt'}"]
    return flap.run("flap-paper-cpu", overrides, data=data, storage=storage, quiet=True)


@pytest.fixture(scope="module")
def np_paper(storage, news, tiny_mistral, tiny_bart):  # noqa: F811
    overrides = [
        "splits=[test]",
        "systems=[bart, sft]",
        "data={columns: {text: Report}, limit: {train: 4, mine: 2, test: 4}}",
        "resources={gpus: 0, workers: 1, threads: 1}",
        f"model={{name: {tiny_mistral.name}, max_length: 256}}",
        f"bart={{name: {tiny_bart.name}, max_length: 64, epochs: 2}}",
        "lora={rank: 8, alpha: 16}",
        "sft={epochs: 20, learning_rate: 0.01}",
        "generation={max_new_tokens: 12, calculator: true}",
        "scores={bertscore: false, moverscore: false}",
    ]
    return flap.run("np-paper", overrides, data=news, storage=storage, quiet=True)


def scores(run, table):
    """Our figures, by group, system and score."""
    with (run.folder / "tables" / f"{table}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["source"] == "ours"]
    return {(row["group"], row["system"], row["score"]): float(row["value"]) for row in rows}


def files(run):
    return {path.name for path in (run.folder / "tables").iterdir()}


def in_four_formats(*tables):
    return {f"{table}.{suffix}" for table in tables for suffix in ("html", "md", "csv", "tex")}


def result(run, stage):
    [slot] = (run.folder.parent / ".stages").glob(f"*/{run.manifest['stages'][stage]['key']}")
    return slot / read_json(slot / "manifest.json")["attempt"]


def test_flap_paper_writes_every_table_and_figure(flap_paper):
    tables = in_four_formats("pretraining", *(f"table-{number}" for number in range(1, 6)))
    assert files(flap_paper) == {*tables, "figure-7.svg", "figure-7.pdf", "case-study.html"}
    assert flap_paper.report.read_text().count("<figcaption>Figure 7") == 7


def test_the_tables_hold_the_runs_own_scores(flap_paper):
    first, test = scores(flap_paper, "table-1"), flap_paper.metrics["test"]
    ours = first["Test, 4 games", "FLAP (small)", "CS F1"]
    template = first["Test, 4 games", "Template", "CS F1"]
    assert template > ours == pytest.approx(test["cs_f1"], abs=1e-4)
    assert first["Test games that aren't in train, 3 games", "HEnc", "BLEU"] == 100
    third = scores(flap_paper, "table-3")
    assert third["Test, 4 games", "FLAP, predicted (small)", "CS F1"] == ours
    answers = scores(flap_paper, "pretraining")
    guessed = answers["", "Best guess without the table", "Mean"]
    assert 0 < guessed == pytest.approx(flap_paper.metrics["valid"]["pretrain_chance"], abs=1e-4)
    second = scores(flap_paper, "table-2")
    f1 = {system: f1 for (group, system, score), f1 in second.items() if score == "F1"}
    assert set(f1) == {"SVM", "Random forest", "XGBoost", "Record"}
    assert min(f1.values()) > 10


def test_each_model_is_trained_once_and_reads_what_its_row_says(flap_paper):
    stages = flap_paper.manifest["stages"]
    codecs = {
        name: load_codec(result(flap_paper, name) / "model")
        for name in stages
        if "finetune" in name
    }
    assert {name: (each.indication, each.records_only) for name, each in codecs.items()} == {
        "finetune": (True, False),
        "bart.finetune": (False, False),
        "pretrained.finetune": (False, False),
        "pipe.finetune": (False, True),
        "flap-cv.finetune": (True, False),
        "pipe-cv.finetune": (False, True),
    }
    weights = [result(flap_paper, name) / "model/model.safetensors" for name in codecs]
    assert len({path.read_bytes() for path in weights}) == 6
    costly = [name for name in stages if name.endswith(("selector", "train", "finetune", "-test"))]
    keys = Counter(stages[name]["key"] for name in costly if "score" not in name)
    assert max(keys.values()) == 1


def test_cross_validated_records_are_not_the_selectors_own_fit(flap_paper):
    folder = result(flap_paper, "flap-cv.cross-validate")
    predicted, games = read_json(folder / "train.json"), result(flap_paper, "games")
    train = flap.read_games(games / "train.json")
    for game, records in zip(train, predicted, strict=True):
        assert records and set(map(tuple, records)) <= set(game.records())
    fitted = [[r for r, _ in each] for each in flap.select(flap_paper.folder, train)]
    assert predicted != json.loads(json.dumps(fitted))


def test_np_paper_writes_every_table_and_the_losses(np_paper):
    tables = in_four_formats("headlines", "fill", "fill-by-kind")
    assert files(np_paper) == {*tables, "losses.svg", "losses.pdf"}
    headlines = scores(np_paper, "headlines")
    assert {system for _, system, _ in headlines} == {"BART", "SFT"}
    rouge = np_paper.metrics["test"]["rouge1"]
    assert 0 < headlines["Test, 4 rows", "SFT", "ROUGE-1"] == pytest.approx(rouge, abs=1e-4)
    fill = [system for _, system, _ in scores(np_paper, "fill")]
    assert fill == ["SFT", "SFT + calculator"]
    assert np_paper.report.read_text().count(" loss</figcaption>") == 2


def test_both_runs_are_listed_and_can_be_compared(flap_paper, np_paper, storage):
    assert [(run.name, run.state) for run in flap.list_runs(storage)] == [
        ("flap-paper-cpu", "finished"),
        ("np-paper", "finished"),
    ]
    compared = flap.compare([flap_paper.folder, np_paper.folder])
    tables = {table.file: table for table in compared.score_tables}
    assert list(tables) == ["summaries", "selectors", "headlines"]
    f1 = tables["selectors"].rows[0].values[2].value
    assert f1 == pytest.approx(flap_paper.metrics["test"]["selector_f1"])
