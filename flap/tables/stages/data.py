"""The stage that reads a job's tables, and gives each split a file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.tables import read_content
from flap.games.splits import SPLITS, deal
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part, recipe
from flap.pipelines.readers import add_reading
from flap.runtime.stage import Stage
from flap.store.locations import fetched
from flap.tables.formats.folders import find_splits, left_out, table_files, text_beside
from flap.tables.inspection import content_of, shared_notes
from flap.tables.job import TableData
from flap.tables.reading import some, tables_in, write_tables
from flap.tables.table import Table

WHOLE = "all"


def add_tables(job: Any, experiment: Experiment) -> None:
    """Fill the experiment's `data` and `examples`. The job has `data` and `seed`."""
    data: TableData = job.data
    path = fetched(data.path) if data.path is not None else None
    converted = add_reading(job, experiment, path, WHOLE)
    files: dict[str, Mapping[str, Path | Part]] = {
        part: {experiment.data[part].name: file} for part, file in converted.items()
    }
    texts: dict[str, Path] = {}
    unread: list[str] = []
    if path is not None and not converted:
        for part, source in (find_splits(path) or {WHOLE: path}).items():
            found = table_files(source)
            files[part] = {file.name: file for file in found}
            texts |= {f"{part}/{text.name}": text for text in map(text_beside, found) if text}
            is_folder = source.is_dir()
            experiment.data.update({f"{part}/{f.name}" if is_folder else part: f for f in found})
            unread += left_out(source, found) if is_folder else []
        experiment.data.update(texts)
    limits = {"train": None, "valid": data.valid_limit, "test": data.test_limit}
    stage = experiment.graph.add(
        "tables",
        tables,
        files=files,
        texts=texts,
        unread=unread,
        seed=job.seed if WHOLE in files else None,
        limits={split: limit or data.limit for split, limit in limits.items()},
    )
    experiment.examples.update({split: stage / f"{split}.jsonl" for split in SPLITS})


@recipe(name="tables", version=1)
def tables(
    stage: Stage,
    files: Mapping[str, Mapping[str, Path]],
    texts: Mapping[str, Path],
    unread: Sequence[str],
    seed: int | None,
    limits: Mapping[str, int | None],
) -> None:
    """`texts` lie beside `files`, and are named so that the stage's key holds their content."""
    assert files, "a job without data is only planned"
    splits = {part: read_with_texts(named.values()) for part, named in files.items()}
    if WHOLE in splits:
        splits = dealt(splits[WHOLE], seed or 0)
        stage.note(f"The tables are split by seed {seed}, with each table's copies together.")
    kept = {split: splits[split][: limits[split]] for split in SPLITS}
    counts = (
        f"{len(each):,}{f' of {len(splits[split]):,}' * (len(each) < len(splits[split]))} {split}"
        for split, each in kept.items()
    )
    stage.note(f"{', '.join(counts)} tables.")
    if unread:
        stage.note(f"Left out, as neither a table nor a table's text: {some(unread)}.")
    for note in (note for split in SPLITS for note in shared_notes(kept, split)):
        stage.note(note)
    for split, each in kept.items():
        write_tables(stage.out / f"{split}.jsonl", each)


def read_with_texts(files: Iterable[Path]) -> list[Table]:
    found = []
    for file in files:
        for number, table in enumerate(tables_in(read_content(file), file), 1):
            if not table.summary:
                raise InputError(
                    f"{file}, table {number} ({table.id}), summary: a run needs one. The text of"
                    " NAME.csv or of a workbook goes beside it, in NAME.txt."
                )
            # A model writes one line a table.
            found.append(replace(table, summary=" ".join(table.summary.split())))
    return found


def dealt(whole: Sequence[Table], seed: int) -> dict[str, list[Table]]:
    copies = defaultdict(list)
    for index, table in enumerate(whole):
        copies[content_of(table)].append(index)
    parts = deal(list(copies.values()), seed, "data.path", "tables")
    return {split: [whole[index] for index in indexes] for split, indexes in parts.items()}
