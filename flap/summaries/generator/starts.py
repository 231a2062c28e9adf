"""How a pretrained BART's added tokens start, which the paper leaves open."""

from typing import Any

import torch
from tokenizers import Tokenizer

from flap.models.seq2seq.tokenizer import pieces
from flap.summaries.generator.vocabulary import ROW, SELECTED, UNSELECTED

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
    **{key: key.lower() for key in ("NAME", "CITY", "ARENA", "HOME", "POSITION")},
}
_NOISE = 0.012


@torch.no_grad()
def grow_embeddings(bart: Any, old: Tokenizer, new: Tokenizer) -> None:
    """Start the added tokens, so that an untrained BART can still read a cell's value.

    A key and a flag are mixed into every cell. As loud as a word, they would drown the value. So
    flags start at zero, and a key at a third of its word, or as faint noise if it has no word.
    The mean of the streams also shrinks the value beside its position, so positions are halved.
    """
    if old.token_to_id(ROW) is None:  # Otherwise the model reads tables already.
        bart.get_encoder().embed_positions.weight.mul_(0.5)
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
            table[index] = table[pieces(old, word)].mean(dim=0) / 3
        else:
            table[index].normal_(0, _NOISE, generator=noise)
