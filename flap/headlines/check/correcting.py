"""Writes the article's number in the way that the headline wrote the wrong one."""

import re
from fractions import Fraction

from flap.facts.numbers import ordinal
from flap.headlines.check.claims import Edit
from flap.headlines.check.numbers import SCALE_NAMES
from flap.headlines.check.quantities import Quantity, Text
from flap.headlines.check.restating import LETTERS, Restated, converted, rounded
from flap.headlines.check.sources import Source
from flap.headlines.numerals import format_number
from flap.number_words import CARDINALS

_WORDS = {value: word for word, value in CARDINALS.items()}
_SOUNDS_LIKE_A_VOWEL = re.compile(r"(?i)8|1[18](?:\d\d)?(?!\d)|e")
_MOST_DIGITS = 3


def expected(source: Source, claimed: Quantity) -> tuple[Restated, int]:
    """The source in the claim's unit, and its scale: the writer's, unless another suits it."""
    scale = claimed.number.scale
    size = converted(source, claimed, 1).value
    if (scale > 1 and not 1 <= size / scale < 1000) or size >= 10**6 > scale:
        least = 10**3 if _has_a_letter(claimed) else 10**6  # Nobody writes "15 thousand".
        scale = max((each for each in SCALE_NAMES if least <= each <= size), default=1)
    exact = converted(source, claimed, scale)
    is_plain = scale == 1 and source.unit == claimed.unit
    if is_plain or not exact.value:
        return exact, scale
    return rounded(exact, max(_MOST_DIGITS - len(str(int(exact.value))), 0)), scale


def correction(headline: Text, claimed: Quantity, source: Source) -> Edit | None:
    """None where no number can simply take the place of the wrong one."""
    number, text = claimed.number, headline.text
    (value, *_), scale = expected(source, claimed)
    is_whole = value.denominator == 1
    is_plain_word = number.is_cardinal_word or number.is_ordinal
    if claimed.kind in ("name", "time", "fraction") or not (number.in_digits or is_plain_word):
        return None
    if (source.unit != claimed.unit or claimed.kind == "ordinal") and not is_whole:
        return None
    # "1 Years" and "3 Teen Dies" would need other words too.
    has_noun = claimed.noun.stem and not text.startswith("-", number.end)
    is_inflected = claimed.kind not in ("money", "percent", "ordinal", "year") and has_noun
    if is_inflected and 1 in (number.size, value * scale) and not _is_participle(headline, claimed):
        return None
    words = _spelled(claimed, value, scale, text[number.figure[0] : number.figure[1]])
    if scale == number.scale and not number.is_ordinal:
        words += text[number.figure[1] : number.end]
    elif scale > 1:
        is_in_title_case = all(word[0].isupper() for word in re.findall(r"\b[^\W\d]{5,}", text))
        name = SCALE_NAMES[scale].title() if is_in_title_case else SCALE_NAMES[scale]
        words += LETTERS[scale] if _has_a_letter(claimed) else f" {name}"
    sign = text[number.start : number.figure[0]]
    if article := re.search(r"(?i)\b(a)n? $", text[: number.start]):
        ending = "n" * bool(_SOUNDS_LIKE_A_VOWEL.match(words))
        return Edit(article.start(), number.end, f"{article[1]}{ending} {sign}{words}")
    return Edit(number.start, number.end, sign + words)


def _has_a_letter(claimed: Quantity) -> bool:
    return claimed.number.end - claimed.number.figure[1] == 1


def _is_participle(headline: Text, claimed: Quantity) -> bool:
    word = headline.words[claimed.number.stop]
    return word in ("dead", "hurt", "missing") or word.endswith("ed")


def _spelled(claimed: Quantity, value: Fraction, scale: int, written: str) -> str:
    number = claimed.number
    if number.is_ordinal:
        words = ordinal(int(value), in_digits=number.in_digits or not 0 < value < 20)
    elif not number.in_digits and value in _WORDS:
        words = _WORDS[int(value)]
    elif claimed.kind == "year":
        words = f"{int(value):02}"
    else:
        whole, point, decimals = format_number(value).partition(".")
        is_a_price = claimed.kind == "money" and point and scale == 1
        words = f"{int(whole):,}{point}{decimals.ljust(2, '0') if is_a_price else decimals}"
    return (
        words.upper() if written.isupper() else words.capitalize() if written.istitle() else words
    )
