"""A seeded set of made-up rows: rewritten training articles, and stories from templates."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from flap.headlines.article import Article
from flap.headlines.ranker.made_up.rewriting import rewrite
from flap.headlines.ranker.made_up.stories import invent

_LONGEST_TEXT = 4000


class MadeUp(NamedTuple):
    article: Article
    origin: int
    """The index of the training article that it was made from, or that it borrows from."""
    is_rewritten: bool


def make_up(articles: Sequence[Article], count: int, seed: int) -> list[MadeUp]:
    """Up to half of the rows are rewritten articles, each used once. The rest are invented."""
    rng = random.Random(f"made up {seed}")
    rows: list[MadeUp] = []
    for origin in rng.sample(range(len(articles)), len(articles)):
        if len(rows) >= count // 2:
            break
        own = articles[origin]
        if len(own.text) <= _LONGEST_TEXT and (rewritten := rewrite(own, rng)):
            rows.append(MadeUp(rewritten, origin, is_rewritten=True))
    for _ in range(count - count // 2 if articles else 0):
        origin = rng.randrange(len(articles))
        story = _among_real_sentences(invent(rng), articles[origin], rng)
        rows.append(MadeUp(story, origin, is_rewritten=False))
    return rows


def _among_real_sentences(story: Article, real: Article, rng: random.Random) -> Article:
    """Or the trees could tell a made-up row by its length, and keep what it teaches to those."""
    if rng.random() < 0.3:
        return story
    text = real.text[:_LONGEST_TEXT]
    dateline = re.match(r"(\([^()]{0,50}\) )?", text)
    assert dateline
    later = re.split(r"(?<=[a-z]{3}\.) +", text)[1 : rng.randint(2, 9)]
    return replace(story, text=" ".join([dateline[0] + story.text, *later]))
