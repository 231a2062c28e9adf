"""Splits a text into sentences and clauses, and finds the rows and columns that each names."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from flap.tables.check.index import TableIndex
from flap.tables.check.naming import Mention
from flap.tables.check.numbers import Number, find_numbers
from flap.tables.check.terms import Term, terms_of
from flap.tables.table import Cell

_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:St|Mr|Dr|vs|No|Jr))(?<!\b(?:Inc|Ltd|Jan|Feb|Aug|Oct|Nov|Dec))"
    r"[.!?][\"\u201d)]?\s+(?![a-z])|\n\s*|(?<=[a-z\d]{2})\.(?=[A-Z][a-z])"
    r"|(?<=U\.S)\.\s+(?=(?:In|The|As|It|This|By)\b)"
)
_BREAK = re.compile(
    r"[;(]|,\s(?!\d{4}\b(?![,.]\d))|\s[-\u2013\u2014]\s"
    r"|\b(?:and|while|whereas|but|compared|versus|than|followed|from|before|after|behind)\b"
    r"|\bto\b(?=\s(?:\w+\s){0,2}[$€£]?\d)"
)
_BASE_YEAR = re.compile(r"\d{4}(?: (?:U\.S\. |\w+ )?(?:dollars|euros|prices)\b|\s?=)")
_JOINING = re.compile(r",? (?:and|or) (?:the )?")
_PRONOUN = re.compile(r"(?:They|Their|He|His|She|Her)\b")
# A sentence is read in pieces of this many numbers, which keeps a long list linear.
_MOST_NUMBERS = 40


@dataclass(frozen=True)
class Sentence:
    index: TableIndex
    text: str
    """The whole text. All offsets count from its start."""
    start: int
    end: int
    numbers: Sequence[Number]
    terms: Sequence[Term]
    row_mentions: Sequence[Mention]
    column_mentions: Sequence[Mention]
    breaks: Sequence[int]
    """Where each clause starts, and where the last ends."""

    def says(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(self.text, self.start, self.end))

    def before(self, number: Number, width: int = 50) -> str:
        return self.text[max(self.start, number.start - width) : number.start]

    def after(self, number: Number, width: int = 50) -> str:
        return self.text[number.end : min(self.end, number.end + width)]

    def clause(self, offset: int) -> tuple[int, int]:
        place = min(bisect_right(self.breaks, offset), len(self.breaks) - 1)
        return self.breaks[place - 1], self.breaks[place]

    def joins(self, mentions: Sequence[Mention]) -> bool:
        """Whether two names stand as one subject: "Ruiz and Lind"."""
        clear = [each for each in mentions if each.is_clear]
        return any(_JOINING.fullmatch(self.text, a.end, b.start) for a, b in pairwise(clear))

    def name_cells(self, mention: Mention) -> list[Cell]:
        return [cell for place in mention.places for cell in self.index.named_cells[place]]

    def rows(self, mentions: Sequence[Mention]) -> set[int]:
        """The rows that these name. Of a table with several name columns, those named most."""
        cells = {cell for mention in mentions for cell in self.name_cells(mention)}
        counts = Counter(cell.row for cell in cells)
        most = max(counts.values(), default=0)
        return {row for row, count in counts.items() if count == most}

    def columns(self, mentions: Sequence[Mention]) -> set[int]:
        return {self.index.columns[place] for mention in mentions for place in mention.places}


def read_sentences(index: TableIndex, text: str) -> Iterator[Sentence]:
    """A sentence that opens with "they", "he" or "she" goes on with the one row named before."""
    subject: Mention | None = None
    for sentence in _split(index, text):
        pronoun = _PRONOUN.match(text, sentence.start, sentence.end)
        if subject and pronoun and not sentence.row_mentions:
            mention = subject._replace(start=pronoun.start(), end=pronoun.end(), terms=())
            sentence = replace(sentence, row_mentions=[mention])
        mentions = sentence.row_mentions
        is_one = len(mentions) == 1 and not any(t.text[0] in "#@" for t in mentions[0].terms)
        subject = mentions[0] if is_one else None
        yield sentence


def _split(index: TableIndex, text: str) -> Iterator[Sentence]:
    numbers = find_numbers(text)
    starts = [number.start for number in numbers]
    start = 0
    for end in [*(match.end() for match in _END.finditer(text)), len(text)]:
        first, stop = bisect_left(starts, start), bisect_left(starts, end)
        while stop - first > _MOST_NUMBERS:
            cut = first + _MOST_NUMBERS
            yield _sentence(index, text, start, starts[cut], numbers[first:cut])
            first, start = cut, starts[cut]
        if start < end:
            yield _sentence(index, text, start, end, numbers[first:stop])
        start = end


def _sentence(
    index: TableIndex, text: str, start: int, end: int, numbers: Sequence[Number]
) -> Sentence:
    terms = terms_of(text, numbers, start, end)
    rows = [m for m in index.row_names.mentions(terms) if not _BASE_YEAR.match(text, m.start)]
    columns = index.column_names.mentions(terms) if len(index.columns) > 1 else []
    # Nothing breaks a name, a number or its hedge: "Trinidad and Tobago", "more than 5".
    whole = [(m.start, m.end) for m in (*rows, *columns) if m.is_clear and _is_unbroken(m, terms)]
    whole += [(n.start - 6 * bool(n.hedge), n.end) for n in numbers]
    breaks = [
        match.start()
        for match in _BREAK.finditer(text, start, end)
        if not any(low <= match.start() < high for low, high in whole)
        # "From 3 in May to 5" has two clauses, and "amounted to 5" has one.
        and (match[0] != "to" or "from " in text[max(start, match.start() - 80) : match.start()])
    ]
    return Sentence(index, text, start, end, numbers, terms, rows, columns, [start, *breaks, end])


def _is_unbroken(mention: Mention, terms: Sequence[Term]) -> bool:
    return sum(mention.start <= term.start < mention.end for term in terms) == len(mention.terms)
