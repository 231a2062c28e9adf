"""From plans to summaries, a part at a time. The games of a batch advance together."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from flap.facts.tokens import detokenize, split_words
from flap.games.game import Game
from flap.summaries.job import DecodeSettings
from flap.summaries.plans.arranging import with_teams_named
from flap.summaries.plans.facts import GAME, Fact, Facts, Part, Plan, arena_of, facts_of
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
_WIDER = 3
_COST_OF_A_THIRD_USE = 11.0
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
    worn: tuple[str, ...]
    """Its phrases that the text has used twice already."""
    misses: bool = False
    """Whether it leaves out a fact of its part, or adds one."""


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
        prose = detokenize(sentence)
        if ARENA in words and (arena := arena_of(self.game)) and "&" in arena:
            prose = prose.replace(detokenize(split_words(arena)), arena)  # Tokens part "AT&T".
        return f"{self.text} {prose}".strip()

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
    for number in range(max((len(plan) for _, plan in batch), default=0)):
        drafts = [draft for own in games for draft in own if number < len(draft.plan)]
        for draft, (part, choice) in zip(
            drafts, _next(search, settings, drafts, number), strict=True
        ):
            if choice:
                draft.add(part, choice.words)
            else:
                draft.left_out.append(number)
    return [Written(own[0].text, own[-1].text, own[0].left_out) for own in games]


def _next(
    search: Searcher, settings: DecodeSettings, drafts: Sequence[_Draft], number: int
) -> list[tuple[Part, _Choice | None]]:
    """Each draft's next part, and its sentence. Only one with a fault is searched again."""
    # The plan may have been edited, or a part left out, so a change of team is found here.
    parts = [with_teams_named(d.game, [d.last[0], d.plan[number]])[1] for d in drafts]
    choices: list[_Choice | None] = [None] * len(drafts)
    worn: list[set[str]] = [set() for _ in drafts]

    def attempt(beams: int, rows: Sequence[int]) -> None:
        asked: dict[tuple[str, ...], dict[int, str]] = {}
        for row in rows:
            draft = drafts[row]
            text = prompt(draft.game, draft.true, parts[row], *draft.last)
            asked.setdefault(tuple(sorted(worn[row])), {})[row] = text
        for banned, prompts in asked.items():
            distinct = list(dict.fromkeys(prompts.values()))  # A game's two drafts mostly agree.
            found = dict(zip(distinct, search(distinct, beams, banned), strict=True))
            for row, text in prompts.items():
                new = _choose(drafts[row], parts[row], found[text], settings)
                worn[row].update(new.worn if new else ())
                choices[row] = max(filter(None, [choices[row], new]), default=None)

    attempt(settings.beams, range(len(drafts)))
    attempt(settings.beams, [row for row, each in enumerate(choices) if each and each.worn])
    faulty = [row for row, each in enumerate(choices) if not each or each.worn or each.misses]
    attempt(_WIDER * settings.beams, faulty)
    # It is better to tell a line plainly than not at all.
    lost = [row for row, each in enumerate(choices) if not each]
    for row in lost:
        parts[row] = _plainer(drafts[row], parts[row])
    attempt(2 * settings.beams, lost)
    return list(zip(parts, choices, strict=True))


def _plainer(draft: _Draft, part: Part) -> Part:
    """Without its asides, and with the winner first, as most training sentences have it."""
    plain = [fact for fact in part if draft.true[fact] is not None or fact.label in _NEWS]
    return sorted(plain or part, key=lambda fact: fact.entity != draft.game.teams[0].name)


def _choose(
    draft: _Draft, part: Part, candidates: Sequence[Candidate], settings: DecodeSettings
) -> _Choice | None:
    best = None
    for choice in sorted((_by_wording(draft, each, settings) for each in candidates), reverse=True):
        if best and best.score >= choice.score:
            break  # The checker only ever lowers a score.
        cost = _cost_of_faults(draft, part, choice.words) if draft.checked else 0
        if cost < math.inf and (not best or choice.score - cost > best.score):
            best = choice._replace(score=choice.score - cost, misses=cost > 0)
    return best


def _by_wording(draft: _Draft, candidate: Candidate, settings: DecodeSettings) -> _Choice:
    uses = {phrase: draft.used[phrase] for phrase in phrases(candidate.words)}
    worn = sorted(" ".join(each) for each in uses if uses[each] > 1 and settings.phrase_penalty)
    score = candidate.likelihood + settings.plan.word_bonus * len(candidate.words)
    score -= settings.phrase_penalty * sum(uses.values()) + _COST_OF_A_THIRD_USE * len(worn)
    return _Choice(score, candidate.words, tuple(worn))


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
