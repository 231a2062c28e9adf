"""The numbers of a box score that follow from its others."""

from collections.abc import Mapping, Sequence

from flap.games.game import EXTRA_TEAM_ATTRIBUTES, PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES

SHOTS = ("FG", "FG3", "FT")
QUARTERS = tuple(f"PTS_QTR{number}" for number in range(1, 5))

_SUMMED = (
    *("PTS", "REB", "OREB", "DREB", "AST", "TO", "STL", "BLK"),
    *(f"{shot}{kind}" for shot in SHOTS for kind in "MA"),
)
_HALVES = {"PTS_HALF-FIRST": QUARTERS[:2], "PTS_HALF-SECOND": QUARTERS[2:]}

Line = Mapping[str, int]
"""Numbers by the players' column names, such as `PTS` and `TO`."""


def player_stats(line: Line) -> dict[str, int]:
    stats = {f"PLAYER-{column}": value for column, value in completed(line).items()}
    return {attribute: stats[attribute] for attribute in PLAYER_ATTRIBUTES if attribute in stats}


def team_stats(given: Line, players: Sequence[Line]) -> dict[str, int]:
    """A line score. What isn't given is summed over those who played."""
    played = [completed(line) for line in players if line]
    sums = {
        column: sum(line[column] for line in played)
        for column in _SUMMED
        if played and all(column in line for line in played)
    }
    line = completed(sums | completed(given))
    for half, quarters in _HALVES.items():
        if all(quarter in line for quarter in quarters):
            line[half] = sum(line[quarter] for quarter in quarters)
    stats = {f"TEAM-{'TOV' if column == 'TO' else column}": line[column] for column in line}
    return {key: stats[key] for key in (*TEAM_ATTRIBUTES, *EXTRA_TEAM_ATTRIBUTES) if key in stats}


def completed(given: Line) -> dict[str, int]:
    line = dict(given)
    for kind in "MA":
        if f"FG2{kind}" in line and f"FG3{kind}" in line:
            line.setdefault(f"FG{kind}", line[f"FG2{kind}"] + line[f"FG3{kind}"])
    if "OREB" in line and "DREB" in line:
        line.setdefault("REB", line["OREB"] + line["DREB"])
    for known, other in (("OREB", "DREB"), ("DREB", "OREB")):
        if known in line and line.get("REB", -1) >= line[known]:
            line.setdefault(other, line["REB"] - line[known])
    for shot in SHOTS:
        if f"{shot}M" in line and f"{shot}A" in line:
            line.setdefault(f"{shot}_PCT", percentage(line[f"{shot}M"], line[f"{shot}A"]))
    if all(f"{shot}M" in line for shot in SHOTS):
        line.setdefault("PTS", 2 * line["FGM"] + line["FG3M"] + line["FTM"])
    return line


def percentage(made: int, attempts: int) -> int:
    """As in RotoWire, a half rounds up, and no attempts give 0."""
    return (200 * made + attempts) // (2 * attempts) if attempts else 0
