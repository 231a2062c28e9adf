"""Names as references. The writer never sees a name, so it can't misspell one."""

from collections import Counter
from collections.abc import Collection, Sequence

from flap.facts.names import surname
from flap.facts.tokens import split_words
from flap.games.dates import WEEKDAYS
from flap.games.game import Game
from flap.summaries.plans.facts import GAME, Part, arena_of, city_of
from flap.summaries.seasons import surroundings_of

TEAMS, CITIES = ("<W>", "<L>"), ("<W:city>", "<L:city>")
PLAYERS = ("<P1>", "<P2>", "<P3>")
"""A part's players, in its order."""
SOMEONE, DAY, ARENA = "<P>", "<day>", "<arena>"
FOES, FOE_CITIES, NEXT_DAYS = ((f"<W:{k}>", f"<L:{k}>") for k in ("foe", "foe-city", "day"))
"""Of each team's next game."""
OF_NEXT_GAMES = (*FOES, *FOE_CITIES, *NEXT_DAYS)
REFERENCES = (*TEAMS, *CITIES, *PLAYERS, SOMEONE, DAY, ARENA, *OF_NEXT_GAMES)


def players_of(game: Game, part: Part) -> list[str]:
    others = {GAME, game.home.name, game.visitor.name}
    return list(dict.fromkeys(fact.entity for fact in part if fact.entity not in others))


def with_names(
    game: Game, players: Sequence[str], words: Sequence[str], named: Collection[str]
) -> list[str]:
    """Those who are already `named` get their short name. A reference to nobody is left out."""
    names = _names(game, players, named)
    written: list[str] = []
    for word in words:
        if word in ("'", "'s") and written:
            is_plural = any(written[-1].endswith(team.name) for team in game.teams)
            word = "'" if is_plural and written[-1].endswith("s") else "'s"
        name = names.get(word, "" if word in REFERENCES else word)
        if name.startswith("the ") and written and written[-1].lower() == "the":
            name = name.removeprefix("the ")
        written += [name] * bool(name)
    text = " ".join(written)
    return split_words(text[:1].upper() + text[1:])


def _names(game: Game, players: Sequence[str], named: Collection[str]) -> dict[str, str]:
    names = {ARENA: arena_of(game) or "", DAY: WEEKDAYS[game.day.weekday()] if game.day else ""}
    for team, reference, city in zip(game.teams, TEAMS, CITIES, strict=True):
        names[reference] = team.name if team.name in named else team.full_name
        names[city] = city_of(game, team) or f"the {team.name}"
    around = surroundings_of(game)
    for side, team in enumerate(game.teams):
        for fixture in around.teams[team.name].fixtures[:1] if around else ():
            names[FOES[side]], names[FOE_CITIES[side]] = fixture.opponent, fixture.opponent_city
            names[NEXT_DAYS[side]] = WEEKDAYS[fixture.day.weekday()]
    # A surname must not be another player's, or a word of another name, as "Paul" can be.
    everyone = [*(each.name for each in game.players), *(each.full_name for each in game.teams)]
    bearers = Counter(word for name in everyone for word in set(name.split()))
    for player, reference in zip(players, PLAYERS, strict=False):
        is_clear = all(bearers[word] == 1 for word in surname(player).split())
        names[reference] = surname(player) if player in named and is_clear else player
    return {reference: name.replace("_", " ") for reference, name in names.items()}
