"""Warns of what a table leaves to a guess, or seems to lack."""

import logging
from collections.abc import Sequence

from flap.games.game import Game
from flap.games.sheets import teams
from flap.games.totals import QUARTERS

ON_COURT = 5

log = logging.getLogger(__name__)


def warn_of_gaps(games: Sequence[Game], source: str, cities_given: bool) -> None:
    def is_short(game: Game) -> bool:
        rosters = ([p for p in game.roster(team) if p.played] for team in game.teams)
        return any(
            len(played) < ON_COURT
            and team.stats["TEAM-PTS"] == sum(player.stats["PLAYER-PTS"] for player in played)
            for team, played in zip(game.teams, rosters, strict=True)
        )

    def has_a_row_of_sums(game: Game) -> bool:
        lines = ([p.stats.get("PLAYER-PTS", 0) for p in game.roster(team)] for team in game.teams)
        return any(len(each) > ON_COURT and 0 < sum(each) == 2 * max(each) for each in lines)

    def is_under_its_quarters(game: Game) -> bool:
        return any(
            sum(team.stats.get(f"TEAM-{each}", 0) for each in QUARTERS) > team.stats["TEAM-PTS"]
            for team in game.teams
        )

    gaps = {
        "a player has the points of all the others. If the row is the team's, name it Totals.": sum(
            map(has_a_row_of_sums, games)
        ),
        "a team's quarters add up to more than its points. A player's row may be missing.": sum(
            map(is_under_its_quarters, games)
        ),
        "nothing says who was at home. To say it, add a column HOME with home or away.": sum(
            not game.home_known for game in games
        ),
        "a team's totals are those of under five players. If others played, add a row Totals.": sum(
            map(is_short, games)
        ),
        "a team's last word is taken for its name. If it isn't, add TEAM_CITY and TEAM_NAME.": (
            0 if cities_given else sum(any(map(teams.is_guessed, game.teams)) for game in games)
        ),
    }
    for problem, count in gaps.items():
        if count:
            log.warning("%s: in %d of %d games, %s", source, count, len(games), problem)
