"""Writing about new tables with a trained run, in this process."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from flap.config.jobs import with_overrides
from flap.errors import InputError
from flap.models.writer.sources import Source
from flap.models.writer.using import StoredWriter, is_of_the_endpoint
from flap.store.files import read_versioned, write_json
from flap.tables.job import TableDecoding, TableInput, TableJob
from flap.tables.selector.model import Selector, cell_scores, load_selector, selected
from flap.tables.sources import source_of
from flap.tables.table import Table
from flap.tables.texts import verified_text

FORMAT = 1
SETTINGS = "writing.json"


class TableWriter:
    """A run's `model/`. Its weights are loaded at the first use, on a GPU if there is one."""

    def __init__(
        self, model: Path, overrides: Sequence[str], verified: bool, note: Callable[[str], None]
    ) -> None:
        job = _writing_job(model, [each for each in overrides if not is_of_the_endpoint(each)])
        self._model, self._job, self._verified, self._note = model, job, verified, note
        self.batch = job.resources.decode_batch
        self.writer = StoredWriter(model / "writer", job.decode, self.batch, overrides, note)

    @cached_property
    def _selector(self) -> Selector:
        return load_selector(self._model / "selector")

    def warm(self) -> object:
        return self._selector, self.writer.write

    def __call__(self, tables: Sequence[Table]) -> list[str]:
        shown = self._job.input, self._job.decode.threshold
        written = self.writer.write(selected_sources(self._selector, tables, *shown, self._note))
        if self._verified:
            texts = list(map(verified_text, tables, written))
            if emptied := texts.count(""):
                self._note(
                    f"Texts left empty, as the table backs none of their sentences: {emptied:,}"
                    f" of {len(texts):,}."
                )
            return texts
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
