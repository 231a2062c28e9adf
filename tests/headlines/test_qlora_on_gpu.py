"""QLoRA with bitsandbytes' CUDA kernels and its paged optimiser. It needs no Ray."""

import math

import pytest

from flap.headlines.prompting.prompts import headline_examples
from flap.models.prompts import Pair
from flap.models.settings import DpoSettings

pytestmark = [pytest.mark.gpu, pytest.mark.slow, pytest.mark.usefixtures("cuda")]


def test_sft_learns_its_headlines_in_4_bits(tuned, harbour_news):
    from flap.models.causal.language_model import load_tuned

    model = load_tuned(tuned.folder)
    layers = [each for each in model.network.modules() if "Linear4bit" in type(each).__name__]
    assert {layer.weight.device.type for layer in layers} == {"cuda"}
    assert tuned.history[-1]["loss"] < tuned.history[0]["loss"] / 2


def test_dpo_starts_at_its_reference_and_moves_away(tuned, harbour_news, tmp_path):
    from flap.models.causal.finetune import train_dpo

    rows = headline_examples(harbour_news)
    pairs = [Pair(row.prompt, row.completion, "Harbour Sells 3 Nets") for row in rows]
    settings = DpoSettings(epochs=10, batch_size=5, micro_batch_size=5, learning_rate=1e-3)
    places = {"scratch": tmp_path / "scratch", "output": tmp_path / "out"}
    history = train_dpo(pairs, tuned.folder, settings, **places, report=lambda *_: None).history
    assert history[0]["loss"] == pytest.approx(math.log(2), abs=1e-3)
    assert history[-1]["loss"] < 0.9 * math.log(2)
