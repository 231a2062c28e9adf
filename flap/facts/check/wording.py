"""Whether wording is plain enough to be sure of.

The rules that read a number list what changes its meaning, and new wording gets past any such list.
These patterns list what is known to leave the meaning alone. Anything else is a doubt.
"""

import re

from flap.facts.check.sentence import Sentence
from flap.facts.extract.readings import Reading
from flap.facts.measures import player_named, team_named, team_of

# The rest of a phrase that a rule read only the start of: "from three" + "point range".
_REST = r"(?: (?:point|pointers?|range|line|land|goals?|attempts|shooting|shots|tries|throws))*"
_DEGREE = (
    r"(?:(?:just|only|another|all|matching|exactly|(?:a total|a pair|a trio) of"
    r"|(?:an? )?(?:game|team|season|career|bench) (?:high|best|leading)(?: of)?"
    r"|an?(?: (?!run|stretch|span)\w+){0,2}?) )?"
)
_JOINT = re.compile(
    rf"{_REST}(?: (?:fg|3pt|ft|\)|,|\(|and|on|in|over|across|with|plus|along(?:side)?|to go"
    rf"|(?:double|triple) double(?: that also included)?|off the bench))+ {_DEGREE}"
)
_VERBS = (
    r"ha[ds]|having|got|went|going|shot|shooting|hit(?:ting)?|ma(?:de|king)|sank|sinking|took"
    r"|(?:scor|add|tall[iy]|total+|post|record|regist[e]r|notch|collect|grabb|contribut|suppl[iy]"
    r"|provid|manag|amass|accru|accumulat|deliver|generat|produc|muster|compil|logg|play|nett"
    r"|dropp|snagg|snar|corrall|secur|dish|drain|bur[iy]|nail|convert|attempt|committ?|block"
    r"|swatt|forc|finish|launch|hoist|haul)(?:e|es|s|ed|ing)?"
    r"|(?:chipp?|pitch|pour|haul|turn|put)\w* in|(?:put\w*|rack\w+|pick\w+) up|(?:dish|hand)\w+ out"
    r"|(?:pull|knock|ripp|brought|took)\w* down|connect\w+ on|(?:ball|it) over"
    r"|(?:<team>|them|visitors|hosts|forced) into|to the (?:free throw )?line"
    r"|(?:went|going|go|explod\w+|erupt\w+|combin\w+|went off|good) for"
    r"|(?:finish|end|le[ad]|pac|follow|chipp|pitch|contribut|supplement|complement|scorer|next"
    r"|behind|second|double|sheet|along|starr|perform)\w* (?:[^ #,]+ ){0,6}?(?:, )?with|to go with"
    r"|came (?:away|up) with"
    r"|<player> (?:with|\()|(?:<player>|<team>) 's?|(?:double|line) of|(?:led|paced) by"
    r"|(?:h[eo]ld|limit)\w* (?:the )?(?:<team>|<player>|them) to|(?:held|limited) to"
)
_LEADS_IN = re.compile(rf" (?:{_VERBS}) {_DEGREE}$")
_SUMS_UP = re.compile(rf" (?:(?:finish|end)\w+ (?:\w+ ){{0,2}}with|total\w+) {_DEGREE}$")
_ENDS = re.compile(
    rf"{_REST} (?:$|(?:[.;:!()]|--|''|,(?! (?:in|on|at|over|during|after|before|from) (?!#))"
    r"|and|but|while|as|(?:al)?though|despite|each|apiece|respectively|overall|himself|tonight"
    r"|(?:coming )?off the (?:bench|pine)|(?:from|off) (?:the|their) (?:bench|reserves)(?= \W)"
    r"|(?:on|for) the (?:night|game|evening|day|afternoon)|of (?:his|their) own(?= \W| and| on)"
    r"|(?:for|against|versus|to) (?:the )?(?:<team>|visitors|hosts)(?! (?:in|during|after) the)"
    r"|in (?:an?|the|their|his|\w+day 's) (?:[^ ,]+ ){0,4}?"
    r"(?:win|victory|loss|defeat|effort|return|debut|start(?! of))|in the (?:game|contest)"
    r"|in (?:total|all|defeat|addition)|that he|"
    r"to (?:lead|pace|go|power|lift|carry)|of (?:action|play|work)"
    r"|(?:double|triple) double|efforts?|night|performance|outing|tallies|played|en route"
    r"|(?:on )?\w+day|before fouling out|from <player>(?= \W| and)|led|paced|compared"
    r"|(?:was|were) an? (?:\w+ )(?:high|best)|all (?:night|game)|in # minutes|at home"
    r"|on the road) )"
)
_MOMENT = re.compile(
    r" (?:(?:first|second|the|each) half|half ?time|quarters?|periods?|frame|stanza|intermission"
    r"|break|run|spurt|stretch|span|surge"
    r"|(?:overtime|ot)(?! (?:win|victory|loss|defeat))|early|late|then|until|seconds|possessions?"
    r"|rally|comeback|timeout|clutch|crunch|\d+:\d+|the (?:first|second|third|fourth)(?= \W)"
    r"|already|c[ao]m(?:e|ing) back|re ?enter\w+"
    r"|return(?:ed|ing)|(?:opening|closing|final|first|last) (?:# )?minutes?)(?= )"
)
_SHARE_OF_IT = re.compile(r" (?:including|# of (?:them|which|those)|, (?:with )?# (?:in|coming)) ")
_OTHER_GAMES = re.compile(
    r" (?:<other>|last|previous|ago|earlier|meetings?|season|career(?! high| best)|year|college"
    r"|since|game in which|averag\w+|usual\w*|would|could|if|needs?)(?! high| best)(?= )"
)
_GOVERNED = re.compile(
    r" (?:on|to|of|with|over|against|for|past|than|whom?|(?<!led )(?<!paced )by|\w+ed|\w+ing) $"
)
_OWNS_SOMETHING_ELSE = re.compile(rf"'s? (?!{_DEGREE}#)")
_ONE_OF_TWO = re.compile(r" the (?:former|latter) ")
_SOME_TEAM = re.compile(r" (?:hosts|visitors|guests|opponents?|(?:home|road) (?:team|squad)) ")


def stat_line(sentence: Sentence, reading: Reading) -> list[Reading]:
    """The readings that are listed with one: "20 points on 8-15 shooting and nine boards"."""
    lines: list[list[Reading]] = []
    for each in sentence.readings:
        last = lines[-1][-1] if lines else None
        is_listed = last and _JOINT.fullmatch(sentence.line, last.end, each.start)
        if last and is_listed and not {last.kind, each.kind} & {"sides", "record"}:
            lines[-1].append(each)
        else:
            lines.append([each])
    return next(line for line in lines if reading in line)


def starts_plainly(line: str, start: int) -> bool:
    """Whether the words before a number just say that someone had it."""
    return bool(_LEADS_IN.search(line, max(0, start - 90), start))


def ends_plainly(line: str, end: int) -> bool:
    """Whether the words after a count leave it a total of the whole game."""
    return bool(_ENDS.match(line, end))


def may_be_a_part(sentence: Sentence, start: int) -> bool:
    """Whether the sentence, or the one that it leans on, dwells on a moment of the game."""
    line = sentence.line
    if _SUMS_UP.search(line, 0, start):
        return False
    share = _SHARE_OF_IT.search(line, start)
    own = line[: share.start() + 1] if share else line
    return bool(_MOMENT.search(own) or _MOMENT.search(_leaned_on(sentence, start)))


def may_be_another_game(sentence: Sentence, start: int) -> bool:
    return bool(_OTHER_GAMES.search(_leaned_on(sentence, start) + sentence.line[:start]))


def is_clearly_about(sentence: Sentence, entity: str | None, place: int) -> bool:
    """Whether the words at a place can only be about this player or team."""
    if team_named(sentence.game, entity):
        return _is_the_team(sentence, entity, place)
    named = [at for at, n in sentence.outline.names.items() if n.kind == "player" and at < place]
    if not named:
        names = sentence.previous.names.values() if sentence.previous else ()
        earlier = {name.entity for name in names if name.kind == "player"}
        is_latest = entity in sentence.named_before[-1:]
        is_alone = earlier == {entity} or (not earlier and is_latest)
        return is_alone and sentence.subject_before(place) is not None
    actor = next((a for a in sentence.cast.actors if a.start <= named[-1] < a.end), None)
    if actor is None or entity not in [party.entity for party in actor.parties]:
        return False
    if _ONE_OF_TWO.search(sentence.line, actor.start, place) and len(actor.parties) == 1:
        return False
    is_an_owner = _OWNS_SOMETHING_ELSE.match(sentence.line, actor.end)
    return not is_an_owner and not _GOVERNED.search(sentence.line, 0, actor.start)


def _is_the_team(sentence: Sentence, team: str | None, place: int) -> bool:
    subject, names = sentence.subject_before(place), sentence.outline.names
    if subject is None or _SOME_TEAM.search(sentence.line, 0, place):
        return False
    if subject.start in names:
        return names[subject.start].entity == team
    # "They" and "the bench" are those of the one team that has just been spoken of.
    nearby = [name for at, name in names.items() if at < place]
    nearby = nearby or list(sentence.previous.names.values() if sentence.previous else ())
    players = [player_named(sentence.game, name.entity) for name in nearby]
    teams = {
        team_of(sentence.game, player).name if player else name.entity
        for name, player in zip(nearby, players, strict=True)
    }
    return teams == {team}


def _leaned_on(sentence: Sentence, place: int) -> str:
    """The previous sentence, if this one goes on about the same player or names nobody."""
    if sentence.previous is None:
        return ""
    named = [name for at, name in sentence.outline.names.items() if at < place]
    earlier = {name.entity for name in sentence.previous.names.values() if name.kind == "player"}
    return sentence.previous.line if not named or named[-1].entity in earlier else ""
