"""gpu.py's parts on a Mistral with random weights: LoRA and QLoRA, each with its decoding."""

import gc
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from gpu_figures import GIB, Bench, Step, now
from shapes import language_model_flops, save_random_mistral
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig

from flap.games.simulator import simulate
from flap.models.causal.batch_plan import BatchPlan, plan_batches
from flap.models.causal.generation import decode
from flap.models.causal.language_model import (
    compute_dtype,
    load_base,
    new_adapter,
    plain_generation_config,
)
from flap.models.memory import MicroBatch, lora_footprint
from flap.models.pretrained import load_tokenizer
from flap.models.prompts import Example, Prompt
from flap.models.settings import LanguageModelSettings, LoraSettings, SftSettings
from flap.models.shapes import Causal
from flap.models.tokenizing import NO_LABEL, tokenize_examples

_SEED = 1
Rows = Sequence[dict[str, list[int]]]
OnStep = Callable[[int, int, dict[str, float]], None]


class _TimeIsUpError(Exception):
    pass


def lora(bench: Bench) -> None:
    _measure(bench, quantize=False)


def qlora(bench: Bench) -> None:
    if bench.has(["bitsandbytes"], "QLoRA"):
        _measure(bench, quantize=True)


def _measure(bench: Bench, quantize: bool) -> None:
    """With the paper's settings, but that only QLoRA has the paged optimiser."""
    examples = _examples(32 if bench.tiny else 800)
    folder = _random_mistral(bench, examples)
    model = LanguageModelSettings(
        name=str(folder), quantize=quantize, max_article_tokens=16 if bench.tiny else 512
    )
    adapter = LoraSettings(rank=4, alpha=8) if bench.tiny else LoraSettings()
    optimizer = "paged_adamw_32bit" if quantize else "adamw_torch"
    settings = SftSettings(epochs=1, optimizer=optimizer, activation_checkpointing=True)
    tokenizer, config = load_tokenizer(model.name), AutoConfig.from_pretrained(folder)
    rows = tokenize_examples(tokenizer, examples, model).rows
    plan, steps, until = plan_batches(len(rows), settings, 1, _SEED), [], bench.after(0.6, most=90)
    lengths = [(len(r["labels"]), sum(each != NO_LABEL for each in r["labels"])) for r in rows]
    longest, written = map(max, zip(*lengths, strict=True))
    largest = MicroBatch(plan.micro_batch_size, longest - written, written)
    shape = Causal.model_validate(config.to_dict())
    estimate = lora_footprint(shape, largest, model, adapter, settings, not bench.tiny, 1).memory

    def report(step: int, total: int, metrics: dict[str, float]) -> None:
        tokens, labels = map(sum, zip(*(lengths[r] for r in plan.steps[step - 1]), strict=True))
        # Frozen weights need no gradient, so the backward pass costs what the forward one does.
        flops = 2 * language_model_flops(config, tokens, labels)
        steps.append(Step(now(), tokens, flops, metrics["loss"]))
        if step == total or (step > 4 and now() > min(until, steps[0].ended + 20)):
            bench.say_training(steps, compute_dtype(), estimate, shape=folder.name)
            raise _TimeIsUpError

    with suppress(_TimeIsUpError):
        if bench.has(["trl", "datasets"], "TRL's trainer. A plain loop takes its place"):
            from flap.models.causal.finetune import train_sft

            places = {name: bench.folder / bench.part / name for name in ("scratch", "output")}
            given = "headline", examples, model, adapter, settings
            train_sft(*given, **places, report=report, seed=_SEED)
        else:
            _plain_loop(_with_adapter(model, adapter), rows, plan, settings, report)
    gc.collect()
    torch.cuda.empty_cache()
    prompts = [row["input_ids"][: row["labels"].count(NO_LABEL)] for row in rows[:64]]
    _time_decoding(bench, _with_adapter(model, adapter).eval(), tokenizer, prompts)


def _with_adapter(model: LanguageModelSettings, adapter: LoraSettings) -> Any:
    return new_adapter(load_base(model), adapter, model.revision)


def _time_decoding(bench: Bench, network: Any, tokenizer: Any, prompts: list[list[int]]) -> None:
    length = 4 if bench.tiny else 48
    config = plain_generation_config(tokenizer, min_new_tokens=length, max_new_tokens=length)
    bench.say_decoding(
        lambda: length * len(decode(network, tokenizer, prompts, config)), rows=len(prompts)
    )


def _plain_loop(
    network: Any, rows: Rows, plan: BatchPlan, settings: SftSettings, report: OnStep
) -> None:
    """The same batches, precision and recomputation as under TRL, at a constant rate."""
    device, is_half = network.device, compute_dtype() == torch.bfloat16
    network.activation_checkpointing_enable()
    trained = [each for each in network.train().parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trained, settings.learning_rate)
    for number, step in enumerate(plan.steps, 1):
        labelled = sum(each != NO_LABEL for row in step for each in rows[row]["labels"])
        total = 0.0
        for start in range(0, len(step), plan.micro_batch_size):
            share = [rows[row] for row in step[start : start + plan.micro_batch_size]]
            # Padding comes last, where no real token sees it.
            ids, labels = (
                pad_sequence([torch.tensor(row[name]) for row in share], True, padding).to(device)
                for name, padding in (("input_ids", 0), ("labels", NO_LABEL))
            )
            with torch.autocast(device.type, torch.bfloat16, enabled=is_half):
                states = network.get_decoder()(input_ids=ids, use_cache=False).last_hidden_state
                scored = labels[:, 1:] != NO_LABEL
                logits = network.get_output_embeddings()(states[:, :-1][scored])
            wanted = labels[:, 1:][scored]
            loss = torch.nn.functional.cross_entropy(logits.float(), wanted, reduction="sum")
            (loss / labelled).backward()
            total += loss.item() / labelled
        torch.nn.utils.clip_grad_norm_(trained, settings.max_grad_norm)
        optimizer.step()
        optimizer.zero_grad()
        report(number, len(plan.steps), {"loss": total})


def _random_mistral(bench: Bench, examples: Sequence[Example]) -> Path:
    """All 32 layers where the GPU and the disk have room. Both parts use the same folder."""
    if made := list(bench.folder.glob("mistral/*")):
        return made[0]
    shape = "tiny"
    if not bench.tiny:
        memory = torch.cuda.mem_get_info()[0] / compute_dtype().itemsize
        has_room = memory > 18 * GIB and shutil.disk_usage(bench.folder).free > 20 * GIB
        shape = "mistral-7b" if has_room else "mistral-4-layers"
    draft = bench.folder / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    texts = [each.prompt.text + each.completion for each in examples[:100]]
    save_random_mistral(shape, texts, bench.device, draft / shape)
    if not bench.tiny:
        torch.cuda.reset_peak_memory_stats()
    return draft.rename(bench.folder / "mistral") / shape


def _examples(count: int) -> list[Example]:
    """Simulated reports stand in for an article, and a first sentence for its headline."""
    reports = [game.summary or "" for game in simulate({"train": 32}, seed=1)["train"]]
    return [
        Example(
            Prompt("", " ".join(reports[(row + n) % len(reports)] for n in range(3)), "\nTitle:"),
            reports[row % len(reports)].partition(". ")[0],
        )
        for row in range(count)
    ]
