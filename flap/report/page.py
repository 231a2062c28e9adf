"""A report as one HTML file that opens offline and runs no script."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from flap.errors import InputError
from flap.report.content import MarkedText, Report, Span
from flap.report.formats import interval_text, is_significant, mean_text
from flap.report.plots import curve_svg, line_style
from flap.report.statistics import CONFIDENCE

if TYPE_CHECKING:
    from jinja2 import Template

_MILDEST_FIRST = ("supported", "unverifiable", "contradicted")


def write_report(path: Path, report: Report) -> None:
    try:
        path.write_text(render_report(report), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def render_report(report: Report) -> str:
    scores = (score for table in report.score_tables for row in table.rows for score in row.values)
    texts = (text for example in report.examples for text in example.texts)
    return _template().render(
        report=report,
        has_intervals=any(score and score.interval for score in scores),
        has_marks=any(text.spans for text in texts),
        confidence=CONFIDENCE,
        curve_svg=curve_svg,
        line_style=line_style,
    )


@cache
def _template() -> "Template":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("flap.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        pieces=_pieces,
        duration=_duration,
        mean=mean_text,
        span=interval_text,
        significant=is_significant,
    )
    return environment.get_template("report.html")


def _pieces(marked: MarkedText) -> Iterator[tuple[str, Span | None]]:
    """The whole text in order, cut into plain and marked pieces."""
    position = 0
    for span in _without_overlaps(marked.spans):
        yield marked.text[position : span.start], None
        yield marked.text[span.start : span.end], span
        position = span.end
    yield marked.text[position:], None


def _without_overlaps(spans: Sequence[Span]) -> list[Span]:
    """One number can make several claims. They share a mark, which shows the worst verdict."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, span.end)):
        if merged and span.start < merged[-1].end:
            earlier = merged.pop()
            span = Span(
                start=earlier.start,
                end=max(earlier.end, span.end),
                verdict=max(earlier.verdict, span.verdict, key=_MILDEST_FIRST.index),
                tooltip="\n".join(filter(None, (earlier.tooltip, span.tooltip))),
            )
        merged.append(span)
    return merged


def _duration(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
