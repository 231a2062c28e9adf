"""Judges a number that differs from the one cell that its sentence names."""

from collections.abc import Sequence
from dataclasses import replace

from flap.tables.cell_numbers import scale_in
from flap.tables.check import wording
from flap.tables.check.claims import TableClaim, claim_of
from flap.tables.check.fixing import correction
from flap.tables.check.numbers import Number
from flap.tables.check.rounding import is_fair, is_within_bound
from flap.tables.check.sentences import Sentence
from flap.tables.table import Cell
from flap.tables.values import Amount, in_digits


def against(
    sentence: Sentence,
    number: Number,
    cell: Cell,
    elsewhere: Cell | None,
    doubts: int,
    others: Sequence[Number],
) -> TableClaim | None:
    """None if the number is too unlike the cell to be an attempt at it.

    Args:
        cell: The one that is named.
        elsewhere: One that does have the number.
        doubts: Signs that the number is of something else. With any, the claim is not sure.
        others: The sentence's numbers that are no part of a name.
    """
    index = sentence.index
    amount, said = index.values[cell], abs(number.size)
    truth = abs(amount.size)
    if number.kind != "amount":
        return None
    if excuse := _excuse(number, amount) or _unscaled(sentence, number, cell):
        claim = claim_of(index, number, "unverifiable", [cell], note=excuse)
        return replace(claim, likely_source=elsewhere or cell)
    if is_within_bound(number, truth):
        return claim_of(index, number, "unverifiable", [cell], note="True, but not close.")
    is_misscaled = any(is_fair(number, truth * 1000.0**power) for power in (-3, -2, -1, 1, 2, 3))
    is_a_count = is_counted(sentence, number, cell)
    is_alike = truth / 3 <= said <= truth * 3 or (is_a_count and max(said, truth) < 100)
    if not (is_alike or is_misscaled or elsewhere):
        return None
    note = "The scale differs." if is_misscaled else ""
    if elsewhere:
        note = f"The number is elsewhere: {index.describe(elsewhere)}."
    # "108.035" may be 108,035, and "116 gigawatts" may be 116,000 megawatts.
    may_be_a_unit = is_misscaled and number.scale == amount.scale == 1
    is_sure = not doubts and not may_be_a_unit and _has_one_reading(sentence, number, cell, others)
    if elsewhere and _is_named_too(sentence, elsewhere, cell):
        # Two numbers that have changed places are sure. One alone may be misread.
        is_sure = is_sure and any(is_fair(other, truth) for other in others)
    claim = claim_of(index, number, "contradicted", [cell], amount.size, note=note)
    return replace(claim, sure=is_sure, correction=correction(sentence.text, number, amount.size))


def _is_named_too(sentence: Sentence, other: Cell, cell: Cell) -> bool:
    rows = sentence.rows([each for each in sentence.row_mentions if each.is_clear])
    columns = sentence.columns([each for each in sentence.column_mentions if each.is_clear])
    return other.row in {cell.row, *rows} and other.column in {cell.column, *columns}


def _excuse(number: Number, amount: Amount) -> str:
    """Why the number may be true of this cell, though the table can't show it."""
    said, truth = abs(number.size), abs(amount.size)
    step = number.scale * 0.1**number.decimals
    if abs(number.value) >= 10 and 0 < truth - said < step * 0.999:
        return "The cell's last digits are dropped, not rounded."
    cell_step = amount.scale * 0.1 ** len(in_digits(amount.value, 12).partition(".")[2])
    if step < cell_step and abs(truth - said) <= cell_step / 2:
        return "It has more digits than the table gives."
    if amount.scale == 1 < number.scale and is_fair(number, truth * number.scale):
        return "The table has these digits, but doesn't give this scale."
    return ""


def _unscaled(sentence: Sentence, number: Number, cell: Cell) -> str:
    """A title's "in millions" seldom holds for every column, such as a count of shops."""
    index = sentence.index
    amount = index.values[cell]
    is_as_written = number.scale == 1 < amount.scale and is_fair(number, abs(amount.value))
    is_from_title = scale_in(index.table.title) and not scale_in(index.table.header[cell.column])
    if is_as_written and is_from_title:
        return "The cell has these digits, if the title's scale isn't meant for it."
    return ""


def is_counted(sentence: Sentence, number: Number, cell: Cell) -> bool:
    """Whether the next word is one of the column's name, as in "3 goals"."""
    index = sentence.index
    following = next((term.text for term in sentence.terms if term.start >= number.end), "")
    return following in index.column_names.names[index.columns.index(cell.column)]


def _has_one_reading(
    sentence: Sentence, number: Number, cell: Cell, others: Sequence[Number]
) -> bool:
    index = sentence.index
    start, end = sentence.clause(number.start)
    is_alone = sum(start <= each.start < end for each in others) == 1
    if not is_alone or "respectively" in sentence.text[sentence.start : sentence.end]:
        return False
    before, after = sentence.before(number), sentence.after(number)
    is_a_range = wording.RANGE_BEFORE.search(before) or wording.RANGE_AFTER.match(after)
    holds_rates = " per " in f" {index.table.title} {index.table.header[cell.column]}".lower()
    if is_a_range or (wording.RATE_AFTER.match(after) and not holds_rates):
        return False
    if sentence.joins(sentence.row_mentions) or sentence.joins(sentence.column_mentions):
        return False
    is_a_score = index.owner(cell.column) is not None and sentence.after(number).startswith(" goal")
    if is_a_score or is_counted(sentence, number, cell):
        return True
    is_a_part = len(index.columns) > 1 or cell.row not in index.row_times
    if is_a_part and sentence.says(wording.SUM) and not index.is_total(cell.row):
        return False
    return len(index.columns) == 1 or any(each.is_clear for each in sentence.column_mentions)
