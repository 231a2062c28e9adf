"""A plain Hugging Face model on CTranslate2, from token ids to token ids."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from flap.errors import InputError
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.settings import GenerationSettings
from flap.store.conversions import converted_model
from flap.store.files import json_digest, read_json
from flap.store.pretrained import Pretrained

FastDecoder = Callable[[Sequence[list[int]], int], list[list[list[int]]]]
"""From inputs and the most new tokens, to each input's beams. One that ended has its EOS."""

_LOADERS = {
    "bart": "BartLoader",
    "t5": "T5Loader",
    "llama": "LlamaLoader",
    "mistral": "MistralLoader",
}


def check_fast_model(config: Mapping[str, Any]) -> None:
    if (kind := config.get("model_type")) not in _LOADERS:
        raise InputError(
            f"flap has no CTranslate2 for a {kind} model."
            " Set generation.engine=transformers generation.precision=float32."
        )


def load_fast_decoder(
    model: Pretrained,
    changes: object,
    load_network: Callable[[], Any],
    end: int,
    settings: GenerationSettings,
) -> FastDecoder:
    """`changes` is JSON for how the network differs from `model`. It loads only to be converted."""
    import ctranslate2
    import torch

    config = read_json(model.fetch() / "config.json")
    check_fast_model(config)
    has_encoder = config.get("is_encoder_decoder", False)
    weights = [model.fingerprint(), changes, settings.precision]
    key = json_digest([ctranslate2.__version__, weights, end])[:20]
    folder = converted_model(key, partial(_convert, load_network, end, settings.precision))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    kind = ctranslate2.Translator if has_encoder else ctranslate2.Generator
    engine = kind(
        str(folder), device, compute_type=settings.precision, intra_threads=torch.get_num_threads()
    )
    search = {
        "beam_size": settings.candidates,
        "num_hypotheses": settings.candidates,
        "length_penalty": settings.length_penalty,
        "return_end_token": True,
        # It stops when `patience` times the beams have ended, even if the likeliest goes on.
        "patience": 2 if settings.candidates > 1 else 1,
    }

    def decode_batch(limit: int, inputs: Sequence[list[int]]) -> list[list[list[int]]]:
        tokens = [list(map(str, ids)) for ids in inputs]
        if has_encoder:
            limits = {"max_input_length": 0, "min_decoding_length": 0, "max_decoding_length": limit}
            found = [each.hypotheses for each in engine.translate_batch(tokens, **limits, **search)]
        else:
            options = {"max_length": limit, "include_prompt_in_result": False, **search}
            found = [each.sequences for each in engine.generate_batch(tokens, **options)]
        return [[list(map(int, beam)) for beam in beams] for beams in found]

    def decode(inputs: Sequence[list[int]], limit: int) -> list[list[list[int]]]:
        lengths = max(map(len, inputs)), limit
        row_bytes = decoding_bytes(SimpleNamespace(**config), *lengths, settings.candidates)
        return decode_in_batches(partial(decode_batch, limit), inputs, device, row_bytes)

    return decode


def _convert(load_network: Callable[[], Any], end: int, precision: str, target: Path) -> None:
    """Its tokens are the ids, in digits."""
    from ctranslate2.converters import transformers as converters

    network = load_network().float().cpu().requires_grad_(False)
    config = network.config
    config.normalize_before = False  # BART's loader asks, and newer BARTs don't say.
    config.quantization_config = None  # The weights are already unpacked.
    spec = getattr(converters, _LOADERS[config.model_type])().get_model_spec(network)
    tokens = list(map(str, range(config.vocab_size)))
    if config.is_encoder_decoder:
        spec.register_source_vocabulary(tokens)
        spec.register_target_vocabulary(tokens)
        spec.config.decoder_start_token = str(config.decoder_start_token_id)
        if hasattr(network, "final_logits_bias"):
            spec.decoder.projection.bias = network.final_logits_bias[0]
    else:
        spec.register_vocabulary(tokens)
        spec.config.layer_norm_epsilon = config.rms_norm_eps
    spec.config.bos_token = spec.config.unk_token = "0"
    spec.config.eos_token = str(end)
    spec.validate()
    spec.optimize(quantization=precision)
    spec.save(str(target))
