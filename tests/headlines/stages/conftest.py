import csv
import os
import random
import threading
from contextlib import contextmanager
from unittest.mock import patch

import pytest

import flap
from tests.headlines.conftest import (  # noqa: F401
    harbour_news,
    tiny_bart,
    tiny_mistral,
    tiny_tokenizer,
)

SMALL = [
    "splits=[test]",
    "data.limit={train: 12, mine: 3, test: 5}",
    "resources={gpus: 0, workers: 2, threads: 1}",
    "lora={rank: 8, alpha: 16}",
    "sft={epochs: 20, batch_size: 6, learning_rate: 0.01}",
    "dpo={epochs: 3, batch_size: 3, learning_rate: 0.001, warmup_steps: 0}",
]


@contextmanager
def in_this_process():
    """Decode and fine-tune here, as each new worker spends seconds on importing torch."""
    one_at_a_time = threading.Lock()

    def map_batches(load, batches, stage):
        with one_at_a_time:
            return list(map(load("cpu", 1), batches))

    def tune(train, stage):
        with one_at_a_time:
            train(stage)

    with (
        patch.dict(os.environ),
        patch("flap.runtime.sharding.map_batches", map_batches),
        patch("flap.headlines.stages.models._tune", tune),
    ):
        yield


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """One file of invented articles, with a user's own name for their column."""
    rng, rows = random.Random(0), [["Report", "Title", "Calculation"]]
    for _ in range(150):
        boats, nets, price = rng.sample(range(21, 90), 3)
        sentences = [f"It sold {boats} boats.", f"{nets} nets tore.", f"Oars cost ${price},000."]
        rng.shuffle(sentences)
        choices = [
            (f"Harbour Sells {boats} Boats", f"Copy({boats})"),
            (f"{nets} Nets Tear", f"Copy({nets})"),
            (f"Oars Cost ${price}K", f"Paraphrase({price},000, K)"),
        ]
        rows.append([" ".join(sentences), *rng.choice(choices)])
    path = tmp_path_factory.mktemp("news") / "news.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="session")
def run(news, tmp_path_factory):
    """`flap.run`, small, and with one stage cache for every test."""
    storage = tmp_path_factory.mktemp("runs")

    def run(job, name, *overrides):
        settings = [*SMALL, "data.columns.text=Report", *overrides]
        return flap.run(job, settings, data=news, storage=storage, name=name, quiet=True)

    return run


@pytest.fixture(scope="session")
def fill_settings(tiny_mistral):  # noqa: F811
    return [
        f"model={{name: {tiny_mistral.name}, max_length: 256, marked_candidates: 1}}",
        "model.max_article_tokens=30",
        "lora={rank: 32, alpha: 64}",
        "sft={epochs: 30, batch_size: 4, learning_rate: 0.005}",
        "ranker={rounds: 10, learning_rate: 0.3}",
        "generation.max_new_tokens=80",
    ]


@pytest.fixture(scope="session")
def filled(run, fill_settings):
    """The whole chain on two workers, with every addition on. Then the systems to compare."""
    run("numhg-fill-cpu", "chain", *fill_settings, "systems=[dpo]")
    with in_this_process():
        return run("numhg-fill-cpu", "filled", *fill_settings)


@pytest.fixture(scope="session")
def written(run, tiny_mistral, tiny_bart):  # noqa: F811
    """BART trains on two workers."""
    settings = [
        "systems=[bart, sft]",
        f"model={{name: {tiny_mistral.name}, max_length: 256}}",
        f"bart={{name: {tiny_bart.name}, max_length: 64, batch_tokens: 256, learning_rate: 0.01}}",
        "generation={candidates: 3, max_new_tokens: 24}",
    ]
    with in_this_process():
        return run("numhg-headline", "written", *settings)
