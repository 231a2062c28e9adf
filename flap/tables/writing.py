"""Writing about new tables with a trained run, in this process."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from flap.config.jobs import with_overrides
from flap.errors import InputError
from flap.models.writer.sources import Source
from flap.models.writer.using import write_sources
from flap.store.files import read_versioned, write_json
from flap.tables.job import TableDecoding, TableInput, TableJob
from flap.tables.selector.model import Selector, cell_scores, load_selector, selected
from flap.tables.sources import source_of
from flap.tables.table import Table
from flap.tables.texts import verified_text

FORMAT = 1
SETTINGS = "writing.json"

log = logging.getLogger(__name__)


def write_texts(
    model: Path,
    tables: Sequence[Table],
    overrides: Sequence[str] = (),
    verified: bool = False,
    track: Callable[[list[Any]], Iterable[Any]] = iter,
) -> list[str]:
    """On a GPU if there is one. `model` is a run's `model/`."""
    job = _writing_job(model, [each for each in overrides if not each.startswith("endpoint.")])
    selector = load_selector(model / "selector")
    sources = selected_sources(selector, tables, job.input, job.decode.threshold, log.warning)
    search = job.decode, job.resources.decode_batch
    written = write_sources(model / "writer", sources, *search, overrides, track, log.warning)
    if verified:
        return list(map(verified_text, tables, written))
    return [candidates[0].text for candidates in written]


def selected_sources(
    selector: Selector,
    tables: Sequence[Table],
    settings: TableInput,
    threshold: float | None,
    note: Callable[[str], None],
) -> list[Source]:
    scored = cell_scores(selector.booster, tables)
    chosen = [selected(scores, threshold or selector.threshold) for scores in scored]
    note_cuts(list(map(len, scored)), list(map(len, chosen)), settings, note)
    return [source_of(*each, settings) for each in zip(tables, scored, chosen, strict=True)]


def note_cuts(
    cells: Sequence[int], chosen: Sequence[int], settings: TableInput, note: Callable[[str], None]
) -> None:
    """`cells` and `chosen` are each table's numbers of them."""
    if cut := sum(count > settings.cells for count in cells):
        lost = sum(max(0, count - settings.cells) for count in chosen)
        note(
            f"Tables cut to the {settings.cells:,} cells with the selector's highest scores"
            f" (input.cells): {cut:,} of {len(cells):,}. Selected cells lost: {lost:,}."
        )


def save_settings(shown: TableInput, decode: TableDecoding, path: Path) -> None:
    stored = {"input": shown.model_dump(mode="json"), "decode": decode.model_dump(mode="json")}
    write_json(path, {"format": FORMAT, **stored})


def _writing_job(model: Path, overrides: Sequence[str]) -> TableJob:
    """The stored settings, with the overrides, checked as a job's are."""
    if not (model / SETTINGS).is_file():
        raise InputError(f"{model}: has no writer of tables. Train one with `task: tables`.")
    for override in overrides:
        if not override.startswith(("decode.", "input.cells=", "resources.decode_batch=")):
            raise InputError(
                f"{override}: only decode.*, input.cells and resources.decode_batch apply here"
            )
    stored = read_versioned(model / SETTINGS, FORMAT)
    settings = {group: stored.get(group) for group in ("input", "decode")}
    return with_overrides(TableJob, settings, overrides, str(model))
