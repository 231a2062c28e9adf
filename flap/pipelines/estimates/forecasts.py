"""All that a dry run finds out: whether a job can run, and what it will take."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from flap.config.settings import Job
from flap.pipelines.catalog import experiment_of
from flap.pipelines.estimates.examples import Examples
from flap.pipelines.estimates.hours import Hours, hours_of
from flap.pipelines.estimates.inputs import check_inputs
from flap.pipelines.estimates.reading import ReadData, data_read
from flap.pipelines.estimates.speeds import Speed, loads_of, read_speeds
from flap.pipelines.estimates.stages import estimate_stages
from flap.pipelines.estimates.training import Estimate
from flap.pipelines.graph import Graph


@dataclass(frozen=True)
class Forecast:
    estimates: Sequence[Estimate]
    """Steps, memory and disk for each training stage that is to run."""
    time: Hours
    remarks: Sequence[str]
    """What couldn't be checked."""


@dataclass(frozen=True)
class Forecaster:
    """For jobs that have the same data, as a sweep's trials do."""

    data: ReadData
    speeds: Sequence[Speed]
    read: dict[str, Examples] = field(default_factory=dict)

    def of(self, job: Job, graph: Graph, stages: Collection[str]) -> Forecast:
        nodes = [node for node in graph.nodes if node.name in stages]
        remarks = check_inputs(self.data.task, nodes)
        estimates = estimate_stages(job, graph, nodes, self.data.rows, self.read)
        time = hours_of(loads_of(job, graph, nodes, estimates, self.data), self.speeds)
        return Forecast([each for each in estimates if each.trains], time, remarks)


@contextmanager
def forecasting(job: Job, storage: Path) -> Iterator[Forecaster]:
    """It and its forecasts raise `InputError` for data or a model that can't be used."""
    with data_read(job, experiment_of(job), storage) as data:
        yield Forecaster(data, read_speeds(storage))
