"""Whose number it is. Only the text and the rosters decide, never the table's values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from flap.facts.outline import Outline
from flap.facts.readings import Reading
from flap.games.game import Game


class Party(NamedTuple):
    """A player or a team. Without an entity: a stranger, an ambiguous name or a group."""

    is_team: bool
    entity: str | None


class _Actor(NamedTuple):
    start: int
    end: int
    parties: tuple[Party, ...]
    """Several for a list of players."""
    is_subject: bool


NOBODY = Party(False, None)
_NO_TEAM = Party(True, None)

_CLAUSE_START = (
    r"(?:^|,|;|\b(?:and|but|while|as|that|when|after|though|although|because|with|since|whereas|so"
    r"|however|meanwhile|where|yet|despite))"
)
_OPENS_CLAUSE = re.compile(rf"{_CLAUSE_START} (?:the (?:\w+ ){{0,2}})?$")
_REFERENCE = re.compile(
    r" (?:(?P<name><\w+>)|(?P<he>he|his)|(?P<they>they|their|the team|the \w+ team|the hosts|the visitors)"
    r"|(?P<former>the former)(?= \w+(?:ing|ed) )|(?P<latter>the latter)"
    r"|(?P<group>bench|reserves|starters|starting \S+|second unit|duo|trio|pair|tandem|backcourt"
    r"|frontcourt|the #|both teams|teams|no \S+ player|nobody|no #|# \S* ?players))(?= )"
)
# A player named after these words is not the one whose numbers follow.
_BYSTANDER = re.compile(
    r" (?:place of|absence of|without|against|over|to|behind|alongside|for|on|than|like|replac\w+"
    r"|join\w+|match\w+|outplay\w+|outduel\w+|guard(?:ing|ed)|coach|injured|opposite|complement\w*|support of)"
    r" (?:the |an? )?(?:injured |\w+ing )?$"
)
_SIDELINED = re.compile(
    r"(?:\( \w+ \) )?(?:out|sidelined|injured|resting|sitting) (?!scor|reb|play)"
)
_LIST_JOINT = re.compile(
    r"(?:\( [^()]* \) )?(?:,|, and|and) (?:(?:rookie|guard|forward|center|veteran) )?"
)
_EACH = re.compile(r" (?:each|apiece|a piece|both|all|pair of|matching|identical) ")
_TOGETHER = re.compile(r" (?:combin\w+|together|between them|collective\w*) ")
_OWNER_FOLLOWS = re.compile(r"(?: [^ #,<]+){0,5}? (?:from|by) (?:[^ #,<]+ ){0,3}(?=<player>)")
_ALLOWED = re.compile(
    r" (?:h[eo]ld\w*|limit\w+|allow\w*|forc\w+|ke(?:pt|eping)|let\w*|g[ai]v\w+ up|surrender\w+|caus\w+) "
)
_LOST = re.compile(
    r" (?:f[ae]ll\w*|los[et]|loses|losing|loss|dropp\w+|trail\w*|succumb\w+|deficit|(?:were|was|got|been|being)"
    r" (?:\w+ly )?(?:out ?\w+|defeated|beaten|blown|routed|\w+ed by)) "
)
_WON = re.compile(
    r" (?:defeat\w*|beat\w*|w[io]n\w*|victory|out ?(?:scor|rebound|last|assist)\w+|top\w+|edg\w+"
    r"|took down|down\w+|past|over|h[eo]ld\w* off|rout\w*|led|lead|advantage|blew|prevail\w+|dominat\w+) "
)


class Discourse:
    """Reads one text's sentences in order, remembering whom pronouns refer to."""

    def __init__(self, game: Game) -> None:
        home, visitor = Party(True, game.home.name), Party(True, game.visitor.name)
        self._opponent = {home: visitor, visitor: home}
        self._team_of = {player.name: home if player.home else visitor for player in game.players}
        self._player = NOBODY
        self._team = _NO_TEAM
        self._subject = NOBODY
        self._listed: tuple[Party, ...] = ()
        self._line = ""
        self._actors: list[_Actor] = []

    def read(self, outline: Outline) -> None:
        """Move on to the next sentence."""
        subjects = [actor for actor in self._actors if actor.is_subject]
        if subjects:
            self._remember(subjects)
        self._line = outline.line
        self._actors = []
        for match in _REFERENCE.finditer(outline.line):
            start, end = match.start() + 1, match.end() + 1
            if match.lastgroup == "name":
                if name := outline.names.get(start):
                    self._add_name(start, end, Party(name.kind != "player", name.entity))
            elif self._opens_clause(start) or match[0] == " he":
                self._actors.append(_Actor(start, end, self._refer(match.lastgroup), True))
            elif match.lastgroup == "group" and re.search(
                r"(?:<team>|'s?|their) $", self._line[:start]
            ):
                if (
                    self._actors
                    and self._actors[-1].is_subject
                    and self._actors[-1].parties[0].is_team
                ):
                    self._actors.append(_Actor(start, end, (NOBODY,), True))

    def owners(self, reading: Reading, others: Sequence[Reading]) -> tuple[Party, ...]:
        """Everyone of whom a reading is said. `others` are all the readings of its sentence."""
        line = self._line
        before = [actor for actor in self._actors if actor.start < reading.start]
        if reading.owner == "team":
            teams = [actor for actor in before if actor.parties[0].is_team]
            if line[reading.start - 2] != "(":
                teams = [actor for actor in teams if actor.is_subject] or teams
            return teams[-1].parties if teams else (self._team,)
        if before and re.fullmatch(
            r"(?:'s? |\( )(?:\w+ high )?", line[before[-1].end : reading.start]
        ):
            return before[-1].parties[-1:]
        if follows := _OWNER_FOLLOWS.match(line, reading.end):
            return next(a.parties for a in self._actors if a.end > follows.end())[:1]
        subjects = [actor for actor in before if actor.is_subject]
        if not subjects:
            return (self._unnamed_subject(reading),)
        actor = subjects[-1]
        if _TOGETHER.search(line, actor.end - 1, reading.end + 12):
            return (NOBODY,)
        if len(actor.parties) > 1:
            return self._share(actor, reading, others)
        party = actor.parties[0]
        if party.is_team and _ALLOWED.search(line, actor.end - 1, reading.start):
            return (self._opponent.get(party, _NO_TEAM),)
        return (party,)

    def sides(self, reading: Reading) -> tuple[Party, Party]:
        """The team that the text puts ahead in a score such as "99-90", then the other."""
        teams = [actor for actor in self._actors if actor.parties[0].is_team]
        before = [actor for actor in teams if actor.start < reading.start]
        subjects = [actor for actor in before if actor.is_subject] or before[:1]
        if subjects:
            start, team = subjects[-1].end - 1, subjects[-1].parties[0]
        else:
            start, team = 0, self._team_before(reading)
        if team not in self._opponent:
            return _NO_TEAM, _NO_TEAM
        won = [*_WON.finditer(self._line, start, reading.end + 25)]
        lost = [*_LOST.finditer(self._line, start, reading.end + 25)]
        behind = bool(lost) and (not won or lost[-1].end() >= won[-1].end())
        return (self._opponent[team], team) if behind else (team, self._opponent[team])

    def _team_before(self, reading: Reading) -> Party:
        players = [
            actor for actor in self._actors if actor.is_subject and actor.start < reading.start
        ]
        return (
            self._team_of.get(players[0].parties[0].entity or "", _NO_TEAM)
            if players
            else self._team
        )

    def _remember(self, subjects: Sequence[_Actor]) -> None:
        players = [actor.parties for actor in subjects if not actor.parties[0].is_team]
        teams = [actor.parties[0] for actor in subjects if actor.parties[0].is_team]
        if players:
            self._listed = players[-1]
            self._player = players[-1][0] if len(players[-1]) == 1 else NOBODY
            self._team = self._team_of.get(players[0][0].entity or "", self._team)
        if teams:
            self._team = teams[0]
        self._subject = self._player if players else self._team

    def _opens_clause(self, start: int) -> bool:
        return bool(_OPENS_CLAUSE.search(self._line, max(0, start - 35), start))

    def _add_name(self, start: int, end: int, party: Party) -> None:
        line = self._line
        if party.is_team:
            is_subject = self._opens_clause(start) or not self._actors
            self._actors.append(_Actor(start, end, (party,), is_subject))
            return
        last = self._actors[-1] if self._actors else None
        if last and not last.parties[0].is_team and _LIST_JOINT.fullmatch(line, last.end, start):
            if line[last.start] == "<" and "#" not in line[last.end : start]:
                self._actors[-1] = last._replace(end=end, parties=(*last.parties, party))
                return
        if line.startswith((", who ", "who ", ", as he "), end):
            is_subject = True
        elif line.startswith(("' ", "'s "), end):
            is_subject = self._opens_clause(start) or line.startswith(("' #", "'s #"), end)
        else:
            aside = _BYSTANDER.search(line, max(0, start - 35), start) or _SIDELINED.match(
                line, end
            )
            is_subject = not aside
        self._actors.append(_Actor(start, end, (party,), is_subject))

    def _refer(self, kind: str | None) -> tuple[Party, ...]:
        subjects = [actor.parties for actor in self._actors if actor.is_subject]
        players = [parties for parties in subjects if not parties[0].is_team]
        if kind == "he":
            singles = [parties for parties in players if len(parties) == 1 and parties[0].entity]
            return singles[-1] if singles else players[-1][-1:] if players else (self._player,)
        if kind == "they":
            if subjects and (subjects[-1][0].is_team or len(subjects[-1]) > 1):
                return subjects[-1]
            teams = [actor.parties for actor in self._actors if actor.parties[0].is_team]
            if teams:
                return teams[-1]
            return (
                self._team_of.get(players[-1][0].entity or "", _NO_TEAM) if players else self._team,
            )
        if kind in ("former", "latter"):
            listed = next(
                (parties for parties in reversed(players) if len(parties) > 1), self._listed
            )
            return (listed[0 if kind == "former" else -1],) if listed else (NOBODY,)
        return (NOBODY,)

    def _unnamed_subject(self, reading: Reading) -> Party:
        """For "With 12 points, Ames led", and for "The big man had 12 points"."""
        later = [a for a in self._actors if a.is_subject and a.start > reading.start]
        if later and not self._line.startswith(" the "):
            return later[0].parties[0] if len(later[0].parties) == 1 else NOBODY
        return self._player if self._line.startswith(" the ") else self._subject

    def _share(
        self, actor: _Actor, reading: Reading, others: Sequence[Reading]
    ) -> tuple[Party, ...]:
        """Deal a number out to a list of players."""
        end = next(
            (a.start for a in self._actors if a.is_subject and a.start > reading.start),
            len(self._line),
        )
        statistic = reading.values[0][0]
        alike = [r for r in others if actor.end <= r.start < end and r.values[0][0] == statistic]
        if len(alike) == len(actor.parties):
            return (actor.parties[alike.index(reading)],)
        if _EACH.search(self._line, max(0, actor.start - 6), end):
            return actor.parties
        if self._line.startswith((", who ", "who "), actor.end):
            return actor.parties[-1:]
        return (NOBODY,)
