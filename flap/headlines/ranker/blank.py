"""What a headline says around its blank."""

import re
from dataclasses import dataclass

from flap.headlines.article import BLANK
from flap.headlines.calculator import UNITS
from flap.headlines.ranker.answers import ordinal_ending
from flap.headlines.ranker.mentions import ORDINAL_ENDINGS, read_passage
from flap.headlines.ranker.words import (
    NUMBER,
    TIME_UNITS,
    TOKEN,
    Noun,
    counted_noun,
    stem,
    stop_stems,
    topics,
)
from flap.number_words import SCALE_LETTERS

# Eight, eleven and eighteen, the last two also in a year.
_STARTS_WITH_A_VOWEL = re.compile(r"8|1[18](\d\d)?(?!\d)")
_OPENING_MARK = re.compile(r"(?<!\S)['\u2019]$")
_CLOSING_MARK = re.compile(r"['\u2019](?!\w)")


@dataclass(frozen=True)
class Blank:
    before: list[str]  # Stems, the nearest first.
    after: list[str]  # Likewise, without the ending.
    prefix: str  # $, ', "name" for attached letters, or nothing
    ending: str  # A key of UNITS, th, s, "name" for other attached letters, or nothing
    ordinal_ending: str
    role: str  # money, percent, age, duration, name, ordinal or open
    syntax: str  # What follows: end, stop_word, hyphen, plural or singular
    noun: Noun
    length: int
    is_hyphenated: bool
    is_short_year: bool  # Whether it follows an apostrophe that opens no quotation.
    is_plural: bool  # Whether the next word ends as a plural does.
    word_distances: dict[str, int]  # Each content word's stem, and how far it is from the blank.
    topic_distances: dict[str, int]
    other_numbers: frozenset[float]  # In digits or in words.
    other_numerals: dict[float, int]  # Those in digits, and how far each is from the blank.

    def stem_before(self, distance: int = 0) -> str:
        return self.before[distance] if distance < len(self.before) else ""

    def stem_after(self, distance: int = 0) -> str:
        return self.after[distance] if distance < len(self.after) else ""

    def breaks_grammar(self, answer: str) -> bool:
        """As `2rd`, `'1979`, `an 7-Year` and `1 Years` do."""
        if self.ordinal_ending:
            return self.ordinal_ending != ordinal_ending(answer)
        if self.is_short_year:
            return not re.fullmatch(r"\d\d", answer)
        article = self.stem_before(self.prefix == "$")
        if article in ("a", "an") and self.prefix in ("", "$"):
            return bool(_STARTS_WITH_A_VOWEL.match(answer)) != (article == "an")
        if self.role == "duration" and not self.is_hyphenated and not self.ending:
            return (answer == "1") == self.is_plural
        return False


def read_blank(masked_headline: str) -> Blank:
    left, _, right = masked_headline.partition(BLANK)
    words_after = TOKEN.findall(right)
    attached = words_after[0] if right[:1].isalpha() and words_after else ""
    ending = _ending(attached, words_after[0] if words_after else "")
    if ending not in ("", "name"):
        words_after = words_after[1:]
    before = [stem(word) for word in reversed(TOKEN.findall(left))]
    after = [stem(word) for word in words_after]
    prefix = _prefix(left)
    places = sorted([*enumerate(before), *enumerate(after)], reverse=True)
    distances = {
        word: place
        for place, word in places
        if word not in stop_stems() and word not in (NUMBER, "$", "%")
    }
    others = [other for other in read_passage(f"{left} {right}").mentions if other.value]
    noun = counted_noun(words_after)
    is_hyphenated = bool(re.match(r"[A-Za-z]{0,2}-", right))
    return Blank(
        before=before,
        after=after,
        prefix=prefix,
        ending=ending,
        ordinal_ending=attached.lower() if ending == "th" else "",
        role=_role(prefix, ending, before, after),
        syntax="hyphen" if is_hyphenated else _syntax(noun, after),
        noun=noun,
        length=len(masked_headline) - len(BLANK),
        is_hyphenated=is_hyphenated,
        is_short_year=bool(_OPENING_MARK.search(left) and not _CLOSING_MARK.search(right)),
        is_plural=bool(words_after and re.search(r"\ws$", words_after[0])),
        word_distances=distances,
        topic_distances=dict(zip(topics(list(distances)), distances.values(), strict=True)),
        other_numbers=frozenset(float(other.value or 0) for other in others),
        other_numerals={
            float(other.value or 0) * scale: abs(other.start - len(before))
            for other in others
            if other.in_digits
            for scale in {1, other.scale}
        },
    )


def _prefix(left: str) -> str:
    if left.endswith(("$", "£", "€")):
        return "$"
    if left.endswith(("'", "\u2019")):
        return "'"
    return "name" if re.search(r"[A-Za-z]-?$", left) else ""


def _ending(attached: str, next_word: str) -> str:
    if attached.upper() in UNITS:
        return attached.upper()
    if attached.lower() in ORDINAL_ENDINGS:
        return "th"
    if attached:
        return "s" if attached == "s" else "name"
    return SCALE_LETTERS.get(next_word.lower(), "")


def _syntax(noun: Noun, after: list[str]) -> str:
    if noun.stem:
        return "plural" if noun.is_plural else "singular"
    return "stop_word" if after and after[0].isalpha() else "end"


def _role(prefix: str, ending: str, before: list[str], after: list[str]) -> str:
    unit = after[0] if after else ""
    stands_alone = not ending and (not unit or unit in stop_stems())
    roles = {
        "money": prefix == "$",
        "percent": unit == "%",
        "age": after[1:2] == ["old"]
        or (stands_alone and before[:1] in ([","], ["at"], ["age"], ["turn"])),
        "ordinal": ending == "th",
        "duration": unit in TIME_UNITS,
        "name": "name" in (prefix, ending),
    }
    return next((name for name, applies in roles.items() if applies), "open")
