"""Where a text names the players and teams of a game."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, takewhile
from typing import Literal, NamedTuple

from flap.facts.aliases import Aliases
from flap.facts.names import (
    NBA_TEAMS,
    SUFFIXES,
    misspells,
    name_key,
    name_parts,
    same_first_name,
    surname,
)
from flap.facts.tokens import sentences, tokenize
from flap.games.game import Game

__all__ = ["Mention", "Name", "NameFinder", "find_mentions", "surname"]

Form = Literal["full", "surname", "first_name", "team_name", "city"]
Kind = Literal["player", "team", "other"]


class Mention(NamedTuple):
    start: int
    end: int
    entity: str
    form: Form


class Name(NamedTuple):
    """A name among a sentence's words. `other` is a team that is not in this game."""

    start: int
    stop: int
    kind: Kind
    entity: str | None
    """None for a stranger, and for a name that fits two."""
    form: Form


class _Alias(NamedTuple):
    kind: Kind
    entity: str
    form: Form


_LONGEST_NAME = 5
_NAME_PARTICLES = frozenset({"-", "a", "de", "van", "von", "da", "del", "der", "the", "of"})
# Capitalised words that stand beside a name without being part of it.
_NOT_A_NAME = re.compile(
    r"a|an|the|and|but|or|so|yet|as|at|by|for|from|in|of|on|to|with|without|while|when|where|if"
    r"|after|before|since|once|until|(al)?though|despite|because|both|even|only|also|then|now|that"
    r"|this|like|unlike|behind|however|meanwhile|still|plus|neither|overall|along(side)?"
    r"|(rookie|veteran|guard|forward|center|wing|reserve|starter|teammate|sophomore|newcomer)s?"
    r"|(super|all)?stars?|backup|swingman|mvp|nba|east(ern)?|west(ern)?|conference"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)days?|i|he|they|fg|ft"
)
_SENTENCE_OPENER = re.compile(r"\w{4,}(ly|ing)|\w+-[a-z]+")
_PLACES = re.compile(r"cent(er|re)|arena|garden|forum|fieldhouse|palace|conference|division")


def find_mentions(game: Game, text: str) -> list[Mention]:
    """Explicit names, in order. One that fits two entities needs an earlier mention to count."""
    finder = NameFinder(game)
    return [
        Mention(tokens[name.start].start, tokens[name.stop - 1].end, name.entity, name.form)
        for tokens in sentences(tokenize(text))
        for name in finder.find([token.text for token in tokens])
        if name.entity is not None
    ]


class NameFinder:
    """Reads one text's sentences in order, remembering who has been named."""

    def __init__(self, game: Game, aliases: Aliases | None = None) -> None:
        self._aliases: dict[str, list[_Alias]] = {}
        self._named: list[str] = []
        self._players = [(player.name, *_name_keys(player.name)) for player in game.players]
        for player in game.players:
            self._add(_player_aliases(player.name))
        for team in (game.home, game.visitor):
            self._add(_team_aliases(team.name, team.city, "team"))
        for nickname, name in (aliases or {}).items():
            if bearers := self._aliases.get(name_key("".join(name_parts(name)))):
                key = name_key(re.sub(r"^[Tt]he ", "", nickname))
                self._aliases[key] = [bearer._replace(form="full") for bearer in bearers]

    def find(self, words: Sequence[str]) -> list[Name]:
        names: list[Name] = []
        stop = 0
        for start in compress(range(len(words)), map(_may_start_name, words)):
            if start >= stop and (name := self._name_at(words, start)):
                if name.kind == "player" and (stop := _skip_suffix(words, name.stop)) > name.stop:
                    name = name._replace(stop=stop)
                if name.entity:
                    self._named.append(name.entity)
                names.append(name)
                stop = name.stop
        return names

    def _add(self, aliases: Sequence[tuple[str, _Alias]]) -> None:
        for key, alias in aliases:
            self._aliases.setdefault(key, []).append(alias)

    def _name_at(self, words: Sequence[str], start: int) -> Name | None:
        stop, aliases = self._longest_alias(words, start)
        weak = not aliases or (aliases[0].kind == "player" and stop == start + 1)
        if weak and start + 1 < len(words) and (person := self._person_at(words, start)):
            return person
        if not aliases:
            return self._misspelt_surname(words, start)
        if stop < len(words) and _is_place(words[stop]):
            return None
        if aliases[0].form == "first_name" and is_common_word(words[start]):
            return None
        alias, certain = self._choose(aliases)
        entity = alias.entity if certain and alias.kind != "other" else None
        return Name(start, stop, alias.kind, entity, alias.form)

    def _longest_alias(self, words: Sequence[str], start: int) -> tuple[int, list[_Alias]]:
        key = ""
        found: tuple[int, list[_Alias]] = (start, [])
        for stop, word in enumerate(words[start : start + _LONGEST_NAME], start + 1):
            if not (_may_start_name(word) or word in _NAME_PARTICLES):
                break
            key += name_key(word)
            if word not in ("-", "the", "of") and (
                aliases := self._aliases.get(key) or _league().get(key)
            ):
                found = (stop, aliases)
        return found

    def _person_at(self, words: Sequence[str], start: int) -> Name | None:
        """Two capitalised words that the roster doesn't spell so: a variant, or a stranger."""
        pair = words[start : start + 2]
        if not pair[1][0].isupper() or any(map(is_common_word, pair)):
            return None
        if start == 0 and _SENTENCE_OPENER.fullmatch(pair[0]):
            return None
        first, last = map(name_key, pair)
        stop, following = self._longest_alias(words, start + 1)
        if last in SUFFIXES or (following and following[0].kind != "player"):
            return None
        if following and following[0].form == "full":
            return None
        stop = max(stop, start + 2)
        last = "".join(map(name_key, words[start + 1 : stop]))
        fits = [
            name
            for name, given, family in self._players
            if (misspells(last, family) and same_first_name(first, given))
            or (first == given and (given == family or family in last or last in name_key(name)))
            or misspells(first + last, given + family)
        ]
        if len(fits) == 1:
            return Name(start, stop, "player", fits[0], "full")
        # "Talking Stick Resort Arena" starts like a person's name.
        if any(map(_is_place, takewhile(str.istitle, words[stop : stop + _LONGEST_NAME]))):
            return None
        # In "Coach Walt Ames" the last two words are the name.
        if stop < len(words) and words[stop].istitle() and not following:
            return Name(start, start + 1, "player", None, "full")
        return Name(start, stop, "player", None, "full")

    def _misspelt_surname(self, words: Sequence[str], start: int) -> Name | None:
        key = name_key(words[start])
        if len(key) < 5 or is_common_word(words[start]):
            return None
        fits = [
            name
            for name, _, family in self._players
            if name in self._named and misspells(key, family)
        ]
        return Name(start, start + 1, "player", fits[0], "surname") if len(fits) == 1 else None

    def _choose(self, aliases: list[_Alias]) -> tuple[_Alias, bool]:
        """The likeliest bearer of a name, and whether the text settles it."""
        if len(aliases) == 1:
            return aliases[0], True
        teams = [alias for alias in aliases if alias.kind != "player"]
        players = [alias for alias in aliases if alias.kind == "player"]
        players = [alias for alias in players if alias.form != "first_name"] or players
        named = [alias for alias in players if alias.entity in self._named]
        if teams:
            return teams[0], len(teams) == 1 and not named
        if len(players) == 1:
            return players[0], True
        if not named or players[0].form == "full":
            return players[0], False
        latest_first = self._named[::-1]
        return min(named, key=lambda alias: latest_first.index(alias.entity)), True


def _skip_suffix(words: Sequence[str], stop: int) -> int:
    suffix = stop + 1 if stop < len(words) and words[stop] == "," else stop
    return suffix + 1 if suffix < len(words) and name_key(words[suffix]) in SUFFIXES else stop


@lru_cache(maxsize=2**15)
def _may_start_name(word: str) -> bool:
    if word[0].isdigit():
        return word.endswith(("er", "ers"))  # 76ers
    return word[0].isupper() and word not in ("The", "He", "They")


@lru_cache(maxsize=2**12)
def is_common_word(word: str) -> bool:
    return _is_place(word) or bool(_NOT_A_NAME.fullmatch(name_key(word)))


def _is_place(word: str) -> bool:
    return word[0].isupper() and bool(_PLACES.fullmatch(word.lower()))


@lru_cache(maxsize=2**12)
def _name_keys(name: str) -> tuple[str, str]:
    return name_key(name_parts(name)[0]), name_key(surname(name))


@lru_cache(maxsize=2**12)
def _player_aliases(name: str) -> tuple[tuple[str, _Alias], ...]:
    parts = name_parts(name)
    given, family = _name_keys(name)
    forms: dict[str, Form] = {given: "first_name", family: "surname"}
    if len(parts) > 2:
        forms[name_key("".join(parts[1:]))] = "surname"
    forms[name_key("".join(parts))] = "full"
    return tuple((key, _Alias("player", name, form)) for key, form in forms.items())


@lru_cache(maxsize=2**8)
def _team_aliases(name: str, city: str, kind: Kind) -> tuple[tuple[str, _Alias], ...]:
    places, nicknames = NBA_TEAMS.get(name.replace("_", " "), ((), ()))
    city = city.replace("_", " ")
    # An invented team may share a name with a real one, but not its city.
    cities = [name_key(place) for place in (places if city in places else [city]) if place]
    names = [name_key(nickname) for nickname in (name, *nicknames)]
    forms: dict[str, Form] = dict.fromkeys(cities, "city")
    forms |= dict.fromkeys(names, "team_name")
    forms |= dict.fromkeys((place + nickname for place in cities for nickname in names), "full")
    return tuple((key, _Alias(kind, name, form)) for key, form in forms.items())


@lru_cache(maxsize=1)
def _league() -> dict[str, list[_Alias]]:
    return {key: [alias] for key, alias in _league_aliases()}


def _league_aliases() -> Iterator[tuple[str, _Alias]]:
    for name, (places, _) in NBA_TEAMS.items():
        yield from _team_aliases(name, places[0], "other")
