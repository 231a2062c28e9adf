"""Numbers that repeat the title, the header, a row's name or a cell of text, and placings."""

import re
from dataclasses import replace

from flap.tables.check import wording
from flap.tables.check.claims import Edit, TableClaim, claim_of
from flap.tables.check.fixing import in_the_format_of
from flap.tables.check.numbers import Number
from flap.tables.check.placing import place_of
from flap.tables.check.sentences import Sentence
from flap.tables.check.terms import heading_terms, name_terms, year_in
from flap.tables.table import Cell
from flap.tables.values import RANK_HEADING

_COUNTS = re.compile(r" [a-z]+s\b(?<! was)(?<! is)(?<! as)")
_YEARS = re.compile(r"(?:from|between) (?:\w+ ){0,2}?(\d{4}) (?:to|and) (?:\w+ ){0,2}?(\d{4})\b")
_SHOWS = re.compile(r"\b(?:show|depict|present|display|illustrate|give|list)s\b")


def as_a_label(sentence: Sentence, number: Number) -> TableClaim | None:
    """A year or a quarter is enough by itself. Any other number needs a word of the same name."""
    index = sentence.index
    position = next(i for i, term in enumerate(sentence.terms) if term.start == number.start)
    term = sentence.terms[position]
    is_date = number.kind == "year" or term.text[0] == "@"
    if number.kind == "year" and _misstates_the_period(sentence, number):
        return claim_of(index, number, "unverifiable", note="The title gives another period.")
    for mention in sentence.row_mentions:
        if term in mention.terms and (is_date or len(mention.terms) > 1):
            cell = min(sentence.name_cells(mention))
            return claim_of(index, number, "supported", [cell], number.size, note="A row's name.")
    beside = {each.text for each in sentence.terms[max(0, position - 1) : position + 2]}
    headings = [("the title", name_terms(index.table.title))]
    headings += [("the header", heading_terms(heading)) for heading in index.table.header]
    for where, terms in headings:
        if term.text in terms:
            at = terms.index(term.text)
            if is_date or len(beside.intersection(terms[max(0, at - 1) : at + 2])) > 1:
                return claim_of(index, number, "supported", (), number.size, note=f"In {where}.")
    named = index.name_terms.get(term.text)
    if named and (is_date or len(beside.intersection(name_terms(index.table[named]))) > 1):
        return claim_of(index, number, "supported", [named], number.size, note="A row's name.")
    return None


def is_a_day(sentence: Sentence, number: Number) -> bool:
    """The 7 of "May 7" or "7 May"."""
    if not 1 <= number.value <= 31 or number.end - number.start > 2:
        return False
    return any(
        term.text.startswith("@m") and 1 in (number.start - term.end, term.start - number.end)
        for term in sentence.terms
        if sentence.text.startswith(" ", min(term.end, number.end))
    ) and not _COUNTS.match(sentence.after(number))


def in_a_text_cell(sentence: Sentence, number: Number) -> TableClaim | None:
    """A number inside a named row's other text, such as a date or "2 (pen.)"."""
    index = sentence.index
    term = next(term.text for term in sentence.terms if term.start == number.start)
    said = {each.text for each in sentence.terms}
    for row in sorted(sentence.rows(sentence.row_mentions)):
        for column, text in enumerate(index.table.rows[row]):
            cell = Cell(row, column)
            if cell in index.values or column in index.name_columns:
                continue
            terms = name_terms(text)
            if term in terms and (number.kind == "year" or len(said.intersection(terms)) > 1):
                return claim_of(index, number, "supported", [cell], number.size)
    return None


def as_a_placing(sentence: Sentence, number: Number) -> TableClaim | None:
    """From a column of positions if there is one, and else from the order of the values."""
    index, after = sentence.index, sentence.after(number)
    if not (
        wording.PLACING_BEFORE.search(sentence.before(number))
        and wording.PLACING_AFTER.match(after)
    ):
        return None
    place = place_of(sentence, number, [n for n in sentence.numbers if n.kind != "year"])
    ranks = [c for c in index.columns if RANK_HEADING.fullmatch(index.table.header[c])]
    is_by_value = re.match(r"[ -](?:\w+est|most|least|best|worst)", after)
    if ranks and not is_by_value:
        cells = [c for row in sorted(place.rows) if (c := Cell(row, ranks[0])) in index.values]
        for cell in cells:
            if index.size(cell) == number.value:
                return claim_of(index, number, "supported", [cell], number.value)
        if len(cells) != 1:
            return None
        claim = claim_of(index, number, "contradicted", cells, index.size(cells[0]))
        words = in_the_format_of(sentence.text, number, index.size(cells[0]))
        is_final = re.search(r"finished (?:in )?$", sentence.before(number))
        is_sure = bool(is_final) and not sentence.says(wording.INDIRECT)
        return replace(claim, sure=is_sure, correction=Edit(number.start, number.end, words))
    sign = -1 if wording.LOWEST.match(after) else 1
    for column in sorted(place.columns) or index.columns[-1:]:
        sizes = [sign * index.size(c) for c in index.in_column[column] if not index.is_total(c.row)]
        for row in sorted(place.rows)[:4]:
            cell = Cell(row, column)
            if cell in index.values:
                rank = 1 + sum(size > sign * index.size(cell) for size in sizes)
                if rank == number.value:
                    words = f"the rank of {index.table[cell]} in its column"
                    return claim_of(index, number, "supported", [cell], rank, calculation=words)
    return None


def _misstates_the_period(sentence: Sentence, number: Number) -> bool:
    """Whether a sentence that only repeats the title has another first or last year."""
    index = sentence.index
    ours = _YEARS.search(sentence.text, sentence.start, sentence.end)
    theirs = _YEARS.search(index.table.title) if ours else None
    if not ours or not theirs or any(each.kind != "year" for each in sentence.numbers):
        return False
    said = {term.text for term in sentence.terms}
    words = {term for term in name_terms(index.table.title.split("(in ")[0]) if not year_in(term)}
    if not sentence.says(_SHOWS) or len(words & said) < 0.5 * len(words):
        return False
    return any(ours.start(i) == number.start and f"#{theirs[i]}" not in said for i in (1, 2))
