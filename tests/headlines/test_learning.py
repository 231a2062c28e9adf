"""The paper's method on a tiny Mistral: SFT, then DPO on its mistakes, scored on unseen rows."""

import itertools
import random

import pytest

from flap.headlines.article import Article
from flap.headlines.prompting import predicting
from flap.headlines.prompting.mistakes import headline_mistakes
from flap.headlines.prompting.prompts import build_prompts, headline_examples
from flap.headlines.scores import references_of, score_headlines
from flap.models.settings import DpoSettings, GenerationSettings, LoraSettings, SftSettings

pytestmark = pytest.mark.slow

PROMPT = "{article} Headline:"


def harbour_splits(seed):
    """Each article has two numbers, and its headline takes the first. No article occurs twice."""
    goods = itertools.permutations(["boats", "nets", "ropes", "sails", "oars"], 2)
    rows = [
        Article(f"sold {told} {first} {other} {second}", f"Sells {told}")
        for (first, second), (told, other) in itertools.product(
            goods, itertools.permutations(range(1, 10), 2)
        )
    ]
    random.Random(seed).shuffle(rows)
    return rows[:720], rows[720:1240], rows[1240:]


def write(writer, articles):
    complete = predicting.load_writer(writer, GenerationSettings(max_new_tokens=5), "headline")
    prompts = build_prompts("headline", articles, template=PROMPT)
    done = predicting.complete_in_batches(prompts, 260, lambda batches: map(complete, batches))
    return predicting.choose_headlines(articles, done.rows)


def accuracy(writer, articles):
    headlines = [row.headline for row in write(writer, articles)]
    return score_headlines(references_of(articles), headlines)["accuracy"]


def test_sft_raises_accuracy_on_unseen_rows_and_dpo_raises_it_further(tiny_mistral, tmp_path):
    from flap.models.causal.finetune import train_dpo, train_sft

    def places(name):
        folders = {"scratch": tmp_path / f"{name}-scratch", "output": tmp_path / name}
        return folders | {"report": lambda *_: None}

    train, mine, unseen = harbour_splits(seed=0)
    batches = {"batch_size": 16, "micro_batch_size": 16}
    # SFT stops early, so that it leaves mistakes to learn from.
    train_sft(
        "headline",
        headline_examples(train, template=PROMPT),
        tiny_mistral,
        LoraSettings(rank=16, alpha=32, dropout=0),
        SftSettings(epochs=1.4, learning_rate=3e-3, optimizer="adamw_torch", **batches),
        **places("sft"),
    )
    examples = headline_examples(mine, template=PROMPT)
    pairs = headline_mistakes(mine, examples, write(tmp_path / "sft", mine))
    settings = DpoSettings(epochs=1, learning_rate=1e-4, beta=0.5, warmup_steps=0, **batches)
    train_dpo(pairs, tmp_path / "sft", settings, **places("dpo"))

    base, sft, dpo = (
        accuracy(writer, unseen) for writer in (tiny_mistral, tmp_path / "sft", tmp_path / "dpo")
    )
    # A guess at one of the nine numbers gets 11.
    assert base < 15 and sft > 45, (base, sft)
    assert dpo > sft + 3, (sft, dpo)
