"""The names that people give a box score's columns."""

import re
import unicodedata
from collections.abc import Sequence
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
_OF_ONE_WORTH = (
    *("fg{n}", "{n}fg", "{n}p", "{n}pt", "{n}pts", "{n}ptfg", "{n}point", "{n}points", "t{n}"),
    *("{n}pointers", "{word}point", "{word}pointers", "{word}pointfieldgoals"),
)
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

# The names of FIBA, the Euroleague and other languages, without accents. They are read only where
# the table has no other column of that meaning.
_EUROPEAN = {
    "PLAYER": "jugador jugadora nombre joueur joueuse spieler spielerin giocatore giocatrice"
    " jogador",
    "TEAM": "equipo equipe mannschaft verein squadra clubname",
    "DATE": "fecha datum",
    "LEAGUE": "league leagueid leaguename",
    "STARTER": "startfive startingfive titular titulaire",
    "MIN": "minutos minuten minuti sminutes",
    "PTS": "puntos ptos punkte pkt punti pontos spoints",
    "OREB": "ro rebof rebo offreboundsds sreboundsoffensive",
    "DREB": "rd rebdef rebd defrebounds drebounds sreboundsdefensive",
    "REB": "rt rebt rebtot rebotes rebonds rimbalzi ressaltos sreboundstotal",
    "AST": "assistances assist ass asistencias asis passesdecisives assistencias sassists",
    "TO": "turnover perdidas ballesperdues ballverluste palleperse sturnovers",
    "STL": "steal robos recuperaciones interceptions ballgewinne pallerecuperate ssteals",
    "BLK": "blocksfavour blocksfavor blocksinfavour blocksinfavor blocksfor blocksfv blkfv fv block"
    " tapones contres stoppate sblocks",
    "PF": "foulscommited foulscommitted foulscm cm faltas faltaspersonales fautes falli"
    " sfoulspersonal",
    "FGM": "fieldgoalsmadetotal sfieldgoalsmade",
    "FGA": "fieldgoalsattemptedtotal sfieldgoalsattempted",
    **{
        f"FG{n}{kind}": " ".join(
            [f"fieldgoals{verb}{n}", f"s{word}pointers{verb}"]
            + [
                ending.format(name.format(n=n, word=word))
                for name in _OF_ONE_WORTH
                for ending in _SHOT_ENDINGS[kind]
            ]
        )
        for n, word in ((2, "two"), (3, "three"))
        for kind, verb in (("M", "made"), ("A", "attempted"))
    },
    "FTM": "tl t1 lf 1p 1pm sfreethrowsmade",
    "FTA": "1pa sfreethrowsattempted",
}
_EUROPEAN_COLUMN_OF = {name: key for key, names in _EUROPEAN.items() for name in names.split()}
_SAME_AS = {"NAME": "PLAYER", "LAST_NAME": "PLAYER", "DAY": "DATE", "TEAM_NAME": "TEAM"}

TWOS = ("FG2M", "FG2A")
"""Two-pointers, which Europe counts in place of all field goals."""
STATS = (*_STATS, *TWOS)
TEAM_STATS = tuple(_OF_A_TEAM)


@lru_cache(maxsize=2**12)
def column_of(name: str) -> str | None:
    """What a header's cell stands for, or None for a column that we don't read."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name[:100]))
    return _usual_column(name) or _EUROPEAN_COLUMN_OF.get(_word(unaccented))


def columns_of(names: Sequence[str]) -> list[str | None]:
    """What each cell of a header stands for, given the others."""
    usual, every = list(map(_usual_column, names)), list(map(column_of, names))
    meanings = [_SAME_AS.get(column or "", column) for column in every]
    needless = () if "FG3M" in every and "FGM" not in every else TWOS
    return [
        own or (column if meanings.count(column) == 1 and column not in needless else None)
        for own, column in zip(usual, every, strict=True)
    ]


def _usual_column(name: str) -> str | None:
    return _COLUMN_OF.get(_word(name)) or _STAT_OF_PLAYER.get(_word(name))


def _word(name: str) -> str:
    return plain(name.replace("%", "pct")) if len(name) < 100 else ""


@lru_cache(maxsize=2**12)
def plain(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def game_id(cell: str) -> str:
    """A spreadsheet drops the zeros of 0022400061, perhaps in one of two files."""
    return re.sub(r"^0+(?=\d)|(?<=\d)\.0$", "", cell.strip())


_STAT_OF_PLAYER = {f"player{plain(column)}": column for column in _STATS}
