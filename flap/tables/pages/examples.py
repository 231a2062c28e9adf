"""A table as a report's example: its texts, with their numbers marked, and its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from flap.report import content
from flap.report.content import Browser, Example, MarkedText, Place, ShadedTable, Span, Verdict
from flap.report.verdicts import shown_verdict
from flap.tables.check import TableClaim, trace
from flap.tables.explaining import describe, remark
from flap.tables.table import Cell, Table

Selection = Mapping[Cell, float]
"""The score, from 0 to 100, of each cell that the selector chose."""

VERDICTS: Mapping[Verdict, str] = {"unverifiable": "without a source"}

_SELECTED = "Chosen by the selector: the bluer, the surer."
_LEAST_SHADE = 0.01


def table_browser(heading: str, examples: Sequence[Example], is_shaded: bool = False) -> Browser:
    return Browser(heading, examples, VERDICTS, shading=_SELECTED * is_shaded)


def table_example(
    table: Table, texts: Sequence[MarkedText], selection: Selection | None = None
) -> Example:
    """Its errors are the sure contradictions of the first text, unless that is the reference."""
    judged = [span for text in texts[:1] if not text.reference for span in text.spans]
    return Example(
        table.title or table.id,
        texts,
        [_shaded(table, selection or {})],
        subtitle=f"{table.id}: {table.title}" if table.title else table.id,
        errors=sum(span.verdict == "contradicted" for span in judged),
        unsourced=sum(span.verdict == "unverifiable" for span in judged),
    )


def marked_text(
    name: str, table: Table, text: str, claims: Sequence[TableClaim] | None = None
) -> MarkedText:
    """Without `claims`, the text is traced here."""
    found = trace(table, text) if claims is None else claims
    return MarkedText(name, text, list(map(_span, found)))


def marked_reference(table: Table) -> MarkedText:
    return replace(marked_text("Reference", table, table.summary), reference=True)


def _span(claim: TableClaim) -> Span:
    is_a_heading = claim.verdict == "supported" and not claim.cells and not claim.calculation
    return Span(
        claim.start,
        claim.end,
        shown_verdict(claim),
        describe(claim),
        [Place(0, *cell) for cell in claim.cells],
        lights_subtitle=is_a_heading and "title" in claim.note,
        kind="calculations" if claim.calculation else "cells" if claim.cells else "other numbers",
        note=remark(claim),
    )


def _shaded(table: Table, selection: Selection) -> ShadedTable:
    def shown(cell: Cell) -> content.Cell:
        if cell not in selection:
            return content.Cell(table[cell])
        score = selection[cell]
        shade = max(score / 100, _LEAST_SHADE)
        return content.Cell(table[cell], shade, f"selected, with a score of {score:.0f}")

    columns = range(len(table.header))
    rows = [[shown(Cell(row, column)) for column in columns] for row in range(len(table.rows))]
    # The browser shows the caption in the header's corner.
    return ShadedTable(table.header[0], table.header, rows)
