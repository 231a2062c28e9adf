"""FLAP's stages for any table, top to bottom."""

from dataclasses import replace
from functools import partial

from flap.pipelines.counts import COUNTS
from flap.pipelines.experiment import Experiment
from flap.pipelines.registry.lookup import family_named, predict_with, train_family
from flap.tables.job import TableJob
from flap.tables.metrics import CELL_COUNTS
from flap.tables.pages.report import tables_report
from flap.tables.stages import selector
from flap.tables.stages.data import add_tables
from flap.tables.stages.examples import VERIFIED
from flap.tables.stages.families import SEEN_SPLITS
from flap.tables.stages.scoring import add_scoring

SCORED_SPLITS = ("valid", "test")
_NO_DATA = (
    "this job needs tables with texts. Give --data a folder with train, valid and test, or one"
    " file or folder to split, or make one with `flap data simulate DIR --kind earnings`."
)


def tables(job: TableJob) -> Experiment:
    experiment = Experiment(report=partial(tables_report, job))
    add_tables(job, experiment)
    _add_selector(job, experiment)
    if job.until == "texts":
        family, outputs = family_named(job, job.system), experiment.outputs
        if model := train_family(family, job, experiment):
            outputs[f"model/{family.folder or family.name}"] = model
        for split in SCORED_SPLITS:
            texts = predict_with(family, job, experiment, model, split)
            # A plug-in's family has one text a table, which the checker has not seen.
            add_scoring(
                experiment, split, texts, outputs.get(f"predictions/{split}.{VERIFIED}", texts)
            )
    return replace(experiment, missing=None if job.data.path else _NO_DATA)


def _add_selector(job: TableJob, experiment: Experiment) -> None:
    graph, splits, outputs = experiment.graph, experiment.examples, experiment.outputs
    labels = {
        split: graph.add(f"labels-{split}", selector.labels, tables=file) / selector.LABELS
        for split, file in splits.items()
    }
    model = outputs["model/selector"] = graph.add(
        "selector",
        selector.selector,
        tables={split: splits[split] for split in SEEN_SPLITS},
        labels={split: labels[split] for split in SEEN_SPLITS},
        settings=job.selector,
        seed=job.seed,
    )
    for split in SCORED_SPLITS:
        selection = graph.add(
            f"select-{split}",
            selector.select,
            model=model,
            tables=splits[split],
            labels=labels[split],
            threshold=job.decode.threshold,
        )
        outputs[f"predictions/{split}.{selector.CELLS}"] = selection / selector.CELLS
        outputs[f"predictions/{split}.{CELL_COUNTS}"] = selection / COUNTS
        experiment.metrics[split] = [selection / "scores.json"]
