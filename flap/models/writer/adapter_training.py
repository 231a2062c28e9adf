"""A decoder-only writer's QLoRA, by TRL's trainers: learning texts, then preferences.

Every worker makes the same call, with all the examples.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from datasets import Dataset
from transformers import set_seed
from trl import DPOConfig, SFTConfig

from flap.config.settings import Resources
from flap.models.causal.batch_plan import BatchPlan
from flap.models.causal.language_model import (
    WEIGHTS_FILE,
    AdapterInfo,
    attach_adapter,
    compute_dtype,
    load_base,
    new_adapter,
    plain_generation_config,
    save_adapter,
)
from flap.models.causal.trainers import (
    OnStep,
    PlannedDpoTrainer,
    PlannedSftTrainer,
    StepCallback,
    trainer_arguments,
)
from flap.models.pretrained import ATTENTION_DROPOUTS, HIDDEN_DROPOUTS, dropouts_for
from flap.models.settings import SftSettings
from flap.models.tokenizing import NO_LABEL
from flap.models.writer.adapter_codec import AdapterCodec, load_adapter_codec
from flap.models.writer.adapter_search import search_with_adapter
from flap.models.writer.adapter_validation import Validation
from flap.models.writer.settings import Preference, WriterSearch, WriterTraining
from flap.models.writer.sources import Example, Scorer
from flap.store import checkpoints
from flap.store.exchange import gather, wait_for_workers, worker_count, worker_rank
from flap.store.files import write_json
from flap.store.pretrained import Pretrained

_VALIDATED_AT_ONCE = 32


@dataclass(frozen=True)
class Session:
    """Where one stage's training goes, and whom it tells."""

    out: Path
    scratch: Path
    resources: Resources
    seed: int
    plan: Callable[[Sequence[int]], Sequence[Any]]
    """From the examples' sizes, the steps. Each has its `examples`, and whether to `validate`."""
    report: OnStep
    note: Callable[[str], None]
    show_status: Callable[[str], None]


def learn_texts(
    start: Path,
    train: Sequence[Example],
    valid: Sequence[Example],
    settings: WriterTraining,
    score: Scorer,
    goal: str | None,
    session: Session,
) -> None:
    """It leaves the chosen adapter in `model/`, and its scores in `chosen.json`."""
    whole = load_adapter_codec(start)
    codec, end = whole.limited(settings.max_source), whole.tokenizer.eos_token_id
    rows, cut_sources, cut_texts = [], 0, 0
    for example in train:
        text = codec.target(example.text, settings.max_text)
        prompt, was_cut = codec.prompt(example.source, len(text), bool(example.kind))
        rows.append({"input_ids": prompt + text, "labels": [NO_LABEL] * len(prompt) + text})
        cut_sources, cut_texts = cut_sources + was_cut, cut_texts + (text[-1] != end)
    for what, number in (
        ("Inputs cut to fit max_source and the model, by the selector's scores", cut_sources),
        ("Texts cut to fit max_text and the model", cut_texts),
    ):
        if number:
            session.note(f"{what}: {number:,} of {len(rows):,}.")

    plan, validated = _plan([len(row["input_ids"]) for row in rows], session)
    network = _trainable(start, codec, settings, session)
    trainer = PlannedSftTrainer(
        plan=plan,
        model=network,
        args=SFTConfig(**_arguments(settings, plan, session)),
        train_dataset=_dataset(rows, {"input_ids": [end] * 2, "labels": [NO_LABEL] * 2}, plan),
        processing_class=codec.tokenizer,
    )

    def evaluate() -> dict[str, float]:
        return score(valid, _written(network, codec, valid, settings))

    validation = Validation(network, validated, evaluate, goal)
    # Only a model that is picked by a score is written with, and so held to its limits.
    _train(trainer, validation, settings, rows, codec if goal else whole, session)


def learn_preferences(
    start: Path, pairs: Sequence[Example], settings: Preference, session: Session
) -> None:
    """The last step is kept. TRL's reference is a frozen copy of the adapter that it is given."""
    codec = load_adapter_codec(start).limited(settings.max_source)
    rows, sizes = [], []
    for pair in pairs:
        chosen, rejected = (codec.target(t, settings.max_text) for t in (pair.text, pair.rejected))
        prompt, _ = codec.prompt(pair.source, max(len(chosen), len(rejected)), False)
        rows.append({"prompt_ids": prompt, "chosen_ids": chosen, "rejected_ids": rejected})
        sizes.append(2 * len(prompt) + len(chosen) + len(rejected))
    plan, _ = _plan(sizes, session)
    end, has_dropout = codec.tokenizer.eos_token_id, settings.dropout or settings.attention_dropout
    filler = {"prompt_ids": [end] * 2, "chosen_ids": [], "rejected_ids": []}
    arguments = _arguments(settings, plan, session)
    trainer = PlannedDpoTrainer(
        plan=plan,
        model=_trainable(start, codec, settings, session),
        args=DPOConfig(beta=settings.beta, disable_dropout=not has_dropout, **arguments),
        train_dataset=_dataset(rows, filler, plan),
        processing_class=codec.tokenizer,
    )
    validation = Validation(trainer.model, [len(plan.steps)], dict, None)
    _train(trainer, validation, settings, rows, load_adapter_codec(start), session)


def _plan(sizes: Sequence[int], session: Session) -> tuple[BatchPlan, set[int]]:
    """TRL's steps all have as many rows: those that fill `batch_tokens` at the mean size."""
    planned = session.plan([round(fmean(sizes))] * len(sizes))
    steps = [sorted(step.examples, key=lambda row: -sizes[row]) for step in planned]
    share = math.ceil(max(map(len, steps)) / worker_count())
    micro_steps = math.ceil(share / max(1, session.resources.micro_batch_tokens // max(sizes)))
    plan = BatchPlan(steps, worker_count(), micro_steps, math.ceil(share / micro_steps))
    return plan, {number for number, step in enumerate(planned, 1) if step.validate}


def _arguments(settings: WriterTraining, plan: BatchPlan, session: Session) -> dict[str, Any]:
    schedule = "constant_with_warmup" if settings.schedule == "constant" else settings.schedule
    shared = SftSettings(precision="fastest" if settings.precision == "fastest" else "auto")
    return trainer_arguments(shared, plan, session.scratch, session.seed) | {
        "optim": "adamw_torch",
        "learning_rate": settings.learning_rate,
        "lr_scheduler_type": schedule,
        "warmup_steps": settings.warmup_steps,
        "weight_decay": settings.weight_decay,
        "max_grad_norm": settings.clip_norm or math.inf,
        "save_steps": len(plan.steps),  # The others come by resources.checkpoint_seconds.
    }


def _trainable(start: Path, codec: AdapterCodec, settings: WriterTraining, session: Session) -> Any:
    model = codec.adapted.model
    source = Pretrained(model.name, model.revision)
    dropouts = dropouts_for(source, settings.dropout, settings.attention_dropout)
    for setting, names in ("dropout", HIDDEN_DROPOUTS), ("attention_dropout", ATTENTION_DROPOUTS):
        if getattr(settings, setting) and dropouts.keys().isdisjoint(names):
            session.note(f"This model has no `{setting}`. Its adapter has lora.dropout.")
    base = load_base(model, settings.precision, **dropouts)
    base.generation_config = plain_generation_config(codec.tokenizer)
    for name in "bos_token_id", "eos_token_id", "pad_token_id":  # Or TRL does so, with a warning.
        setattr(base.config, name, getattr(codec.tokenizer, name))
    set_seed(session.seed)
    if (start / WEIGHTS_FILE).is_file():
        return attach_adapter(base, start, trainable=True)
    return new_adapter(base, codec.adapted.lora, model.revision)


def _dataset(rows: Sequence[Any], filler: dict[str, Any], plan: BatchPlan) -> Dataset:
    return Dataset.from_list([*rows, filler]).select(plan.order(filler=len(rows)))


def _written(
    network: Any, codec: AdapterCodec, valid: Sequence[Example], settings: WriterTraining
) -> list[str]:
    """Each worker writes a share."""
    longest = max(len(codec.target(example.text, settings.max_text)) for example in valid)
    greedy = WriterSearch(beams=1, max_length=min(longest + 8, settings.max_text))
    rows = range(worker_rank(), len(valid), worker_count())
    own: dict[int, str] = {}
    for start in range(0, len(rows), _VALIDATED_AT_ONCE):
        batch = rows[start : start + _VALIDATED_AT_ONCE]
        sources = [valid[row].source for row in batch]
        found = search_with_adapter(network, codec, sources, greedy, bool(valid[0].kind)).rows
        own |= {row: beams[0].text for row, beams in zip(batch, found, strict=True)}
    texts = {row: text for share in gather(own) for row, text in share.items()}
    return [texts[row] for row in range(len(valid))]


def _train(
    trainer: Any,
    validation: Validation,
    settings: WriterTraining,
    rows: Sequence[Any],
    codec: AdapterCodec,
    session: Session,
) -> None:
    def report(step: int, total: int, metrics: dict[str, float]) -> None:
        scores = {f"valid/{name}": each for name, each in validation.scores.get(step, {}).items()}
        session.report(step, total, metrics | scores)

    plan, seconds = trainer.plan, session.resources.checkpoint_seconds
    run = checkpoints.identify_run([settings.model_dump(), plan.micro_batch_size], rows)
    run["precision"] = str(compute_dtype(settings.precision))
    checkpoint = checkpoints.find_checkpoint(session.scratch, run, session.show_status)
    if checkpoint:
        validation.resume(checkpoint)
    trainer.add_callback(validation)
    trainer.add_callback(StepCallback(plan, session.seed, run, report, seconds))
    trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    if worker_rank() == 0:
        validation.restore_best()
        info = AdapterInfo(task="writer", model=codec.adapted.model, stages={})
        save_adapter(trainer.model, codec.tokenizer, info, session.out / "model")
        codec.save(session.out / "model")
        write_json(session.out / "chosen.json", validation.chosen)
    wait_for_workers()
