"""The tables of `flap report`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from flap.errors import InputError
from flap.files.text import read_lines
from flap.pipelines.comparing.differences import differences
from flap.pipelines.comparing.outputs import PREDICTIONS, RunsTestSplit
from flap.pipelines.comparing.systems import Outputs, ReadRun, System, is_in_row, read_systems
from flap.pipelines.counts import Comparison, Counts
from flap.pipelines.measuring import MEASURED, Measured, measure_lines, read_measured
from flap.pipelines.registry.lookup import metrics_of, shipped_tasks, task_of
from flap.report.comparison import SPLIT_TITLES, against, compared_rows, counted, method_notes
from flap.report.content import Report, ScoreRow, ScoreTable
from flap.report.files import write_tables
from flap.report.page import write_report
from flap.report.statistics import Resampled
from flap.store import runs

_AGAINST = "the first row under each heading"

Stored = TypeVar("Stored", Counts, Measured)
Groups = dict[str, dict[str, Resampled]]
"""By the heading that rows share, and by row."""


@dataclass(frozen=True)
class _Compared:
    systems: Sequence[System]
    runs: Sequence[ReadRun]
    split: RunsTestSplit
    """The first run's. Only files of outputs need it."""
    lines: Mapping[Outputs, Sequence[str]]


def compare(
    folders: Sequence[str | Path], out: str | Path | None = None, *, data: str | Path | None = None
) -> Report:
    """Compare runs and files of outputs with the first, with intervals and paired tests.

    Args:
        folders: The runs' folders or URIs. Runs that differ only in their seed make one row. A
            file has one prediction a line, and is scored on the first run's test split.
        out: A folder for `report.html`, and for each table in four formats.
        data: Where the first run's data is now, if a file needs it and it has moved.

    Returns:
        The comparison, whose `score_tables` hold the figures, and `differences` the settings.
    """
    systems = read_systems(folders)
    read = [each for each in systems if isinstance(each, ReadRun)]
    with ExitStack() as stack:
        split = RunsTestSplit(read[0], data, stack)
        lines = {each: split.lines_of(each.path) for each in systems if isinstance(each, Outputs)}
        compared = _Compared(systems, read, split, lines)
        tasks = [*shipped_tasks(), *([task_of(split.job)] if lines else [])]
        kinds = {kind.file: kind for task in tasks for kind in task.comparisons}
        found = [
            *(_task_table(kind, compared) for kind in kinds.values()),
            *_metric_tables(compared),
        ]
    tables = [table for table in found if table.rows]
    for each in systems:
        if any(is_in_row(each.name, row.name) for table in tables for row in table.rows):
            continue
        if isinstance(each, Outputs):
            raise InputError(f"{each.path}: the task of {read[0].name} has no score for outputs")
        raise InputError(f"{each.run.folder}: has no scored predictions. Run its job again.")
    content = Report("Runs compared", score_tables=tables, differences=differences(read))
    if out is not None:
        out = Path(out).expanduser()
        if (out / runs.MANIFEST).exists() or (out / runs.SWEEP).exists():
            raise InputError(f"{out} is a run's folder, with a report of its own. Choose another.")
        write_tables(out, content)
        write_report(out / runs.REPORT, content)
    return content


def _task_table(kind: Comparison, compared: _Compared) -> ScoreTable:
    found: dict[tuple[System, str], Counts] = {
        (run, split): counts
        for run in compared.runs
        for split in SPLIT_TITLES
        if (counts := kind.counts(run.run, run.settings, split))
    }
    notes, split = [], compared.split
    if compared.lines and kind.count_lines and kind in task_of(split.job).comparisons:
        notes = _add_outputs(found, partial(kind.count_lines, split.job, split.file), compared)
    groups = _groups(compared.systems, found, kind.estimate, kind.noun)
    first_rows = {group: next(iter(rows.values())) for group, rows in groups.items()}
    notes += kind.notes(first_rows, [run.settings for run in compared.runs])
    return _table(kind.file, kind.caption, kind.headings, groups, notes)


def _metric_tables(compared: _Compared) -> Iterator[ScoreTable]:
    """One for each metric that has a stage of its own, since not every run need have it."""
    found: dict[str, dict[tuple[System, str], Measured]] = defaultdict(dict)
    for run in compared.runs:
        for file in run.run.manifest["files"]:
            if file.endswith(f".{MEASURED}"):
                split, name, *_ = Path(file).name.split(".")
                found[name][run, split] = read_measured(run.run.checked(file))
    notes, test = {}, compared.split
    for metric in metrics_of(test.job) if compared.lines else ():
        if metric.count:
            score = partial(measure_lines, test.job, metric, test.file)
            notes[metric.name] = _add_outputs(found[metric.name], score, compared)
    for name, measured in found.items():
        yield _metric_table(name, measured, compared.systems, notes.get(name, []))


def _add_outputs(
    found: dict[tuple[System, str], Stored],
    score: Callable[[Sequence[str]], Stored | None],
    compared: _Compared,
) -> list[str]:
    """Runs that another version scored are scored again, or they wouldn't pair. Gives a note."""
    basis = None
    for outputs, lines in compared.lines.items():
        if scored := score(lines):
            found[outputs, "test"], basis = scored, scored.basis
    first = found.get((compared.split.run, "test"))
    if not basis or not first or first.basis == basis:
        return []
    again = []
    for run in compared.runs:
        own = found.get((run, "test"))
        is_outdated = own and own.basis == first.basis and PREDICTIONS in run.run.manifest["files"]
        if is_outdated and (scored := score(read_lines(run.run.checked(PREDICTIONS)))):
            found[run, "test"] = scored
            again.append(run.name)
    note = f"Scored again on test by the present scorer, as the files are: {', '.join(again)}."
    return [note] * bool(again)


def _metric_table(
    name: str,
    measured: Mapping[tuple[System, str], Measured],
    systems: Sequence[System],
    notes: list[str],
) -> ScoreTable:
    def stacked(seeds: Sequence[Measured]) -> Resampled:
        values = np.concatenate([each.resampled.values[name] for each in seeds])
        samples = np.concatenate([each.resampled.samples[name] for each in seeds])
        return Resampled({name: values}, {name: samples}, seeds[0].resampled.examples)

    groups = _groups(systems, measured, stacked, "example")
    first = next(iter(measured.values()))
    if len({each.source for each in measured.values()}) > 1:
        notes = [
            *notes,
            "The metric's file differs between runs. They compare only if it counts alike.",
        ]
    table = _table(f"metric-{name}", first.heading, {name: first.heading}, groups, notes)
    return replace(table, definitions={first.heading: first.description})


def _groups(
    systems: Sequence[System],
    stored: Mapping[tuple[System, str], Stored],
    estimate: Callable[[Sequence[Stored]], Resampled],
    noun: str,
) -> Groups:
    groups = {}
    for split, title in SPLIT_TITLES.items():
        by_basis: dict[str, list[tuple[System, Stored]]] = defaultdict(list)
        for system in systems:
            if found := stored.get((system, split)):
                by_basis[found.basis].append((system, found))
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


def _by_method(paired: Sequence[tuple[System, Stored]]) -> dict[str, list[Stored]]:
    """Runs that differ in their seed alone make one row."""
    rows: list[list[tuple[System, Stored]]] = []
    for system, counts in paired:
        for row in rows:
            if all(_is_another_seed(system, other) for other, _ in row):
                row.append((system, counts))
                break
        else:
            rows.append([(system, counts)])
    return {", ".join(each.name for each, _ in row): [counts for _, counts in row] for row in rows}


def _is_another_seed(one: System, other: System) -> bool:
    if isinstance(one, Outputs) or isinstance(other, Outputs):
        return False
    return one.method == other.method and one.settings["seed"] != other.settings["seed"]
