"""A rise told as a fall, or a fall as a rise."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from flap.tables.check import wording
from flap.tables.check.claims import TableClaim
from flap.tables.check.fixing import opposite
from flap.tables.check.numbers import Number
from flap.tables.check.sentences import Sentence
from flap.tables.table import Cell

_COMPARISON_REACH = 40
_FROM = re.compile(rf"\bfrom {wording.HEDGES}$")
_TO = re.compile(rf"\bto {wording.HEDGES}$")


def direction_of(sentence: Sentence, number: Number) -> re.Match[str] | None:
    """The word that says which way a change went: "fell by 3", "a 3% rise"."""
    text = sentence.text
    before = list(wording.DIRECTION.finditer(text, sentence.clause(number.start)[0], number.start))
    if before and number.start - before[-1].end() < 25:
        return before[-1]
    after = wording.DIRECTION.search(text, number.end, sentence.clause(number.start)[1])
    return after if after and after.start() - number.end == 1 else None


def is_reversed_comparison(sentence: Sentence, number: Number, cells: Sequence[Cell]) -> bool:
    """ "Lind scored 5 more than Ruiz", where the gap is right but Ruiz has more."""
    index = sentence.index
    words = wording.COMPARISON.finditer(sentence.text, sentence.start, sentence.end)
    # A hedge, as in "more than 5", compares nothing.
    near = [w for w in words if not 0 <= number.start - w.end() <= len(" than ")]
    word = min(near, key=lambda each: abs(each.start() - number.end), default=None)
    if not word or len(cells) != 2 or abs(word.start() - number.end) > _COMPARISON_REACH:
        return False
    if any(wording.LOW_IS_GOOD.search(index.table.header[cell.column]) for cell in cells):
        return False
    in_a_column = cells[0].column == cells[1].column
    mentions = sentence.row_mentions if in_a_column else sentence.column_mentions
    later = [each for each in mentions if each.is_clear and each.start > word.start()][:1]
    named = sentence.rows(later) if in_a_column else sentence.columns(later)
    bases = [cell for cell in cells if (cell.row if in_a_column else cell.column) in named]
    if len(bases) != 1 or min(map(index.size, cells)) < 0:
        return False
    is_compared = re.search(r"\bthan\b", sentence.text[word.end() : later[0].start])
    is_a_verb = word.start() < number.start or word[0].lower() in ("ahead", "behind")
    if not (is_compared or is_a_verb):
        return False
    gap = sum(map(index.size, cells)) - 2 * index.size(bases[0])
    return bool(gap) and (gap > 0) != bool(word["more"])


def direction_claims(
    sentence: Sentence, claims: Mapping[Number, TableClaim]
) -> Iterator[TableClaim]:
    """A claim on the verb, where "from" and "to" have the right numbers but the verb is wrong."""
    index = sentence.index
    stated = [
        (number, claim)
        for number in sentence.numbers
        if (claim := claims.get(number))
        and claim.verdict == "supported"
        and not claim.calculation
        and len(claim.cells) == 1
        and claim.cells[0] in index.values
    ]
    for (first, ours), (second, theirs) in pairwise(stated):
        if _FROM.search(sentence.before(first)) and _TO.search(sentence.before(second)):
            old, new, verb_before = ours.cells[0], theirs.cells[0], first
        elif _FROM.search(sentence.before(second)) and " to " not in sentence.after(second, 30):
            old, new, verb_before = theirs.cells[0], ours.cells[0], second
        else:
            continue
        words = list(wording.DIRECTION.finditer(sentence.text, sentence.start, verb_before.start))
        if not words or min(index.size(old), index.size(new)) < 0:
            continue
        word, change = words[-1], index.size(new) - index.size(old)
        is_next = re.match(r" (?:\w+ly )?(?:from|to) ", sentence.text[word.end() : word.end() + 24])
        is_in_line = old.row == new.row or old.column == new.column
        if is_next and is_in_line and change and (change > 0) != bool(word["rise"]):
            yield replace(
                theirs,
                start=word.start(),
                end=word.end(),
                value=word[0],
                verdict="contradicted",
                expected="a rise" if change > 0 else "a fall",
                # A rank rises as its number falls.
                sure=not re.search(r"(?i)rank|pos|place", index.table.header[new.column]),
                note="",
                evidence=(index.describe(old), index.describe(new)),
                cells=(old, new),
                calculation=f"the change from {index.table[old]} to {index.table[new]}",
                correction=opposite(sentence.text, *word.span()),
            )
