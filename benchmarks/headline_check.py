"""Measure the checker of headlines: `python benchmarks/headline_check.py --data DIR [--run RUN]`.

DIR has NumHG's `train.csv` and `valid.csv`. The rules and their weights were chosen on the first.
A headline is flagged if `flap check --strict` would not pass it.

Plants are placed without the checker's help, in the blank of each masked headline. The article's
numbers are its numerals and its words from two to ninety, without the dateline.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

from flap.headlines.article import BLANK, Article
from flap.headlines.check import Filling, fixed, judge_all
from flap.headlines.check.commands import load_model
from flap.headlines.numerals import NUMERAL, parse_numeral
from flap.headlines.reading import read_articles
from flap.number_words import CARDINALS

_NUMBER = re.compile(rf"(?i){NUMERAL}|(?<!-)\b(?:{'|'.join(list(CARDINALS)[2:])})\b(?!-)")
_DATELINE = re.compile(r"^\([^()]*\)")

Plant = Callable[[Article, Random], str | None]


def other_numbers(article: Article) -> list[str]:
    found = _NUMBER.findall(_DATELINE.sub("", article.text))
    numerals = {str(CARDINALS.get(number.lower(), number)) for number in found}
    return sorted(n for n in numerals if parse_numeral(n) != parse_numeral(article.answer or ""))


def filled(article: Article, numbers: Sequence[str], random: Random) -> str | None:
    masked = article.masked_headline or ""
    return masked.replace(BLANK, random.choice(numbers)) if numbers else None


def another_number(article: Article, random: Random) -> str | None:
    return filled(article, other_numbers(article), random)


def one_as_long(article: Article, random: Random) -> str | None:
    """Harder: it looks like the true one, so its size seldom gives it away."""
    alike = [each for each in other_numbers(article) if len(each) == len(article.answer or "")]
    return filled(article, alike, random)


def invented(article: Article, random: Random) -> str | None:
    if not (answer := article.answer or "").isdigit():
        return None
    near = range(max(int(answer) // 2, 1), 2 * int(answer) + 3)
    number = str(random.choice(near))
    return (
        None if number in (answer, *other_numbers(article)) else filled(article, [number], random)
    )


def wrong_scale(article: Article, random: Random) -> str | None:
    scale = re.search(rf"{BLANK}([KMB])\b", masked := article.masked_headline or "")
    if not scale:
        return None
    other = random.choice("KMB".replace(scale[1], ""))
    return masked.replace(scale[0], f"{article.answer}{other}")


PLANTS: dict[str, Plant] = {
    "another of the article's numbers": another_number,
    "another with as many digits": one_as_long,
    "a number that the article lacks": invented,
    "a wrong scale": wrong_scale,
}


def report(articles: Sequence[Article], filling: Filling | None) -> Iterator[str]:
    random, true = Random(0), [article.headline or "" for article in articles]
    groups: dict[str, Sequence[str | None]] = {"true headlines": true}
    groups |= {name: [plant(each, random) for each in articles] for name, plant in PLANTS.items()}
    groups["control: another article's headline"] = true[1:] + true[:1]
    # An article's headlines are judged together, so that it is read once.
    rows = [
        (name, article, headline)
        for index, article in enumerate(articles)
        for name, headlines in groups.items()
        if (headline := headlines[index])
    ]
    found = judge_all([row[1].text for row in rows], [row[2] for row in rows], filling)
    for group in groups:
        own = [
            (*row[1:], claims) for row, claims in zip(rows, found, strict=True) if row[0] == group
        ]
        flagged = sum(any(c.verdict != "supported" for c in claims) for *_, claims in own)
        fixes = [(a, new) for a, old, claims in own if (new := fixed(old, claims)) != old]
        line = f"{group}: {flagged / len(own):.1%} of {len(own):,} flagged"
        line += f"; a fix changes {len(fixes)} ({len(fixes) / len(own):.1%})"
        if group in PLANTS:
            restored = sum(new == article.headline for article, new in fixes)
            line += f", and restores {restored} ({restored / len(own):.1%}) to the letter"
        yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "valid"), default="valid")
    parser.add_argument(
        "--run", help="a trained ranker or filler, which must not have seen the split"
    )
    parser.add_argument("--limit", type=int, help="use only the first articles")
    options = parser.parse_args()
    articles = read_articles(options.data / f"{options.split}.csv", require=["headline", "answer"])
    for line in report(articles[: options.limit], load_model(options.run) if options.run else None):
        print(line, flush=True)


if __name__ == "__main__":
    main()
