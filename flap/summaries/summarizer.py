"""The selector and the generator together: games in, summaries out. It needs no Ray."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from flap.config.jobs import with_overrides
from flap.errors import InputError
from flap.games.game import Game, Record
from flap.games.inspection import oddities
from flap.models.decode_batches import rows_for_a_worker
from flap.store.files import read_versioned, write_json
from flap.summaries.generator.folder import load_codec
from flap.summaries.generator.writing import Request, describe_dropped_rows, load_writer
from flap.summaries.job import DecodeSettings, SummaryJob
from flap.summaries.marked.writing import FOLDER, write_summaries
from flap.summaries.plans import writing as plan_writing
from flap.summaries.plans.facts import Plan
from flap.summaries.plans.folder import knows_seasons
from flap.summaries.plans.summarizing import make_plans, write_plans
from flap.summaries.scores import stated_records
from flap.summaries.seasons import surroundings_of
from flap.summaries.selector.model import selected_records

FORMAT = 1

Output = TypeVar("Output")

log = logging.getLogger(__name__)


def summarize(
    model: Path,
    games: Sequence[Game],
    overrides: Sequence[str] = (),
    track: Callable[[list[Any]], Iterable[Any]] = iter,
    plans: Mapping[int, Plan] | None = None,
) -> list[str]:
    """Summarise in this process, on a GPU if there is one. `model` is a run's `model/`.

    `plans`, by their games' indices, take the place of the planner's.
    """
    is_shared = (model / FOLDER).is_dir()
    of_job = [each for each in overrides if not (is_shared and each.startswith("endpoint."))]
    job = _decoding_job(model, of_job)
    if plans and job.target != "plan":
        raise _no_planner(model)
    if job.target != "plan" and any(map(surroundings_of, games)):
        log.warning("Only a run with target=plan writes of other games.")
    for oddity in oddities({"games": games}):
        if oddity.kind == "swapped_line_scores":
            log.warning(oddity.message)
    if is_shared:
        given = _gold_records(games) if job.decode.records == "gold" else None
        return write_summaries(model, games, given, job, overrides, track, log.warning)

    import torch

    place = "cuda" if torch.cuda.is_available() else "cpu", torch.get_num_threads()
    size = rows_for_a_worker(len(games), 1, job.resources.decode_batch, place[0] == "cuda")
    if job.target == "plan":
        made = _plans(model, games, job.decode, plans or {})
        word = plan_writing.load_writer(model / "writer", job.decode, *place)
        written = write_plans(
            games, made, size, lambda batches: map(word, track(batches)), log.warning
        )
        return [each.text for each in written]
    gold = _gold_records(games) if job.decode.records == "gold" else None
    write = load_writer(model / "generator", job.decode, *place)
    return summarize_in_batches(
        model / "generator",
        model / "selector",
        games,
        job.decode,
        size,
        lambda batches: map(write, track(batches)),
        log.warning,
        gold,
    )


def plan_summaries(model: Path, games: Sequence[Game], overrides: Sequence[str] = ()) -> list[Plan]:
    if not (model / "planner").is_dir():
        raise _no_planner(model)
    return _plans(model, games, _decoding_job(model, overrides).decode, {})


def _plans(
    model: Path, games: Sequence[Game], settings: DecodeSettings, given: Mapping[int, Plan]
) -> list[Plan]:
    if any(map(surroundings_of, games)) and not knows_seasons(model / "writer"):
        raise InputError(
            f"{model}: its writer has learnt no sentence on other games. Run its job with"
            " data.season, or leave out --season."
        )
    rest = [game for index, game in enumerate(games) if index not in given]
    gold = _gold_records(rest) if settings.records == "gold" else None
    folders = model / "planner", model / "selector"
    made = iter(make_plans(*folders, rest, settings, gold) if rest else ())
    return [given.get(index) or next(made) for index in range(len(games))]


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
    codec = load_codec(generator)
    selected = gold or selected_records(selector, games, settings.threshold)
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
