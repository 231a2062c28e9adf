"""The next game: its opponent, its day, its city, and who is at home."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flap.facts.check.words.doubts import LOOSE
from flap.facts.extract.scope import WEEKDAYS
from flap.facts.season.evidence import of_fixtures
from flap.facts.season.future import Outlook, outlooks
from flap.facts.season.judging import Judge, Reading, inferred, like
from flap.facts.season.lines import Line, Span
from flap.facts.season.team_names import in_form, is_city_of
from flap.facts.season.wording import pattern
from flap.facts.verdicts import Claim, doubted
from flap.games.surroundings import Fixture

_WEEK = 7
# Nobody names a later game than this by its weekday alone.
_FURTHEST_WEEKDAY = 10

_NAME = pattern(r"{club}")
_BEFORE_OPPONENT = pattern(
    r" (?:against|versus|vs\.?|(?:off|tangle|battle|date|up|{game}|\w*match|showdown|meeting|tilt"
    r"|clash|bout|\w+ing) with|host(?:s|ing)?(?: to)?|visit(?:s|ing)?(?: from| to| with)?"
    r"|fac(?:es?|ing)|tak(?:es?|ing) on|play(?:s|ing)?|awaits?|welcom(?:es?|ing)|battl(?:es?|ing)"
    r"|sees?|meets?|invit(?:es?|ing)|gets?|draws?|entertains?)"
    r" (?:(?:the|an?) (?:(?!(?:in|to|at|of|on|for|over) )[\w']+ ){0,3})?$"
)
_BEFORE_PLACE = pattern(r" (?:(?P<going>to|into)|in|at) (?:the )?$")
_GOING = pattern(
    r" (?:head|travel|go|fl[yi]|trip|trek|return|back|shift|mov|off|way|visit)\w* "
    r"(?:\w+ ){0,2}to (?:the )?$"
)
_DAY = pattern(
    r"(?<= ){day}(?= )(?! (?:night )?'s (?:\S+ ){0,3}(?:{win}|{loss}|performance|effort|result) )"
    r"(?! off )"
)
_PAST = pattern(
    r" (?:(?:beat|lost|won|fell|defeated|played|scored|had|after (?:\w+ing|an?|their|\w+day)"
    r"|following"
    r"|coming off|since) (?:(?!when |as |until |before |will |'ll |, )\S+ ){0,7}"
    r"|(?:off|rest|last)(?: on)? )$"
)
_VENUE = pattern(
    r"(?<= )(?:(?P<home>at home|(?<!home and )home"
    r"(?! (?:and home|court|crowd|loss|win|stretch|record))|homestand"
    r"|plays? host to|(?<!the )host(?:s|ing)?|welcom(?:es?|ing)|visit(?= from)|(?<=the )visiting)"
    r"|(?P<road>on the road|road(?! (?:loss|win|record))|travel(?:s|l?ing)?"
    r"|visit(?:s|ing)?(?! (?:\w+ ){0,2}from)))(?= )"
)
_OTHER_VENUE = {
    "at home": "on the road",
    "on the road": "at home",
    "home": "road",
    "road": "home",
    "host": "visit",
    "hosts": "visits",
    "hosting": "visiting",
    "visit": "host",
    "visits": "hosts",
    "visiting": "hosting",
    "play host to": "visit",
    "plays host to": "visits",
}
# Only here can the other venue's word stand in the same place.
_SWAPPABLE = pattern(
    r"(?<=a )(?:home|road) (?:{game}|date|tilt|test|meeting|showdown) |(?<!the )(?<!a )"
    r"(?:plays? host to|host(?:s|ing)?|visit(?:s|ing)?) (?:the|{club}) "
    r"|(?<!remain )(?<!remains )(?<!stay )(?<!stays )(?<!back )(?<!go )(?<!head )(?<!out )"
    r"(?:at home|on the road) (?:against|to|on|{day}|\.|,)"
)
_OTHER_AS_SUBJECT = pattern(r"<other> (?:(?!<team>)\S+ )*$")
_THEN = pattern(r" (?:before|then|followed by|after which|after that)(?= )")
_MOVES_ON = pattern(r" (?:before|then|and|followed|after|who|which|but)(?= )")
_SAYS_NEXT = pattern(
    r" (?:next(?! (?:home|road|week|month|season|year|time|meet|{day}|\d))|on deck|until) "
)
_FURTHER_OFF = pattern(
    r" (?:{month}|later|next (?:week|month|season|year|round|\d+)|playoffs?|postseason|round|if"
    r"|winner|either|meet again|seed|standings|(?:jan|feb|oct|nov|dec)\.?|miss|eventually) "
)
_DAY_AHEAD = pattern(
    r" (?:on )?({day}) (?:\w+ )?, (?:the |as |when |with |as the |with the )?"
    r"(?:they |<team> {record})?$"
)


class _Said(NamedTuple):
    """What a text says of one game to come. Each part is a span of the line."""

    opponent: Span | None
    city: Span | None
    day: Span | None
    venue: re.Match[str] | None
    says_next: bool


def next_game_claims(line: Line) -> Iterator[Claim]:
    for outlook in outlooks(line):
        if outlook.teams and (said := _said(line, outlook)):
            readings = [_read(line, outlook, said, team) for team in outlook.teams]
            claims = next(filter(_names_the_game, readings), readings[0])
            yield from map(inferred, claims) if len(readings) > 1 else claims


def _said(line: Line, outlook: Outlook) -> _Said | None:
    text, (start, end, _) = line.text, outlook
    opponent, city = _names(line, start, end)
    says_next = bool(_SAYS_NEXT.search(text))
    # In "rest at home before they visit Utah", the game starts at "before".
    if (named := opponent or city) and (breaks := list(_THEN.finditer(text, start, named[0]))):
        says_next = says_next and not _DAY.search(text, start, breaks[-1].start())
        start = breaks[-1].start()
    days = (
        d.span()
        for d in _DAY.finditer(text, start, end)
        if not _PAST.search(text, start, d.start())
    )
    day = next(days, None)
    if named and (cut := _THEN.search(text, named[1], end)):
        end, day = cut.start() + 1, day if day and day[0] < cut.start() else None
    if named and day and (cut := _MOVES_ON.search(text, max(named[1], day[1]), end)):
        end = cut.start() + 1
    opponent, city = _names(line, start, end)
    opening = text[: text.rfind(" ", 0, outlook.start + 1) + 1]
    if named and not day and "<other>" not in opening and (ahead := _DAY_AHEAD.search(opening)):
        day = ahead.span(1)
    if opponent and _is_inverted(line, opponent):
        return None
    venues = _VENUE.finditer(text, start, end)
    venue = next((each for each in venues if not _PAST.search(text, start, each.start())), None)
    is_a_game = opponent or (city and (day or says_next)) or (day and (says_next or venue))
    return _Said(opponent, city, day, venue, says_next) if is_a_game else None


def _is_inverted(line: Line, opponent: Span) -> bool:
    """As in "Utah will be in town to visit the Hawks", whose verb is the other team's."""
    is_own = line.text.startswith("<team>", opponent[0])
    return is_own and bool(_OTHER_AS_SUBJECT.search(line.text, 0, opponent[0]))


def _names(line: Line, start: int, end: int) -> tuple[Span | None, Span | None]:
    """The first opponent and the first city."""
    opponent = city = None
    for name in _NAME.finditer(line.text, start + 1, end):
        before = line.text, max(start - 1, 0), name.start()
        is_city = line.name_at(name.start()).form == "city"
        if _PAST.search(*before):
            continue
        if _BEFORE_OPPONENT.search(*before) or (not is_city and _GOING.search(*before)):
            opponent = opponent or name.span()
        elif is_city and _BEFORE_PLACE.search(*before):
            city = city or name.span()
    return opponent, city


def _read(line: Line, outlook: Outlook, said: _Said, team: str) -> list[Claim]:
    """The claims on the next game, or on a later one if the words fit it and don't say "next"."""
    fixtures = line.around.teams[team].fixtures
    reading = _reading(line, outlook, said, team)
    if not fixtures:
        return list(_claims(Judge(line, team), said, None))
    claims = list(_claims(Judge(line, team, reading, of_fixtures(fixtures[:1])), said, fixtures[0]))
    if _names_the_game(claims):
        return claims
    for count, fixture in enumerate(fixtures[1:], 2):
        if _is_meant(line, said, team, fixture):
            judge = Judge(line, team, "doubtful", of_fixtures(fixtures[:count]))
            return list(_claims(judge, said, fixtures[0] if said.says_next else fixture))
    return claims


def _reading(line: Line, outlook: Outlook, said: _Said, team: str) -> Reading:
    other = line.other_team(team)
    day = line.text[slice(*said.day)] if said.day else None
    may_be_tonight = (
        said.opponent and line.name_at(said.opponent[0]).fits(other) and day in (None, line.weekday)
    )
    subject = line.subject_before(outlook.start + 1)
    is_of_a_player = subject and not subject.is_team and len(outlook.teams) > 1
    is_vague = may_be_tonight or is_of_a_player or not _DAY.search(line.text)
    is_further = _FURTHER_OFF.search(line.text, outlook.start, outlook.end)
    if (
        (is_vague and not said.says_next)
        or (is_further and not day)
        or (is_of_a_player and not said.opponent)
    ):
        return "loose"
    fixtures, theirs = line.around.teams[team].fixtures, line.around.teams[other].fixtures
    # Without "next", the words may mean a later game that the files lack.
    sees_far = said.says_next or (fixtures and (fixtures[-1].day - line.around.day).days >= _WEEK)
    is_theirs = theirs and _is_meant(line, said, other, theirs[0])
    return "sure" if sees_far and not is_theirs and not is_further else "doubtful"


def _is_meant(line: Line, said: _Said, team: str, fixture: Fixture) -> bool:
    if said.day and line.text[slice(*said.day)] != WEEKDAYS[fixture.day.weekday()]:
        return False
    if said.day and (fixture.day - line.around.day).days > _FURTHEST_WEEKDAY:
        return False
    if said.opponent:
        return line.name_at(said.opponent[0]).fits(fixture.opponent)
    if said.city:
        return line.name_at(said.city[0]).fits(team if fixture.home else fixture.opponent)
    return (fixture.day - line.around.day).days <= _WEEK


def _names_the_game(claims: list[Claim]) -> bool:
    """Whether the day and the first name fit, so that no other game can be meant."""
    verdicts = {claim.attribute.rpartition("_")[2]: claim.verdict for claim in claims}
    name = verdicts.get("OPPONENT", verdicts.get("CITY", "supported"))
    return name == verdicts.get("DAY", "supported") == "supported"


def _claims(judge: Judge, said: _Said, fixture: Fixture | None) -> Iterator[Claim]:
    line = judge.line
    venue = said.venue.span() if said.venue else None
    spans = {"OPPONENT": said.opponent, "DAY": said.day, "CITY": said.city, "VENUE": venue}
    for part, span in spans.items():
        if span is None:
            continue
        written = line.written(span)
        is_true, words = _truth(judge, said, part, span, fixture) if fixture else (None, None)
        expected = like(written, words) if words else None
        claim = judge.claim(span, f"NEXT_{part}", written, is_true, expected)
        # A team can "remain home" and be the visitor, so this is no ground to cut a sentence.
        is_loose = part == "VENUE" and claim.sure and not expected
        yield doubted(claim, LOOSE if is_loose else "")


def _truth(
    judge: Judge, said: _Said, part: str, span: Span, fixture: Fixture
) -> tuple[bool | None, str | None]:
    """Whether one part is right, and the words that would be."""
    line, symbol = judge.line, judge.line.text[slice(*span)]
    if part == "DAY":
        day = WEEKDAYS[fixture.day.weekday()]
        return symbol == day, day
    if part == "OPPONENT":
        name = line.name_at(span[0])
        words = in_form(name.form, fixture.opponent, fixture.opponent_city)
        return name.fits(fixture.opponent), words
    if fixture.home is None:
        return None, None
    if part == "VENUE":
        assert said.venue
        words = _OTHER_VENUE[symbol] if _SWAPPABLE.match(line.text, span[0]) else ""
        return fixture.home == bool(said.venue["home"]), words
    own = line.around.teams[judge.entity].games[-1].team
    host, city = (own.name, own.city) if fixture.home else (fixture.opponent, fixture.opponent_city)
    # A team doesn't "head to" its own city.
    stays = fixture.home and not line.text.endswith(" in ", 0, span[0])
    return is_city_of(line.name_at(span[0]), host, city, line.names), None if stays else city
