"""What the encoder reads: the headline as a question, and the text around the candidates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from flap.headlines.article import BLANK, Article
from flap.headlines.ranker.blank import read_blank
from flap.headlines.ranker.candidates import KINDS, LISTS, RESTATEMENTS
from flap.headlines.ranker.features import Place
from flap.headlines.ranker.words import TOKEN

# The encoder has an output for each of these. A stored filler depends on their order.
HEADS = ("stated", "restated", "years", "from_one", "added", "compared", "listed")
_HEAD_OF_KIND = {
    **dict.fromkeys(KINDS, "from_one"),
    **dict.fromkeys((*RESTATEMENTS, "short_year", "era"), "restated"),
    **dict.fromkeys(("copy", "words"), "stated"),
    **dict.fromkeys(("years_since", "year_before", "year_after", "months_between"), "years"),
    **dict.fromkeys(("sum", "sum_of_three", "product"), "added"),
    **dict.fromkeys(("difference", "ratio", "rise", "fall", "share", "times"), "compared"),
    **dict.fromkeys(LISTS, "listed"),
}
_QUESTION_WORDS = {"money": "how much", "ordinal": "which", "name": "what"}
_SENTENCE_END = re.compile(r"(?<=[a-z0-9%]{2}[.?!]) ")
# In word pieces: another sentence is this much further away.
_SENTENCE_STEP = 20
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Excerpt:
    ids: list[int]
    segments: list[int]
    spans: list[list[tuple[int, int, int]]]
    """For each candidate, its places: a head, and the first and last of its word pieces."""


def as_question(article: Article) -> str:
    """In the article's letter case, as a cased model takes a title's words for names."""
    masked = article.masked_headline or ""
    forms: dict[str, str] = {}
    for word in _WORD.findall(article.text):
        if word.islower() or word.lower() not in forms:
            forms[word.lower()] = word

    def recased(found: re.Match[str]) -> str:
        word = found[0]
        return word if word.isupper() else forms.get(word.lower(), word.lower())

    blank = read_blank(masked)
    asked = _QUESTION_WORDS.get(blank.role, "how many")
    if blank.role == "open" and not blank.ending and blank.syntax in ("end", "singular"):
        asked = "what number"
    before, _, after = _WORD.sub(recased, masked).partition(BLANK)
    return " ".join(f"{before} {asked} {after}?".split())


def excerpt(
    tokenizer: Any,
    article: Article,
    places: Sequence[list[Place]],
    chances: Sequence[float],
    length: int,
) -> Excerpt:
    """At most `length` word pieces. A likelier candidate gets more of its context."""
    pair = tokenizer(
        as_question(article),
        article.text,
        return_offsets_mapping=True,
        return_token_type_ids=True,
        split_special_tokens=True,
        verbose=False,
    )
    sides = np.array([-1 if side is None else side for side in pair.sequence_ids()])
    body = np.flatnonzero(sides == 1)
    frame = np.concatenate([np.flatnonzero(sides == -1), np.flatnonzero(sides == 0)[: length // 3]])
    ends = np.array([end for _, end in pair["offset_mapping"]])[body]
    words = [found.span() for found in TOKEN.finditer(article.text)]
    stops = [found.start() for found in _SENTENCE_END.finditer(article.text)]
    along = np.arange(len(body)) + _SENTENCE_STEP * np.searchsorted(stops, ends)

    def pieces(place: Place) -> list[int]:
        """Each operand's first and last."""
        operands = zip(place[1::2], place[2::2], strict=True)
        edges = [at for start, end in operands for at in (words[start][0] + 1, words[end - 1][1])]
        return np.searchsorted(ends, edges).clip(max=len(body) - 1).tolist()

    found = [[(_head(place), pieces(place)) for place in own] for own in places]
    remoteness = np.full(len(body), np.inf)
    for own, chance in zip(found, chances, strict=True):
        for order, (_, edges) in enumerate(own):
            far = np.abs(along[:, None] - along[edges]).min(axis=1)
            remoteness = np.minimum(remoteness, far * (1 + order) / (chance + 1e-4) ** 0.2)
    nearest = body[np.argsort(remoteness, kind="stable")[: length - len(frame)]]
    kept = np.sort(np.concatenate([frame, nearest]))
    moved = np.searchsorted(kept, body).clip(max=len(kept) - 1).tolist()
    return Excerpt(
        np.array(pair["input_ids"])[kept].tolist(),
        np.array(pair["token_type_ids"])[kept].tolist(),
        [[(head, moved[edges[0]], moved[edges[-1]]) for head, edges in own] for own in found],
    )


def _head(place: Place) -> int:
    return HEADS.index(_HEAD_OF_KIND[KINDS[place[0]]])
