import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from flap.config.settings import Resources
from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.prompting.prompts import headline_examples
from flap.models.prompts import Pair
from flap.models.settings import DpoSettings, LanguageModelSettings, LoraSettings, SftSettings

pytestmark = pytest.mark.slow

# Five rows in batches of three leave two workers with unequal shares, and a short last step.
STEPS = {"epochs": 4, "batch_size": 3, "learning_rate": 1e-3, "warmup_steps": 1}
SHARED = STEPS | {"micro_batch_size": 2, "checkpoint_every": 2}


class CrashError(Exception):
    pass


def crash_at(last):
    def report(step, total, metrics):
        if step == last:
            raise CrashError

    return report


def sft(articles, model, folder, report=lambda *_: None, dropout=0.0, seconds=600, **changes):
    from flap.models.causal.finetune import train_sft

    return train_sft(
        "headline",
        headline_examples(articles),
        model,
        LoraSettings(rank=4, alpha=8, dropout=dropout),
        SftSettings(**SHARED | changes),
        scratch=folder / "scratch",
        output=folder / "out",
        report=report,
        resources=Resources(checkpoint_seconds=seconds),
    )


def dpo(articles, adapter, folder, report=lambda *_: None):
    from flap.models.causal.finetune import train_dpo

    rows = headline_examples(articles)
    pairs = [Pair(row.prompt, row.completion, "Harbour Sells 3 Nets") for row in rows]
    places = {"scratch": folder / "scratch", "output": folder / "out"}
    return train_dpo(pairs, adapter, DpoSettings(**SHARED), **places, report=report)


def weights(folder):
    from safetensors.torch import load_file

    return load_file(folder / "adapter_model.safetensors")


def assert_same_weights(first, second, tolerance=0.0):
    from torch.testing import assert_close

    assert_close(weights(first), weights(second), atol=tolerance, rtol=0)


def test_every_linear_layer_is_in_4_bits_and_has_an_adapter(tiny_mistral, tuned):
    from flap.models.causal.language_model import load_base

    modules = load_base(tiny_mistral).named_modules()
    quantised = {name for name, module in modules if type(module).__name__ == "Linear4bit"}
    adapted = {name.split(".", 2)[2].split(".lora_")[0] for name in weights(tuned.folder)}
    assert len(quantised) == 14
    assert adapted == quantised
    assert {path.suffix for path in tuned.folder.iterdir()} == {".json", ".safetensors"}


def test_the_first_loss_is_the_base_models_on_the_completions(tiny_mistral, tuned, harbour_news):
    import torch

    from flap.models.causal.language_model import load_untuned
    from flap.models.tokenizing import tokenize_examples

    model = load_untuned(tiny_mistral)
    total = count = 0
    examples = headline_examples(harbour_news)
    for row in tokenize_examples(model.tokenizer, examples, tiny_mistral).rows:
        labelled = sum(label != -100 for label in row["labels"])
        batch = {name: torch.tensor([ids]) for name, ids in row.items()}
        total += model.network(**batch).loss.item() * labelled
        count += labelled
    assert tuned.history[0]["loss"] == pytest.approx(total / count, rel=1e-4)


def test_resumed_sft_equals_an_uninterrupted_one(harbour_news, tiny_mistral, tmp_path):
    whole = sft(harbour_news, tiny_mistral, tmp_path / "a", dropout=0.2)
    with pytest.raises(CrashError):
        sft(harbour_news, tiny_mistral, tmp_path / "b", crash_at(5), dropout=0.2, seconds=0)
    steps = []
    resumed = sft(harbour_news, tiny_mistral, tmp_path / "b", lambda *r: steps.append(r[:2]), 0.2)
    assert steps == [(6, 7), (7, 7)]  # `checkpoint_every` alone would have saved step 4.
    assert resumed == whole
    assert_same_weights(tmp_path / "a/out", tmp_path / "b/out")


def test_a_run_that_is_stopping_has_the_next_step_saved(harbour_news, tiny_mistral, tmp_path):
    from flap.runtime.waiting import in_background
    from flap.store.checkpoints import running_timers

    earlier, saving = set(running_timers), []

    def report(step, *_):
        if step == 2:
            [timer] = set(running_timers) - earlier
            saving.append(in_background(timer.save_now))
            while timer._due_at:
                time.sleep(0.01)
        crash_at(3)(step, 0, {})

    with pytest.raises(CrashError):
        sft(harbour_news, tiny_mistral, tmp_path, report)
    saving[0].result(timeout=60)
    assert [each.name for each in tmp_path.glob("scratch/checkpoint-*")] == ["checkpoint-3"]


def test_a_crash_after_the_last_step_repeats_no_step(harbour_news, tiny_mistral, tmp_path):
    whole = sft(harbour_news, tiny_mistral, tmp_path / "a", epochs=1)
    with pytest.raises(CrashError):
        sft(harbour_news, tiny_mistral, tmp_path / "b", crash_at(2), epochs=1)
    assert sft(harbour_news, tiny_mistral, tmp_path / "b", epochs=1) == whole
    assert_same_weights(tmp_path / "a/out", tmp_path / "b/out")


def test_a_damaged_checkpoint_restarts(harbour_news, tiny_mistral, tmp_path, caplog):
    with pytest.raises(CrashError):
        sft(harbour_news, tiny_mistral, tmp_path, crash_at(2))
    (tmp_path / "scratch/checkpoint-2/optimizer.pt").write_bytes(b"half")
    steps = []
    sft(harbour_news, tiny_mistral, tmp_path, lambda step, *_: steps.append(step))
    assert steps == [1, 2, 3, 4, 5, 6, 7]
    assert "starts again, as its checkpoint's files are damaged" in caplog.text


def test_dpo_keeps_the_sft_adapter_as_its_reference(harbour_news, tuned, tmp_path):
    whole = dpo(harbour_news, tuned.folder, tmp_path / "a")
    assert whole.history[0]["loss"] == pytest.approx(math.log(2), abs=1e-5)
    assert whole.history[-1]["loss"] < 0.68
    assert whole.history[-1]["reward_accuracy"] == pytest.approx(1)
    with pytest.raises(CrashError):
        dpo(harbour_news, tuned.folder, tmp_path / "b", crash_at(3))
    assert dpo(harbour_news, tuned.folder, tmp_path / "b") == whole
    assert_same_weights(tmp_path / "a/out", tmp_path / "b/out")
    for run in "ab":
        assert_same_weights(tmp_path / run / "scratch/checkpoint-7/ref", tuned.folder)
    assert not (tmp_path / "a/out/ref").exists()


@pytest.mark.parametrize("stage", ["sft", "dpo"])
def test_in_bf16_the_adapter_is_float32_before_and_after_a_resume(
    stage, harbour_news, tiny_mistral, tuned, tmp_path, monkeypatch
):
    import torch

    from flap.headlines.prompting import predicting
    from flap.models.causal import language_model, trainers
    from flap.models.settings import GenerationSettings

    for module in language_model, trainers:
        monkeypatch.setattr(module, "compute_dtype", lambda *_: torch.bfloat16)
    starts = []

    def note_start(_callback, args, *_, model, **__):
        named = model.named_parameters()
        starts.append({name: each.detach().clone() for name, each in named if "lora_" in name})
        assert args.bf16 and model.get_input_embeddings().weight.dtype == torch.bfloat16

    monkeypatch.setattr(trainers.StepCallback, "on_train_begin", note_start)
    train, start = (sft, tiny_mistral) if stage == "sft" else (dpo, tuned.folder)
    whole = train(harbour_news[:2], start, tmp_path / "a")
    with pytest.raises(CrashError):
        train(harbour_news[:2], start, tmp_path / "b", crash_at(2))
    assert train(harbour_news[:2], start, tmp_path / "b") == whole
    assert [{each.dtype for each in own.values()} for own in starts] == [{torch.float32}] * 3
    assert_same_weights(tmp_path / "a/out", tmp_path / "b/out")
    assert whole.history[-1]["loss"] < whole.history[0]["loss"]
    if stage == "dpo":  # Casting back alone would leave it rounded.
        for name, stored in weights(tuned.folder).items():
            for adapter in "default", "ref":
                assert starts[0][name.replace(".weight", f".{adapter}.weight")].equal(stored)
        write = predicting.load_writer(tuned.folder, GenerationSettings(candidates=2), "headline")
        [[best, _]] = write({1: headline_examples(harbour_news)[0].prompt}).rows
        assert best.text == harbour_news[0].headline


def test_training_sends_no_telemetry(harbour_news, tiny_mistral, tmp_path, monkeypatch):
    sent = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr("trl.trainer.base_trainer.send_telemetry", lambda **o: sent.append(o))
    sft(harbour_news, tiny_mistral, tmp_path, epochs=0.2)
    assert sent == []


def test_trl_still_has_the_methods_that_we_replace():
    from trl import DPOTrainer, SFTTrainer

    from flap.models.causal.trainers import _Planned

    replaced = {name for name, value in vars(_Planned).items() if callable(value)}
    assert replaced >= {"_prepare_dataset", "_send_telemetry"}
    assert replaced <= set(dir(SFTTrainer)) & set(dir(DPOTrainer))


def test_bad_input_is_refused(harbour_news, tiny_mistral, tmp_path):
    with pytest.raises(InputError, match="no rows"):
        sft([], tiny_mistral, tmp_path)
    with pytest.raises(InputError, match="has 256 positions"):
        sft(harbour_news, tiny_mistral.model_copy(update={"max_length": 999}), tmp_path)
    with pytest.raises(InputError, match="not a trained adapter"):
        dpo(harbour_news, tmp_path, tmp_path)


def test_two_workers_train_the_same_model_as_one(harbour_news, tiny_mistral, tuned, tmp_path):
    job = [[vars(row) for row in harbour_news], tiny_mistral.model_dump(), str(tuned.folder)]
    shared = os.environ | {
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "OMP_NUM_THREADS": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    command = [sys.executable, __file__, json.dumps(job), str(tmp_path / "two")]
    (tmp_path / "two").mkdir()
    workers = [subprocess.Popen(command, env=shared | {"RANK": r, "LOCAL_RANK": r}) for r in "01"]
    try:
        alone = {
            "sft": sft(harbour_news, tiny_mistral, tmp_path / "sft"),
            "dpo": dpo(harbour_news, tuned.folder, tmp_path / "dpo"),
        }
        assert [worker.wait(timeout=200) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    for stage, summary in alone.items():
        output = tmp_path / "two" / stage / "out"
        history = json.loads((output / "training.json").read_text())["history"]
        for metric in ("loss", "grad_norm"):
            expected = [step[metric] for step in summary.history]
            assert [step[metric] for step in history] == pytest.approx(expected, rel=1e-3)
        assert_same_weights(output, tmp_path / stage / "out", tolerance=2e-4)


def work(job, folder):
    """One of two workers. Its SFT crashes once and resumes."""
    import torch.distributed as dist

    rows, model, adapter = json.loads(job)
    articles, model = [Article(**row) for row in rows], LanguageModelSettings(**model)
    store = (folder / "store").as_uri()
    dist.init_process_group("gloo", store, rank=int(os.environ["RANK"]), world_size=2)
    with pytest.raises(CrashError):
        sft(articles, model, folder / "sft", crash_at(4))
    steps = []
    sft(articles, model, folder / "sft", lambda step, *_: steps.append(step))
    assert steps == [5, 6, 7]
    dpo(articles, Path(adapter), folder / "dpo")
    dist.destroy_process_group()


if __name__ == "__main__":
    work(sys.argv[1], Path(sys.argv[2]))
