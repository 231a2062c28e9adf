"""The training loop that each worker runs, under DeepSpeed."""

import copy
import math
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor, nn

from flap.config.settings import Optimization
from flap.errors import StageError
from flap.runtime.batches import Step, count_micro_steps, deal, learning_rate, plan_steps
from flap.runtime.engine import Engine, choose_precision, copy_weights, start_engine
from flap.runtime.stage import Worker
from flap.store.checkpoints import CheckpointTimer, find_checkpoint, identify_run, seal
from flap.store.exchange import gather
from flap.store.files import write_json

IGNORED_LABEL = -100


class Training(Protocol):
    """What to train. It knows nothing of Ray, DeepSpeed or the number of workers."""

    @property
    def model(self) -> nn.Module:
        """Called with a batch, it returns the loss summed over the labelled tokens."""

    @property
    def sizes(self) -> Sequence[int]:
        """Each example's share of the token budget."""

    @property
    def validation_rows(self) -> int: ...

    @property
    def goal(self) -> str | None:
        """The metric whose highest value picks the checkpoint. None keeps the last."""

    def notes(self) -> Sequence[str]:
        """What the user should know of the examples, such as any that were shortened."""

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        """Tensors for `model`, among them `labels`."""

    def predict(self, model: Any, rows: Sequence[int]) -> Sequence[Any]: ...

    def evaluate(self, predictions: Sequence[Any]) -> dict[str, float]: ...

    def save(self, model: Any, folder: Any) -> None: ...


@runtime_checkable
class Paced(Protocol):
    """A task whose examples change as training goes on."""

    def pace(self, done: float) -> None:
        """Called before each step's batches, with the share of the steps that are over."""


@dataclass(frozen=True)
class Position:
    """How far training has come."""

    step: int = 0
    best_step: int | None = None
    best_score: float | None = None


def fit(task: Training, settings: Optimization, seed: int, worker: Worker) -> None:
    """Train, and leave the chosen model in the stage's `model/` and its scores in `chosen.json`."""
    worker = _without_idle_sharding(worker, settings)
    stage = worker.stage
    for note in task.notes():
        stage.note(note)
    steps = plan_steps(task.sizes, settings, seed)
    micro_steps = count_micro_steps(
        steps, task.sizes, worker.count, stage.resources.micro_batch_tokens
    )
    # Validation uses a whole copy, so that workers with unequal shares need no collectives.
    plain_model = copy.deepcopy(task.model).eval()
    zero_stage = stage.resources.zero_stage
    engine = start_engine(task.model.train(), settings, micro_steps, worker.device, zero_stage)
    saved = position = resume(engine, worker)
    timer = CheckpointTimer(stage.resources.checkpoint_seconds)
    for number in range(position.step, len(steps)):
        rate = learning_rate(settings, number, len(steps))
        if isinstance(task, Paced):
            task.pace(number / len(steps))
        torch.manual_seed(random.Random(f"{seed} {number} {worker.rank}").getrandbits(63))
        metrics = {"loss": _update(engine, task, steps[number], rate, worker), "rate": rate}
        position = replace(position, step=number + 1)
        if steps[number].validate:
            copy_weights(engine, plain_model)
            scores = _validate(task, plain_model, worker)
            metrics |= {f"valid/{name}": value for name, value in scores.items()}
            position = _keep_best(task, plain_model, scores, position, saved, worker)
        stage.report(position.step, len(steps), metrics)
        if timer.is_due() and position.step < len(steps):
            save_checkpoint(engine, position, worker)
            saved = position
            timer.restart()
    if worker.rank == 0:
        shutil.copytree(best_folder(worker, position.best_step), stage.out, dirs_exist_ok=True)


def best_folder(worker: Worker, step: int | None) -> Path:
    return worker.stage.scratch / f"checkpoint-best-{step}"


def save_checkpoint(engine: Engine, position: Position, worker: Worker) -> None:
    folder = worker.stage.scratch / f"checkpoint-{position.step}"
    state = {"position": asdict(position)}
    engine.save_checkpoint(folder.parent, folder.name, state, save_latest=False)
    seal(folder, _identity(engine, worker), best_folder(worker, position.best_step))


def resume(engine: Engine, worker: Worker) -> Position:
    stage = worker.stage
    folder = find_checkpoint(stage.scratch, _identity(engine, worker), stage.show_status)
    if folder is None:
        return Position()
    _, state = engine.load_checkpoint(folder.parent, folder.name)
    return Position(**state["position"])


def _identity(engine: Engine, worker: Worker) -> dict[str, Any]:
    return identify_run() | {
        "device": worker.device.partition(":")[0],
        "ZeRO stage": worker.stage.resources.zero_stage,
        "precision": str(next(engine.module.parameters()).dtype),
    }


def _without_idle_sharding(worker: Worker, settings: Optimization) -> Worker:
    """One worker has nothing to shard. In half precision, ZeRO still holds the master weights."""
    if worker.count > 1 or choose_precision(settings.precision, worker.device) != "fp32":
        return worker
    resources = worker.stage.resources.model_copy(update={"zero_stage": 0})
    return replace(worker, stage=replace(worker.stage, resources=resources))


def _update(engine: Engine, task: Training, step: Step, rate: float, worker: Worker) -> float:
    """One update. The loss is per token over all workers, so their number doesn't matter."""
    shares = deal(step.examples, worker.count, engine.gradient_accumulation_steps(), worker.rank)
    batches = [task.batch(share or step.examples[-1:], step.epoch) for share in shares]
    for share, batch in zip(shares, batches, strict=True):
        if not share:  # A worker without examples still has to meet the others.
            batch["labels"] = torch.full_like(batch["labels"], IGNORED_LABEL)
    own_tokens = sum(int((batch["labels"] != IGNORED_LABEL).sum()) for batch in batches)
    tokens = sum(gather(own_tokens))
    for group in engine.optimizer.param_groups:
        group["lr"] = rate
    own_loss = torch.zeros((), device=worker.device)
    for batch in batches:
        loss = engine(**{name: tensor.to(worker.device) for name, tensor in batch.items()})
        own_loss += loss.detach()
        # DeepSpeed averages over workers and micro-steps, where we want the sum.
        engine.backward(loss * (worker.count * len(batches) / tokens))
        engine.step()
    mean_loss = sum(gather(own_loss.item())) / tokens
    # fp16 overflows now and then, and its loss scaler skips those steps.
    if not math.isfinite(mean_loss) and not engine.fp16_enabled():
        raise StageError(f"the loss became {mean_loss}. Lower the learning rate.")
    return mean_loss


def _validate(task: Training, model: nn.Module, worker: Worker) -> dict[str, float]:
    rows = range(worker.rank, task.validation_rows, worker.count)
    own = dict(zip(rows, task.predict(model.to(worker.device), rows), strict=True))
    model.cpu()
    predictions = {row: prediction for share in gather(own) for row, prediction in share.items()}
    return task.evaluate([predictions[row] for row in range(task.validation_rows)])


def _keep_best(
    task: Training,
    model: nn.Module,
    scores: dict[str, float],
    position: Position,
    saved: Position,
    worker: Worker,
) -> Position:
    score = scores[task.goal] if task.goal else position.step
    if position.best_score is not None and score < position.best_score:
        return position
    if worker.rank == 0:
        folder = best_folder(worker, position.step)
        task.save(model, folder / "model")
        write_json(folder / "chosen.json", {"step": position.step, "scores": scores})
        if position.best_step != saved.best_step:  # The last checkpoint still needs its own best.
            shutil.rmtree(best_folder(worker, position.best_step))
    return replace(position, best_step=position.step, best_score=score)
