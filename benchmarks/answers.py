"""Pretraining's accuracy at equal time: `python benchmarks/answers.py [SECONDS]`.

A small new model trains on one thread for that much CPU time, once with a question to each encoding
of a table and once with many. It prints one JSON line, with the exact answers on `valid`.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import torch
from inputs import games
from pretrain import SHARED

from flap.models.seq2seq.settings import ModelSettings
from flap.runtime.batches import plan_steps
from flap.summaries.generator.base import save_new_base
from flap.summaries.generator.pretraining import Pretraining
from flap.summaries.job import PretrainSettings

SEED, RATE, WARM_UP = 1, 2e-3, 0.05
MODEL = ModelSettings(pretrained=None, width=64, heads=2, encoder_layers=2, decoder_layers=2)


def train(base: Path, shared: int, seconds: float) -> dict[str, float]:
    settings = PretrainSettings(
        epochs=5, questions_per_encoding=shared, batch_tokens=2500, dropout=0, attention_dropout=0
    )
    task = Pretraining(base, games("train"), games("valid"), settings, SEED, 20)
    optimizer = torch.optim.AdamW(task.model.train().parameters(), fused=True)
    steps, questions, started = plan_steps(task.sizes, settings, SEED), 0, time.process_time()
    for step in steps:
        done = (time.process_time() - started) / seconds
        if done >= 1:
            break
        optimizer.param_groups[0]["lr"] = RATE * min(done / WARM_UP, 1 - done)
        batch = task.batch(step.examples, step.epoch)
        (task.model(**batch) / (batch["labels"] >= 0).sum()).backward()
        torch.nn.utils.clip_grad_norm_(task.model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        questions += shared * len(step.examples)
    figures = {"questions": questions, "cpu_seconds": time.process_time() - started}
    accuracy = task.evaluate(task.predict(task.model.eval(), range(task.validation_rows)))
    figures |= {"mean": fmean(accuracy.values()), **accuracy}
    return {name: round(value, 1) for name, value in figures.items()}


def main(seconds: str = "100") -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        save_new_base(MODEL, "cells", games("train"), [], SEED, Path(folder))
        print(json.dumps({n: train(Path(folder), n, float(seconds)) for n in (1, SHARED)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
