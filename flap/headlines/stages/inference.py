"""The stage that writes down how to predict with a run's `model/`."""

from flap.headlines.job import HeadlineJob
from flap.headlines.kept import FILE, Kept
from flap.pipelines.graph import Graph, Part, recipe
from flap.runtime.stage import Stage
from flap.store.files import write_json


@recipe(name="describe", version=1)
def describe(stage: Stage, kept: Kept) -> None:
    write_json(
        stage.out / FILE,
        kept.model_dump(mode="json", exclude={"prompt"} if kept.prompt is None else None),
    )


def add_stage(graph: Graph, job: HeadlineJob, marked: int) -> Part:
    kept = Kept(
        subtask=job.subtask,
        system=job.kept_system,
        marked_candidates=marked,
        bart_length=job.bart.max_length,
        generation=job.generation,
        prompt=job.model.prompt,
    )
    return graph.add("describe", describe, kept=kept) / FILE
