"""An estimate for each training stage in a job's graph."""

from dataclasses import replace

from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.estimates.examples import Examples
from flap.pipelines.estimates.training import Estimate, Planned
from flap.pipelines.graph import ancestry
from flap.pipelines.registry.lookup import task_of
from flap.runtime.placement import Machine, place


def estimate(job: Job) -> list[Estimate]:
    """It needs no Ray or torch, and downloads nothing. Bad data is a reason, not an error."""
    graph = experiment_of(job).graph
    # Any machine that is large enough gives the same number of workers.
    workers = place("accelerators", job.resources, [Machine(2**16, 2**16)]).workers
    estimators = {recipe.function: each for recipe, each in task_of(job).estimators.items()}
    read: dict[str, Examples] = {}
    estimates = []
    for node in graph.nodes:
        if method := estimators.get(node.recipe.function):
            found = Estimate(node.name, workers, job.resources.gpus > 0)
            stage = Planned(node, ancestry(graph, [node.name]), job.resources, workers, read)
            try:
                estimates.append(method(stage, found))
            except (InputError, OSError) as error:
                estimates.append(replace(found, unknown=(str(error),)))
    return estimates
