"""What the encoder reads: the masked headline, and the text around the candidates."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from flap.headlines.article import BLANK, Article
from flap.headlines.ranker.features import Place
from flap.headlines.ranker.words import TOKEN

_SENTENCE_END = re.compile(r"(?:(?<=[a-z0-9%]{2}[.?!])|(?<=[.?!][\"\u201d]))\s")
# In word pieces: another sentence is this much further away.
_SENTENCE_STEP = 20
# A headline mostly restates the opening, so that is read as if it held such a candidate.
_CHANCE_OF_THE_OPENING = 0.1
_WORD = re.compile(r"[^\W\d_]+")


class Excerpt(NamedTuple):
    ids: list[int]
    blank: int
    """The mask's index."""
    space: str
    """What comes between the piece before the mask and a number."""


def in_sentence_case(article: Article) -> str:
    """The masked headline in the article's letter case, or a cased model would see only names."""
    forms: dict[str, str] = {}
    for word in _WORD.findall(article.text):
        if word.islower() or word.lower() not in forms:
            forms[word.lower()] = word

    def recased(found: re.Match[str]) -> str:
        word = found[0]
        return word if word.isupper() else forms.get(word.lower(), word.lower())

    headline = _WORD.sub(recased, (article.masked_headline or "").strip())
    return headline[:1].upper() + headline[1:] + "." * (headline[-1:] not in ".?!")


def pieces(tokenizer: Any, text: str) -> list[int]:
    return _encoded(tokenizer, text)["input_ids"]


def excerpt(
    tokenizer: Any,
    article: Article,
    places: Sequence[list[Place]],
    chances: Sequence[float],
    length: int,
) -> Excerpt:
    """At most `length` word pieces. A likelier candidate gets more of its context."""
    before, _, after = in_sentence_case(article).partition(BLANK)
    left = [tokenizer.cls_token_id, *pieces(tokenizer, before.rstrip())[-(length // 4) :]]
    head = [*left, tokenizer.mask_token_id, *pieces(tokenizer, after + "\n")[: length // 4]]
    body = _encoded(tokenizer, article.text)
    ends = np.array([end for _, end in body["offset_mapping"]])
    stops = [found.start() for found in _SENTENCE_END.finditer(article.text)]
    along = np.arange(len(ends)) + _SENTENCE_STEP * np.searchsorted(stops, ends)
    words = [found.end() for found in TOKEN.finditer(article.text)]
    anchors = [(0, _CHANCE_OF_THE_OPENING**0.2)] + [
        (words[token], (chance + 1e-6) ** 0.2 / order)
        for own, chance in zip(places, chances, strict=True)
        for order, place in enumerate(own, 1)
        for token in place
    ]
    remoteness = np.full(len(ends), np.inf)
    for character, reach in anchors if len(ends) else ():
        piece = min(int(np.searchsorted(ends, character)), len(ends) - 1)
        # The constant spares the excerpt a lone piece from each unlikely candidate.
        remoteness = np.minimum(remoteness, (np.abs(along - along[piece]) + 4) / reach)
    kept = np.sort(np.argsort(remoteness, kind="stable")[: length - len(head) - 1])
    ids = [*head, *(body["input_ids"][index] for index in kept), tokenizer.sep_token_id]
    return Excerpt(ids, len(left), " " * before[-1:].isspace())


def _encoded(tokenizer: Any, text: str) -> Any:
    """A `<mask>` in the user's text stays text."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    return tokenizer(text, return_offsets_mapping=True, **options)
