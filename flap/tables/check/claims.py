"""A claim about a general table."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from flap.facts.verdicts import UNPLACED, Claim, Value, Verdict
from flap.tables.check.index import TableIndex
from flap.tables.check.numbers import Number
from flap.tables.table import Cell

_MOST_EVIDENCE = 12


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class TableClaim(Claim):
    """`entity` is the row's name and `attribute` the column's. Values have their scale in them."""

    cells: tuple[Cell, ...] = ()
    """The cells behind the verdict. `evidence` has the first twelve in words."""
    calculation: str = ""
    """How the cells give the number, such as "the sum of 3 cells". Empty for one cell."""
    likely_source: Cell | None = None
    """For a number that is not supported, the cell that it was probably taken from."""
    correction: Edit | None = None
    """What makes a contradicted claim true, in the writer's format."""

    def as_claim(self) -> Claim:
        return Claim(**{field.name: getattr(self, field.name) for field in fields(Claim)})


def claim_of(
    index: TableIndex,
    number: Number,
    verdict: Verdict,
    cells: Sequence[Cell] = (),
    expected: float | None = None,
    *,
    calculation: str = "",
    note: str = "",
) -> TableClaim:
    rows, columns = {cell.row for cell in cells}, {cell.column for cell in cells}
    return TableClaim(
        number.start,
        number.end,
        entity=index.row_name(cells[0].row) if len(rows) == 1 else None,
        attribute=index.table.header[cells[0].column] if len(columns) == 1 else UNPLACED,
        value=_plain(number.size),
        verdict=verdict,
        expected=None if expected is None else _plain(expected),
        note=note or (f"Read as {calculation}." if calculation else ""),
        evidence=tuple(map(index.describe, cells[:_MOST_EVIDENCE])),
        cells=tuple(cells),
        calculation=calculation,
    )


def _plain(value: float) -> Value:
    value = float(f"{value:.12g}")
    return int(value) if value.is_integer() else value
