"""Writing with a finished run's writer of any kind, in this process."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from flap.config.jobs import with_overrides
from flap.config.settings import Job
from flap.errors import InputError
from flap.models.decode_batches import rows_for_a_worker
from flap.models.prompts import Completion
from flap.models.settings import EndpointSettings
from flap.models.writer.kinds import ENDPOINT, read_description, stored_kind
from flap.models.writer.remote import SHOTS, Remote, write_remotely
from flap.models.writer.search import load_searcher, search_in_batches
from flap.models.writer.settings import WriterSearch
from flap.models.writer.sources import Source, read_examples


class _Asking(Job):
    endpoint: EndpointSettings


def write_sources(
    folder: Path,
    sources: Sequence[Source],
    search: WriterSearch,
    decode_batch: int,
    overrides: Sequence[str],
    track: Callable[[list[Any]], Iterable[Any]],
    note: Callable[[str], None],
) -> list[list[Completion]]:
    """`overrides` are all of the caller's. Those of `endpoint.*` are applied here."""
    if stored_kind(folder) == ENDPOINT:
        return _ask(folder, sources, overrides, note)
    if of_endpoint := [each for each in overrides if each.startswith("endpoint.")]:
        raise InputError(f"{of_endpoint[0]}: this run has a model of its own, and no endpoint")

    import torch

    on_gpu = torch.cuda.is_available()
    searcher = load_searcher(folder, search, "cuda" if on_gpu else "cpu", torch.get_num_threads())
    size = rows_for_a_worker(len(sources), 1, decode_batch, on_gpu)
    return search_in_batches(sources, size, lambda batches: map(searcher, track(batches)), note)


def _ask(
    folder: Path, sources: Sequence[Source], overrides: Sequence[str], note: Callable[[str], None]
) -> list[list[Completion]]:
    from flap.models.endpoint import cache_outside_a_run

    of_search = tuple(f"decode.{name}=" for name in WriterSearch.model_fields)
    for override in overrides:
        if override.startswith((*of_search, "endpoint.examples=")):
            raise InputError(f"{override}: this run asks an endpoint, so that can't be changed")
    remote = read_description(folder, Remote)
    own = [each for each in overrides if each.startswith("endpoint.")]
    stored = {"endpoint": remote.endpoint.model_dump(mode="json")}
    endpoint = with_overrides(_Asking, stored, own, str(folder)).endpoint
    remote = Remote(endpoint=endpoint, prompt=remote.prompt)
    shots = read_examples(folder / SHOTS)
    return write_remotely(remote, shots, sources, cache_outside_a_run(endpoint, note), None, note)
