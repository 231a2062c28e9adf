"""How often a player has done something: double-doubles, or games of so many points."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from flap.facts.season.evidence import Row, of_rows
from flap.facts.season.histories import History, history_of
from flap.facts.season.judging import Judge, Reading, kindest, run_length
from flap.facts.season.lines import Line
from flap.facts.season.timing import has_condition, timing
from flap.facts.season.wording import leading_number, pattern, statistic_of
from flap.facts.verdicts import Claim

_DOUBLE_COLUMNS = ("PTS", "REB", "AST", "STL", "BLK")
_DOUBLE_FIGURES = 10

_FEAT = (
    r"(?P<feat>(?P<double>double|triple) doubles?"
    r"|double (?:figures?|digits?)(?: (?:in )?(?P<figures>{stat})| scoring)?"
    r"(?: (?:{game}|effort|performance)s?)?"
    r"|(?:(?P<bound>at least|over|more than) )?(?P<least>{n}) (?P<plus>(?:or more|plus|\+) )?"
    r"(?P<stat>{stat})"
    r"(?P<mark> or more| (?:{game}|effort|performance|night|mark|plateau|threshold)s?)?)"
)
_COUNT = r"(?P<count>{nth}|{n})"
_SCOPE = (
    r"(?:(?P<run>in a row|{running}(?: {game})?)|(?P<season>{season})"
    r"|(?:in|over|of|out of) (?:{their} {last} |(?={n} {game}))(?P<last>{n})(?: {game})?)"
)
_COUNTS = [
    pattern(rf" {source}(?= )")
    for source in (
        rf"{_COUNT} (?P<run>{{running}}) (?:{{game}} (?:with|of|in|scoring) (?:a )?)?{_FEAT}",
        rf"{_COUNT} (?:{{game}} (?:with|of|in) (?:a )?)?{_FEAT} {_SCOPE}",
        rf"{_FEAT} (?:that |which |, which )?(?:was |is |mark\w+ |, )(?:\w+ly |also |just )?his "
        rf"(?P<count>{{nth}}) (?:such \w+ )?{_SCOPE}",
        rf"{_FEAT} (?:in|for) (?:the |his |a )?{_COUNT} (?:time |{{game}} )?{_SCOPE}",
        rf"{_FEAT} in (?:each of |all of |both of )?{{their}} (?P<every>{{last}}) {_COUNT}"
        r"(?: {game})?",
        rf"(?P<count>{{nth}}) time (?:that )?he (?:'s |has )?\w+ (?:the |a )?{_FEAT} {_SCOPE}",
    )
]
_ANY = pattern(r"{running}|in a row|{season}| {last} |{n} {game}")
_COUNTED = pattern(r" (?:{nth}|{n})(?: {game} (?:with|of|in)(?: a)?)?$")
_OTHER_FEAT = pattern(
    r" (?:under|than|below|single|near|nearly|averag\w+|combin\w+(?: for)?|exactly"
    r"|{stat} (?:, )?and"
    r"|{stat} ,)(?: at least)? $"
)


class _Feat(NamedTuple):
    name: str
    columns: Sequence[str]
    tests: Sequence[Callable[[Row], bool]]
    """One for each meaning that writers give it, the plainest first."""


def feat_claims(line: Line) -> Iterator[Claim]:
    if not _ANY.search(line.text):
        return
    for match in (match for count in _COUNTS for match in count.finditer(line.text)):
        opening = line.text[: match.start("feat")]
        is_near = opening.endswith((" near ", " nearly "))
        is_other = not match["double"] and bool(_OTHER_FEAT.search(opening))
        is_other = is_other or (match["stat"] == "minutes" and opening.endswith(" in "))
        # In "his third double-double in his last five" the five is no streak.
        is_counted = "every" in match.re.groupindex and _COUNTED.search(line.text, 0, match.start())
        if not (is_near or is_other or is_counted):
            yield from kindest(_owners(line, match), partial(_read, line, match))


def _owners(line: Line, match: re.Match[str]) -> list[str]:
    place = match.start() + 1
    if players := line.players_at(place):
        return players
    subject = line.subject_before(place)
    is_a_teams = subject and subject.is_team and line.text.endswith(" scored ", 0, place)
    return line.teams_at(place) if is_a_teams and match["least"] else []


def _feat(match: re.Match[str]) -> _Feat:
    if match["double"] == "triple":
        return _Feat("TRIPLE_DOUBLES", _DOUBLE_COLUMNS[:3], [lambda row: _doubles(row) >= 3])
    if match["double"]:
        # Some count triple-doubles among them, and some don't.
        tests = [lambda row: _doubles(row) >= 2, lambda row: _doubles(row) == 2]
        return _Feat("DOUBLE_DOUBLES", _DOUBLE_COLUMNS[:3], tests)
    column = statistic_of(match["stat"] or match["figures"] or "points")
    least = int(match["least"] or _DOUBLE_FIGURES)
    limits = [least + 1, least] if match["bound"] in ("over", "more than") else [least]
    return _Feat(f"{column}{limits[0]}", [column], [partial(_reaches, column, n) for n in limits])


def _doubles(row: Row) -> int:
    return sum(_reaches(column, _DOUBLE_FIGURES, row) for column in _DOUBLE_COLUMNS)


def _reaches(column: str, least: int, row: Row) -> bool:
    return (row.value(column) or 0) >= least


def _read(line: Line, match: re.Match[str], player: str) -> Iterator[Claim]:
    said, feat, history = match.groupdict(), _feat(match), history_of(line.around, player)
    is_ordinal, when = not match["count"].isdigit(), timing(line, match.span())
    did_it = history.has_tonight and feat.tests[-1](history.rows[-1])
    histories = [history, history.before_tonight()]
    if when == "before":
        histories.reverse()
    elif when == "now" and is_ordinal:
        histories.pop()
    truths = [
        count
        for each in histories
        for test in feat.tests
        for count in _counts(said, each, test, feat.columns)
    ]
    stated = leading_number(match["count"])
    if said.get("every") and any(truth and truth > stated for truth in truths):
        truths = [stated]
    is_run = said.get("run") or said.get("every")
    # A bare "20 points" may be an exact number, and "double figures" may be of anything.
    is_exact = match["least"] and not (match["bound"] or match["plus"] or match["mark"])
    reading: Reading = "sure" if when == "now" and did_it and match["double"] else "doubtful"
    # "His first in four games" may count from the last one, or from the game after it.
    is_vague = is_exact or (said.get("last") and match["count"] == "1st")
    is_vague = is_vague or any(_is_wrong_feat(line, match, claim) for claim in line.claims)
    if when == "unclear" or is_vague or has_condition(line, match.span()) or history.playoffs_from:
        reading = "loose"
    if is_run:
        topic, rows = f"STREAK:{feat.name}", history.known[-max(truths[0] or 0, stated) - 1 :]
    elif said.get("last"):
        topic, rows = (
            f"COUNT:{feat.name}:LAST{said['last']}",
            histories[0].rows[-int(said["last"]) :],
        )
    else:
        topic, rows = f"COUNT:{feat.name}:SEASON", list(filter(feat.tests[0], history.rows))
    judge = Judge(line, player, reading, of_rows(rows, feat.columns))
    yield judge.count(match.span("count"), topic, truths, least=2 if is_run else 1)


def _counts(
    said: dict[str, str], history: History, test: Callable[[Row], bool], columns: Sequence[str]
) -> list[int | None]:
    if any(row.value(column) is None for row in history.known for column in columns):
        return [None]
    if said.get("run") or said.get("every"):
        return [run_length(list(map(test, history.known)), history.is_whole)]
    stretches = [history.last(int(said["last"]))] if said.get("last") else history.seasons()
    return [None if rows is None else sum(map(test, rows)) for rows in stretches]


def _is_wrong_feat(line: Line, match: re.Match[str], claim: Claim) -> bool:
    """One mistake gets one verdict: the table has already denied tonight's double-double."""
    start, end = line.offsets(match.span("feat"))
    return claim.verdict == "contradicted" and claim.start < end and start < claim.end
