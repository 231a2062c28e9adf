"""A player who has numbers in the text, and no row in the table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from flap.facts.check.number_verdicts import count, judged
from flap.facts.check.sentence import Sentence
from flap.facts.check.wording import (
    ends_plainly,
    may_be_another_game,
    starts_plainly,
    stat_line,
)
from flap.facts.extract.actors import NOBODY, Actor
from flap.facts.extract.readings import Reading
from flap.facts.measures import has_whole_roster
from flap.facts.names import name_key, name_parts, surname
from flap.facts.verdicts import SOMEONE_ELSE, Claim, doubted, noted

_FOR_A_TEAM = re.compile(r" (?:for|led|paced|lead|pace) (?:the )?<team> |<team> (?:\w+ )?<player> ")
_A_TITLE = re.compile(r" (?:the|coach) (?:\w+ )?$")
_NO_ROW = "No player of this name is in the table."
_NICKNAME = "If it is a nickname, give it as an alias."


def stranger_claims(sentence: Sentence, claims: Sequence[Claim]) -> Iterator[Claim]:
    """A table whose points add up has everyone who scored, so any other name is wrong."""
    game, names = sentence.game, sentence.outline.names
    for actor in sentence.cast.actors:
        if actor.parties != (NOBODY,) or not actor.is_subject or actor.start not in names:
            continue
        line = _his_line(sentence, actor)
        starts = {n.span(sentence.starts, sentence.ends)[0] for r in line for _, n in r.values}
        numbers = [claim for claim in claims if claim.start in starts and claim.entity is None]
        if not any(claim.value for claim in numbers):
            continue
        span = actor.start, actor.start + 1
        written = sentence.written(*span)
        fitting = [
            player.name
            for player in game.players
            if count([judged(game, replace(n, entity=player.name)) for n in numbers], "supported")
            == len(numbers)
        ]
        has_a_team = bool(_FOR_A_TEAM.search(sentence.line))
        if _may_be_in_the_table(sentence, written, fitting, len(numbers), has_a_team):
            continue
        claim = noted(sentence.claim(span, None, "PLAYER-NAME", written, SOMEONE_ELSE), _NO_ROW)
        yield doubted(claim, "" if has_a_team and " " in written and not fitting else _NICKNAME)


def _his_line(sentence: Sentence, actor: Actor) -> list[Reading]:
    """The totals of this game that plainly follow a name."""
    first = next((each for each in sentence.readings if each.start > actor.start), None)
    if first is None or first.kind != "plain" or sentence.subject_before(first.start) != actor:
        return []
    line = stat_line(sentence, first)
    start, end = first.start, line[-1].end
    is_plain = starts_plainly(sentence.line, start) and ends_plainly(sentence.line, end)
    is_elsewhere = sentence.is_elsewhere(start, end) or may_be_another_game(sentence, start)
    is_a_title = _A_TITLE.search(sentence.line, 0, actor.start)
    return line if is_plain and not is_elsewhere and not is_a_title else []


def _may_be_in_the_table(
    sentence: Sentence, written: str, fitting: Sequence[str], numbers: int, has_a_team: bool
) -> bool:
    """As a nickname, as a name that two share, or in rows that the table lacks."""
    game, words = sentence.game, set(map(name_key, written.split()))
    if not all(has_whole_roster(game, team) for team in game.teams):
        return True
    if any(name_key(surname(player.name)) in words for player in game.players):
        return True
    if len(words) == 1:
        return bool(fitting) or not has_a_team
    shares_a_name = any(name_key(part) in words for name in fitting for part in name_parts(name))
    return shares_a_name or (bool(fitting) and numbers > 1)
