"""The FLAP paper's tables, its Figure 7 and its case study, from the systems' counts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

from flap.config.settings import Settings
from flap.facts.claims import CHECKER_VERSION
from flap.games.inspection import oddities
from flap.games.reading import read_games
from flap.pipelines.counts import COUNTS, read_counts
from flap.pipelines.graph import recipe
from flap.pipelines.paper_content import save_content
from flap.report.comparison import (
    SPLIT_TITLES,
    Entry,
    Figures,
    against,
    compared_rows,
    counted,
    method_notes,
)
from flap.report.content import Curve, Report, ScoreRow, ScoreTable
from flap.report.overlap import aggregate_selections
from flap.report.pretraining_table import pretraining_table
from flap.report.statistics import Aggregate, Resampled, estimate
from flap.runtime.stage import Stage
from flap.store.files import read_json
from flap.summaries.metrics import HEADINGS, SELECTOR_HEADINGS
from flap.summaries.paper import published
from flap.summaries.paper.cases import case_study
from flap.summaries.paper.job import FlapPaperJob
from flap.summaries.scores import SCORER_VERSION, aggregate
from flap.summaries.stages.scoring import TUPLE_COUNTS

Folders = Mapping[str, Sequence[Path]]
"""By system or by split, a scoring stage's folder for each seed."""

_SELECTORS = {"svm": "SVM", "forest": "Random forest", "table": "XGBoost", "record": "Record"}
_CROSS_VALIDATED = {"pipe-cv": "BART-pipe", "flap-cv": "FLAP"}
_ABLATION = dict(zip(("bart", "pretrained", "flap"), published.ABLATION["test"], strict=True))
_OUR_SCORER = (
    "Our RG, CS and CO come from flap's extractor and the paper's from another, so compare each"
    " with its own kind."
)


class About(Settings):
    """What the tables say of the job."""

    tag: str
    model_notes: list[str]
    labels: str
    folds: int
    cases: int


def about(job: FlapPaperJob) -> About:
    tag = " ".join(["small"] * (not job.model.pretrained) + ["cells"] * (job.target == "cells"))
    traits = []
    if not job.model.pretrained:
        traits.append(f"is of width {job.model.width}, and trained from nothing")
    if job.model.row_names:
        traits.append("reads each row's name on its cells")
    if job.train.backed_only:
        traits.append("learns only the sentences that the table backs")
    if job.target == "cells":
        traits.append("writes references to cells, so its RG P is high by design")
    if job.decode.phrasebook:
        traits.append("only chooses among training sentences")
    if job.decode.phrasebook and job.decode.plan_penalty:
        traits.append("is also steered to the selected records while it decodes, if it reads them")
    notes = [f"({tag}) is not the paper's model. It {'. It '.join(traits)}."] if tag else []
    if not job.data.path:
        notes.append("Our games are simulated.")
    labels = "the official tuples" if job.labels == "tuples" else "our extractor's labels"
    return About(tag=tag, model_notes=notes, labels=labels, folds=job.train.folds, cases=job.cases)


@recipe(name="tables", version=(3, SCORER_VERSION, CHECKER_VERSION))
def tables(
    stage: Stage,
    about: About,
    selectors: Mapping[str, Folders],
    systems: Mapping[str, Folders] | None = None,
    others: Folders | None = None,
    rw_fg: Folders | None = None,
    lengths: Folders | None = None,
    games: Path | None = None,
    texts: Mapping[str, Path] | None = None,
    pretraining: Sequence[Path] = (),
) -> None:
    report = Report("FLAP's experiments", score_tables=[_selectors(about, selectors)])
    if systems and others and games and texts:
        ours = {"BART": systems["bart"]["test"], "FLAP": systems["flap"]["test"]}
        overall = _overall(about, {**others, **ours}, rw_fg, games)
        named = {_tagged(name, about, name not in others): path for name, path in texts.items()}
        report = replace(
            report,
            score_tables=[overall, *report.score_tables, *_analyses(about, systems)],
            curves=_figure_7(about, lengths or {}),
            examples=case_study(read_games(games / "test.json")[: about.cases], named),
        )
    if pretraining:
        answers = replace(pretraining_table(pretraining), file="pretraining")
        report = replace(report, score_tables=[*report.score_tables, answers])
    save_content(stage.out, report)


def _overall(about: About, systems: Folders, rw_fg: Folders | None, games: Path) -> ScoreTable:
    def rows(
        title: str,
        folders: Folders,
        figures: Figures | None = None,
        file: str = COUNTS,
        only: Sequence[int] | None = None,
    ) -> list[ScoreRow]:
        found = {name: _estimate(each, aggregate, file, only) for name, each in folders.items()}
        entries = [
            Entry(name, each, found["BART"], about.tag if name in ("BART", "FLAP") else "")
            for name, each in found.items()
        ]
        return compared_rows(_group(title, found["BART"]), entries, HEADINGS, figures)

    splits = {split: read_games(games / f"{split}.json") for split in ("train", "test")}
    seen = {n for each in oddities(splits) if each.kind == "shared_game" for n in each.games}
    unseen = [index for index in range(len(splits["test"])) if index + 1 not in seen]
    table, notes = rows("Test", systems, published.ROTOWIRE), []
    if seen and unseen:
        table += rows("Test games that aren't in train", systems, only=unseen)
    else:
        notes.append(f"{'Every' if seen else 'No'} test game is also in train.")
    if (systems["BART"][0] / TUPLE_COUNTS).exists():
        table += rows("Test, against the official tuples", systems, file=TUPLE_COUNTS)
    if rw_fg:
        table += rows("RW-FG test", rw_fg, published.RW_FG)
    notes.insert(0, f"We trained on {counted(len(splits['train']), 'game')}, the paper on 3,398.")
    return _table(1, "overall results", table, "BART", about, notes)


def _selectors(about: About, selectors: Mapping[str, Folders]) -> ScoreTable:
    rows = []
    for split, title in SPLIT_TITLES.items():
        found = {
            name: _estimate(selectors[kind][split], aggregate_selections)
            for kind, name in _SELECTORS.items()
        }
        group, entries = _group(title, found["XGBoost"]), against(found["XGBoost"], found)
        rows += compared_rows(group, entries, SELECTOR_HEADINGS, published.SELECTORS[split])
    notes = [
        f"Our rows are scored against {about.labels}.",
        "Record is not in the paper: it has one row a cell, and the others one a game.",
        *method_notes(rows, "XGBoost"),
    ]
    columns = list(SELECTOR_HEADINGS.values())
    return ScoreTable("Table 2: content selectors", columns, rows, notes, "table-2")


def _analyses(about: About, systems: Mapping[str, Folders]) -> list[ScoreTable]:
    exposure, crossed, ablation = [], [], []
    for split, title in SPLIT_TITLES.items():
        scores = {system: _estimate(own[split], aggregate) for system, own in systems.items()}
        rows = partial(compared_rows, _group(title, scores["flap"]), scores=HEADINGS)
        exposure += rows(_exposure(about, scores), published=published.EXPOSURE[split])
        entries = _against_the_first(about, scores, _CROSS_VALIDATED)
        crossed += rows(entries, published=published.CROSS_VALIDATED[split])
        entries = _against_the_first(about, scores, _ABLATION)
        ablation += rows(entries, published=published.ABLATION[split])
    trained_on = f"trained on records predicted by {about.folds}-fold cross-validation"
    return [
        _table(3, "gold and predicted records", exposure, "BART-pipe's row of that kind", about),
        _table(4, trained_on, crossed, "BART-pipe", about),
        _table(5, "ablation", ablation, "the baseline", about),
    ]


def _exposure(about: About, scores: Mapping[str, Resampled]) -> list[Entry]:
    def rows(system: str) -> dict[str, Resampled]:
        gold, predicted = scores[f"{system}-gold"], scores[system]
        return {"gold": gold, "predicted": predicted, "change in %": predicted.change_from(gold)}

    pipe = rows("pipe")
    return [
        Entry(f"{name}, {row}", each, pipe[row], about.tag)
        for name, own in (("BART-pipe", pipe), ("FLAP", rows("flap")))
        for row, each in own.items()
    ]


def _against_the_first(
    about: About, scores: Mapping[str, Resampled], names: Mapping[str, str]
) -> list[Entry]:
    found = {name: scores[system] for system, name in names.items()}
    return against(next(iter(found.values())), found, about.tag)


def _figure_7(about: About, lengths: Folders) -> list[Curve]:
    """Each point is the mean over seeds."""
    scores = {
        _tagged(name, about, True): [read_json(folder / "scores.json") for folder in folders]
        for name, folders in lengths.items()
    }
    return [
        Curve(
            f"Figure 7: {heading}",
            "minimum length, on valid",
            {
                name: sorted((int(at), fmean(seed[at][key] for seed in seeds)) for at in seeds[0])
                for name, seeds in scores.items()
            },
            file="figure-7",
        )
        for key, heading in HEADINGS.items()
        if scores
    ]


def _estimate(
    folders: Sequence[Path],
    scores_of: Aggregate,
    file: str = COUNTS,
    only: Sequence[int] | None = None,
) -> Resampled:
    by_seed = [read_counts(folder / file).rows for folder in folders]
    return estimate([rows[list(only)] if only else rows for rows in by_seed], scores_of)


def _table(
    number: int,
    title: str,
    rows: Sequence[ScoreRow],
    baseline: str,
    about: About,
    notes: Sequence[str] = (),
) -> ScoreTable:
    notes = [*about.model_notes, *notes, _OUR_SCORER, *method_notes(rows, baseline)]
    columns = list(HEADINGS.values())
    return ScoreTable(f"Table {number}: {title}", columns, rows, notes, f"table-{number}")


def _group(title: str, scores: Resampled) -> str:
    return f"{title}, {counted(scores.examples, 'game')}"


def _tagged(name: str, about: About, is_ours: bool) -> str:
    return f"{name} ({about.tag})" if about.tag and is_ours else name
