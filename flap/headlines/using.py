"""A run on articles, kept warm, and their checker, for the commands, `load` and `serve`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flap.config.jobs import dotted, overridden, with_overrides
from flap.errors import InputError
from flap.headlines.article import BLANK, Article
from flap.headlines.check import HeadlineClaim
from flap.headlines.check.commands import judge_headlines
from flap.headlines.check.explaining import describe
from flap.headlines.check.files import MAX_HEADLINE_CHARACTERS, as_written
from flap.headlines.job import Inference
from flap.headlines.kept import ADAPTER, BART, ENDPOINT, FILE, Kept, read_kept
from flap.headlines.prompting import predicting
from flap.headlines.prompting.asking import ask_for, read_asking
from flap.headlines.prompting.completions import Filled, Written
from flap.headlines.prompting.prompts import build_prompts
from flap.headlines.prompting.proofreading import proofread
from flap.headlines.reading import articles_from_rows, is_text_column
from flap.headlines.records import find_header, read_records
from flap.models.prompts import Prompt
from flap.models.settings import EndpointSettings
from flap.models.tokenizing import describe_cuts
from flap.pipelines.predictors import Checker, Inputs, Loading, Predictor, note, refuse_options

if TYPE_CHECKING:
    from flap.headlines.filling import Filling

_RANKED_AT_ONCE = 256
_OF_A_SEARCH = ("candidates", "max_new_tokens", "length_penalty", "engine", "precision")
_OF_A_SUBTASK = {
    "fill": ("calculator", "fallback"),
    "headline": ("proofread", "correct_above", "veto_below"),
}


class HeadlineModel:
    """Its settings are checked at once. Its weights are loaded at the first use, and kept."""

    def __init__(
        self, folder: Path, kept: Kept, overrides: Sequence[str], by_row: bool = False
    ) -> None:
        """With `by_row`, rows that an endpoint refuses raise `RefusedRowsError`."""
        self._folder, self._kept, self._by_row = folder, kept, by_row
        settings = {"generation": kept.generation.model_dump()}
        if kept.system == ENDPOINT:
            settings["endpoint"] = read_asking(folder / ENDPOINT).endpoint.model_dump()
        elif wrong := [each for each in overrides if each.startswith("endpoint")]:
            raise InputError(f"{wrong[0]}: this run has a model of its own, and no endpoint")
        self._job = with_overrides(Inference, settings, overrides, str(folder))
        self.columns = self._job.data.columns
        self.required = "masked_headline" if kept.subtask == "fill" else "text"
        self._writes = kept.system not in ("ranker", "filler")
        wants_ranks = kept.marked_candidates or self._job.generation.fallback
        if kept.subtask == "headline":
            wants_ranks = self._job.generation.proofread
        self._ranks = not self._writes or bool(wants_ranks)
        self._secrets: Sequence[str] = ()
        if kept.system == ENDPOINT:
            self._complete = self._asking(overrides)

    def predictor(self) -> Predictor:
        is_fill = self._kept.subtask == "fill"
        return Predictor(
            self._fill if is_fill else self._headline,
            predicting.prediction_json,
            article_inputs(self.columns, self.required),
            lambda: (self._ranks and self._filling, self._writes and self._complete),
            _filled_in if is_fill else lambda article, written: written.headline,
            4 * self._job.resources.decode_batch if self._writes else _RANKED_AT_ONCE,
            self._secrets,
        )

    def keys_that_apply(self) -> list[str]:
        if not self._writes:
            return ["data.columns"]
        own = [f"generation.{name}" for name in _OF_A_SUBTASK[self._kept.subtask]]
        if self._kept.system == ENDPOINT:
            own += [f"endpoint.{n}" for n in EndpointSettings.model_fields if n != "examples"]
        else:
            own += [f"generation.{name}" for name in _OF_A_SEARCH]
        return ["data.columns", *own, "resources.decode_batch"]

    def _headline(self, rows: Sequence[Article]) -> list[Written]:
        prompts = build_prompts("headline", rows, template=self._kept.prompt)
        if self._ranks:
            filling = self._filling
            return proofread(rows, self._complete(prompts), filling, self._job.generation)
        return predicting.choose_headlines(rows, self._complete(prompts))

    def _fill(self, rows: Sequence[Article]) -> list[Filled]:
        if not self._writes:
            best = self._filling(rows, predicting.ANSWERS_SHOWN)
            return predicting.ranker_answers(best, self._kept.system)
        marked, settings = self._kept.marked_candidates, self._job.generation
        ranked = self._filling(rows, max(marked, 1)) if self._ranks else None
        written = self._complete(build_prompts("fill", rows, ranked, marked, self._kept.prompt))
        fallbacks = ranked if settings.fallback else None
        return predicting.choose_answers(rows, written, settings.calculator, fallbacks)

    @cached_property
    def _filling(self) -> "Filling":
        from flap.headlines.filling import can_fill, load_filling

        if not can_fill(self._folder):
            use = "ranker to fall back on. Set generation.fallback"
            if self._kept.subtask == "headline":
                use = "filler to proofread with. Set generation.proofread"
            raise InputError(f"{self._folder} has no {use}=false.")
        return load_filling(self._folder)

    @cached_property
    def _complete(self) -> Callable[[Sequence[Prompt]], predicting.Completions]:
        from transformers.utils.logging import disable_progress_bar

        from flap.models.causal.language_model import device
        from flap.models.decode_batches import rows_for_a_worker

        disable_progress_bar()
        writer: predicting.Writer = self._folder / ADAPTER
        if self._kept.system == "bart":
            writer = predicting.TrainedBart(self._folder / BART, self._kept.bart_length)
        write = predicting.load_writer(writer, self._job.generation, self._kept.subtask)
        batch, on_gpu = self._job.resources.decode_batch, device().type == "cuda"

        def complete(prompts: Sequence[Prompt]) -> predicting.Completions:
            size = rows_for_a_worker(len(prompts), 1, batch, on_gpu)
            done = predicting.complete_in_batches(prompts, size, partial(map, write))
            if done.cut_articles:
                note(describe_cuts(done.cut_articles, len(prompts)))
            return done.rows

        return complete

    def _asking(
        self, overrides: Sequence[str]
    ) -> Callable[[Sequence[Prompt]], predicting.Completions]:
        from flap.models.endpoint import OutsideARun

        endpoint, subtask = self._job.endpoint, self._kept.subtask
        asking = read_asking(self._folder / ENDPOINT).model_copy(update={"endpoint": endpoint})
        outside = OutsideARun(endpoint, overrides, note)
        self._secrets = outside.secrets
        return lambda prompts: ask_for(
            subtask, prompts, asking, outside.cache(), None, note, self._by_row
        )


def load(model: Path, loading: Loading) -> Predictor | None:
    if not (model / FILE).is_file():
        return None
    refuse_options(loading, "verified", "season")
    loaded = HeadlineModel(model, read_kept(model), loading.overrides, by_row=True)
    # `flap fill` and `flap headline` were released taking any key of a job's, so they still do.
    usable = loaded.keys_that_apply()
    for key, _ in dotted(overridden({}, loading.overrides)[0]):
        if ".".join(key.split(".")[:2]) not in usable:
            raise InputError(f"{key}: doesn't apply to this run, which takes {', '.join(usable)}")
    return loaded.predictor()


def _filled_in(article: Article, filled: Filled) -> str:
    return (article.masked_headline or "").replace(BLANK, filled.answer or BLANK)


def article_inputs(columns: Mapping[Any, str], required: str) -> Inputs:
    is_text = partial(is_text_column, columns)

    def example(row: Any) -> Article:
        fields = asdict(row) if isinstance(row, Article) else row
        try:
            given = [{"text": fields} if isinstance(fields, str) else fields]
            own = {} if isinstance(row, Article | str) else columns
            return articles_from_rows(given, own, [required])[0]
        except InputError as error:
            raise InputError(re.sub(r"^articles(, row 1)?[:,] ", "", str(error))) from None

    is_fill = required == "masked_headline"
    return Inputs(
        example,
        lambda fields: any(is_text(k) and isinstance(v, str) for k, v in fields.items()),
        lambda path: (record.cells for record in read_records(path, is_text)),
        floats_as_text=True,
        pasted=lambda text, title: Article(text, masked_headline=title or None),
        labels=("Article", f"Headline, with {BLANK} for its number" * is_fill),
        find_header=partial(find_header, is_text),
    )


_ARTICLES = article_inputs({}, "text")


def _to_check(row: Any) -> Article:
    article = _ARTICLES.example(row)
    return as_written([article], [row])[0][0] if isinstance(row, Mapping) else article


def _is_to_check(fields: Mapping[str, Any]) -> bool:
    """A table may have a field called `text` too."""
    return _ARTICLES.is_row(fields) and not isinstance(fields.get("rows"), list)


def _claims(article: Article, headline: str) -> list[HeadlineClaim]:
    if len(headline) > MAX_HEADLINE_CHARACTERS:
        raise InputError(
            f"its headline is over the limit of {MAX_HEADLINE_CHARACTERS:,} characters"
        )
    return judge_headlines([article], [headline])[0].placed_claims()


CHECKER = Checker(
    replace(_ARTICLES, example=_to_check, is_row=_is_to_check),
    _claims,
    lambda article: article.headline,
    lambda claim: f"{describe(claim)} {claim.note}".strip(),
)
