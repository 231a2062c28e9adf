"""Search with a decoder-only writer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from flap.models.causal.generation import decode
from flap.models.causal.language_model import load_tuned, plain_generation_config
from flap.models.chat import special_ids
from flap.models.prompts import Completed, Completion
from flap.models.writer.adapter_codec import AdapterCodec, load_adapter_codec
from flap.models.writer.settings import WriterSearch
from flap.models.writer.sources import Source


def load_adapter_searcher(
    folder: Path, settings: WriterSearch
) -> Callable[[Sequence[Source]], Completed]:
    codec, network = load_adapter_codec(folder), load_tuned(folder).network
    return lambda sources: search_with_adapter(network, codec, sources, settings)


def search_with_adapter(
    network: Any,
    codec: AdapterCodec,
    sources: Sequence[Source],
    settings: WriterSearch,
    are_questions: bool = False,
) -> Completed:
    tokenizer = codec.tokenizer
    prompts = [codec.prompt(source, settings.max_length, are_questions) for source in sources]
    vocabulary = len(network.get_output_embeddings().weight)
    unwritable = {*special_ids(tokenizer), *range(len(tokenizer), vocabulary)}
    wide = {"length_penalty": settings.length_penalty, "early_stopping": True}
    config = plain_generation_config(
        tokenizer,
        use_cache=True,
        num_beams=settings.beams,
        num_return_sequences=settings.beams,
        min_new_tokens=settings.min_length,
        max_new_tokens=settings.max_length,
        suppress_tokens=sorted(unwritable - {tokenizer.eos_token_id}) or None,
        **(wide if settings.beams > 1 else {}),
    )
    found = decode(network, tokenizer, [ids for ids, _ in prompts], config, settings.block_ngrams)
    rows = [[Completion(" ".join(b.text.split()), b.ended) for b in beams] for beams in found]
    return Completed(rows, sum(was_cut for _, was_cut in prompts))
