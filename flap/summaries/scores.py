"""RG, CS, CO and BLEU.

Each game yields a row of counts that add up, and `aggregate` turns any sum of rows into scores. So
a bootstrap resamples rows and never extracts twice.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.errors import InputError
from flap.facts.extract.statements import judged_statements
from flap.facts.tokens import given_words
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Record
from flap.report.overlap import BLEU_COLUMNS, bleu_counts, bleu_score
from flap.summaries.parallel import map_games

# Raise it with any change to the extractor or the tokeniser that can move a score.
SCORER_VERSION = 2

_ORIGINAL_ATTRIBUTES = frozenset(PLAYER_ATTRIBUTES + TEAM_ATTRIBUTES)
_RECORD_COLUMNS = ("games", "stated", "true", "cs_precision", "cs_recall", "co")
COLUMNS = _RECORD_COLUMNS + BLEU_COLUMNS

RecordLists = Sequence[Sequence[Record]]


def stated_records(game: Game, text: str) -> list[Record]:
    """The checkable claims of the original attribute types, true or false, each once, in order."""
    stated = dict.fromkeys(
        (party.entity, attribute, value)
        for (_, party, attribute, _), (value, verdict, _) in judged_statements(game, text)
        if party.entity and verdict != "unverifiable" and attribute in _ORIGINAL_ATTRIBUTES
    )
    return list(map(Record._make, stated))


def summary_counts(
    games: Sequence[Game],
    texts: Sequence[str],
    *,
    stated: RecordLists | None = None,
    reference: RecordLists | None = None,
    processes: int = 1,
) -> NDArray[np.float64]:
    """One row of `COLUMNS` for each game.

    `stated` and `reference` replace our extractor on the system's and on the reference's side.
    """
    given = {"texts": texts, "tuple lists": stated, "reference tuple lists": reference}
    for name, items in given.items():
        if items is not None:
            _check_count(len(items), name, len(games), "games")
    summaries = [_reference_summary(game, number) for number, game in enumerate(games, 1)]
    unknown = [None] * len(games)
    columns = games, texts, summaries, stated or unknown, reference or unknown
    rows = map_games(_game_counts, *columns, processes=processes)
    return np.array(rows, np.float64).reshape(len(games), len(COLUMNS))


def aggregate(counts: ArrayLike) -> dict[str, float]:
    """The scores for a sum of rows of `summary_counts`. All but `rg_count` run from 0 to 100."""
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
        "bleu": bleu_score(totals[len(_RECORD_COLUMNS) :], "none"),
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
    processes: int = 1,
) -> dict[str, float | str]:
    """The scores of `aggregate`, and their `signature`."""
    counts = summary_counts(games, texts, stated=stated, reference=reference, processes=processes)
    if not len(counts):
        raise InputError("there are no games to score")
    scores = aggregate(counts.sum(axis=0))
    return {**scores, "signature": signature(stated=stated, reference=reference)}


def bleu(references: Sequence[str], texts: Sequence[str]) -> float:
    """Corpus BLEU-4 on RotoWire's tokens, case-sensitive and unsmoothed."""
    _check_count(len(texts), "texts", len(references), "references")
    rows = list(map(_bleu_counts, references, texts))
    return bleu_score([sum(row[i] for row in rows) for i in range(len(BLEU_COLUMNS))], "none")


def _check_count(count: int, noun: str, expected: int, expected_noun: str) -> None:
    if count != expected:
        raise InputError(f"{count} {noun} for {expected} {expected_noun}: the counts must be equal")


def _game_counts(
    game: Game,
    text: str,
    summary: str,
    stated: Sequence[Record] | None,
    reference: Sequence[Record] | None,
) -> list[float]:
    system = stated_records(game, text) if stated is None else stated
    gold = stated_records(game, summary) if reference is None else reference
    return [*_record_counts(game, system, gold), *_bleu_counts(summary, text)]


def _reference_summary(game: Game, number: int) -> str:
    if game.summary is None or not game.summary.strip():
        raise InputError(
            f"game {number} ({game.visitor.name} at {game.home.name}) has no reference summary"
        )
    return game.summary


def _record_counts(game: Game, system: Iterable[Record], gold: Iterable[Record]) -> list[float]:
    from rapidfuzz.distance import OSA  # benchmarks/gpu.py imports this module without it.

    table = {player.name: player.stats for player in game.players}
    table |= {team.name: team.stats for team in (game.home, game.visitor)}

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
    """A row of `BLEU_COLUMNS`."""
    from sacrebleu.metrics import BLEU

    tokens, gold = (" ".join(given_words(each)) for each in (text, reference))
    return bleu_counts(BLEU(tokenize="none", force=True), gold, tokens)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
