"""A team's wins and losses in its last games, at home, or on the road."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from flap.facts.season.evidence import of_results
from flap.facts.season.judging import Judge, Reading, all_true, kindest, like
from flap.facts.season.lines import Line
from flap.facts.season.timing import has_condition, timing
from flap.facts.season.wording import leading_number, pattern
from flap.facts.verdicts import Claim
from flap.games.surroundings import Result

_VERB = r"(?:(?P<won>{won})|(?P<lost>{lost})) (?:just |only )?"
_NOUN = r"(?:(?P<won>{win})|(?P<lost>{loss}))"
_COUNT = r"(?P<count>{nth}|{n})"
_PAIR = r"(?P<wins>{n}) - (?P<losses>{n})"
_PLACE = r"(?P<place>home|road)"
_LAST = rf"(?P<last>{{n}})(?: (?:{_PLACE} )?{{game}})?(?! (?:minutes|seconds|quarters) )"
_RECORDS = [
    pattern(rf" {source}(?= )")
    for source in (
        rf"{_VERB}(?P<count>{{n}}) (?:{{game}} )?(?:out )?(?:of|in) "
        rf"(?:{{their}} {{last}} )?{_LAST}",
        rf"(?:{_VERB}{{n}} (?:{{game}} )?(?:straight|in a row)(?: {{game}})? (?:, )?and )"
        rf"(?P<count>{{n}}) (?:out )?of {{their}} {{last}} {_LAST}",
        rf"{_COUNT} {_NOUN} (?:in|over|out of) (?:{{their}} {{last}} |(?={{n}} {{game}})){_LAST}",
        rf"{_PAIR} (?:record )?(?:in|over|across|during) {{their}} {{last}} {_LAST}",
        rf"(?P<count>{{n}}) {_PLACE} {_NOUN} in (?P<played>{{n}}) (?:{{game}}|attempts|chances)"
        r"(?: away from(?: [\w']+){1,4})?",
        rf"{_COUNT} (?:{_PLACE} )?{_NOUN} {{season}}",
        rf"(?:to|are|is|now|were|was|just|only|an?|\w+ing) {_PAIR} (?:record |mark )?"
        rf"(?:at|on the) {_PLACE}",
        rf"{_PAIR} {_PLACE} (?:record|mark)",
        rf"{_PLACE} (?:record|mark) (?:to|of|at|is) {_PAIR}",
    )
]
_ANY = pattern(r" (?:{won}|{lost}|{win}|{loss}|home|road|{last}) ")
_OPPOSITES = {"won": "lost", "lost": "won", "dropped": "won"}
# More than any record: such a pair is a score.
_MOST_GAMES = 82


def record_claims(line: Line) -> Iterator[Claim]:
    if not _ANY.search(line.text):
        return
    for match in (match for record in _RECORDS for match in record.finditer(line.text)):
        said = match.groupdict()
        if int(said.get("wins") or 0) + int(said.get("losses") or 0) > _MOST_GAMES:
            continue
        teams = line.teams_at(match.start() + 1)
        # "Their first win of the season" and its like often follow the other team's name.
        if len(teams) == 1 and not said.get("count", "0").isdigit():
            teams.append(line.other_team(teams[0]))
        yield from kindest(teams, partial(_read, line, match))


def _read(line: Line, match: re.Match[str], team: str) -> list[Claim]:
    """The claims with tonight's game, or without it if the words allow and that fits."""
    season, said = line.around.teams[team], match.groupdict()
    when = timing(line, match.span())
    reading: Reading = "sure" if when == "now" and said.get("last") else "doubtful"
    is_bare = said.get("last") and not re.search(" (?:last|past|previous|prior) ", match[0])
    if when == "unclear" or has_condition(line, match.span()) or season.games[-1].playoff:
        reading = "loose"
    elif is_bare or said.get("count") == "1st":
        reading = "doubtful"
    known = season.games[-season.unbroken :]
    stretches = [known[:-1], known] if when == "before" else [known, known[:-1]]
    if when == "now" and " now " in line.text[max(0, match.start() - 12) : match.start() + 1]:
        stretches.pop()
    readings = [
        list(_claims(line, match, team, reading, games, season.is_whole)) for games in stretches
    ]
    return next(filter(all_true, readings), readings[0])


def _claims(
    line: Line,
    match: re.Match[str],
    team: str,
    reading: Reading,
    games: Sequence[Result],
    is_known: bool,
) -> Iterator[Claim]:
    said = match.groupdict()
    place, last = said["place"], int(said.get("last") or 0)
    scope = f":LAST{last}" * bool(last) + f":{place}".upper() * bool(place) or ":SEASON"
    has_places = not place or all(game.home is not None for game in games)
    games = [game for game in games if not place or game.home == (place == "home")]
    if last > len(games) and is_known and has_places:
        # The writer may be counting into the season before.
        judge = Judge(
            line, team, "loose" if place or reading == "loose" else "doubtful", of_results(games)
        )
        yield judge.claim(match.span("last"), "GAMES:SEASON", last, False, None)
        return
    games, is_known = games[-last:], has_places and (len(games) >= last if last else is_known)
    judge = Judge(line, team, reading, of_results(games))
    wins = sum(game.won for game in games)
    counts = {"wins": wins, "losses": len(games) - wins, "played": len(games)}
    topics = {"wins": "WINS", "losses": "LOSSES", "played": "GAMES"}
    if said.get("count"):
        verb, kind, other = ("won", "wins", "losses") if said["won"] else ("lost", "losses", "wins")
        topics["count"], counts["count"] = topics[kind], counts[kind]
        stated = leading_number(said["count"])
        is_plain = " and " not in match[0] and said[verb] in _OPPOSITES
        if is_known and is_plain and counts[other] == stated > counts[kind] + 1:
            written = line.written(match.span(verb))
            expected = like(written, _OPPOSITES[said[verb]])
            yield judge.claim(match.span(verb), topics[kind] + scope, written, False, expected)
            return
    for group, topic in topics.items():
        if said.get(group):
            truth = counts[group] if is_known else None
            yield judge.count(
                match.span(group), topic + scope, [truth], least=int(group == "count")
            )
