"""`flap predict`: any number of rows through a run's model, on Ray Data."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Literal

from flap.arguments import File, Overrides
from flap.config.jobs import dotted_list, with_overrides
from flap.config.settings import Job, Resources
from flap.errors import InputError, StageError
from flap.files.json_values import JSON_SUFFIXES
from flap.files.tables import BINARY_SUFFIXES, DELIMITED_SUFFIXES
from flap.files.text import unpacked_name
from flap.pipelines.predictors import ROWS_AT_ONCE_ON_A_GPU, Inputs
from flap.pipelines.progress import Progress
from flap.runtime.autoscaling import Demand, grow
from flap.runtime.cluster import connect_for_data
from flap.runtime.placement import place
from flap.runtime.processes.forking import preload
from flap.serving.answering import Numbered, Result, failure, span
from flap.serving.models import Files, Model, Reference, reference
from flap.serving.outputs import LOG, SUCCESS, Key, Output, refuse_if_taken
from flap.serving.reading import rows_of
from flap.store.files import folder_digests, json_digest
from flap.store.locations import absolute
from flap.store.shards import PartFolder, Shard, shards_in

_SUFFIXES = (*JSON_SUFFIXES, *DELIMITED_SUFFIXES, *BINARY_SUFFIXES)
_OF_SPEED = ("resources.", "endpoint.concurrency=", "endpoint.retries=", "endpoint.timeout=")
_OF_TRAINING = ("zero_stage", "micro_batch_tokens", "checkpoint_seconds", "stop_seconds")
_SECONDS_BETWEEN_LINES, _MOST_NOTICES = 10, 20

_Source = tuple[int, Shard, Collection[int]]
"""A file's number, the file, and its parts that are done."""
_Chunk = tuple[Key, list[Numbered]]


@dataclass(frozen=True)
class Predicted:
    folder: str
    rows: int
    errors: int
    first_error: str | None
    resumed: int
    """The rows that an earlier try had done."""


def predict(
    run: File,
    rows: File,
    output: File,
    overrides: Overrides = (),
    *,
    format: Literal["jsonl", "parquet"] = "jsonl",
    address: str | None = None,
    part_rows: int | None = None,
    verified: bool = False,
    season: Files = (),
    plugins: Files = (),
    quiet: bool = False,
) -> Predicted:
    """Stream rows through a run's model on Ray. After a kill, the same call goes on.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        rows: A file, a folder of files, or the URI of either.
        output: A new folder or URI. It gets each row once, with its `id`, and fields or `error`.
        overrides: Those of `load`, and `resources.workers`, `threads` and `gpus`.
        format: `jsonl` or `parquet`.
        address: A Ray cluster's. Default: `RAY_ADDRESS`, else an embedded Ray.
        part_rows: The rows in one file of the output. Default: what the model takes at once.
        verified: As for `load`.
        season: As for `load`.
        plugins: As for `load`.
        quiet: Show no progress.

    Returns:
        The `folder`, how many `rows` and `errors` it has, and the `first_error`. If a file
        can't be read to its end, it raises `InputError` once the other rows are done.
    """
    if part_rows is not None and part_rows < 1:
        raise InputError(f"part_rows: must be at least 1, not {part_rows}")
    resources, of_model = split_resources(dotted_list(overrides), "flap predict")
    wanted = reference(run, of_model, verified, season, plugins)
    model, folder = wanted.open(), PartFolder(output)
    usual = ROWS_AT_ONCE_ON_A_GPU if resources.gpus else 0
    part_rows = part_rows or max(usual, model.predictor.rows_at_once)
    with Progress(quiet) as progress:
        say = partial(progress.say, "predict")
        shards, is_folder = _shards(rows, folder, say)
        refuse_if_taken(folder)
        with folder.claimed(say):
            parts = Output(
                folder, {**_made_from(wanted, model, shards), "format": format}, part_rows
            )
            if parts.damaged:
                which = f"{len(parts.damaged):,}, first {parts.damaged[0]}"
                say(f"parts that are missing or changed, and are made again: {which}")
            if resumed := parts.tally.rows:
                say(f"{resumed:,} rows are done already")
            if not parts.is_finished:
                read = partial(_chunks, model.predictor.inputs, parts.part_rows, is_folder)
                with progress.waiting("predict"), connect_for_data(address, folder.path / LOG):
                    _work(wanted, shards, read, parts, resources, progress)
            parts.finish()
    tally = parts.tally
    if tally.unread:
        done = f"{folder} has {tally.rows - tally.errors:,} answers, and no {SUCCESS}"
        advice = "Put the missing rows through into another folder"
        heading = f"some of the input couldn't be read. {done}. {advice}:"
        raise InputError("\n  ".join([heading, *sorted(tally.unread)]))
    if tally.errors == tally.rows:
        raise InputError(f"no row could be used. {tally.first_error or f'{rows} has none.'}")
    return Predicted(str(folder), tally.rows, tally.errors, tally.first_error, resumed)


def split_resources(overrides: Sequence[str], source: str) -> tuple[Resources, list[str]]:
    """Where the work runs, and the overrides that are for the model."""
    own = [each for each in overrides if each.startswith(("resources.", "resources="))]
    resources = with_overrides(Job, {}, own, source).resources
    if unused := sorted(resources.model_fields_set.intersection(_OF_TRAINING)):
        raise InputError(f"resources.{unused[0]}: is for training, and doesn't apply to {source}")
    rest = [each for each in overrides if each not in own]
    if "decode_batch" in resources.model_fields_set:
        rest.append(f"resources.decode_batch={resources.decode_batch}")
    return resources, rest


def _shards(rows: File, output: PartFolder, say: Callable[[str], None]) -> tuple[list[Shard], bool]:
    found, is_folder = shards_in(rows, say)
    if not is_folder:
        return found, False
    if Path(str(output)).is_relative_to(absolute(rows)):
        raise InputError(f"{output}: lies inside the input's folder. Name another.")
    shards = [each for each in found if unpacked_name(each.path).suffix.lower() in _SUFFIXES]
    if not shards:
        raise InputError(f"{rows}: has no file of JSON, CSV, TSV or Parquet, and no workbook")
    if others := sorted({each.name for each in found} - {each.name for each in shards}):
        say(f"files that are left out, by their suffix: {len(others):,}, first {others[0]}")
    return shards, True


def _made_from(wanted: Reference, model: Model, shards: Sequence[Shard]) -> dict[str, str]:
    """By content, as a submitted job's files are in a new place each time."""
    season = [each.version() for name in wanted.season for each in shards_in(name)[0]]
    of_results = [each for each in wanted.overrides if not each.startswith(_OF_SPEED)]
    return {
        "model": json_digest([folder_digests(model.folder), model.task.source]),
        "settings": json_digest([of_results, wanted.verified, season]),
        "input": json_digest([(shard.name, shard.version()) for shard in shards]),
    }


def _work(
    wanted: Reference,
    shards: Sequence[Shard],
    read: Callable[[_Source], Iterator[_Chunk]],
    parts: Output,
    resources: Resources,
    progress: Progress,
) -> None:
    from flap.runtime.using.streaming import map_chunks

    say, told = partial(progress.say, "predict"), set[str]()

    def warn(text: str) -> None:
        if len(told) >= _MOST_NOTICES:
            text = f"Only the first {_MOST_NOTICES} of the workers' notices are shown."
        if text not in told:
            told.add(text)
            say(text)

    preload("ray.data", __name__)
    machines = grow([Demand(["accelerators"])], resources, say, progress.raise_if_unread)
    workers = place("accelerators", resources, machines), resources.restarts
    done: list[set[int]] = [set() for _ in shards]
    for file, part in parts.done:
        done[file].add(part)
    sources = list(zip(count(), shards, done, strict=False))
    said_at, said = 0.0, 0
    for key, results in map_chunks(sources, read, partial(_load, wanted), *workers, warn):
        parts.add(key, results)
        progress.raise_if_unread()
        if not said:  # The time before the first part is start-up.
            said_at, said = time.monotonic(), parts.tally.rows
        elif (seconds := time.monotonic() - said_at) >= _SECONDS_BETWEEN_LINES:
            rows, errors = parts.tally.rows, parts.tally.errors
            say(f"{rows:,} rows, {errors:,} with an error, {(rows - said) / seconds:,.1f} a second")
            said_at, said = time.monotonic(), rows


def _chunks(inputs: Inputs, size: int, is_folder: bool, source: _Source) -> Iterator[_Chunk]:
    file, shard, done = source
    with shard.here() as path:
        rows = enumerate(rows_of(path, shard.name, inputs), 1)
        for part in count():
            if not (chunk := list(islice(rows, size))):
                return
            if part not in done:
                yield (file, part), [(f"{shard.name}:{n}" if is_folder else n, r) for n, r in chunk]


def _load(wanted: Reference) -> Callable[[_Chunk], tuple[Key, list[Result]]]:
    return partial(_answered, wanted.warmed())


def _answered(model: Model, chunk: _Chunk) -> tuple[Key, list[Result]]:
    key, rows = chunk
    try:
        return key, model.answer(rows)
    except InputError:
        raise
    except Exception as error:
        raise StageError(
            f"the model failed among {span(rows)}: {failure(error)}. The finished parts are kept,"
            " and the same command goes on from there."
        ) from error
