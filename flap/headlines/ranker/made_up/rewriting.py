"""Rewrites a training article so that the number which its headline copies must be worked out."""

import random
import re

from flap.headlines.article import Article
from flap.headlines.ranker.blank import Blank, read_blank
from flap.headlines.ranker.lists import person_stems
from flap.headlines.ranker.made_up import wording
from flap.headlines.ranker.mentions import Mention, read_passage
from flap.headlines.ranker.words import TOKEN, stem

_MORE_DEAD = (
    " [Another {n} [people |]|{n} [more|others|more people|other people] ]"
    "[died|were killed|were found dead] [in a [separate|second] [attack|incident|crash]|later"
    "|nearby|elsewhere|at a hospital][, [officials|police|authorities] say|]."
)
_TWO_AMOUNTS = (
    "[{a} in [fines|cash|damages|back pay|salary] [and|plus] [another |]{b} in"
    " [penalties|stock|punitive damages|costs|bonuses]|{a} [now|up front] and [another |]{b} later]"
)
# Their rows would otherwise outnumber the real ones that look the same and want one addend.
_SHARE_OF_AMOUNTS = 0.15
# A headline's year, and the same time as a number of years.
_AS_YEARS = (
    (r"\b[Ss]ince ____$", "in ____ Years"),
    (r"\b[Ii]n ____(?=$|[.,])", "____ Years Ago"),
    (r"\b(in|of|for) ____ (?=[A-Z]\w+$)", r"\1 ____-Year-Old "),
    (r"^(.+ (?:in|of|for|Over)) ____ (?=[A-Z])", r"[____ Years Later|After ____ Years], \1 "),
)


def rewrite(article: Article, rng: random.Random) -> Article | None:
    """None unless the article states the answer just once, in a way that can be taken apart."""
    answer = article.answer or ""
    if re.fullmatch(r"(1[5-9]|20)[0-9]{2}", answer):
        return _asked_in_years(article, int(answer), rng)
    if not re.fullmatch(r"[1-9][0-9]{0,2}", answer) or answer == "1":
        return None
    blank = read_blank(article.masked_headline or "")
    is_count = blank.role == "open" and not blank.ending
    is_amount = blank.role == "money" and rng.random() < _SHARE_OF_AMOUNTS
    is_years = blank.role == "duration" and blank.stem_after() == "year"
    if not (is_count or is_amount or is_years):
        return None
    passage = read_passage(article.text)
    stated = [each for each in passage.mentions if each.value == int(answer)]
    stated = [each for each in stated if each.role != "dateline"]
    if len(stated) != 1 or stated[0].form not in ("digits", "words"):
        return None
    tokens = list(TOKEN.finditer(article.text))
    start, end = tokens[stated[0].start].start(), tokens[stated[0].end - 1].end()
    before, words, after = article.text[:start], article.text[start:end], article.text[end:]
    if is_count and stated[0].role == "count" and stated[0].scale == 1:
        text = _count(before, after, int(answer), blank, rng)
    elif is_amount and before.endswith("$"):
        text = _amount(before, words, after, stated[0], rng)
    elif is_years and passage.year:
        text = _years(before, after, passage.year - int(answer))
    else:
        text = None
    return Article(text, None, article.masked_headline, answer) if text else None


def _asked_in_years(article: Article, year: int, rng: random.Random) -> Article | None:
    """Here the headline changes. It teaches which of an article's years to count from."""
    masked, passage = article.masked_headline or "", read_passage(article.text)
    forms = [re.subn(old, wording.vary(new, rng), masked, count=1) for old, new in _AS_YEARS]
    asked = [headline for headline, changes in forms if changes]
    years = (passage.year or year) - year
    # A true headline would have taken its years from an article that states some.
    states_years = re.search(r"(?i)years? (ago|later)|decades?\b|century", article.text)
    if not asked or years < 3 or states_years or str(year) not in article.text:
        return None
    return Article(article.text, None, rng.choice(asked), str(years))


def _count(before: str, after: str, total: int, blank: Blank, rng: random.Random) -> str | None:
    noun = re.match(r" ([a-z]+s|people|(?:wo)?men|children)\b", after)
    if not noun or stem(noun[1]) not in person_stems() or re.search(r"(?i)(the|all) $", before):
        return None
    rest, choice = after[noun.end() :], rng.random()
    first, second = (wording.spelled(each, rng) for each in wording.split_up(total, 2, rng))
    is_named = blank.noun.stem == stem(noun[1]) != "peopl"
    if is_named and choice < 0.4:
        # The headline counts only the first of two groups, so here the sum is wrong.
        others = wording.vary("[civilians|bystanders|guards|residents|workers]", rng)
        more = f"{wording.spelled(rng.randint(2, total + 3), rng)} {others}"
        return f"{before}{wording.spelled(total, rng)}{noun[0]} and {more}{rest}"
    if total <= 4 and choice > 0.75 and not re.search(r"(least|than|his|her|their) $", before):
        return before + wording.named_people(total, rng) + rest
    if is_named:
        return None
    stop = re.search(r"(?<=[a-z]{3}\.)(?= )", rest)
    if (
        stop
        and "<death>" in blank.topic_distances
        and "one" not in (first, second)
        and choice < 0.2
    ):
        more = wording.vary(_MORE_DEAD, rng).format(n=second).strip()
        head, tail = rest[: stop.end()], rest[stop.end() :]
        return f"{before}{first}{noun[0]}{head} {more[0].upper()}{more[1:]}{tail}"
    return before + wording.mixed_people(total, rng) + rest


def _amount(before: str, words: str, after: str, mention: Mention, rng: random.Random) -> str:
    scale = words.removeprefix(mention.spelling)
    first, second = (
        f"${each}{scale}" for each in wording.split_up(int(mention.value or 0), 2, rng)
    )
    return before[:-1] + wording.vary(_TWO_AMOUNTS, rng).format(a=first, b=second) + after


def _years(before: str, after: str, year: int) -> str | None:
    if re.search(r"(?i)(than|nearly|almost|about|some|over) $", before):
        return None
    if after.startswith(" years ago"):
        return f"{before}in {year}{after.removeprefix(' years ago')}"
    if re.search(r"\b(ha[sd]|have|been)\b[^.,]* for $", before[-80:]) and after.startswith(
        " years"
    ):
        return f"{before.removesuffix('for ')}since {year}{after.removeprefix(' years')}"
    return None
