"""Small pieces of English that the recaps and the template baseline share."""

from collections.abc import Sequence

from flap.games.game import Player, Team

_NOUNS = {"PTS": "point", "REB": "rebound", "AST": "assist", "STL": "steal", "BLK": "block"}


def stat(player: Player, column: str) -> int:
    return player.stats[f"PLAYER-{column}"]


def amount(player: Player, column: str) -> str:
    """`7 rebounds`, or `1 rebound`."""
    value = stat(player, column)
    return f"{value} {_NOUNS[column]}{'' if value == 1 else 's'}"


def shooting_line(player: Player) -> str:
    """`(8-15 FG, 2-5 3Pt, 3-4 FT)`, less the shots that the table lacks. Empty if it has none."""
    shots = [
        f"{stat(player, f'{shot}M')}-{stat(player, f'{shot}A')} {label}"
        for shot, label in (("FG", "FG"), ("FG3", "3Pt"), ("FT", "FT"))
        if {f"PLAYER-{shot}M", f"PLAYER-{shot}A"} <= player.stats.keys()
    ]
    return f"({', '.join(shots)})" if shots else ""


def with_record(team: Team) -> str:
    """`Alderport Herons (10-5)`, or the name alone if the record is unknown."""
    if not {"TEAM-WINS", "TEAM-LOSSES"} <= team.stats.keys():
        return team.full_name
    return f"{team.full_name} ({team.stats['TEAM-WINS']}-{team.stats['TEAM-LOSSES']})"


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
