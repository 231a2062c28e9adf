"""BART's own layers, run on a batch's real tokens alone.

On a CPU, padding costs as much as text does. Dropout is still drawn for the padded batch, so there
a seed gives the loss and the gradients that transformers gives.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from flap.models.seq2seq.mixing import has_row_names, stream_weights

PADDING, COMMON = -1, 0


class Layout:
    """`parts` is batch by position: COMMON, then any numbered parts, then PADDING.

    A token sees the common part and its own. Each numbered part has the positions that it would
    have if it came straight after the common one.
    """

    def __init__(self, parts: Tensor) -> None:
        self.parts, self.real = parts, parts != PADDING
        self.lengths: list[int] = self.real.sum(dim=1).tolist()
        self.divided = bool((parts > COMMON).any())

    @cached_property
    def starts(self) -> Tensor:
        return self.parts.diff(dim=1, prepend=self.parts[:, :1] - 1) != 0

    @cached_property
    def positions_within(self) -> Tensor:
        """Each part counts from zero."""
        places = torch.arange(self.parts.shape[1], device=self.parts.device)
        return (places - (places * self.starts).cummax(dim=1).values)[self.real]

    @cached_property
    def positions(self) -> Tensor:
        common = (self.parts == COMMON).sum(dim=1, keepdim=True)
        return self.positions_within + (common * (self.parts > COMMON))[self.real]

    def dropout(self, hidden: Tensor, rate: float) -> Tensor:
        if not rate:
            return hidden
        kept = hidden.new_empty(*self.parts.shape, hidden.shape[-1]).bernoulli_(1 - rate)
        return hidden * kept[self.real].div_(1 - rate)


class _Sight:
    """Attention from one layout's tokens to another's, one example at a time."""

    def __init__(self, queries: Layout, keys: Layout, causal: bool = False) -> None:
        self.queries, self.keys, self.causal = queries, keys, causal

    @cached_property
    def _seen(self) -> list[Tensor]:
        masks = []
        for row, own in enumerate(self.queries.parts):
            other = self.keys.parts[row, : self.keys.lengths[row]]
            seen = (other == COMMON) | (other == own[: self.queries.lengths[row], None])
            masks.append(seen.tril() if self.causal else seen)
        return masks

    def attend(self, attention: Any, hidden: Tensor, other: Tensor) -> Tensor:
        def by_example(states: Tensor, layout: Layout) -> list[Tensor]:
            heads = states.unflatten(1, (attention.num_heads, -1))
            return [each.transpose(0, 1)[None] for each in heads.split(layout.lengths)]

        queries = by_example(attention.q_proj(hidden), self.queries)
        keys = by_example(attention.k_proj(other), self.keys)
        values = by_example(attention.v_proj(other), self.keys)
        rate, kept = attention.dropout * attention.training, None
        on_cpu = hidden.device.type == "cpu"
        if rate and on_cpu:
            shape = len(queries), attention.num_heads, self.queries.parts.shape[1]
            kept = hidden.new_empty(*shape, self.keys.parts.shape[1], dtype=torch.uint8)
            kept.bernoulli_(1 - rate)
        # The CPU's fused kernel has no dropout, and takes twice as long in bf16.
        plain = on_cpu and (rate or hidden.dtype == torch.bfloat16)
        outputs = [
            self._plain(row, *each, rate, kept) if plain else self._fused(row, *each, rate)
            for row, each in enumerate(zip(queries, keys, values, strict=True))
        ]
        return attention.out_proj(
            torch.cat([each[0].transpose(0, 1) for each in outputs]).flatten(1)
        )

    def _fused(self, row: int, query: Tensor, key: Tensor, value: Tensor, rate: float) -> Tensor:
        if self.keys.divided:
            return scaled_dot_product_attention(query, key, value, self._seen[row], rate)
        return scaled_dot_product_attention(query, key, value, None, rate, self.causal)

    def _plain(
        self, row: int, query: Tensor, key: Tensor, value: Tensor, rate: float, kept: Tensor | None
    ) -> Tensor:
        scores = (query * query.shape[-1] ** -0.5) @ key.mT
        if self.causal or self.keys.divided:
            scores = scores + torch.where(self._seen[row], 0, -torch.inf).to(scores.dtype)
        weights = scores.softmax(dim=-1)
        if kept is not None:
            weights = weights * kept[row, :, : query.shape[2], : key.shape[2]]
        return weights @ value / (1 - rate)


def mixed(embedded: Tensor) -> Tensor:
    """One vector a position, from embeddings whose second dimension is the stream."""
    if not has_row_names(embedded.shape[1]):
        return embedded.mean(dim=1)
    weights = embedded.new_tensor(stream_weights(embedded.shape[1]))
    return (embedded * weights.view(-1, *[1] * (embedded.dim() - 2))).sum(dim=1)


def unpadded_logits(
    bart: Any,
    streams: Tensor,
    source: Layout,
    labels: Tensor,
    target: Layout,
    previous: Tensor | None = None,
    marks: Tensor | None = None,
) -> Tensor:
    """One row for each of the target's real tokens.

    `previous` defaults to the shifted labels. `marks` are added to the source's real tokens.
    """
    encoder, decoder, config = bart.get_encoder(), bart.get_decoder(), bart.config
    embedded = mixed(encoder.embed_tokens(streams.transpose(1, 2)[source.real]))
    embedded = embedded if marks is None else embedded + marks
    positions = source.positions
    if has_row_names(streams.shape[1]):
        # Only their positions tell a question's cells from the table's, so they take the last.
        from_the_end = config.max_position_embeddings - 1 - source.positions_within
        positions = positions.where(source.parts[source.real] == COMMON, from_the_end)
    table, sight = _enter(encoder, embedded, positions, source), _Sight(source, source)
    for layer in encoder.layers:
        seen = sight.attend(layer.self_attn, table, table)
        table = layer.self_attn_layer_norm(table + source.dropout(seen, _rate(layer)))
        table = _feed_forward(layer, table, source)

    if previous is None:
        previous = labels.masked_fill(labels < 0, config.pad_token_id).roll(1, dims=1)
        previous = previous.masked_fill(target.starts, config.decoder_start_token_id)
    text = _enter(decoder, decoder.embed_tokens(previous[target.real]), target.positions, target)
    back, across = _Sight(target, target, causal=True), _Sight(target, source)
    for layer in decoder.layers:
        seen = back.attend(layer.self_attn, text, text)
        text = layer.self_attn_layer_norm(text + target.dropout(seen, _rate(layer)))
        seen = across.attend(layer.encoder_attn, text, table)
        text = layer.encoder_attn_layer_norm(text + target.dropout(seen, _rate(layer)))
        text = _feed_forward(layer, text, target)
    return bart.lm_head(text) + bart.final_logits_bias


def _enter(stack: Any, embedded: Tensor, positions: Tensor, layout: Layout) -> Tensor:
    places = stack.embed_positions(embedded, position_ids=positions)[0]
    return layout.dropout(stack.layernorm_embedding(embedded + places), _rate(stack))


def _feed_forward(layer: Any, hidden: Tensor, layout: Layout) -> Tensor:
    inner = layer.activation_fn(layer.fc1(hidden))
    inner = layout.dropout(inner, layer.activation_dropout * layer.training)
    return layer.final_layer_norm(hidden + layout.dropout(layer.fc2(inner), _rate(layer)))


def _rate(module: Any) -> float:
    return module.dropout * module.training
