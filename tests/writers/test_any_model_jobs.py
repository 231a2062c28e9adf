"""T5, a decoder-only model and an endpoint, each on games and on tables, by the jobs' graphs."""

import json
import re
from dataclasses import replace
from random import Random

import pytest

import flap
from flap.errors import InputError
from flap.games.reading import write_games
from flap.tables.reading import write_tables
from flap.tables.table import Table
from tests.without_ray import chat_server, without_ray

pytestmark = pytest.mark.slow
both_tasks = pytest.mark.parametrize("task", ["summaries", "tables"])
_LEARNING = {"epochs": 100, "max_steps": 2, "batch_tokens": 400, "attention_dropout": 0}
JOBS = {
    "summaries": {
        "selector": {"kind": "record", "rounds": 5, "threshold": None},
        "writer": {"cells": 2, "question_cells": 4},
        "pretrain": {"epochs": 0, "max_steps": 2, "batch_tokens": 400},
    },
    "tables": {
        "selector": {"rounds": 5},
        "input": {"cells": 2},
        "pretrain": {"max_steps": 2, "batch_tokens": 400},
    },
}
ASKING = {"summaries": "target=endpoint", "tables": "system=endpoint"}
QUESTIONS = {
    "summaries": [
        "pretrain.epochs=1",
        "pretrain.questions_per_table=1",
        "pretrain.validation_questions=1",
    ],
    "tables": ["pretrain.questions=12", "pretrain.validation_examples=6"],
}


def a_table(rng):
    rows = tuple((str(year), str(rng.randrange(10, 100))) for year in (2019, 2018, 2017))
    text = f"Sales were {rows[0][1]} units."
    return Table(id="", title="Sales", header=("Year", "Revenue"), rows=rows, summary=text)


def a_game(rng, like):
    points = rng.randrange(130, 160)
    home = replace(like.home, stats={**like.home.stats, "TEAM-PTS": points})
    return replace(like, home=home, summary=f"The {home.name} scored {points} points.")


@pytest.fixture(scope="module")
def examples(league):
    """`valid` is also `test`, so that one decoding serves both."""
    rng = Random(0)
    made = {
        "summaries": [a_game(rng, league["train"][0]) for _ in range(20)],
        "tables": [replace(a_table(rng), id=str(number)) for number in range(20)],
    }
    return {
        task: {"train": own[:16], "valid": own[16:], "test": own[16:]} for task, own in made.items()
    }


@pytest.fixture(scope="module")
def run(examples, tmp_path_factory):
    home = tmp_path_factory.mktemp("any-model")
    for task, write, suffix in (
        ("summaries", write_games, "json"),
        ("tables", write_tables, "jsonl"),
    ):
        (home / task).mkdir()
        for split, own in examples[task].items():
            write(home / task / f"{split}.{suffix}", own)
        search = {"beams": 2, "min_length": 0, "max_length": 30}
        job = {"task": task, "train": _LEARNING, "decode": search, **JOBS[task]}
        (home / f"{task}.yaml").write_text(json.dumps(job))

    def run(task, *overrides):
        options = {"data": home / task, "storage": home / "runs", "quiet": True}
        return flap.run(home / f"{task}.yaml", overrides, **options)

    return run


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def predictions(finished):
    return (finished.folder / "predictions" / "test.txt").read_text().splitlines()


@both_tasks
@pytest.mark.parametrize("kind", ["t5", "decoder"])
def test_a_model_learns_every_way_and_writes_again_later(
    task, kind, run, examples, tiny_t5, tiny_decoder, league
):
    words = ("The", league["train"][0].home.name, "scored", "points", "Sales", "were", "units")
    model = tiny_t5(words) if kind == "t5" else tiny_decoder
    learning = "train.max_steps=40", "train.learning_rate=0.01", "train.validate_every=100"
    settings = "train.clip_norm=1", "train.dropout=0", "decode.engine=transformers"
    dpo = "dpo.examples=4", "dpo.candidates=2", "dpo.max_steps=2"
    with without_ray():
        overrides = *QUESTIONS[task], *learning, *settings, *dpo
        finished = run(task, f"model.pretrained={model}", *overrides)
        again = flap.summarize(finished.folder, examples[task]["test"], quiet=True)
    assert again == predictions(finished)
    assert all(re.fullmatch(r"(The \w+ scored|Sales were) \d+ \w+\.", text) for text in again)
    assert "pretrain_chance" in finished.metrics["valid"]
    assert "DPO: loss" in finished.report.read_text()


@both_tasks
def test_an_endpoint_is_scored_and_paid_once(task, run, examples):
    def answer(messages):
        return "It is\n" + re.findall(r"\[\[\D*(\d+);?[^:\]]*\]\]", messages[-1]["content"])[0]

    with chat_server(answer) as server, without_ray():
        asking = ASKING[task], f"endpoint.url={server.url}", "endpoint.model=any"
        finished = run(task, *asking, "endpoint.examples=2", "prompt.system=Be brief.")
        stated = [re.search(r"\d+", each.summary)[0] for each in examples[task]["test"]]
        assert predictions(finished) == [f"It is {number}" for number in stated]
        assert "bleu" in finished.metrics["test"]
        assert len(server.requests) == 4
        roles = [message["role"] for message in server.requests[0]]
        assert roles == ["system", "user", "assistant", "user", "assistant", "user"]
        assert server.requests[0][2]["content"] == examples[task]["train"][0].summary

        limit = "data.test_limit=2" if task == "tables" else "decode.beams=1"
        finished = run(task, *asking, "endpoint.examples=2", "prompt.system=Be brief.", limit)
        assert len(server.requests) == 4
        for _ in range(2):
            again = flap.summarize(finished.folder, examples[task]["test"][:1], quiet=True)
        assert (again, len(server.requests)) == (predictions(finished)[:1], 5)

        finished = run(task, *asking)
        assert [message["role"] for message in server.requests[-1]] == ["user"]
    down = ["endpoint.retries=0"]
    with pytest.raises(InputError, match=r"^the endpoint at .* could not be reached"):
        flap.summarize(finished.folder, examples[task]["train"][:1], down, quiet=True)


@both_tasks
def test_what_does_not_suit_a_model_is_refused_before_training(task, run, tiny_decoder, tmp_path):
    (tmp_path / "config.json").write_text('{"architectures": ["BertForMaskedLM"]}')
    (tmp_path / "model.safetensors").touch()
    with without_ray():
        with pytest.raises(InputError, match="is a BertForMaskedLM, which can't write"):
            run(task, f"model.pretrained={tmp_path}")
        with pytest.raises(InputError, match=r"Set decode\.engine=auto train\.label_smoothing=0"):
            wrong = "decode.engine=ctranslate2", "train.label_smoothing=0.1"
            run(task, f"model.pretrained={tiny_decoder}", *wrong)


@pytest.mark.parametrize(("task", "kind"), [("summaries", "t5"), ("tables", "decoder")])
def test_on_ray(task, kind, run, tiny_t5, tiny_decoder):
    with without_ray():
        run(task, "until=selector")
    model = tiny_t5() if kind == "t5" else tiny_decoder
    finished = run(task, f"model.pretrained={model}", "resources.decode_batch=4")
    assert len(predictions(finished)) == 4
    assert not finished.manifest["stages"]["finetune"]["cached"]
    assert finished.manifest["hardware"]["nodes"]
