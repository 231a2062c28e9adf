"""From plans to summaries, a part at a time. The games of a batch advance together."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from flap.config.summaries import DecodeSettings
from flap.facts.tokens import detokenize
from flap.games.game import Game
from flap.summaries.plans.arranging import with_teams_named
from flap.summaries.plans.facts import GAME, Fact, Facts, Part, Plan, facts_of
from flap.summaries.plans.prompts import prompt
from flap.summaries.plans.proofreading import has_slip
from flap.summaries.plans.references import (
    ARENA,
    DAY,
    PLAYERS,
    SOMEONE,
    TEAMS,
    players_of,
    with_names,
)
from flap.summaries.plans.repeats import phrases
from flap.summaries.plans.search import Candidate, Searcher, load_searcher
from flap.summaries.plans.sentences import read_ending

Request = tuple[Game, Plan]

# A part whose best candidate has a fault is searched again, with this many times the beams.
_WIDER = 4
_COST_OF_A_THIRD_USE = 8.0
_COST_OF_A_MISSED_FACT = 4.0
_COST_OF_MISSED_NEWS = 12.0
_NEWS = ("won", "overtime", "triple-double", "team")
_ARENA, _AT_THE_ARENA = Fact(GAME, "arena"), re.compile(rf" at (?:the )?{ARENA}")
_SETTING = {DAY: Fact(GAME, "day"), ARENA: _ARENA}
_IMPLIED_BY = {"led team": "game high", "bench": "led bench", "starter": "led starters"}


class Written(NamedTuple):
    text: str
    unchecked: str
    """What the writer gives when the checker has no say."""
    left_out: list[int]
    """The parts, from 0, for which the checker accepted no candidate."""


class _Choice(NamedTuple):
    score: float
    words: list[str]
    has_fault: bool


@dataclass
class _Draft:
    game: Game
    true: Facts
    plan: Plan
    checked: bool
    text: str = ""
    last: tuple[Part, Sequence[str]] = ((), ())
    named: set[str] = field(default_factory=set)
    used: Counter[tuple[str, ...]] = field(default_factory=Counter)
    left_out: list[int] = field(default_factory=list)

    def with_sentence(self, part: Part, words: Sequence[str]) -> str:
        sentence = with_names(self.game, players_of(self.game, part), words, self.named)
        return f"{self.text} {detokenize(sentence)}".strip()

    def add(self, part: Part, words: Sequence[str]) -> None:
        self.text, self.last = self.with_sentence(part, words), (part, words)
        self.used.update(phrases(words))
        entities = [*(team.name for team in self.game.teams), *players_of(self.game, part)]
        bearers = zip(TEAMS + PLAYERS, entities, strict=False)
        self.named |= {entity for reference, entity in bearers if reference in words}


def load_writer(
    folder: Path, settings: DecodeSettings, device: str, threads: int, both: bool = False
) -> Callable[[Sequence[Request]], list[Written]]:
    """A function that writes one batch. Only with `both` does `unchecked` differ from `text`."""
    search = load_searcher(folder, settings, device, threads)
    return lambda batch: write(search, settings, batch, both)


def write(
    search: Searcher, settings: DecodeSettings, batch: Sequence[Request], both: bool = False
) -> list[Written]:
    modes = dict.fromkeys([settings.plan.check, *[False] * both])
    games = [
        [_Draft(game, facts_of(game), plan, checked) for checked in modes] for game, plan in batch
    ]
    found: dict[tuple[str, int], list[Candidate]] = {}
    for number in range(max((len(plan) for _, plan in batch), default=0)):
        drafts = [draft for own in games for draft in own if number < len(draft.plan)]
        prompts = [prompt(d.game, d.true, _part(d, number), *d.last) for d in drafts]
        choices: list[_Choice | None] = [None] * len(drafts)
        for beams in settings.beams, _WIDER * settings.beams:
            rows = [row for row, choice in enumerate(choices) if not choice or choice.has_fault]
            # A game's two drafts mostly have the same prompt.
            new = list(dict.fromkeys(prompts[r] for r in rows if (prompts[r], beams) not in found))
            found |= zip([(each, beams) for each in new], search(new, beams), strict=True)
            for row in rows:
                wider = _choose(drafts[row], number, found[prompts[row], beams], settings)
                choices[row] = max(filter(None, [choices[row], wider]), default=None)
        for draft, choice in zip(drafts, choices, strict=True):
            if choice:
                draft.add(draft.plan[number], choice.words)
            else:
                draft.left_out.append(number)
    return [Written(own[0].text, own[-1].text, own[0].left_out) for own in games]


def _part(draft: _Draft, number: int) -> Part:
    """If the part before was left out, this one takes over the naming of the team."""
    if number - 1 not in draft.left_out:
        return draft.plan[number]
    return with_teams_named(draft.game, [draft.last[0], draft.plan[number]])[1]


def _choose(
    draft: _Draft, number: int, candidates: Sequence[Candidate], settings: DecodeSettings
) -> _Choice | None:
    part, best = _part(draft, number), None
    for choice in sorted((_by_wording(draft, each, settings) for each in candidates), reverse=True):
        if best and best.score >= choice.score:
            break  # The checker only ever lowers a score.
        cost = _cost_of_faults(draft, part, choice.words) if draft.checked else 0
        if cost < math.inf and (not best or choice.score - cost > best.score):
            best = _Choice(choice.score - cost, choice.words, choice.has_fault or cost > 0)
    return best


def _by_wording(draft: _Draft, candidate: Candidate, settings: DecodeSettings) -> _Choice:
    uses = [draft.used[phrase] for phrase in phrases(candidate.words)]
    is_worn = bool(settings.phrase_penalty) and max(uses, default=0) > 1
    score = candidate.likelihood + settings.plan.word_bonus * len(candidate.words)
    score -= settings.phrase_penalty * sum(uses) + _COST_OF_A_THIRD_USE * is_worn
    return _Choice(score, candidate.words, is_worn)


def _cost_of_faults(draft: _Draft, part: Part, words: Sequence[str]) -> float:
    """Infinite if the sentence says anything that the table doesn't back, or has a slip."""
    players = players_of(draft.game, part)
    is_he = players and PLAYERS[0] not in words
    if is_he and players != players_of(draft.game, draft.last[0]):
        return math.inf
    # A reference to nobody would be left out of the text, and leave a hole.
    unknown = {fact for fact in _SETTING.values() if fact not in draft.true}
    if any(w in (SOMEONE, *PLAYERS[len(players) :]) or _SETTING.get(w) in unknown for w in words):
        return math.inf
    if has_slip(draft.game, draft.true, part, words):
        return math.inf
    # The arena comes from the table, and the checker can't read the longest names.
    rest = _AT_THE_ARENA.sub("", " ".join(words)).split() if _ARENA in part else words
    said = read_ending(draft.game, draft.true, draft.with_sentence(part, rest), len(draft.text))
    if len(said) != 1 or said[0].words is None:
        return math.inf
    stated = {*said[0].facts, *[_ARENA] * (ARENA in words)}
    unplanned = stated.difference(part)
    if any(fact.label in ("big game", "cold shooting") for fact in unplanned):
        return math.inf
    missed = [
        fact
        for fact in part
        if fact not in stated and fact._replace(label=_IMPLIED_BY.get(fact.label, "")) not in stated
    ]
    extra = sum(draft.true[fact] is not None for fact in unplanned)
    return _COST_OF_A_MISSED_FACT * extra + sum(
        _COST_OF_MISSED_NEWS if fact.label in _NEWS else _COST_OF_A_MISSED_FACT for fact in missed
    )
