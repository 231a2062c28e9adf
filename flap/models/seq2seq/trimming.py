"""A pretrained BART cut down for a CPU: fewer layers, and only the word pieces that are needed."""

import json
from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import Tokenizer

from flap.errors import InputError
from flap.models.seq2seq.tokenizer import pieces

_LARGEST_NUMBER = 200


def keep_layers(bart: Any, side: str, count: int | None) -> None:
    """The encoder keeps its first layers. The decoder needs its last, so its are evenly spaced."""
    stack = getattr(bart.model, side)
    if count is None:
        return
    if count > len(stack.layers):
        raise InputError(f"model.trim.{side}_layers: the model has only {len(stack.layers)}")
    last = len(stack.layers) - 1 if side == "decoder" else count - 1
    kept = torch.linspace(0, last, count).add(0.5).int().tolist()
    stack.layers = torch.nn.ModuleList(stack.layers[index] for index in kept)
    setattr(bart.config, f"{side}_layers", count)


@torch.no_grad()
def keep_pieces(bart: Any, tokenizer: Tokenizer, texts: Iterable[str]) -> Tokenizer:
    """The texts and numbers keep their pieces. Any other word can be spelled in shorter ones."""
    described = json.loads(tokenizer.to_str())
    model = described["model"]
    if model["type"] != "BPE":
        raise InputError("model.trim.vocabulary: the model's tokenizer is not a BART's")
    numbers = " ".join(map(str, range(_LARGEST_NUMBER)))
    used = {each for text in (numbers, *texts) for each in pieces(tokenizer, text)}
    kept = {token for token, index in model["vocab"].items() if index in used or len(token) == 1}
    kept |= {token["content"] for token in described["added_tokens"]}
    # A piece can only be reached through the two that it is merged from.
    for left, right in reversed(model["merges"]):
        if left + right in kept:
            kept |= {left, right}
    old_ids = sorted(index for token, index in tokenizer.get_vocab().items() if token in kept)
    model["vocab"] = {tokenizer.id_to_token(old): new for new, old in enumerate(old_ids)}
    model["merges"] = [pair for pair in model["merges"] if "".join(pair) in kept]
    for token in described["added_tokens"]:
        token["id"] = model["vocab"][token["content"]]
    table = bart.get_input_embeddings().weight
    table[: len(old_ids)] = table[old_ids]
    bart.final_logits_bias[:, : len(old_ids)] = bart.final_logits_bias[:, old_ids]
    bart.resize_token_embeddings(len(old_ids), mean_resizing=False)
    return Tokenizer.from_str(json.dumps(described))
