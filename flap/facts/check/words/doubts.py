"""Tells a word that is surely wrong from one that may only have been misread."""

import re

from flap.facts.check.number_doubts import A_PART, ANOTHER_GAME, ANOTHER_MEANING, ANOTHER_OWNER
from flap.facts.check.periods import periods
from flap.facts.check.sentence import Sentence
from flap.facts.check.wording import ends_plainly, is_clearly_about, may_be_another_game
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import after_the_object
from flap.facts.extract.scope import WEEKDAY, own_weekday
from flap.facts.measures import player_named, team_named, team_of
from flap.facts.verdicts import Claim

LOOSE = "These words are often used loosely."
# Kinds of cue that imply their claim, and don't state it.
_IMPLIED = {
    "teammate": "His team is inferred from the sentences before, not written.",
    **dict.fromkeys(("behind", "only", "key", "mood", "fate", "comeback", "near"), LOOSE),
    "blend": ANOTHER_OWNER,
}
_NAMES_THE_MEASURE = re.compile(
    r" (?:scorers?|most points|in (?:scoring|points|rebound\w+|assists|steals|block\w+|minutes)) "
)
_A_UNIT = re.compile(r" (?:bench|unit|reserves?|starters?|starting|frontcourt|backcourt|guards) ")
_TELLS_A_RESULT = re.compile(r" (?:w[io]n|lost|loss|victory|beat|defeat\w*|fell|played|# - #) ")
_OF_THE_GAME = re.compile(
    r" (?:[,(] )?(?:# (?:-|to) #|by|in (?:an? )?(?:\w+ )?(?:overtime|ot|<team>|front)|at|behind|to"
    r"|thanks|with|for the \w+ (?:time|straight)|last night|this \w+|over|against) "
)
_CHANGES_A_LEAD = re.compile(
    r" (?:cut|shav|trim|eras|overc[ao]m|wip|blew|squander|extend|stretch)\w* "
)
_KEPT_DOWN = re.compile(r" (?:held|limited|stifled|kept) ")


def word_doubt(sentence: Sentence, hit: Hit, claim: Claim) -> str:
    """Why a contradicted word may have been misread. Empty if it is surely wrong."""
    kind = hit.cue.kind
    if kind in _IMPLIED:
        return _IMPLIED[kind]
    if kind in ("day", "arena", "city"):
        return "" if _is_this_games(sentence, hit) else ANOTHER_GAME
    if not sentence.is_the_news(hit.start) and may_be_another_game(sentence, hit.start):
        return ANOTHER_GAME
    if claim.attribute.startswith("PLAYER-"):
        return _player_doubt(sentence, hit, claim)
    return _scope_doubt(sentence, hit, claim) or _team_doubt(sentence, hit, claim)


def _is_this_games(sentence: Sentence, hit: Hit) -> bool:
    line = sentence.line
    if hit.cue.kind == "day" and not sentence.is_opening:
        return True  # It is judged only if it repeats the opening's, or surely means this game.
    teams = {name.entity for name in sentence.outline.names.values() if name.kind == "team"}
    first = own_weekday(line)
    has_one_day = len(set(WEEKDAY.findall(line, first.start() if first else 0))) < 2
    return (
        sentence.is_opening and has_one_day and bool(len(teams) > 1 or _TELLS_A_RESULT.search(line))
    )


def _player_doubt(sentence: Sentence, hit: Hit, claim: Claim) -> str:
    line, kind = sentence.line, hit.cue.kind
    clause = sentence.clause(*hit.span)
    if kind == "led" and not _NAMES_THE_MEASURE.search(line, *clause):
        return "To lead a team need not mean to score the most."
    if claim.attribute.endswith(("_RANK_TEAM", "_RANK_GAME")) and _A_UNIT.search(line, *clause):
        return ANOTHER_MEANING
    if kind == "member" and (" played for " in line or sentence.is_elsewhere(*hit.span)):
        return ANOTHER_GAME
    is_named_here = "player" in hit.groups or line.startswith("<player>", hit.start)
    return (
        ""
        if is_named_here or is_clearly_about(sentence, claim.entity, hit.start)
        else ANOTHER_OWNER
    )


def _scope_doubt(sentence: Sentence, hit: Hit, claim: Claim) -> str:
    line, kind = sentence.line, hit.cue.kind
    if kind == "margin" and _CHANGES_A_LEAD.search(line, 0, hit.start):
        return A_PART
    if kind == "result" and (end := after_the_object(line, hit.end)) > hit.end:
        has_a_score = line.startswith((" # - #", " , # - #"), end)
        if line.startswith("dominated", hit.start) and not has_a_score:
            return LOOSE
        return "" if ends_plainly(line, end) or _OF_THE_GAME.match(line, end) else ANOTHER_MEANING
    if (
        kind in ("margin", "edge", "lead", "half", "own", "scorers")
        and "NAME" not in claim.attribute
    ):
        is_whole = not re.search(r"_(?:QTR|HALF|OT|REGULATION)", claim.attribute)
        named = [each for each in periods(sentence) if not line.startswith("from ", each.start)]
        return A_PART if len(named) > (not is_whole) else ""
    return ""


def _team_doubt(sentence: Sentence, hit: Hit, claim: Claim) -> str:
    game, line = sentence.game, sentence.line
    # A margin is the same from either side.
    if "team" in hit.groups or claim.entity is None or claim.attribute.endswith("_MARGIN"):
        return ""
    subject, team = sentence.subject_before(hit.start), sentence.team_at(hit.start)
    if hit.cue.value == "GAME" or hit.cue.kind == "opponent_of":
        return ""
    if subject is None or team is None:
        return ANOTHER_OWNER
    if hit.cue.kind == "record":
        stated = next((each for each in sentence.readings if each.start > hit.start), None)
        record = [team.stats.get("TEAM-WINS"), team.stats.get("TEAM-LOSSES")]
        return "" if stated and [n.value for _, n in stated.values] == record else ANOTHER_OWNER
    if not subject.is_team:
        named = [name.entity for name in sentence.outline.names.values()]
        sides = {team_of(game, p).name if (p := player_named(game, n)) else n for n in named}
        is_his = sides == {team.name} and not _KEPT_DOWN.search(line)
        return "" if is_his and team_named(game, claim.entity) else ANOTHER_OWNER
    is_near = sentence.is_opening or sentence.clause(*hit.span)[0] <= subject.start
    return "" if is_near and is_clearly_about(sentence, team.name, hit.start) else ANOTHER_OWNER
