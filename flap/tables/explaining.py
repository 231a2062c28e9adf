"""A claim about a table, in words."""

from flap.tables.check import TableClaim
from flap.tables.values import in_digits

_MOST_CELLS_LISTED = 4


def describe(claim: TableClaim) -> str:
    """Where its number comes from, or why it isn't supported. Its `note` may add to this."""
    listed = claim.evidence[:_MOST_CELLS_LISTED]
    more = len(claim.cells) - len(listed)
    cells = "; ".join(listed) + f"; and {more:,} more" * (more > 0)
    if claim.verdict == "unverifiable":
        return f"Not confirmed by {cells}." if cells else "No source in the table."
    if claim.calculation:
        source = f"{claim.calculation} is {_shown(claim.expected)}" + f" ({cells})" * bool(cells)
    else:
        source = cells
    if claim.verdict == "supported":
        return f"From the table: {source}." if source else ""
    verdict = "Wrong" if claim.sure else "Probably wrong"
    return f"{verdict}. In the table: {source or _shown(claim.expected)}."


def describe_fully(claim: TableClaim) -> str:
    return " ".join(f"{describe(claim)} {remark(claim)}".split())


def remark(claim: TableClaim) -> str:
    """Its note, unless that only repeats its calculation."""
    return "" if claim.note == f"Read as {claim.calculation}." else claim.note


def _shown(value: object) -> str:
    if not isinstance(value, int | float):
        return str(value)
    return in_digits(value, 2) if abs(value) >= 1 else f"{value:.3g}"
