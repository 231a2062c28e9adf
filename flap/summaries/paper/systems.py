"""The FLAP paper's systems, as variants of one summaries job."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.games.reading import find_splits, read_games
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Part, recipe
from flap.pipelines.paper_content import with_content
from flap.pipelines.variants import Variant, varied
from flap.runtime.stage import Stage
from flap.store.locations import fetched
from flap.summaries.commands import texts_of
from flap.summaries.paper import tables as flap_tables
from flap.summaries.paper.job import FlapPaperJob
from flap.summaries.stages.pipeline import SCORED_SPLITS, summaries
from flap.summaries.stages.scoring import score
from flap.summaries.template import template_summary

_TEXTS = "summaries.txt"
_IN_FIGURE_7 = {"FLAP": "flap", "BART-pipe": "pipe"}

Changes = dict[str, Any]


def systems_of(job: FlapPaperJob) -> dict[str, Changes]:
    """How each system differs from FLAP."""
    plain, unpretrained = {"train.indication": False}, {"pretrain.epochs": 0}
    # With `cells`, F also tells a model whose a cell is, and the pipe must be told that too.
    pipe = {"train.input": "records", "train.indication": job.target == "cells", **unpretrained}
    gold, cross_validated = {"decode.records": "gold"}, {"train.records": "predicted"}
    return {
        "flap": {},
        "bart": plain | unpretrained,
        "pretrained": plain,
        "pipe": pipe,
        "flap-gold": gold,
        "pipe-gold": pipe | gold,
        "flap-cv": cross_validated,
        "pipe-cv": pipe | cross_validated,
    }


def flap_paper(job: FlapPaperJob) -> Experiment:
    graph = Graph()
    games = Variant(graph, "", summaries(job)) / "games"
    experiment = _seeded(graph, job, "flap", {}, games)[0].whole()
    content: dict[str, Any] = {"selectors": {}}
    for kind, settings in job.selectors:
        selectors = _seeded(graph, job, kind, {"selector": settings}, games)
        content["selectors"][kind] = _by_split(selectors, "select")
    files = dict(experiment.data)
    outputs = dict(experiment.outputs)

    if job.until == "summaries":
        systems = {
            name: _seeded(graph, job, name, changes, games)
            for name, changes in systems_of(job).items()
        }
        content["systems"] = {name: _by_split(each, "score") for name, each in systems.items()}
        content["pretraining"] = [variant / "score-pretrain" for variant in systems["flap"]]
        content["lengths"] = {
            title: [variant / "lengths" for variant in systems[name]]
            for title, name in _IN_FIGURE_7.items()
            if job.decode.min_lengths
        }
        for name, variants in systems.items():
            for split in SCORED_SPLITS:
                outputs[f"predictions/{split}.{name}.txt"] = _texts(variants[0], split)
        others = _add_others(graph, "", games, files, job.released, job.data.limit)
        content["others"] = {name: [scores] for name, (_, scores) in others.items()}
        content["games"] = games
        content["texts"] = {
            title: _texts(systems[name][0], "test")
            for title, name in {"FLAP": "flap", "BART": "bart", "BART-pipe": "pipe"}.items()
        } | {name: others[name][0] for name in job.released}
        files |= {f"released/{name}": fetched(file) for name, file in job.released.items()}
        if job.rw_fg.path:
            content["rw_fg"] = _add_rw_fg(graph, job, files)

    tables = graph.add("tables", flap_tables.tables, about=flap_tables.about(job), **content)
    return with_content(replace(experiment, data=files, outputs=outputs), tables)


def _seeded(
    graph: Graph, job: FlapPaperJob, name: str, changes: Changes, games: Part
) -> list[Variant]:
    """One system, once for each seed. All read the same games, even if those are simulated."""
    if name not in _IN_FIGURE_7.values():
        changes = {**changes, "decode.min_lengths": ()}
    return [
        Variant(
            graph,
            ".".join([f"seed{seed}"] * bool(number) + [name] * (name != "flap")),
            summaries(varied(job, {**changes, "seed": seed})),
            {"games": games},
        )
        for number, seed in enumerate(job.seeds or [job.seed])
    ]


def _by_split(variants: Sequence[Variant], stage: str) -> dict[str, list[Part]]:
    return {split: [each / f"{stage}-{split}" for each in variants] for split in SCORED_SPLITS}


def _texts(variant: Variant, split: str) -> Part:
    return variant.shared(variant.experiment.outputs[f"predictions/{split}.txt"])


def _add_rw_fg(graph: Graph, job: FlapPaperJob, files: dict[str, Path]) -> dict[str, list[Part]]:
    """Table 1's systems again. RW-FG comes without tuples, so its labels are our extractor's."""
    assert job.rw_fg.path
    own_files = find_splits(fetched(job.rw_fg.path))
    files |= {f"rw-fg/{split}": path for split, path in own_files.items()}
    files |= {f"rw-fg/released/{name}": fetched(file) for name, file in job.rw_fg.released.items()}
    job = varied(job, {"data.path": job.rw_fg.path, "data.summaries": None, "labels": "extracted"})
    games = Variant(graph, "rw-fg", summaries(job)) / "games"
    others = _add_others(graph, "rw-fg.", games, own_files, job.rw_fg.released, job.data.limit)
    scores = {name: [part] for name, (_, part) in others.items()}
    for name in ("bart", "flap"):
        variants = _seeded(graph, job, f"rw-fg.{name}", systems_of(job)[name], games)
        scores[name.upper()] = [variant / "score-test" for variant in variants]
    return scores


def _add_others(
    graph: Graph,
    prefix: str,
    games: Part,
    files: dict[str, Path],
    outputs: dict[str, str],
    limit: int | None,
) -> dict[str, tuple[Part, Part]]:
    """The texts and scores on test of the systems that we don't train."""
    test = games / "test.json"
    written = {"Template": graph.add(f"{prefix}template", template, games=test)}
    for number, (name, file) in enumerate(outputs.items(), 1):
        inputs = {"games": files.get("test", test), "texts": fetched(file), "limit": limit}
        written[name] = graph.add(f"{prefix}released-{number}", released, **inputs)
    tuples = games / "tuples/test.json" if "tuples/test" in files else None
    others = {}
    for name, part in written.items():
        inputs = {"games": test, "texts": part / _TEXTS, "tuples": tuples}
        others[name] = part / _TEXTS, graph.add(f"{part.stage}.score-test", score, **inputs)
    return others


@recipe(name="template", version=1)
def template(stage: Stage, games: Path) -> None:
    _write_texts(stage, [template_summary(game) for game in read_games(games)])


@recipe(name="released", version=1)
def released(stage: Stage, games: Path, texts: Path, limit: int | None) -> None:
    """`games` is the whole split, so that a file for other games is refused under a limit too."""
    _write_texts(stage, texts_of(read_games(games), texts)[:limit])


def _write_texts(stage: Stage, texts: Sequence[str]) -> None:
    (stage.out / _TEXTS).write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
