"""A report as one HTML file that opens offline. Only a browser of examples needs a script."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from flap.errors import InputError
from flap.report.browser import browser_json, browser_script, script_hash
from flap.report.content import MarkedText, Report, Span
from flap.report.definitions import definitions_of
from flap.report.filters import filters_of
from flap.report.formats import interval_text, is_significant, mean_text
from flap.report.marks import cut, worst
from flap.report.plots import curve_svg, line_style
from flap.report.statistics import CONFIDENCE

if TYPE_CHECKING:
    from jinja2 import Template


def write_report(path: Path, report: Report) -> None:
    try:
        path.write_text(render_report(report), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def render_report(report: Report) -> str:
    scores = (score for table in report.score_tables for row in table.rows for score in row.values)
    texts = (text for example in report.examples for text in example.texts)
    return template("report.html").render(
        title=report.title,
        report=report,
        has_intervals=any(score and score.interval for score in scores),
        verdicts={span.verdict for text in texts for span in text.spans},
        browser=report.browser if report.browser and report.browser.examples else None,
        browser_script=browser_script(),
        confidence=CONFIDENCE,
        curve_svg=curve_svg,
        line_style=line_style,
    )


@cache
def template(name: str) -> "Template":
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
        browser_json=browser_json,
        script_hash=script_hash,
        definitions=definitions_of,
        menus=filters_of,
        duration=_duration,
        mean=mean_text,
        span=interval_text,
        significant=is_significant,
    )
    return environment.get_template(name)


def _pieces(marked: MarkedText) -> Iterator[tuple[str, Span | None]]:
    """Claims on the same words share a mark, which shows the worst verdict."""
    for start, end, covering in cut(marked.text, [(s.start, s.end) for s in marked.spans]):
        spans = [marked.spans[index] for index in covering]
        lines = (line for span in spans for line in (span.tooltip, span.note, *span.evidence))
        tooltip = "\n".join(filter(None, lines))
        yield marked.text[start:end], Span(start, end, worst(spans), tooltip) if spans else None


def _duration(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
