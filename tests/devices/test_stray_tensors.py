"""A tensor made without `device=` works on a CPU, and fails beside a model on a GPU.

So the model and its batch stay on the CPU here, and such a tensor goes to the `meta` device.
"""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import flap
from flap.headlines.prompting import predicting
from flap.headlines.prompting.prompts import headline_examples
from flap.models.prompts import Pair
from flap.models.settings import DpoSettings, GenerationSettings, LoraSettings, SftSettings
from flap.summaries.job import DecodeSettings
from tests.devices.tasks import SEARCH, TASKS, new_task, requests

pytestmark = pytest.mark.slow

OURS = str(Path(flap.__file__).parent)
# These build a batch on the host, and their callers move it.
ON_THE_HOST = ("input_tensors", "label_tensor", "BartTraining._tensors")


@contextmanager
def no_stray_tensors():
    """`torch.device("meta")` for our own code alone, as transformers' beam search trips over it.

    Some operations accept a meta tensor without a word, so each one is also noted.
    """
    from torch.overrides import TorchFunctionMode
    from torch.utils._device import _device_constructors

    strays = []

    class OursOnMeta(TorchFunctionMode):
        def __torch_function__(self, function, _types, arguments=(), options=None):
            options, caller = options or {}, sys._getframe(1).f_code
            is_ours = caller.co_filename.startswith(OURS)
            is_stray = function in _device_constructors() and options.get("device") is None
            if is_ours and is_stray and not caller.co_qualname.startswith(ON_THE_HOST):
                strays.append(caller.co_qualname)
                options = options | {"device": "meta"}
            return function(*arguments, **options)

    try:
        with OursOnMeta():
            yield
    finally:
        assert not strays, f"made without a device in {sorted(set(strays))}"


@pytest.mark.parametrize("name", TASKS)
def test_training_and_validation(name, bases):
    import torch

    task, _ = new_task(name, bases)
    batch = task.batch([0, 1], 0)
    with torch.device("meta"):
        task.model.train()(**batch).backward()
    assert all(each.grad.isfinite().all() for each in task.model.parameters())
    with no_stray_tensors():
        task.model(**batch)
        assert len(task.predict(task.model.eval(), [0, 1])) == 2


def test_the_padded_pass_that_a_gpu_takes(bases):
    task, _ = new_task("text", bases)
    batch = task.batch([0, 1], 0)
    with no_stray_tensors():
        assert task.model.train().logits(**batch).isfinite().all()


def test_drafts(bases):
    from flap.summaries.generator.writing import load_drafter

    settings = DecodeSettings(**SEARCH | {"beams": 1})
    draft = load_drafter(Path(bases["cells"]), settings, "cpu", 1)
    with no_stray_tensors():
        assert len(draft(requests()[:2])) == 2


def test_sft_dpo_and_the_headlines_decoders(tiny_mistral, tiny_bart, harbour_news, tmp_path):
    from flap.models.causal.finetune import train_dpo, train_sft

    rows = headline_examples(harbour_news[:2])
    pairs = [Pair(row.prompt, row.completion, "3 Nets") for row in rows]

    def places(name):
        return {"scratch": tmp_path / f".{name}", "output": tmp_path / name, "report": print}

    with no_stray_tensors():
        settings = LoraSettings(rank=2), SftSettings(epochs=1)
        train_sft("headline", rows, tiny_mistral, *settings, **places("sft"))
        train_dpo(pairs, tmp_path / "sft", DpoSettings(), **places("dpo"))
        for writer in tmp_path / "dpo", predicting.TrainedBart(Path(tiny_bart.name), 64):
            search = GenerationSettings(candidates=2, max_new_tokens=3)
            write = predicting.load_writer(writer, search, "headline")
            assert len(write({1: rows[0].prompt, 2: rows[1].prompt}).rows) == 2


@pytest.mark.parametrize(
    ("name", "module", "argument"),
    [
        ("shared questions", "flap.models.seq2seq.unpadded", ", device=self.parts.device"),
        ("cells", "flap.summaries.cells.constraints", "[1], device=tokens.device"),
    ],
)
def test_a_planted_fault_is_caught(name, module, argument, bases, monkeypatch):
    task, _ = new_task(name, bases)
    path = sys.modules[module].__file__
    source, spoilt = Path(path).read_text(), {}
    assert source.count(argument) == 1
    exec(compile(source.replace(argument, argument.partition(",")[0]), path, "exec"), spoilt)
    monkeypatch.setattr(
        *(
            ("flap.summaries.generator.search.CellRules", spoilt["CellRules"])
            if name == "cells"
            else ("flap.summaries.generator.pretraining.Layout", spoilt["Layout"])
        )
    )
    task.predict(task.model, [0])  # On a CPU nothing shows.
    with pytest.raises(AssertionError, match="made without a device"), no_stray_tensors():
        task.predict(task.model, [0])
