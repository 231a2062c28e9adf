"""The models that write summaries: each family's stages of training and of decoding."""

from pathlib import Path

from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Part
from flap.pipelines.registry.records import Family, Signal
from flap.store.pretrained import Pretrained
from flap.summaries.job import SummaryJob
from flap.summaries.marked.writing import FOLDER
from flap.summaries.stages import (
    data,
    decoding,
    generator,
    plans,
    scoring,
    selector,
    shared,
    variants,
)

SEEN_SPLITS = ("train", "valid")
"""No stage that learns is given the test split."""


def labels_of(job: SummaryJob, split: str) -> Part:
    """The records that each of a split's summaries states."""
    if job.labels == "tuples":
        return Part("games", f"tuples/{split}.json")
    return Part("labels", f"{split}.json")


def season_of(experiment: Experiment) -> list[Path]:
    return [file for name, file in experiment.data.items() if name.startswith("season/")]


def _seen_games(experiment: Experiment) -> dict[str, Part]:
    return {split: experiment.examples[split] for split in SEEN_SPLITS}


def _add_cross_validation(
    graph: Graph, job: SummaryJob, chooser: Part, games: dict[str, Part], labels: Part
) -> dict[str, Part]:
    predicted = graph.add(
        "cross-validate",
        selector.placed(selector.cross_validate, job.selector),
        model=chooser,
        games=games,
        labels=labels,
        settings=job.selector,
        threshold=job.decode.threshold,
        folds=job.train.folds,
        seed=job.seed,
    )
    return {split: predicted / f"{split}.json" for split in games}


def _training_records(job: SummaryJob, experiment: Experiment) -> dict[str, Part]:
    labels = {split: labels_of(job, split) for split in SEEN_SPLITS}
    if job.train.records == "gold":
        return labels
    chooser, games = experiment.outputs["model/selector"], _seen_games(experiment)
    return _add_cross_validation(experiment.graph, job, chooser, games, labels["train"])


def _train_generator(job: SummaryJob, experiment: Experiment) -> Part:
    graph, games = experiment.graph, _seen_games(experiment)
    labels = _training_records(job, experiment)
    targets = graph.add("targets", data.targets, games=games["train"], target=job.target)
    if job.model.pretrained:
        source = Pretrained(job.model.pretrained, job.model.revision)
        model = graph.add(
            "base",
            generator.pretrained_base,
            source=source,
            target=job.target,
            games=games["train"],
            row_names=job.model.row_names,
            trim=job.model.trim,
            primed=job.model.primed,
        )
    else:
        model = graph.add(
            "base",
            generator.new_base,
            games=games["train"],
            targets=targets,
            settings=job.model,
            target=job.target,
            seed=job.seed,
        )
    if job.pretrain.epochs:
        pretrained = graph.add(
            "pretrain",
            generator.pretrain,
            model=model,
            games=games,
            settings=job.pretrain,
            seed=job.seed,
        )
        scores = graph.add(
            "score-pretrain",
            generator.score_pretraining,
            pretrained=pretrained,
            games=games,
            count=job.pretrain.validation_questions,
        )
        experiment.metrics["valid"].append(scores / "scores.json")
        model = pretrained / "model"
    finetuned = graph.add(
        "finetune",
        generator.finetune,
        model=model,
        games=games,
        labels=labels,
        targets=targets,
        settings=job.train,
        seed=job.seed,
    )
    return finetuned / "model"


def _decode(job: SummaryJob, experiment: Experiment, model: Part, split: str) -> Part:
    graph, inputs = experiment.graph, _decoding_inputs(job, experiment, model, split)
    minimums = sorted(set(job.decode.min_lengths)) if split == "valid" else []
    decoded = decoding.add_decoding(graph, f"decode-{split}", job.decode, minimums, **inputs)
    if minimums:
        by_length = {str(each): decoded[each] / "summaries.txt" for each in minimums}
        lengths = graph.add("lengths", scoring.lengths, games=inputs["games"], texts=by_length)
        experiment.outputs["predictions/valid.lengths.json"] = lengths / "scores.json"
    return _keep_decoded(experiment, split, decoded[job.decode.min_length])


def _train_writer(job: SummaryJob, experiment: Experiment) -> Part:
    planner, writer = plans.add_training(
        experiment.graph, job, _seen_games(experiment), season_of(experiment)
    )
    experiment.outputs["model/planner"] = planner
    return writer


def _write_plans(job: SummaryJob, experiment: Experiment, model: Part, split: str) -> Part:
    graph, outputs, season = experiment.graph, experiment.outputs, season_of(experiment)
    inputs = _decoding_inputs(job, experiment, model, split) | {"planner": outputs["model/planner"]}
    texts = graph.add(
        f"decode-{split}", plans.plan_decode, settings=job.decode, season=season, **inputs
    )
    outputs[f"predictions/{split}.{plans.PLANS}"] = texts / plans.PLANS
    for name, is_wanted in ("unchecked", job.decode.plan.check), ("seasonless", season):
        if not is_wanted:
            continue
        other = outputs[f"predictions/{split}.{name}.txt"] = texts / f"{name}.txt"
        scores = graph.add(
            f"{name}-{split}",
            variants.score_variant,
            games=inputs["games"],
            texts=other,
            name=name,
            season=season if name == "unchecked" else [],
        )
        experiment.metrics[split].append(scores / "scores.json")
    return _keep_decoded(experiment, split, texts)


def _decoding_inputs(
    job: SummaryJob, experiment: Experiment, model: Part, split: str
) -> dict[str, Part]:
    chooser, games = experiment.outputs["model/selector"], experiment.examples[split]
    gold = {"gold": labels_of(job, split)} if job.decode.records == "gold" else {}
    return {"model": model, "selector": chooser, "games": games, **gold}


def _keep_decoded(experiment: Experiment, split: str, decoded: Part) -> Part:
    experiment.outputs[f"predictions/{split}.tokens.txt"] = decoded / "tokens.txt"
    experiment.outputs["model/decode.json"] = decoded / "decode.json"
    return decoded / "summaries.txt"


def _train_shared(job: SummaryJob, experiment: Experiment) -> Part:
    return shared.add_training(job, experiment, _training_records(job, experiment))


def _prepare_endpoint(job: SummaryJob, experiment: Experiment) -> Part:
    labels = _training_records(job, experiment)["train"] if job.endpoint.examples else None
    return shared.add_endpoint(job, experiment, labels)


def _write_shared(job: SummaryJob, experiment: Experiment, model: Part, split: str) -> Part:
    gold = labels_of(job, split) if job.decode.records == "gold" else None
    return _keep_decoded(experiment, split, shared.add_writing(job, experiment, model, split, gold))


_BLEU = Signal("finetune", "valid/bleu")
FAMILIES = (
    Family("text", _train_generator, _decode, _BLEU, folder="generator"),
    Family("cells", _train_generator, _decode, _BLEU, folder="generator"),
    Family("plan", _train_writer, _write_plans, _BLEU, folder="writer"),
    Family("writer", _train_shared, _write_shared, _BLEU, folder=FOLDER),
    Family("endpoint", _prepare_endpoint, _write_shared, folder=FOLDER),
)
