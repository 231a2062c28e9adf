"""BART on CTranslate2."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

from tokenizers import Tokenizer

from flap.errors import InputError
from flap.models.seq2seq.mixing import stream_weights
from flap.models.seq2seq.tokenizer import BOS, EOS, UNK
from flap.store.conversions import converted_model
from flap.store.files import folder_digests, json_digest, write_json

Engine = TypeVar("Engine")
log = logging.getLogger(__name__)

BETWEEN_STREAMS = "\uffe8"
"""CTranslate2 takes a position's tokens as one string, split at this mark."""


def where_it_runs(load: Callable[[], Engine], engine: str) -> Engine | None:
    """What `load` gives, or None if transformers is to decode."""
    if engine == "transformers":
        return None
    try:
        return load()
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        if engine == "ctranslate2":
            raise InputError(
                f"CTranslate2 can't run here ({error}). Set decode.engine=transformers."
            ) from None
        log.warning("CTranslate2 can't run here (%s), so transformers decodes.", error)
        return None


def converted_bart(folder: Path, tokenizer: Tokenizer, streams: int) -> Path:
    return converted_once(folder, partial(_convert, folder, tokenizer, streams))


def converted_once(folder: Path, convert: Callable[[Path], None]) -> Path:
    """The model in CTranslate2's format, kept in the user's cache folder by its content."""
    import ctranslate2

    key = json_digest([ctranslate2.__version__, folder_digests(folder)])[:20]
    return converted_model(key, convert)


def _convert(folder: Path, tokenizer: Tokenizer, streams: int, target: Path) -> None:
    from ctranslate2.converters.transformers import _SUPPORTED_ACTIVATIONS, BartLoader
    from ctranslate2.specs import EmbeddingsMerge, TransformerSpec

    from flap.models.seq2seq.model import load_bart

    bart = load_bart(folder).requires_grad_(False)
    spec = TransformerSpec.from_config(
        (bart.config.encoder_layers, bart.config.decoder_layers),
        bart.config.encoder_attention_heads,
        pre_norm=False,
        activation=_SUPPORTED_ACTIVATIONS[bart.config.activation_function],
        layernorm_embedding=True,
        num_source_embeddings=streams,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    loader = BartLoader()
    loader.set_encoder(spec.encoder, bart.model.encoder)
    loader.set_decoder(spec.decoder, bart.model.decoder)
    loader.set_linear(
        spec.decoder.projection,
        SimpleNamespace(weight=bart.lm_head.weight, bias=bart.final_logits_bias[0]),
    )
    # It can only add the streams' embeddings, so each table holds its share of the mean.
    table, weights = bart.model.shared.weight, stream_weights(streams)
    tokens = [tokenizer.id_to_token(index) for index in range(len(table))]
    for embeddings, weight in zip(spec.encoder.embeddings, weights, strict=True):
        embeddings.weight = table * weight
        spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = BOS, EOS, UNK
    spec.config.decoder_start_token = tokens[bart.config.decoder_start_token_id]
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    if streams == 1:
        return
    # Its writer merges equal vocabularies into one file, while its loader wants one a stream.
    (target / "shared_vocabulary.json").unlink()
    for name in ("target", *(f"source_{number + 1}" for number in range(streams))):
        write_json(target / f"{name}_vocabulary.json", tokens)
