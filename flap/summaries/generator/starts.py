"""The weights that training starts from, where neither BART nor the paper settles them."""

from typing import Any

import torch
from tokenizers import Tokenizer

from flap.summaries.generator.vocabulary import ROW, SELECTED, UNSELECTED, pieces

_COLUMN_WORDS = {
    "MIN": "minutes",
    "PTS": "points",
    "REB": "rebounds",
    "AST": "assists",
    "STL": "steals",
    "BLK": "blocks",
    "PF": "fouls",
    "TO": "turnovers",
    "TOV": "turnovers",
    "WINS": "wins",
    "LOSSES": "losses",
    "NAME": "name",
    "CITY": "city",
    "ARENA": "arena",
    "HOME": "home",
    "POSITION": "position",
}
_NOISE = 0.02
_LARGEST_NUMBER = 200


@torch.no_grad()
def grow_embeddings(bart: Any, old: Tokenizer, new: Tokenizer) -> None:
    """Start the added tokens, so that an untrained BART can still read a cell's value.

    A key and a flag are mixed into every cell. As loud as a word, they would drown the value. So
    flags start at zero, and a key at half of its word, or as faint noise if it has no word.
    """
    bart.resize_token_embeddings(new.get_vocab_size(), mean_resizing=False)
    table, added = bart.get_input_embeddings().weight, new.get_added_tokens_decoder()
    noise = torch.Generator().manual_seed(0)
    for index in range(old.get_vocab_size(), new.get_vocab_size()):
        token = added[index].content
        name = token[1:-1]
        word = _COLUMN_WORDS.get(name.removeprefix("PLAYER-").removeprefix("TEAM-"))
        if token in (SELECTED, UNSELECTED):
            table[index] = 0
        elif token == ROW or not added[index].special:  # These stand alone, as words do.
            table[index] = table[pieces(old, name)].mean(dim=0)
        elif word:
            table[index] = table[pieces(old, word)].mean(dim=0) / 2
        else:
            table[index].normal_(0, _NOISE, generator=noise)


@torch.no_grad()
def prime(bart: Any, tokenizer: Tokenizer) -> None:
    """Give a new model what it would be slowest to find: numbers in order, and look-up."""
    _order_numbers(bart.get_input_embeddings().weight, tokenizer)
    encoder, decoder = bart.get_encoder(), bart.get_decoder()
    # A cell's place says little, and places that small tables never reach would be pure noise.
    encoder.embed_positions.weight.mul_(0.2)
    for layer in encoder.layers:
        _attend_to_likeness(layer.self_attn)
    for layer in decoder.layers:
        _attend_to_likeness(layer.encoder_attn)


def _order_numbers(table: torch.Tensor, tokenizer: Tokenizer) -> None:
    """Near numbers start alike. Each keeps some noise, by which it can be copied exactly."""
    spread = table.std()
    waves = torch.arange(1, 9)
    directions = torch.randn(len(waves), table.shape[1]) * spread
    for number in range(_LARGEST_NUMBER):
        ids = pieces(tokenizer, str(number))
        if len(ids) == 1:
            place = torch.tensor(number / 2).log1p() / torch.tensor(_LARGEST_NUMBER / 2).log1p()
            smooth = (torch.cos(torch.pi * waves * place) / waves.sqrt()) @ directions
            table[ids[0]] = 0.7 * table[ids[0]] + 0.8 * smooth


def _attend_to_likeness(attention: Any) -> None:
    """With equal query and key weights, a token finds the cells that share its row or its key."""
    torch.nn.init.orthogonal_(attention.q_proj.weight)
    attention.k_proj.weight.copy_(attention.q_proj.weight)
    torch.nn.init.orthogonal_(attention.v_proj.weight, gain=0.7)
    attention.out_proj.weight.copy_(attention.v_proj.weight.T)
