"""A trained writer's candidates for each source."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from flap.errors import InputError
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.pretrained import keep_to
from flap.models.prompts import Completed, Completion
from flap.models.seq2seq.fast_engine import where_it_runs
from flap.models.writer.codec import Codec, Encoded, load_codec
from flap.models.writer.fast_search import FAST_MODELS, load_fast_search
from flap.models.writer.kinds import DECODER_ONLY, stored_kind
from flap.models.writer.settings import WriterSearch
from flap.models.writer.sources import Source
from flap.store.files import read_json

if TYPE_CHECKING:
    from flap.models.writer.network import Writer

Searcher = Callable[[Sequence[Source]], Completed]


def load_searcher(folder: Path, settings: WriterSearch, device: str, threads: int) -> Searcher:
    if stored_kind(folder) == DECODER_ONLY:
        return _load_decoder_only(folder, settings, device, threads)
    codec, config = load_codec(folder), read_json(folder / "config.json")
    search = None
    if (kind := config.get("model_type")) in FAST_MODELS:
        load = partial(load_fast_search, folder, codec, settings, device, threads)
        search = where_it_runs(load, settings.engine)
    elif settings.engine == "ctranslate2":
        raise InputError(f"flap has no CTranslate2 for a {kind} model. Set decode.engine=auto.")
    if search is None:
        import torch

        from flap.models.writer.network import load_writer

        torch.set_num_threads(threads)
        writer = load_writer(folder, codec.frame).to(device)
        search = partial(search_with_transformers, writer, codec, settings=settings)

    def complete(sources: Sequence[Source]) -> Completed:
        encoded = list(map(codec.source, sources))
        lengths = max((len(each.values) for each in encoded), default=0), settings.max_length
        row_bytes = decoding_bytes(SimpleNamespace(**config), *lengths, settings.beams)
        written = decode_in_batches(search, encoded, device, row_bytes)
        return Completed(written, sum(each.was_cut for each in encoded))

    return complete


def _load_decoder_only(folder: Path, settings: WriterSearch, device: str, threads: int) -> Searcher:
    if settings.engine == "ctranslate2":
        raise InputError("a decoder-only model has no CTranslate2 here. Set decode.engine=auto.")
    keep_to(device)

    import torch

    from flap.models.writer.adapter_search import load_adapter_searcher

    torch.set_num_threads(threads)
    return load_adapter_searcher(folder, settings)


def search_in_batches(
    sources: Sequence[Source],
    batch_size: int,
    search_all: Callable[[list[list[Source]]], Iterable[Completed]],
    note: Callable[[str], None],
) -> list[list[Completion]]:
    """Have `search_all` take batches of sources of like length, and give the results in order."""
    order = sorted(range(len(sources)), key=lambda i: -sum(len(p.text) for p in sources[i]))
    starts = range(0, len(order), batch_size)
    done = list(search_all([[sources[i] for i in order[at : at + batch_size]] for at in starts]))
    written = dict(zip(order, (beams for batch in done for beams in batch.rows), strict=True))
    if cut := sum(batch.cut_articles for batch in done):
        note(f"Inputs cut to fit the model, by the selector's scores: {cut:,} of {len(order):,}.")
    if unfinished := sum(not beams[0].ended for beams in written.values()):
        note(f"Texts stopped by decode.max_length: {unfinished:,} of {len(order):,}.")
    return [written[index] for index in range(len(order))]


def search_with_transformers(
    writer: "Writer", codec: Codec, sources: Sequence[Encoded], settings: WriterSearch
) -> list[list[Completion]]:
    import torch

    from flap.models.writer.network import source_tensors

    network, frame = writer.network, codec.frame
    batch = {k: v.to(network.device) for k, v in source_tensors(sources, frame.pad).items()}
    wide = {"length_penalty": settings.length_penalty, "early_stopping": True}
    opening = torch.tensor([[frame.start, *frame.before]], device=network.device)
    with torch.no_grad():
        written = network.generate(
            encoder_outputs=writer.encode(**batch),
            attention_mask=batch["mask"],
            decoder_input_ids=opening.expand(len(sources), -1),
            decoder_start_token_id=frame.start,
            eos_token_id=frame.end,
            pad_token_id=frame.pad,
            do_sample=False,
            num_beams=settings.beams,
            num_return_sequences=settings.beams,
            min_new_tokens=settings.min_length,
            max_new_tokens=settings.max_length,
            no_repeat_ngram_size=settings.block_ngrams,
            suppress_tokens=codec.unwritable(len(network.get_output_embeddings().weight)),
            **(wide if settings.beams > 1 else {}),
        )[:, opening.shape[1] :]
    return [
        [Completion(codec.text(ids), frame.end in ids) for ids in beams.tolist()]
        for beams in written.chunk(len(sources))
    ]
