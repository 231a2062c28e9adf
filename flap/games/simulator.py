"""A seeded league, played possession by possession so that every box score adds up."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import accumulate, count, islice
from random import Random

from flap.errors import InputError
from flap.games.game import PLAYER_ATTRIBUTES, Game, Player, Team
from flap.games.league import STARTERS, Athlete, Club, invent_clubs
from flap.games.recaps import write_recap

MAX_GAMES = 100_000

_FIRST_SEASON = 2021
_DAYS_A_SEASON = 160
_GAMES_A_DAY = 4
_TEAM_MINUTES = 240
_USUAL_MINUTES = (33, 33, 30, 34, 33, 24, 20, 16, 11, 7, 4, 3)
_MOST_MINUTES = 46
_MOST_FOULS = 6
_SHOTS = ("FG", "FG3", "FT")


@dataclass
class _Side:
    """One club during one game."""

    club: Club
    lines: dict[str, Counter[str]]
    """The box score so far, for each player who takes the floor."""
    athletes: list[Athlete]
    weights: dict[str, list[float]]
    """For each kind of play, the athletes' cumulative chances of making it."""
    quarters: list[int] = field(default_factory=list)

    def pick(self, rng: Random, play: str) -> Athlete:
        return rng.choices(self.athletes, cum_weights=self.weights[play])[0]

    def credit(self, athlete: Athlete, column: str, amount: int = 1) -> None:
        self.lines[athlete.name][column] += amount

    def total(self, column: str) -> int:
        return sum(line[column] for line in self.lines.values())


def simulate(counts: Mapping[str, int], seed: int) -> dict[str, list[Game]]:
    """Play an invented league's games, each with a summary.

    Args:
        counts: How many games each split gets, such as `{"train": 100, "test": 10}`.
        seed: The same seed gives the same games.

    Returns:
        The games of each split, dealt in the order played, so that none is in two.
    """
    for split, size in counts.items():
        if not 0 <= size <= MAX_GAMES:
            raise InputError(f"{split}: can simulate 0 to {MAX_GAMES:,} games, not {size:,}")
    games = _seasons(Random(seed))
    return {split: list(islice(games, size)) for split, size in counts.items()}


def _seasons(rng: Random) -> Iterator[Game]:
    clubs = invent_clubs(rng)
    for year in count(_FIRST_SEASON):
        standings: dict[str, Counter[str]] = {club.name: Counter() for club in clubs}
        for days_in in range(_DAYS_A_SEASON):
            day = date(year, 11, 1) + timedelta(days_in)
            playing = rng.sample(clubs, 2 * _GAMES_A_DAY)
            for home, visitor in zip(playing[::2], playing[1::2], strict=True):
                game = _box_score(*_play(rng, home, visitor), standings, day)
                yield replace(game, summary=write_recap(game, rng))


def _play(rng: Random, home_club: Club, visiting_club: Club) -> tuple[_Side, _Side]:
    # RotoWire has no field for overtime, so a tied game is played again.
    while True:
        home, visitor = _take_the_floor(rng, home_club), _take_the_floor(rng, visiting_club)
        for _quarter in range(4):
            for _ in range(rng.randint(22, 26)):
                _possession(rng, home, visitor)
                _possession(rng, visitor, home)
            for side in (home, visitor):
                side.quarters.append(side.total("PTS") - sum(side.quarters))
        if home.total("PTS") != visitor.total("PTS"):
            return home, visitor


def _take_the_floor(rng: Random, club: Club) -> _Side:
    athletes = list(club.athletes[: rng.randint(9, len(club.athletes))])
    minutes = [max(1, usual + rng.randint(-5, 5)) for usual in _USUAL_MINUTES[: len(athletes)]]
    while shortfall := _TEAM_MINUTES - sum(minutes):
        row = rng.randrange(len(minutes))
        minutes[row] = min(_MOST_MINUTES, max(1, minutes[row] + (1 if shortfall > 0 else -1)))
    played = list(zip(athletes, minutes, strict=True))
    rates = {
        "shot": [time * athlete.scoring * rng.uniform(0.7, 1.3) for athlete, time in played],
        "rebound": [time * athlete.rebounding for athlete, time in played],
        "pass": [time * athlete.passing for athlete, time in played],
        "any": [float(time) for time in minutes],
    }
    return _Side(
        club=club,
        lines={athlete.name: Counter(MIN=time) for athlete, time in played},
        athletes=athletes,
        weights={play: list(accumulate(chances)) for play, chances in rates.items()},
    )


def _possession(rng: Random, attack: _Side, defence: _Side) -> None:
    while True:
        athlete = attack.pick(rng, "shot")
        outcome = rng.random()
        if outcome < 0.12:
            attack.credit(athlete, "TO")
            if rng.random() < 0.55:
                defence.credit(defence.pick(rng, "any"), "STL")
            return
        if outcome < 0.22:
            _foul(rng, defence)
            made = sum(rng.random() < 0.76 * athlete.accuracy for _ in range(2))
            attack.lines[athlete.name].update(FTA=2, FTM=made, PTS=made)
            return
        if outcome < 0.3:
            _foul(rng, defence)
        if _shoot(rng, athlete, attack, defence):
            return
        if rng.random() > 0.24:
            defence.credit(defence.pick(rng, "rebound"), "DREB")
            return
        attack.credit(attack.pick(rng, "rebound"), "OREB")


def _foul(rng: Random, defence: _Side) -> None:
    athlete = defence.pick(rng, "any")
    if defence.lines[athlete.name]["PF"] < _MOST_FOULS:
        defence.credit(athlete, "PF")


def _shoot(rng: Random, shooter: Athlete, attack: _Side, defence: _Side) -> bool:
    """Take a shot from the field, and say whether it went in."""
    three = int(rng.random() < shooter.three_point_share)
    made = rng.random() < (0.36 if three else 0.5) * shooter.accuracy
    line = attack.lines[shooter.name]
    line.update(FGA=1, FG3A=three)
    if made:
        line.update(FGM=1, FG3M=three, PTS=2 + three)
        passer = attack.pick(rng, "pass")
        if passer is not shooter and rng.random() < 0.66:
            attack.credit(passer, "AST")
    elif not three and rng.random() < 0.15:
        defence.credit(defence.pick(rng, "rebound"), "BLK")
    return made


def _box_score(
    home: _Side, visitor: _Side, standings: Mapping[str, Counter[str]], day: date
) -> Game:
    """The finished game, entered in the standings: RotoWire's records include the game itself."""
    loser, winner = sorted((home, visitor), key=lambda side: side.total("PTS"))
    standings[winner.club.name]["WINS"] += 1
    standings[loser.club.name]["LOSSES"] += 1
    return Game(
        home=_team(home, standings[home.club.name], at_home=True),
        visitor=_team(visitor, standings[visitor.club.name], at_home=False),
        players=(*_players(visitor, at_home=False), *_players(home, at_home=True)),
        day=day,
    )


def _team(side: _Side, standing: Counter[str], at_home: bool) -> Team:
    totals = _completed(sum(side.lines.values(), Counter()))
    stats = {
        "PTS": totals["PTS"],
        **{f"PTS_QTR{number}": points for number, points in enumerate(side.quarters, 1)},
        **{column: totals[column] for column in ("FG_PCT", "FG3_PCT", "FT_PCT", "REB", "AST")},
        "TOV": totals["TO"],
        "WINS": standing["WINS"],
        "LOSSES": standing["LOSSES"],
    }
    line_score = {f"TEAM-{column}": value for column, value in stats.items()}
    return Team(side.club.name, side.club.city, at_home, line_score)


def _players(side: _Side, at_home: bool) -> Iterator[Player]:
    for depth, athlete in enumerate(side.club.athletes):
        stats = {}
        if athlete.name in side.lines:
            line = _completed(side.lines[athlete.name])
            stats = {name: line[name.removeprefix("PLAYER-")] for name in PLAYER_ATTRIBUTES}
        yield Player(athlete.name, at_home, athlete.position if depth < STARTERS else None, stats)


def _completed(line: Counter[str]) -> Counter[str]:
    """A line with the columns that follow from the others. No attempts count as 0 percent."""
    completed = line.copy()
    completed["REB"] = line["OREB"] + line["DREB"]
    for shot in _SHOTS:
        if attempts := line[f"{shot}A"]:
            completed[f"{shot}_PCT"] = round(100 * line[f"{shot}M"] / attempts)
    return completed
