"""QLoRA fine-tuning, then DPO. Every worker makes the same call, with all the rows.

The first worker writes `output`. A call that finds a checkpoint in `scratch` continues from it.
One is saved every `resources.checkpoint_seconds`, and also every `checkpoint_every` steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import set_seed
from trl import DPOConfig, SFTConfig

from flap.config.settings import Resources
from flap.errors import InputError
from flap.models.causal.batch_plan import BatchPlan, plan_batches
from flap.models.causal.language_model import (
    FORMAT_VERSION,
    WEIGHTS_FILE,
    AdapterInfo,
    adapter_tokenizer,
    attach_adapter,
    base_tokenizer,
    load_base,
    new_adapter,
    read_adapter_info,
    save_adapter,
)
from flap.models.causal.trainers import (
    OnStep,
    PlannedDpoTrainer,
    PlannedSftTrainer,
    StepCallback,
    step_metrics,
    trainer_arguments,
)
from flap.models.prompts import Example, Pair
from flap.models.settings import (
    DpoSettings,
    LanguageModelSettings,
    LoraSettings,
    SftSettings,
    Subtask,
)
from flap.models.tokenizing import NO_LABEL, Tokenized, tokenize_examples, tokenize_pairs
from flap.store import checkpoints
from flap.store.exchange import wait_for_workers, worker_count, worker_rank
from flap.store.files import file_digest, write_json

SUMMARY_FILE = "training.json"
_DEFAULT_RESOURCES = Resources()


@dataclass(frozen=True)
class TrainingSummary:
    """`history` has every step's metrics, including those from before a resume."""

    rows: int
    cut_articles: int
    history: list[dict[str, float]]


def train_sft(
    task: Subtask,
    examples: Sequence[Example],
    model: LanguageModelSettings,
    lora: LoraSettings,
    settings: SftSettings,
    *,
    scratch: Path,
    output: Path,
    report: OnStep,
    seed: int = 0,
    resources: Resources = _DEFAULT_RESOURCES,
    notify: Callable[[str], None] = checkpoints.logger.warning,
) -> TrainingSummary:
    if not examples:
        raise InputError("there are no rows to fine-tune on")
    tokenizer = base_tokenizer(model)
    data = tokenize_examples(tokenizer, examples, model)
    plan = plan_batches(len(data.rows), settings, worker_count(), seed)
    filler = {"input_ids": [tokenizer.eos_token_id] * 2, "labels": [NO_LABEL] * 2}

    base = load_base(model, settings.precision)
    set_seed(seed)
    trainer = PlannedSftTrainer(
        plan=plan,
        model=new_adapter(base, lora, model.revision),
        args=SFTConfig(**trainer_arguments(settings, plan, scratch, seed)),
        train_dataset=_dataset(data, filler, plan),
        processing_class=tokenizer,
    )
    stage = lora.model_dump() | _stage(settings, data, seed)
    info = AdapterInfo(task=task, model=model, stages={"sft": stage})
    return _train(trainer, data, info, output, report, resources, notify)


def train_dpo(
    pairs: Sequence[Pair],
    sft_adapter: Path,
    settings: DpoSettings,
    *,
    scratch: Path,
    output: Path,
    report: OnStep,
    seed: int = 0,
    resources: Resources = _DEFAULT_RESOURCES,
    notify: Callable[[str], None] = checkpoints.logger.warning,
) -> TrainingSummary:
    """The reference is the SFT adapter."""
    info = read_adapter_info(sft_adapter)
    if not pairs:
        raise InputError("there are no pairs to train on")
    tokenizer = adapter_tokenizer(sft_adapter)
    data = tokenize_pairs(tokenizer, pairs, info.model)
    plan = plan_batches(len(data.rows), settings, worker_count(), seed)
    filler = {"prompt_ids": [tokenizer.eos_token_id] * 2, "chosen_ids": [], "rejected_ids": []}

    # TRL freezes a copy of the adapter that it is given, before any checkpoint is loaded.
    base = load_base(info.model, settings.precision)
    trainer = PlannedDpoTrainer(
        plan=plan,
        model=attach_adapter(base, sft_adapter, trainable=True),
        args=DPOConfig(beta=settings.beta, **trainer_arguments(settings, plan, scratch, seed)),
        train_dataset=_dataset(data, filler, plan),
        processing_class=tokenizer,
    )
    reference = file_digest(sft_adapter / WEIGHTS_FILE)
    info.stages["dpo"] = _stage(settings, data, seed) | {"reference_sha256": reference}
    return _train(trainer, data, info, output, report, resources, notify)


def _stage(settings: SftSettings, data: Tokenized, seed: int) -> dict[str, Any]:
    """What decides a stage's result."""
    chosen = settings.model_dump(exclude=settings.not_in_key)
    return chosen | {"seed": seed, "rows": len(data.rows)}


def _dataset(data: Tokenized, filler: dict[str, Any], plan: BatchPlan) -> Dataset:
    return Dataset.from_list([*data.rows, filler]).select(plan.order(filler=len(data.rows)))


def _train(
    trainer: Any,
    data: Tokenized,
    info: AdapterInfo,
    output: Path,
    report: OnStep,
    resources: Resources,
    notify: Callable[[str], None],
) -> TrainingSummary:
    plan, seconds = trainer.plan, resources.checkpoint_seconds
    run = checkpoints.identify_run([info.model_dump(), plan.micro_batch_size], data.rows)
    run["precision"] = str(torch.bfloat16 if trainer.args.bf16 else torch.float32)
    checkpoint = checkpoints.find_checkpoint(Path(trainer.args.output_dir), run, notify)
    trainer.add_callback(StepCallback(plan, trainer.args.seed, run, report, seconds))
    trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)

    logs = (log for log in trainer.state.log_history if "loss" in log)
    history = [{"step": log["step"]} | step_metrics(log, plan, log["step"]) for log in logs]
    summary = TrainingSummary(len(data.rows), data.cut_articles, history)
    if worker_rank() == 0:
        save_adapter(trainer.model, trainer.processing_class, info, output)
        write_json(output / SUMMARY_FILE, {"format_version": FORMAT_VERSION, **asdict(summary)})
    wait_for_workers()
    return summary
