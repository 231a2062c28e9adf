"""What writes about tables: each family's stages of training and of decoding."""

from flap.models.writer.settings import WriterSearch
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part
from flap.pipelines.registry.records import Family, Signal
from flap.tables.job import TableJob
from flap.tables.stages import examples
from flap.tables.stages.selector import LABELS
from flap.tables.writing import SETTINGS
from flap.writers import asking, decoding, training
from flap.writers.preferring import add_dpo
from flap.writers.suiting import add_check

SEEN_SPLITS = ("train", "valid")
"""No stage that learns is given the test split."""


def _add_examples(job: TableJob, experiment: Experiment, split: str) -> Part:
    made = experiment.graph.add(
        f"examples-{split}",
        examples.examples,
        selector=experiment.outputs["model/selector"],
        tables=experiment.examples[split],
        labels=Part(f"labels-{split}", LABELS),
        shown=job.input,
        backed_only=job.train.backed_only and split == "train",
    )
    return made / examples.EXAMPLES


def _add_pretraining(job: TableJob, experiment: Experiment, model: Part) -> Part:
    graph, settings = experiment.graph, job.pretrain
    asked = graph.add(
        "questions",
        examples.questions,
        tables={split: experiment.examples[split] for split in SEEN_SPLITS},
        count=settings.questions,
        held_out=settings.validation_examples,
        cells=settings.cells,
        seed=job.seed,
    )
    return training.add_pretraining(experiment, model, asked, settings, job.seed)


def _train(job: TableJob, experiment: Experiment) -> Part:
    graph = experiment.graph
    is_run = {"pretrain": job.pretrain.questions, "train": True, "dpo": job.dpo.examples}
    trainings = {group: getattr(job, group) for group, is_on in is_run.items() if is_on}
    add_check(graph, job.model, job.adapting, trainings, job.decode, job.resources)
    files = {split: _add_examples(job, experiment, split) for split in SEEN_SPLITS}
    model = training.add_base(graph, job.model, job.adapting, files["train"], job.seed)
    if job.pretrain.questions:
        model = _add_pretraining(job, experiment, model)
    inputs = {"settings": job.train, "seed": job.seed, **files}
    model = graph.add("finetune", training.finetune, model=model, **inputs) / "model"
    if job.dpo.examples:
        data = examples.pairs, experiment.examples["train"]
        model = add_dpo(graph, model, files["train"], *data, job.dpo, job.decode, job.seed)
    _keep_settings(job, experiment)
    return model


def _keep_settings(job: TableJob, experiment: Experiment) -> None:
    stored = experiment.graph.add("settings", examples.settings, shown=job.input, decode=job.decode)
    experiment.outputs[f"model/{SETTINGS}"] = stored / SETTINGS


def _add_sources(job: TableJob, experiment: Experiment, split: str) -> Part:
    made = experiment.graph.add(
        f"sources-{split}",
        examples.sources,
        selector=experiment.outputs["model/selector"],
        tables=experiment.examples[split],
        shown=job.input,
        threshold=job.decode.threshold,
    )
    return made / examples.EXAMPLES


def _add_texts(experiment: Experiment, split: str, decoded: Part) -> Part:
    inputs = {"tables": experiment.examples[split], "candidates": decoded / decoding.CANDIDATES}
    texts = experiment.graph.add(f"texts-{split}", examples.texts, **inputs)
    experiment.outputs[f"predictions/{split}.{examples.VERIFIED}"] = texts / examples.VERIFIED
    return texts / examples.TEXTS


def _write(job: TableJob, experiment: Experiment, model: Part, split: str) -> Part:
    search = WriterSearch(**job.decode.model_dump(exclude={"threshold"}))
    inputs = {"examples": _add_sources(job, experiment, split), "settings": search}
    decoded = experiment.graph.add(f"decode-{split}", decoding.decode, model=model, **inputs)
    return _add_texts(experiment, split, decoded)


def _prepare_endpoint(job: TableJob, experiment: Experiment) -> Part:
    shots = _add_examples(job, experiment, "train") if job.endpoint.examples else None
    _keep_settings(job, experiment)
    return asking.add_endpoint(experiment.graph, job.endpoint, job.prompt, shots)


def _ask(job: TableJob, experiment: Experiment, model: Part, split: str) -> Part:
    inputs = model, job.endpoint, job.prompt, _add_sources(job, experiment, split)
    asked = asking.add_asking(experiment.graph, f"ask-{split}", *inputs)
    return _add_texts(experiment, split, asked)


FAMILIES = (
    Family("model", _train, _write, Signal("finetune", "valid/bleu"), folder="writer"),
    Family("endpoint", _prepare_endpoint, _ask, folder="writer"),
)
