"""A masked language model's opinion of each candidate, from one pass over the blank's excerpt."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from flap.errors import InputError
from flap.headlines.filler.calibration import Floats
from flap.headlines.filler.doubts import Doubt
from flap.headlines.filler.excerpts import excerpt, pieces
from flap.models.pretrained import load_tokenizer, load_weights, without_warnings
from flap.number_words import CARDINALS

# The first three are logarithms of a share of the chance that a number is in the blank: that of
# the candidate's first piece, of its value in any spelling, and of the values around it.
ENCODERS_EVIDENCE = ("spelling", "value", "nearby", "several_pieces")
_LEAST_SHARE = 1e-5
_NEARBY_SHARE, _NEARBY_YEARS = 0.12, 3
_DIGITS = re.compile(r"[0-9]{1,15}")


@dataclass(frozen=True)
class EncoderInfo:
    """The encoder is never trained, so a filler stores only this."""

    name: str
    revision: str
    max_length: int
    random_seed: int | None = None
    """With a seed its weights are random, as a control."""


def check_encoder(name: str, config: Any, max_length: int) -> None:
    """From its config.json alone. RoBERTa can't use two of its positions."""
    kinds = config.get("architectures") or ["MaskedLM"]
    is_masked = any(each.endswith(("MaskedLM", "PreTraining")) for each in kinds)
    if not is_masked or config.get("is_encoder_decoder"):
        raise InputError(f"filler.name: {name} is no masked language model, as BERT is")
    if max_length > (most := config.get("max_position_embeddings", max_length + 2) - 2):
        raise InputError(f"filler.max_length is {max_length}, but {name} can read only {most}")


class Encoder:
    def __init__(self, info: EncoderInfo, device: str = "cpu") -> None:
        self._length, self._device = info.max_length, device
        self._tokenizer = load_tokenizer(info.name, info.revision)
        needed = (getattr(self._tokenizer, f"{each}_token_id") for each in ("mask", "cls", "sep"))
        if None in needed:
            raise InputError(f"{info.name}: its tokenizer lacks BERT's mask, first or last token")
        self._network = _load_network(info).to(device)
        self._lock = threading.Lock()  # A call's hook would reach another thread's call too.
        numbers = {
            index: value
            for piece, index in self._tokenizer.get_vocab().items()
            if (value := _value(piece)) is not None
        }
        self._numbers = np.array(sorted(numbers), int)
        self._values = np.array([numbers[index] for index in self._numbers], float)

    def read(self, doubts: Sequence[Doubt]) -> list[Floats]:
        """For each blank of one batch, a row of ENCODERS_EVIDENCE for each candidate."""
        excerpts = [
            excerpt(self._tokenizer, each.article, each.places, each.shares, self._length)
            for each in doubts
        ]
        guesses = self._guess([each.ids for each in excerpts], [each.blank for each in excerpts])
        return [
            np.array([self._evidence(own.space + answer, guess) for answer in doubt.answers])
            for doubt, own, guess in zip(doubts, excerpts, guesses, strict=True)
        ]

    def _guess(self, rows: list[list[int]], blanks: list[int]) -> Floats:
        """The chance of each word piece in each row's blank."""
        import torch

        def keep_the_blanks(module: Any, inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[range(len(rows)), blanks][:, None]

        width, padding = max(map(len, rows)), self._tokenizer.pad_token_id
        ids = [row + [padding] * (width - len(row)) for row in rows]
        seen = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
        inputs = [torch.tensor(each, device=self._device) for each in (ids, seen)]
        # The vocabulary's layer at every position would add almost half to the time.
        body = self._network.base_model
        with self._lock, torch.no_grad(), body.register_forward_hook(keep_the_blanks):
            logits = self._network(input_ids=inputs[0], attention_mask=inputs[1]).logits
        return logits[:, 0].cpu().double().softmax(-1).numpy()

    def _evidence(self, answer: str, guess: Floats) -> list[float]:
        ids = pieces(self._tokenizer, answer)
        spelled = [(each, _value(self._tokenizer.convert_ids_to_tokens(each))) for each in ids]
        # Some tokenizers make a piece of the space before a number.
        first, value = next((each for each in spelled if each[1] is not None), (ids[0], 0))
        assert value is not None
        is_year = 1500 < value < 2100
        spread = _NEARBY_YEARS if is_year else max(_NEARBY_SHARE * value, 0.5)
        of_numbers = guess[self._numbers]
        chances = [
            guess[first],
            of_numbers[self._values == value].sum(),
            of_numbers @ np.exp(-0.5 * ((self._values - value) / spread) ** 2),
        ]
        shares = np.array(chances) / (of_numbers.sum() or 1)
        return [*np.log(shares + _LEAST_SHARE), len(ids) > 1]


def _value(piece: str) -> int | None:
    word = piece.lstrip("\u0120\u2581").lower()  # The marks of a word's start.
    return int(word) if _DIGITS.fullmatch(word) else CARDINALS.get(word)


def _load_network(info: EncoderInfo) -> Any:
    import torch
    from transformers import AutoModelForMaskedLM

    with without_warnings():  # Of BERT's other head, which isn't used.
        network = load_weights(AutoModelForMaskedLM, info.name, info.revision)
    if info.random_seed is not None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(info.random_seed)
            network = AutoModelForMaskedLM.from_config(network.config)
    return network.float().eval()
