"""Summaries of new games by a run's shared writer, in this process."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from flap.errors import InputError
from flap.games.game import Game, Record
from flap.models.writer.using import write_sources
from flap.store.files import read_versioned, write_json
from flap.summaries.job import SummaryJob
from flap.summaries.marked.settings import search_of
from flap.summaries.marked.sources import Shown, sources_of
from flap.summaries.selector.model import load_selector

FORMAT = 1
FOLDER, SHOWN = "shared-writer", "shown.json"
"""In a run's `model/`."""


def write_summaries(
    model: Path,
    games: Sequence[Game],
    gold: Sequence[Collection[Record]] | None,
    job: SummaryJob,
    overrides: Sequence[str],
    track: Callable[[list[Any]], Iterable[Any]],
    note: Callable[[str], None],
) -> list[str]:
    try:
        shown = Shown.model_validate(read_versioned(model / SHOWN, FORMAT).get("shown"))
    except ValidationError:
        raise InputError(f"{model / SHOWN}: damaged. Run the job again.") from None
    selector = load_selector(model / "selector")
    sources = sources_of(selector, games, gold, job.decode.threshold, shown, note)
    search = search_of(job.decode), job.resources.decode_batch
    written = write_sources(model / FOLDER, sources, *search, overrides, track, note)
    return [candidates[0].text for candidates in written]


def save_shown(shown: Shown, path: Path) -> None:
    write_json(path, {"format": FORMAT, "shown": shown.model_dump(mode="json")})
