"""Whom a sentence is about: its names, lists of names and pronouns, and which are subjects."""

import re
from typing import NamedTuple

from flap.facts.extract.outline import Outline
from flap.games.game import Game


class Party(NamedTuple):
    """A player or a team. Without an entity: a stranger, an ambiguous name or a group."""

    is_team: bool
    entity: str | None


class Actor(NamedTuple):
    start: int
    end: int
    """Its place in the outline. `end` is where the next word starts."""
    parties: tuple[Party, ...]
    """Several for a list of players."""
    is_team: bool
    is_subject: bool


NOBODY = Party(False, None)
NO_TEAM = Party(True, None)

_REFERENCE = re.compile(
    r" (?:(?P<name><\w+>)|(?P<he>he|his)|(?P<they>they|their)"
    r"|(?P<team>the (?:team|club)(?! (?:'s|high|lead|in|as a whole --) ))"
    r"|(?P<former>the former)(?= (?:also |\w+ly )?\w+(?:ing|ed) )|(?P<latter>the latter)"
    r"|(?P<group>bench|reserves|starters|starting (?:#|unit|lineup|backcourt|frontcourt)"
    r"|second unit|duo|trio|pair(?! of)|tandem|backcourt|frontcourt|the #(?= \w+ed| shot| teams)"
    r"|(?:both|neither) teams?"
    r"|(?:no|#|all #|each of the #) (?:other )?(?:\S+ )?(?:player|starter)s?"
    r"|nobody|no #|the rest of))(?= )"
)
_CLAUSE_START = (
    r" (?:[,;]|--|and|but|while|as|that|when|after|(?:al)?though|because|with|since|whereas|so"
    r"|however|meanwhile|where|yet|despite|before|until) "
)
_OPENS_CLAUSE = re.compile(rf"(?:^ |{_CLAUSE_START})(?:(?:the|their) (?:\w+ ){{0,2}})?$")
_NEW_SUBJECT_AFTER = tuple(f" {word} " for word in (",", ";", "and", "but", "while", "although"))
_HELPED = (" helped the ", " helping the ", " help the ", " helped ", " helping ")
_TAKES_OBJECT = re.compile(r"(?:ing|against) (?:the )?$")
# "The Hawks' young center" is a player whom the text has just named.
_ROLE = re.compile(
    r"(?:'s? )?(?:(?:star|young|point|shooting|power|small|veteran|rookie|starting) ){0,2}"
    r"(?:guard|forward|center|big man|star|rookie) (?=\w+ed |had |was |went )"
)
_OWNS_GROUP = re.compile(r"(?:'s? )?(?:entire )?")
_VERB = re.compile(
    r"(?:, \w+ , |\( [^()#]* \) )?(?:(?:also|then|still|again|\w+ly) )?(?:\w+(?:ed|ing)|had|has|was"
    r"|is|went|put|led|shot|hit|got|made|did|came|took|saw|gave|drove|sank|stole|threw|with #) "
    r"|(?:\w+ ){0,4}(?:, )?(?:who|as he) |\( #"
)
# A player named after these words is not the one whose numbers follow.
_BYSTANDER = re.compile(
    r" (?:(?:place|absence|favor|support|loss) of|without|against|over|behind|alongside|for|than"
    r"|(?:un)?like|replac\w+|join\w+|coach|injured|opposite) (?:the |an? )?(?:injured )?$"
)
_SIDELINED = re.compile(r"(?:\( \w+ \) )?(?:out|sidelined|injured|resting|sitting) (?!\w+ed )")
_LISTED = r"(?:(?:rookie|guard|forward|center|veteran) )?<player> (?:\( [^()]* \) )?"
_PLAYER_LIST = re.compile(rf"{_LISTED}(?:(?:, {_LISTED})+(?:, )?)?and {_LISTED}")


class Cast:
    """Reads one text's sentences in order, remembering whom pronouns refer to."""

    def __init__(self, game: Game) -> None:
        home, visitor = Party(True, game.home.name), Party(True, game.visitor.name)
        self._opponents = {home: visitor, visitor: home}
        self._teams: dict[str | None, Party] = {
            player.name: home if player.home else visitor for player in game.players
        }
        self.listed: tuple[Party, ...] = ()
        self._subjects: list[Actor] = []
        self.line = ""
        self.actors: list[Actor] = []
        # The latest player, team and subject of either kind in earlier sentences.
        self.player = NOBODY
        self.team = NO_TEAM
        self.subject = NOBODY

    def read(self, outline: Outline) -> None:
        """Move on to the next sentence."""
        self._remember()
        self.line, self.actors, self._subjects = outline.line, [], []
        for match in _REFERENCE.finditer(outline.line):
            start, end = match.start() + 1, match.end() + 1
            if self.actors and start < self.actors[-1].end:
                continue
            named = match.lastgroup == "name"
            actor = self._named(outline, start, end) if named else self._unnamed(match, start, end)
            if actor:
                self.actors.append(actor)
                if actor.is_subject:
                    self._subjects.append(actor)

    def opponent(self, team: Party) -> Party:
        return self._opponents.get(team, NO_TEAM)

    def team_of(self, party: Party) -> Party:
        return party if party.is_team else self._teams.get(party.entity, NO_TEAM)

    def _remember(self) -> None:
        players = [actor.parties for actor in self._subjects if not actor.is_team]
        teams = [actor.parties[0] for actor in self._subjects if actor.is_team]
        if players:
            self.listed = players[-1]
            self.player = players[-1][0] if len(players[-1]) == 1 else NOBODY
            self.team = self._teams.get(players[0][0].entity, self.team)
        if teams:
            self.team = teams[0]
        if self._subjects:
            self.subject = self.player if players else self.team

    def _opens_clause(self, start: int) -> bool:
        if start == 1 or (start == len(" the ") and self.line.startswith(" the ")):
            return True
        return bool(_OPENS_CLAUSE.search(self.line, max(0, start - 35), start))

    def _named(self, outline: Outline, start: int, end: int) -> Actor:
        name = outline.names[start]
        if name.kind != "player" and (role := _ROLE.match(self.line, end)):
            return Actor(start, role.end(), self._refer("he"), False, self._opens_clause(start))
        if name.kind != "player":
            team = Party(True, name.entity)
            return Actor(start, end, (team,), True, self._team_is_subject(start, end))
        parties: tuple[Party, ...] = (Party(False, name.entity),)
        if listed := _PLAYER_LIST.match(self.line, start):
            places = [at for at in outline.names if start <= at < listed.end()]
            # Players with their own numbers in brackets are read one by one.
            if "#" not in listed[0]:
                parties = tuple(Party(False, outline.names[at].entity) for at in places)
                end = listed.end()
        is_subject = self._player_is_subject(start, end, name.entity is not None)
        return Actor(start, end, parties, False, is_subject)

    def _team_is_subject(self, start: int, end: int) -> bool:
        line = self.line
        if not self._subjects:
            return self._opens_clause(start) or not _TAKES_OBJECT.search(line, 0, start)
        if line.startswith((", who ", "who "), end):
            return all(actor.is_team for actor in self._subjects)
        if line.endswith(_HELPED, 0, start):
            return True
        if line.endswith((" with ", " with the "), 0, start) or line.startswith("'", end):
            return self._opens_clause(start) and bool(_VERB.match(line, end))
        return self._opens_clause(start)

    def _player_is_subject(self, start: int, end: int, is_known: bool) -> bool:
        line = self.line
        if start == 1 or line.startswith((", who ", "who "), end):
            return True
        if _BYSTANDER.search(line, max(0, start - 35), start) or _SIDELINED.match(line, end):
            return False
        if is_known and all(a.is_team or a.parties == (NOBODY,) for a in self._subjects):
            return True
        if line.endswith(_NEW_SUBJECT_AFTER, 0, start):
            return True
        # In "joined Ames with 20 points" they are not Ames's.
        is_object = line.startswith("with ", end) and line.endswith(("ed ", "ing "), 0, start)
        return not is_object and bool(_VERB.match(line, end))

    def _unnamed(self, match: re.Match[str], start: int, end: int) -> Actor | None:
        last = self.actors[-1] if self.actors else None
        if match.lastgroup == "group":
            owned = last and last.is_subject and _OWNS_GROUP.fullmatch(self.line, last.end, start)
            is_subject = owned or (
                self._opens_clause(start) and "<player>" not in self.line[end : end + 12]
            )
            return Actor(start, end, (NOBODY,), False, True) if is_subject else None
        if match[0] in (" he", " they") or self._opens_clause(start):
            parties = self._refer(match.lastgroup)
            return Actor(start, end, parties, parties[0].is_team, True)
        return None

    def _refer(self, pronoun: str | None) -> tuple[Party, ...]:
        players = [actor.parties for actor in self._subjects if not actor.is_team]
        if pronoun == "he":
            known = [parties for parties in players if parties[-1].entity] or players
            return known[-1][-1:] if known else (self.player,)
        if pronoun == "they":
            return self._refer_to_several()
        if pronoun == "team":
            return (self._current_team(),)
        listed = next((parties for parties in reversed(players) if len(parties) > 1), None)
        listed = listed or tuple(parties[0] for parties in players[-2:]) or self.listed
        return (listed[0 if pronoun == "former" else -1],) if listed else (NOBODY,)

    def _refer_to_several(self) -> tuple[Party, ...]:
        for actor in reversed(self._subjects):
            if actor.is_team or len(actor.parties) > 1 or actor.parties == (NOBODY,):
                return actor.parties
        return (self._current_team(),)

    def _current_team(self) -> Party:
        named = [actor.parties[0] for actor in self._subjects if actor.parties[0].entity]
        return self.team_of(named[-1]) if named else self.team
