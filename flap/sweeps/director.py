"""The sweep's side of its trials: choosing them, judging them and keeping their records."""

import threading
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from flap.config.settings import Job
from flap.pipelines.progress import Progress, duration
from flap.runtime.tuning import Message
from flap.sweeps.records import SweepFolder, Trial
from flap.sweeps.spaces import Asha, Space, as_overrides
from flap.sweeps.study import choose_point


class EarlyStopping:
    """ASHA's verdicts. Time is the percentage of a stage done, as trials differ in their steps."""

    def __init__(self, first_percent: int, reduction: int) -> None:
        rungs = Asha(first_percent=first_percent, reduction=reduction).rungs
        self._values: dict[int, dict[int, float]] = {rung: {} for rung in rungs}
        self._share_stopped = 1 - 1 / reduction

    def is_weak(self, number: int, percent: float, value: float) -> bool:
        """A trial is judged once at its highest rung, against those that got there before it."""
        reached = [values for rung, values in self._values.items() if rung <= percent]
        if not reached or number in reached[-1]:
            return False
        earlier = list(reached[-1].values())
        reached[-1][number] = value
        return bool(earlier and value < np.quantile(earlier, self._share_stopped))


class Director:
    def __init__(
        self,
        space: Space,
        job: Job,
        folder: SweepFolder,
        due: Sequence[int],
        progress: Progress,
        stopping: threading.Event | None = None,
    ) -> None:
        self._stopping = stopping or threading.Event()
        self._space, self._job, self._folder, self._progress = space, job, folder, progress
        self._due = list(due)
        self._trials = {trial.number: trial for trial in folder.trials()}
        self._started: dict[int, float] = {}
        self._bars: dict[int, str] = {}
        self._first_start: float | None = None
        self._asha = space.asha and EarlyStopping(space.asha.first_percent, space.asha.reduction)
        self._weak: set[int] = set()
        for trial in self._trials.values():
            for percent, value in trial.reports if trial.state != "failed" else ():
                self._judge(trial.number, percent, value)
        # In this order, a trial that was let go on can look weak. Its next rung will tell.
        self._weak.clear()

    def next_trial(self) -> tuple[int, Message] | None:
        if not self._due or self._is_out_of_time() or self._stopping.is_set():
            return None
        number = self._due.pop(0)
        earlier = self._trials.get(number)
        if earlier is None:
            values = choose_point(self._space, self._job, list(self._trials.values()), number)
            self._keep(Trial(number=number, values=values))
        elif earlier.state == "failed":
            self._keep(Trial(number=number, values=earlier.values))
        self._started[number] = time.monotonic()
        self._first_start = self._first_start or self._started[number]
        return number, self._trials[number].values

    def hear(self, number: int, message: Message) -> bool:
        trial = self._trials[number]
        match message:
            case {"stage": stage}:
                self._progress.remove(self._bars.get(number, ""))
                self._bars[number] = f"trial {number} {stage}"
                self._progress.start(self._bars[number])
            case {"progress": [done, total, metrics]}:
                self._progress.advance(self._bars[number], done, total, metrics)
            case {"report": [percent, value]}:
                # A resumed trial may pass a rung again.
                if all(earlier < percent for earlier, _ in trial.reports):
                    self._change(number, reports=[*trial.reports, (percent, value)])
                    self._judge(number, percent, value)
            case {"outcome": outcome}:
                self._end(number, outcome)
            case {"interrupted": True}:
                self._stopping.set()
        return number in self._weak

    def close(self, number: int) -> None:
        if self._trials[number].state == "running" and not self._stopping.is_set():
            self._end(number, {"state": "failed", "error": "the trial's process died"})

    def _is_out_of_time(self) -> bool:
        if self._space.minutes is None or self._first_start is None:
            return False
        return time.monotonic() - self._first_start >= 60 * self._space.minutes

    def _judge(self, number: int, percent: float, value: float) -> None:
        if self._asha and self._asha.is_weak(number, percent, value):
            self._weak.add(number)

    def _end(self, number: int, outcome: Message) -> None:
        seconds = round(time.monotonic() - self._started[number], 1)
        trial = self._change(number, seconds=seconds, **outcome)
        if trial.state == "finished":
            text = "  ".join(f"{name} {trial.scores[name]:.2f}" for name in self._space.metric)
        elif trial.state == "stopped":
            text = f"stopped at {trial.reports[-1][0]:.0f}% of its training"
        else:
            text = "failed"
        self._progress.remove(self._bars.pop(number, ""))
        self._progress.say(
            f"trial {number}/{self._space.trial_count}",
            f"{text}, in {duration(seconds)}: {' '.join(as_overrides(trial.values))}",
        )
        if trial.error:
            self._progress.say("", trial.error)

    def _change(self, number: int, **fields: Any) -> Trial:
        self._keep(self._trials[number].model_copy(update=fields))
        return self._trials[number]

    def _keep(self, trial: Trial) -> None:
        self._trials[trial.number] = trial
        self._folder.save(trial)
        self._folder.write_table([self._trials[number] for number in sorted(self._trials)])
