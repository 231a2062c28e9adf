"""A sentence in the form that the season's readers match, and whom its words are about.

Words are in lower case, numbers in digits, and a name is `<player>`, `<team>` or `<other>` (a team
that is not in this game). Hyphens go, except between two numbers:

    Ames had his third double-double in a 99-90 win over Utah.
    <player> had his 3rd double double in a 99 - 90 win over <other> .
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from flap.facts.check.sentence import Sentence, read_sentences
from flap.facts.extract.scope import WEEKDAYS
from flap.facts.numbers import TENS, is_number, names_a_three, read_number
from flap.facts.season.team_names import TeamName, team_name_at, team_names
from flap.facts.season.wording import ORDINAL_VALUES, ordinal, pattern
from flap.facts.verdicts import Claim
from flap.games.game import Game
from flap.games.surroundings import Surroundings

Span = tuple[int, int]

# Most sentences have none of these, and needn't be read again.
_MAY_CONCERN_THE_SEASON = re.compile(
    r"day|averag|straight|consecutive|successive|row\b|streak|skid|slide|last|past|previous|prior"
    r"|season|year|campaign|career|next|will|ll\b|deck|road|home|host|visit|travel|tomorrow"
    r"|per |back\W+to|coming off|fresh off|after|following|tries|games|contests"
)
_PLAIN = str.maketrans("\u2018\u2019\u2010\u2011\u2013\u2212", "''----")
_HE = pattern(r" (?:he|his|him|she|her) ")
_OF_ANOTHER_TEAM = pattern(
    r"(?:(?:^| ,| while| and| as| but) (?:the )?<other> |<other> {record}(?:, )?(?:who|which|'s?"
    r"|(?:\w+ )?(?:team|squad|club)) )(?:(?!<team>|<player>|while |but |; )\S+ )*$"
)


class Subject(NamedTuple):
    place: int
    is_team: bool
    entity: str | None
    """None for a stranger or a group."""
    is_named: bool


class _Word(NamedTuple):
    symbol: str
    start: int
    end: int
    team: TeamName | None = None


@dataclass(frozen=True)
class Line:
    """Places count the characters of `text`, which has a space on both sides of each word."""

    game: Game
    around: Surroundings
    names: Mapping[str, TeamName]
    sentence: Sentence
    words: Sequence[_Word]
    claims: Sequence[Claim]
    """The sentence's claims on this game."""
    players_before: Sequence[str]
    """Those in the last sentence that named any."""

    @cached_property
    def text(self) -> str:
        return f" {' '.join(word.symbol for word in self.words)} "

    @property
    def weekday(self) -> str:
        return WEEKDAYS[self.around.day.weekday()]

    def offsets(self, span: Span) -> Span:
        """Where the words of a span stand in the whole text."""
        first, stop = bisect_right(self._places, span[0]) - 1, bisect_left(self._places, span[1])
        return self.words[first].start, self.words[stop - 1].end

    def written(self, span: Span) -> str:
        return self.sentence.text[slice(*self.offsets(span))]

    def name_at(self, place: int) -> TeamName:
        """The name that a `<team>` or an `<other>` stands for."""
        name = self.words[bisect_right(self._places, place) - 1].team
        assert name
        return name

    def own_team(self, place: int) -> str | None:
        """The team of this game that is named at a place. None if the name fits both."""
        teams = [team for team in self.around.teams if self.name_at(place).fits(team)]
        return teams[0] if len(teams) == 1 else None

    def other_team(self, team: str) -> str:
        return next(each for each in self.around.teams if each != team)

    def subject_before(self, place: int) -> Subject | None:
        return next((each for each in reversed(self._subjects) if each.place < place), None)

    def teams_at(self, place: int) -> list[str]:
        """The teams that a word may be about, the likelier first. Only one if it is the subject."""
        if _OF_ANOTHER_TEAM.search(self.text, 0, place):
            return []
        subject = self.subject_before(place)
        team = self.sentence.cast.team.entity
        if subject and subject.entity:
            team = subject.entity if subject.is_team else self.team_of(subject.entity)
        named = {self.own_team(at.start()) for at in re.finditer("<team>", self.text[:place])}
        if team and subject and subject.is_team and named == {team}:
            return [team]
        return [team, self.other_team(team)] if team else [each.name for each in self.game.teams]

    def players_at(self, place: int) -> list[str]:
        """The players whom a word may be about, the likeliest first."""
        subject = self.subject_before(place)
        if subject and subject.is_team:
            if not _HE.search(self.text, subject.place):
                return []
            earlier = [each for each in self._subjects if each.place < place and not each.is_team]
            subject = earlier[-1] if earlier else None
        offset = self.offsets((place, place + 1))[0]
        here = [name for start, name in players_named(self.sentence) if start < offset]
        later = [name for start, name in players_named(self.sentence) if start > offset]
        player = subject.entity if subject else self.sentence.cast.player.entity
        others = here or [*self.players_before, *later]
        if player is None or player not in self.around.players:
            return []
        return [each for each in dict.fromkeys([player, *others]) if each in self.around.players]

    def team_of(self, player: str) -> str:
        is_home = next(each.home for each in self.game.players if each.name == player)
        return self.game.home.name if is_home else self.game.visitor.name

    @cached_property
    def _places(self) -> list[int]:
        return list(accumulate((len(word.symbol) + 1 for word in self.words), initial=1))

    @cached_property
    def _subjects(self) -> list[Subject]:
        starts = [word.start for word in self.words]
        subjects = []
        for actor in self.sentence.cast.actors:
            index = bisect_right(starts, self.sentence.offsets(actor.start, actor.start + 1)[0]) - 1
            symbol = self.words[index].symbol
            if actor.is_subject and symbol != "<other>":
                entity = actor.parties[0].entity if len(actor.parties) == 1 else None
                rows = self.around.teams if actor.is_team else self.around.players
                entity = entity if entity in rows else None
                subjects.append(Subject(self._places[index], actor.is_team, entity, "<" in symbol))
        return subjects


def read_lines(
    game: Game, text: str, claims: Sequence[Claim], around: Surroundings
) -> Iterator[Line]:
    """The sentences that may concern other games. Each is valid until the next is read."""
    listed = {name for name, _ in around.league}
    own = tuple((team.name, team.city) for team in game.teams if team.name not in listed)
    names = team_names(around.league + own)
    players: list[str] = []
    for sentence in read_sentences(game, text):
        start, end = sentence.span
        if _MAY_CONCERN_THE_SEASON.search(text[start:end].lower()):
            its_claims = [claim for claim in claims if start <= claim.start < end]
            words = _without_hyphens(list(_words(sentence, names)))
            yield Line(game, around, names, sentence, words, its_claims, players)
        players = [name for _, name in players_named(sentence)] or players


def players_named(sentence: Sentence) -> list[tuple[int, str]]:
    """Each player of the game that a sentence names, after the name's offset in the text."""
    return [
        (sentence.starts[sentence.outline.offset + name.start], name.entity)
        for name in sentence.outline.names.values()
        if name.kind == "player" and name.entity
    ]


def _words(sentence: Sentence, names: Mapping[str, TeamName]) -> Iterator[_Word]:
    outline, game = sentence.outline, sentence.game
    stretch = slice(outline.offset, outline.offset + len(outline.symbols))
    starts, ends = sentence.starts[stretch], sentence.ends[stretch]
    words = [sentence.text[start:end] for start, end in zip(starts, ends, strict=True)]
    known = {name.start: name for name in outline.names.values() if name.entity}
    index = 0
    while index < len(words):
        name, team, stop = known.get(index), None, index + 1
        if name and name.kind == "player":
            symbol, stop = "<player>", name.stop
        elif not words[index].islower() and (found := team_name_at(words, index, names)):
            team, stop = found
            symbol = (
                "<team>" if team.fits(game.home.name) or team.fits(game.visitor.name) else "<other>"
            )
        elif name and name.kind == "team" and name.entity:
            symbol, team, stop = "<team>", TeamName((name.entity,), "name"), name.stop
        elif is_number(words[index]):
            symbol, stop = _number(words, index)
        else:
            symbol = _symbol(words[index])
        yield _Word(symbol, starts[index], ends[stop - 1], team)
        index = stop


def _number(words: Sequence[str], start: int) -> tuple[str, int]:
    if words[start].lower() in TENS:
        unit = start + 1 + (words[start + 1 : start + 2] == ["-"])
        if unit < len(words) and ORDINAL_VALUES.get(words[unit], 10) < 10:
            tens = 10 * (TENS.index(words[start].lower()) + 2)
            return ordinal(tens + ORDINAL_VALUES[words[unit]]), unit + 1
    number = None if names_a_three(words, start) else read_number(words, start)
    return (str(number[0]), number[1]) if number else ("three", start + 1)


@lru_cache(maxsize=2**15)
def _symbol(word: str) -> str:
    word = word.translate(_PLAIN).lower()
    if word in ORDINAL_VALUES:
        return ordinal(ORDINAL_VALUES[word])
    return {"-": "-", "%": "percent", "<": "(", "\u2014": ","}.get(word, word.replace("-", " "))


def _without_hyphens(words: Sequence[_Word]) -> list[_Word]:
    digits = [False, *(word.symbol.isdigit() for word in words), False]
    kept = [w for i, w in enumerate(words) if w.symbol != "-" or (digits[i] and digits[i + 2])]
    return kept or list(words)
