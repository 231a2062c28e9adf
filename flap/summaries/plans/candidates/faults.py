"""The checker's say on a candidate: what its faults cost, beside the writer's likelihood."""

import math
import re
from collections.abc import Sequence

from flap.summaries.plans.candidates.drafts import Draft
from flap.summaries.plans.candidates.proofreading import has_slip
from flap.summaries.plans.facts import GAME, Fact, Part
from flap.summaries.plans.references import ARENA, DAY, OF_NEXT_GAMES, PLAYERS, SOMEONE, players_of
from flap.summaries.plans.season.facts import is_of_the_season
from flap.summaries.plans.season.sentences import season_sentences
from flap.summaries.plans.sentences import read_ending

NEWS = ("won", "overtime", "triple-double", "comeback", "team")
COST_OF_MISSED_NEWS = 12.0

_COST_OF_A_MISSED_FACT = 4.0
_ARENA, _AT_THE_ARENA = Fact(GAME, "arena"), re.compile(rf" at (?:the )?{ARENA}")
_SETTING = {DAY: Fact(GAME, "day"), ARENA: _ARENA}
_IMPLIED_BY = {"led team": "game high", "bench": "led bench", "starter": "led starters"}


def cost_of_faults(draft: Draft, part: Part, words: Sequence[str]) -> float:
    """Infinite if the sentence says anything that the table doesn't back, or has a slip."""
    players = players_of(draft.game, part)
    is_he = players and PLAYERS[0] not in words
    if is_he and players != players_of(draft.game, draft.last[0]):
        return math.inf
    # A reference to nobody would be left out of the text, and leave a hole.
    unknown = {fact for fact in _SETTING.values() if fact not in draft.true}
    if any(w in (SOMEONE, *PLAYERS[len(players) :]) or _SETTING.get(w) in unknown for w in words):
        return math.inf
    if is_of_the_season(part):
        return 0 if _tells_just(draft, part, words) else math.inf
    if any(word in OF_NEXT_GAMES for word in words) or has_slip(
        draft.game, draft.true, part, words
    ):
        return math.inf
    # The arena comes from the table, and the checker can't read the longest names.
    rest = _AT_THE_ARENA.sub("", " ".join(words)).split() if _ARENA in part else words
    text = f"{draft.seasonless} {draft.prose(part, rest)}".strip()
    said = read_ending(draft.game, draft.true, text, len(draft.seasonless))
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
        COST_OF_MISSED_NEWS if fact.label in NEWS else _COST_OF_A_MISSED_FACT for fact in missed
    )


def _tells_just(draft: Draft, part: Part, words: Sequence[str]) -> bool:
    """Whether a sentence on other games reads back as the prompt that asked for it."""
    text = f"{draft.text} {draft.prose(part, words)}".strip()
    found = season_sentences(draft.game, text, len(draft.text))
    read = [(entity, example.prompt) for entity, example in found]
    return words.count(".") == 1 and read == [(part[0].entity, draft.prompt(part))]
