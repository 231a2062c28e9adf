"""Preference pairs from a model's own mistakes: its completion loses to the gold one."""

from collections.abc import Sequence

from flap.headlines.article import Article
from flap.headlines.prompting.completions import Filled, Written
from flap.headlines.prompting.prompts import one_line
from flap.headlines.scores import has_right_number, is_right_answer, references_of
from flap.models.prompts import Example, Pair


def fill_mistakes(
    articles: Sequence[Article], examples: Sequence[Example], predictions: Sequence[Filled]
) -> list[Pair]:
    """Judges the answer that the model stated: a calculator's rescue still leaves a mistake."""
    return [
        Pair(example.prompt, example.completion, filled.completion.text, filled.completion.ended)
        for article, example, filled in zip(articles, examples, predictions, strict=True)
        if filled.completion.text != example.completion
        and not is_right_answer(article.answer or "", filled.stated)
    ]


def headline_mistakes(
    articles: Sequence[Article], examples: Sequence[Example], predictions: Sequence[Written]
) -> list[Pair]:
    """Judges by the official rule, and so skips references without exactly one number."""
    rows = zip(references_of(articles), examples, predictions, strict=True)
    return [
        Pair(example.prompt, example.completion, written.headline, _ended_there(written))
        for reference, example, written in rows
        if written.headline != example.completion
        and has_right_number(reference, written.headline) is False
    ]


def _ended_there(written: Written) -> bool:
    return written.completion.ended and one_line(written.completion.text) == written.headline
