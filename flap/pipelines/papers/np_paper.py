"""The NP_PROBLEM paper's systems, as variants of one headlines job."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.config.headline_job import System
from flap.config.headlines import GenerationSettings, HeadlineScoreSettings, Task, TeacherSettings
from flap.config.papers import NpPaperJob
from flap.headlines.scores import SCORER_VERSION
from flap.pipelines.counts import COUNTS, write_counts
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Node, Part, recipe
from flap.pipelines.headlines.pipeline import headlines
from flap.pipelines.headlines.report import NAMES
from flap.pipelines.papers import np_tables
from flap.pipelines.papers.content import with_content
from flap.pipelines.papers.headline_counts import count_predictions
from flap.pipelines.papers.variants import Variant, add_once, varied
from flap.runtime.stage import Stage

_SUBTASKS: tuple[Task, ...] = ("headline", "fill")
_ADDITIONS = {"calculator": "calculator", "candidates": "preference", "fallback": "fallback"}


def subtask_job(job: NpPaperJob, subtask: Task) -> NpPaperJob:
    """The job without the systems and settings of the other subtask."""
    absent = "bart" if subtask == "fill" else "ranker"
    changes: dict[str, Any] = {"subtask": subtask}
    changes["systems"] = [system for system in job.systems if system != absent]
    if subtask == "fill":
        return varied(job, {**changes, "scores": HeadlineScoreSettings()})
    changes |= {"teacher": TeacherSettings(), "model.marked_candidates": 0}
    return varied(job, {**changes, "generation.calculator": False, "generation.fallback": False})


def np_paper(job: NpPaperJob) -> Experiment:
    graph = Graph()
    jobs = {subtask: subtask_job(job, subtask) for subtask in _SUBTASKS}
    articles = {
        subtask: Variant(graph, subtask, headlines(each)) / "articles"
        for subtask, each in jobs.items()
    }
    kept = _seeded(graph, jobs[job.subtask], job.subtask, articles[job.subtask])[0]
    experiment = kept.whole()
    files, outputs = dict(experiment.data), dict(experiment.outputs)
    counts: dict[str, dict[str, dict[str, list[Part]]]] = {}
    trained: dict[str, dict[str, Part]] = {}

    for subtask, own in jobs.items():
        plain = GenerationSettings(max_new_tokens=own.generation.max_new_tokens)
        additions = [
            name
            for key, name in _ADDITIONS.items()
            if getattr(own.generation, key) != getattr(plain, key)
        ]
        # The counts bring their own BERTScore and MoverScore.
        unscored = varied(own, {"scores": HeadlineScoreSettings()})
        without = varied(unscored, {"generation": plain})
        alone = _seeded(
            graph, without, f"{subtask}.plain" if additions else subtask, articles[subtask]
        )
        rows: dict[str, tuple[System, list[Variant]]] = {
            NAMES[system]: (system, alone) for system in own.scored_systems
        }
        if additions:
            name = " + ".join([NAMES[own.kept_system], *additions])
            rows[name] = own.kept_system, _seeded(graph, unscored, subtask, articles[subtask])
        counts[subtask] = {
            split: {
                name: [_add_counts(variant, own, system, split) for variant in variants]
                for name, (system, variants) in rows.items()
            }
            for split in job.splits
        }
        trained[subtask] = {
            system: alone[0] / system for system in ("sft", "bart", "dpo") if system in own.systems
        }
        files |= alone[0].experiment.data
        for split in job.splits:
            for system in own.scored_systems:
                scored = alone[0] / f"score-{system}-{split}"
                outputs[f"predictions/{subtask}/{split}.{system}.txt"] = scored / "predictions.txt"

    notes = np_tables.model_notes(job)
    tables = graph.add("tables", np_tables.tables, notes=notes, counts=counts, trained=trained)
    return with_content(replace(experiment, data=files, outputs=outputs), tables)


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
    }
    node = Node(f"{variant.name}.count-{system}-{split}", count, inputs)
    return add_once(variant.graph, node) / COUNTS


@recipe(version=(1, SCORER_VERSION))
def count(
    stage: Stage, subtask: Task, articles: Path, predictions: Path, settings: HeadlineScoreSettings
) -> None:
    counts = count_predictions(subtask, articles, predictions, settings)
    write_counts(stage.out / COUNTS, counts.basis, counts.rows, counts.columns)
