"""Gives each number of a text its verdict."""

import re
from collections.abc import Sequence
from dataclasses import replace

from flap.tables.check import wording
from flap.tables.check.calculations import Result, calculations, is_a_change
from flap.tables.check.claims import TableClaim, claim_of
from flap.tables.check.contradicting import against, is_counted
from flap.tables.check.directions import direction_claims, direction_of, is_reversed_comparison
from flap.tables.check.fixing import correction, opposite
from flap.tables.check.index import TableIndex
from flap.tables.check.labels import as_a_label, as_a_placing, in_a_text_cell, is_a_day
from flap.tables.check.numbers import Number
from flap.tables.check.placing import Place, cells_saying, place_of, strangeness
from flap.tables.check.rounding import is_fair, is_rounded, is_within_bound, significant_digits
from flap.tables.check.scores import score_claims
from flap.tables.check.sentences import Sentence, read_sentences
from flap.tables.table import Cell

# Up to this `strangeness` a number is taken to be of the cell that is named. Only zero is sure.
_DOUBTFUL = 2
_GROWTH = re.compile(r"growth|change|increase", re.IGNORECASE)


def trace_text(index: TableIndex, text: str) -> list[TableClaim]:
    claims: list[TableClaim] = []
    earlier: list[Cell] = []
    for sentence in read_sentences(index, text):
        found = _Tracing(sentence, earlier).claims() if sentence.numbers else []
        claims += sorted(found, key=lambda claim: claim.start)
        earlier = _stated(index, found) or earlier
    return claims


def _stated(index: TableIndex, claims: Sequence[TableClaim]) -> list[Cell]:
    return [
        claim.cells[0]
        for claim in claims
        if claim.verdict == "supported" and len(claim.cells) == 1 and claim.cells[0] in index.values
    ]


class _Tracing:
    """One sentence. The plainest readings come first, and the others build on them."""

    def __init__(self, sentence: Sentence, earlier: Sequence[Cell]) -> None:
        self.sentence = sentence
        self.index = sentence.index
        self.earlier = earlier
        self.found: dict[Number, TableClaim] = {}
        self.amounts: list[Number] = []

    def claims(self) -> list[TableClaim]:
        sentence = self.sentence
        scores = list(score_claims(sentence))
        for number in sentence.numbers:
            if any(score.start <= number.start < score.end for score in scores):
                continue
            if claim := as_a_label(sentence, number):
                self.found[number] = claim
            elif number.kind == "ordinal":
                self.found[number] = as_a_placing(sentence, number) or self._unknown(number)
            elif is_a_day(sentence, number) or (
                number.kind == "year" and not self._candidates(number)
            ):
                self.found[number] = self._unknown(number)
            else:
                self.amounts.append(number)
        places = {number: place_of(sentence, number, self.amounts) for number in self.amounts}
        cells = {number: self._candidates(number) for number in self.amounts}
        for number, place in places.items():
            named = [cell for cell in cells[number] if place.allows(cell)]
            if named and (place.rows or place.cell) and not self._is_a_gap(number, named[0]):
                self.found[number] = self._of_cell(number, self._best(number, named))
        for number, place in places.items():
            if number not in self.found:
                self.found[number] = self._unplaced(number, place, cells[number])
        self._doubt_years()
        return [*scores, *self.found.values(), *direction_claims(sentence, self.found)]

    def _candidates(self, number: Number) -> list[Cell]:
        cells = cells_saying(self.sentence, number)
        if number.kind == "year":
            return [cell for cell in cells if self.index.size(cell) == number.value]
        return cells

    def _best(self, number: Number, cells: Sequence[Cell]) -> Cell:
        """Of cells that fit, the nearest, and then the one that the text has been speaking of."""
        index, sentence = self.index, self.sentence
        taken = set(self._stated())
        rows = sentence.rows(sentence.row_mentions)
        columns = sentence.columns(sentence.column_mentions)
        return min(
            cells,
            key=lambda cell: (
                cell in taken,
                number.value < 0 <= index.size(cell),
                not is_rounded(number, index.size(cell)),
                cell.row not in rows,
                cell.column not in columns,
                abs(abs(index.size(cell)) - abs(number.size)),
                index.size(cell) < 0,
                not any(cell.row == each.row for each in self.earlier),
                min((abs(cell.row - each.row) for each in taken), default=0),
                -index.row_times.get(cell.row, 0) if len(cells) > 1 else 0,
                cell,
            ),
        )

    def _stated(self) -> list[Cell]:
        return _stated(self.index, [self.found[n] for n in self.amounts if n in self.found])

    def _unknown(self, number: Number) -> TableClaim:
        quoted = in_a_text_cell(self.sentence, number)
        return quoted or claim_of(self.index, number, "unverifiable")

    def _is_a_gap(self, number: Number, cell: Cell) -> bool:
        """ "3 points more" is no cell's 3, unless the table itself holds changes."""
        is_coarse = not number.decimals and abs(number.value) < 100 and number.scale == 1
        is_rate = self.index.values[cell].is_percent or self._holds_changes(cell)
        return is_coarse and not is_rate and is_a_change(self.sentence, number)

    def _holds_changes(self, cell: Cell) -> bool:
        table = self.index.table
        return bool(_GROWTH.search(f"{table.title} {table.header[cell.column]}"))

    def _of_cell(self, number: Number, cell: Cell) -> TableClaim:
        """The digits are the cell's. What is left to judge is the sign."""
        sentence, truth = self.sentence, self.index.size(cell)
        word = direction_of(sentence, number) if is_a_change(sentence, number) else None
        if number.value < 0:
            is_right = truth < 0
        elif truth < 0:
            is_right = not word["rise"] if word else sentence.says(wording.NEGATIVE)
        else:
            is_growth = re.search(r"(?i)growth", self.index.table.header[cell.column])
            is_right = not (word and not word["rise"] and is_growth and truth > 0)
            is_right = is_right and not self._is_a_gain_told_as_a_loss(number, cell)
        if is_right:
            return claim_of(self.index, number, "supported", [cell], truth)
        claim = claim_of(
            self.index, number, "contradicted", [cell], truth, note="The sign differs."
        )
        edit = opposite(sentence.text, *word.span()) if word and number.value > 0 else None
        is_sure = bool(edit) and not strangeness(sentence, number, self.amounts)
        return replace(claim, sure=is_sure, correction=edit)

    def _is_a_gain_told_as_a_loss(self, number: Number, cell: Cell) -> bool:
        table = self.index.table
        names = f"{table.header[cell.column]} {table.rows[cell.row][0]}"
        is_a_gain = wording.GAIN_HEADING.search(names) and "loss" not in names.lower()
        return bool(is_a_gain and wording.LOSS_BEFORE.search(self.sentence.before(number)))

    def _unplaced(self, number: Number, place: Place, cells: Sequence[Cell]) -> TableClaim:
        """A number that is in no row that its clause names."""
        sentence, stated = self.sentence, self._stated()
        results = list(calculations(sentence, number, stated, self.earlier))
        for result in results:
            if is_fair(number, result.value) and (number.value >= 0 or result.value < 0):
                return self._of_result(number, result)
        if quoted := in_a_text_cell(sentence, number):
            return quoted
        doubts = strangeness(sentence, number, self.amounts)
        if is_a_change(sentence, number) and not (place.cell and self._holds_changes(place.cell)):
            if len(results) == 1 and doubts <= _DOUBTFUL and not any(map(place.allows, cells)):
                return self._wrong_result(number, results[0], doubts)
            cells = [cell for cell in cells if self._holds_changes(cell) or number.decimals]
        elif place.cell and place.cell not in stated and self._is_meant(number, place.cell, doubts):
            elsewhere = self._best(number, cells) if cells else None
            doubts += bool(results)
            if claim := against(sentence, number, place.cell, elsewhere, doubts, self.amounts):
                return claim
        return self._unnamed(number, place, cells, doubts)

    def _is_meant(self, number: Number, cell: Cell, doubts: int) -> bool:
        """A small count with the column's own noun, "two goals", outweighs more doubts."""
        is_small = abs(number.size) < 100 and not number.is_percent and not number.decimals
        is_a_count = is_small and is_counted(self.sentence, number, cell)
        return doubts <= _DOUBTFUL * (2 if is_a_count else 1)

    def _unnamed(
        self, number: Number, place: Place, cells: Sequence[Cell], doubts: int
    ) -> TableClaim:
        """A cell that isn't named is the source only if the sentence doesn't point to another."""
        sentence, index, stated = self.sentence, self.index, self._stated()
        cells = [cell for cell in cells if _is_no_accident(sentence, number, cell, doubts)]
        if not cells:
            return claim_of(index, number, "unverifiable")
        rows = sentence.rows(sentence.row_mentions)
        columns = sentence.columns(sentence.column_mentions)
        open_rows = place.rows - {cell.row for cell in stated}
        fitting = [
            cell
            for cell in cells
            if (cell.row in rows or not open_rows)
            and cell not in place.opponents
            and (cell.column in columns or not place.columns)
            and (not stated or any(cell.row == c.row or cell.column == c.column for c in stated))
        ]
        if fitting:
            claim = self._of_cell(number, self._best(number, fitting))
            return replace(claim, sure=claim.verdict == "supported")
        cell = self._best(number, cells)
        note = "The table has this number, but the sentence seems to name another cell."
        claim = claim_of(index, number, "unverifiable", [cell], note=note)
        return replace(claim, likely_source=cell if significant_digits(number) > 1 else None)

    def _of_result(self, number: Number, result: Result) -> TableClaim:
        if is_reversed_comparison(self.sentence, number, result.cells):
            note = f"It is the other way round: {result.words}."
            claim = claim_of(self.index, number, "contradicted", result.cells, note=note)
            return replace(claim, sure=False)
        word = direction_of(self.sentence, number) if result.is_change else None
        is_reversed = word and result.value and bool(word["rise"]) != (result.value > 0)
        if not word or not is_reversed or number.value < 0:
            return claim_of(
                self.index,
                number,
                "supported",
                result.cells,
                result.value,
                calculation=result.words,
            )
        claim = self._wrong_result(number, result, strangeness(self.sentence, number, self.amounts))
        return replace(
            claim,
            note=f"It was a {'rise' if result.value > 0 else 'fall'}: {result.words}.",
            correction=opposite(self.sentence.text, *word.span()),
        )

    def _wrong_result(self, number: Number, result: Result, doubts: int) -> TableClaim:
        if is_within_bound(number, result.value) and not is_fair(number, result.value):
            return claim_of(self.index, number, "unverifiable")
        claim = claim_of(
            self.index, number, "contradicted", result.cells, result.value, calculation=result.words
        )
        # Cells are rounded, so a change worked out from them is only near the true one.
        is_near = abs(abs(result.value) - abs(number.size)) <= 0.05 * abs(result.value)
        is_named = not is_near and self._names_all(result.cells)
        is_named = is_named and not (result.is_change and not direction_of(self.sentence, number))
        is_sure = not doubts and (is_named or is_fair(number, result.value))
        truth = abs(result.value) if number.value >= 0 else result.value
        return replace(
            claim, sure=is_sure, correction=correction(self.sentence.text, number, truth)
        )

    def _names_all(self, cells: Sequence[Cell]) -> bool:
        """Whether the sentence names or states each cell, so that none is a guess."""
        sentence, stated = self.sentence, self._stated()
        rows = sentence.rows(sentence.row_mentions) or {0}
        columns = sentence.columns(sentence.column_mentions) or set(self.index.columns[:1])
        return all(c in stated or (c.row in rows and c.column in columns) for c in cells)

    def _doubt_years(self) -> None:
        """A year that names a row or a column is in doubt if the number is in another."""
        sentence, stated = self.sentence, self._stated()
        has_a_stray = any(
            self.found[number].verdict != "supported" and self._candidates(number)
            for number in self.amounts
            if significant_digits(number) > 1
        )
        if not has_a_stray:
            return
        unused = [
            m for m in sentence.row_mentions if not sentence.rows([m]) & {c.row for c in stated}
        ]
        unused += [
            m
            for m in sentence.column_mentions
            if not sentence.columns([m]) & {c.column for c in stated}
        ]
        starts = {term.start for mention in unused for term in mention.terms}
        note = "A number of this sentence is another cell's, so the year may be the mistake."
        for number, claim in self.found.items():
            if number.kind == "year" and number.start in starts and number not in self.amounts:
                self.found[number] = replace(
                    claim, verdict="unverifiable", expected=None, note=note
                )


def _is_no_accident(sentence: Sentence, number: Number, cell: Cell, doubts: int) -> bool:
    """The fewer digits a number has, the more its sentence must be about the table."""
    truth, digits = abs(sentence.index.size(cell)), significant_digits(number)
    if cell.row in sentence.rows(sentence.row_mentions) or number.kind == "year":
        return True
    if digits > 3 or (digits == 3 and is_rounded(number, truth)):
        return True
    if sentence.index.is_total(cell.row) and (digits > 1 or number.is_percent or number.hedge):
        return True
    if number.kind == "fraction" or digits < 2:
        is_near = abs(truth - abs(number.size)) <= 0.05 * truth or bool(number.hedge)
        return is_near and doubts <= _DOUBTFUL + 2 * number.is_percent
    return doubts <= 3 * _DOUBTFUL or truth == abs(number.size)
