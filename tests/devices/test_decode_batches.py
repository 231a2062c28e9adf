from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.headlines.prompting import predicting
from flap.headlines.prompting.prompts import build_prompts
from flap.models import decode_batches
from flap.models.decode_batches import decode_in_batches, decoding_bytes, rows_for_a_worker
from flap.models.settings import GenerationSettings
from flap.models.shapes import SHIPPED
from flap.summaries.job import DecodeSettings
from tests.devices.tasks import SEARCH, new_task, requests, sentences

MESSAGES = ["CUDA out of memory.", "CUDA failed with error out of memory", "STATUS_ALLOC_FAILED"]


def sizes_of(rows, row_bytes, **options):
    sizes = []
    decode_in_batches(lambda b: sizes.append(len(b)) or b, range(rows), "cpu", row_bytes, **options)
    return sizes


@given(st.integers(0, 70), st.integers(1, 70), st.sampled_from(MESSAGES))
def test_every_row_comes_back_in_order_whatever_fits(rows, fitting, message):
    def decode(batch):
        if len(batch) > fitting:
            raise RuntimeError(message)
        return [-row for row in batch]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decode_batches, "_release_memory", lambda: None)  # It takes its time.
        assert decode_in_batches(decode, range(rows), "cpu", 1) == [-row for row in range(rows)]


@pytest.mark.parametrize(("message", "tried"), [("out of memory", [4, 2, 1]), ("a bug", [4])])
def test_other_errors_and_a_row_that_never_fits_are_raised(message, tried):
    sizes = []

    def decode(batch):
        sizes.append(len(batch))
        raise RuntimeError(message)

    with pytest.raises(RuntimeError, match=message):
        decode_in_batches(decode, range(4), "cpu", 1)
    assert sizes == tried


def test_a_cpu_keeps_to_the_setting_and_a_gpu_to_its_free_memory(monkeypatch):
    assert sizes_of(20, 10, cpu_batch=8) == [8, 8, 4]
    monkeypatch.setattr(decode_batches, "free_bytes", lambda _: 1000)
    assert sizes_of(70, 10, cpu_batch=8) == [32, 32, 6]
    assert sizes_of(2, 10**6) == [1, 1]
    assert [rows_for_a_worker(700, 4, 8, on_gpu) for on_gpu in (False, True)] == [8, 175]


def test_a_rows_bytes_are_mostly_its_cache():
    """Mistral's has 32 layers of 1,024 keys and values, and BART's 6 layers of 768."""
    mistral, bart = (
        SimpleNamespace(**SHIPPED[name])
        for name in ("mistralai/Mistral-7B-v0.1", "facebook/bart-base")
    )
    assert 1 < decoding_bytes(mistral, 700, 320, 4, 2) / (4 * 1020 * 32 * 2 * 1024 * 2) < 1.3
    assert 1 < decoding_bytes(bart, 700, 600, 5) / (5 * 1300 * 6 * 2 * 768 * 4) < 1.3


def decoder(name, bases, tiny_mistral, harbour_news):
    """A function that decodes three or more rows."""
    from flap.summaries.generator.writing import load_drafter, load_writer
    from flap.summaries.plans.search import load_searcher

    kind, _, engine = name.partition(" on ")
    settings = DecodeSettings(**SEARCH | {"engine": engine or "auto", "beams": 1})
    if kind in ("causal", "baseline"):
        bart = predicting.TrainedBart(Path(bases["baseline"]), 64)
        search = GenerationSettings(max_new_tokens=3)
        write = predicting.load_writer(tiny_mistral if kind == "causal" else bart, search, "fill")
        return lambda: write(dict(enumerate(build_prompts("headline", harbour_news), 1)))
    if kind == "questions":
        task, _ = new_task(kind, bases)
        return lambda: task.predict(task.model.eval(), range(4))
    if kind == "plan":
        search = load_searcher(Path(bases[kind]), settings, "cpu", 1)
        prompts = [each.prompt for each in sentences()]
        return lambda: [found[0].words for found in search(prompts, 2, ())]
    load, target = (load_drafter, "cells") if kind == "drafts" else (load_writer, kind)
    write = load(Path(bases[target]), settings, "cpu", 1)
    return lambda: write(requests()[:3])


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("causal", "baseline", "questions", "cells", "drafts"),
        *(f"{k} on {e}" for k in ("text", "plan") for e in ("transformers", "ctranslate2")),
    ],
)
def test_every_decoder_goes_on_after_running_out_of_memory(
    name, bases, tiny_mistral, harbour_news, monkeypatch, tmp_path
):
    import ctranslate2
    import torch
    from transformers import GenerationMixin

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    sizes, fitting = [], [99]

    def take_memory(rows):
        sizes.append(rows)
        if rows > fitting[0]:
            raise torch.OutOfMemoryError("CUDA out of memory")

    class Translator(ctranslate2.Translator):
        def translate_batch(self, rows, **options):
            take_memory(len(rows))
            return super().translate_batch(rows, **options)

    def generate(self, real=GenerationMixin.generate, **options):
        take_memory(len(options["attention_mask"]))
        return real(self, **options)

    monkeypatch.setattr(ctranslate2, "Translator", Translator)
    monkeypatch.setattr(GenerationMixin, "generate", generate)
    torch.backends.cuda.enable_cudnn_sdp(True)
    decode = decoder(name, bases, tiny_mistral, harbour_news)
    assert not torch.backends.cuda.cudnn_sdp_enabled()
    together = decode()
    sizes.clear()
    fitting[0] = 1
    assert decode() == together
    assert sizes[0] > 1 and sizes[-1] == 1
