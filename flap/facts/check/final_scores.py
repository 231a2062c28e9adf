"""A second reading of a pair such as "47-38", where the table shows what else it counts."""

from flap.facts.extract.outline import Outline
from flap.facts.extract.pairs import is_a_result, statistics_named
from flap.facts.extract.readings import Reading, readings
from flap.facts.extract.rules import LOWEST_FINAL_SCORE, Kind
from flap.facts.measures import PARTS, UNITS, both_sides, with_part
from flap.games.game import Game

_PERIODS = [part for part in PARTS if part not in UNITS]


def checked_readings(game: Game, outline: Outline) -> list[Reading]:
    """The statements' readings, but a pair that is true of something else is read as that."""
    return [
        _reread(game, outline.line, each) if each.kind in ("sides", "record") else each
        for each in readings(outline)
    ]


def _reread(game: Game, line: str, pair: Reading) -> Reading:
    stated = tuple(number.value or 0 for _, number in pair.values)
    in_brackets = line.endswith("> ( ", 0, pair.start)
    records = [(team.stats.get("TEAM-WINS"), team.stats.get("TEAM-LOSSES")) for team in game.teams]
    if stated in records and (in_brackets or pair.kind == "record"):
        return _as(pair, ("WINS", "LOSSES"), "record")
    own = pair.values[0][0]
    if _fits(game, own, stated) or (pair.kind == "record" and not in_brackets):
        return pair
    named = statistics_named(line)
    if "REB" in named and (" offensive " in line or " defensive " in line):
        named |= {"OREB", "DREB"}
    for statistic in sorted({"PTS", *named}):
        if _fits(game, statistic, stated):
            return _as(pair, (statistic, statistic), "sides")
    if own != "PTS" and any(_fits(game, with_part("PTS", part), stated) for part in _PERIODS):
        return _as(pair, ("PTS", "PTS"), "sides")
    # Youth games end far below a professional score.
    lowest = min(team.stats["TEAM-PTS"] for team in game.teams)
    is_final = 0.8 * lowest <= min(stated) and lowest < LOWEST_FINAL_SCORE
    if pair.kind == "sides" and is_final and is_a_result(line, pair.start, pair.end):
        return _as(pair, ("PTS", "PTS"), "sides")
    return pair


def _fits(game: Game, statistic: str, stated: tuple[int, ...]) -> bool:
    sides = both_sides(game, game.home, f"TEAM-{statistic}")
    return sides is not None and sorted(side.value for side in sides) == sorted(stated)


def _as(pair: Reading, statistics: tuple[str, str], kind: Kind) -> Reading:
    numbers = [number for _, number in pair.values]
    return pair._replace(values=list(zip(statistics, numbers, strict=True)), kind=kind)
