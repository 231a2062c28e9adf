"""What the judges of words share: which team a word is about, and which game."""

import re
from collections.abc import Callable, Iterator

from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.measures import team_named
from flap.facts.verdicts import Claim
from flap.games.game import Team

Judge = Callable[[Sentence, Hit], Iterator[Claim]]

_SCORE_TO = re.compile(r" # - # (?:in the \w+ \w+ )?to $")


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


def is_elsewhere(sentence: Sentence, hit: Hit) -> bool:
    """An opening that names both teams is about their game, whatever else it mentions."""
    teams = {name.entity for name in sentence.outline.names.values() if name.kind == "team"}
    is_the_news = sentence.is_the_news(hit.start) and len(teams) == 2
    if is_the_news and hit.cue.kind in ("result", "day", "arena"):
        return sentence.counts_other_games(*hit.span)
    return sentence.is_elsewhere(*hit.span)
