"""What the judges of words share: which team a word is about, and which game."""

import re
from collections.abc import Callable, Iterator

from flap.facts.check.paired_numbers import pair_part
from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.extract.pairs import STATISTIC
from flap.facts.measures import team_named
from flap.facts.verdicts import Claim
from flap.games.game import Team

Judge = Callable[[Sentence, Hit], Iterator[Claim]]

_SCORE_TO = re.compile(r" # - # (?:in the \w+ \w+ )?to $")
_OBJECT = re.compile(r"(?: by| out| past)?(?: the)?(?: \w+)? <team>(?: \( # - # \))?")
_TO_A_SCORE = re.compile(r" (?:[,(] |by an? (?:score of )?)?")
_A_PART = (
    r"(?:in|on|for|at|from|during|over|after|through(?:out)?|to (?:start|open|close)) "
    r"(?:(?:most|much) of )?(?:the |total )?(?:(?!an? )\S+ ){0,2}?"
    rf"(?:{STATISTIC}|bench|quarters?|periods?|frame|half|halftime|stretch(?:es)?|minutes|tip|deep"
    r"|(?:first|second|third|fourth)(?= [,.]| and| but| #| by))(?= )"
    r"|inside(?= \W| and| but| all)|early|down (?:low|the)|off the dribble|to (?:\w+ )?loose"
)
_PART_FOLLOWS = re.compile(
    rf"(?: [,(])?(?: # (?:-|to) #(?: [,)])?| by #(?: points?)?)? (?:{_A_PART}|(?<=# ){STATISTIC}) "
)
_PART_OPENS = re.compile(rf" (?:{_A_PART}) , [^,]*$")


def team_meant(sentence: Sentence, hit: Hit) -> Team | None:
    if "team" in hit.groups:
        return team_named(sentence.game, sentence.outline.names[hit.groups["team"][0]].entity)
    later = (actor for actor in sentence.cast.actors if actor.is_subject and actor.is_team)
    if sentence.line.startswith(" playing ") and (subject := next(later, None)):
        return team_named(sentence.game, subject.parties[0].entity)
    return sentence.team_at(hit.start)


def is_loosely_tied(sentence: Sentence, hit: Hit) -> bool:
    """Whether a word could be about a team that is named between the subject and it."""
    subject = sentence.subject_before(hit.start)
    if subject is None or "team" in hit.groups or hit.cue.words in ("at home", "on the road"):
        return False
    # In "outscored the Magic 30-20 to pull away" it is the subject that does.
    if _SCORE_TO.search(sentence.line, 0, hit.start):
        return False
    team = sentence.cast.team_of(subject.parties[0]).entity
    return any(
        name.kind == "team" and name.entity != team and subject.start < place < hit.start
        for place, name in sentence.outline.names.items()
    )


def after_the_object(line: str, end: int) -> int:
    """The end of the team's name that follows a verb, or else the verb's own."""
    found = _OBJECT.match(line, end)
    return found.end() if found else end


def is_of_a_part(sentence: Sentence, hit: Hit) -> bool:
    """Whether a team won only a period or a statistic: "beat the Magic on the boards"."""
    line, end = sentence.line, after_the_object(sentence.line, hit.end)
    pairs = (each for each in sentence.readings if each.kind == "sides")
    pair = next((each for each in pairs if _TO_A_SCORE.fullmatch(line, end, each.start)), None)
    if pair and (part := pair_part(sentence, pair)) is not None:
        return bool(part) or pair.values[0][0] != "PTS"
    is_a_verb = line[hit.start : hit.end] not in ("win", "victory", "loss", "defeat")
    return is_a_verb and bool(
        _PART_FOLLOWS.match(line, end) or _PART_OPENS.match(line, 0, hit.start)
    )


def is_elsewhere(sentence: Sentence, hit: Hit) -> bool:
    """An opening that names both teams is about their game, whatever else it mentions."""
    teams = {name.entity for name in sentence.outline.names.values() if name.kind == "team"}
    is_the_news = sentence.is_the_news(hit.start) and len(teams) == 2
    if is_the_news and hit.cue.kind in ("result", "day", "arena"):
        return sentence.counts_other_games(*hit.span)
    return sentence.is_elsewhere(*hit.span)
