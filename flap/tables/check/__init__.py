"""Traces each number of a text to a general table."""

import re

from flap.tables.check.claims import TableClaim
from flap.tables.check.counting import SCORER_VERSION, number_counts
from flap.tables.check.index import TableIndex
from flap.tables.check.sentences import read_sentences
from flap.tables.check.terms import name_terms
from flap.tables.check.tracing import trace_text
from flap.tables.table import Cell, Table

__all__ = [
    "CHECKER_VERSION",
    "SCORER_VERSION",
    "TableClaim",
    "fix",
    "number_counts",
    "stated_cells",
    "trace",
]

CHECKER_VERSION = 1
"""Goes up with any change to the verdicts or to the stated cells."""

# A sum or a mean of more cells than these says nothing of which cells matter.
_MOST_CELLS_STATED = 6


def trace(table: Table, text: str) -> list[TableClaim]:
    """A claim for each number, in order, and one for each verb that has the wrong direction."""
    return trace_text(TableIndex(table), text)


def stated_cells(table: Table, text: str) -> set[Cell]:
    """The cells outside the name columns that the text states, calculates from or quotes."""
    index = TableIndex(table)
    cells = _quoted(index, text)
    for claim in trace_text(index, text):
        if claim.likely_source:
            cells.add(claim.likely_source)
        elif claim.verdict == "supported":
            if len(claim.cells) <= _MOST_CELLS_STATED:
                cells.update(claim.cells)
            elif "share" in claim.calculation:
                cells.add(claim.cells[0])
    return {cell for cell in cells if cell.column not in index.name_columns}


def fix(table: Table, text: str) -> str:
    """The text with its sure contradictions corrected. All else stays, to the character."""
    edits = {c.correction for c in trace(table, text) if c.sure and c.correction}
    pieces, done = [], 0
    for start, end, words in sorted(edits):
        if start >= done:
            pieces += [text[done:start], words]
            done = end
    return "".join([*pieces, text[done:]])


def _quoted(index: TableIndex, text: str) -> set[Cell]:
    """Cells of words that a sentence repeats: in a row that it names, or in only one row."""
    holders: dict[tuple[str, ...], list[Cell]] = {}
    for cell in index.table.cells():
        is_other = cell.column not in index.name_columns and cell not in index.values
        if is_other and re.search(r"[^\W\d_]{2}", index.table[cell]):
            holders.setdefault(name_terms(index.table[cell]), []).append(cell)
    holders.pop((), None)
    quoted: set[Cell] = set()
    for sentence in read_sentences(index, text) if holders else ():
        said = {term.text for term in sentence.terms}
        rows = sentence.rows(sentence.row_mentions)
        for terms, cells in holders.items():
            if said.issuperset(terms):
                quoted.update(cells if len(cells) == 1 else (c for c in cells if c.row in rows))
    return quoted
