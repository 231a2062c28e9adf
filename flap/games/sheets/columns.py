"""The names that people give a box score's columns."""

import re
import unicodedata
from functools import lru_cache

from flap.games.totals import QUARTERS

# A name is matched in lower case, with % as pct, and without spaces or punctuation.
_SHOT_NAMES = {
    "FG": ("fg", "fieldgoal", "fieldgoals"),
    "FG3": (
        *("fg3", "3p", "3pt", "3fg", "3ptfg", "threes", "3pointers", "3point"),
        *("threepoint", "threepointers", "threepointfieldgoal", "threepointfieldgoals"),
    ),
    "FT": ("ft", "freethrow", "freethrows"),
}
_SHOT_ENDINGS = {
    # A column of shots made may hold the attempts too, as 8-15.
    "M": ("{}", "{}m", "{}made", "made{}", "{}ma", "{0}m{0}a", "{0}{0}a"),
    "A": ("{}a", "{}att", "{}attempts", "{}attempted", "attempted{}"),
    "_PCT": ("{}pct", "{}percent", "{}percentage"),
}
_STATS = {
    "MIN": "min mins mp minutes numminutes minutesplayed",
    "PTS": "pts points pointsscored",
    "OREB": "oreb orb or off offreb offensiverebounds reboundsoffensive",
    "DREB": "dreb drb dr def defreb defensiverebounds reboundsdefensive",
    "REB": "reb rebs trb treb tot totreb rebounds totalrebounds reboundstotal",
    "AST": "ast asts as assists",
    "TO": "to tov tos turnovers",
    "STL": "stl stls st steals",
    "BLK": "blk blks bs blocks blockedshots",
    "PF": "pf fouls personalfouls foulspersonal",
    **{
        shot + kind: " ".join(ending.format(name) for name in names for ending in endings)
        for shot, names in _SHOT_NAMES.items()
        for kind, endings in _SHOT_ENDINGS.items()
    },
}
_OF_A_TEAM = {
    **{
        f"TEAM-{column}": " ".join(f"team{name}" for name in names.split())
        for column, names in _STATS.items()
        if column not in ("MIN", "PF")
    },
    **{
        f"TEAM-{column}": f"q{n} {n}q qtr{n} quarter{n} ptsq{n} ptsqtr{n} teamq{n} teamptsqtr{n}"
        for n, column in enumerate(QUARTERS, 1)
    },
    "TEAM-WINS": "wins teamwins",
    "TEAM-LOSSES": "losses teamlosses",
}
_OF_A_TEAM["TEAM-PTS"] += " teamscore"
_LABELS = {
    "PLAYER": "player players playername playerfullname fullname athlete athletedisplayname"
    " starters reserves bench",
    "NAME": "name",
    "FIRST_NAME": "firstname",
    "LAST_NAME": "lastname familyname surname",
    "TEAM": "team tm club teamdisplayname",
    "TEAM_NAME": "teamname teamnickname playerteamname",
    "TEAM_CITY": "teamcity city teamlocation playerteamcity",
    "TEAM_ALIAS": "teamabbreviation teamabbr teamabbrev teamtricode teamcode teamalias",
    "RECORD": "record teamrecord",
    "OPPONENT": "opp opponent opponentteam opponentabbreviation opponentteamname",
    "HOME": "home ishome athome homegame ha homeaway homeoraway homeroad homevisitor side",
    "AWAY": "away isaway visitor road",
    "HOME_TEAM": "hometeam homename hometeamname",
    "AWAY_TEAM": "awayteam awayname awayteamname visitorteam visitingteam roadteam visname",
    "VENUE": "venue location site",
    "ARENA": "arena stadium teamarena",
    "MATCHUP": "matchup",
    "GAME_ID": "gameid gameno gamenumber gamecode matchid",
    "GAME": "game match",
    "DATE": "date gamedate gamedateest",
    "DAY": "day",
    "STARTER": "starter started start starting isstarter gs role",
    "START_POSITION": "startposition startingposition",
    "POSITION": "pos position athletepositionabbreviation",
    "SUMMARY": "summary summaries recap text",
}
_COLUMN_OF = {
    name: column
    for column, names in (_STATS | _OF_A_TEAM | _LABELS).items()
    for name in names.split()
}

STATS = tuple(_STATS)
TEAM_STATS = tuple(_OF_A_TEAM)


@lru_cache(maxsize=2**12)
def column_of(name: str) -> str | None:
    """What a header's cell stands for, or None for a column that we don't read."""
    word = plain(name.replace("%", "pct")) if len(name) < 100 else ""
    return _COLUMN_OF.get(word) or _STAT_OF_PLAYER.get(word)


def plain(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def game_id(cell: str) -> str:
    """A spreadsheet drops the zeros of 0022400061, perhaps in one of two files."""
    return re.sub(r"^0+(?=\d)|(?<=\d)\.0$", "", cell.strip())


_STAT_OF_PLAYER = {f"player{plain(column)}": column for column in STATS}
