"""What can be done with articles without Ray: each takes files, or articles already read."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flap.arguments import DataFrame, File, Overrides, Rows, override_list
from flap.config.jobs import with_overrides
from flap.errors import InputError
from flap.files.json_values import JSON_SUFFIXES
from flap.files.tables import BINARY_SUFFIXES, DELIMITED_SUFFIXES
from flap.files.text import unpacked_name
from flap.headlines import scores
from flap.headlines.article import Article
from flap.headlines.job import Inference
from flap.headlines.prompting import predicting
from flap.headlines.prompting.asking import ask_for, read_asking
from flap.headlines.prompting.completions import Filled, Written
from flap.headlines.prompting.prompts import build_prompts
from flap.headlines.reading import articles_from_rows, read_articles
from flap.headlines.score_files import read_predictions, read_references
from flap.headlines.settings import HeadlineScoreSettings
from flap.headlines.stages.inference import ADAPTER, BART, ENDPOINT, RANKER, Kept, read_model
from flap.models.prompts import Prompt
from flap.models.settings import Subtask
from flap.models.tokenizing import describe_cuts
from flap.pipelines.progress import Progress

if TYPE_CHECKING:
    from flap.headlines.ranker.model import Candidate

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
    folder, kept, job = _open(run, "headline", overrides)
    rows = _articles(articles, job.data.columns, "text")
    prompts = build_prompts("headline", rows, template=kept.prompt)
    return predicting.choose_headlines(rows, _complete(folder, kept, job, prompts, quiet))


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
        One result an article, with its `answer` and the `calculation` behind it.
    """
    folder, kept, job = _open(run, "fill", overrides)
    rows = _articles(articles, job.data.columns, "masked_headline")
    if kept.system == "ranker":
        return predicting.ranker_answers(_rank(folder, rows, 1))
    marked, settings = kept.marked_candidates, job.generation
    ranked = _rank(folder, rows, max(marked, 1)) if marked or settings.fallback else None
    prompts = build_prompts("fill", rows, ranked, marked, kept.prompt)
    written = _complete(folder, kept, job, prompts, quiet)
    fallbacks = ranked if settings.fallback else None
    return predicting.choose_answers(rows, written, settings.calculator, fallbacks)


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
    rows = _articles(articles, {}, "answer")
    return scores.score_answers(rows, _lines(predictions, len(rows)))


def _has_other_script(text: str) -> bool:
    letters = (each for each in unicodedata.normalize("NFKD", text) if each.isalpha())
    return any(not unicodedata.name(each, "").startswith(("LATIN", "MODIFIER")) for each in letters)


def _open(run: File, subtask: Subtask, overrides: Overrides) -> tuple[Path, Kept, Inference]:
    folder, kept = read_model(run)
    if kept.subtask != subtask:
        raise InputError(f"{run} was trained for the other subtask. Use `flap {kept.subtask}`.")
    settings = {"generation": kept.generation.model_dump()}
    if kept.system == ENDPOINT:
        settings["endpoint"] = read_asking(folder / ENDPOINT).endpoint.model_dump()
    elif wrong := [each for each in override_list(overrides) if each.startswith("endpoint")]:
        raise InputError(f"{wrong[0]}: {run} has a model of its own, and no endpoint")
    return (
        folder,
        kept,
        with_overrides(Inference, settings, override_list(overrides), f"flap {subtask}"),
    )


def _articles(articles: Articles, columns: Mapping[Any, str], *required: str) -> Sequence[Article]:
    if isinstance(articles, str | Path):
        return read_articles(Path(articles), columns, require=required)
    listed: Any = articles if isinstance(articles, DataFrame) else list(articles)
    are_articles = isinstance(listed, list) and all(isinstance(each, Article) for each in listed)
    return listed if are_articles else articles_from_rows(listed, columns, required)


def _lines(lines: File | Sequence[str], expected: int) -> Sequence[str]:
    return read_predictions(Path(lines), expected) if isinstance(lines, str | Path) else lines


def _rank(folder: Path, rows: Sequence[Article], top: int) -> list[list["Candidate"]]:
    from flap.headlines.ranker.model import rank
    from flap.headlines.ranker.storage import load_ranker

    if not (folder / RANKER).is_dir():
        raise InputError(f"{folder} has no ranker to fall back on. Set generation.fallback=false.")
    return rank(load_ranker(folder / RANKER), rows, top)


def _complete(
    folder: Path, kept: Kept, job: Inference, prompts: Sequence[Prompt], quiet: bool
) -> predicting.Completions:
    if kept.system == ENDPOINT:
        from flap.models.endpoint import cache_outside_a_run

        asking = read_asking(folder / ENDPOINT).model_copy(update={"endpoint": job.endpoint})
        cache = cache_outside_a_run(job.endpoint, log.warning)
        return ask_for(kept.subtask, prompts, asking, cache, None, log.warning)

    from transformers.utils.logging import disable_progress_bar

    from flap.models.causal.language_model import device
    from flap.models.decode_batches import rows_for_a_worker

    disable_progress_bar()
    writer: predicting.Writer = folder / ADAPTER
    if kept.system == "bart":
        writer = predicting.TrainedBart(folder / BART, kept.bart_length)
    with Progress(quiet) as progress:
        with progress.waiting("loading"):
            write = predicting.load_writer(writer, job.generation, kept.subtask)
        done = predicting.complete_in_batches(
            prompts,
            rows_for_a_worker(len(prompts), 1, job.resources.decode_batch, device().type == "cuda"),
            lambda batches: map(write, progress.track(kept.subtask, batches)),
        )
    if done.cut_articles:
        log.warning(describe_cuts(done.cut_articles, len(prompts)))
    return done.rows
