"""From articles to answers or headlines: the steps before and after a model, without torch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flap.headlines.article import Article
from flap.headlines.check import judge
from flap.headlines.prompting.completions import (
    Alternative,
    Filled,
    Source,
    Written,
    choose_answer,
    choose_sound_headline,
)
from flap.headlines.prompting.prompts import Derived
from flap.headlines.ranker.grounding import derivation
from flap.headlines.scores import numbers_in
from flap.headlines.settings import BartBaselineSettings
from flap.models.prompts import Completed, Completion, Prompt
from flap.models.settings import GenerationSettings, LanguageModelSettings, Subtask
from flap.models.tokenizing import naming_row

if TYPE_CHECKING:
    from flap.headlines.ranker.model import Candidate

ANSWERS_SHOWN = 5
"""The answer, and its alternatives."""

Batch = dict[int, Prompt]
"""Prompts under their rows' numbers, which count from 1."""
Completions = Sequence[Sequence[Completion]]


@dataclass(frozen=True)
class TrainedBart:
    folder: Path
    max_length: int


Writer = LanguageModelSettings | Path | TrainedBart
"""An untuned model, an adapter's folder, or the baseline."""


def load_writer(
    writer: Writer, settings: GenerationSettings, task: Subtask
) -> Callable[[Batch], Completed]:
    from flap.models.causal.generation import complete, load_fast_completer
    from flap.models.causal.language_model import device, load_tuned, load_untuned

    is_fast = settings.engine == "ctranslate2"
    if isinstance(writer, TrainedBart):
        from flap.headlines.bart_baseline import complete_bart, load_bart, load_fast_bart

        bart = BartBaselineSettings(name=str(writer.folder), max_length=writer.max_length)
        if is_fast:
            return load_fast_bart(bart, settings, task)
        network, tokenizer = load_bart(bart)
        return partial(complete_bart, network.to(device()), tokenizer, bart, settings, task)
    if is_fast:
        return load_fast_completer(writer, settings, task)
    model = load_tuned(writer) if isinstance(writer, Path) else load_untuned(writer)
    return partial(complete, model, settings, task)


def complete_in_batches(
    prompts: Sequence[Prompt], size: int, run: Callable[[list[Batch]], Iterable[Completed]]
) -> Completed:
    """Batch prompts of like length, longest first so that a lack of memory shows at once."""
    rows = sorted(enumerate(prompts, 1), key=lambda row: -len(row[1].text))
    batches = [dict(rows[start : start + size]) for start in range(0, len(rows), size)]
    completions: dict[int, list[Completion]] = {}
    cuts = 0
    for batch, completed in zip(batches, run(batches), strict=True):
        completions.update(zip(batch, completed.rows, strict=True))
        cuts += completed.cut_articles
    return Completed([completions[number] for number in sorted(completions)], cuts)


def choose_answers(
    articles: Sequence[Article],
    completions: Completions,
    calculator: bool = False,
    candidates: Sequence[Sequence[Derived]] | None = None,
) -> list[Filled]:
    """With `candidates`, a row's first is its fallback."""
    rows = zip(articles, completions, candidates or [()] * len(articles), strict=True)
    return [
        choose_answer(
            beams, partial(_derivable, row, article), calculator, next(iter(ranked), None)
        )
        for row, (article, beams, ranked) in enumerate(rows, 1)
    ]


def choose_headlines(articles: Sequence[Article], completions: Completions) -> list[Written]:
    return [
        choose_sound_headline(beams, partial(underivable_numbers, row, article))
        for row, (article, beams) in enumerate(zip(articles, completions, strict=True), 1)
    ]


def ranker_answers(
    candidates: Sequence[Sequence["Candidate"]], system: str = "ranker"
) -> list[Filled]:
    """The ranker or the filler answering alone. An article with no number gets no answer."""
    source: Source = "filler" if system == "filler" else "ranker"
    silent = Filled(None, None, "none", None, Completion(""), confidence=0.0)

    def answered(ranked: Sequence["Candidate"]) -> Filled:
        best, *others = (
            Alternative(each.answer, each.calculation, round(each.score, 4))
            for each in ranked[:ANSWERS_SHOWN]
        )
        found = replace(silent, source=source, stated=best.answer, alternatives=tuple(others))
        return replace(found, **asdict(best))

    return [answered(own) if own else silent for own in candidates]


def prediction_json(row: Filled | Written) -> dict[str, Any]:
    """One line of `flap fill --json` or `flap headline --json`."""
    if isinstance(row, Written):
        written = ("headline", "flagged", "underivable", "corrections", "vetoed")
        return {name: getattr(row, name) for name in written}
    fields = ("answer", "calculation", "source", "stated", "flagged", "calculation_error")
    return {
        **({} if row.id is None else {"id": row.id}),
        **{name: getattr(row, name) for name in fields},
        "completion": row.completion.text,
        "confidence": row.confidence,
        "alternatives": list(map(asdict, row.alternatives)),
    }


def underivable_numbers(row: int, article: Article, headline: str) -> tuple[str, ...]:
    """The numbers that `flap check` doesn't support, without their signs and scales."""
    with naming_row(row):
        claims = judge(article.text, headline)
    written = (headline[each.start : each.end] for each in claims if each.verdict != "supported")
    return tuple(number for words in written for number in numbers_in(words) or [words])


def _derivable(row: int, article: Article, number: str) -> bool:
    with naming_row(row):
        return derivation(article.text, number) is not None
