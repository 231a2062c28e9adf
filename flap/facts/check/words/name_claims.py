"""Judges names that don't belong where they stand. `name_cues.py` has the places."""

import re
from collections.abc import Iterator

from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import Judge
from flap.facts.measures import has_whole_roster, opponent, player_named, team_named, team_of
from flap.facts.names import surname
from flap.facts.verdicts import SOMEONE_ELSE, Claim

_TURN = re.compile(
    r" (?:meanwhile|other (?:side|end|hand)|loss|losing|defeat|win|victory"
    r"|hosts|visitors|home|road) "
)


def _teammate(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    names = sentence.outline.names
    player = player_named(sentence.game, names[hit.start].entity)
    if not player or any(n.kind == "team" for n in names.values()) or _TURN.search(sentence.line):
        return
    stated = sentence.passage
    if hit.cue.value == "previous":
        stated = stated or _latest_team(sentence)
    truth = team_of(sentence.game, player).name
    if stated and truth != stated:
        yield sentence.claim(hit.span, player.name, "PLAYER-TEAM", stated, truth)


def _latest_team(sentence: Sentence) -> str | None:
    """That of the player whom the text has just dealt with, unless it has named a team since."""
    game, latest = sentence.game, next(reversed(sentence.named_before), None)
    player = player_named(game, sentence.cast.player.entity)
    return team_of(game, player).name if player and player.name == latest else None


def _twice(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    game, names = sentence.game, sentence.outline.names
    entity = names[hit.start].entity
    if entity is None:
        return
    if "player" in hit.groups:
        place = hit.groups["player"][0]
        # Two players may share a surname, which then stands for the one last named.
        word = sentence.written(*hit.span)
        if names[place].entity == entity and sum(word in p.name for p in game.players) <= 1:
            later = max(place, hit.start)
            yield sentence.claim((later, later + 1), entity, "PLAYER-NAME", entity, SOMEONE_ELSE)
        return
    subject, team = sentence.subject_before(hit.start), team_named(game, entity)
    is_itself = subject and subject.start in names and names[subject.start].entity == entity
    if team and is_itself and not sentence.is_elsewhere(*hit.span):
        other = opponent(game, team).name
        yield sentence.claim(hit.span, other, "TEAM-NAME", entity, other)


def _blend(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """One player's first name with another's surname."""
    game, words = sentence.game, sentence.written(*hit.span).split()
    if sentence.outline.names[hit.start].entity or len(words) != 2:
        return
    has_first = any(player.name.split()[0] == words[0] for player in game.players)
    has_last = any(surname(player.name) == words[1] for player in game.players)
    is_whole = all(has_whole_roster(game, team) for team in (game.home, game.visitor))
    if has_first and has_last and is_whole and not sentence.is_elsewhere(*hit.span):
        yield sentence.claim(hit.span, None, "PLAYER-NAME", " ".join(words), SOMEONE_ELSE)


def _opponent_of(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A player's name where the other team's belongs."""
    team = sentence.team_at(hit.start)
    if team and sentence.is_opening and sentence.outline.names[hit.start].entity:
        other = opponent(sentence.game, team).name
        yield sentence.claim(hit.span, other, "TEAM-NAME", sentence.written(*hit.span), other)


JUDGES: dict[str, Judge] = {
    "teammate": _teammate,
    "twice": _twice,
    "blend": _blend,
    "opponent_of": _opponent_of,
}
