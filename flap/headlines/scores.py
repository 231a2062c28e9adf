"""Numeral accuracy, answer accuracy and ROUGE, by the rules of SemEval-2024 Task 7.

Each example yields counts that add up, and `aggregate` turns any sample of them into scores.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from posixpath import basename

from flap.errors import InputError
from flap.headlines.article import OPERATORS, Article
from flap.headlines.settings import BERTSCORE_MODEL, MOVERSCORE_MODEL, HeadlineScoreSettings

Counts = dict[str, float]
Scores = dict[str, float | None]

SCORER_VERSION = 1
_OFFICIAL_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d+[/.]?\d+|\d+")
_ROUGE_TYPES = {"rouge1": "rouge1", "rouge2": "rouge2", "rougeL": "rougeLsum"}
_BERTSCORE_FIELDS = ("bertscore_precision", "bertscore_recall", "bertscore_f1")
_MEANS = (*_ROUGE_TYPES, *_BERTSCORE_FIELDS, "moverscore", "flagged")
_DEFAULT = HeadlineScoreSettings()


@dataclass(frozen=True)
class Reference:
    """A true headline. Without `number`, the gold number is the one that the headline holds."""

    headline: str
    number: str | None = None
    is_copy: bool | None = None
    operator: str | None = None


def references_of(articles: Sequence[Article]) -> list[Reference]:
    references = []
    for row, article in enumerate(articles, 1):
        if not article.headline:
            raise InputError(f"row {row}, headline: missing, so there is nothing to score against")
        references.append(
            Reference(article.headline, article.answer, article.is_copy, article.operator)
        )
    return references


def numbers_in(headline: str) -> list[str]:
    """A headline's numbers as the official scorer sees them."""
    return _OFFICIAL_NUMBER.findall(headline)


def has_right_number(reference: Reference, prediction: str) -> bool | None:
    """The official rule. None where the reference itself, without exactly one number, fails it."""
    numbers = numbers_in(reference.headline)
    if len(numbers) != 1:
        return None
    return numbers_in(prediction) == [reference.number or numbers[0]]


def is_right_answer(gold: str, answer: str | None) -> bool:
    return answer is not None and answer.strip() == gold.strip()


@dataclass(frozen=True)
class EncoderWork:
    """One score that needs an encoder, over a whole file, as MoverScore weighs words by it."""

    score: str
    headlines: Sequence[str]
    predictions: Sequence[str]

    def counts(self, device: str | None = None) -> list[Counts]:
        from flap.headlines.embedding_scores import bert_scores, mover_scores

        texts = self.headlines, self.predictions
        if self.score == "moverscore":
            return [{"moverscore": each} for each in mover_scores(*texts, device=device)]
        found = bert_scores(*texts, device=device)
        return [dict(zip(_BERTSCORE_FIELDS, each, strict=True)) for each in found]


RunEncoders = Callable[[Sequence[EncoderWork]], list[list[Counts]]]


def encode_here(works: Sequence[EncoderWork]) -> list[list[Counts]]:
    return [work.counts() for work in works]


def headline_counts(
    references: Sequence[Reference],
    predictions: Sequence[str],
    settings: HeadlineScoreSettings = _DEFAULT,
    run_encoders: RunEncoders = encode_here,
) -> list[Counts]:
    _check_lengths(len(references), len(predictions))
    rouge = _rouge()
    counts = [
        _accuracy_counts(has_right_number(reference, text), reference.is_copy, reference.operator)
        | rouge(reference.headline, text)
        for reference, text in zip(references, predictions, strict=True)
    ]
    headlines = [reference.headline for reference in references]
    wanted = {"bertscore": settings.bertscore, "moverscore": settings.moverscore}
    works = [EncoderWork(score, headlines, predictions) for score, on in wanted.items() if on]
    for found in run_encoders(works) if works else ():
        for row, more in zip(counts, found, strict=True):
            row.update(more)
    return counts


def answer_counts(articles: Sequence[Article], answers: Sequence[str | None]) -> list[Counts]:
    _check_lengths(len(articles), len(answers))
    counts = []
    for row, (article, answer) in enumerate(zip(articles, answers, strict=True), 1):
        if not article.answer:
            raise InputError(f"row {row}, answer: missing, so there is nothing to score against")
        right = is_right_answer(article.answer, answer)
        counts.append(_accuracy_counts(right, article.is_copy, article.operator))
    return counts


def aggregate(counts: Iterable[Mapping[str, float]]) -> Scores:
    """Scores from 0 to 100. An accuracy over no rows is None, and an unseen operator is absent."""
    total: Counts = defaultdict(float)
    for row in counts:
        for name, value in row.items():
            total[name] += value

    def accuracy(group: str) -> float | None:
        judged = total[f"judged/{group}"]
        return 100 * total[f"right/{group}"] / judged if judged else None

    return {
        "accuracy": accuracy("all"),
        "copy_accuracy": accuracy("copy"),
        "reasoning_accuracy": accuracy("reasoning"),
        **{name: 100 * total[name] / total["rows"] for name in _MEANS if name in total},
        **{f"accuracy/{name}": accuracy(name) for name in OPERATORS if total[f"judged/{name}"]},
        "rows": round(total["rows"]),
        "left_out": round(total["rows"] - total["judged/all"]),
    }


def signature(settings: HeadlineScoreSettings = _DEFAULT) -> str:
    """All that could change a headline score."""
    parts = [f"flap-headlines:{SCORER_VERSION}", "numbers:official,one-per-reference"]
    parts.append("rouge:f,stemmed,treebank,lsum")
    if settings.bertscore:
        parts.append(f"bertscore:{basename(BERTSCORE_MODEL)},L17,no-idf,no-prefix-space,rescaled")
    if settings.moverscore:
        parts.append(f"moverscore:v2,{basename(MOVERSCORE_MODEL)},unigrams")
    return "|".join(parts)


def score_headlines(
    references: Sequence[Reference],
    predictions: Sequence[str],
    settings: HeadlineScoreSettings = _DEFAULT,
) -> dict[str, float | str | None]:
    scores = aggregate(headline_counts(references, predictions, settings))
    return {**scores, "signature": signature(settings)}


def score_answers(articles: Sequence[Article], answers: Sequence[str | None]) -> Scores:
    return aggregate(answer_counts(articles, answers))


def _check_lengths(references: int, predictions: int) -> None:
    if references != predictions:
        raise InputError(f"{predictions:,} predictions for {references:,} references")
    if not references:
        raise InputError("nothing to score: there are no references")


def _accuracy_counts(right: bool | None, is_copy: bool | None, operator: str | None) -> Counts:
    counts = {"rows": 1.0}
    if right is not None:
        kind = {True: "copy", False: "reasoning", None: None}[is_copy]
        for group in filter(None, ("all", kind, operator)):
            counts |= {f"judged/{group}": 1.0, f"right/{group}": float(right)}
    return counts


@cache
def _rouge() -> Callable[[str, str], Counts]:
    from nltk.tokenize import NLTKWordTokenizer
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(list(_ROUGE_TYPES.values()), use_stemmer=True)
    words = NLTKWordTokenizer()

    def sentence_lines(text: str) -> str:
        # NLTK's sentence splitter needs a download. In a headline a full stop nearly always ends
        # an abbreviation, so only these two marks end a sentence.
        return re.sub(r"(?<=[?!]) ", "\n", " ".join(words.tokenize(text.strip().strip('"'))))

    def score(reference: str, prediction: str) -> Counts:
        result = scorer.score(sentence_lines(reference), sentence_lines(prediction))
        return {name: float(result[kind].fmeasure) for name, kind in _ROUGE_TYPES.items()}

    return score
