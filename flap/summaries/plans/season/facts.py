"""What a plan can say of a game's season, and the writer's prompt for it."""

from collections.abc import Iterator, Mapping, Sequence

from flap.games.game import Game
from flap.games.surroundings import Fixture
from flap.summaries.plans.facts import Fact, Facts, Part, Plan, facts_of
from flap.summaries.plans.prompts import as_written
from flap.summaries.plans.references import (
    FOE_CITIES,
    FOES,
    NEXT_DAYS,
    PLAYERS,
    TEAMS,
    players_of,
)
from flap.summaries.seasons import surroundings_of

NEXT_GAME = "next game"
STREAKS = ("wins in a row", "losses in a row")
"""The winner's, and the loser's."""
RECENT_GAMES = 5
AVERAGED = {"PTS": "points", "REB": "rebounds", "AST": "assists"}
_AVERAGES = {f"average {name}": column for column, name in AVERAGED.items()}
_LABELS_BY_KIND = ({NEXT_GAME}, set(STREAKS), set(_AVERAGES))

_WEEK = 7  # A weekday names no later game than this.
_LEAST_STREAK, _LEAST_AVERAGE = 3, 5


def all_facts(game: Game) -> dict[Fact, int | None]:
    return facts_of(game) | dict(_season_facts(game))


def is_of_the_season(part: Part) -> bool:
    return any(fact.label in kind for fact in part for kind in _LABELS_BY_KIND)


def can_be_one_sentence(part: Part) -> bool:
    labels, entities = {fact.label for fact in part}, {fact.entity for fact in part}
    return any(labels <= kind for kind in _LABELS_BY_KIND) and (
        labels == {NEXT_GAME} or len(entities) == 1
    )


def next_fixture(game: Game, team: str) -> Fixture | None:
    around = surroundings_of(game)
    fixture = next(iter(around.teams[team].fixtures), None) if around else None
    if not around or not fixture or fixture.home is None:
        return None
    return fixture if (fixture.day - around.day).days <= _WEEK else None


def with_season_parts(game: Game, plan: Plan, players: int) -> Plan:
    """A streak follows the result, a leader's averages his line, and the next games close."""
    true, parts = dict(_season_facts(game)), list(plan)
    for team in game.teams[:players]:
        leader = next(iter(game.roster(team)), None)
        own = [
            n for n, part in enumerate(parts) if leader and players_of(game, part) == [leader.name]
        ]
        averages = [Fact(leader.name, label) for label in _AVERAGES] if leader else []
        told = [fact for fact in averages if (true.get(fact) or 0) >= _LEAST_AVERAGE]
        if own and averages[0] in told:
            parts.insert(own[-1] + 1, [told[0], *sorted(told[1:], key=lambda f: true[f] or 0)[-1:]])
    streaks = [f for f, n in true.items() if f.label in STREAKS and (n or 0) >= _LEAST_STREAK]
    parts[1:1] = [[fact] for fact in streaks]
    coming = [fact for fact in true if fact.label == NEXT_GAME]
    fixture = next_fixture(game, game.teams[0].name)
    if fixture and fixture.opponent == game.teams[1].name:  # They meet again: one game to tell.
        coming = coming[:1]
    return parts + [coming] * bool(coming)


def season_prompt(game: Game, true: Facts, part: Part) -> str:
    if part[0].label == NEXT_GAME:
        return next_games_prompt(game, [fact.entity for fact in part])
    if part[0].label in STREAKS:
        return streak_prompt(STREAKS.index(part[0].label), true[part[0]] or 0)
    figures = {_AVERAGES[fact.label]: true[fact] or 0 for fact in part}
    return averages_prompt(figures, RECENT_GAMES)


def next_games_prompt(game: Game, teams: Sequence[str]) -> str:
    words = ["next"]
    for team in teams:
        side, fixture = [each.name for each in game.teams].index(team), next_fixture(game, team)
        verb = "host" if fixture and fixture.home else "visit"
        words += ["|", TEAMS[side], verb, FOE_CITIES[side], FOES[side], "on", NEXT_DAYS[side]]
    return " ".join(words)


def streak_prompt(side: int, length: int) -> str:
    return f"form | {TEAMS[side]} {('won', 'lost')[side]} {as_written(length)} in a row"


def averages_prompt(figures: Mapping[str, float | str], games: int) -> str:
    listed = " ".join(
        f"{as_written(value)} {AVERAGED[column]}" for column, value in figures.items()
    )
    return f"form | {PLAYERS[0]} averages {listed} over last {as_written(games)}"


def _season_facts(game: Game) -> Iterator[tuple[Fact, int | None]]:
    if not (around := surroundings_of(game)):
        return
    for team, label in zip(game.teams, STREAKS, strict=True):
        season = around.teams[team.name]
        if season.streak and season.streak.length > 1 and not season.games[-1].playoff:
            yield Fact(team.name, label), season.streak.length
        if next_fixture(game, team.name):
            yield Fact(team.name, NEXT_GAME), None
    for player in (each for each in game.players if each.played):
        recent = around.players[player.name].last(RECENT_GAMES) or ()
        for label, column in _AVERAGES.items():
            values = [each.stats.get(f"PLAYER-{column}") for each in recent]
            if values and None not in values:
                yield Fact(player.name, label), round(sum(filter(None, values)) / RECENT_GAMES)
