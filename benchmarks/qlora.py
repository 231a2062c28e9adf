"""QLoRA fine-tuning, beside TRL's `SFTTrainer` with the same model, adapter and batches.

The peer keeps TRL's defaults but for the precision, which is ours. `bf16` keeps that default too.
"""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from harness import Options, Turn, compare, losses_agree, ratio, take_turns, throughput
from headlines import examples, language_model, save_if_random
from shapes import language_model_flops

from flap.models.causal.batch_plan import plan_batches
from flap.models.pretrained import load_tokenizer
from flap.models.settings import LoraSettings, SftSettings
from flap.models.tokenizing import NO_LABEL, tokenize_examples
from flap.store.pretrained import Pretrained

SEED = 1
LORA, SETTINGS = LoraSettings(), SftSettings(epochs=1, warmup_steps=0)


def measure(options: Options) -> dict[str, Any]:
    from transformers import AutoConfig

    model = language_model(options)
    save_if_random(options)
    sides = {"ours": ours, "peer": partial(peer, False)}
    if options.device == "cpu" and _has_bf16():
        sides["bf16"] = partial(peer, True)
    turns, rows = take_turns(sides, options), _rows(options)
    tokens = sum(len(row["labels"]) for row in rows)
    labels = sum(label != NO_LABEL for row in rows for label in row["labels"])
    config = AutoConfig.from_pretrained(Pretrained(model.name).fetch())
    # Frozen weights need no gradient, so the backward pass costs what the forward one does.
    flops = 2 * language_model_flops(config, tokens, labels)
    turns["ours"][0].results |= {"tokens": tokens, "flops": flops}
    figures = compare(turns) | losses_agree(turns, 0.02) | throughput(turns["ours"], options)
    if "bf16" in turns:
        figures["ratio_to_bf16"] = ratio(turns["bf16"], turns["ours"])
    return figures


def ours(options: Options, turn: Turn) -> None:
    from unittest.mock import patch

    from flap.models.causal.finetune import train_sft
    from flap.models.causal.trainers import StepCallback

    folder = Path(tempfile.mkdtemp(dir=options.folder))
    places = {"scratch": folder / "scratch", "output": folder / "adapter"}
    # The clock covers the steps, as the peer's does.
    with (
        patch.object(StepCallback, "on_train_begin", lambda *_, **__: turn.start()),
        patch.object(StepCallback, "on_step_end", lambda *_, **__: turn.stop()),
    ):
        arguments = "headline", examples(options.size), language_model(options), LORA, SETTINGS
        summary = train_sft(*arguments, **places, report=print, seed=SEED)
    turn.results["losses"] = [step["loss"] for step in summary.history]


def peer(bf16: bool, options: Options, turn: Turn) -> None:
    import torch
    from datasets import Dataset
    from peft import LoraConfig, get_peft_model
    from transformers import TrainerCallback, set_seed
    from trl import SFTConfig, SFTTrainer

    from flap.models.causal.language_model import compute_dtype, load_base

    class Clock(TrainerCallback):
        def on_train_begin(self, *_: Any, **__: Any) -> None:
            turn.start()

        def on_step_end(self, *_: Any, **__: Any) -> None:
            turn.stop()

    class Quiet(SFTTrainer):
        def _send_telemetry(self) -> None:
            pass

    model, rows = language_model(options), _rows(options)
    plan, base = plan_batches(len(rows), SETTINGS, 1, SEED), load_base(model)
    for layer in base.modules():
        if bf16 and hasattr(layer, "compute_dtype"):
            layer.compute_dtype = torch.bfloat16
    set_seed(SEED)
    adapter = LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        r=LORA.rank,
        lora_alpha=LORA.alpha,
        lora_dropout=LORA.dropout,
    )
    arguments = SFTConfig(
        str(options.folder / "peer"),
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        per_device_train_batch_size=plan.micro_batch_size,
        gradient_accumulation_steps=plan.micro_steps,
        optim=SETTINGS.optimizer,
        learning_rate=SETTINGS.learning_rate,
        lr_scheduler_type=SETTINGS.schedule,
        weight_decay=SETTINGS.weight_decay,
        use_cpu=options.device == "cpu",
        bf16=bf16 or compute_dtype() == torch.bfloat16,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    trainer = Quiet(
        get_peft_model(base, adapter),
        arguments,
        train_dataset=Dataset.from_list([rows[row] for step in plan.steps for row in step]),
        processing_class=load_tokenizer(model.name),
        callbacks=[Clock()],
    )
    trainer.train()
    turn.results["losses"] = [log["loss"] for log in trainer.state.log_history if "loss" in log]


def _has_bf16() -> bool:
    """A CPU without it emulates it, many times slower than float32."""
    import torch

    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _rows(options: Options) -> list[dict[str, list[int]]]:
    model = language_model(options)
    return tokenize_examples(load_tokenizer(model.name), examples(options.size), model).rows
