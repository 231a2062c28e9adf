"""Stages that train the language models and predict with them. Torch loads only on workers."""

import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from flap.headlines.prompting import predicting
from flap.headlines.prompting.mistakes import fill_mistakes, headline_mistakes
from flap.headlines.prompting.prompts import build_prompts
from flap.headlines.reading import read_articles
from flap.headlines.settings import BartBaselineSettings
from flap.headlines.stages.data import read_examples
from flap.headlines.stages.ranker import read_candidates
from flap.models.decode_batches import rows_for_a_worker
from flap.models.fast_decoding import check_fast_model
from flap.models.pretrained import check_model, keep_to
from flap.models.prompts import Completed, Completion, Pair, Prompt
from flap.models.settings import (
    DpoSettings,
    GenerationSettings,
    LanguageModelSettings,
    LoraSettings,
    SftSettings,
    Subtask,
)
from flap.models.tokenizing import describe_cuts
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage, Worker
from flap.store.files import read_json, write_json
from flap.store.pretrained import Pretrained

if TYPE_CHECKING:
    from flap.models.causal.finetune import TrainingSummary

COMPLETIONS, PAIRS = "completions.json", "pairs.json"
Named = TypeVar("Named", LanguageModelSettings, BartBaselineSettings)


@recipe(name="check", version=1)
def check(
    stage: Stage, source: Path, name: str, max_length: int, encoder: bool, fast: bool = False
) -> None:
    """It waits for no stage, so a gated model is refused before a teacher is paid."""
    check_model(_exact(name, source), max_length, encoder)
    if fast:
        check_fast_model(read_json(source / "config.json"))


@recipe(name="sft", version=1, needs="accelerators")
def sft(
    stage: Stage,
    source: Path,
    examples: Path,
    subtask: Subtask,
    model: LanguageModelSettings,
    lora: LoraSettings,
    settings: SftSettings,
    seed: int,
) -> None:
    model = _pinned(model, source)

    def train(stage: Stage) -> "TrainingSummary":
        from flap.models.causal.finetune import train_sft

        return train_sft(
            subtask,
            read_examples(examples),
            model,
            lora,
            settings,
            scratch=stage.scratch,
            output=stage.out,
            report=stage.report,
            seed=seed,
            resources=stage.resources,
            notify=stage.show_status,
        )

    _tune(train, stage)


@recipe(name="mistakes", version=1, needs="accelerators")
def mistakes(
    stage: Stage,
    adapter: Path,
    articles: Path,
    examples: Path,
    subtask: Subtask,
    max_new_tokens: int | None,
    fast_precision: str | None = None,
) -> None:
    """With `fast_precision`, CTranslate2 writes."""
    rows, gold = read_articles(articles), read_examples(examples)
    greedy = GenerationSettings(max_new_tokens=max_new_tokens)
    if fast_precision:
        greedy = greedy.model_copy(update={"engine": "ctranslate2", "precision": fast_precision})
    written = _complete(adapter, [example.prompt for example in gold], greedy, subtask, stage)
    if subtask == "fill":
        pairs = fill_mistakes(rows, gold, predicting.choose_answers(rows, written))
    else:
        pairs = headline_mistakes(rows, gold, predicting.choose_headlines(rows, written))
    write_json(stage.out / PAIRS, list(map(asdict, pairs)))
    stage.note(f"Wrong numbers in {len(pairs):,} of {len(rows):,} held-out rows.")


@recipe(name="dpo", version=1, needs="accelerators")
def dpo(stage: Stage, adapter: Path, pairs: Path, settings: DpoSettings, seed: int) -> None:
    rows = [Pair(**row | {"prompt": Prompt(**row["prompt"])}) for row in read_json(pairs)]
    if not rows:
        shutil.copytree(adapter, stage.out, dirs_exist_ok=True)
        stage.note("There are no mistakes to learn from, so DPO is skipped: its model is SFT's.")
        return

    def train(stage: Stage) -> "TrainingSummary":
        from flap.models.causal.finetune import train_dpo

        return train_dpo(
            rows,
            adapter,
            settings,
            scratch=stage.scratch,
            output=stage.out,
            report=stage.report,
            seed=seed,
            resources=stage.resources,
            notify=stage.show_status,
        )

    _tune(train, stage)


@recipe(name="bart", version=1, needs="accelerators")
def bart(
    stage: Stage, source: Path, examples: Path, settings: BartBaselineSettings, seed: int
) -> None:
    from flap.runtime.training import train_on_workers

    settings = _pinned(settings, source)

    def work(worker: Worker) -> None:
        from flap.headlines.bart_baseline import BartTraining
        from flap.runtime.loop import fit

        train, mine = (read_examples(examples / f"{split}.json") for split in ("train", "mine"))
        fit(BartTraining(train, mine, settings), settings, seed, worker)

    train_on_workers(work, stage)


@recipe(name="predict", version=1, needs="accelerators")
def predict(
    stage: Stage,
    model: Path,
    articles: Path,
    candidates: Path | None,
    marked: int,
    subtask: Subtask,
    settings: GenerationSettings,
    untuned: LanguageModelSettings | None = None,
    bart_length: int | None = None,
    prompt: str | None = None,
) -> None:
    """`model` is an adapter, unless `untuned` or `bart_length` says that it is a whole model."""
    writer: predicting.Writer = model
    if untuned:
        writer = _pinned(untuned, model)
    elif bart_length:
        writer = predicting.TrainedBart(model, bart_length)
    ranked = read_candidates(candidates) if candidates else None
    prompts = build_prompts(subtask, read_articles(articles), ranked, marked, prompt)
    written = _complete(writer, prompts, settings, subtask, stage)
    write_json(stage.out / COMPLETIONS, [list(map(asdict, beams)) for beams in written])


def read_completions(path: Path) -> list[list[Completion]]:
    return [[Completion(**beam) for beam in beams] for beams in read_json(path)]


def _complete(
    writer: predicting.Writer,
    prompts: Sequence[Prompt],
    settings: GenerationSettings,
    subtask: Subtask,
    stage: Stage,
) -> list[list[Completion]]:
    from flap.runtime.sharding import map_batches

    def load(device: str, threads: int) -> Callable[[predicting.Batch], Completed]:
        import torch

        keep_to(device)
        torch.set_num_threads(threads)
        return predicting.load_writer(writer, settings, subtask)

    # Smaller batches, if full ones would leave a worker idle.
    workers, on_gpu = stage.placement.workers, stage.placement.gpu
    share = math.ceil(len(prompts) / workers)
    most = rows_for_a_worker(len(prompts), workers, stage.resources.decode_batch, on_gpu)
    size = math.ceil(share / math.ceil(share / most))
    done = predicting.complete_in_batches(prompts, size, lambda all: map_batches(load, all, stage))
    if done.cut_articles:
        stage.note(describe_cuts(done.cut_articles, len(prompts)))
    if unfinished := sum(not beams[0].ended for beams in done.rows):
        stage.note(f"Outputs stopped by max_new_tokens: {unfinished:,} of {len(prompts):,}.")
    return done.rows


def _tune(train: Callable[[Stage], "TrainingSummary"], stage: Stage) -> None:
    from flap.runtime.training import train_on_workers

    def work(worker: Worker) -> None:
        keep_to(worker.device)
        summary = train(worker.stage)
        if summary.cut_articles:
            worker.stage.note(describe_cuts(summary.cut_articles, summary.rows))

    train_on_workers(work, stage)


def _exact(name: str, source: Path) -> Pretrained:
    """A name that means the same on every node, and later: an absolute path, or a commit."""
    return Pretrained(str(source)) if Path(name).is_dir() else Pretrained(name, source.name)


def _pinned(settings: Named, source: Path) -> Named:
    return settings.model_copy(update=asdict(_exact(settings.name, source)))
