"""Where numbers are right for another player, team or shot, the word for that is the mistake."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from flap.facts.check.number_doubts import ANOTHER_OWNER
from flap.facts.check.number_verdicts import SHOT, as_shot, count, judged, moved
from flap.facts.check.sentence import Sentence
from flap.facts.extract.actors import Actor
from flap.facts.measures import opponent, team_named
from flap.facts.names import name_key, same_first_name, surname
from flap.facts.verdicts import Claim, doubted
from flap.games.game import Game, Player

# A name is the mistake if another row makes two more numbers true, and at least this many in all.
_FEWEST_THAT_FIT = {"PLAYER": 3, "TEAM": 2}
_RECORD = ("TEAM-WINS", "TEAM-LOSSES")
_IN_BRACKETS = re.compile(r"\s*\([\d\s-]+\)")
_OPENS_A_CLAUSE = re.compile(r"(?:^| [,;]| and| while| but) (?:the )?$")
_PLACES = {"FG": "field", "FG3": "three-point line", "FT": "free-throw line"}
_FROM_A_PLACE = re.compile(
    r" from the (field|floor|(?:three[ -]+point|free[ -]+throw) line)\b", re.IGNORECASE
)


def misnamed(sentence: Sentence, actor: Actor | None, claims: Sequence[Claim]) -> list[Claim]:
    """The name's claim and the numbers' as another's, if his row fits them far better."""
    game, entity = sentence.game, claims[0].entity
    wrong = [claim for claim in claims if claim.verdict == "contradicted"]
    if not actor or not entity or all(claim.attribute in _RECORD for claim in wrong):
        return []
    if any(claim.entity != actor.parties[0].entity or "+" in claim.attribute for claim in claims):
        return []
    team = team_named(game, entity)
    level = "TEAM" if team else "PLAYER"
    rows = [opponent(game, team)] if team else _likely_players(game, wrong)
    for row in rows:
        theirs = [moved(game, claim, row.name) for claim in claims]
        fitting, left = count(theirs, "supported"), count(theirs, "contradicted")
        if fitting >= _FEWEST_THAT_FIT[level] and len(wrong) - left >= 2 + 3 * left:
            span = actor.start, actor.start + 1
            name = sentence.claim(span, row.name, f"{level}-NAME", entity, row.name)
            return [*_unless_a_bystander(sentence, name, actor.start), *theirs]
    return []


def _unless_a_bystander(sentence: Sentence, name: Claim, place: int) -> list[Claim]:
    """In "Ames was second to Crane with 20 points", the numbers' owner is named already."""
    named = {at: each.entity for at, each in sentence.outline.names.items() if at != place}
    opens_a_clause = _OPENS_A_CLAUSE.search(sentence.line, 0, place)
    if not opens_a_clause and any(at < place and each == name.entity for at, each in named.items()):
        return []
    has_company = not opens_a_clause and any(at < place and at > place - 25 for at in named)
    return [doubted(name, ANOTHER_OWNER if has_company and "led by" not in sentence.line else "")]


def _likely_players(game: Game, wrong: Sequence[Claim]) -> list[Player]:
    """Those who have two of the numbers. Judging every row would take several times as long."""
    return [
        player
        for player in game.players
        if sum(player.stats.get(claim.attribute) == claim.value for claim in wrong) >= 2
    ]


def with_records_moved(sentence: Sentence, claims: list[Claim]) -> list[Claim]:
    """The record in brackets after a wrong name belongs to the team that is meant."""
    for name in [claim for claim in claims if claim.attribute == "TEAM-NAME"]:
        if record := _IN_BRACKETS.match(sentence.text, name.end):
            claims = [
                moved(sentence.game, claim, name.entity)
                if name.end < claim.start < record.end() and claim.attribute in _RECORD
                else claim
                for claim in claims
            ]
    return claims


def wrong_first_name(sentence: Sentence, claims: Sequence[Claim]) -> list[Claim]:
    """A stranger who has a player's surname, and all of his numbers, is that player."""
    game, line = sentence.game, [claim for claim in claims if claim.entity is None]
    if len(line) < _FEWEST_THAT_FIT["PLAYER"]:
        return []
    for place, name in sentence.outline.names.items():
        written = sentence.written(place, place + 1)
        if name.entity or name.kind != "player" or " " not in written:
            continue
        for player in (each for each in game.players if _is_a_namesake(written, each.name)):
            theirs = [judged(game, replace(claim, entity=player.name)) for claim in line]
            if count(theirs, "supported") == len(line):
                span, others = (place, place + 1), [claim for claim in claims if claim.entity]
                wrong = sentence.claim(span, player.name, "PLAYER-NAME", written, player.name)
                return [*_unless_a_bystander(sentence, wrong, place), *theirs, *others]
    return []


def _is_a_namesake(written: str, name: str) -> bool:
    """The same surname, after neither his own first name nor a nickname's title."""
    first, own = (name_key(each.split()[0]) for each in (written, name))
    is_his = first in ("king", "big", "sir") or same_first_name(first, own)
    return surname(written) == surname(name) and not is_his


def wrong_shot(sentence: Sentence, claims: list[Claim]) -> list[Claim]:
    """Where makes and attempts are both wrong and both another shot's, as in "6-of-6 from"."""
    for made, tried in pairwise(claim for claim in claims if claim.verdict == "contradicted"):
        shot, words = SHOT.search(made.attribute), _FROM_A_PLACE.match(sentence.text, tried.end)
        if not (shot and words and tried.value and tried.attribute == f"{made.attribute[:-1]}A"):
            continue
        for other, place in _PLACES.items():
            pair = [as_shot(sentence.game, claim, other) for claim in (made, tried)]
            if count(pair, "supported") == 2:
                attribute, stated = f"{made.attribute.partition('-')[0]}-SHOT", _PLACES[shot[1]]
                wrong = Claim(*words.span(1), made.entity, attribute, stated, "contradicted", place)
                return [wrong, *pair, *(each for each in claims if each not in (made, tried))]
    return claims
