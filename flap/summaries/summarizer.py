"""The selector and the generator together: games in, summaries out. It needs no Ray."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from flap.config.jobs import with_overrides
from flap.errors import InputError
from flap.games.game import Game, Record
from flap.games.inspection import oddities
from flap.models.decode_batches import rows_for_a_worker
from flap.models.writer.using import StoredWriter, is_of_the_endpoint
from flap.store.files import read_versioned, write_json
from flap.summaries.generator.folder import Codec, load_codec
from flap.summaries.generator.writing import Request, describe_dropped_rows, load_writer
from flap.summaries.job import DecodeSettings, SummaryJob
from flap.summaries.marked.settings import search_of
from flap.summaries.marked.sources import Shown, sources_of
from flap.summaries.marked.writing import FOLDER, read_shown
from flap.summaries.plans import writing as plan_writing
from flap.summaries.plans.facts import Plan
from flap.summaries.plans.folder import knows_seasons
from flap.summaries.plans.planner import Planner, load_planner
from flap.summaries.plans.summarizing import plans_by, write_plans
from flap.summaries.scores import stated_records
from flap.summaries.seasons import surroundings_of
from flap.summaries.selector.model import (
    Selector,
    load_selector,
    records_selected_by,
    selected_records,
)

FORMAT = 1

Output = TypeVar("Output")

log = logging.getLogger(__name__)


class Summarizer:
    """A run's `model/`. Its weights are loaded at the first use, on a GPU if there is one."""

    def __init__(
        self, model: Path, overrides: Sequence[str] = (), note: Callable[[str], None] = log.warning
    ) -> None:
        is_shared = (model / FOLDER).is_dir()
        of_job = [each for each in overrides if not (is_shared and is_of_the_endpoint(each))]
        self._model, self._note, job = model, note, _decoding_job(model, of_job)
        self._settings, self.target, self.batch = job.decode, job.target, job.resources.decode_batch
        self.shared = None
        if is_shared:
            search = search_of(job.decode), self.batch
            self.shared = StoredWriter(model / FOLDER, *search, overrides, note)

    def warm(self) -> object:
        return self._selector, self._write, self.target == "plan" and self._planner

    def __call__(
        self,
        games: Sequence[Game],
        plans: Mapping[int, Plan] | None = None,
        track: Callable[[list[Any]], Iterable[Any]] = iter,
    ) -> list[str]:
        """`plans`, by their games' indices, take the place of the planner's."""
        settings, note = self._settings, self._note
        if plans and self.target != "plan":
            raise _no_planner(self._model)
        if self.target != "plan" and any(map(surroundings_of, games)):
            note("Only a run with target=plan writes of other games.")
        for oddity in oddities({"games": games}):
            if oddity.kind == "swapped_line_scores":
                note(oddity.message)
        if self.shared:
            gold = _gold_records(games) if settings.records == "gold" else None
            sources = sources_of(self._selector, games, gold, settings.threshold, self._shown, note)
            return [candidates[0].text for candidates in self._write(sources)]

        def write_all(batches: list[Any]) -> Iterable[Any]:
            return map(self._write, track(batches))

        size = rows_for_a_worker(len(games), 1, self.batch, self._place[0] == "cuda")
        if self.target == "plan":
            written = write_plans(games, self.plans(games, plans or {}), size, write_all, note)
            return [each.text for each in written]
        return _in_batches(self._codec, games, self._records(games), size, write_all, note)

    def plans(self, games: Sequence[Game], given: Mapping[int, Plan]) -> list[Plan]:
        if any(map(surroundings_of, games)):
            self.refuse_a_season_unless_learnt()
        rest = [game for index, game in enumerate(games) if index not in given]
        cells = self._records(rest)
        made = iter(plans_by(self._planner, rest, cells, self._settings) if rest else ())
        return [given.get(index) or next(made) for index in range(len(games))]

    def refuse_a_season_unless_learnt(self) -> None:
        if self.target == "plan" and not knows_seasons(self._model / "writer"):
            raise InputError(
                f"{self._model}: its writer has learnt no sentence on other games. Run its job"
                " with data.season, or leave out --season."
            )

    def _records(self, games: Sequence[Game]) -> list[list[Record]]:
        if self._settings.records == "gold":
            return _gold_records(games)
        return records_selected_by(self._selector, games, self._settings.threshold)

    @cached_property
    def _selector(self) -> Selector:
        return load_selector(self._model / "selector")

    @cached_property
    def _planner(self) -> Planner:
        return load_planner(self._model / "planner")

    @cached_property
    def _codec(self) -> Codec:
        return load_codec(self._model / "generator")

    @cached_property
    def _shown(self) -> Shown:
        return read_shown(self._model)

    @cached_property
    def _place(self) -> tuple[str, int]:
        import torch

        return "cuda" if torch.cuda.is_available() else "cpu", torch.get_num_threads()

    @cached_property
    def _write(self) -> Callable[[Sequence[Any]], list[Any]]:
        if self.shared:
            return self.shared.write
        if self.target == "plan":
            return plan_writing.load_writer(self._model / "writer", self._settings, *self._place)
        return load_writer(self._model / "generator", self._settings, *self._place)


def summarize(
    model: Path,
    games: Sequence[Game],
    overrides: Sequence[str] = (),
    track: Callable[[list[Any]], Iterable[Any]] = iter,
) -> list[str]:
    """Load a run's `model/` for one use."""
    return Summarizer(model, overrides)(games, track=track)


def plan_summaries(model: Path, games: Sequence[Game], overrides: Sequence[str] = ()) -> list[Plan]:
    if not (model / "planner").is_dir():
        raise _no_planner(model)
    return Summarizer(model, overrides).plans(games, {})


def _no_planner(model: Path) -> InputError:
    return InputError(f"{model}: has no planner. Plans need a job with target=plan: rotowire-plan.")


def _decoding_job(model: Path, overrides: Sequence[str]) -> SummaryJob:
    """The stored decoding settings, with the overrides, checked as a job's are."""
    settings: dict[str, Any] = {"target": "plan", "pretrain": {"epochs": 0}}
    if (model / FOLDER).is_dir():
        settings = {"target": "writer"}
    elif not (model / "writer").is_dir():
        if not (model / "generator").is_dir():
            raise InputError(f"{model}: has no generator. A job with until=selector trains none.")
        settings = {"target": load_codec(model / "generator").target}
    for override in overrides:
        if override.startswith("decode.min_lengths"):
            raise InputError(f"{override}: that is for `flap run`. Here, set decode.min_length.")
        if not override.startswith(("decode.", "resources.decode_batch=")):
            raise InputError(f"{override}: only decode.* and resources.decode_batch apply here")
    settings["decode"] = read_versioned(model / "decode.json", FORMAT).get("decode")
    return with_overrides(SummaryJob, settings, overrides, str(model))


def summarize_in_batches(
    generator: Path,
    selector: Path,
    games: Sequence[Game],
    settings: DecodeSettings,
    batch_size: int,
    write_all: Callable[[list[list[Request]]], Iterable[list[Output]]],
    note: Callable[[str], None],
    gold: Sequence[Sequence[Record]] | None = None,
) -> list[Output]:
    """Predict F unless given, and have `write_all` decode batches of tables of like length."""
    selected = gold or selected_records(selector, games, settings.threshold)
    return _in_batches(load_codec(generator), games, selected, batch_size, write_all, note)


def _in_batches(
    codec: Codec,
    games: Sequence[Game],
    selected: Sequence[Sequence[Record]],
    batch_size: int,
    write_all: Callable[[list[list[Request]]], Iterable[list[Output]]],
    note: Callable[[str], None],
) -> list[Output]:
    if dropped := describe_dropped_rows(codec, games):
        note(dropped)
    order = sorted(range(len(games)), key=lambda index: -codec.encoder.table(games[index]).length)
    requests: list[Request] = [(games[index], selected[index]) for index in order]
    batches = [requests[start : start + batch_size] for start in range(0, len(games), batch_size)]
    outputs = dict(zip(order, chain.from_iterable(write_all(batches)), strict=True))
    if empty := sum(not output for output in outputs.values()):
        note(f"{empty} of {len(games)} summaries are empty: no sentence was finished and true.")
    return [outputs[index] for index in range(len(games))]


def _gold_records(games: Sequence[Game]) -> list[list[Record]]:
    for number, game in enumerate(games, 1):
        if not game.summary:
            raise InputError(
                f"game {number} has no summary to take gold records from."
                " Set decode.records=predicted."
            )
    return [stated_records(game, game.summary or "") for game in games]


def save_decode_settings(settings: DecodeSettings, path: Path) -> None:
    stored = settings.model_dump(mode="json", exclude=settings.not_in_key)
    write_json(path, {"format": FORMAT, "decode": stored})
