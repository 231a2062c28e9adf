"""What can be done with articles without Ray: each takes files, or articles already read."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.arguments import DataFrame, File, Overrides, Rows, override_list
from flap.errors import InputError
from flap.files.json_values import JSON_SUFFIXES
from flap.files.tables import BINARY_SUFFIXES, DELIMITED_SUFFIXES
from flap.files.text import unpacked_name
from flap.headlines import scores
from flap.headlines.article import Article
from flap.headlines.kept import read_model
from flap.headlines.prompting.completions import Filled, Written
from flap.headlines.reading import articles_with_ids, read_articles
from flap.headlines.score_files import read_predictions, read_references
from flap.headlines.settings import HeadlineScoreSettings
from flap.headlines.using import HeadlineModel
from flap.models.settings import Subtask
from flap.pipelines.predictors import as_they_come

Articles = File | Sequence[Article] | Rows
_TABLES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, *BINARY_SUFFIXES)

log = logging.getLogger(__name__)


def headline(
    run: File,
    articles: Articles,
    overrides: Overrides = (),
    *,
    quiet: bool = False,
) -> list[Written]:
    """Write a headline for each article, in this process.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        articles: A file, `Article`s, or rows as dicts or a DataFrame.
        overrides: `generation.*` and `data.columns.*` settings, as a list of KEY=VALUE or a dict.
        quiet: Show no progress.

    Returns:
        One result an article. Its `headline` is the text, and `flagged` says that the article
        doesn't yield one of its numbers.
    """
    return list(results_as_they_come("headline", run, articles, overrides, quiet))


def fill(
    run: File,
    articles: Articles,
    overrides: Overrides = (),
    *,
    quiet: bool = False,
) -> list[Filled]:
    """Fill the blank in each article's `masked_headline`, in this process.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        articles: A file, `Article`s, or rows as dicts or a DataFrame.
        overrides: `generation.*` and `data.columns.*` settings, as a list of KEY=VALUE or a dict.
        quiet: Show no progress.

    Returns:
        One result an article, with its `answer`, the `calculation` behind it, a `confidence`,
        `alternatives`, and the row's `id`.
    """
    return list(results_as_they_come("fill", run, articles, overrides, quiet))


def results_as_they_come(
    subtask: Subtask, run: File, articles: Articles, overrides: Overrides, quiet: bool
) -> Iterator[Any]:
    folder, kept = read_model(run)
    if kept.subtask != subtask:
        raise InputError(f"{run} was trained for the other subtask. Use `flap {kept.subtask}`.")
    model = HeadlineModel(folder, kept, override_list(overrides))
    rows, ids = _articles(articles, model.columns, model.required)
    results = as_they_come(model.predictor(), rows, quiet)
    if subtask == "headline":
        return results
    return (replace(filled, id=own) for filled, own in zip(results, ids, strict=True))


def score_headlines(
    references: File,
    predictions: File | Sequence[str],
    *,
    numbers: File | None = None,
    types: File | None = None,
    bertscore: bool = False,
    moverscore: bool = False,
) -> dict[str, float | str | None]:
    """Score headlines by the official rules of SemEval-2024 Subtask 7.

    Args:
        references: A file with one headline a line, or a table or JSON file of articles.
        predictions: A file with one headline a line, or a list.
        numbers: For references one a line, the file of their gold numbers.
        types: The same, with 0 for a copied number and 1 for a reasoned one.
        bertscore: Add BERTScore, which downloads a model.
        moverscore: Add MoverScore, which does too.

    Returns:
        The numerals' accuracy, ROUGE and any other scores asked for, by name.
    """
    path = Path(references)
    if unpacked_name(path).suffix.lower() not in _TABLES:
        gold = read_references(path, *(Path(each) if each else None for each in (numbers, types)))
    elif numbers or types:
        raise InputError(
            f"{path} holds articles. --numbers and --types go with one headline a line."
        )
    else:
        gold = scores.references_of(read_articles(path, require=["headline"]))
    settings = HeadlineScoreSettings(bertscore=bertscore, moverscore=moverscore)
    lines = _lines(predictions, len(gold))
    pairs = enumerate(zip(gold, lines, strict=False), 1)
    if rows := [n for n, (own, line) in pairs if _has_other_script(f"{own.headline} {line}")]:
        log.warning(
            "ROUGE drops words in scripts other than Latin, so it can give unrelated headlines 100."
            " Rows with such words: %d of %d, first row %d.",
            len(rows),
            len(gold),
            rows[0],
        )
    return scores.score_headlines(gold, lines, settings)


def score_answers(articles: Articles, predictions: File | Sequence[str]) -> dict[str, float | None]:
    """Score the answers to headlines' blanks.

    Args:
        articles: A file, `Article`s, or rows as dicts or a DataFrame. Each needs its `answer`.
        predictions: A file with one answer a line, or a list.

    Returns:
        The accuracy over all rows, and by kind of calculation.
    """
    rows, _ = _articles(articles, {}, "answer")
    return scores.score_answers(rows, _lines(predictions, len(rows)))


def _has_other_script(text: str) -> bool:
    letters = (each for each in unicodedata.normalize("NFKD", text) if each.isalpha())
    return any(not unicodedata.name(each, "").startswith(("LATIN", "MODIFIER")) for each in letters)


def _articles(
    articles: Articles, columns: Mapping[Any, str], required: str
) -> tuple[list[Article], list[object]]:
    """And the `id` of each, or None."""
    given: Any = articles if isinstance(articles, str | Path | DataFrame) else list(articles)
    if isinstance(given, list) and all(isinstance(each, Article) for each in given):
        return given, [None] * len(given)
    return articles_with_ids(given, columns, [required])


def _lines(lines: File | Sequence[str], expected: int) -> Sequence[str]:
    return read_predictions(Path(lines), expected) if isinstance(lines, str | Path) else lines
