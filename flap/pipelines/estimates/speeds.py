"""How long finished stages took, for how much work. A run adds a file to `STORAGE/.speeds`."""

import logging
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat, TypeAdapter, ValidationError

from flap.config.settings import Job, Settings
from flap.errors import InputError
from flap.pipelines.estimates.hardware import Hardware, hardware_for
from flap.pipelines.estimates.reading import ReadData, reading_stages
from flap.pipelines.estimates.stages import estimate_stages
from flap.pipelines.estimates.training import Estimate
from flap.pipelines.estimates.work import Work
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Node, map_inputs
from flap.pipelines.registry.lookup import task_of
from flap.runtime.placement import Machine
from flap.store.cache import Result
from flap.store.files import json_digest, read_versioned
from flap.store.folders import SharedFolder

FORMAT = 1
SPEEDS = ".speeds"
_LATEST_RUNS = 200

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Load:
    """What a stage has to do, and with what."""

    kind: str
    settings: str
    """A digest."""
    hardware: Hardware
    work: Work | None
    data_bytes: int
    """Stands in for `work` where the stage has no estimator."""


@dataclass(frozen=True)
class Speed:
    load: Load
    seconds: PositiveFloat
    run: str


def loads_of(
    job: Job,
    graph: Graph,
    nodes: Sequence[Node],
    estimates: Sequence[Estimate],
    data: ReadData,
    machines: Sequence[Machine] = (),
) -> dict[str, Load]:
    work = {each.stage: each.work for each in estimates}
    return {
        node.name: Load(
            _kind(node),
            _settings_digest(node),
            hardware_for(node.recipe.needs, job.resources, machines),
            work.get(node.name),
            data.bytes_for(node, graph),
        )
        for node in nodes
    }


def read_speeds(storage: Path) -> list[Speed]:
    """The latest first. A damaged file only costs its figures."""
    files = sorted(SharedFolder(storage / SPEEDS).fetch().glob("[0-9]*.json"), reverse=True)
    adapter, speeds = TypeAdapter(list[Speed]), []
    for file in files[:_LATEST_RUNS]:
        with suppress(InputError, ValidationError):
            speeds += adapter.validate_python(read_versioned(file, FORMAT).get("speeds"))
    return speeds


@dataclass
class SpeedRecorder:
    """It follows a run's curves, since a resumed stage's seconds cover only part of its work."""

    first_steps: dict[str, int] = field(default_factory=dict)

    def add(self, stage: str, step: int, values: Mapping[str, Any]) -> None:
        self.first_steps.setdefault(stage, step)

    def save(
        self,
        folder: Path,
        job: Job,
        experiment: Experiment,
        results: Mapping[str, Result],
        machines: Sequence[Machine],
    ) -> None:
        graph = experiment.graph
        if not (nodes := [n for n in graph.nodes if self._ran_whole(n.name, results[n.name])]):
            return
        read = {n.name: results[n.name].folder for n in reading_stages(job, experiment).nodes}
        data = ReadData(task_of(job), read)
        try:
            estimates = estimate_stages(job, graph, nodes, data.rows)
            speeds = [
                asdict(Speed(load, max(results[name].seconds, 0.01), folder.name))
                for name, load in loads_of(job, graph, nodes, estimates, data, machines).items()
            ]
            name = f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
            content = {"format": FORMAT, "speeds": speeds}
            SharedFolder(folder.parent / SPEEDS).write_json(name, content)
        except Exception as error:  # No estimator's fault may fail a run that has finished.
            log.warning("This run's speeds aren't kept for later estimates: %r", error)

    def _ran_whole(self, stage: str, result: Result) -> bool:
        first = self.first_steps.get(stage, float("inf"))
        earlier = any(step < first for curve in result.curves.values() for step, _ in curve)
        return not result.cached and not earlier


def _kind(node: Node) -> str:
    """With its module, as two tasks may both have a `score`."""
    function = getattr(node.recipe.function, "func", node.recipe.function)
    return f"{function.__module__}:{node.recipe.name}"


def _settings_digest(node: Node) -> str:
    def describe(item: Any) -> Any:
        if isinstance(item, Settings):
            return item.for_key(item.not_in_key)
        return item if isinstance(item, str | int | float) else None

    inputs = {name: value for name, value in node.inputs.items() if name != "seed"}
    return json_digest(map_inputs(inputs, describe))[:20]
