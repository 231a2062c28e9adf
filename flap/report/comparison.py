"""Rows that compare systems on the same examples, with a paper's figures beside them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from flap.report.content import Score, ScoreRow
from flap.report.statistics import FEWEST_FOR_A_TEST, Resampled

SPLIT_TITLES = {"test": "Test", "valid": "Validation"}


@dataclass(frozen=True)
class Entry:
    name: str
    estimate: Resampled
    baseline: Resampled | None = None
    tag: str = ""
    """Follows the name in brackets, where this is not the model that the paper means by it."""


def against(baseline: Resampled, estimates: Mapping[str, Resampled], tag: str = "") -> list[Entry]:
    return [Entry(name, estimate, baseline, tag) for name, estimate in estimates.items()]


def compared_rows(
    group: str,
    entries: Iterable[Entry],
    scores: Iterable[str],
    published: Mapping[str, Sequence[float | None]] | None = None,
) -> list[ScoreRow]:
    """A paper's row follows ours of the same name. Its other rows come last."""
    scores = list(scores)
    theirs = {
        name.casefold(): ScoreRow(name, [_printed(each) for each in figures], group, published=True)
        for name, figures in (published or {}).items()
    }
    rows = []
    for entry in entries:
        values = [entry.estimate.score(score, entry.baseline) for score in scores]
        rows.append(ScoreRow(entry.name + (f" ({entry.tag})" if entry.tag else ""), values, group))
        if entry.name.casefold() in theirs:
            rows.append(theirs.pop(entry.name.casefold()))
    return [*rows, *theirs.values()]


def method_notes(rows: Iterable[ScoreRow], baseline: str) -> list[str]:
    """How to read the tests and the spreads that these rows have."""
    scores = [score for row in rows for score in row.values if score]
    notes = [f"Paired bootstrap tests are against {baseline}."]
    if all(score.p_value is None for score in scores):
        notes = [
            f"A paired test needs two systems on the same {FEWEST_FOR_A_TEST} or more examples."
        ]
    if any(score.spread is not None for score in scores):
        notes.append(
            "± is the standard deviation over seeds. Intervals and tests are of the seeds' mean,"
            " and allow for the choice of examples alone."
        )
    return notes


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _printed(figure: float | None) -> Score | None:
    return None if figure is None else Score(figure)


Figures = Mapping[str, tuple[float | None, ...]]
"""By system, in the order of our table's columns."""
