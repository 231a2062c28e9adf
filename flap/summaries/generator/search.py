"""Greedy and beam search on transformers: the reference engine, and the one for `cells`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache, LogitsProcessor, LogitsProcessorList

from flap.config.settings import Search
from flap.models.seq2seq.drafts import Draft
from flap.models.seq2seq.mixing import Streams
from flap.models.seq2seq.model import TableToText, input_tensors
from flap.models.seq2seq.stepping import Stepper
from flap.models.seq2seq.tokenizer import EOS, PAD, token_id
from flap.summaries.cells.constraints import CellRules
from flap.summaries.cells.guided import PHRASE, Rules, guided_drafts
from flap.summaries.cells.phrasebook import Guide
from flap.summaries.cells.references import PLAYERS, Cast
from flap.summaries.generator.folder import Codec
from flap.summaries.generator.vocabulary import unwritable_ids


class _SharedTableCache(EncoderDecoderCache):
    """A game's beams attend to the same table, so that half of the cache needs no reordering."""

    def reorder_cache(self, beam_idx: torch.LongTensor) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)


@dataclass(frozen=True)
class Steering:
    """What guides a `cells` decoder, beside the model."""

    casts: Sequence[Cast]
    phrase_penalty: float = 0.0
    guides: Sequence[Guide] = ()
    """One a game, if the decoder keeps to the phrasebook."""
    plan_penalty: float = 0.0


@dataclass(frozen=True)
class _Limits(LogitsProcessor):
    unwritable: Tensor
    block_ngrams: int
    cells: CellRules | None

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        banned = self.cells.banned(input_ids) if self.cells else torch.zeros_like(scores).bool()
        banned[:, self.unwritable] = True
        if self.block_ngrams:
            as_read = self.cells.as_read(input_ids) if self.cells else input_ids
            banned |= repeat_counts(as_read[:, 1:], self.block_ngrams, scores.shape[1]) > 0
        scores.masked_fill_(banned, -torch.inf)
        return scores


@dataclass(frozen=True)
class _PhrasePenalty(LogitsProcessor):
    cells: CellRules
    penalty: float

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        repeats = repeat_counts(self.cells.as_worded(input_ids), PHRASE, scores.shape[1])
        scores.sub_(self.penalty * repeats)
        return scores


@dataclass(frozen=True)
class _Guided(LogitsProcessor):
    guides: Sequence[Guide]
    plan_penalty: float

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        beams = len(input_ids) // len(self.guides)
        choices = [
            (row, token, cost)
            for row, text in enumerate(input_ids[:, 1:].tolist())
            for token, cost in self.guides[row // beams].costs(tuple(text)).items()
        ]
        rows, tokens, costs = zip(*choices, strict=True)
        allowed = scores[rows, tokens] - self.plan_penalty * scores.new_tensor(costs)
        scores.fill_(-torch.inf)[rows, tokens] = allowed
        return scores


@dataclass(frozen=True)
class _HeldBackEnd(LogitsProcessor):
    """Bans the end token before `minimum`, and notes at each step whether it would have won."""

    end: int
    minimum: int
    wins: list[Tensor] = field(default_factory=list)

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        if len(self.wins) < self.minimum:
            self.wins.append(scores.argmax(dim=1) == self.end)
            scores[:, self.end] = -torch.inf
        return scores


def repeat_counts(tokens: Tensor, n: int, vocabulary: int) -> Tensor:
    """For each possible next token, how often the n-gram that it would end has occurred."""
    counts = tokens.new_zeros((len(tokens), vocabulary + 1))
    if tokens.shape[1] >= n:
        ngrams = tokens.unfold(1, n, 1)
        same_start = (ngrams[:, :, :-1] == tokens[:, None, tokens.shape[1] - n + 1 :]).all(dim=2)
        # Ids beyond the vocabulary land in the spare last column.
        counts.scatter_add_(1, ngrams[:, :, -1].clamp(max=vocabulary), same_start.long())
    return counts[:, :vocabulary]


@torch.no_grad()
def search(
    model: TableToText,
    codec: Codec,
    inputs: Sequence[Streams],
    settings: Search,
    steering: Steering | None = None,
    last_processor: LogitsProcessor | None = None,
) -> list[list[int]]:
    """The new tokens for each input, without the end token."""
    if steering and steering.guides and settings.beams == 1 and not last_processor:
        return [draft.tokens for draft in _guided(model, codec, inputs, settings, steering)]
    tokenizer, device = codec.tokenizer, model.bart.device
    tensors = input_tensors(inputs, token_id(tokenizer, PAD))
    streams, mask = tensors["streams"].to(device), tensors["mask"].to(device)
    end, cells, processors = token_id(tokenizer, EOS), None, LogitsProcessorList()
    if steering:
        cells = CellRules(tokenizer, steering.casts, settings.beams, device)
        if steering.phrase_penalty:
            processors.append(_PhrasePenalty(cells, steering.phrase_penalty))
    if steering and steering.guides:
        processors.append(_Guided(steering.guides, steering.plan_penalty))
    else:
        unwritable = torch.tensor(unwritable_ids(tokenizer), device=device)
        processors.append(_Limits(unwritable, settings.block_ngrams, cells))
    if last_processor:
        processors.append(last_processor)
    beam_settings = {"num_beams": settings.beams, "length_penalty": settings.length_penalty}
    outputs = model.bart.generate(
        encoder_outputs=model.encode(streams, mask),
        attention_mask=mask,
        cache=_SharedTableCache(DynamicCache(), DynamicCache()),
        logits_processor=processors,
        do_sample=False,
        min_new_tokens=settings.min_length,
        max_new_tokens=settings.max_length,
        **(beam_settings if settings.beams > 1 else {}),
    )
    return [row[: row.index(end)] if end in row else row for row in outputs[:, 1:].tolist()]


def search_drafts(
    model: TableToText,
    codec: Codec,
    inputs: Sequence[Streams],
    settings: Search,
    steering: Steering | None = None,
) -> list[Draft]:
    assert settings.beams == 1
    if steering and steering.guides:
        return _guided(model, codec, inputs, settings, steering)
    held = _HeldBackEnd(token_id(codec.tokenizer, EOS), settings.min_length)
    unbounded = settings.model_copy(update={"min_length": 0})
    outputs = search(model, codec, inputs, unbounded, steering, held)
    wins = [step.tolist() for step in held.wins]
    return [
        Draft(tokens, [length for length, won in enumerate(wins) if won[row]])
        for row, tokens in enumerate(outputs)
    ]


@torch.inference_mode()
def _guided(
    model: TableToText,
    codec: Codec,
    inputs: Sequence[Streams],
    settings: Search,
    steering: Steering,
) -> list[Draft]:
    bart, tokenizer = model.bart, codec.tokenizer
    tensors = input_tensors(inputs, token_id(tokenizer, PAD))
    streams, mask = tensors["streams"].to(bart.device), tensors["mask"].to(bart.device)
    stepper = Stepper(bart, model.encode(streams, mask)[0], mask, settings.max_length)
    alike = {token_id(tokenizer, each): token_id(tokenizer, PLAYERS[0]) for each in PLAYERS}
    penalties = steering.phrase_penalty, steering.plan_penalty
    rules = Rules(settings, token_id(tokenizer, EOS), alike, *penalties)
    return guided_drafts(stepper, bart.config.decoder_start_token_id, steering.guides, rules)
