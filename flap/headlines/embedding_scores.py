"""BERTScore (Zhang et al., 2020) and MoverScore v2 (Zhao et al., 2019), one value per pair.

The authors' packages are no longer kept up, and MoverScore's needs CUDA.
"""

import math
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from transformers import AutoModel

from flap.errors import InputError
from flap.headlines.settings import BERTSCORE_MODEL, MOVERSCORE_MODEL
from flap.models.pretrained import load_tokenizer, load_weights, without_warnings

PAIRS_PER_CHUNK = 1024
TEXTS_PER_BATCH = 64


class Similarity(NamedTuple):
    precision: float
    recall: float
    f1: float


class Encoder(NamedTuple):
    name: str
    layers: int


BERTSCORE_ENCODER = Encoder(BERTSCORE_MODEL, 17)
# What unrelated sentences score with that encoder, as published with BERTScore.
BERTSCORE_BASELINE = Similarity(0.83150584, 0.8314941, 0.83122575)
MOVERSCORE_ENCODER = Encoder(MOVERSCORE_MODEL, 6)


def bert_scores(
    references: Sequence[str],
    predictions: Sequence[str],
    encoder: Encoder = BERTSCORE_ENCODER,
    baseline: Similarity = BERTSCORE_BASELINE,
    device: str | None = None,
) -> list[Similarity]:
    """Match each token to its nearest, and rescale so that the baseline is 0 and equality is 1."""
    tokenizer = load_tokenizer(encoder.name)
    # Some set-ups of bert-score put a space before the first word. That lowers headlines' scores
    # by about 6 points, far below the published ones.
    wanted = _token_ids(tokenizer, references, "reference")
    written = _token_ids(tokenizer, predictions, "prediction")
    scores = []
    for reference, prediction in _embed_pairs(encoder, wanted, written, device):
        raw = _greedy_match(reference, prediction)
        scores.append(Similarity(*((x - b) / (1 - b) for x, b in zip(raw, baseline, strict=True))))
    return scores


def mover_scores(
    references: Sequence[str],
    predictions: Sequence[str],
    encoder: Encoder = MOVERSCORE_ENCODER,
    device: str | None = None,
) -> list[float]:
    """1 / (1 + the word mover's distance), with words weighted by their rarity in their file."""
    tokenizer = load_tokenizer(encoder.name)
    wanted = _token_ids(tokenizer, references, "reference")
    written = _token_ids(tokenizer, predictions, "prediction")
    weights = zip(_word_weights(tokenizer, wanted), _word_weights(tokenizer, written), strict=True)
    return [
        1 / (1 + transport_cost(cdist(*vectors), supply, demand))
        if supply.any() and demand.any()
        else 0.0
        for vectors, (supply, demand) in zip(
            _embed_pairs(encoder, wanted, written, device), weights, strict=True
        )
    ]


def transport_cost(distances: np.ndarray, supply: np.ndarray, demand: np.ndarray) -> float:
    """The earth mover's distance between two sets of weights, each scaled to sum to 1."""
    distances = distances[supply > 0][:, demand > 0]
    supply, demand = supply[supply > 0], demand[demand > 0]
    rows, columns = distances.shape
    sums = np.vstack([np.repeat(np.eye(rows), columns, axis=1), np.tile(np.eye(columns), rows)])
    totals = np.concatenate([supply / supply.sum(), demand / demand.sum()])
    return float(linprog(distances.ravel(), A_eq=sums, b_eq=totals).fun)


def _greedy_match(reference: np.ndarray, prediction: np.ndarray) -> Similarity:
    if min(len(reference), len(prediction)) <= 2:
        return Similarity(0.0, 0.0, 0.0)
    # The start and end tokens can be matched, but aren't scored.
    cosines = prediction @ reference.T
    precision = float(cosines[1:-1].max(axis=1).mean())
    recall = float(cosines[:, 1:-1].max(axis=0).mean())
    return Similarity(precision, recall, 2 * precision * recall / (precision + recall))


def _token_ids(tokenizer: Any, texts: Sequence[str], kind: str) -> list[list[int]]:
    rows: list[list[int]] = tokenizer([text.strip() for text in texts], verbose=False).input_ids
    for number, row in enumerate(rows, 1):
        if len(row) > tokenizer.model_max_length:
            raise InputError(
                f"{kind} {number}: {len(row):,} tokens, but BERTScore and MoverScore "
                f"read at most {tokenizer.model_max_length}"
            )
    return rows


def _word_weights(tokenizer: Any, rows: list[list[int]]) -> list[np.ndarray]:
    """Inverse document frequencies, with 0 for punctuation and for a word's later pieces."""
    weight = {}
    for token_id, count in Counter(token_id for row in rows for token_id in set(row)).items():
        token = tokenizer.convert_ids_to_tokens(token_id)
        ignored = token.startswith("##") or token in set(string.punctuation)
        weight[token_id] = 0.0 if ignored else math.log((len(rows) + 1) / (count + 1))
    return [np.array([weight[token_id] for token_id in row]) for row in rows]


def _embed_pairs(
    encoder: Encoder, wanted: list[list[int]], written: list[list[int]], device: str | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Without a `device`, any GPU is taken. A stage always names one."""
    with without_warnings():  # It would list every layer that we leave out.
        model = load_weights(AutoModel, encoder.name, num_hidden_layers=encoder.layers)
    model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    for start in range(0, len(wanted), PAIRS_PER_CHUNK):
        chunk = slice(start, start + PAIRS_PER_CHUNK)
        vectors = _embed(model, wanted[chunk] + written[chunk])
        for reference, prediction in zip(wanted[chunk], written[chunk], strict=True):
            yield vectors[tuple(reference)], vectors[tuple(prediction)]


@torch.inference_mode()
def _embed(model: Any, rows: list[list[int]]) -> dict[tuple[int, ...], np.ndarray]:
    """A unit vector per token. A batch holds texts of one length, so nothing is padded."""
    by_length: dict[int, list[tuple[int, ...]]] = {}
    for row in dict.fromkeys(map(tuple, rows)):
        by_length.setdefault(len(row), []).append(row)
    vectors: dict[tuple[int, ...], np.ndarray] = {}
    for group in by_length.values():
        for start in range(0, len(group), TEXTS_PER_BATCH):
            batch = group[start : start + TEXTS_PER_BATCH]
            states = model(torch.tensor(batch, device=model.device)).last_hidden_state
            units = torch.nn.functional.normalize(states.float(), dim=-1).cpu().numpy()
            vectors.update(zip(batch, units, strict=True))
    return vectors
