"""What the writer reads: the wording of the sentence before, then a part's facts.

<P> added points and rebounds | <P1> of <W> : led team 26 points seven assists
"""

from collections.abc import Iterator, Sequence

from flap.facts.numbers import is_number, spell
from flap.games.game import Game
from flap.summaries.plans.facts import GAME, PAIRS, Fact, Facts, Part, edge_of
from flap.summaries.plans.references import (
    ARENA,
    CITIES,
    DAY,
    PLAYERS,
    SOMEONE,
    TEAMS,
    players_of,
)

_CONTEXT_WORDS = 14
# Without numbers, these say nothing of how a sentence was worded.
_FILLER = frozenset(
    {",", ".", "-", "(", ")", "and", "a", "an", "FG", "3Pt", "FT", "points", "rebounds", "assists"}
)


def prompt(game: Game, true: Facts, part: Part, last_part: Part, last_words: Sequence[str]) -> str:
    """`last_words` are those of the sentence before, with its own references."""
    players = players_of(game, part)
    references = dict(zip(players, PLAYERS, strict=False))
    earlier = {
        reference: references.get(player, SOMEONE)
        for player, reference in zip(players_of(game, last_part), PLAYERS, strict=False)
    }
    context = [
        earlier.get(word, word)
        for word in last_words
        if word not in _FILLER and not is_number(word)
    ]
    sides = {team.home: reference for team, reference in zip(game.teams, TEAMS, strict=True)}
    references |= {team.name: sides[team.home] for team in game.teams}
    teams = {player.name: sides[player.home] for player in game.players}
    words = context[:_CONTEXT_WORDS]
    for entity in dict.fromkeys(fact.entity for fact in part):
        own = [fact for fact in part if fact.entity == entity]
        words += ["|", references[entity]] if entity != GAME else ["|"]
        words += ["of", teams[entity], ":"] if entity in players else []
        words += _worded(game, true, own, teams.get(entity, ""))
    return " ".join(words)


def as_written(value: float | str) -> str:
    return spell(value) if isinstance(value, int) and 0 <= value < 10 else str(value)


def _worded(game: Game, true: Facts, facts: Sequence[Fact], team: str) -> Iterator[str]:
    values = {fact.label: true[fact] for fact in facts}
    host = CITIES[game.teams.index(game.home)]
    spelled = {"day": f"on {DAY}", "arena": f"at {ARENA}", "city": f"in {host}"}
    spelled["team"] = f"for {team}"
    seconds = {second for first, second in PAIRS.items() if first in values}
    for fact in facts:
        label, value = fact.label, true[fact]
        if value is None:
            yield spelled.get(label, label)
        elif (other := values.get(PAIRS.get(label, ""))) is not None:
            yield f"{value} - {other} {'record' if label == 'wins' else label}"
        elif label not in seconds:
            yield f"{as_written(value)} {label}"
            if label != "points" and (edge := edge_of(game, true, fact)):
                yield "ahead" if edge > 0 else "behind"
