"""Models of well-known sizes with random weights, for a machine that can download none."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

BARTS = {
    "tiny": {"width": 32, "heads": 2, "layers": 1, "vocabulary": 2000},
    "bart-base": {"width": 768, "heads": 12, "layers": 6, "vocabulary": 50265},
    "bart-large": {"width": 1024, "heads": 16, "layers": 12, "vocabulary": 50265},
}
LANGUAGE_MODELS = {
    "tiny": {"width": 64, "inner": 128, "heads": 4, "layers": 2, "vocabulary": 2000},
    "mistral-7b": {"width": 4096, "inner": 14336, "heads": 32, "layers": 32, "vocabulary": 32000},
}
LANGUAGE_MODELS["mistral-4-layers"] = LANGUAGE_MODELS["mistral-7b"] | {"layers": 4}


def save_random_bart(shape: str, texts: Sequence[str], folder: Path) -> None:
    import torch

    from flap.models.seq2seq.model import new_bart
    from flap.models.seq2seq.settings import ModelSettings

    size = BARTS[shape]
    layers = dict.fromkeys(("encoder_layers", "decoder_layers"), size["layers"])
    settings = ModelSettings(width=size["width"], heads=size["heads"], **layers)
    torch.manual_seed(0)
    new_bart(settings, size["vocabulary"]).save_pretrained(folder)
    _tokenizer(texts, size["vocabulary"]).save(str(folder / "tokenizer.json"))


def save_random_mistral(shape: str, texts: Sequence[str], device: str, folder: Path) -> None:
    import torch
    from transformers import AutoModelForCausalLM, MistralConfig, PreTrainedTokenizerFast

    from flap.models.seq2seq.tokenizer import BOS, EOS, PAD

    size = LANGUAGE_MODELS[shape]
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=_tokenizer(texts, size["vocabulary"]),
        bos_token=BOS,
        eos_token=EOS,
        pad_token=PAD,
    )
    config = MistralConfig(
        vocab_size=size["vocabulary"],
        hidden_size=size["width"],
        intermediate_size=size["inner"],
        num_hidden_layers=size["layers"],
        num_attention_heads=size["heads"],
        num_key_value_heads=size["heads"] // 4,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    torch.manual_seed(0)
    with torch.device(device):
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    torch.cuda.empty_cache()
    tokenizer.save_pretrained(folder)


def bart_flops(config: Any, source: int, target: int) -> int:
    """Of one example's forward pass, in the linear layers alone."""
    square = config.d_model**2
    encoder = config.encoder_layers * (4 * square + 2 * config.d_model * config.encoder_ffn_dim)
    decoder = config.decoder_layers * (6 * square + 2 * config.d_model * config.decoder_ffn_dim)
    for_source = encoder + config.decoder_layers * 2 * square
    return 2 * (source * for_source + target * (decoder + config.d_model * config.vocab_size))


def language_model_flops(config: Any, tokens: int, labels: int) -> int:
    """Of a forward pass, in the frozen linear layers alone."""
    width = config.hidden_size
    shared = width * config.num_key_value_heads // config.num_attention_heads
    layer = width * (2 * width + 2 * shared + 3 * config.intermediate_size)
    return 2 * (tokens * config.num_hidden_layers * layer + labels * width * config.vocab_size)


def _tokenizer(texts: Sequence[str], size: int) -> Any:
    """Learnt from the texts, and filled up to the size with tokens that no text has."""
    from flap.models.seq2seq.tokenizer import new_tokenizer

    tokenizer = new_tokenizer(texts, size)
    tokenizer.add_tokens([f"<spare{each}>" for each in range(size - tokenizer.get_vocab_size())])
    return tokenizer
