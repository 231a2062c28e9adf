"""The NP_PROBLEM paper's systems, as variants of one headlines job."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from flap.headlines.job import System
from flap.headlines.paper import tables as np_tables
from flap.headlines.paper.job import NpPaperJob
from flap.headlines.scores import SCORER_VERSION, aggregate, signature
from flap.headlines.settings import HeadlineScoreSettings
from flap.headlines.stages.counts import count_predictions, encode_on_workers, placed
from flap.headlines.stages.families import NAMES
from flap.headlines.stages.pipeline import headlines
from flap.models.settings import GenerationSettings, Subtask, TeacherSettings
from flap.pipelines.counts import COUNTS, write_counts
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Node, Part, recipe
from flap.pipelines.paper_content import with_content
from flap.pipelines.variants import Variant, add_once, varied
from flap.runtime.stage import Stage
from flap.store.files import write_json

_SUBTASKS: tuple[Subtask, ...] = ("headline", "fill")
_ADDITIONS = {
    "calculator": "calculator",
    "candidates": "preference",
    "fallback": "fallback",
    "proofread": "filler",
}


def subtask_job(job: NpPaperJob, subtask: Subtask) -> NpPaperJob:
    """The job without the systems and settings of the other subtask."""
    absent = ["bart"] if subtask == "fill" else ["ranker", "filler"]
    changes: dict[str, Any] = {"subtask": subtask}
    changes["systems"] = [system for system in job.systems if system not in absent]
    if subtask == "fill":
        changes |= {"scores": HeadlineScoreSettings(), "generation.proofread": False}
        return varied(job, changes)
    changes |= {"teacher": TeacherSettings(), "model.marked_candidates": 0}
    return varied(job, {**changes, "generation.calculator": False, "generation.fallback": False})


def np_paper(job: NpPaperJob) -> Experiment:
    graph = Graph()
    files: dict[str, Path] = {}
    outputs: dict[str, Part] = {}
    counts: dict[str, dict[str, dict[str, list[Part]]]] = {}
    trained: dict[str, dict[str, Part]] = {}
    for subtask in _SUBTASKS:
        own = subtask_job(job, subtask)
        rows = _rows(graph, own)
        counts[subtask] = {
            split: {
                name: [_add_counts(variant, own, system, split) for variant in variants]
                for name, (system, variants) in rows.items()
            }
            for split in job.splits
        }
        _, [plain, *_] = rows[NAMES["sft"]]
        trained[subtask] = {s: plain / s for s in ("sft", "bart", "dpo") if s in own.systems}
        for split, system in product(job.splits, own.scored_systems):
            scored = plain / f"score-{system}-{split}"
            outputs[f"predictions/{subtask}/{split}.{system}.txt"] = scored / "predictions.txt"
        last, (_, [fullest, *_]) = rows.popitem()
        whole = fullest.whole()
        files |= whole.data
        if subtask == job.subtask:
            metrics = {
                split: [*parts, counts[subtask][split][last][0] / "scores.json"]
                for split, parts in whole.metrics.items()
            }
            kept = replace(whole, metrics=metrics)

    notes = np_tables.model_notes(job)
    tables = graph.add("tables", np_tables.tables, notes=notes, counts=counts, trained=trained)
    return with_content(replace(kept, data=files, outputs={**kept.outputs, **outputs}), tables)


def _rows(graph: Graph, job: NpPaperJob) -> dict[str, tuple[System, list[Variant]]]:
    """Each system as in the paper, then the last one with any of our additions."""
    # BERTScore and MoverScore are slow, so only the counts have them.
    job = varied(job, {"scores": HeadlineScoreSettings()})
    articles = Variant(graph, job.subtask, headlines(job)) / "articles"
    plain = GenerationSettings(max_new_tokens=job.generation.max_new_tokens)
    alone = _seeded(graph, varied(job, {"generation": plain}), job.subtask, articles)
    rows = {NAMES[system]: (system, alone) for system in job.scored_systems}
    additions = [
        n for k, n in _ADDITIONS.items() if getattr(job.generation, k) != getattr(plain, k)
    ]
    if additions:
        added = _seeded(graph, job, f"{job.subtask}.additions", articles)
        rows[" + ".join([NAMES[job.kept_system], *additions])] = job.kept_system, added
    return rows


def _seeded(graph: Graph, job: NpPaperJob, name: str, articles: Part) -> list[Variant]:
    """Once for each seed. All read the same articles, which `seed` samples and splits."""
    return [
        Variant(
            graph,
            f"seed{seed}.{name}" if number else name,
            headlines(varied(job, {"seed": seed})),
            {"articles": articles},
        )
        for number, seed in enumerate(job.seeds or [job.seed])
    ]


def _add_counts(variant: Variant, job: NpPaperJob, system: System, split: str) -> Part:
    inputs = {
        "subtask": job.subtask,
        "articles": variant / "articles" / f"{split}.json",
        "predictions": variant / f"score-{system}-{split}" / "predictions.txt",
        "settings": job.scores,
        "encoders": job.scores.encoders,
    }
    name = f"{variant.name}.count-{system}-{split}"
    return add_once(variant.graph, Node(name, placed(count, job.scores), inputs))


@recipe(name="count", version=(1, SCORER_VERSION))
def count(
    stage: Stage,
    subtask: Subtask,
    articles: Path,
    predictions: Path,
    settings: HeadlineScoreSettings,
    encoders: list[Path],
) -> None:
    """`encoders` is only for the key."""
    counts = count_predictions(subtask, articles, predictions, settings, encode_on_workers(stage))
    write_counts(stage.out / COUNTS, counts.basis, counts.rows, counts.columns)
    found = aggregate([dict(zip(counts.columns, counts.rows.sum(axis=0).tolist(), strict=True))])
    signed = {"signature": signature(settings)} if subtask == "headline" else {}
    write_json(stage.out / "scores.json", found | signed)
