"""Greedy search within the phrasebook. The model is asked only where there is a choice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from flap.config.settings import Search
from flap.models.seq2seq.drafts import Draft
from flap.models.seq2seq.stepping import Stepper
from flap.summaries.cells.phrasebook import Guide, Tokens

PHRASE = 4
"""The tokens of a phrase, whose every repeat costs `phrase_penalty`."""
_MOST_AT_A_STEP = 8
"""Attention pads each row to the one that has the most new tokens."""


@dataclass(frozen=True)
class Rules:
    search: Search
    end: int
    alike: Mapping[int, int]
    """From each player's token to one that stands for them all."""
    phrase_penalty: float
    plan_penalty: float


@dataclass
class _Text:
    guide: Guide
    rules: Rules
    unread: list[int]
    """What the model has yet to be given."""
    worded: list[int]
    """As the model has it, but with all players alike."""
    tokens: Tokens = ()
    ends: list[int] = field(default_factory=list)
    phrases: Counter[Tokens] = field(default_factory=Counter)
    costs: dict[int, float] = field(default_factory=dict)
    """Of the next token. Empty once the text has ended."""

    def go_to_a_choice(self) -> None:
        while len(self.tokens) < self.rules.search.max_length:
            self.costs = self.guide.costs(self.tokens)
            if len(self.costs) > 1:  # The end is never the only one.
                return
            self._add(*self.costs)
        self.costs = {}

    def choose(self, logits: NDArray[np.float32]) -> None:
        rules, start = self.rules, self.worded[1 - PHRASE :]

        def score(token: int) -> float:
            repeats = self.phrases.get((*start, token), 0)
            cost = rules.plan_penalty * self.costs[token] + rules.phrase_penalty * repeats
            return logits.item(token) - cost

        best = max(self.costs, key=score)
        if best == rules.end and len(self.tokens) < rules.search.min_length:
            self.ends.append(len(self.tokens))
            best = max(self.costs.keys() - {best}, key=score)
        self.costs = {}
        if best != rules.end:
            self._add(best)
            self.go_to_a_choice()

    def _add(self, token: int) -> None:
        self.tokens += (token,)
        self.unread.append(token)
        self.worded.append(self.rules.alike.get(token, token))
        self.phrases[tuple(self.worded[-PHRASE:])] += 1


def guided_drafts(model: Stepper, start: int, guides: Sequence[Guide], rules: Rules) -> list[Draft]:
    rows = texts = [_Text(guide, rules, [start], [start]) for guide in guides]
    for text in texts:
        text.go_to_a_choice()
    while going := [number for number, text in enumerate(rows) if text.costs]:
        if len(going) < 0.75 * len(rows):  # Dropping a row copies what the model holds of all.
            model.keep(going)
            rows = [rows[number] for number in going]
        given = [text.unread[:_MOST_AT_A_STEP] if text.costs else [] for text in rows]
        logits = model.read(given).float().cpu().numpy()
        for text, own in zip([text for text in rows if text.costs], logits, strict=True):
            del text.unread[:_MOST_AT_A_STEP]
            if not text.unread:
                text.choose(own)
    return [Draft(list(text.tokens), text.ends) for text in texts]
