"""Finds the numbers that an article states, and what kind of thing each one is."""

import re
import string
from dataclasses import dataclass
from fractions import Fraction

from flap.errors import InputError
from flap.headlines import numerals
from flap.headlines.article import MAX_CHARACTERS
from flap.headlines.calculator import UNITS
from flap.headlines.ranker.words import TIME_UNITS, TOKEN, Noun, counted_noun, stem, topics
from flap.number_words import CARDINALS, COUNT_WORDS, GROUPS, MONTHS, ORDINALS, SCALES

MAX_MENTIONS = 2000

_DATELINE = re.compile(r"\s*\([A-Z][a-z]{2,8}\.? [0-9]{1,2}, ([0-9]{4})[^()]{0,30}\)")
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "st", "no", "gov", "sen", "rep", "gen", "lt", "sgt"}
_SCALE_SUFFIXES = {letter.lower(): size for letter, size in UNITS.items()} | {"bn": UNITS["B"]}
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_NUMBER_WORDS = {
    *(CARDINALS | ORDINALS | SCALES | GROUPS),
    *(word for word, count in COUNT_WORDS.items() if count > 1),
    *("hundred", "half", "quarter", "single", "top"),
}
_AGE = re.compile(r"(1[01])?[0-9]|[0-9]{2}")
_BEFORE_AGE = re.compile(r"([a-z],|\b(was|is|now|at|turn(s|ed)?|ages)) $")
_AFTER_AGE = (",", ".", ";", ")", "\u2014", "and", "when", "at")
_LONGEST_PHRASE = 6
_MAX_NUMERAL_LENGTH = 24


@dataclass(frozen=True, slots=True)
class Mention:
    """A number at tokens `start` to `end`, with its scale word or ending ("4 million", "4th")."""

    start: int
    end: int
    spelling: str  # Without the scale or the ending.
    value: Fraction | None  # Likewise. None for 24/0.
    scale: int
    form: str  # digits, words, ordinal (in words), or nth
    role: str  # dateline, date, time, year, name, money, percent, age, duration or count
    noun: Noun
    is_hyphenated: bool

    @property
    def in_digits(self) -> bool:
        return self.form in ("digits", "nth")

    @property
    def term(self) -> str:
        """The mention as an argument in a calculation."""
        return self.spelling if self.in_digits else f"Trans({self.spelling})"


@dataclass(frozen=True)
class Passage:
    """An article as tokens. `year` is the dateline's."""

    tokens: list[str]
    stems: list[str]
    topics: list[str]
    sentences: list[int]  # Each token's sentence. The dateline is sentence -1.
    mentions: list[Mention]
    year: int | None

    def stem_at(self, position: int) -> str:
        return self.stems[position] if 0 <= position < len(self.stems) else ""

    def between(self, first: Mention, second: Mention) -> list[str]:
        return self.stems[first.end : second.start]

    def sentence_gap(self, first: Mention, second: Mention) -> int:
        return self.sentences[second.start] - self.sentences[first.start]

    def is_capitalised(self, position: int) -> bool:
        return 0 <= position < len(self.tokens) and self.tokens[position][0].isupper()


def read_passage(text: str) -> Passage:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = re.sub(r"[^\S ]", " ", text)
    tokens = list(TOKEN.finditer(text))
    words = [token[0] for token in tokens]
    stems = [stem(word) for word in words]
    dateline = _DATELINE.match(text)
    body_start = dateline.end() if dateline else 0
    mentions, position = [], 0
    while position < len(tokens):
        find = _in_digits if tokens[position][0][0] in string.digits else _in_words
        found = find(text, tokens, position)
        if found is None:
            position += 1
            continue
        end, spelling, value, form = found
        scale = _scale(tokens, end)
        end += scale > 1
        if tokens[position].start() < body_start:
            role = "dateline"
        else:
            role = _role(
                text, tokens[position], stems[max(position - 2, 0) : position], stems[end : end + 2]
            )
        noun = counted_noun(words[end : end + 4])
        is_hyphenated = text.startswith("-", tokens[end - 1].end())
        mentions.append(
            Mention(position, end, spelling, value, scale, form, role, noun, is_hyphenated)
        )
        position = end
    if len(mentions) > MAX_MENTIONS:
        raise InputError(f"the text has more than the limit of {MAX_MENTIONS:,} numbers")
    sentences = _sentences(text, tokens, body_start)
    return Passage(
        words, stems, topics(stems), sentences, mentions, int(dateline[1]) if dateline else None
    )


def stand_in(passage: Passage, start: int, end: int, value: int) -> Mention:
    """Words that stand for a number without stating it, such as a list of names."""
    noun = counted_noun(passage.tokens[end - 1 : end])
    return Mention(start, end, str(value), Fraction(value), 1, "words", "count", noun, False)


_Found = tuple[int, str, Fraction | None, str]


def _in_digits(text: str, tokens: list[re.Match[str]], position: int) -> _Found | None:
    token = tokens[position]
    if len(token[0]) > _MAX_NUMERAL_LENGTH:
        return None
    following = tokens[position + 1 : position + 2]
    is_nth = any(t[0] in ORDINAL_ENDINGS and t.start() == token.end() for t in following)
    form = "nth" if is_nth else "digits"
    return position + 1 + is_nth, token[0], numerals.parse_numeral(token[0]), form


def _in_words(text: str, tokens: list[re.Match[str]], position: int) -> _Found | None:
    """The longest phrase from here that is a number, short of a scale word or a group noun."""
    word = tokens[position][0].lower()
    following = tokens[position + 1][0].lower() if position + 1 < len(tokens) else ""
    starts_fraction = word == "a" and following in ("third", "fourth", "fifth", "tenth")
    if word not in _NUMBER_WORDS and not word.endswith("fold") and not starts_fraction:
        return None
    if word in GROUPS and word.endswith("s"):
        return None  # "Dozens" and "decades" state no number.
    for end in range(min(position + _LONGEST_PHRASE, len(tokens)), position, -1):
        last = tokens[end - 1][0].lower()
        if end > position + 1 and not _can_end_phrase(last):
            continue
        spelling = text[tokens[position].start() : tokens[end - 1].end()]
        if (
            last in ORDINALS
            and last != word
            and text.startswith("-", tokens[end - 1].end())
            and " " in spelling
        ):
            continue  # "Five fifth-graders" are five.
        if len(spelling) <= numerals.MAX_DIGITS and (value := numerals.parse_words(spelling)):
            is_ordinal = last in ORDINALS and value.denominator == 1
            return end, " ".join(spelling.split()), value, "ordinal" if is_ordinal else "words"
    return (position + 1, word, Fraction(0), "words") if word == "zero" else None


def _can_end_phrase(word: str) -> bool:
    singular = word.removesuffix("s")
    return word in CARDINALS or singular in ORDINALS or singular in ("hundred", "half", "quarter")


def _scale(tokens: list[re.Match[str]], position: int) -> int:
    if position == len(tokens):
        return 1
    word = tokens[position][0].lower()
    is_attached = tokens[position].start() == tokens[position - 1].end()
    return SCALES.get(word) or (_SCALE_SUFFIXES.get(word, 1) if is_attached else 1)


def _role(text: str, token: re.Match[str], before: list[str], after: list[str]) -> str:
    left = text[max(token.start() - 12, 0) : token.start()]
    right = text[token.end() : token.end() + 4]
    in_digits = token[0][0].isdigit()
    unit = after[0] if after else ""
    month = re.search(r"\b([A-Z][a-z]+)\.? $", left)
    roles = {
        "money": "$" in (*before[-1:], unit),
        "percent": unit == "%",
        "time": in_digits
        and (unit in ("am", "pm") or re.match(r":\d", right) or re.search(r"\d:$", left)),
        "age": after[1:] == ["old"] or before[-1:] == ["age"] or before == ["age", "of"],
        "duration": unit in TIME_UNITS,
        "year": re.fullmatch(r"1[5-9]\d\d|20\d\d", token[0]),
        "date": in_digits and month and month[1].lower() in MONTHS,
        "name": in_digits and re.search(r"[A-Z]-?$|[a-z]$", left),
    }
    role = next((name for name, applies in roles.items() if applies), "count")
    is_bare_age = _AGE.fullmatch(token[0]) and _BEFORE_AGE.search(left) and unit in _AFTER_AGE
    return "age" if role == "count" and is_bare_age else role


def _sentences(text: str, tokens: list[re.Match[str]], body_start: int) -> list[int]:
    numbers, sentence, previous = [], 0, ""
    for token in tokens:
        numbers.append(sentence if token.start() >= body_start else -1)
        if token[0] in ".?!" and not text[token.end() : token.end() + 1].isalnum():
            word = previous.lower()
            is_short = len(word) == 1 and word.isalpha()
            sentence += not (
                is_short or word in _ABBREVIATIONS or (len(word) < 5 and word in MONTHS)
            )
        previous = token[0]
    return numbers
