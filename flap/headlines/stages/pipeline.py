"""The headline experiment's stages, top to bottom."""

from functools import partial
from typing import Any

from flap.headlines.job import HeadlineJob, System
from flap.headlines.pages.report import headlines_report
from flap.headlines.scores import BERTSCORE_MODEL, MOVERSCORE_MODEL
from flap.headlines.splits import SPLIT_NAMES, data_files
from flap.headlines.stages import data, inference, models, ranker, scoring
from flap.models.settings import GenerationSettings
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Part
from flap.store import mirror
from flap.store.pretrained import Pretrained

_NO_DATA = (
    "this job needs articles. Give --data a folder with NumHG's or SemEval's files, or one file of"
    " articles and their headlines."
)


def headlines(job: HeadlineJob) -> Experiment:
    graph = Graph()
    path = mirror.fetched(job.data.path) if job.data.path else None
    files = data_files(path, job.subtask) if path else {}
    splits = list(dict.fromkeys(job.splits))
    marked = job.model.marked_candidates if job.scored_systems != ["ranker"] else 0

    source = graph.add(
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
    articles = {split: source / f"{split}.json" for split in SPLIT_NAMES}
    # No stage that learns is given valid or test.
    seen = {split: articles[split] for split in ("train", "mine")}
    outputs: dict[str, Part] = {}

    candidates: dict[str, Part] = {}
    out_of_fold = None
    if "ranker" in job.systems or marked or job.generation.fallback:
        whole = source / data.WHOLE_TRAIN
        features = graph.add("features", ranker.features, articles=whole, seed=job.seed)
        boosting = {"features": features, "settings": job.ranker, "seed": job.seed}
        outputs["model/ranker"] = trees = graph.add("ranker", ranker.ranker, **boosting)
        for split in splits:
            ranked = graph.add(f"rank-{split}", ranker.rank, model=trees, articles=articles[split])
            candidates[split] = ranked / ranker.CANDIDATES
        if marked and job.kept_system != "ranker":
            out_of_fold = graph.add(
                "rank-train", ranker.rank_training, whole=whole, articles=seen, **boosting
            )

    writers = _add_training(graph, job, seen, out_of_fold)
    if job.kept_system != "ranker":
        folder = inference.BART if job.kept_system == "bart" else inference.ADAPTER
        outputs[f"model/{folder}"] = writers[job.kept_system]["model"]
    outputs[f"model/{inference.FILE}"] = inference.add_stage(graph, job, marked)

    metrics: dict[str, list[Part]] = {}
    for split in splits:
        scores = {
            system: _add_scoring(
                graph,
                job,
                system,
                split,
                writers.get(system),
                articles[split],
                candidates.get(split),
            )
            for system in job.scored_systems
        }
        kept = scores[job.kept_system]
        metrics[split] = [kept / "scores.json", *(each / "alone.json" for each in scores.values())]
        outputs[f"predictions/{split}.txt"] = kept / "predictions.txt"
        outputs[f"predictions/{split}.articles.json"] = articles[split]
        if job.subtask == "headline":
            outputs[f"predictions/{split}.references"] = kept / scoring.REFERENCES
        for system, part in scores.items():
            for suffix in ("txt", "jsonl"):
                outputs[f"predictions/{split}.{system}.{suffix}"] = part / f"predictions.{suffix}"

    return Experiment(
        graph,
        {file.name: file for paths in files.values() for file in paths},
        outputs,
        metrics,
        partial(headlines_report, job),
        missing=None if files else _NO_DATA,
    )


def _add_training(
    graph: Graph, job: HeadlineJob, articles: dict[str, Part], candidates: Part | None
) -> dict[str, dict[str, Any]]:
    """For each language model, the inputs that tell `models.predict` how to load it."""
    writers: dict[str, dict[str, Any]] = {}
    if {"base", "sft", "dpo"} & set(job.systems):
        causal = _add_check(graph, "check-model", job.model, encoder=False)
        writers["base"] = {"model": causal, "untuned": job.model}
    if job.kept_system == "ranker":
        return writers
    examples = _add_examples(graph, job, articles, candidates)
    if "bart" in job.systems:
        source = _add_check(graph, "check-bart", job.bart, encoder=True)
        bart = graph.add(
            "bart", models.bart, source=source, examples=examples, settings=job.bart, seed=job.seed
        )
        writers["bart"] = {"model": bart / "model", "bart_length": job.bart.max_length}
    if {"sft", "dpo"} & set(job.systems):
        sft = graph.add(
            "sft",
            models.sft,
            source=causal,
            examples=examples / "train.json",
            subtask=job.subtask,
            model=job.model,
            lora=job.lora,
            settings=job.sft,
            seed=job.seed,
        )
        writers["sft"] = {"model": sft}
    if "dpo" in job.systems:
        mistakes = graph.add(
            "mistakes",
            models.mistakes,
            adapter=sft,
            articles=articles["mine"],
            examples=examples / "mine.json",
            subtask=job.subtask,
            max_new_tokens=job.generation.max_new_tokens,
        )
        pairs = mistakes / models.PAIRS
        dpo = graph.add(
            "dpo", models.dpo, adapter=sft, pairs=pairs, settings=job.dpo, seed=job.seed
        )
        writers["dpo"] = {"model": dpo}
    return writers


def _add_examples(
    graph: Graph, job: HeadlineJob, articles: dict[str, Part], candidates: Part | None
) -> Part:
    rationales = None
    if job.subtask == "fill":
        rationales = graph.add(
            "rationales", data.rationales, articles=articles, settings=job.teacher
        )
    return graph.add(
        "examples",
        data.examples,
        articles=articles,
        rationales=rationales,
        candidates=candidates,
        marked=job.model.marked_candidates,
    )


def _add_check(graph: Graph, stage: str, model: models.Named, encoder: bool) -> Pretrained:
    source = Pretrained(model.name, model.revision)
    wanted = {"name": model.name, "max_length": model.max_length, "encoder": encoder}
    graph.add(stage, models.check, source=source, **wanted)
    return source


def _add_scoring(
    graph: Graph,
    job: HeadlineJob,
    system: System,
    split: str,
    writer: dict[str, Any] | None,
    articles: Part,
    candidates: Part | None,
) -> Part:
    completions = None
    if writer:
        # The calculator and the fallback act on finished text, so changing them decodes nothing.
        search = job.generation.model_dump(include={"candidates", "max_new_tokens"})
        predicted = graph.add(
            f"predict-{system}-{split}",
            models.predict,
            articles=articles,
            candidates=candidates if job.model.marked_candidates else None,
            marked=job.model.marked_candidates,
            subtask=job.subtask,
            settings=GenerationSettings(**search),
            **writer,
        )
        completions = predicted / models.COMPLETIONS
    encoders = {BERTSCORE_MODEL: job.scores.bertscore, MOVERSCORE_MODEL: job.scores.moverscore}
    return graph.add(
        f"score-{system}-{split}",
        scoring.score,
        system=system,
        subtask=job.subtask,
        articles=articles,
        completions=completions,
        candidates=candidates if job.generation.fallback or not writer else None,
        generation=job.generation if writer else None,
        settings=job.scores,
        encoders=[Pretrained(name) for name, wanted in encoders.items() if wanted],
    )
