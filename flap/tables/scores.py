"""BLEU, ROUGE and number precision.

Each table yields a row of counts that add up, and `aggregate` turns any sum of rows into scores.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.metadata import version
from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from flap.errors import InputError
from flap.report.overlap import BLEU_COLUMNS, bleu_counts, bleu_score
from flap.report.statistics import Floats
from flap.tables.check import SCORER_VERSION, number_counts
from flap.tables.table import Table

if TYPE_CHECKING:
    from sacrebleu.metrics import BLEU

_ROUGES = ("rouge1", "rouge2", "rougeL")
_OWN_COLUMNS = ("tables", "given_numbers", "numbers", *_ROUGES)
COLUMNS = _OWN_COLUMNS + BLEU_COLUMNS
_SMOOTHING = "exp"


def text_counts(tables: Sequence[Table], texts: Sequence[str]) -> Floats:
    """One row of `COLUMNS` for each table."""
    _check_count(len(texts), len(tables), "tables")
    for number, table in enumerate(tables, 1):
        if not table.summary:
            raise InputError(f"table {number} ({table.id}), summary: none to score against")
    rows = [
        [
            1,
            *number_counts(table, text),
            *_rouge()(table.summary, text),
            *bleu_counts(_bleu(), table.summary, text),
        ]
        for table, text in zip(tables, texts, strict=True)
    ]
    return np.array(rows, np.float64).reshape(len(tables), len(COLUMNS))


def aggregate(counts: ArrayLike) -> dict[str, float]:
    """The scores for a sum of rows. All but `numbers`, a text's mean count, run from 0 to 100."""
    totals = np.asarray(counts, dtype=float).tolist()
    tables, given, numbers, *rouges = totals[: len(_OWN_COLUMNS)]
    return {
        "bleu": bleu_score(totals[len(_OWN_COLUMNS) :], _SMOOTHING),
        **{name: 100 * each / max(tables, 1) for name, each in zip(_ROUGES, rouges, strict=True)},
        "number_precision": 100 * given / max(numbers, 1),
        "numbers": numbers / max(tables, 1),
    }


def signature() -> str:
    """What could change a score. Scores compare only when their signatures are equal."""
    return (
        f"bleu:case-mixed,tok-13a,smooth-{_SMOOTHING},sacrebleu-{version('sacrebleu')}"
        f"|rouge:f,stemmed|numbers:{SCORER_VERSION}"
    )


def bleu(references: Sequence[str], texts: Sequence[str]) -> float:
    """Corpus BLEU, with sacreBLEU's defaults."""
    _check_count(len(texts), len(references), "references")
    return min(_bleu().corpus_score(texts, [references]).score, 100.0) if texts else 0.0


def _check_count(texts: int, expected: int, noun: str) -> None:
    if texts != expected:
        raise InputError(f"{texts:,} texts for {expected:,} {noun}: the counts must be equal")


@cache
def _bleu() -> "BLEU":
    from sacrebleu.metrics import BLEU

    # `force` only silences a warning about texts that look tokenised.
    return BLEU(force=True)


@cache
def _rouge() -> Callable[[str, str], list[float]]:
    from nltk.stem.porter import PorterStemmer
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenize import tokenize

    # The library's own tokeniser and stemmer, but each word is stemmed once.
    stemmer = SimpleNamespace(stem=lru_cache(2**16)(PorterStemmer().stem))
    tokenizer = SimpleNamespace(tokenize=lambda text: tokenize(text, stemmer))
    scorer = RougeScorer(list(_ROUGES), tokenizer=tokenizer)

    def score(reference: str, text: str) -> list[float]:
        found = scorer.score(reference, text)
        return [float(found[name].fmeasure) for name in _ROUGES]

    return score
