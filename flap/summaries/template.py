"""The template baseline of Wiseman, Shieber and Rush (2017): the result, then the top scorers."""

from flap.games.game import Game
from flap.games.wording import amount, shooting_line, stat, with_record

_SCORERS = 6


def template_summary(game: Game) -> str:
    """The original's last sentence is left out, since the table doesn't hold the next game."""
    winner, loser = game.teams
    points, conceded = winner.stats["TEAM-PTS"], loser.stats["TEAM-PTS"]
    verb = "defeated" if points > conceded else "tied"
    result = f"The {with_record(winner)} {verb} the {with_record(loser)} {points}-{conceded}."
    played = [player for team in game.teams for player in game.roster(team) if player.played]
    lines = [
        f"{player.name} scored {amount(player, 'PTS')} {shooting_line(player)}".rstrip()
        + (f" and had {amount(player, 'REB')}." if "PLAYER-REB" in player.stats else ".")
        for player in sorted(played, key=lambda player: -stat(player, "PTS"))[:_SCORERS]
    ]
    return " ".join([result, *lines])
