"""FLAP's stages, top to bottom."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from flap.errors import InputError
from flap.games.reading import SPLITS, WHOLE, find_splits
from flap.games.summary_files import summaries_beside
from flap.pipelines.counts import COUNTS
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part
from flap.pipelines.readers import add_reading
from flap.pipelines.registry.lookup import family_named, predict_with, train_family
from flap.store.locations import fetched, try_fetch
from flap.summaries.job import SummaryJob
from flap.summaries.pages.report import summaries_report
from flap.summaries.seasons import season_files
from flap.summaries.stages import data, scoring, selector, variants
from flap.summaries.stages.families import SEEN_SPLITS, labels_of, season_of
from flap.summaries.stages.routing import routed, unused_settings

SCORED_SPLITS = ("valid", "test")


def summaries(job: SummaryJob) -> Experiment:
    asked_target, (job, assumed) = job.target, routed(job)
    experiment = Experiment(report=partial(summaries_report, job))
    if job.until == "summaries" and job.target == "writer":
        experiment.notices.extend(unused_settings(job, asked_target))
    graph, games, outputs = experiment.graph, experiment.examples, experiment.outputs
    tuples = _add_games(job, experiment)
    if job.labels == "extracted":
        graph.add("labels", data.labels, games=dict(games))

    chooser = outputs["model/selector"] = graph.add(
        "selector",
        selector.placed(selector.selector, job.selector),
        games={split: games[split] for split in SEEN_SPLITS},
        labels={split: labels_of(job, split) for split in SEEN_SPLITS},
        settings=job.selector,
        seed=job.seed,
    )
    for split in SCORED_SPLITS:
        selection = graph.add(
            f"select-{split}",
            selector.select,
            model=chooser,
            games=games[split],
            labels=labels_of(job, split),
        )
        outputs[f"predictions/{split}.records.jsonl"] = selection / "records.jsonl"
        outputs[f"predictions/{split}.records.{COUNTS}"] = selection / COUNTS
        experiment.metrics[split] = [selection / "scores.json"]

    if job.until == "summaries":
        family = family_named(job, job.target)
        if model := train_family(family, job, experiment):
            outputs[f"model/{family.folder or family.name}"] = model
        for split in SCORED_SPLITS:
            texts = predict_with(family, job, experiment, model, split)
            _add_scoring(experiment, split, texts, tuples.get(split))
        experiment = replace(
            experiment,
            report=partial(summaries_report, job, texts=texts, season=season_of(experiment)),
        )
    experiment.notices.extend(assumed)
    return replace(experiment, missing=None if job.data.path or job.data.simulate else _NO_DATA)


def _add_games(job: SummaryJob, experiment: Experiment) -> dict[str, Part]:
    """Gives the official extractor's tuples, for the splits that have them."""
    path = fetched(job.data.path) if job.data.path is not None else None
    converted = add_reading(job, experiment, path, WHOLE)
    files, summary_files, tuple_files = _data_files(job, path, dict(experiment.data))
    experiment.data.update(files)
    experiment.data.update({f"summaries/{part}": file for part, file in summary_files.items()})
    experiment.data.update({f"tuples/{split}": file for split, file in tuple_files.items()})
    season = season_files(list(map(fetched, job.data.season)))
    experiment.data.update({f"season/{number}": file for number, file in enumerate(season, 1)})
    source = experiment.graph.add(
        "games",
        data.games,
        files=converted or files,
        summary_files=summary_files,
        tuple_files=tuple_files,
        simulation=None if files else job.data.simulate,
        seed=None if "train" in files else job.seed,
        limit=job.data.limit,
        drop_shared=job.data.drop_shared,
    )
    experiment.examples.update({split: source / f"{split}.json" for split in SPLITS})
    return {split: source / f"tuples/{split}.json" for split in tuple_files}


def _add_scoring(experiment: Experiment, split: str, texts: Part, tuples: Part | None) -> None:
    games = experiment.examples[split]
    scores = experiment.graph.add(
        f"score-{split}", scoring.score, games=games, texts=texts, tuples=tuples
    )
    experiment.predictions[split] = experiment.outputs[f"predictions/{split}.txt"] = texts
    for name in COUNTS, scoring.CHECKER_COUNTS, scoring.VERIFIED:
        experiment.outputs[f"predictions/{split}.{name}"] = scores / name
    experiment.metrics[split].insert(0, scores / "scores.json")
    if season := season_of(experiment):
        inputs = {"games": games, "texts": texts, "season": season}
        checked = experiment.graph.add(f"season-{split}", variants.score_by_season, **inputs)
        experiment.metrics[split].append(checked / "scores.json")


_NO_DATA = (
    "this job needs games. Give --data a folder with RotoWire's train.json, valid.json and"
    " test.json, or one file of games, or make a folder with `flap data simulate DIR`."
)


def _data_files(
    job: SummaryJob, path: Path | None, known: dict[str, Path]
) -> tuple[dict[str, Path], dict[str, Path], dict[str, Path]]:
    """The files of games, of their summaries, and of the official extractor's tuples.

    Each is keyed by its split, or by `WHOLE` if the data is one file.
    """
    is_one_file = path is not None and path.is_file()
    if job.data.summaries and not is_one_file:
        raise InputError(
            "data.summaries needs --data to be one file of games."
            " In a folder, put train.summaries.txt beside the train split, and so on."
        )
    if job.labels == "tuples" and (path is None or is_one_file):
        raise InputError("labels=tuples needs --data, a folder with games and tuples/SPLIT.txt")
    if path is None:
        return {}, {}, {}
    files = known or ({WHOLE: path} if is_one_file else find_splits(path))
    if job.data.summaries:
        texts = {WHOLE: fetched(job.data.summaries)}
        if not texts[WHOLE].is_file():
            raise InputError(f"data.summaries: {texts[WHOLE]} is not a file")
    else:
        beside = {part: summaries_beside(file, try_fetch) for part, file in files.items()}
        texts = {part: file for part, file in beside.items() if file}
    tuples = {split: path / "tuples" / f"{split}.txt" for split in SPLITS}
    absent = [str(file) for file in tuples.values() if not file.is_file()]
    if job.labels == "tuples" and absent:
        raise InputError(f"labels=tuples needs {' and '.join(absent)}")
    return files, texts, {split: file for split, file in tuples.items() if file.is_file()}
