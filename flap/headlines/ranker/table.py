"""Turns articles into the table that the boosted trees train on and rank."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.ranker.answers import magnitude
from flap.headlines.ranker.features import Place, Shortlist, feature_names, shortlist
from flap.headlines.ranker.lexicon import Lexicon, encode, fit_lexicon, score
from flap.headlines.ranker.made_up.rows import MadeUp
from flap.headlines.ranker.mentions import Passage, read_passage
from flap.headlines.ranker.question import ask
from flap.headlines.ranker.usage import Usage, fit_usage
from flap.headlines.reading import check_fields
from flap.headlines.splits import article_key

FOLDS = 10
MAX_HEADLINE_LENGTH = 1000
_CHUNK = 256


@dataclass(frozen=True)
class Featurizer:
    """Everything learned from the training articles, the trees aside."""

    usage: Usage
    lexicon: Lexicon
    wide: bool = False


@dataclass(frozen=True)
class FeatureTable:
    """A row for each candidate. An article's rows are adjacent; one with no number has none."""

    features: NDArray[np.float32]  # The columns are `feature_names`.
    query_ids: NDArray[np.int64]  # The article's index, ascending.
    labels: NDArray[np.float32]  # 1 for the article's answer. All 0 if it has none.
    answers: list[str]
    calculations: list[str]
    queries: int
    places: list[list[Place]] = field(default_factory=list)
    # For each made-up query, the article that it was made from. They follow the articles' own.
    origins: list[int] = field(default_factory=list)

    @property
    def is_wide(self) -> bool:
        return self.features.shape[1] == len(feature_names(wide=True))


def fit_featurizer(
    articles: Sequence[Article], seed: int = 0, wide: bool = False, made_up: Sequence[MadeUp] = ()
) -> tuple[Featurizer, FeatureTable]:
    """Learn from the training articles. No row of their table has seen its own answer."""
    if not articles:
        raise InputError("the ranker has no articles to train on")
    passages = [_passage(one, index, "answer") for index, one in enumerate(articles)]
    keys = [article_key(article, seed) for article in articles]
    # Copies of an article count once, so that leaving it out leaves nothing of it.
    usage = fit_usage(dict(zip(keys, passages, strict=True)).values())
    questions = [
        ask(passage, article.masked_headline or "", usage, is_training=True, wide=wide)
        for article, passage in zip(articles, passages, strict=True)
    ]
    for row in made_up:
        masked = row.article.masked_headline or ""
        questions.append(ask(read_passage(row.article.text), masked, usage, row.is_rewritten, wide))
    origins = [row.origin for row in made_up]
    keys += [keys[origin] for origin in origins]  # A row shares the fold of its origin.
    articles = [*articles, *(row.article for row in made_up)]
    correct = [
        _labels([found.answer for found in question.derivations], article.answer)
        for article, question in zip(articles, questions, strict=True)
    ]
    if not any(map(any, correct)):
        raise InputError("the ranker can't train: no answer can be derived from its article")
    folds = [key % FOLDS for key in keys]
    lexicon, logits = fit_lexicon(
        [encode(question) for question in questions], correct, folds, seed
    )
    table = _table(articles, list(map(shortlist, questions, logits)), wide)
    return Featurizer(usage, lexicon, wide), replace(table, origins=origins)


def featurize(featurizer: Featurizer, articles: Sequence[Article]) -> FeatureTable:
    """The table of articles that the featurizer was not fitted on."""
    usage, wide = featurizer.usage, featurizer.wide
    shortlists: list[Shortlist] = []
    for start in range(0, len(articles), _CHUNK):
        questions = [
            ask(
                _passage(one, index), one.masked_headline or "", usage, is_training=False, wide=wide
            )
            for index, one in enumerate(articles[start : start + _CHUNK], start)
        ]
        logits = score(featurizer.lexicon, [encode(question) for question in questions])
        shortlists += map(shortlist, questions, logits)
    return _table(articles, shortlists, wide)


def _passage(article: Article, index: int, *also_required: str) -> Passage:
    try:
        check_fields(article, ("masked_headline", *also_required))
        if len(article.masked_headline or "") > MAX_HEADLINE_LENGTH:
            raise InputError(
                f"masked_headline is longer than the limit of {MAX_HEADLINE_LENGTH:,} characters"
            )
        return read_passage(article.text)
    except InputError as error:
        raise InputError(f"article {index + 1}: {error}") from None


def _labels(answers: list[str], gold: str | None) -> list[bool]:
    """The gold spelling if it is there, as scores compare spellings; else the gold value."""
    if gold is None or gold in answers:
        return [answer == gold for answer in answers]
    return [magnitude(answer) == magnitude(gold) for answer in answers]


def _table(articles: Sequence[Article], shortlists: list[Shortlist], wide: bool) -> FeatureTable:
    answers = [[found.answer for found in one.derivations] for one in shortlists]
    labels = (_labels(own, article.answer) for own, article in zip(answers, articles, strict=True))
    no_rows = np.empty((0, len(feature_names(wide))), np.float32)
    return FeatureTable(
        features=np.vstack([no_rows, *(one.rows for one in shortlists)]),
        query_ids=np.repeat(np.arange(len(articles)), np.array([len(own) for own in answers], int)),
        labels=np.array([label for own in labels for label in own], np.float32),
        answers=[answer for own in answers for answer in own],
        calculations=[found.calculation for one in shortlists for found in one.derivations],
        queries=len(articles),
        places=[own for one in shortlists for own in one.places],
    )
