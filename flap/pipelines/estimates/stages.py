"""An estimate for each training stage in a job's graph."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.estimates.examples import Examples
from flap.pipelines.estimates.training import Decoding, Estimate, Planned
from flap.pipelines.graph import Graph, Node, Part, ancestry
from flap.pipelines.registry.lookup import task_of
from flap.runtime.placement import Machine, place


def estimate(job: Job) -> list[Estimate]:
    """It needs no Ray or torch, and downloads nothing. Bad data is a reason, not an error."""
    graph = experiment_of(job).graph
    found = estimate_stages(job, graph, graph.nodes, lambda examples: None)
    # The work depends on the splits' sizes, for which a forecast reads them all.
    return [replace(each, work=None) for each in found if each.trains]


def estimate_stages(
    job: Job,
    graph: Graph,
    nodes: Sequence[Node],
    rows: Callable[[Part], int | None],
    read: dict[str, Examples] | None = None,
) -> list[Estimate]:
    """Of those of `nodes` that the task has an estimator for. Jobs may share what is `read`."""
    # Any machine that is large enough gives the same number of workers.
    workers = place("accelerators", job.resources, [Machine(2**16, 2**16)]).workers
    estimators = {recipe.function: each for recipe, each in task_of(job).estimators.items()}
    read = {} if read is None else read
    estimates = []
    for node in nodes:
        if method := estimators.get(node.recipe.function):
            found = Estimate(node.name, workers, job.resources.gpus > 0)
            stage = Planned(node, ancestry(graph, [node.name]), job.resources, workers, read, rows)
            try:
                estimates.append(method(stage, found))
            except (InputError, OSError) as error:
                trains = not isinstance(method, Decoding)
                estimates.append(replace(found, unknown=(str(error),), trains=trains))
    return estimates
