"""The content of a sweep's report."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any

from flap.config.settings import Job
from flap.pipelines.progress import duration
from flap.pipelines.registry.lookup import metrics_of
from flap.report.content import Curve, ScoreTable
from flap.report.definitions import definitions_of
from flap.report.plots import write_figure
from flap.store.runs import REPORT, Run
from flap.sweeps.dots import Dot, DotPlot
from flap.sweeps.objectives import sign_of, signal_of
from flap.sweeps.page import Section, TextTable, render_sweep
from flap.sweeps.planning import SweepPlan
from flap.sweeps.records import FIGURES, SweepFolder, Trial
from flap.sweeps.space_files import space_yaml
from flap.sweeps.spaces import Dimension, Space, as_overrides, value_text
from flap.sweeps.study import front, importances, ranked

_COUNTS = ("rows", "left_out")


@dataclass(frozen=True)
class _Results:
    space: Space
    job: Job
    trials: Sequence[Trial]
    finished: Sequence[Trial]
    front: Sequence[Trial]
    """The winner is the first."""

    def dots(self, x: Callable[[Trial], float], score: str) -> list[Dot]:
        leaders = {trial.number for trial in self.front} if len(self.space.metric) > 1 else set()
        dots = []
        for trial in self.finished[::-1]:  # The best are drawn last, on top.
            text = f"Trial {trial.number}: {score} {trial.scores[score]:.2f}"
            tooltip = "\n".join([text, *as_overrides(trial.values)])
            dot = Dot(x(trial), trial.scores[score], tooltip)
            dots.append(dot._replace(kind="front") if trial.number in leaders else dot)
        return [*dots[:-1], dots[-1]._replace(kind="best")]


def write_sweep_report(
    folder: SweepFolder, plan: SweepPlan, trials: Sequence[Trial], winner: Run
) -> None:
    space, judged = plan.space, (trials, plan.space.metric, plan.job)
    results = _Results(space, plan.job, trials, ranked(*judged), front(*judged))
    every_score = _every_score(results)
    sections = [
        _winner(results, winner),
        *([_front(results)] if len(space.metric) > 1 else []),
        *([every_score] if every_score else []),
        _history(results),
        *([_importance(results)] if len(space.search) > 1 else []),
        *([] if every_score else [_by_key(results)]),
        Section("Trials", "trials.csv has every score.", tables=[_table(results, trials)]),
        Section("Space", listing=space_yaml(space)),
    ]
    title = f"{folder.path.name}: a sweep of {Path(space.job).stem}"
    folder.write(REPORT, render_sweep(title, list(_notes(plan, trials)), sections))
    if every_score:
        curves = [Curve(p.title, p.x_label, {"valid": p.line}) for p in every_score.plots]
        with tempfile.TemporaryDirectory() as drawn:
            write_figure(Path(drawn, FIGURES[0]).with_suffix(""), curves)
            folder.write_figures(Path(drawn))


def _notes(plan: SweepPlan, trials: Sequence[Trial]) -> Iterator[str]:
    states = Counter("interrupted" if t.state == "running" else t.state for t in trials)
    counts = ", ".join(f"{count} {state}" for state, count in states.items())
    planned = max(plan.space.trial_count, len(trials))
    spent = duration(sum(trial.seconds for trial in trials))
    yield f"Of {planned} trials: {counts}. They took {spent} in all."
    yield (
        "Trials are scored on validation data, which flatters the winner. Only the winner is scored"
        " on test."
    )
    if plan.space.asha and (signal := signal_of(plan.job)):
        rungs = ", ".join(f"{rung}%" for rung in plan.space.asha.rungs)
        yield f"ASHA compared trials on {signal.curve}, at {rungs} of the stage {signal.stage}."
    if plan.shared:
        yield f"These stages ran once, for all trials: {', '.join(plan.shared)}."


def _winner(results: _Results, run: Run) -> Section:
    best, metrics = results.front[0], run.metrics
    names = _score_names(results)
    rows = [
        [split, *(_figure(scores.get(name)) for name in names)] for split, scores in metrics.items()
    ]
    return Section(
        f"The winner: trial {best.number}",
        f"Its job is best.yaml, and its run is {run.folder.name}, beside this folder.",
        tables=[TextTable(["", *names], rows)],
        listing="\n".join(as_overrides(best.values)),
        definitions=_definitions(results.job, names),
    )


def _definitions(job: Job, names: Sequence[str]) -> dict[str, str]:
    """A space names a score by its key, and the other pages define it under its heading."""
    metrics = {each.name: each for each in metrics_of(job) if each.name in names}
    headings = {name: each.heading or name.capitalize() for name, each in metrics.items()}
    own = {headings[name]: m.description for name, m in metrics.items() if m.count or m.description}
    known = definitions_of(ScoreTable("", list(headings.values()), [], definitions=own))
    return {name: f"{each}: {known[each]}" for name, each in headings.items() if each in known}


def _front(results: _Results) -> Section:
    metrics = results.space.metric

    def plot(across: str, up: str) -> DotPlot:
        line = sorted((trial.scores[across], trial.scores[up]) for trial in results.front)
        dots = results.dots(lambda trial: trial.scores[across], up)
        return DotPlot(up, across, dots, line if len(metrics) == 2 else ())

    return Section(
        "Pareto front",
        "A filled dot is a trial that no other beats on one metric without losing on another. The"
        f" large one is the winner: the best of them on {metrics[0]}.",
        plots=[plot(*pair) for pair in combinations(metrics, 2)],
        tables=[_table(results, results.front)],
    )


def _history(results: _Results) -> Section:
    def plot(metric: str) -> DotPlot:
        dots = results.dots(lambda trial: trial.number, metric)
        numbers, scores = zip(*sorted((dot.x, dot.y) for dot in dots), strict=True)
        ends = [*numbers[1:], results.trials[-1].number]
        better = max if sign_of(metric, results.job) > 0 else min
        stairs = zip(numbers, ends, accumulate(scores, better), strict=True)
        line = [(x, best) for start, end, best in stairs for x in (start, end)]
        return DotPlot(metric, "trial", dots, line)

    text = (
        "A dot is a finished trial, and the line is the best so far. Point at a dot for its values."
    )
    return Section("History", text, plots=[plot(metric) for metric in results.space.metric])


def _importance(results: _Results) -> Section:
    found = [(m, importances(results.space, results.trials, m)) for m in results.space.metric]
    shares = [(metric, each) for metric, each in found if each]
    text = (
        f"Each key's share of the score's variance, by fANOVA on {len(results.finished)} finished"
        " trials. With few trials it is a rough guide."
    )
    too_few = "It takes four finished trials whose scores differ."
    return Section("Parameter importance", text if shares else too_few, shares=shares)


def _every_score(results: _Results) -> Section | None:
    """With one numeric key, each score is a function of it."""
    key, *others = results.space.search
    if others or not _is_numeric(results.space.search[key]):
        return None
    plots: list[DotPlot] = []
    for name in _score_names(results):
        dots = results.dots(lambda trial: _position(results.space, key, trial), name)
        # The selector's scores say nothing of a key that doesn't move them.
        if name.startswith("selector_") and len({dot.y for dot in dots}) == 1 and plots:
            continue
        line = sorted((dot.x, dot.y) for dot in dots)
        plots.append(DotPlot(name, key, dots, line, results.space.search[key].log))
    text = "On validation data. scores.svg and scores.pdf have the same plots, for print."
    return Section(f"Scores by {key}", text, plots=plots)


def _by_key(results: _Results) -> Section:
    def plot(metric: str, key: str) -> DotPlot:
        dimension = results.space.search[key]
        dots = results.dots(lambda trial: _position(results.space, key, trial), metric)
        names = [] if _is_numeric(dimension) else list(map(_shown, dimension.listed or []))
        return DotPlot(metric, key, dots, log=dimension.log, names=names)

    plots = [plot(metric, key) for metric in results.space.metric for key in results.space.search]
    return Section("Scores by key", "The other keys vary too. The large dot is the winner.", plots)


def _position(space: Space, key: str, trial: Trial) -> Any:
    dimension, value = space.search[key], trial.values[key]
    return value if _is_numeric(dimension) else dimension.position(value)


def _table(results: _Results, trials: Sequence[Trial]) -> TextTable:
    def row(trial: Trial) -> list[str]:
        state = {"running": "interrupted", "failed": f"failed: {trial.error}"}.get(trial.state)
        if trial.state == "stopped":
            state = f"stopped at {trial.reports[-1][0]:.0f}%"
        return [
            str(trial.number),
            *(_figure(trial.scores.get(name)) for name in results.space.metric),
            *(_shown(trial.values[key]) for key in results.space.search),
            duration(trial.seconds),
            state or trial.state,
        ]

    columns = ["trial", *results.space.metric, *results.space.search, "time", "state"]
    return TextTable(columns, list(map(row, trials)), strong=str(results.front[0].number))


def _score_names(results: _Results) -> list[str]:
    """The objectives, then the other scores that every finished trial has."""
    others = [
        name
        for name in results.front[0].scores
        if name not in _COUNTS and "/" not in name
        if all(name in trial.scores for trial in results.finished)
    ]
    return list(dict.fromkeys([*results.space.metric, *others]))


def _is_numeric(dimension: Dimension) -> bool:
    return all(type(value) in (int, float) for value in dimension.listed or [])


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else value_text(value)


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
