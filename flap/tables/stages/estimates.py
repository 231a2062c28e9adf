"""Samples of a job's tables, for the shared writer's estimates."""

from flap.errors import InputError
from flap.models.writer.sources import Example
from flap.pipelines.estimates.examples import refuse_unread, sample_of
from flap.pipelines.estimates.training import Planned
from flap.pipelines.graph import Part
from flap.tables.questions import ask
from flap.tables.selector.features import features_of
from flap.tables.sources import source_of
from flap.tables.stages import data, examples
from flap.tables.table import Table
from flap.writers.estimates import Sample, Sampling, estimators_for

_SAMPLED = 120


def _texts(stage: Planned) -> Sample:
    count, tables, origin = _training_tables(stage)
    shown = stage.inputs_of(examples.examples)["shown"]
    made = [
        Example(source_of(t, dict.fromkeys(features_of(t).cells, 0.0), (), shown), t.summary)
        for t in tables
    ]
    return Sample(count, made, origin)


def _questions(stage: Planned) -> Sample:
    _, tables, origin = _training_tables(stage)
    wanted = stage.inputs_of(examples.questions)
    asked = ask(tables, _SAMPLED, wanted["cells"], 0)
    return Sample(wanted["count"], [example for _, example in asked], origin)


def _training_tables(stage: Planned) -> tuple[int, list[Table], str]:
    """Their number, a sample of them, and where they are from."""
    inputs = stage.inputs_of(data.tables)
    if not inputs["files"]:
        raise InputError("there is no --data, so its size isn't known")
    part = "train" if "train" in inputs["files"] else data.WHOLE
    files = list(inputs["files"][part].values())
    refuse_unread(files[0])
    tables = data.read_with_texts(files)
    if part == data.WHOLE:
        tables = data.dealt(tables, inputs["seed"] or 0)["train"]
    tables = tables[: inputs["limits"]["train"]]
    origin = files[0] if len(files) == 1 else files[0].parent
    return len(tables), sample_of(tables, _SAMPLED), str(origin)


def _rows(stage: Planned, split: str) -> int:
    """Where the data hasn't been read, only its limit is known."""
    limit = stage.inputs_of(data.tables)["limits"][split]
    return stage.rows(Part("tables", f"{split}.jsonl")) or limit or 0


def _basis(stage: Planned) -> object:
    recipes = data.tables, examples.examples, examples.questions
    return [node.inputs for node in stage.ancestry.nodes if node.recipe in recipes]


ESTIMATORS = estimators_for(Sampling(_texts, _questions, _rows, _basis))
