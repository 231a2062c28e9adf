"""A training stage under Ray and DeepSpeed, beside the same steps in a plain loop.

Each turn is a new process, timed from its imports to its saved model, so ours includes Ray's start
and end. The model is that of `rotowire-cpu`. A stage's time is a fixed cost and a cost a step, from
which `ten_minute_ratio` is derived.
"""

import os
import random
import tempfile
import threading
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from harness import Options, Turn, compare, losses_agree, take_turns
from inputs import games, labelled, save_base
from scaling import tree_memory

from flap.pipelines.jobs import load_job

SEED = 1
JOB = load_job("rotowire-cpu")
TEN_MINUTES = 600


def measure(options: Options) -> dict[str, Any]:
    from flap.summaries.generator.base import save_new_base
    from flap.summaries.generator.targets import training_targets

    train, target = games("train", 100), "text" if options.shape else JOB.target
    texts = training_targets(train, target).sentences
    if options.shape:
        save_base(options)
    else:
        joined = list(map(" ".join, texts))
        save_new_base(JOB.model, target, train, joined, SEED, options.folder / "base")
    examples = labelled("train", 100), texts, labelled("valid", 1)
    arguments = options.folder / "base", *examples, _settings(options), SEED, 1
    sides = {"ours": partial(ours, arguments), "peer": partial(peer, arguments)}
    turns = take_turns(sides, options)
    figures = compare(turns) | losses_agree(turns, 0.01 if options.device == "cpu" else 0.05)
    step, fixed = {}, {}
    for name, own in turns.items():
        step[name] = median(turn.results["step_seconds"] for turn in own)
        fixed[name] = figures[f"{name}_seconds"] - options.size * step[name]
        figures[f"{name}_step_seconds"] = round(step[name], 4)
        figures[f"{name}_fixed_seconds"] = round(fixed[name], 1)
    steps = (TEN_MINUTES - fixed["ours"]) / step["ours"]
    derived = (fixed["peer"] + steps * step["peer"]) / TEN_MINUTES
    del figures["cpu_ratio"], figures["ours_cpu_seconds"]  # Ray's processes aren't counted.
    return figures | {"ten_minute_ratio": round(derived, 3)}


def ours(arguments: tuple[Any, ...], options: Options, turn: Turn) -> None:
    turn.start()
    from flap.runtime.cluster import connect
    from flap.runtime.placement import Placement
    from flap.runtime.stage import Stage, Worker
    from flap.runtime.training import train_on_workers

    settings = _settings(options)

    def work(worker: Worker) -> None:
        from flap.runtime.loop import fit
        from flap.summaries.generator.finetuning import Finetuning

        fit(Finetuning(*arguments), settings, SEED, worker)

    threading.Thread(target=_watch_memory, args=[turn], daemon=True).start()
    folder, log = Path(tempfile.mkdtemp(dir=options.folder)), _Log()
    placement = Placement(1, options.threads, options.device == "cuda")
    stage = Stage(folder / "out", folder / "scratch", JOB.resources, placement, log, print, print)
    with connect("local", folder / "ray.log"):
        train_on_workers(work, stage)
    turn.stop()
    turn.results = log.results()


def peer(arguments: tuple[Any, ...], options: Options, turn: Turn) -> None:
    turn.start()
    import torch

    from flap.runtime.batches import learning_rate, plan_steps
    from flap.summaries.generator.finetuning import Finetuning

    task, settings, log = Finetuning(*arguments), _settings(options), _Log()
    model, steps = task.model.to(options.device).train(), plan_steps(task.sizes, settings, SEED)
    optimizer = torch.optim.AdamW(
        model.parameters(), weight_decay=settings.weight_decay, fused=True
    )
    for number, step in enumerate(steps):
        torch.manual_seed(random.Random(f"{SEED} {number} 0").getrandbits(63))
        optimizer.param_groups[0]["lr"] = learning_rate(settings, number, len(steps))
        batch = task.batch(step.examples, step.epoch)
        with torch.autocast("cuda", torch.bfloat16, enabled=options.device == "cuda"):
            loss = model(**{name: tensor.to(options.device) for name, tensor in batch.items()})
        loss = loss / int((batch["labels"] >= 0).sum())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), settings.clip_norm)
        optimizer.step()
        optimizer.zero_grad()
        log(number + 1, len(steps), {"loss": loss.item()})
    task.evaluate(task.predict(model.eval(), range(task.validation_rows)))
    task.save(model, Path(tempfile.mkdtemp(dir=options.folder)))
    turn.stop()
    turn.results = log.results()


class _Log:
    def __init__(self) -> None:
        self.losses: list[float] = []
        self.times: list[float] = []

    def __call__(self, _step: int, _steps: int, metrics: Any) -> None:
        self.losses.append(metrics["loss"])
        self.times.append(time.perf_counter())

    def results(self) -> dict[str, Any]:
        """The first step warms up and the last validates, so both count as fixed costs."""
        step = (self.times[-2] - self.times[0]) / (len(self.times) - 2)
        return {"losses": self.losses, "step_seconds": step}


def _settings(options: Options) -> Any:
    once = {"max_steps": options.size, "epochs": 100_000, "validate_every": 100_000}
    short = type(JOB.train.validation)(min_length=0, max_length=8)
    text = {"borrow": 0, "learning_rate": 5e-5} if options.shape else {}
    return JOB.train.model_copy(update=once | text | {"validation": short})


def _watch_memory(turn: Turn) -> None:
    while not turn.seconds:
        turn.peak_mib = max(turn.peak_mib, tree_memory(os.getpid()) // 2**20)
        time.sleep(10)
