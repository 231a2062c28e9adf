"""A summary while it is being written."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from flap.facts.tokens import detokenize, split_words
from flap.games.game import Game
from flap.summaries.plans.candidates.repeats import phrases
from flap.summaries.plans.facts import Facts, Part, Plan, arena_of
from flap.summaries.plans.prompts import prompt
from flap.summaries.plans.references import ARENA, PLAYERS, TEAMS, players_of, with_names
from flap.summaries.plans.season.facts import is_of_the_season, season_prompt


@dataclass
class Draft:
    game: Game
    true: Facts
    plan: Plan
    checked: bool
    text: str = ""
    seasonless: str = ""
    """The text without its sentences on other games, which change none of the others."""
    last: tuple[Part, Sequence[str]] = ((), ())
    named: set[str] = field(default_factory=set)
    used: Counter[tuple[str, ...]] = field(default_factory=Counter)
    left_out: list[int] = field(default_factory=list)

    def prompt(self, part: Part) -> str:
        if is_of_the_season(part):
            return season_prompt(self.game, self.true, part)
        return prompt(self.game, self.true, part, *self.last)

    def blind_prompt(self, part: Part) -> str:
        return replace(self, last=((), ())).prompt(part)

    def prose(self, part: Part, words: Sequence[str]) -> str:
        prose = detokenize(with_names(self.game, players_of(self.game, part), words, self.named))
        if ARENA in words and (arena := arena_of(self.game)) and "&" in arena:
            return prose.replace(detokenize(split_words(arena)), arena)  # Tokens part "AT&T".
        return prose

    def add(self, part: Part, words: Sequence[str]) -> None:
        prose, players = self.prose(part, words), players_of(self.game, part)
        self.text = f"{self.text} {prose}".strip()
        if is_of_the_season(part):
            if players != players_of(self.game, self.last[0]):
                self.last = (), self.last[1]  # "He" would now be someone else.
            return
        self.seasonless, self.last = f"{self.seasonless} {prose}".strip(), (part, words)
        self.used.update(phrases(words))
        bearers = zip(TEAMS + PLAYERS, [*(t.name for t in self.game.teams), *players], strict=False)
        self.named |= {entity for reference, entity in bearers if reference in words}
