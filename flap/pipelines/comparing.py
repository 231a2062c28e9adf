"""Comparing finished runs. It needs neither Ray nor their data sets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flap.config.jobs import dotted
from flap.config.yaml_text import MAX_BYTES, parse_yaml
from flap.errors import InputError
from flap.headlines.paper.tables import HEADINGS as HEADLINE_HEADINGS
from flap.headlines.settings import HeadlineScoreSettings
from flap.headlines.stages.counts import (
    count_predictions,
    estimate_headlines,
    left_out_notes,
)
from flap.models.settings import Subtask
from flap.pipelines.counts import COUNTS, Counts, read_counts
from flap.report.comparison import SPLIT_TITLES, against, compared_rows, counted, method_notes
from flap.report.content import Report, ScoreRow, ScoreTable
from flap.report.files import write_tables
from flap.report.page import write_report
from flap.report.statistics import Aggregate, Resampled, estimate
from flap.store import runs
from flap.store.files import json_digest
from flap.summaries.pages.report import HEADINGS, SELECTOR_HEADINGS
from flap.summaries.scores import aggregate
from flap.summaries.selector.model import aggregate_selections
from flap.textfiles import read_text

_MOST_DIFFERENCES = 12


@dataclass(frozen=True)
class _Run:
    name: str
    run: runs.Run
    settings: Mapping[str, Any]
    """By dotted key. Read as they are, so that a run of another release compares too."""

    @property
    def method(self) -> dict[str, Any]:
        """What decides its scores, the seed aside."""
        settings = {
            key: value
            for key, value in self.settings.items()
            if key not in ("seed", "data.path", "data.summaries")
            and not key.startswith("resources.")
        }
        files = sorted(self.run.manifest.get("data", {}).values())
        return settings | {"data": json_digest(files)[:8]}


@dataclass(frozen=True)
class _Kind:
    caption: str
    headings: Mapping[str, str]
    noun: str
    counts: Callable[[_Run, str], Counts | None]
    estimate: Callable[[Sequence[Counts]], Resampled]


def compare(folders: Sequence[str | Path], out: str | Path | None = None) -> Report:
    """Compare runs with the first, with intervals and paired tests.

    Args:
        folders: The runs' folders or URIs. Runs that differ only in their seed make one row.
        out: A folder for `report.html`, and for each table in four formats.

    Returns:
        The comparison, whose `score_tables` hold the figures.
    """
    read = _read_runs(folders)
    tables = [table for file, kind in _KINDS.items() if (table := _table(file, kind, read))]
    content = Report("Runs compared", list(_differences(read)), tables)
    if out is not None:
        out = Path(out).expanduser()
        if (out / runs.MANIFEST).exists() or (out / runs.SWEEP).exists():
            raise InputError(f"{out} is a run's folder, with a report of its own. Choose another.")
        write_tables(out, content)
        write_report(out / runs.REPORT, content)
    return content


def _read_runs(folders: Sequence[str | Path]) -> list[_Run]:
    found = list(dict.fromkeys(map(runs.finished_run, folders)))
    if not found:
        raise InputError("name at least one run's folder")
    distinct = len({run.folder.name for run in found}) == len(found)
    read = []
    for run in found:
        path = run.checked(runs.JOB)
        if not any(name.endswith((COUNTS, "articles.json")) for name in run.manifest["files"]):
            raise InputError(f"{run.folder}: has no scored predictions. Run its job again.")
        settings = dict(dotted(parse_yaml(read_text(path, MAX_BYTES), str(path))))
        read.append(_Run(run.folder.name if distinct else str(run.folder), run, settings))
    return read


def _table(file: str, kind: _Kind, read: Sequence[_Run]) -> ScoreTable | None:
    groups: list[tuple[str, dict[str, Resampled]]] = []
    for split, title in SPLIT_TITLES.items():
        by_basis: dict[str, list[tuple[_Run, Counts]]] = defaultdict(list)
        for run in read:
            if counts := kind.counts(run, split):
                by_basis[counts.basis].append((run, counts))
        for number, paired in enumerate(by_basis.values(), 1):
            estimates = {name: kind.estimate(seeds) for name, seeds in _by_method(paired).items()}
            group = f"{title}, {counted(len(paired[0][1].rows), kind.noun)}"
            groups.append((group + f" (set {number})" * (len(by_basis) > 1), estimates))
    if not groups:
        return None
    present = [each for _, estimates in groups for each in estimates.values()]
    scores = [score for score in kind.headings if any(score in each.values for each in present)]
    rows: list[ScoreRow] = []
    for group, estimates in groups:
        rows += compared_rows(group, against(next(iter(estimates.values())), estimates), scores)
    notes = method_notes(rows, "the first row under each heading")
    notes += left_out_notes({group: next(iter(each.values())) for group, each in groups})
    if file == "fill" and any(run.settings.get("generation.fallback") for run in read):
        notes.append(
            "With generation.fallback, the ranker answers where the model's text has none."
        )
    if any("(set" in group for group, _ in groups):
        notes.append("The sets differ in their examples, labels or scorer, so they don't compare.")
    return ScoreTable(kind.caption, [kind.headings[score] for score in scores], rows, notes, file)


def _by_method(paired: Sequence[tuple[_Run, Counts]]) -> dict[str, list[Counts]]:
    """Runs that differ in their seed alone make one row."""
    rows: list[list[tuple[_Run, Counts]]] = []
    for run, counts in paired:
        for row in rows:
            seeds = [other.settings["seed"] for other, _ in row]
            if row[0][0].method == run.method and run.settings["seed"] not in seeds:
                row.append((run, counts))
                break
        else:
            rows.append([(run, counts)])
    return {", ".join(run.name for run, _ in row): [counts for _, counts in row] for row in rows}


def _differences(read: Sequence[_Run]) -> Iterator[str]:
    first = read[0]
    for run in read[1:]:
        changed = [
            f"{key}={value}"
            for key, value in run.method.items()
            if key in first.method and first.method[key] != value
        ]
        more = len(changed) - _MOST_DIFFERENCES
        if changed:
            listed = ", ".join(changed[:_MOST_DIFFERENCES]) + f" and {more} more" * (more > 0)
            yield f"{run.name} differs from {first.name} in {listed}."


def _stored(suffix: str) -> Callable[[_Run, str], Counts | None]:
    def counts(run: _Run, split: str) -> Counts | None:
        name = f"predictions/{split}.{suffix}"
        return read_counts(run.run.checked(name)) if name in run.run.manifest["files"] else None

    return counts


def _recounted(subtask: Subtask) -> Callable[[_Run, str], Counts | None]:
    def counts(run: _Run, split: str) -> Counts | None:
        if run.settings.get("subtask") != subtask or split not in run.settings["splits"]:
            return None
        articles = run.run.checked(f"predictions/{split}.articles.json")
        predictions = run.run.checked(f"predictions/{split}.txt")
        return count_predictions(subtask, articles, predictions, HeadlineScoreSettings())

    return counts


def _summing(scores_of: Aggregate) -> Callable[[Sequence[Counts]], Resampled]:
    return lambda by_seed: estimate([counts.rows for counts in by_seed], scores_of)


_KINDS = {
    "summaries": _Kind("Summaries", HEADINGS, "game", _stored(COUNTS), _summing(aggregate)),
    "selectors": _Kind(
        "Content selectors",
        SELECTOR_HEADINGS,
        "game",
        _stored(f"records.{COUNTS}"),
        _summing(aggregate_selections),
    ),
    "headlines": _Kind(
        "Headlines", HEADLINE_HEADINGS, "row", _recounted("headline"), estimate_headlines
    ),
    "fill": _Kind("Fill-in", HEADLINE_HEADINGS, "row", _recounted("fill"), estimate_headlines),
}
