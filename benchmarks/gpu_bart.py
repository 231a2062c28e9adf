"""gpu.py's parts on BART: a small one learns to read tables, and a full-sized one is timed."""

import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from gpu_figures import Bench, Step, now, say
from shapes import bart_flops, save_random_bart

from flap.config.settings import Optimization, Resources
from flap.errors import InputError
from flap.games.game import Game
from flap.games.simulator import simulate
from flap.models.memory import MicroBatch, bart_footprint
from flap.models.seq2seq.model import IGNORED_LABEL, TableToText
from flap.models.seq2seq.settings import ModelSettings
from flap.models.seq2seq.tokenizer import PAD
from flap.models.seq2seq.unpadded import Layout, unpadded_logits
from flap.models.shapes import Bart
from flap.runtime.batches import learning_rate, plan_steps
from flap.runtime.engine import choose_precision, copy_weights, start_engine
from flap.summaries.generator.asking import guessed_accuracy
from flap.summaries.generator.base import save_new_base, save_pretrained_base
from flap.summaries.generator.drill import drill_lines
from flap.summaries.generator.finetuning import Finetuning
from flap.summaries.generator.folder import load_codec
from flap.summaries.generator.parts import part_tensors
from flap.summaries.generator.pretraining import Pretraining
from flap.summaries.generator.table import TableEncoder
from flap.summaries.generator.targets import training_targets
from flap.summaries.generator.writing import load_writer
from flap.summaries.job import DecodeSettings, PretrainSettings, TrainSettings

_COLUMNS = ("PLAYER-PTS", "PLAYER-REB", "PLAYER-AST", "TEAM-PTS", "TEAM-WINS", "TEAM-LOSSES")
_READER = ModelSettings(
    pretrained=None,
    width=64,
    heads=2,
    encoder_layers=2,
    decoder_layers=2,
    vocabulary=1200,
    primed=True,
    row_names=True,
)
_READING = PretrainSettings(
    epochs=100,
    batch_tokens=700,
    learning_rate=3e-3,
    warmup_steps=20,
    schedule="linear",
    weight_decay=0.01,
    clip_norm=1,
    dropout=0,
    attention_dropout=0,
    drill=30,
    questions_per_table=10,
    questions_per_encoding=10,
    brief_questions=True,
    validation_questions=20,
)
_LEAST_LEAD = 20
"""In points of a hundred, over the control."""


def reading(bench: Bench) -> None:
    """Pretraining, judged on games that it has never seen."""
    splits = simulate({"train": 200 if bench.tiny else 600, "valid": 30}, seed=5)
    train, valid = (list(map(_shortened, splits[split])) for split in ("train", "valid"))
    folder = bench.folder / "reader"
    save_new_base(_READER, "text", train, [game.summary or "" for game in train], 1, folder)
    settings = _READING.model_copy(update={"max_steps": 300 if bench.tiny else 1500})
    task, encoder = Pretraining(folder, train, valid, settings, 1, 60), load_codec(folder).encoder
    untrained = _share_read(task.model.eval(), encoder, valid, valid)
    steps, model, _ = _train(task, settings, bench, bench.after(0.8))
    own = _share_read(model, encoder, valid, valid)
    control = _share_read(model, encoder, valid, [*valid[1:], valid[0]])
    answered = task.evaluate(task.predict(model, range(task.validation_rows)))
    guessed = guessed_accuracy(encoder, train, valid, settings.validation_questions)
    say(
        part=bench.part,
        measured="percent right on unseen games",
        steps=len(steps),
        cells_read=own,
        cells_read_untrained=untrained,
        cells_read_from_another_games_numbers=control,
        questions_answered=round(fmean(answered.values()), 1),
        questions_guessed_without_the_table=round(fmean(guessed.values()), 1),
    )
    if own < max(control, untrained) + _LEAST_LEAD:
        raise ArithmeticError("the model didn't learn to read")


def speed(bench: Bench) -> None:
    """Fine-tuning with the paper's settings, then its beam search on each engine."""
    shape, games = "tiny" if bench.tiny else "bart-base", 6 if bench.tiny else 128
    train = simulate({"train": games}, seed=1)["train"]
    save_random_bart(shape, [game.summary or "" for game in train], bench.folder / "random")
    folder = bench.folder / "bart"
    save_pretrained_base(bench.folder / "random", "text", folder)
    requests = [(game, game.records()[::20]) for game in train]
    settings = TrainSettings(batch_tokens=1 if bench.tiny else 8192, max_steps=4 * games // 3)
    texts = training_targets(train, "text").sentences
    task = Finetuning(folder, requests, texts, [], settings, 1, 8)
    _time_training(task, settings, bench, folder, shape)

    length = 8 if bench.tiny else 330
    decode = DecodeSettings(min_length=length, max_length=length, engine="transformers")
    engines = ["transformers"]
    if bench.has(["ctranslate2"], "decoding on CTranslate2"):
        os.environ["XDG_CACHE_HOME"] = str(bench.folder)
        engines.append("ctranslate2")
    for engine in engines:
        chosen = decode.model_copy(update={"engine": engine})
        try:
            write = load_writer(folder, chosen, bench.device, torch.get_num_threads())
        except InputError as error:  # CTranslate2 is there, but not the CUDA that it needs.
            say(part=bench.part, skipped=f"decoding on {engine}", because=str(error))
            continue
        bench.say_decoding(
            lambda write=write: length * len(write(requests[:32])),
            engine=engine,
            games=len(requests[:32]),
            beams=decode.beams,
        )
        del write
        torch.cuda.empty_cache()


def _time_training(
    task: Finetuning, settings: TrainSettings, bench: Bench, folder: Path, name: str
) -> None:
    shape, batches = Bart.model_validate(task.model.bart.config.to_dict()), []

    def note_size(batch: dict[str, torch.Tensor]) -> None:
        batches.append(MicroBatch(*batch["mask"].shape, batch["labels"].shape[1]))

    steps, model, dtype = _train(task, settings, bench, bench.after(0.3, most=20), note_size)
    largest = max(batches, key=lambda each: each.rows * (each.source + each.target))
    as_run = settings.model_copy(update={"precision": "fp32" if dtype == torch.float32 else "auto"})
    resources = Resources(gpus=int(not bench.tiny))
    estimate = bart_footprint(shape, largest, MicroBatch(0, 0, 0), as_run, resources, 1).memory
    bench.say_training(steps, dtype, estimate, shape=name)
    task.save(model, folder)


def _train(
    task: Any,
    settings: Optimization,
    bench: Bench,
    until: float,
    on_batch: Callable[[dict[str, torch.Tensor]], None] = lambda _: None,
) -> tuple[list[Step], TableToText, torch.dtype]:
    """The updates of `flap.runtime.loop`, with a schedule that also follows the clock."""
    torch.manual_seed(1)
    trained, config = copy.deepcopy(task.model).eval(), task.model.bart.config
    engine = _engine(task.model.train(), settings, bench)
    planned, started, steps = plan_steps(task.sizes, settings, 1), now(), []
    for number, step in enumerate(planned):
        by_the_clock = (
            0 if bench.tiny else int(len(planned) * (now() - started) / (until - started))
        )
        if (done := max(number, by_the_clock)) >= len(planned):
            break
        for group in engine.optimizer.param_groups:
            group["lr"] = learning_rate(settings, done, len(planned))
        on_batch(batch := task.batch(step.examples, step.epoch))
        source, target = int(batch["mask"].sum()), int((batch["labels"] != IGNORED_LABEL).sum())
        loss = engine(**{name: each.to(bench.device) for name, each in batch.items()}) / target
        engine.backward(loss)
        engine.step()
        flops = 3 * bart_flops(config, source, target)
        steps.append(Step(now(), source + target, flops, loss.item()))
    if isinstance(engine, _PlainEngine):
        engine.copy_weights(trained)
    else:
        copy_weights(engine, trained)
    return steps, trained.to(bench.device), next(task.model.parameters()).dtype


def _engine(model: torch.nn.Module, settings: Optimization, bench: Bench) -> Any:
    if not bench.has(["deepspeed"], "DeepSpeed's engine. Plain AdamW takes its place"):
        return _PlainEngine(model, settings, bench.device)
    os.environ |= {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
    os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    os.environ["DS_ACCELERATOR"] = bench.device
    meeting = (bench.folder / f"{bench.part}-group").as_uri()
    backend = "gloo" if bench.tiny else "nccl"
    torch.distributed.init_process_group(backend, meeting, rank=0, world_size=1)
    return start_engine(model, settings, 1, bench.device, 0 if bench.tiny else 2)


class _PlainEngine:
    """As under ZeRO: a model in bf16 where the GPU has it, and AdamW on a float32 copy."""

    def __init__(self, model: torch.nn.Module, settings: Optimization, device: str) -> None:
        self._masters = [each.detach().to(device, copy=True) for each in model.parameters()]
        has_bf16 = choose_precision("auto", device) == "bf16"
        self._model = model.to(device, torch.bfloat16 if has_bf16 else torch.float32)
        self._clip_norm, decay = settings.clip_norm, settings.weight_decay
        self.optimizer = torch.optim.AdamW(self._masters, weight_decay=decay, fused=True)

    def __call__(self, **batch: torch.Tensor) -> torch.Tensor:
        return self._model(**batch)

    def backward(self, loss: torch.Tensor) -> None:
        loss.backward()

    @torch.no_grad()
    def step(self) -> None:
        weights = list(self._model.parameters())
        for master, each in zip(self._masters, weights, strict=True):
            master.grad, each.grad = each.grad.float(), None
        torch.nn.utils.clip_grad_norm_(self._masters, self._clip_norm)
        self.optimizer.step()
        self.optimizer.zero_grad()
        for master, each in zip(self._masters, weights, strict=True):
            each.copy_(master)

    @torch.no_grad()
    def copy_weights(self, plain_model: torch.nn.Module) -> None:
        for master, each in zip(self._masters, plain_model.parameters(), strict=True):
            each.copy_(master)


def _shortened(game: Game) -> Game:
    """Four players a side in three columns, so that a minute's training is enough."""

    def narrow(row: Any) -> Any:
        return replace(row, stats={key: row.stats[key] for key in _COLUMNS if key in row.stats})

    players = tuple(narrow(player) for team in game.teams for player in game.roster(team)[:4])
    return replace(game, home=narrow(game.home), visitor=narrow(game.visitor), players=players)


@torch.no_grad()
def _share_read(
    model: TableToText, encoder: TableEncoder, games: Sequence[Game], shown: Sequence[Game]
) -> float:
    """Given a name and a column, the percent of the games' numbers that the model writes.

    Its tables have the names of `games` and the numbers of `shown`.
    """
    start, examples = model.bart.config.decoder_start_token_id, []
    for game, other in zip(games, shown, strict=True):
        home, visitor, *players = (
            replace(row, stats=source.stats)
            for row, source in zip(_rows(game), _rows(other), strict=True)
        )
        table = encoder.table(replace(game, home=home, visitor=visitor, players=tuple(players)))
        lines = drill_lines(encoder, encoder.table(game), 30, start, Random(0))
        examples.append((encoder.streams(table, None), lines))
    tensors = part_tensors(examples, encoder.token(PAD))
    batch = {name: each.to(model.bart.device) for name, each in tensors.items()}
    source, target = Layout(batch["source_parts"]), Layout(batch["target_parts"])
    logits = unpadded_logits(
        model.bart, batch["streams"], source, batch["labels"], target, batch["previous"]
    )
    labels = batch["labels"][target.real]
    right = (logits.argmax(dim=1) == labels)[labels != IGNORED_LABEL]
    return round(100 * right.float().mean().item(), 1)


def _rows(game: Game) -> list[Any]:
    return [game.home, game.visitor, *game.players]
