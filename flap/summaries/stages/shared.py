"""The shared writer's part of a graph on games."""

import math
from collections.abc import Mapping

from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part
from flap.summaries.job import SummaryJob
from flap.summaries.marked.settings import (
    adapting_of,
    kept_decoding,
    search_of,
    shown_of,
    trainings_of,
)
from flap.summaries.marked.writing import SHOWN
from flap.summaries.stages import marked
from flap.writers import asking, decoding, training
from flap.writers.preferring import add_dpo
from flap.writers.suiting import add_check


def add_training(job: SummaryJob, experiment: Experiment, labels: Mapping[str, Part]) -> Part:
    """`labels` are the selected records of `train` and `valid`."""
    graph, trainings, search = experiment.graph, trainings_of(job), search_of(job.decode)
    adapting = adapting_of(job)
    add_check(graph, job.model, adapting, trainings, search, job.resources, experiment.notices)
    files = {split: _add_examples(job, experiment, split, own) for split, own in labels.items()}
    model = training.add_base(graph, job.model, adapting, files["train"], job.seed)
    if "pretrain" in trainings:
        settings = job.pretrain
        # Here no questions share an encoding, so a game is read as often as BART would read it.
        readings = math.ceil(settings.questions_per_table / settings.questions_per_encoding)
        asked = graph.add(
            "questions",
            marked.questions,
            games={split: experiment.examples[split] for split in labels},
            a_game=settings.epochs * readings,
            of_each_type=settings.validation_questions,
            cells=job.writer.question_cells,
            seed=job.seed,
        )
        model = training.add_pretraining(experiment, model, asked, trainings["pretrain"], job.seed)
    inputs = {"settings": trainings["train"], "seed": job.seed, **files}
    model = graph.add("finetune", training.finetune, model=model, **inputs) / "model"
    if "dpo" in trainings:
        data = marked.pairs, experiment.examples["train"]
        model = add_dpo(graph, model, files["train"], *data, job.dpo, search, job.seed)
    return model


def add_endpoint(job: SummaryJob, experiment: Experiment, labels: Part | None) -> Part:
    shots = _add_examples(job, experiment, "train", labels) if labels else None
    return asking.add_endpoint(experiment.graph, job.endpoint, job.prompt, shots)


def add_writing(
    job: SummaryJob, experiment: Experiment, model: Part, split: str, gold: Part | None
) -> Part:
    graph, shown = experiment.graph, shown_of(job)
    made = graph.add(
        f"sources-{split}",
        marked.sources,
        selector=experiment.outputs["model/selector"],
        games=experiment.examples[split],
        gold=gold,
        threshold=job.decode.threshold,
        shown=shown,
    )
    sources = made / marked.EXAMPLES
    if job.target == "endpoint":
        found = asking.add_asking(graph, f"ask-{split}", model, job.endpoint, job.prompt, sources)
    else:
        inputs = {"examples": sources, "settings": search_of(job.decode)}
        found = graph.add(f"decode-{split}", decoding.decode, model=model, **inputs)
    kept = {"settings": kept_decoding(job.decode), "shown": shown}
    texts = graph.add(
        f"texts-{split}", marked.texts, candidates=found / decoding.CANDIDATES, **kept
    )
    experiment.outputs[f"model/{SHOWN}"] = texts / SHOWN
    return texts


def _add_examples(job: SummaryJob, experiment: Experiment, split: str, labels: Part) -> Part:
    made = experiment.graph.add(
        f"examples-{split}",
        marked.examples,
        selector=experiment.outputs["model/selector"],
        games=experiment.examples[split],
        labels=labels,
        shown=shown_of(job),
    )
    return made / marked.EXAMPLES
