"""From games and their selected records to summaries, on either engine."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from flap.config.settings import Search
from flap.errors import InputError
from flap.games.game import Game, Record
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.seq2seq.drafts import Draft
from flap.models.seq2seq.fast_engine import where_it_runs
from flap.models.seq2seq.mixing import Streams
from flap.summaries.cells.phrasebook import Guide
from flap.summaries.cells.references import cast_of
from flap.summaries.generator.fast_search import FastSearch
from flap.summaries.generator.folder import Codec, load_codec
from flap.summaries.generator.targets import to_prose
from flap.summaries.job import DecodeSettings, SummarySearch

if TYPE_CHECKING:
    from flap.models.seq2seq.model import TableToText
    from flap.summaries.generator.search import Steering

Request = tuple[Game, Collection[Record]]
"""A game, and the records that F marks."""
Writer = Callable[[Sequence[Request]], list[str]]
Output = TypeVar("Output")


def load_writer(folder: Path, settings: DecodeSettings, device: str, threads: int) -> Writer:
    """A function that summarises one batch."""
    codec = _checked_codec(folder, settings)

    def load_fast() -> FastSearch:
        fast = FastSearch(folder, codec, device, threads, settings.precision)
        # CUDA's libraries load at the first use, so only a use shows whether they are there.
        fast([[[0]] * codec.stream_count], Search(min_length=0, max_length=1))
        return fast

    if codec.target == "text" and (fast := where_it_runs(load_fast, settings.engine)):
        return lambda batch: _prose(codec, batch, fast(_inputs(codec, batch), settings))
    from flap.models.seq2seq.model import load_for_decoding

    return partial(write, load_for_decoding(folder, device, threads), codec, settings)


def load_drafter(
    folder: Path, settings: DecodeSettings, device: str, threads: int
) -> Callable[[Sequence[Request]], list[Draft]]:
    """A function that decodes one batch greedily, for every minimum length up to the settings'."""
    from flap.models.seq2seq.model import load_for_decoding
    from flap.summaries.generator.search import search_drafts

    codec, model = _checked_codec(folder, settings), load_for_decoding(folder, device, threads)
    return partial(_search_in_batches, search_drafts, model, codec, settings)


def write(
    model: "TableToText",
    codec: Codec,
    settings: SummarySearch,
    batch: Sequence[Request],
    cpu_batch: int | None = None,
) -> list[str]:
    from flap.summaries.generator.search import search

    outputs = _search_in_batches(search, model, codec, settings, batch, cpu_batch)
    return _prose(codec, batch, outputs)


def describe_dropped_rows(codec: Codec, games: Sequence[Game]) -> str | None:
    counts = [codec.encoder.table(game).dropped_rows for game in games]
    if not any(counts):
        return None
    return (
        f"{sum(map(bool, counts))} of {len(games)} tables exceed {codec.positions:,} positions."
        f" They lost {sum(counts)} rows in all, those of the players with the fewest minutes."
    )


def _search_in_batches(
    search: Callable[..., list[Output]],
    model: "TableToText",
    codec: Codec,
    settings: SummarySearch,
    requests: Sequence[Request],
    cpu_batch: int | None = None,
) -> list[Output]:
    def search_batch(rows: Sequence[tuple[Request, Streams]]) -> list[Output]:
        batch, streams = zip(*rows, strict=True)
        return search(model, codec, streams, settings, _steering(codec, settings, batch))

    inputs = _inputs(codec, requests)
    longest = max((len(streams[0]) for streams in inputs), default=0)
    row_bytes = decoding_bytes(model.bart.config, longest, settings.max_length, settings.beams)
    rows = list(zip(requests, inputs, strict=True))
    return decode_in_batches(search_batch, rows, model.bart.device, row_bytes, cpu_batch)


def _checked_codec(folder: Path, settings: Search) -> Codec:
    codec = load_codec(folder)
    if settings.max_length >= codec.positions:
        raise InputError(f"decode.max_length: this model has only {codec.positions} positions")
    return codec


def _steering(codec: Codec, settings: SummarySearch, batch: Sequence[Request]) -> "Steering | None":
    from flap.summaries.generator.search import Steering

    if codec.target != "cells":
        return None
    casts, guides = [cast_of(game) for game, _ in batch], []
    if settings.phrasebook:
        if not codec.sentences:
            raise InputError("phrasebook: no training sentence fits other games, so turn it off")
        book = codec.phrasebook(settings.block_ngrams)
        guides = [Guide(book, cast, plan) for cast, (_, plan) in zip(casts, batch, strict=True)]
    plan_penalty = settings.plan_penalty if codec.indication or codec.records_only else 0
    return Steering(casts, settings.phrase_penalty, guides, plan_penalty)


def _inputs(codec: Codec, batch: Sequence[Request]) -> list[Streams]:
    return [codec.streams(codec.encoder.table(game), selected) for game, selected in batch]


def _prose(codec: Codec, batch: Sequence[Request], outputs: Sequence[Sequence[int]]) -> list[str]:
    return [
        to_prose(codec.tokenizer, codec.target, game, ids)
        for (game, _), ids in zip(batch, outputs, strict=True)
    ]
