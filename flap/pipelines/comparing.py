"""Comparing finished runs. It needs neither Ray nor their data sets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from flap.config.jobs import dotted
from flap.config.yaml_text import MAX_BYTES, parse_yaml
from flap.errors import InputError
from flap.files.text import read_text
from flap.pipelines.counts import Comparison, Counts
from flap.pipelines.measuring import MEASURED, Measured, read_measured
from flap.pipelines.registry.lookup import shipped_tasks
from flap.report.comparison import SPLIT_TITLES, against, compared_rows, counted, method_notes
from flap.report.content import Report, ScoreRow, ScoreTable
from flap.report.files import write_tables
from flap.report.page import write_report
from flap.report.statistics import Resampled
from flap.store import runs
from flap.store.files import json_digest

_MOST_DIFFERENCES = 12
_AGAINST = "the first row under each heading"

Stored = TypeVar("Stored", Counts, Measured)
Groups = dict[str, dict[str, Resampled]]
"""By the heading that rows share, and by row."""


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
            if key not in ("seed", "data.path", "data.summaries", "plugins")
            and not key.startswith("resources.")
        }
        files = sorted(self.run.manifest.get("data", {}).values())
        code = self.run.manifest.get("plugins", [])
        return settings | {"data": json_digest(files)[:8], "plugins": [each[:8] for each in code]}


def compare(folders: Sequence[str | Path], out: str | Path | None = None) -> Report:
    """Compare runs with the first, with intervals and paired tests.

    Args:
        folders: The runs' folders or URIs. Runs that differ only in their seed make one row.
        out: A folder for `report.html`, and for each table in four formats.

    Returns:
        The comparison, whose `score_tables` hold the figures.
    """
    read = _read_runs(folders)
    kinds = {kind.file: kind for task in shipped_tasks() for kind in task.comparisons}
    found = [*(_task_table(kind, read) for kind in kinds.values()), *_metric_tables(read)]
    tables = [table for table in found if table.rows]
    for each in read:
        if not any(
            f", {each.name}, " in f", {row.name}, " for table in tables for row in table.rows
        ):
            raise InputError(f"{each.run.folder}: has no scored predictions. Run its job again.")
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
        settings = dict(dotted(parse_yaml(read_text(path, MAX_BYTES), str(path))))
        read.append(_Run(run.folder.name if distinct else str(run.folder), run, settings))
    return read


def _task_table(kind: Comparison, read: Sequence[_Run]) -> ScoreTable:
    def counts(run: _Run, split: str) -> Counts | None:
        return kind.counts(run.run, run.settings, split)

    groups = _groups(read, counts, kind.estimate, kind.noun)
    first_rows = {group: next(iter(rows.values())) for group, rows in groups.items()}
    notes = kind.notes(first_rows, [run.settings for run in read])
    return _table(kind.file, kind.caption, kind.headings, groups, notes)


def _metric_tables(read: Sequence[_Run]) -> Iterator[ScoreTable]:
    """One for each metric that has a stage of its own, since not every run need have it."""
    found: dict[str, dict[tuple[str, str], Measured]] = defaultdict(dict)
    for run in read:
        for file in run.run.manifest["files"]:
            if file.endswith(f".{MEASURED}"):
                split, name, *_ = Path(file).name.split(".")
                found[name][run.name, split] = read_measured(run.run.checked(file))
    for name, measured in found.items():
        yield _metric_table(name, measured, read)


def _metric_table(
    name: str, measured: Mapping[tuple[str, str], Measured], read: Sequence[_Run]
) -> ScoreTable:
    def stacked(seeds: Sequence[Measured]) -> Resampled:
        values = np.concatenate([each.resampled.values[name] for each in seeds])
        samples = np.concatenate([each.resampled.samples[name] for each in seeds])
        return Resampled({name: values}, {name: samples}, seeds[0].resampled.examples)

    groups = _groups(read, lambda run, split: measured.get((run.name, split)), stacked, "example")
    first = next(iter(measured.values()))
    is_edited = len({each.source for each in measured.values()}) > 1
    notes = [
        "The metric's file differs between runs. They compare only if it counts alike."
    ] * is_edited
    table = _table(f"metric-{name}", first.heading, {name: first.heading}, groups, notes)
    return replace(table, definitions={first.heading: first.description})


def _groups(
    read: Sequence[_Run],
    stored: Callable[[_Run, str], Stored | None],
    estimate: Callable[[Sequence[Stored]], Resampled],
    noun: str,
) -> Groups:
    groups = {}
    for split, title in SPLIT_TITLES.items():
        by_basis: dict[str, list[tuple[_Run, Stored]]] = defaultdict(list)
        for run in read:
            if found := stored(run, split):
                by_basis[found.basis].append((run, found))
        for number, paired in enumerate(by_basis.values(), 1):
            rows = {name: estimate(seeds) for name, seeds in _by_method(paired).items()}
            group = f"{title}, {counted(next(iter(rows.values())).examples, noun)}"
            groups[group + f" (set {number})" * (len(by_basis) > 1)] = rows
    return groups


def _table(
    file: str, caption: str, headings: Mapping[str, str], groups: Groups, notes: list[str]
) -> ScoreTable:
    present = [each for estimates in groups.values() for each in estimates.values()]
    scores = [score for score in headings if any(score in each.values for each in present)]
    rows: list[ScoreRow] = []
    for group, estimates in groups.items():
        rows += compared_rows(group, against(next(iter(estimates.values())), estimates), scores)
    notes = [*method_notes(rows, _AGAINST), *notes]
    if any("(set" in group for group in groups):
        notes.append("The sets differ in their examples, labels or scorer, so they don't compare.")
    return ScoreTable(caption, [headings[score] for score in scores], rows, notes, file)


def _by_method(paired: Sequence[tuple[_Run, Stored]]) -> dict[str, list[Stored]]:
    """Runs that differ in their seed alone make one row."""
    rows: list[list[tuple[_Run, Stored]]] = []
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
