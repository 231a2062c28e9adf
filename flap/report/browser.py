"""A browser's examples as the JSON that `templates/script/` draws, and that script."""

import base64
import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

from flap.report.content import Browser, Example, MarkedText, ShadedTable, Span
from flap.report.filters import filter_values, judged_spans
from flap.report.marks import MILDEST_FIRST, cut

# They share one scope, and the last one starts the page.
_SCRIPT_PARTS = ("data", "finding", "address", "drawing", "explaining", "input")


def browser_json(browser: Browser) -> str:
    """JSON Lines: an index, then each example, which is parsed only when it is needed.

    It is safe inside a script element, as it has no `<` with which a text could end that element.
    """
    shared: dict[Any, int] = {}
    lines = [_line(_example(example, shared)) for example in browser.examples]
    index = {
        "verdicts": [[each, browser.verdicts.get(each, each)] for each in MILDEST_FIRST],
        "error": browser.error,
        "examples": [_entry(example, shared) for example in browser.examples],
        "shared": list(shared),
    }
    return "\n".join([_line(index), *lines])


@cache
def browser_script() -> str:
    folder = resources.files("flap.report") / "templates/script"
    parts = ((folder / f"{part}.js").read_text("utf-8") for part in _SCRIPT_PARTS)
    return "\n".join(['"use strict";', *parts])


def script_hash(script: str) -> str:
    """What a Content-Security-Policy names to allow this script alone."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _line(content: dict[str, Any]) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _entry(example: Example, shared: dict[Any, int]) -> dict[str, Any]:
    """Enough to list, sort and filter the example without parsing it."""
    spans = judged_spans(example)
    claims = {(MILDEST_FIRST.index(span.verdict), _share(span.kind, shared)) for span in spans}
    return {
        "title": example.title,
        "errors": example.errors,
        "unsourced": example.unsourced,
        "doubts": sum(span.verdict == "doubtful" for span in spans),
        "values": filter_values(example),
        "verdictsAndKinds": sorted(claims),
    }


def _example(example: Example, shared: dict[Any, int]) -> dict[str, Any]:
    spans = [span for text in example.texts for span in text.spans]
    passages = sorted({passage for span in spans for passage in span.passages})
    return {
        "subtitle": example.subtitle,
        "texts": [_text(text, passages, shared) for text in example.texts],
        "source": _pieces(example.source, passages),
        "tables": [_table(table, shared) for table in example.tables],
    }


def _text(
    text: MarkedText, passages: Sequence[tuple[int, int]], shared: dict[Any, int]
) -> dict[str, Any]:
    return {
        "name": text.name,
        "pieces": _pieces(text.text, [(span.start, span.end) for span in text.spans]),
        "claims": [_claim(span, passages, shared) for span in text.spans],
        "lists": list(text.lists.items()),
        "reference": text.reference,
    }


def _claim(span: Span, passages: Sequence[tuple[int, int]], shared: dict[Any, int]) -> list[Any]:
    """A list, as a page has tens of thousands. What few claims have comes last, by name."""
    rare = {
        "passages": [passages.index(passage) for passage in span.passages],
        "lightsSubtitle": span.lights_subtitle,
        "note": span.note,
        "evidence": [_share(line, shared) for line in span.evidence],
    }
    given = {name: value for name, value in rare.items() if value}
    kind, tooltip = _share(span.kind, shared), _share(span.tooltip, shared)
    return [MILDEST_FIRST.index(span.verdict), kind, tooltip, span.cells, *[given] * bool(given)]


def _pieces(text: str, ranges: Sequence[tuple[int, int]]) -> list[str | list[str | int]]:
    """Cut here, as JavaScript counts characters otherwise. A marked piece lists its ranges."""
    return [
        [text[start:end], *covering] if covering else text[start:end]
        for start, end, covering in cut(text, ranges)
    ]


def _table(table: ShadedTable, shared: dict[Any, int]) -> dict[str, Any]:
    return {
        "caption": table.caption,
        "columns": _share(tuple(table.columns), shared),
        "rows": [
            [
                [cell.text, round(cell.shade, 2), _share(cell.tooltip, shared)]
                if cell.shade or cell.tooltip
                else cell.text
                for cell in row
            ]
            for row in table.rows
        ],
    }


def _share(value: str | tuple[str, ...], shared: dict[Any, int]) -> int:
    """What examples repeat is stored once, and they hold its index."""
    return shared.setdefault(value, len(shared))
