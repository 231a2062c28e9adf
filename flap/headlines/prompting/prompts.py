"""The paper's prompts for both subtasks, and the completions that a model learns to write."""

import re
from collections.abc import Sequence
from typing import Protocol

from flap.errors import InputError
from flap.headlines.article import BLANK, Article
from flap.headlines.calculator import calculate
from flap.models.prompts import Example, Prompt
from flap.models.settings import Subtask
from flap.models.tokenizing import naming_row

ARTICLE, QUESTION = "{article}", "{question}"
_HEADLINE = "Given the news article, please write an appropriate headline {article}\n\nHeadline:"
_FILL = "PASSAGE: {article}\nQUESTION: {question}\nREASON:"


class Derived(Protocol):
    """An answer with its calculation, such as one of the ranker's candidates."""

    @property
    def answer(self) -> str: ...
    @property
    def calculation(self) -> str: ...


def headline_prompt(article: Article, template: str | None = None) -> Prompt:
    before, _, after = (template or _HEADLINE).partition(ARTICLE)
    return Prompt(before, article.text.strip(), after)


def fill_prompt(
    article: Article, marked: Sequence[Derived] = (), template: str | None = None
) -> Prompt:
    """The paper's template without the answer, which isn't known at inference."""
    question = one_line(article.masked_headline or "")
    if BLANK not in question:
        raise InputError(f"masked headline: it has no blank ({BLANK}) to fill")
    listed = "; ".join(f"{candidate.calculation} = {candidate.answer}" for candidate in marked)
    hints = f"\nCANDIDATES: {listed}" if marked else ""
    before, after = (
        part.replace(QUESTION, question + hints) for part in (template or _FILL).split(ARTICLE)
    )
    return Prompt(before, article.text.strip(), after)


def fill_completion(article: Article, rationale: str) -> str:
    """Rationale, calculation, answer. A calculation that gives another answer isn't taught."""
    if not article.answer:
        raise InputError("answer: missing, so the row can't be learned")
    calculation = sound_calculation(article)
    working = f"\nCALCULATION: {calculation}" if calculation else ""
    return f"{one_line(rationale)}{working}\nANSWER: {article.answer}"


def sound_calculation(article: Article) -> str | None:
    """The gold calculation without its padding, if it gives the gold answer."""
    # The space after a comma stays: it tells two arguments from one numeral.
    calculation = re.sub(r"(?<=\() | (?=[(),])", "", one_line(article.calculation or ""))
    try:
        return calculation if calculate(calculation) == article.answer else None
    except InputError:
        return None


def build_prompts(
    task: Subtask,
    articles: Sequence[Article],
    candidates: Sequence[Sequence[Derived]] | None = None,
    marked: int = 0,
    template: str | None = None,
) -> list[Prompt]:
    """A fill-in prompt lists the first `marked` of its row's `candidates`, which are best first."""
    if task == "headline":
        return [headline_prompt(article, template) for article in articles]
    if marked and candidates is None:
        raise InputError("marked_candidates is set, so the prompts need the ranker's candidates")
    prompts = []
    rows = zip(articles, candidates or [()] * len(articles), strict=True)
    for number, (article, ranked) in enumerate(rows, 1):
        with naming_row(number, ", "):
            prompts.append(fill_prompt(article, ranked[:marked], template))
    return prompts


def headline_examples(articles: Sequence[Article], template: str | None = None) -> list[Example]:
    for number, article in enumerate(articles, 1):
        if not article.headline:
            raise InputError(f"row {number}, headline: missing, so the row can't be learned")
    return [
        Example(headline_prompt(row, template), one_line(row.headline or "")) for row in articles
    ]


def fill_examples(
    articles: Sequence[Article],
    rationales: Sequence[str],
    candidates: Sequence[Sequence[Derived]] | None = None,
    marked: int = 0,
    template: str | None = None,
) -> list[Example]:
    prompts, examples = build_prompts("fill", articles, candidates, marked, template), []
    rows = zip(prompts, articles, rationales, strict=True)
    for number, (prompt, article, rationale) in enumerate(rows, 1):
        with naming_row(number, ", "):
            examples.append(Example(prompt, fill_completion(article, rationale)))
    return examples


def one_line(text: str) -> str:
    return " ".join(text.split())
