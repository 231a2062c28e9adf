"""Stages that train a writer. Each takes files of examples, and loads torch only on workers."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from flap.models.pretrained import keep_to
from flap.models.seq2seq.settings import StartingModel, Trim
from flap.models.writer.adapter_codec import save_adapter_base
from flap.models.writer.kinds import DECODER_ONLY, kind_of, stored_kind
from flap.models.writer.settings import Adapting, Preference, WriterTraining
from flap.models.writer.sources import Example, read_examples
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Part, recipe
from flap.runtime.batches import plan_steps
from flap.runtime.stage import Stage, Worker
from flap.store.files import read_json, write_json
from flap.store.pretrained import Pretrained

if TYPE_CHECKING:
    from flap.models.writer.adapter_training import Session


def add_base(
    graph: Graph, model: StartingModel, adapting: Adapting, examples: Part, seed: int
) -> Part:
    """The untrained writer. `examples` decide its word pieces, if it is new or trimmed."""
    if model.pretrained is None:
        return graph.add("base", new_base, examples=examples, settings=model, seed=seed)
    optional: dict[str, Any] = {} if adapting == Adapting() else {"adapting": adapting}
    folder = Path(model.pretrained).resolve()
    config = folder / "config.json"
    if config.is_file() and kind_of(read_json(config), model.pretrained) == DECODER_ONLY:
        optional["folder"] = str(folder)  # An adapter names it, so a moved folder is a new base.
    return graph.add(
        "base",
        pretrained_base,
        source=Pretrained(model.pretrained, model.revision),
        examples=examples if model.trim.vocabulary else None,
        trim=model.trim,
        **optional,
    )


def add_pretraining(
    experiment: Experiment, model: Part, asked: Part, settings: WriterTraining, seed: int
) -> Part:
    """`asked` has `train.jsonl`, `valid.jsonl` and `guess.json`."""
    graph = experiment.graph
    files = {split: asked / f"{split}.jsonl" for split in ("train", "valid")}
    done = graph.add("pretrain", pretrain, model=model, settings=settings, seed=seed, **files)
    scores = graph.add(
        "score-pretrain", score_pretraining, pretrained=done, guess=asked / "guess.json"
    )
    experiment.metrics["valid"].append(scores / "scores.json")
    return done / "model"


@recipe(name="writer_pretrained_base", version=1)
def pretrained_base(
    stage: Stage,
    source: Path,
    examples: Path | None,
    trim: Trim,
    adapting: Adapting | None = None,
    folder: str | None = None,
) -> None:
    model = Pretrained(folder) if folder else Pretrained.at(source)
    if kind_of(read_json(source / "config.json"), model.name) == DECODER_ONLY:
        save_adapter_base(model, adapting or Adapting(), stage.out)
        return

    from flap.models.writer.base import save_pretrained_base

    save_pretrained_base(source, read_examples(examples) if examples else [], trim, stage.out)


@recipe(name="writer_new_base", version=1)
def new_base(stage: Stage, examples: Path, settings: StartingModel, seed: int) -> None:
    from flap.models.writer.base import save_new_base

    save_new_base(settings, read_examples(examples), seed, stage.out)


@recipe(name="writer_pretrain", version=1, needs="accelerators")
def pretrain(
    stage: Stage, model: Path, train: Path, valid: Path, settings: WriterTraining, seed: int
) -> None:
    """`chosen.json` has the accuracy for each kind of question."""
    _supervise(stage, model, train, valid, settings, seed, asks=True)


@recipe(name="writer_score_pretraining", version=1, describes=True)
def score_pretraining(stage: Stage, pretrained: Path, guess: Path) -> None:
    save_pretraining_scores(stage, pretrained, read_json(guess))


def save_pretraining_scores(stage: Stage, pretrained: Path, guessed: dict[str, float]) -> None:
    """`scores.json` has the means, and `table.json` each type's accuracy beside a guess's."""
    answered = read_json(pretrained / "chosen.json")["scores"]
    accuracy, chance = fmean(answered.values()), fmean(guessed.values())
    write_json(
        stage.out / "scores.json", {"pretrain_accuracy": accuracy, "pretrain_chance": chance}
    )
    write_json(stage.out / "table.json", {"model": answered, "guess": guessed})
    by_type = ", ".join(f"{kind} {value:.0f}%" for kind, value in answered.items())
    stage.note(
        f"Exact answers on valid: {accuracy:.0f}% ({by_type})."
        f" The best guess without the table gets {chance:.0f}%."
    )


@recipe(name="writer_finetune", version=1, needs="accelerators")
def finetune(
    stage: Stage, model: Path, train: Path, valid: Path, settings: WriterTraining, seed: int
) -> None:
    _supervise(stage, model, train, valid, settings, seed, asks=False)
    chosen = read_json(stage.out / "chosen.json")
    step, bleu = chosen["step"], chosen["scores"]["bleu"]
    stage.note(f"Step {step} had the best BLEU on valid, given the stated cells: {bleu:.2f}.")


@recipe(name="writer_dpo", version=1, needs="accelerators")
def dpo(stage: Stage, model: Path, pairs: Path, settings: Preference, seed: int) -> None:
    from flap.runtime.training import train_on_workers

    if not read_examples(pairs):
        shutil.copytree(model, stage.out / "model")
        stage.note("There are no pairs to learn from, so DPO is skipped.")
        return

    def work(worker: Worker) -> None:
        if stored_kind(model) == DECODER_ONLY:
            session = _adapter_session(worker, settings, seed)
            from flap.models.writer.adapter_training import learn_preferences

            learn_preferences(model, read_examples(pairs), settings, session)
            return

        from flap.models.writer.training import Preferring
        from flap.runtime.loop import fit

        task = Preferring(model, read_examples(pairs), settings, worker.device)
        fit(task, settings, seed, worker)

    train_on_workers(work, stage)


def bleu(examples: Sequence[Example], texts: Sequence[str]) -> dict[str, float]:
    from sacrebleu import corpus_bleu

    return {"bleu": corpus_bleu(texts, [[each.text for each in examples]], force=True).score}


def accuracy_by_kind(examples: Sequence[Example], answers: Sequence[str]) -> dict[str, float]:
    """Spaces don't count, as tokenizers differ in them."""
    right = defaultdict(list)
    for example, answer in zip(examples, answers, strict=True):
        right[example.kind].append("".join(example.text.split()) == "".join(answer.split()))
    return {kind: 100 * fmean(each) for kind, each in right.items()}


def _supervise(
    stage: Stage,
    model: Path,
    train: Path,
    valid: Path,
    settings: WriterTraining,
    seed: int,
    asks: bool,
) -> None:
    from flap.runtime.training import train_on_workers

    def work(worker: Worker) -> None:
        held_out = read_examples(valid)[: settings.validation_examples]
        score, goal = (accuracy_by_kind, None) if asks else (bleu, "bleu")
        if stored_kind(model) == DECODER_ONLY:
            session = _adapter_session(worker, settings, seed)
            from flap.models.writer.adapter_training import learn_texts

            learn_texts(model, read_examples(train), held_out, settings, score, goal, session)
            return

        from flap.models.writer.training import Supervised
        from flap.runtime.loop import fit

        task = Supervised(model, read_examples(train), held_out, settings, score, goal)
        fit(task, settings, seed, worker)

    train_on_workers(work, stage)


def _adapter_session(worker: Worker, settings: WriterTraining, seed: int) -> "Session":
    """Call it before TRL is imported, which looks for GPUs."""
    keep_to(worker.device)

    from flap.models.writer.adapter_training import Session

    stage = worker.stage
    return Session(
        *(stage.out, stage.scratch, stage.resources, seed),
        plan=lambda sizes: plan_steps(sizes, settings, seed),
        report=stage.report,
        note=stage.note,
        show_status=stage.show_status,
    )
