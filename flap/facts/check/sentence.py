"""One sentence as the checker sees it: its outline, its actors, and what came before it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flap.facts.aliases import Aliases
from flap.facts.check.emphasis import without_emphasis
from flap.facts.check.final_scores import checked_readings
from flap.facts.extract.actors import Actor, Cast
from flap.facts.extract.outline import Outline, outlines
from flap.facts.extract.readings import Reading
from flap.facts.extract.scope import WEEKDAY, WEEKDAYS, other_games, own_weekday
from flap.facts.measures import player_named, team_named, team_of
from flap.facts.tokens import split_words, word_offsets
from flap.facts.verdicts import Claim, Value, Verdict
from flap.games.game import Game, Player, Team

_OPENING_SENTENCES = 3

# From these words on, a sentence is about games to come.
_FUTURE = re.compile(
    r" (?:(?<!at )will|'ll|wo n't|(?<=^ )(?:up )?next|on deck|upcoming|awaits?|days off|reconvene"
    r"|next (?:\w+ )?(?:game|contest|matchup|test)s?|(?<!n't )(?:looks?|hopes?|set|slated) to"
    r"|meet again"
    r"|(?:(?<=> )|(?<=\) )|(?<=they )|(?<=now )|(?<=then )|(?<=teams )|(?<=next ))"
    r"(?:(?:heads?|travels?|hosts?|visits?|faces?|returns?|remains?|stays?|welcomes?|takes? on"
    r"|plays?(?! (?:on|in) (?:the|a) ))(?= (?:back|home|to|on|at|in|off|the|host|again|out|<\w+>) )"
    r"|(?:are|'re) (?:back|home|off|at home))"
    r"|before (?:hosting|visiting|facing|travell?ing|heading|returning|taking on|playing))(?= )"
)
# Signs of other games, beyond those that the statements know. They reach to the clause's ends.
_OTHER_GAMES = re.compile(
    r" (?:<other>|(?:last|previous|prior|past|recent) (?:\w+ |# )?(?:games?|contests?|outings?"
    r"|seasons?|years?|weeks?|months?|nights?|meetings?|matchups?|time)|(?:a|#) \w+ (?:ago|earlier)"
    r"|(?:night|day|game) before|all (?:season|year)|(?:this|the) (?:season|year|month|series)"
    r"|(?:in|of|since) (?:october|november|december|january|february|march|april)"
    r"|(?:#|straight|consecutive|several|many|few) (?:\w+ )?(?:games|contests|outings)"
    r"|usually|normally|typically|often|lately|recently|of late|averag\w+|streak"
    r"|(?:oct|nov|dec|jan|feb)\.|games? (?:#|prior)(?! of)|earlier in"
    r"|aveng\w+|revenge|since|if)(?= )"
)
_DAYS_AFTER = re.compile(r" (?:day|night|week|game)s? (?:after|removed from) [^,]*$")
_ASIDE = re.compile(r" , (?:who|which) [^,]*$")
_CLAUSE_BREAK = re.compile(
    r" (?:;|--|but|while|(?:al)?though|however|as(?! well| a )|after|before|which|who|when"
    r"|, (?!#|and #|<other>)(?=\S)|and (?:he|they|is|has|have|was|now))(?: |(?<= ))"
)
_PERFECT = re.compile(
    r" (?:has|have|'ve|(?:he|who|it) 's|had(?= been| gotten| beaten| \w+ed | won | lost )) "
)
_DENIAL = re.compile(
    r" (?:not|n't|never|no|without|fail\w+|unable|nearly|almost|would|could|might|going to"
    r"|(?:seemed|appeared|looked) (?:\w+ )?(?:to|like)|poised|on pace|shaping up) "
)
_COMES_FROM = re.compile(r"(?:[^ ,<]+ ){1,6}from (?:[a-z]+ ){0,2}")
_OPENING = re.compile(r" (?!the )[^,<]+ , ")
_A_SIDE = re.compile(r" (?:visitors|hosts|home team) ")
_ITS_PLAYERS = re.compile(r" (?:# (?:players|starters)|their (?:bench|starters|reserves)) ")
_HE = re.compile(r" (?:he|his) ")
_OWNER_MARKS = (" from ", " by ", " was ", " were ")


@dataclass(frozen=True)
class Sentence:
    """Places count the characters of the outline's line. It is valid until the next is read."""

    game: Game
    text: str
    outline: Outline
    cast: Cast
    is_opening: bool
    """The first sentence, or an early one that first gives both teams and a day."""
    starts: Sequence[int]
    ends: Sequence[int]
    """The character offsets of the text's words."""
    passage: str | None
    """The team whose players the text is going through, if it has said so."""
    named_before: Sequence[str]
    """The entities that earlier sentences name, in order."""
    stated_day: str | None
    """The weekday that the text's opening gives the game."""
    previous: Outline | None = None

    @property
    def line(self) -> str:
        return self.outline.line

    @cached_property
    def readings(self) -> list[Reading]:
        return checked_readings(self.game, self.outline)

    @cached_property
    def weekday(self) -> str | None:
        """What this sentence would call the day of the game."""
        true = WEEKDAYS[self.game.day.weekday()] if self.game.day else None
        return true if f" {true} " in self.line or not self.stated_day else self.stated_day

    @property
    def span(self) -> tuple[int, int]:
        """Where it stands in the text."""
        first = self.outline.offset
        return self.starts[first], self.ends[first + len(self.outline.symbols) - 1]

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """Where the words from one place to another stand in the text."""
        if end == start + 1 and (number := self.outline.numbers.get(start)):
            return number.span(self.starts, self.ends)
        places, words = self._words
        first, stop = bisect_right(places, start) - 1, bisect_left(places, end)
        last = words[stop - 1]
        symbols = self.outline.symbols
        while last + 1 < len(symbols) and not symbols[last + 1]:
            last += 1
        offset = self.outline.offset
        return self.starts[offset + words[first]], self.ends[offset + last]

    def written(self, start: int, end: int) -> str:
        return self.text[slice(*self.offsets(start, end))]

    def claim(
        self,
        span: tuple[int, int],
        entity: str | None,
        attribute: str,
        value: Value,
        expected: Value | None,
    ) -> Claim:
        """A claim that is unverifiable if nothing is expected."""
        verdict: Verdict = "supported" if value == expected else "contradicted"
        verdict = "unverifiable" if expected is None else verdict
        return Claim(*self.offsets(*span), entity, attribute, value, verdict, expected)

    def is_future(self, place: int) -> bool:
        return self._future_from <= place

    def counts_other_games(self, start: int, end: int) -> bool:
        """Whether a number is from other games."""
        is_earlier = bool(_DAYS_AFTER.search(self.line, 0, start))
        return is_earlier or self._other_games(start, end) or self.is_future(start)

    def is_the_news(self, place: int) -> bool:
        """Whether a place is in the opening, and not in an aside such as "who beat them in May"."""
        return self.is_opening and not _ASIDE.search(self.line, 0, place)

    def is_elsewhere(self, start: int, end: int) -> bool:
        """Whether a word may be about other games. Words drift there more easily than numbers."""
        first, last = self.clause(start, end)
        return bool(
            self.counts_other_games(start, end)
            or _OTHER_GAMES.search(self.line, first, last)
            or any(day != self.weekday for day in WEEKDAY.findall(self.line, first, last))
            or _PERFECT.search(self.line, first, start)
        )

    def is_denied(self, start: int) -> bool:
        return bool(_DENIAL.search(self.line, self.clause(start, start)[0], start))

    def clause(self, start: int, end: int) -> tuple[int, int]:
        first = 0
        for cut in self._breaks:
            if cut >= end:
                return first, cut + 1
            if cut < start:
                first = cut
        return first, len(self.line)

    def actor_at(self, place: int) -> Actor | None:
        return next((actor for actor in self.cast.actors if actor.start == place), None)

    def subject_before(self, place: int) -> Actor | None:
        before = (a for a in reversed(self.cast.actors) if a.is_subject and a.start < place)
        return next(before, None)

    def players_of(self, actor: Actor | None) -> list[Player]:
        """Empty unless all of them are in the table."""
        if actor is None or actor.is_team:
            return []
        found = [player_named(self.game, party.entity) for party in actor.parties]
        return [player for player in found if player] if all(found) else []

    def player_actor(self, place: int) -> Actor | None:
        """The player, or the list of them, whom the word at a place is about."""
        actors = self.cast.actors
        before = [a for a in actors if a.start < place and (a.is_subject or self._is_owner(a))]
        later = next((a for a in actors if a.start > place and not a.is_team), None)
        if later and _COMES_FROM.fullmatch(self.line, place, later.start):
            return later
        if before and not before[-1].is_team:
            return before[-1]
        if later and self._is_owner(later):
            return later
        # In "Coming off the bench, Ames had", but not in "The rookie came off the bench, and Ames".
        opens = (
            later
            and not before
            and later.is_subject
            and _OPENING.fullmatch(self.line, 0, later.start)
        )
        return later if opens else None

    def team_at(self, place: int) -> Team | None:
        """The team that the word at a place is about: the subject, or the subject's."""
        subject = self.subject_before(place)
        party = self.cast.team_of(subject.parties[0]) if subject else None
        return team_named(self.game, party.entity) if party else None

    def _is_owner(self, actor: Actor) -> bool:
        """As in "got 20 points from Ames", or "the top scorer was Ames"."""
        return not actor.is_team and self.line.endswith(_OWNER_MARKS, 0, actor.start)

    @cached_property
    def _other_games(self) -> Callable[[int, int], bool]:
        return other_games(self.line, self.weekday)

    @cached_property
    def _future_from(self) -> int:
        cue = _FUTURE.search(self.line)
        if cue is None:
            return len(self.line)
        return self.clause(cue.start() + 1, cue.end())[0]

    @cached_property
    def _breaks(self) -> list[int]:
        return [cut.start() for cut in _CLAUSE_BREAK.finditer(self.line)]

    @cached_property
    def _words(self) -> tuple[list[int], list[int]]:
        """The place of each symbol that the line has, and the index of its first word."""
        places, words, place = [], [], 0
        for index, symbol in enumerate(self.outline.symbols):
            if symbol and symbol != "-" and (found := self.line.find(symbol, place)) >= 0:
                places.append(found)
                words.append(index)
                place = found + len(symbol)
        return places, words


def read_sentences(game: Game, text: str, aliases: Aliases | None = None) -> Iterator[Sentence]:
    text = without_emphasis(text)
    cast, offsets = Cast(game), word_offsets(text)
    named: list[str] = []
    day = passage = previous = None
    for index, outline in enumerate(outlines(game, split_words(text), aliases=aliases)):
        found = None if day else own_weekday(outline.line)
        teams = {name.entity for name in outline.names.values() if name.kind != "player"}
        has_both = teams == {game.home.name, game.visitor.name}
        is_opening = index == 0 or bool(found and has_both and index < _OPENING_SENTENCES)
        if found and is_opening and not _FUTURE.search(outline.line, 0, found.start()):
            day = found[1]
        cast.read(outline)
        yield Sentence(
            game, text, outline, cast, is_opening, *offsets, passage, tuple(named), day, previous
        )
        passage, previous = _passage_after(game, outline, passage), outline
        latest = dict.fromkeys(name.entity for name in outline.names.values() if name.entity)
        named = [*(entity for entity in named if entity not in latest), *latest]


def _passage_after(game: Game, outline: Outline, passage: str | None) -> str | None:
    """A passage opens where a player is named with a team, and follows the later players."""
    names = outline.names.values()
    teams = {name.entity for name in names if name.kind == "team"}
    players = [player for name in names if (player := player_named(game, name.entity))]
    theirs = {team_of(game, player).name for player in players}
    if not players and len(teams) == 1 and _ITS_PLAYERS.search(outline.line):
        return teams.pop()
    if not players:
        return passage if teams == {passage} or (not teams and _HE.search(outline.line)) else None
    is_open = passage or teams or _A_SIDE.search(outline.line)
    return theirs.pop() if is_open and len(theirs) == 1 else None
