"""The numbers that no rule has read. They are listed, so that none passes unseen."""

import re
from collections.abc import Iterator, Sequence

from flap.facts.check.number_verdicts import stated_value
from flap.facts.check.sentence import Sentence
from flap.facts.verdicts import UNPLACED, Claim, Value

_PRONOUN = re.compile(r"(?<= this )|(?<= that )|(?<= no )|(?<= the )|# (?:of the|another) ")
# A time, a date or an ordinal in digits. "3Pt" and "1st quarter" are names.
_OTHER_DIGITS = re.compile(r"(?!3(?:pts?|p|s|fg|pm|pa)$|[1-4](?:st|nd|rd|th|q)$)[.:]?[0-9]")


def unplaced_claims(sentence: Sentence, claims: Sequence[Claim]) -> Iterator[Claim]:
    claimed = {claim.start for claim in claims}
    for start, end, value in _numbers(sentence):
        if start not in claimed and not any(each.start < start < each.end for each in claims):
            yield Claim(start, end, None, UNPLACED, value, "unverifiable", None)


def _numbers(sentence: Sentence) -> Iterator[tuple[int, int, Value]]:
    outline, text = sentence.outline, sentence.text
    for place, number in outline.numbers.items():
        start, end = number.span(sentence.starts, sentence.ends)
        if not (text[start:end].lower() == "one" and _PRONOUN.match(outline.line, place)):
            yield start, end, stated_value(sentence, number)
    for index, symbol in enumerate(outline.symbols, outline.offset):
        if symbol[:1] in "0123456789.:" and _OTHER_DIGITS.match(symbol):
            start, end = sentence.starts[index], sentence.ends[index]
            yield start, end, text[start:end]
