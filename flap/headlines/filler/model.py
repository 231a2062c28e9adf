"""The filler: how the ranker's and the encoder's evidence is weighed, applied and stored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.filler.calibration import Calibration, Floats, fit_calibration
from flap.headlines.filler.doubts import RANKERS_EVIDENCE, Doubt, doubt_of, rows_by_query
from flap.headlines.filler.encoder import ENCODERS_EVIDENCE, EncoderInfo
from flap.headlines.ranker.model import Candidate, Ranker, best_candidates, score_table
from flap.headlines.ranker.storage import load_ranker, save_ranker
from flap.headlines.ranker.table import featurize
from flap.store.files import read_versioned, write_json

FORMAT = 1
FILE = "filler.json"
EVIDENCE = (*RANKERS_EVIDENCE, *ENCODERS_EVIDENCE)
_TREES_ALONE = Calibration(tuple(float(name == "trees") for name in EVIDENCE))
_BATCH = 8

Reading = Callable[[list[list[Doubt]]], Iterable[list[Floats]]]
"""Maps `Encoder.read` over batches, in this process or on workers."""


@dataclass(frozen=True)
class Weighing:
    encoder: EncoderInfo
    sure: float
    calibration: Calibration


@dataclass(frozen=True)
class Filler:
    ranker: Ranker
    weighing: Weighing


def gather_evidence(doubts: Sequence[Doubt], reading: Reading) -> list[Floats]:
    """For each blank, a row of EVIDENCE for each candidate."""
    batches = [list(doubts[start : start + _BATCH]) for start in range(0, len(doubts), _BATCH)]
    read = [own for batch in reading(batches) for own in batch] if batches else []
    return [np.hstack([doubt.evidence, own]) for doubt, own in zip(doubts, read, strict=True)]


def weigh(
    doubts: Sequence[Doubt], evidence: Sequence[Floats], arithmetic_weight: float
) -> Calibration:
    importance = [arithmetic_weight if each.needs_arithmetic else 1 for each in doubts]
    return fit_calibration(evidence, [each.right for each in doubts], importance, _TREES_ALONE)


def fill(
    filler: Filler, reading: Reading, articles: Sequence[Article], top: int = 1
) -> list[list[Candidate]]:
    """Each article's best candidates, the best first. An article with no number has none."""
    table, weighing = featurize(filler.ranker.featurizer, articles), filler.weighing
    scores = score_table(filler.ranker, table)
    unsure = [
        (rows, doubt)
        for article, rows in zip(articles, rows_by_query(table), strict=True)
        if (doubt := doubt_of(article, table, rows, scores, weighing.sure))
    ]
    evidence = gather_evidence([doubt for _, doubt in unsure], reading)
    for (rows, _), own in zip(unsure, evidence, strict=True):
        scores[rows] = weighing.calibration.chances(own)
    return best_candidates(table, scores, top)


def save_filler(filler: Filler, folder: Path) -> None:
    save_ranker(filler.ranker, folder)
    write_json(folder / FILE, {"format": FORMAT, "evidence": EVIDENCE, **asdict(filler.weighing)})


def load_filler(folder: Path) -> Filler:
    path = folder / FILE
    stored = read_versioned(path, FORMAT)
    try:
        weighing = TypeAdapter(Weighing).validate_python(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    weights = weighing.calibration.weights
    if stored.get("evidence") != list(EVIDENCE) or len(weights) != len(EVIDENCE):
        raise InputError(f"{path}: made for other evidence than this version's. Train it again.")
    return Filler(load_ranker(folder), weighing)
