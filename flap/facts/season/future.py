"""Where a sentence speaks of games to come, and of which team's."""

from collections.abc import Iterator
from typing import NamedTuple

from flap.facts.season.lines import Line
from flap.facts.season.wording import pattern

_WILL = (
    r"(?<!at )will|'ll|wo n't (?:play|be back|take)|up next|next up|(?<=^ )next|on deck|upcoming"
    r"|next (?:\w+ )?(?:game|contest|matchup|fixture|test|opponent)s?|off (?:again )?until"
)
_SURELY_TO_COME = pattern(rf" (?:{_WILL})(?= )")
_TO_COME = pattern(
    rf" (?:{_WILL})(?= )|(?:<team>|\)|they|teams|now|then|next|also|series|meanwhile ,|however ,)"
    r" (?:heads?|travels?|hosts?|visits?|faces?|returns?|remains? (?:home|at home|on the road|in)"
    r"|stays?|welcomes?|awaits?|takes? on|plays?|looks? (?:to|ahead)|hopes? to|go(?:es)? "
    r"(?:on|back)"
    r"|(?:continue|conclude|begin|start|open|finish|wrap|close|kick|end)(?:e?s)? (?:\w+ )?"
    r"(?:their|its|an?)(?= (?:\S+ ){0,4}(?:trip|homestand|stand|swing))|hits? the road|shifts?"
    r"|(?:have|has|gets?) (?:\S+ ){1,4}(?:off|rest)|(?:are|is|'re) (?:back|home|off|at home|set to"
    r"|slated|scheduled|on the road))(?= )"
)
_SUBJECT = pattern(
    r"(?:^|,|;| while| whilst| whereas| as| but| meanwhile| next| (?:next|up|deck|as|game) for"
    r"|^ for)"
    r" (?:the )?(?P<plain><team>)"
    r"| and (?:the )?(?P<joined><team>)(?! (?:on |in |at |\.|{day}))"
    r"|(?<!against)(?<!against the)(?<!with the) (?P<willing><team>)(?= {record}(?:will|'ll) )"
    r"| with (?:the )?(?P<doing><team>)(?= (?!\w*(?:even|morn)ing)\w+ing | set )"
)
_ASIDE = pattern(r"<team> {record}, (?:who|which|after|having|fresh|coming) [^,]*,(?= )")


class Outlook(NamedTuple):
    """The words on one team's games to come."""

    start: int
    end: int
    teams: list[str]
    """The likelier first. Only one if it is written."""


def future_from(line: Line) -> int:
    """The place from which a sentence is about games to come, or its end."""
    # An opening may tell of this game in the present tense.
    cue = (_SURELY_TO_COME if line.sentence.is_opening else _TO_COME).search(line.text)
    return cue.start() if cue else len(line.text)


def outlooks(line: Line) -> Iterator[Outlook]:
    cue = future_from(line)
    if cue == len(line.text):
        return
    places = [match.start(match.lastgroup or 0) for match in _SUBJECT.finditer(line.text)]
    earlier = [place for place in places if place <= cue]
    later = [place for place in places if place > cue]
    ends = [*later, len(line.text)]
    subject = line.subject_before(cue + 1)
    is_theirs = earlier and not (subject and subject.place > earlier[-1] and not subject.is_team)
    teams = _written(line, earlier[-1]) if is_theirs else line.teams_at(cue + 1)
    yield Outlook(cue, ends[0], teams)
    for place, end in zip(later, ends[1:], strict=True):
        aside = _ASIDE.match(line.text, place, end)
        yield Outlook(aside.end() if aside else place, end, _written(line, place))


def _written(line: Line, place: int) -> list[str]:
    team = line.own_team(place)
    return [team] if team else list(line.around.teams)
