"""Stages that train the generator. Torch loads only when one of them runs."""

from pathlib import Path
from typing import TYPE_CHECKING

from flap.games.reading import read_games
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage, Worker
from flap.store.files import read_json
from flap.summaries.job import PretrainSettings, Target, TrainSettings
from flap.summaries.stages.data import TARGETS, read_records
from flap.writers.training import save_pretraining_scores

if TYPE_CHECKING:
    from flap.summaries.generator.writing import Request


@recipe(name="pretrained_base", version=3)
def pretrained_base(
    stage: Stage,
    source: Path,
    target: Target,
    games: Path,
    row_names: bool,
    trim: Trim,
    primed: bool,
) -> None:
    from flap.summaries.generator.base import save_pretrained_base

    save_pretrained_base(source, target, stage.out, read_games(games), row_names, trim, primed)


@recipe(name="new_base", version=1)
def new_base(
    stage: Stage, games: Path, targets: Path, settings: ModelSettings, target: Target, seed: int
) -> None:
    from flap.summaries.generator.base import save_new_base

    texts = [" ".join(sentences) for sentences in read_json(targets / TARGETS)]
    save_new_base(settings, target, read_games(games), texts, seed, stage.out)


@recipe(name="pretrain", version=1, needs="accelerators")
def pretrain(
    stage: Stage, model: Path, games: dict[str, Path], settings: PretrainSettings, seed: int
) -> None:
    from flap.runtime.training import train_on_workers

    def work(worker: Worker) -> None:
        from flap.runtime.loop import fit
        from flap.summaries.generator.pretraining import Pretraining

        train, valid = read_games(games["train"]), read_games(games["valid"])
        batch = worker.stage.resources.decode_batch
        fit(Pretraining(model, train, valid, settings, seed, batch), settings, seed, worker)

    train_on_workers(work, stage)


@recipe(name="score_pretraining", version=1, describes=True)
def score_pretraining(stage: Stage, pretrained: Path, games: dict[str, Path], count: int) -> None:
    from flap.summaries.generator.asking import guessed_accuracy
    from flap.summaries.generator.folder import load_codec

    encoder = load_codec(pretrained / "model").encoder
    train, valid = read_games(games["train"]), read_games(games["valid"])
    save_pretraining_scores(stage, pretrained, guessed_accuracy(encoder, train, valid, count))


# Its labels are in its key, so only a change to BLEU raises the second version.
@recipe(name="finetune", version=(1, 1), needs="accelerators")
def finetune(
    stage: Stage,
    model: Path,
    games: dict[str, Path],
    labels: dict[str, Path],
    targets: Path,
    settings: TrainSettings,
    seed: int,
) -> None:
    from flap.runtime.training import train_on_workers

    def labelled(split: str) -> list["Request"]:
        return list(zip(read_games(games[split]), read_records(labels[split]), strict=True))

    def work(worker: Worker) -> None:
        from flap.runtime.loop import fit
        from flap.summaries.generator.finetuning import Finetuning

        texts, batch = read_json(targets / TARGETS), worker.stage.resources.decode_batch
        task = Finetuning(model, labelled("train"), texts, labelled("valid"), settings, seed, batch)
        fit(task, settings, seed, worker)

    train_on_workers(work, stage)
    chosen = read_json(stage.out / "chosen.json")
    step, bleu = chosen["step"], chosen["scores"]["bleu"]
    stage.note(f"Step {step} had the best BLEU on valid, with {settings.records} F: {bleu:.2f}.")
