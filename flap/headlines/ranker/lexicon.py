"""The first model: a weight for each cue, and a softmax over an article's derivations.

Only answers are needed to fit it: it raises the summed probability of all the derivations that
reach the right one.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from flap.headlines.ranker.cues import cue_groups
from flap.headlines.ranker.question import Question

_BATCH = 128
_EPOCHS = 4
_STEP = 0.1
_DAMPING = 8.0
_MIN_OCCURRENCES = 3

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Lexicon:
    cues: NDArray[np.uint32]  # The CRC-32 of each cue, ascending.
    weights: Scores


@dataclass(frozen=True)
class Encoded:
    """A question's cues as numbers: `cues` in runs of `group_sizes`, and likewise `members`."""

    cues: NDArray[np.uint32]
    group_sizes: list[int]
    members: NDArray[np.int32]
    member_counts: list[int]


def encode(question: Question) -> Encoded:
    groups, members = cue_groups(question)
    return Encoded(
        np.array(
            [zlib.crc32(cue.encode(errors="replace")) for group in groups for cue in group],
            np.uint32,
        ),
        [len(group) for group in groups],
        np.array([group for own in members for group in own], np.int32),
        [len(own) for own in members],
    )


def score(lexicon: Lexicon, questions: Sequence[Encoded]) -> list[Scores]:
    """Each question's logits, one a derivation."""
    return _Batch(questions, lexicon.cues).logits_by_question(lexicon.weights) if questions else []


def fit_lexicon(
    questions: Sequence[Encoded], correct: Sequence[list[bool]], folds: Sequence[int], seed: int
) -> tuple[Lexicon, list[Scores]]:
    """The lexicon, and each question's logits from weights that never saw its fold."""
    cues, counts = np.unique(np.concatenate([q.cues for q in questions]), return_counts=True)
    cues = cues[counts >= _MIN_OCCURRENCES]
    random = np.random.default_rng(seed)
    order = random.permutation(len(questions)).tolist()
    # Small sets still get several steps an epoch.
    size = min(_BATCH, len(questions) // 40 + 1)
    batches = []
    for fold in sorted(set(folds)):
        in_fold = [index for index in order if folds[index] == fold]
        for start in range(0, len(in_fold), size):
            indexes = in_fold[start : start + size]
            labels = np.array([label for index in indexes for label in correct[index]], bool)
            batches.append((fold, indexes, _Batch([questions[i] for i in indexes], cues), labels))
    logits: dict[int, Scores] = {}
    fitted = []
    for held_out in sorted(set(folds)):
        training = [(batch, labels) for fold, _, batch, labels in batches if fold != held_out]
        fitted.append(_adagrad(training, len(cues), random))
        for fold, indexes, batch, _ in batches:
            if fold == held_out:
                logits.update(zip(indexes, batch.logits_by_question(fitted[-1]), strict=True))
    lexicon = Lexicon(cues, np.mean(fitted, axis=0))
    return lexicon, [logits[index] for index in range(len(questions))]


class _Batch:
    """Questions as two sparse matrices: derivations by groups, and groups by the cues in use."""

    def __init__(self, questions: Sequence[Encoded], vocabulary: NDArray[np.uint32]) -> None:
        used, columns = np.unique(np.concatenate([q.cues for q in questions]), return_inverse=True)
        _, known, self.cues = np.intersect1d(used, vocabulary, True, return_indices=True)
        group_sizes = [size for question in questions for size in question.group_sizes]
        self.groups = _incidence(columns, group_sizes, len(used))[:, known]
        offsets = np.cumsum([0, *(len(question.group_sizes) for question in questions)])
        members = [q.members + offset for q, offset in zip(questions, offsets, strict=False)]
        member_counts = [count for question in questions for count in question.member_counts]
        self.derivations = _incidence(np.concatenate(members), member_counts, len(group_sizes))
        self.sizes = np.array([len(question.member_counts) for question in questions])
        self.question_of = np.repeat(np.arange(len(questions)), self.sizes)

    def logits(self, weights: Scores) -> Scores:
        return self.derivations @ (self.groups @ weights[self.cues])

    def logits_by_question(self, weights: Scores) -> list[Scores]:
        return np.split(self.logits(weights), np.cumsum(self.sizes)[:-1])

    def gradient(self, weights: Scores, labels: NDArray[np.bool_]) -> Scores:
        """Of the negative log-likelihood, for the weights at `self.cues`."""
        odds = np.exp(np.clip(self.logits(weights), -200, 200), dtype=np.float64)
        total = np.bincount(self.question_of, odds)[self.question_of]
        right = np.bincount(self.question_of, odds * labels)[self.question_of]
        is_answerable = right > 0
        error = odds / total - odds * labels / np.where(is_answerable, right, 1)
        return self.groups.T @ (self.derivations.T @ (error * is_answerable).astype(np.float32))


def _incidence(columns: NDArray[np.integer], row_sizes: list[int], width: int) -> sparse.csr_matrix:
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_matrix((ones, columns, np.cumsum([0, *row_sizes])), (len(row_sizes), width))


def _adagrad(
    batches: list[tuple[_Batch, NDArray[np.bool_]]], size: int, random: np.random.Generator
) -> Scores:
    weights = np.zeros(size, np.float32)
    squares = np.full(size, _DAMPING, np.float32)
    for _ in range(_EPOCHS):
        for index in random.permutation(len(batches)):
            batch, labels = batches[index]
            gradient = batch.gradient(weights, labels)
            squares[batch.cues] += gradient**2
            weights[batch.cues] -= _STEP * gradient / np.sqrt(squares[batch.cues])
    return weights
