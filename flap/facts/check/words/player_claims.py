"""Judges what words claim of a player. `player_cues.py` has the words."""

import re
from collections.abc import Iterator, Sequence

from flap.facts.check.periods import period_after, periods
from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import Judge
from flap.facts.extract.actors import Actor
from flap.facts.measures import (
    DOUBLE_COLUMNS,
    DOUBLE_FIGURES,
    field_of,
    measure,
    player_named,
    rank_of,
    role_of,
    team_of,
)
from flap.facts.numbers import ORDINALS, ordinal
from flap.facts.verdicts import Claim
from flap.games.game import Player

_STATISTICS = {
    "PTS": r"scoring|points|scorers?",
    "REB": r"rebound\w*|boards|glass",
    "AST": r"assists",
    "STL": r"steals",
    "BLK": r"block\w+",
    "MIN": r"minutes|playing time",
    "FG3M": r"threes|three point\w*",
}
_IN_A_STATISTIC = re.compile(
    r" (?:in|on) (?:the |both )?(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _STATISTICS.items())
    + ") "
)
_WITH_THEIR_POINTS = re.compile(r"(?:<player> \( [^()]* \) (?:, )?(?:and )?){2,}$")
_NOT_A_COUNT = re.compile(r" (?:defensive\w*|defense|plus|efficiency|shooting|early|attempts) ")
_NUMBER_FOLLOWS = re.compile(r" (?:(?:of|with|tying|total of|\w+ing) )?(?=#)")
_NUMBER_IN_BRACKETS = re.compile(r" (?:,|\(|which was|good for|was|were)(?: an?)? $")
_IN_A_SERIES = re.compile(
    rf"(?<= )(?:{'|'.join(ORDINALS[1:])}|\d+(?:st|nd|rd|th)) (?:straight |consecutive )?$"
)
_TONIGHT = re.compile(r" (?:(?:it|this|that) (?:was|marked|is)|\w+ed|had|\w+ing|for) his $")
_ITS_COUNTS_BEFORE = re.compile(r"(?:# \w+ (?:, |and )?){2,}$")
_ITS_COUNTS_AFTER = re.compile(r" (?:of|with|\() (?:# \w+ (?:, )?(?:and )?){2,}(?=[.)] )")
_OF_THEM_ALL = re.compile(r"(?:(?:both|each|all) )?(?:came off the )?")
_EACH = re.compile(r"> (?:both|each|all) ")
# "Led the team with 12 rebounds" is about rebounds. With other counts it may be about points.
_HIS_OWN = (["PTS"], ["REB"], ["AST"], ["STL"], ["BLK"])
_UNITS = {"starter": "STARTERS", "reserve": "BENCH", "bench player": "BENCH"}


def _member(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    stated = sentence.outline.names[hit.start].entity
    actor = _actor(sentence, hit)
    players = sentence.players_of(actor)
    if not stated or not actor or not players or sentence.is_future(hit.start):
        return
    if (name := sentence.outline.names.get(actor.start)) and name.form == "first_name":
        return
    teams = [team_of(sentence.game, player).name for player in players]
    if len(set(teams)) == 1:
        yield sentence.claim(hit.span, players[0].name, "PLAYER-TEAM", stated, teams[0])
        return
    # Of a list with both teams' players, the odd ones are the mistake.
    for place, name in sentence.outline.names.items():
        player = player_named(sentence.game, name.entity)
        if player and actor.start <= place < actor.end:
            truth = team_of(sentence.game, player).name
            yield sentence.claim((place, place + 1), player.name, "PLAYER-TEAM", stated, truth)


def _role(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    actor, stated = _actor(sentence, hit), hit.cue.value
    players = sentence.players_of(actor)
    if not actor or not players or (stated != "absent" and sentence.is_denied(hit.start)):
        return
    if not _OF_THEM_ALL.fullmatch(sentence.line, actor.end, hit.start):
        players = players[:1] if actor.start > hit.start else players[-1:]
    truths = {player.name: role_of(sentence.game, player) for player in players}
    if stated in ("played", "absent"):
        truths = {player.name: "played" if player.played else "absent" for player in players}
    name = next((name for name, truth in truths.items() if truth != stated), players[0].name)
    truth = None if sentence.is_elsewhere(*hit.span) else truths[name]
    yield sentence.claim(hit.span, name, "PLAYER-ROLE", stated, truth)


def _share(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """The first number of "scored 49 of the Hawks' 101 points"."""
    players = sentence.players_of(sentence.subject_before(hit.start))
    value = sentence.outline.numbers[hit.start].value
    if players and value is not None:
        attribute = "+".join(["PLAYER-PTS", *(player.name for player in players[1:])])
        is_whole = not (sentence.is_elsewhere(*hit.span) or any(periods(sentence)))
        is_whole = is_whole and not re.search(r" (?:bench|first|last|final) ", sentence.line)
        truth = measure(sentence.game, players[0].name, attribute) if is_whole else None
        yield sentence.claim(hit.span, players[0].name, attribute, value, truth and truth.value)


def _double(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A second double-double in a row needs one in this game too."""
    start, actor = hit.start, _actor(sentence, hit)
    series = _IN_A_SERIES.search(sentence.line, 0, start)
    is_tonight = series and _TONIGHT.search(sentence.line, 0, series.start())
    players = sentence.players_of(actor)
    if series and is_tonight:
        start = series.start()
        if not sentence.subject_before(start):
            players = [p for p in [player_named(sentence.game, sentence.cast.player.entity)] if p]
    if not players or sentence.is_denied(start):
        return
    each = players if _EACH.search(sentence.line, 0, start) else players[-1:]
    player = next((p for p in each if _double_of(p, hit.cue.value) != hit.cue.value), each[0])
    truth = _double_of(player, hit.cue.value)
    if sentence.is_future(start) or (not is_tonight and sentence.is_elsewhere(*hit.span)):
        truth = None
    if truth == hit.cue.value and (other := _made_of_other_counts(sentence, hit, player)):
        truth = other
    yield sentence.claim((start, hit.end), player.name, "PLAYER-DOUBLE", hit.cue.value, truth)


def _made_of_other_counts(sentence: Sentence, hit: Hit, player: Player) -> str | None:
    """He has it, but "a 20-point, 2-assist double-double" names true counts that don't make it."""
    line = sentence.line
    listed = _ITS_COUNTS_BEFORE.search(line, 0, hit.start) or _ITS_COUNTS_AFTER.match(line, hit.end)
    counts = [
        (f"PLAYER-{statistic}", number.value or 0)
        for reading in sentence.readings
        if listed and listed.start() <= reading.start < listed.end()
        for statistic, number in reading.values
    ]
    needed = 2 if hit.cue.value == "double-double" else 3
    if len(counts) < needed or any(player.stats.get(column) != value for column, value in counts):
        return None
    if sum(value >= DOUBLE_FIGURES for _, value in counts) >= needed:
        return None
    return f"a {hit.cue.value} of other statistics"


def _near(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """How near is a matter of taste, but to have it, or to be only halfway, is not near."""
    players = sentence.players_of(_actor(sentence, hit))
    if len(players) != 1 or any(each not in players[0].stats for each in DOUBLE_COLUMNS[:3]):
        return
    [player], stated = players, f"near {hit.cue.value}"
    best = sorted((player.stats.get(column, 0) for column in DOUBLE_COLUMNS), reverse=True)
    weakest = best[1 if hit.cue.value == "double-double" else 2]
    truth = stated if DOUBLE_FIGURES // 2 < weakest < DOUBLE_FIGURES else None
    truth = truth or _double_of(player, hit.cue.value)
    is_here = not sentence.is_elsewhere(*hit.span)
    yield sentence.claim(hit.span, player.name, "PLAYER-DOUBLE", stated, truth if is_here else None)


def _double_of(player: Player, stated: str) -> str | None:
    count = sum(player.stats.get(column, 0) >= DOUBLE_FIGURES for column in DOUBLE_COLUMNS)
    if count >= (2 if stated == "double-double" else 3):
        return stated
    # Ten steals or blocks are so rare that a table without those columns still settles it.
    if player.played and any(column not in player.stats for column in DOUBLE_COLUMNS[:3]):
        return None
    return "double-double" if count == 2 else "neither"


def _figures(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    players = sentence.players_of(_actor(sentence, hit))
    if name := sentence.outline.names.get(hit.start):
        players = [each for each in sentence.game.players if each.name == name.entity]
    first = sentence.clause(*hit.span)[0]
    if not players or sentence.is_denied(hit.start) or "#" in sentence.line[first : hit.start]:
        return
    named = _IN_A_STATISTIC.match(sentence.line, hit.end)
    column = f"PLAYER-{named.lastgroup if named else 'PTS'}"
    player = min(players, key=lambda each: each.stats.get(column, 0))
    truth = None
    if column in player.stats and not sentence.is_elsewhere(*hit.span):
        truth = "double figures" if player.stats[column] >= DOUBLE_FIGURES else "single figures"
    yield sentence.claim(hit.span, player.name, f"{column}_FIGURES", "double figures", truth)


def _high(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    line = sentence.line
    follows = _NUMBER_FOLLOWS.match(line, hit.end)
    reading = next((r for r in sentence.readings if follows and r.start == follows.end()), None)
    if reading is None and not follows:
        before = [r for r in sentence.readings if r.end < hit.start]
        if before and _NUMBER_IN_BRACKETS.match(line, before[-1].end, hit.start):
            reading = before[-1]
    named = _IN_A_STATISTIC.match(line, hit.end)
    statistic = named.lastgroup if named else reading.values[0][0] if reading else None
    players = sentence.players_of(_actor(sentence, hit))
    if statistic and players:
        end = max(hit.end, reading.end if reading else 0)
        yield _first(sentence, hit, players, [statistic], end)


def _led(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """He led in the statistic that is named, or else in points or in the first that follows."""
    actor = _actor(sentence, hit)
    players = sentence.players_of(actor)
    if not actor or not players or sentence.is_denied(hit.start):
        return
    line, last = sentence.line, sentence.clause(*hit.span)[1]
    following = [reading for reading in sentence.readings if reading.start > hit.start]
    stop = min(last, following[0].start) if following else last
    if _NOT_A_COUNT.search(line, hit.end, stop):
        return
    if listed := _WITH_THEIR_POINTS.search(line, 0, hit.start):
        actors = [each for each in sentence.cast.actors if listed.start() <= each.start < hit.start]
        players = [player for each in actors for player in sentence.players_of(each)]
    earlier = [reading for reading in sentence.readings if actor.start < reading.start < hit.start]
    statistics = [reading.values[0][0] for reading in earlier[:1] or following[:1]]
    if named := _IN_A_STATISTIC.search(line, hit.end, stop):
        statistics = [str(named.lastgroup)]
    elif statistics[:1] not in _HIS_OWN or " the way " in line[hit.end : stop]:
        statistics = ["PTS", *(each for each in statistics if each in _STATISTICS)]
    yield _first(sentence, hit, players, statistics, hit.end)


def _first(
    sentence: Sentence, hit: Hit, players: Sequence[Player], statistics: Sequence[str], end: int
) -> Claim:
    """That one of the players is first in his field, in one of the statistics."""
    field = hit.cue.value
    ranks = [
        (rank, player.name, statistic)
        for statistic in statistics
        for player in players
        if (rank := rank_of(sentence.game, player, f"PLAYER-{statistic}", field))
    ]
    best = next((each for each in ranks if each[0] == 1), ranks[0] if ranks else None)
    rank, name, statistic = best or (0, players[0].name, statistics[0])
    is_unsure = sentence.is_elsewhere(hit.start, end) or period_after(sentence, end)
    truth = ordinal(rank) if rank and not is_unsure else None
    return sentence.claim(hit.span, name, f"PLAYER-{statistic}_RANK_{field}", "first", truth)


def _place(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    players = sentence.players_of(_actor(sentence, hit))
    if len(players) != 1:
        return
    [player], stated = players, sentence.line[hit.start : hit.end]
    named = _IN_A_STATISTIC.search(sentence.line, *sentence.clause(*hit.span))
    following = [r.values[0][0] for r in sentence.readings if r.start > hit.start]
    counted = following[0] if following and following[0] in _STATISTICS else "PTS"
    column = f"PLAYER-{named.lastgroup if named else counted}"
    rank, truth = rank_of(sentence.game, player, column, "TEAM"), None
    if rank and not sentence.is_elsewhere(*hit.span):
        rivals = field_of(sentence.game, player, "TEAM") or []
        values = [each.stats[column] for each in rivals]
        shared = range(rank, rank + values.count(player.stats[column]))
        truth = stated if stated in map(ordinal, shared) else ordinal(rank)
    yield sentence.claim(hit.span, player.name, f"{column}_RANK_TEAM", stated, truth)


def _behind(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """That he scored no more than the team-mate whom the text has just dealt with."""
    game, actor = sentence.game, _actor(sentence, hit)
    players = sentence.players_of(actor)
    earlier = [a for a in sentence.cast.actors if actor and a.start < actor.start and not a.is_team]
    previous = player_named(
        game, (earlier[-1].parties[0] if earlier else sentence.cast.player).entity
    )
    if not players or not previous or previous.home != players[0].home or previous in players:
        return
    ours, theirs = (each.stats.get("PLAYER-PTS") for each in (players[0], previous))
    truth = None
    if ours is not None and theirs is not None:
        truth = "next" if ours <= theirs else "ahead"
        named = {*sentence.named_before, *(n.entity for n in sentence.outline.names.values())}
        # Writers rank starters without the reserves, but not reserves without the starters.
        peers = [
            p
            for p in game.players
            if p.home == previous.home and (p.position or not players[0].position)
        ]
        if any(
            ours < p.stats.get("PLAYER-PTS", 0) <= theirs and p.name not in named for p in peers
        ):
            truth = "further back"
    attribute = f"PLAYER-PTS_ORDER+{previous.name}"
    yield sentence.claim(hit.span, players[0].name, attribute, "next", truth)


def _only(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """That all others in double figures have been named: so far, or in this sentence."""
    players = sentence.players_of(_actor(sentence, hit))
    if not players:
        return
    field = _UNITS[hit.groups["unit"][1]] if "unit" in hit.groups else "TEAM"
    if field == "TEAM" and " bench " in sentence.line[hit.end : sentence.clause(*hit.span)[1]]:
        field = "BENCH"
    named = {name.entity for name in sentence.outline.names.values()}
    named.update(sentence.named_before if hit.cue.value == "other" else ())
    rivals = field_of(sentence.game, players[0], field)
    truth = None
    if rivals and rank_of(sentence.game, players[0], "PLAYER-PTS", field):
        scorers = [each.name for each in rivals if each.stats["PLAYER-PTS"] >= DOUBLE_FIGURES]
        truth = ", ".join(name for name in scorers if name not in named) or "nobody"
    statistic = _IN_A_STATISTIC.search(sentence.line, hit.end, sentence.clause(*hit.span)[1])
    if sentence.is_elsewhere(*hit.span) or (statistic and statistic.lastgroup != "PTS"):
        truth = None
    yield sentence.claim(hit.span, players[0].name, f"PLAYER-PTS_OTHERS_{field}", "nobody", truth)


def _actor(sentence: Sentence, hit: Hit) -> Actor | None:
    if "player" in hit.groups:
        place = hit.groups["player"][0]
        return next((a for a in sentence.cast.actors if a.start <= place < a.end), None)
    return sentence.player_actor(hit.start)


JUDGES: dict[str, Judge] = {
    "member": _member,
    "role": _role,
    "share": _share,
    "double": _double,
    "near": _near,
    "figures": _figures,
    "high": _high,
    "led": _led,
    "place": _place,
    "behind": _behind,
    "only": _only,
}
