"""Numbers that an article gives by listing: "a man, his wife and two children" are four."""

import re
from functools import cache, reduce
from itertools import groupby
from typing import NamedTuple

from flap.headlines.numerals import parse_words
from flap.headlines.ranker.mentions import Mention, Passage, stand_in
from flap.headlines.ranker.words import stem, stop_stems

_MOST_ITEMS = 12
_MOST_LISTS = 12
_LONGEST_ITEM = 60
_PEOPLE = (
    "people person man men woman women boy girl child children kid teen teenager toddler infant "
    "baby adult mother father mom dad parent wife husband son daughter brother sister sibling "
    "grandmother grandfather grandson granddaughter grandchildren uncle aunt niece nephew cousin "
    "girlfriend boyfriend fiance partner friend neighbor relative couple other student teacher "
    "officer cop policeman policemen deputy trooper guard soldier troop marine sailor civilian "
    "militant gunman gunmen shooter attacker bomber suspect bystander victim driver passenger "
    "pilot crew member worker employee colleague firefighter doctor nurse patient tourist "
    "journalist resident citizen american official inmate hiker climber customer guide"
)
_SINGULAR_DETERMINERS = ("a", "an", "the", "his", "her", "their", "its", "another")
_SYMBOLS = {",": ",", "and": "&", "plus": "&", "of": "f", "year": "o", "month": "o", "old": "o"}
# Over a symbol a token. D is a determiner, # a count, A an age, P a person, N a name and w a word.
_ITEM = re.compile(
    r"(?:[D#][AowNP]{0,4}P(?:,?N{1,3}(?=[,&]))?|(?:Aoo)?P?N{1,4})(?:,A(?!o))?(?:,?fN{1,2})?"
)
_GAP = re.compile(r"(,|,?&)D?w{0,2}")


class Listing(NamedTuple):
    """`mention` spans the list, as if it were a number there."""

    kind: str
    calculation: str
    mention: Mention


@cache
def person_stems() -> frozenset[str]:
    return frozenset(map(stem, _PEOPLE.split()))


def find_lists(passage: Passage) -> list[Listing]:
    symbols = _symbols(passage)
    found, items = [], list[re.Match[str]]()
    for item in _ITEM.finditer(symbols):
        gap = _GAP.fullmatch(symbols, items[-1].end(), item.start()) if items else None
        items = [*items[-_MOST_ITEMS:], item] if gap else [item]
        if gap and "&" in gap[1]:
            kind = "people" if any(each[0][0] in "D#" for each in items) else "names"
            found.append(_listing(passage, kind, [each.span() for each in items]))
    # Reports give the age of each person whom they are about.
    ages = [each for each in passage.mentions if each.role == "age"]
    for _, together in groupby(ages, lambda each: passage.sentences[each.start]):
        spans = [(max(each.start - 2, 0), each.end) for each in together]
        found.append(_listing(passage, "ages", spans))
    return [each for each in found if each][:_MOST_LISTS]


def _symbols(passage: Passage) -> str:
    symbols = [_symbol(*pair) for pair in zip(passage.tokens, passage.stems, strict=True)]
    for mention in passage.mentions:
        is_count = mention.role == "count" and mention.form in ("digits", "words")
        is_whole = mention.value and mention.value.denominator == mention.scale == 1
        symbol = "A" if mention.role == "age" else "#" if is_count and is_whole else "x"
        symbols[mention.start : mention.end] = symbol + "w" * (mention.end - mention.start - 1)
    return "".join(symbols)


def _symbol(token: str, own_stem: str) -> str:
    if token.lower() in _SINGULAR_DETERMINERS:
        return "D"
    if own_stem in _SYMBOLS:
        return _SYMBOLS[own_stem]
    if own_stem in person_stems():
        return "P"
    if own_stem in stop_stems() or not token[0].isalpha():
        return "x"
    return "N" if token[0].isupper() else "w"


def _listing(passage: Passage, kind: str, spans: list[tuple[int, int]]) -> Listing | None:
    counts = {each.start: each for each in passage.mentions if each.role == "count"}
    terms = []
    for start, end in spans:
        words = " ".join(word for word in passage.tokens[start:end] if word not in "()")
        if kind == "people" and start in counts:
            terms.append(counts[start].term)
        elif len(words) <= _LONGEST_ITEM and parse_words(words) is None:
            terms.append(f"Span({words.replace(' ,', ',')})")
        else:
            return None
    is_plain_sum = len(terms) == 2 and not any(term.startswith("Span") for term in terms)
    if is_plain_sum or not 2 <= len(terms) <= _MOST_ITEMS:
        return None
    calculation = reduce(lambda total, term: f"Add({total}, {term})", terms)
    return Listing(kind, calculation, stand_in(passage, spans[0][0], spans[-1][1], len(terms)))
