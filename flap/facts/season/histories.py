"""A player's or a team's games, and the stretches of them that a text can mean."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from flap.facts.season.evidence import Row
from flap.games.surroundings import Surroundings


class History(NamedTuple):
    rows: Sequence[Row]
    """Oldest first."""
    unbroken: int
    is_whole: bool
    today: date
    playoffs_from: date | None

    @property
    def has_tonight(self) -> bool:
        return bool(self.rows) and self.rows[-1].day == self.today

    @property
    def known(self) -> Sequence[Row]:
        """The games since the last gap."""
        return self.rows[len(self.rows) - self.unbroken :]

    def before_tonight(self) -> "History":
        if not self.has_tonight:
            return self
        return self._replace(rows=self.rows[:-1], unbroken=max(self.unbroken - 1, 0))

    def last(self, count: int) -> Sequence[Row] | None:
        return self.rows[-count:] if 0 < count <= self.unbroken else None

    def seasons(self) -> list[Sequence[Row] | None]:
        """What "the season" can mean. In the play-offs it may leave them out, or be only them."""
        if not self.is_whole:
            return [None]
        if self.playoffs_from is None:
            return [self.rows]
        regular = sum(row.day < self.playoffs_from for row in self.rows)
        return [self.rows[:regular], self.rows[regular:], self.rows]

    def month(self, month: int) -> Sequence[Row] | None:
        rows = [row for row in self.known if row.day.month == month]
        return rows if rows and (self.is_whole or self.known[0].day.month != month) else None


def history_of(around: Surroundings, owner: str, allowed: bool = False) -> History:
    """With `allowed`, a team's rows hold its opponents' numbers."""
    results = (result for team in around.teams.values() for result in team.games)
    playoffs = None
    if any(team.games[-1].playoff for team in around.teams.values()):
        playoffs = min(result.day for result in results if result.playoff)
    if player := around.players.get(owner):
        rows = [Row(each.day, each.opponent, each.stats, "PLAYER-") for each in player.games]
        return History(rows, player.unbroken, player.is_whole, around.day, playoffs)
    team = around.teams[owner]
    rows = [
        Row(each.day, each.opponent.name, (each.opponent if allowed else each.team).stats, "TEAM-")
        for each in team.games
    ]
    return History(rows, team.unbroken, team.is_whole, around.day, playoffs)
