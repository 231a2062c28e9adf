"""Season-highs and season-lows. A career-high can be contradicted, but never supported."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from flap.facts.season.evidence import NOUNS, of_rows
from flap.facts.season.histories import history_of
from flap.facts.season.judging import Judge, Reading, kindest
from flap.facts.season.lines import Line
from flap.facts.season.wording import pattern, statistic_of
from flap.facts.verdicts import Claim

_HIGH = pattern(r" (?P<words>(?P<span>season|career) (?:(?P<high>high|best)|low|worst)s?)(?= )")
_NUMBER_AFTER = pattern(r"(?: tying| matching)?(?: of| with)? (?P<number>{n}) (?:total )?{stat} ")
_NUMBER_BEFORE = pattern(
    r" (?P<number>{n}) {stat} (?:(?:, )?(?:which )?(?:also )?(?:were|was|marked|tied|matched|set"
    r"|represented) (?:also )?|, |\( )(?:a|his) (?:new )?$"
)
_COLUMN_AFTER = pattern(r" (?:in|for) (?P<stat>{stat}|scoring) ")
_COLUMN_BEFORE = pattern(
    r" (?:the|his) (?P<stat>{stat}) (?:total )?(?:were|was) (?:also )?a (?:new )?$"
)
_NOT_TONIGHT = pattern(
    r" (?:shy|short|off|from|previous|prior|after|near|nearly|close|than|behind|below|of his"
    r"|within|not|n't)"
    r" (?:\S+ ){0,4}$"
)
_PART = pattern(r" (?:quarter|half|period|frame|bench points) ")
_SHOWN = 3


def high_claims(line: Line) -> Iterator[Claim]:
    text = line.text
    for match in _HIGH.finditer(text):
        before, place = (text, 0, match.start() + 1), match.start() + 1
        if _NOT_TONIGHT.search(*before):
            continue
        if found := _NUMBER_AFTER.match(text, match.end()) or _NUMBER_BEFORE.search(*before):
            yield from _of_a_number(line, match, line.offsets(found.span("number"))[0])
        elif found := _COLUMN_AFTER.match(text, match.end()) or _COLUMN_BEFORE.search(*before):
            column = statistic_of(found["stat"].replace("scoring", "points"))
            yield from kindest(
                line.players_at(place), partial(_read, line, match, column, "doubtful")
            )


def _of_a_number(line: Line, match: re.Match[str], offset: int) -> Iterator[Claim]:
    """The number's own claim says whose it is, and of what."""
    for claim in line.claims:
        column = claim.attribute.partition("-")[2].replace("TOV", "TO")
        owner = claim.entity or ""
        is_known = owner in line.around.players or owner in line.around.teams
        if claim.start == offset and is_known and column in NOUNS:
            # "Held them to a season-low" may be either team's low.
            is_plain = claim.verdict == "supported" and owner in line.around.players
            reading: Reading = "sure" if is_plain else "doubtful"
            if claim.verdict == "unverifiable":
                if _tonight(line, owner, column) != claim.value:
                    continue
                reading = "doubtful"
            if owner in line.around.teams and (not match["high"] or "allow" in line.text):
                reading = "loose"
            yield from _read(line, match, column, reading, owner)


def _tonight(line: Line, owner: str, column: str) -> int | None:
    history = history_of(line.around, owner)
    return history.rows[-1].value(column) if history.has_tonight else None


def _read(
    line: Line, match: re.Match[str], column: str, reading: Reading, owner: str
) -> Iterator[Claim]:
    history, tonight = history_of(line.around, owner), _tonight(line, owner, column)
    if tonight is None:
        return
    is_high = bool(match["high"])
    if column == "TO" and re.search("best|worst", match["words"]):
        is_high = not is_high
    sign = 1 if is_high else -1
    rows = [row for row in history.rows[:-1] if row.value(column) is not None]
    is_whole = history.is_whole and len(rows) == len(history.rows) - 1
    rows.sort(key=lambda row: -sign * (row.value(column) or 0))
    # One better game settles it, whatever else is missing. A tie counts as a high.
    is_beaten = bool(rows) and sign * (rows[0].value(column) or 0) > sign * tonight
    if history.playoffs_from or _PART.search(line.text, match.end(), match.end() + 50):
        reading = "loose"
    judge = Judge(line, owner, reading, of_rows([history.rows[-1], *rows[:_SHOWN]], [column]))
    span, is_career = match.span("words"), match["span"] == "career"
    topic = f"{'CAREER_' * is_career}{'HIGH' if is_high else 'LOW'}:{column}"
    is_true = False if is_beaten else True if is_whole and not is_career else None
    claim = judge.claim(span, topic, line.written(span), is_true, None)
    if is_career and not is_beaten:
        claim = replace(claim, note="One season can't show a career's best.")
    yield claim
