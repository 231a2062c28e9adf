"""The stage that writes each source's candidates, on all workers."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from flap.models.decode_batches import rows_for_a_worker
from flap.models.prompts import Completion
from flap.models.writer.search import load_searcher, search_in_batches
from flap.models.writer.settings import WriterSearch
from flap.models.writer.sources import read_examples
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json

CANDIDATES = "candidates.json"


@recipe(name="writer_decode", version=1, needs="accelerators")
def decode(
    stage: Stage, model: Path, examples: Path, settings: WriterSearch, most: int | None = None
) -> None:
    from flap.runtime.sharding import map_batches

    sources = [example.source for example in read_examples(examples)[:most]]
    place = stage.placement
    written = search_in_batches(
        sources,
        rows_for_a_worker(len(sources), place.workers, stage.resources.decode_batch, place.gpu),
        partial(map_batches, partial(load_searcher, model, settings), stage=stage),
        stage.note,
    )
    write_json(stage.out / CANDIDATES, [list(map(asdict, beams)) for beams in written])


def read_candidates(path: Path) -> list[list[Completion]]:
    return [[Completion(**beam) for beam in beams] for beams in read_json(path)]
