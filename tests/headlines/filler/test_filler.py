import json
import shutil
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest

import flap
from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.filler.calibration import Calibration, fit_calibration
from flap.headlines.filler.doubts import Doubt
from flap.headlines.filler.encoder import Encoder, EncoderInfo
from flap.headlines.filler.excerpts import excerpt, in_sentence_case
from flap.headlines.filling import load_filling
from flap.headlines.ranker.mentions import read_passage
from flap.headlines.reading import write_articles
from flap.models.pretrained import load_tokenizer
from tests.headlines.filler.conftest import TOWNS, route_news
from tests.headlines.stages.conftest import in_this_process

slow = pytest.mark.slow


def test_calibration_finds_the_weights_that_made_the_answers():
    rng, true = np.random.default_rng(0), Calibration((2.0, -1.0), none=0.5)
    evidence = [rng.normal(size=(rng.integers(1, 5), 2)) for _ in range(1500)]
    answers = []
    for chances in map(true.chances, evidence):
        drawn = np.searchsorted(chances.cumsum(), rng.random())
        answers.append(drawn if drawn < len(chances) else None)
    fit = partial(fit_calibration, evidence, answers, start=Calibration((0.0, 0.0)))
    found = fit([1] * len(answers))
    assert [*found.weights, found.none] == pytest.approx([2, -1, 0.5], abs=0.2)
    assert fit([1 if answer is not None else 3 for answer in answers]).none > found.none + 0.7


def test_a_headline_takes_the_articles_letter_case():
    article = Article("Police in Ohio held a man.", None, "US Police Hold Ohio Man for ____ Days")
    assert in_sentence_case(article) == "US Police hold Ohio man for ____ days."


@slow
def test_an_excerpt_keeps_a_far_candidate_and_one_mask(tiny_bert):
    tokenizer = load_tokenizer(str(tiny_bert))
    text = "Snow closed. " * 300 + "Route 27 closed in [MASK]. " + "Snow closed. " * 300
    [mention] = read_passage(text).mentions
    article = Article(text, None, "Snow " * 40 + "[MASK] Route ____ Closed")
    found = excerpt(tokenizer, article, [[[mention.start]]], [1.0], 32)
    assert len(found.ids) == 32
    assert "route 27 closed in" in tokenizer.decode(found.ids)
    assert np.flatnonzero(np.array(found.ids) == tokenizer.mask_token_id).tolist() == [found.blank]


@slow
def test_the_encoder_knows_what_random_weights_dont_whatever_the_batch(tiny_bert):
    news = route_news(TOWNS[:40])
    rivals = [{each.spelling for each in read_passage(one.text).mentions} for one in news]
    doubts = [
        Doubt(one, [one.answer, *(both - {one.answer})], [[[3]], [[6]]], [0.5, 0.5], [], 0)
        for one, both in zip(news, rivals, strict=True)
    ]
    info = EncoderInfo(str(tiny_bert), "main", 48)
    trained, control = Encoder(info), Encoder(replace(info, random_seed=1))
    right = [
        np.mean([own[0, 0] > own[1, 0] for own in each.read(doubts)]) for each in (trained, control)
    ]
    assert right[0] > 0.9 > 0.75 > right[1]
    longer = replace(doubts[1], article=replace(news[1], text=news[1].text * 3))
    [alone], (padded, _) = trained.read(doubts[:1]), trained.read([doubts[0], longer])
    assert padded == pytest.approx(alone, abs=1e-3)


@pytest.fixture(scope="module")
def run(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    parts = {"train": TOWNS[:80], "extra": TOWNS[80:105], "valid": TOWNS[105:110]}
    for name, towns in (parts | {"test": TOWNS[110:]}).items():
        write_articles(folder / f"{name}.json", route_news(towns))
    settings = [
        "splits=[test]",
        f"data={{extra: {folder}/extra.json, drop_shared: false}}",
        "ranker={rounds: 10, learning_rate: 0.3}",
        f"filler={{name: {tiny_bert}, max_length: 32}}",
        "resources.workers=1",
    ]
    with in_this_process():
        return flap.run("numhg-fill-laptop", settings, data=folder, storage=folder, quiet=True)


@slow
def test_the_filler_beats_the_ranker_on_unseen_rows(run):
    scores = run.metrics["test"]
    assert scores["accuracy"] == scores["filler_accuracy"] >= 90
    assert scores["ranker_accuracy"] <= 70
    assert "extra/extra.json" in run.manifest["data"]


@slow
def test_fill_repeats_the_run_with_ids_confidence_and_alternatives(run, cli, tmp_path):
    rows = [asdict(each) for each in route_news(TOWNS[110:113])]
    rows = [rows[0] | {"id": 0}, rows[1] | {"ID": "007"}, rows[2], rows[2] | {"text": "Calm."}]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    moved = shutil.copytree(run.folder / "model", tmp_path / "moved")
    printed = cli("fill", moved, tmp_path / "a.json", "--json").out
    *found, empty = map(json.loads, printed.splitlines())
    assert [row.get("id", "none") for row in found] == [0, "007", "none"]
    stored = (run.folder / "predictions/test.filler.jsonl").read_text().splitlines()
    for row, old in zip(found, map(json.loads, stored), strict=False):
        assert (row["answer"], row["source"]) == (old["answer"], "filler")
        assert row["confidence"] == pytest.approx(old["confidence"], abs=1e-3)
        chances = [each["confidence"] for each in (row, *row["alternatives"])]
        assert len(chances) > 1
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) <= 1.001
        assert all(flap.calc(each["calculation"]) == each["answer"] for each in row["alternatives"])
    assert (empty["answer"], empty["confidence"], empty["alternatives"]) == (None, 0, [])


@slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade flap"),
        ({"sure": "high"}, "filler.json, sure"),
        ({"calibration": {"weights": [1]}}, "Train it again"),
    ],
)
def test_a_damaged_filler_is_refused(run, tmp_path, change, message):
    path = shutil.copytree(run.folder / "model", tmp_path / "model") / "filler/filler.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_filling(tmp_path / "model")


@slow
@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"architectures": ["GPT2LMHeadModel"]}, "no masked language model"),
        ({"max_position_embeddings": 130}, "can read only 128"),
    ],
)
def test_a_dry_run_refuses_the_wrong_encoder(cli, tiny_bert, tmp_path, config, message):
    path = shutil.copytree(tiny_bert, tmp_path / "bert") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    write_articles(tmp_path / "a.json", route_news(TOWNS[:20]))
    options = "--data", tmp_path / "a.json", "--storage", tmp_path / "runs", "--dry-run"
    printed = cli("run", "numhg-fill-laptop", f"filler.name={path.parent}", *options, status=2)
    assert message in printed.err
