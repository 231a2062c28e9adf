"""One trial, in a process of its own: the job's stages as far as its validation scores."""

import math
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from flap.config.settings import Job, Resources
from flap.errors import InputError, StageError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.executor import Executor
from flap.pipelines.graph import node_arguments, node_slot, outline
from flap.pipelines.progress import Progress
from flap.pipelines.registry.lookup import task_of
from flap.pipelines.registry.records import Signal
from flap.runtime.placement import Machine
from flap.runtime.stage import StoppedEarlyError
from flap.runtime.tuning import Line, Message
from flap.store.cache import Result
from flap.store.files import read_json
from flap.store.live.claims import watched
from flap.store.space.needs import reserve
from flap.sweeps.objectives import signal_of
from flap.sweeps.space_files import job_at
from flap.sweeps.spaces import Point
from flap.sweeps.survey import trial_graph

_SECONDS_BETWEEN_MESSAGES = 3


@dataclass(frozen=True)
class Setup:
    """What every trial of a sweep is handed."""

    job: Job
    metrics: list[str]
    rungs: list[int]
    """Empty without ASHA."""
    shared: dict[str, Result]
    """By each stage's digest in the graph's outline."""
    force: list[str]
    folder: Path
    resources: Resources
    machines: list[Machine]
    stop_request: Path | None = None
    """The file in storage that appears when the sweep is asked to stop."""


class Relay(Progress):
    """Sends a trial's progress to the sweep, and ends its training when ASHA says so."""

    def __init__(
        self, send: Callable[[Message], bool], signal: Signal | None, rungs: list[int]
    ) -> None:
        super().__init__(quiet=True)
        self._send, self._signal, self._rungs = send, signal, rungs
        self._values: list[float] = []
        self._sent_at = 0.0

    def start(self, stage: str) -> None:
        self._send({"stage": stage})
        self._sent_at = time.monotonic()

    def advance(self, stage: str, done: int, total: int, metrics: Mapping[str, float]) -> None:
        if time.monotonic() - self._sent_at >= _SECONDS_BETWEEN_MESSAGES:
            self._send({"progress": [done, total, dict(metrics)]})
            self._sent_at = time.monotonic()
        signal = self._signal
        if signal is None or stage != signal.stage:
            return
        if self._is_weak(signal, 100 * done / total, metrics.get(signal.curve, math.nan)):
            raise StoppedEarlyError

    def replay(self, stage: str, cached: Result) -> None:
        """A cached stage has nothing left to stop, but later trials are compared with its curve."""
        if self._signal and stage == self._signal.stage:
            curve = cached.curves.get(self._signal.curve, [])
            for step, value in curve:
                self._is_weak(self._signal, 100 * step / curve[-1][0], value)

    def _is_weak(self, signal: Signal, percent: float, value: float) -> bool:
        if not math.isfinite(value):
            return False
        self._values.append(signal.sign * value)
        # A stage that has done its last step is worth scoring.
        if not self._rungs or not self._rungs[0] <= percent < 100:
            return False
        self._rungs = [rung for rung in self._rungs if rung > percent]
        value = fmean(self._values) if signal.averaged else max(self._values)
        self._values = [] if signal.averaged else [value]
        return self._send({"report": [percent, value]})


def run_trial(setup: Setup, point: Point, line: Line) -> None:
    results: dict[str, Result] = {}
    outcome: Message
    stopping = threading.Event()
    try:
        with line.watched(stopping), watched(setup.stop_request, stopping):
            scores = _validation_scores(setup, job_at(setup.job, point), line, results, stopping)
        outcome = {"state": "finished", "scores": scores}
    except StoppedEarlyError:
        if stopping.is_set():  # It stays `running`, so that the same command goes on with it.
            line.send({"interrupted": True})
            return
        outcome = {"state": "stopped"}
    except (InputError, StageError) as error:
        # A stage's second line says how to go on with a run, which a sweep does by itself.
        reason = str(error).partition("\n")[0] if isinstance(error, StageError) else str(error)
        outcome = {"state": "failed", "error": " ".join(reason.split())}
    except Exception as error:
        traceback.print_exc()  # Ray forwards it to the sweep's log.
        outcome = {"state": "failed", "error": f"{type(error).__name__}: {error}"}
    line.send({"outcome": outcome | {"stages": {name: r.key for name, r in results.items()}}})


def _validation_scores(
    setup: Setup, job: Job, line: Line, results: dict[str, Result], stopping: threading.Event
) -> dict[str, float]:
    task_of(job).prepare(job)
    experiment, storage = experiment_of(job), setup.folder.parent
    graph = trial_graph(experiment)
    relay = Relay(line.send, signal_of(job) if setup.rungs else None, setup.rungs)
    executor = Executor(
        storage, setup.folder, setup.resources, relay, force=setup.force, machines=setup.machines
    )
    executor.stopping = stopping
    # One stage at a time, so that the trial never needs more than its share of the cluster.
    for node, digest in zip(graph.nodes, outline(graph).values(), strict=True):
        if digest in setup.shared:
            results[node.name] = setup.shared[digest]
            continue
        node_arguments(node, results)  # A model's revision is only known once it is here.
        slot = node_slot(node, results, storage)
        reserve(setup.folder, slot)
        # Two trials may have a stage in common. The second waits, and finds it in the cache.
        try:
            results[node.name] = result = executor.run_one(node, slot, results)
        except StoppedEarlyError:
            if not stopping.is_set():
                slot.clear_scratch()
            raise
        if result.cached:
            relay.replay(node.name, result)
    scores = {
        name: value
        for part in experiment.metrics["valid"]
        for name, value in read_json(part.locate(results)).items()
        if isinstance(value, int | float) and math.isfinite(value)
    }
    if absent := [name for name in setup.metrics if name not in scores]:
        raise InputError(f"the validation data gives no {' or '.join(absent)}")
    return scores
