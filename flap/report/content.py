"""What a report shows, as plain data that suits any task. Every string is text, never markup."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

Verdict = Literal["supported", "contradicted", "doubtful", "unverifiable"]
"""Doubtful is a contradiction that rests on an uncertain reading."""


@dataclass(frozen=True)
class Score:
    value: float
    interval: tuple[float, float] | None = None
    spread: float | None = None
    """The standard deviation over seeds, of which `value` is then the mean."""
    p_value: float | None = None
    """Of a paired test against the table's baseline."""


@dataclass(frozen=True)
class ScoreRow:
    name: str
    values: Sequence[Score | None]
    """One for each column; None where the score doesn't apply."""
    group: str = ""
    """The heading that it shares with its neighbours, such as a split."""
    published: bool = False
    """Whether the figures are a paper's, and not measured by this run."""

    @property
    def label(self) -> str:
        return f"{self.name} (paper)" if self.published else self.name


@dataclass(frozen=True)
class ScoreTable:
    caption: str
    columns: Sequence[str]
    """The headings of the values. The column of names has none."""
    rows: Sequence[ScoreRow]
    notes: Sequence[str] = ()
    file: str = ""
    """The stem of its own files, if it has any."""
    definitions: Mapping[str, str] = field(default_factory=dict)
    """By heading, what a column means where `definitions.py` doesn't know, or means another."""

    def __post_init__(self) -> None:
        assert all(len(row.values) == len(self.columns) for row in self.rows)

    @property
    def groups(self) -> list[tuple[str, list[ScoreRow]]]:
        return [(name, list(rows)) for name, rows in groupby(self.rows, lambda row: row.group)]


@dataclass(frozen=True)
class Differences:
    """The settings in which runs differ."""

    runs: Sequence[str]
    settings: Mapping[str, Mapping[str, Any]]
    """By key, then by run. A run that has no such key is left out."""
    caption: str = "Settings that differ"
    file: str = "settings"

    @property
    def rows(self) -> list[list[str]]:
        """Each key, then its values as they would be typed."""

        def text(value: Any) -> str:
            return (
                value
                if isinstance(value, str)
                else json.dumps(value, ensure_ascii=False, default=str)
            )

        return [
            [key, *(text(values[run]) if run in values else "n/a" for run in self.runs)]
            for key, values in self.settings.items()
        ]


@dataclass(frozen=True)
class Curve:
    title: str
    x_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    file: str = ""
    """The stem of the figure that it is a panel of, if any."""


@dataclass(frozen=True)
class StageTime:
    name: str
    seconds: float
    cached: bool = False
    notes: Sequence[str] = ()


class Place(NamedTuple):
    """A cell of an example's tables, counted from 0. Without a column, it is the whole row."""

    table: int
    row: int
    column: int | None = None


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    """Character offsets in the text, end exclusive."""
    verdict: Verdict
    tooltip: str = ""
    cells: Sequence[Place] = ()
    passages: Sequence[tuple[int, int]] = ()
    """Offsets in the example's `source`. A browser lights these and the cells with the span."""
    lights_subtitle: bool = False
    """Whether it rests on the example's subtitle, as a weekday does on a game's date."""
    kind: str = ""
    """The kind of claim, which a browser filters by."""
    note: str = ""
    evidence: Sequence[str] = ()
    """Lines on what it rests on outside the example, such as other games."""


@dataclass(frozen=True)
class MarkedText:
    name: str
    text: str
    spans: Sequence[Span] = ()
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Shown under the text, each with its heading."""
    reference: bool = False
    """Whether the other texts are compared with it. Filters pass over its claims."""

    def __post_init__(self) -> None:
        assert all(0 <= span.start <= span.end <= len(self.text) for span in self.spans)


@dataclass(frozen=True)
class Cell:
    text: str
    shade: float = 0.0
    """From 0, plain, to 1, darkest."""
    tooltip: str = ""


@dataclass(frozen=True)
class ShadedTable:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    """One cell for each column. The first is the row's heading."""

    def __post_init__(self) -> None:
        assert all(len(row) == len(self.columns) for row in self.rows)


@dataclass(frozen=True)
class Example:
    title: str
    texts: Sequence[MarkedText]
    tables: Sequence[ShadedTable] = ()
    side_by_side: bool = False
    file: str = ""
    """The stem of the page that it is also on, if any."""
    subtitle: str = ""
    """A fact such as a game's date. A browser shows it above the tables."""
    source: str = ""
    """The text that the others were written from, such as an article."""
    errors: int = 0
    """What a browser sorts by."""
    unsourced: int = field(default=0, kw_only=True)
    """Numbers with no source, where every number should have one."""
    tags: Mapping[str, str] = field(default_factory=dict)
    """Such as `{"operator": "Add"}`. A browser has a filter for each name."""


@dataclass(frozen=True)
class Browser:
    """Any number of examples, to search and sort. The page draws one at a time."""

    heading: str
    examples: Sequence[Example]
    verdicts: Mapping[Verdict, str] = field(default_factory=dict)
    """The task's own words for the verdicts, where it has any."""
    error: str = "error"
    """The noun for what `Example.errors` counts."""
    shading: str = ""
    """What a shaded cell, or a marked passage of a source, means."""


@dataclass(frozen=True)
class Report:
    """A section with nothing in it is left out of the page."""

    title: str
    notes: Sequence[str] = ()
    score_tables: Sequence[ScoreTable] = ()
    curves: Sequence[Curve] = ()
    stages: Sequence[StageTime] = ()
    job_yaml: str = ""
    examples: Sequence[Example] = ()
    """A few, all written out. They need no script, and they print."""
    browser: Browser | None = None
    differences: Differences | None = None
