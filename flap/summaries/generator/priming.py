"""Starting weights that give a new model what it is slowest to find: order, and look-up.

All of them are trained afterwards, and none depends on a game.
"""

from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from flap.models.seq2seq.tokenizer import pieces

_LARGEST_NUMBER = 200
_NUMBERS_SHARE = 3 / 8
"""Of the embedding's dimensions. Numbers start in these alone, and words in the others."""


@torch.no_grad()
def prime(bart: Any, tokenizer: Tokenizer) -> None:
    encoder, decoder = bart.get_encoder(), bart.get_decoder()
    table, places = bart.get_input_embeddings().weight, encoder.embed_positions.weight
    first = encoder.layers[0].self_attn
    size = min(first.head_dim, round(_NUMBERS_SHARE * table.shape[1]))
    _order_numbers(table, tokenizer, size)
    # A cell's place says little, and places that small tables never reach would be pure noise.
    places.mul_(0.2)[:, -size:] = 0
    _fetch_numbers(first, size)
    for layer in encoder.layers[1:]:
        _attend_to_likeness(layer.self_attn)
    for layer in decoder.layers:
        _attend_to_likeness(layer.encoder_attn)


def _order_numbers(table: Tensor, tokenizer: Tokenizer, size: int) -> None:
    """Near numbers start alike. Each keeps some noise, by which it can be copied exactly."""
    spread, waves = table.std(), torch.arange(1, 9)
    directions = torch.randn(len(waves), size)
    table[:, -size:] = 0
    for number in range(_LARGEST_NUMBER):
        ids = pieces(tokenizer, str(number))
        if len(ids) == 1:
            place = torch.tensor(number / 2).log1p() / torch.tensor(_LARGEST_NUMBER / 2).log1p()
            smooth = (torch.cos(torch.pi * waves * place) / waves.sqrt()) @ directions
            table[ids[0]] = 0
            table[ids[0], -size:] = spread * (0.8 * torch.randn(size) + 0.9 * smooth)


def _fetch_numbers(attention: Any, size: int) -> None:
    """Each head matches by words alone, so by key and name, and brings back the number."""
    heads = attention.num_heads
    for projection in attention.q_proj, attention.v_proj:
        projection.weight.zero_()
    for query, value in zip(
        attention.q_proj.weight.chunk(heads), attention.v_proj.weight.chunk(heads), strict=True
    ):
        query[:, :-size] = nn.init.orthogonal_(query[:, :-size].clone(), gain=1.1)
        value[:size, -size:] = torch.eye(size)
    attention.k_proj.weight.copy_(attention.q_proj.weight)
    attention.out_proj.weight.copy_(attention.v_proj.weight.T * 2 / heads)


def _attend_to_likeness(attention: Any) -> None:
    """With equal query and key weights, a token finds the cells that share its row or its key."""
    nn.init.orthogonal_(attention.q_proj.weight)
    attention.k_proj.weight.copy_(attention.q_proj.weight)
    nn.init.orthogonal_(attention.v_proj.weight, gain=0.7)
    attention.out_proj.weight.copy_(attention.v_proj.weight.T)
