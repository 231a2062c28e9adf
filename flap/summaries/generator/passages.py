"""A summary's sentences with the cells that each states, so that a model can learn from some."""

import math
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

from flap.facts.extract.statements import stated_claims
from flap.games.game import Game, Record
from flap.summaries.generator.growth import grown_count

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {"a": 1, "an": 1} | {word: value for value, word in enumerate(_WORDS.split())}


class Sentence(NamedTuple):
    text: str
    records: list[Record]
    """The true ones."""
    backed: bool
    """Whether it states a cell, and no statistic that the table lacks or contradicts."""


def read_sentences(game: Game, texts: Sequence[str]) -> list[Sentence]:
    ends = list(accumulate(len(text) + 1 for text in texts))
    records: list[list[Record]] = [[] for _ in texts]
    doubted = set()
    for claim in stated_claims(game, " ".join(texts)):
        number = bisect_right(ends, claim.start)
        if claim.verdict == "supported" and claim.entity and isinstance(claim.value, int):
            records[number].append(Record(claim.entity, claim.attribute, claim.value))
        else:
            doubted.add(number)
    return [
        Sentence(text, own, bool(own) and number not in doubted)
        for number, (text, own) in enumerate(zip(texts, records, strict=True))
    ]


def in_digits(game: Game, texts: Sequence[str]) -> list[str]:
    """With "7 rebounds" for "seven rebounds", so that a model copies every number the same way."""
    text = "".join(f"{each}\n" for each in texts)
    spans = {
        (claim.start, claim.end): claim.value
        for claim in stated_claims(game, " ".join(texts))
        if claim.verdict == "supported" and isinstance(claim.value, int)
    }
    for (start, end), value in sorted(spans.items(), reverse=True):
        if _SPELLED.get(text[start:end].lower()) == value:
            text = f"{text[:start]}{value}{text[end:]}"
    return text.split("\n")[:-1]


def backed_sentences(
    game: Game, sentences: Sequence[Sentence], words_per_record: int | None = None
) -> list[Sentence]:
    """What is left is read again, since a "he" may have lost the sentence that named him."""

    def is_kept(each: Sentence) -> bool:
        most = (words_per_record or math.inf) * len(each.records)
        return each.backed and len(each.text.split()) <= most

    while not all(map(is_kept, sentences)):
        sentences = read_sentences(game, [each.text for each in sentences if is_kept(each)])
    return list(sentences)


def some_sentences(sentences: Sequence[Sentence], grown: float, rng: Random) -> Sequence[Sentence]:
    """A run of sentences, which is longer the more tables have grown."""
    count = grown_count(1, len(sentences), grown)
    first = rng.randint(0, len(sentences) - count)
    return sentences[first : first + count]


def records_of(sentences: Sequence[Sentence]) -> set[Record]:
    return {record for sentence in sentences for record in sentence.records}


def still_stated(
    labels: Collection[Record], every: Sequence[Sentence], kept: Sequence[Sentence]
) -> list[Record]:
    """The labels, less those that only the sentences left out had stated."""
    lost = records_of(every) - records_of(kept)
    return [record for record in labels if record not in lost]
