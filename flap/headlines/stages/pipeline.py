"""The headline experiment's stages, top to bottom."""

from dataclasses import replace
from functools import partial
from typing import Any

from flap.errors import InputError
from flap.headlines.job import HeadlineJob
from flap.headlines.pages.report import headlines_report
from flap.headlines.splits import SPLIT_NAMES, data_files
from flap.headlines.stages import data, inference, models, proofreading, ranker, scoring
from flap.headlines.stages.counts import placed
from flap.headlines.stages.families import marked_candidates, rank, train_filler, train_ranker
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part
from flap.pipelines.readers import add_reading
from flap.pipelines.registry.lookup import family_named, predict_with, train_family
from flap.store.locations import fetched

_NO_DATA = (
    "this job needs articles. Give --data a folder with NumHG's or SemEval's files, or one file of"
    " articles and their headlines."
)


def headlines(job: HeadlineJob) -> Experiment:
    experiment = Experiment(report=partial(headlines_report, job))
    outputs = experiment.outputs
    _add_articles(job, experiment)

    marked = marked_candidates(job)
    if marked or job.generation.fallback:
        train_ranker(job, experiment)
    families = {system: family_named(job, system) for system in job.scored_systems}
    trained = {system: train_family(each, job, experiment) for system, each in families.items()}
    if model := trained[job.kept_system]:
        outputs[f"model/{families[job.kept_system].folder or job.kept_system}"] = model
    outputs[f"model/{inference.FILE}"] = inference.add_stage(experiment.graph, job, marked)

    for split in dict.fromkeys(job.splits):
        scores = {}
        for system, family in families.items():
            predicted = predict_with(family, job, experiment, trained[system], split)
            scores[system] = part = _add_scoring(job, experiment, system, split, predicted)
            for suffix in ("txt", "jsonl"):
                outputs[f"predictions/{split}.{system}.{suffix}"] = part / f"predictions.{suffix}"
        kept = scores[job.kept_system]
        alone = [each / "alone.json" for each in scores.values()]
        experiment.metrics[split] = [kept / "scores.json", *alone]
        experiment.predictions[split] = outputs[f"predictions/{split}.txt"] = (
            kept / "predictions.txt"
        )
        outputs[f"predictions/{split}.articles.json"] = experiment.examples[split]
        if job.subtask == "headline":
            outputs[f"predictions/{split}.references"] = kept / scoring.REFERENCES
    return replace(experiment, missing=None if experiment.data else _NO_DATA)


def _add_articles(job: HeadlineJob, experiment: Experiment) -> None:
    path = fetched(job.data.path) if job.data.path else None
    converted = add_reading(job, experiment, path, "train")
    files: dict[str, Any] = {split: [part] for split, part in converted.items()}
    if path and not converted:
        files = data_files(path, job.subtask)
        experiment.data.update({file.name: file for paths in files.values() for file in paths})
    if files and job.data.extra:
        if not (extra := fetched(job.data.extra)).is_file():
            raise InputError(f"data.extra: {job.data.extra} is not a file")
        files["extra"] = [experiment.data.setdefault(f"extra/{extra.name}", extra)]
    source = experiment.graph.add(
        "articles",
        data.articles,
        files=files,
        columns=job.data.columns,
        subtask=job.subtask,
        mine_share=job.data.mine_share,
        drop_shared=job.data.drop_shared,
        limit=job.data.limit,
        seed=job.seed,
    )
    experiment.examples.update({split: source / f"{split}.json" for split in SPLIT_NAMES})


def _add_scoring(
    job: HeadlineJob, experiment: Experiment, system: str, split: str, predicted: Part
) -> Part:
    """Our systems give more than lines: a language model its beams, and the ranker its list."""
    given: dict[str, Any] = dict.fromkeys(["completions", "candidates", "generation"])
    if predicted.path == models.COMPLETIONS:
        given |= {"completions": predicted, "generation": job.generation}
        if job.generation.fallback:
            given["candidates"] = rank(job, experiment, train_ranker(job, experiment), split)
        if job.generation.proofread:
            given["proofread"] = _add_proofreading(job, experiment, system, split, predicted)
    else:
        given["candidates" if predicted.path == ranker.CANDIDATES else "texts"] = predicted
    score = scoring.score if job.subtask == "fill" else scoring.with_checker(job.generation)
    return experiment.graph.add(
        f"score-{system}-{split}",
        placed(score, job.scores),
        system=system,
        subtask=job.subtask,
        articles=experiment.examples[split],
        settings=job.scores,
        encoders=job.scores.encoders,
        **given,
    )


def _add_proofreading(
    job: HeadlineJob, experiment: Experiment, system: str, split: str, completions: Part
) -> Part:
    read = experiment.graph.add(
        f"proofread-{system}-{split}",
        proofreading.proofread,
        filler=train_filler(job, experiment),
        articles=experiment.examples[split],
        completions=completions,
        settings=job.generation,
    )
    return read / proofreading.PROOFREAD
