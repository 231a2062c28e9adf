"""The recap of a simulated game. Every number in it is a cell of the box score.

As in real recaps, what gets a mention follows from the table but not strictly, which leaves a
content selector something to learn.
"""

import re
from random import Random

from flap.games.dates import WEEKDAYS
from flap.games.game import Game, Player, Team
from flap.games.wording import amount, listed, shooting_line, stat, with_record

_TOKEN = re.compile(r"\w+|\S")
_ENOUGH_TOKENS = 100
_NOTABLE_FROM = {"REB": 7, "AST": 5, "STL": 3, "BLK": 3}
_CLOSE_MARGIN = 4
_WIDE_MARGIN = 18


def write_recap(game: Game, rng: Random) -> str:
    winner, loser = game.teams
    winners, losers = game.roster(winner), game.roster(loser)
    opening = [_result(game, rng), _team_note(winner, loser, rng)]
    passages = {
        winner.home: [_winning_scorer(winners[0], winner, rng), _support(winners[1], rng)],
        loser.home: [_losing_scorer(losers[0], loser, rng)],
    }
    others = sorted(
        (player for player in (*winners[2:], *losers[1:]) if player.played),
        key=lambda player: -_impact(player) * rng.uniform(0.85, 1.15),
    )

    def recap() -> str:
        return " ".join([*opening, *passages[winner.home], *passages[loser.home]])

    for player in others:
        if len(_TOKEN.findall(recap())) >= _ENOUGH_TOKENS:
            break
        passages[player.home].append(_support(player, rng))
    return recap()


def _impact(player: Player) -> float:
    return stat(player, "PTS") + 0.5 * (stat(player, "REB") + stat(player, "AST"))


def _result(game: Game, rng: Random) -> str:
    assert game.day
    winner, loser = game.teams
    points, conceded = winner.stats["TEAM-PTS"], loser.stats["TEAM-PTS"]
    verbs = ["defeated", "beat"]
    if points - conceded <= _CLOSE_MARGIN:
        verbs = ["edged", "held off"]
    elif points - conceded >= _WIDE_MARGIN:
        verbs = ["routed", "blew out"]
    place = rng.choice(["", " at home" if winner.home else " on the road"])
    return (
        f"The {with_record(winner)} {rng.choice(verbs)} the {with_record(loser)} "
        f"{points}-{conceded}{place} on {WEEKDAYS[game.day.weekday()]}."
    )


def _team_note(winner: Team, loser: Team, rng: Random) -> str:
    """One reason for the win. The wider the winner's edge in it, the likelier it is given."""

    def both(column: str) -> tuple[int, int]:
        return winner.stats[f"TEAM-{column}"], loser.stats[f"TEAM-{column}"]

    shot, allowed = both("FG_PCT")
    rebounds, their_rebounds = both("REB")
    turnovers, their_turnovers = both("TOV")
    threes = winner.stats["TEAM-FG3_PCT"]
    edges = {
        f"shot {shot} percent from the field and {threes} percent from three-point range": max(
            1, threes - 35
        ),
        f"shot {shot} percent from the field, while the {loser.name} shot {allowed} percent "
        "from the field": shot - allowed,
        f"out-rebounded the {loser.name} {rebounds}-{their_rebounds}": rebounds - their_rebounds,
        f"committed {turnovers} turnovers, while the {loser.name} committed {their_turnovers} "
        "turnovers": (their_turnovers - turnovers) * (turnovers > 1),
    }
    [note] = rng.choices(list(edges), [max(0, edge) ** 2 for edge in edges.values()])
    return f"The {winner.name} {note}."


def _winning_scorer(player: Player, team: Team, rng: Random) -> str:
    line = _line(player, rng, shooting_chance=0.6)
    verb = rng.choice([f"led the {team.name}", f"paced the {team.name}", "led the way"])
    return f"{player.name} {verb} with {line}."


def _losing_scorer(player: Player, team: Team, rng: Random) -> str:
    line = _line(player, rng, shooting_chance=0.4)
    return rng.choice(
        [
            f"{player.name} led the {team.name} with {line}.",
            f"For the {team.name}, {player.name} finished with {line}.",
            f"In the loss, {player.name} paced the {team.name} with {line}.",
        ]
    )


def _support(player: Player, rng: Random) -> str:
    line = _line(player, rng, shooting_chance=0)
    verb = rng.choice(["added", "had", "contributed", "finished with", "chipped in"])
    return f"{player.name} {verb} {line}{'' if player.position else ' off the bench'}."


def _line(player: Player, rng: Random, shooting_chance: float) -> str:
    """A player's points, and whatever else stood out."""
    points = amount(player, "PTS")
    if rng.random() < shooting_chance:
        made, attempts = stat(player, "FGM"), stat(player, "FGA")
        points += rng.choice([f" on {made}-of-{attempts} shooting", f" {shooting_line(player)}"])
    notable = [
        amount(player, column)
        for column, least in _NOTABLE_FROM.items()
        if stat(player, column) >= least * rng.uniform(0.7, 1.15)
    ]
    return listed([points, *notable])
