"""Writing with a finished run's writer of any kind, in this process."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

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

_Write = Callable[[Sequence[Source]], list[list[Completion]]]


class _Asking(Job):
    endpoint: EndpointSettings


class StoredWriter:
    """Its settings are checked at once. Its weights are loaded at the first use, and kept."""

    def __init__(
        self,
        folder: Path,
        search: WriterSearch,
        decode_batch: int,
        overrides: Sequence[str],
        note: Callable[[str], None],
    ) -> None:
        """`overrides` are all of the caller's. Those of the endpoint are applied here."""
        self._folder, self._search, self._batch, self._note = folder, search, decode_batch, note
        self.secrets: Sequence[str] = ()
        self.by_row = False
        """Whether rows that an endpoint refuses raise `RefusedRowsError`, or get an empty text."""
        if stored_kind(folder) == ENDPOINT:
            self.write = self._asking(overrides)
        elif own := list(filter(is_of_the_endpoint, overrides)):
            raise InputError(f"{own[0]}: this run has a model of its own, and no endpoint")

    @cached_property
    def write(self) -> _Write:
        import torch

        on_gpu = torch.cuda.is_available()
        place = "cuda" if on_gpu else "cpu", torch.get_num_threads()
        searcher = load_searcher(self._folder, self._search, *place)

        def write(sources: Sequence[Source]) -> list[list[Completion]]:
            size = rows_for_a_worker(len(sources), 1, self._batch, on_gpu)
            return search_in_batches(sources, size, lambda each: map(searcher, each), self._note)

        return write

    def _asking(self, overrides: Sequence[str]) -> _Write:
        from flap.models.endpoint import OutsideARun

        of_search = tuple(f"decode.{name}=" for name in WriterSearch.model_fields)
        for override in overrides:
            if override.startswith((*of_search, "endpoint.examples=")):
                raise InputError(f"{override}: this run asks an endpoint, so that can't be changed")
        remote = read_description(self._folder, Remote)
        own = list(filter(is_of_the_endpoint, overrides))
        stored = {"endpoint": remote.endpoint.model_dump(mode="json")}
        endpoint = with_overrides(_Asking, stored, own, str(self._folder)).endpoint
        remote = Remote(endpoint=endpoint, prompt=remote.prompt)
        shots = read_examples(self._folder / SHOTS)
        outside = OutsideARun(endpoint, own, self._note)
        self.secrets = outside.secrets
        return lambda each: write_remotely(
            remote, shots, each, outside.cache(), None, self._note, self.by_row
        )


def is_of_the_endpoint(override: str) -> bool:
    return override.startswith(("endpoint.", "endpoint="))
