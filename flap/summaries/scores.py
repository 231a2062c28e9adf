"""RG, CS, CO and BLEU.

Each game yields a row of counts that add up, and `aggregate` turns any sum of rows into scores. So
a bootstrap resamples rows and never extracts twice.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rapidfuzz.distance import OSA

from flap.errors import InputError
from flap.facts.claims import extract_claims
from flap.facts.tokens import split_words
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Record

# Raise it with any change to the extractor or the tokeniser that can move a score.
SCORER_VERSION = 1

_ORIGINAL_ATTRIBUTES = frozenset(PLAYER_ATTRIBUTES + TEAM_ATTRIBUTES)
_BLEU_ORDER = 4
_RECORD_COLUMNS = ("games", "stated", "true", "cs_precision", "cs_recall", "co")
_BLEU_COLUMNS = (
    *("length", "reference_length"),
    *(f"{kind}_{n}grams" for n in range(1, _BLEU_ORDER + 1) for kind in ("matched", "all")),
)
COLUMNS = _RECORD_COLUMNS + _BLEU_COLUMNS

RecordLists = Sequence[Sequence[Record]]


def stated_records(game: Game, text: str) -> list[Record]:
    """The checkable claims of the original attribute types, true or false, each once, in order."""
    records = (
        Record(claim.entity, claim.attribute, claim.value)
        for claim in extract_claims(game, text)
        if claim.entity is not None
        and claim.verdict != "unverifiable"
        and claim.attribute in _ORIGINAL_ATTRIBUTES
    )
    return list(dict.fromkeys(records))


def summary_counts(
    games: Sequence[Game],
    texts: Sequence[str],
    *,
    stated: RecordLists | None = None,
    reference: RecordLists | None = None,
) -> NDArray[np.float64]:
    """One row of `COLUMNS` for each game.

    `stated` and `reference` replace our extractor on the system's and on the reference's side.
    """
    for name, items in (
        ("texts", texts),
        ("tuple lists", stated),
        ("reference tuple lists", reference),
    ):
        if items is not None and len(items) != len(games):
            raise InputError(
                f"{len(items)} {name} for {len(games)} games: the counts must be equal"
            )
    summaries = [_reference_summary(game, number) for number, game in enumerate(games, 1)]
    counts = np.zeros((len(games), len(COLUMNS)))
    for i, (game, text, summary) in enumerate(zip(games, texts, summaries, strict=True)):
        system = stated_records(game, text) if stated is None else stated[i]
        gold = stated_records(game, summary) if reference is None else reference[i]
        counts[i] = [*_record_counts(game, system, gold), *_bleu_counts(summary, text)]
    return counts


def aggregate(counts: ArrayLike) -> dict[str, float]:
    """The scores for rows of `summary_counts` that have been summed. All but `rg_count` are 0-100."""
    totals = np.asarray(counts, dtype=float).tolist()
    games, stated, true, precision, recall, order = totals[: len(_RECORD_COLUMNS)]
    precision, recall = _ratio(precision, games), _ratio(recall, games)
    return {
        "rg_precision": 100 * _ratio(true, stated),
        "rg_count": _ratio(true, games),
        "cs_precision": 100 * precision,
        "cs_recall": 100 * recall,
        "cs_f1": 100 * _ratio(2 * precision * recall, precision + recall),
        "co": 100 * _ratio(order, games),
        "bleu": _bleu_score(totals[len(_RECORD_COLUMNS) :]),
    }


def signature(*, stated: RecordLists | None = None, reference: RecordLists | None = None) -> str:
    """What could change a score. Scores compare only when their signatures are equal."""
    system, gold = ("flap" if records is None else "tuples" for records in (stated, reference))
    return f"extractor:{system}|reference:{gold}|co:osa|tok:rotowire|version:{SCORER_VERSION}"


def score_summaries(
    games: Sequence[Game],
    texts: Sequence[str],
    *,
    stated: RecordLists | None = None,
    reference: RecordLists | None = None,
) -> dict[str, float | str]:
    """The scores of `aggregate`, and their `signature`."""
    counts = summary_counts(games, texts, stated=stated, reference=reference)
    if not len(counts):
        raise InputError("there are no games to score")
    scores = aggregate(counts.sum(axis=0))
    return {**scores, "signature": signature(stated=stated, reference=reference)}


def bleu(references: Sequence[str], texts: Sequence[str]) -> float:
    """Corpus BLEU-4 on RotoWire's tokens, case-sensitive and unsmoothed."""
    if len(references) != len(texts):
        raise InputError(
            f"{len(texts)} texts for {len(references)} references: the counts must be equal"
        )
    rows = list(map(_bleu_counts, references, texts))
    return _bleu_score([sum(row[i] for row in rows) for i in range(len(_BLEU_COLUMNS))])


def _reference_summary(game: Game, number: int) -> str:
    if game.summary is None or not game.summary.strip():
        raise InputError(
            f"game {number} ({game.visitor.name} at {game.home.name}) has no summary to score against"
        )
    return game.summary


def _record_counts(game: Game, system: Iterable[Record], gold: Iterable[Record]) -> list[float]:
    table = {row.name: row.stats for row in (*game.players, game.home, game.visitor)}

    def true_ones(records: Iterable[Record]) -> list[Record]:
        return [r for r in records if table.get(r.entity, {}).get(r.attribute) == r.value]

    stated = dict.fromkeys(system)
    ours, theirs = true_ones(stated), true_ones(dict.fromkeys(gold))
    if not ours and not theirs:
        return [1, len(stated), 0, 1, 1, 1]
    shared = len(set(ours) & set(theirs))
    precision, recall = _ratio(shared, len(ours)), _ratio(shared, len(theirs))
    return [1, len(stated), len(ours), precision, recall, OSA.normalized_similarity(ours, theirs)]


def _bleu_counts(reference: str, text: str) -> list[int]:
    words, gold = split_words(text), split_words(reference)
    counts = [len(words), len(gold)]
    for n in range(1, _BLEU_ORDER + 1):
        ours, theirs = _ngrams(words, n), _ngrams(gold, n)
        matched = sum(min(ours[ngram], theirs[ngram]) for ngram in ours.keys() & theirs.keys())
        counts += [matched, max(0, len(words) - n + 1)]
    return counts


def _ngrams(words: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[i:] for i in range(n)), strict=False))


def _bleu_score(counts: Sequence[float]) -> float:
    length, reference_length, *ngrams = counts
    if not all(ngrams):
        return 0.0
    precision = math.prod(ngrams[::2]) / math.prod(ngrams[1::2])
    brevity = math.exp(min(0, 1 - reference_length / length))
    return 100 * brevity * math.pow(precision, 1 / _BLEU_ORDER)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
