"""BART's decoder for a search that gives each row its own number of tokens at a step."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


class Stepper:
    """Holds the keys and values of a batch. It gives the logits that transformers gives."""

    def __init__(self, bart: Any, encoded: Tensor, mask: Tensor, longest: int) -> None:
        self._bart, self._decoder = bart, bart.get_decoder()
        self._heads = bart.config.decoder_attention_heads
        self._source_mask = mask[:, None, None]
        self._lengths = torch.zeros(len(encoded), dtype=torch.long, device=encoded.device)
        self._sources: list[list[Tensor]] = []
        self._written: list[list[Tensor]] = []
        for layer in self._decoder.layers:
            projections = layer.encoder_attn.k_proj, layer.encoder_attn.v_proj
            own = [self._by_head(each(encoded)) for each in projections]
            own = [each.transpose(1, 2).contiguous() for each in own]
            self._sources.append(own)
            self._written.append([t.new_zeros(*t.shape[:2], longest, t.shape[3]) for t in own])

    def keep(self, rows: Sequence[int]) -> None:
        self._source_mask, self._lengths = self._source_mask[rows], self._lengths[rows]
        for pair in (*self._sources, *self._written):
            pair[:] = [each[rows] for each in pair]

    def read(self, tokens: Sequence[Sequence[int]]) -> Tensor:
        """Add each row's tokens. Gives the logits of the next, for the rows that got any."""
        decoder, tensor = self._decoder, self._lengths.new_tensor
        counts = tensor(list(map(len, tokens)))
        offsets = torch.arange(max(map(len, tokens)), device=counts.device)
        rows, columns = (offsets < counts[:, None]).nonzero(as_tuple=True)
        grid = self._lengths[:, None] + offsets
        places = grid[rows, columns]
        self._lengths = self._lengths + counts
        reach = int(self._lengths.max())
        earlier = (torch.arange(reach, device=grid.device) <= grid[:, :, None])[:, None]

        def attend(attention: Any, hidden: Tensor, memory: list[Tensor], mask: Tensor) -> Tensor:
            queries = hidden.new_zeros(*grid.shape, hidden.shape[1])
            queries[rows, columns] = attention.q_proj(hidden)
            by_head = self._by_head(queries).transpose(1, 2)
            seen = scaled_dot_product_attention(by_head, memory[0], memory[1], mask)
            return attention.out_proj(seen[rows, :, columns].flatten(1))

        hidden = decoder.embed_tokens(tensor([token for own in tokens for token in own]))
        hidden = hidden + decoder.embed_positions(hidden, position_ids=places)[0]
        hidden = decoder.layernorm_embedding(hidden)
        for layer, source, written in zip(
            decoder.layers, self._sources, self._written, strict=True
        ):
            own = layer.self_attn
            for stored, projection in zip(written, (own.k_proj, own.v_proj), strict=True):
                stored[rows, :, places] = self._by_head(projection(hidden))
            seen = attend(own, hidden, [each[:, :, :reach] for each in written], earlier)
            hidden = layer.self_attn_layer_norm(hidden + seen)
            seen = attend(layer.encoder_attn, hidden, source, self._source_mask)
            hidden = layer.encoder_attn_layer_norm(hidden + seen)
            inner = layer.activation_fn(layer.fc1(hidden))
            hidden = layer.final_layer_norm(hidden + layer.fc2(inner))
        last = hidden[counts.cumsum(0)[counts > 0] - 1]
        return self._bart.lm_head(last) + self._bart.final_logits_bias

    def _by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self._heads, -1))
