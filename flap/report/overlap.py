"""BLEU, and a selection's precision and recall, from counts that add up."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from sacrebleu.metrics import BLEU

BLEU_COLUMNS = (
    *("length", "reference_length"),
    *(f"{kind}_{n}grams" for n in range(1, 5) for kind in ("matched", "all")),
)


def bleu_counts(metric: "BLEU", reference: str, text: str) -> list[int]:
    """A row of `BLEU_COLUMNS`."""
    found = metric.corpus_score([text], [[reference]])
    return [found.sys_len, found.ref_len, *chain(*zip(found.counts, found.totals, strict=True))]


def bleu_score(counts: Sequence[float], smoothing: str) -> float:
    from sacrebleu.metrics import BLEU

    length, reference_length, *ngrams = map(round, counts)
    found = BLEU.compute_bleu(ngrams[::2], ngrams[1::2], length, reference_length, smoothing)
    return min(found.score, 100.0)  # Its logarithms put a perfect score a hair above.


def aggregate_selections(counts: ArrayLike) -> dict[str, float]:
    """`counts` are the cells both selected and stated, those selected, and those stated."""
    hits, selections, mentions = np.asarray(counts).tolist()
    return {
        "selector_precision": 100 * hits / max(selections, 1),
        "selector_recall": 100 * hits / max(mentions, 1),
        "selector_f1": 200 * hits / max(selections + mentions, 1),
    }
