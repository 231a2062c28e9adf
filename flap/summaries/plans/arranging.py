"""Grouping chosen facts into parts, and ordering them, by the planner's view of each pair."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from flap.facts.measures import player_named
from flap.games.game import Game, Record
from flap.models.selecting import predict
from flap.summaries.job import PlanChoices
from flap.summaries.plans.choosing import SECOND_HALF, choose_facts, partners
from flap.summaries.plans.facts import ATTEMPTS, PERIODS, Fact, Facts, Part, Plan, facts_of
from flap.summaries.plans.features import PAIR_FEATURES, fact_features, pair_features
from flap.summaries.plans.planner import (
    EARLIER,
    EARLIER_WITHIN,
    LATER_WITHIN,
    LAYOUTS,
    Planner,
)
from flap.summaries.plans.references import players_of
from flap.summaries.selector.record_features import Floats

# Few training sentences are fuller than this.
_MOST_NUMBERS, _MOST_PLAYERS = 12, 2
_SETS = (("wins", "losses"), tuple(label for pair in ATTEMPTS.items() for label in pair))
_PERIODS = [label.partition(" ")[2] for label in PERIODS.values()]
_LEAD_INS = {"won", "led team", "game high"}


def make_plan(
    planner: Planner, game: Game, cells: Collection[Record], choices: PlanChoices
) -> Plan:
    true = facts_of(game)
    facts = choose_facts(planner, game, true, cells, choices)
    first, second = np.indices((len(facts), len(facts))).reshape(2, -1)
    features = pair_features(facts, fact_features(game, true, facts), first, second)
    chances = predict(planner.layout, features, PAIR_FEATURES)
    chances = chances.reshape(len(facts), len(facts), len(LAYOUTS))
    # The model is asked both ways round, and `LAYOUTS` reads backwards for the pair reversed.
    chances = (chances + chances.transpose(1, 0, 2)[:, :, ::-1]) / 2
    together = chances[:, :, EARLIER_WITHIN] + chances[:, :, LATER_WITHIN]
    groups = _grouped(game, true, facts, together, choices.together)

    within = chances[:, :, EARLIER_WITHIN] / np.maximum(together, 1e-9)
    groups = [sorted(group, key=lambda index: -within[index, group].sum()) for group in groups]
    before = chances[:, :, EARLIER] / np.maximum(1 - together, 1e-9)
    shares = _shares(groups, len(facts))
    earliness = (shares @ before @ shares.T).sum(axis=1)
    order = sorted(range(len(groups)), key=lambda number: -earliness[number])
    parts = [_with_sets_adjacent([facts[index] for index in groups[number]]) for number in order]
    return with_teams_named(game, _by_team(game, _in_time(parts)))


def with_teams_named(game: Game, plan: Plan) -> Plan:
    """A player's team is named, unless the part before is about a team-mate."""
    parts, last = [], None
    for part in plan:
        players = players_of(game, part)
        side = _side(game, part)
        parts.append([fact for fact in part if fact.label != "team"])
        if players and (side != last or Fact(players[0], "team") in part):
            parts[-1].append(Fact(players[0], "team"))
        last = side
    return parts


def _grouped(
    game: Game, true: Facts, facts: Sequence[Fact], together: Floats, least: float
) -> list[list[int]]:
    """Partners start as one group. Then the two likeliest groups merge, while any are likely."""
    group_of = {fact: [index] for index, fact in enumerate(facts)}
    for fact in facts:
        for other in _tied_to(game, true, facts, fact):
            if group_of[other] is not group_of[fact]:
                joined = group_of[fact] + group_of[other]
                group_of |= {facts[index]: joined for index in joined}
    groups = list({min(group): group for group in group_of.values()}.values())

    def merged(least: float, allowed: Callable[[set[str], set[str]], bool]) -> bool:
        shares = _shares(groups, len(facts))
        chances = shares @ together @ shares.T
        for a, b in zip(*np.unravel_index(np.argsort(-chances, None), chances.shape), strict=True):
            if chances[a, b] < least:
                break
            joined = groups[a] + groups[b]
            labels = ({facts[index].label for index in groups[each]} for each in (a, b))
            if a != b and allowed(*labels) and _fits(game, true, [facts[i] for i in joined]):
                groups[a] = joined
                del groups[b]
                return True
        return False

    while merged(least, lambda _, __: True):
        pass
    # A team's record is no sentence by itself. It goes with the result, or with its leader.
    while merged(0, lambda own, other: own == {"wins", "losses"} and bool(other & _LEAD_INS)):
        pass
    return groups


def _shares(groups: Sequence[Sequence[int]], size: int) -> Floats:
    """Multiplying by it turns a figure for each fact into each group's mean."""
    shares = np.zeros((len(groups), size), np.float32)
    for row, group in zip(shares, groups, strict=True):
        row[list(group)] = 1 / len(group)
    return shares


def _tied_to(game: Game, true: Facts, facts: Sequence[Fact], fact: Fact) -> list[Fact]:
    if fact.label == "comeback":
        turns = [each for each in facts if each.entity == fact.entity and each.label in SECOND_HALF]
        return turns[-1:] or [Fact(fact.entity, "points")]
    found = partners(game, true, fact)
    # Both teams' records are told, but not always in one sentence.
    return [each for each in found if fact.label != "wins" or each.entity == fact.entity]


def _with_sets_adjacent(part: Part) -> Part:
    """Each set of numbers stands where its first does, in its usual order."""

    def place(fact: Fact) -> tuple[int, int]:
        labels = next((each for each in _SETS if fact.label in each), (fact.label,))
        own = (i for i, f in enumerate(part) if f.entity == fact.entity and f.label in labels)
        return next(own), labels.index(fact.label)

    return sorted(part, key=place)


def _in_time(parts: Sequence[Part]) -> list[Part]:
    """The parts about periods keep their places, and take them in the order of play."""

    def time(part: Part) -> int | None:
        ends = (i for fact in part for i, end in enumerate(_PERIODS) if fact.label.endswith(end))
        return next(ends, None) if all(fact.label != "won" for fact in part) else None

    timed = iter(sorted((p for p in parts if time(p) is not None), key=lambda p: time(p) or 0))
    return [part if time(part) is None else next(timed) for part in parts]


def _fits(game: Game, true: Facts, part: Part) -> bool:
    """A sentence about players keeps to one team. If it judges a player, it keeps to him."""
    players = players_of(game, part)
    sides = {player.home for name in players if (player := player_named(game, name))}
    entities = {fact.entity for fact in part}
    sides |= {team.home for team in game.teams if players and team.name in entities}
    is_judged = any(fact.label in ("big game", "cold shooting") for fact in part)
    numbers = sum(true[fact] is not None for fact in part)
    most_players = 1 if is_judged else _MOST_PLAYERS
    return numbers <= _MOST_NUMBERS and len(sides) < 2 and len(players) <= most_players


def _by_team(game: Game, parts: Sequence[Part]) -> list[Part]:
    """A team's players follow one another, and so do the parts about one player."""
    sides = [_side(game, part) for part in parts]
    firsts = [next(iter(players_of(game, part)), None) for part in parts]

    def place(number: int) -> tuple[int, int]:
        if sides[number] is None:
            return number, number
        return sides.index(sides[number]), firsts.index(firsts[number])

    return [parts[number] for number in sorted(range(len(parts)), key=place)]


def _side(game: Game, part: Part) -> bool | None:
    """Whether the part's last player is the home team's. None if it has no player."""
    players = players_of(game, part)
    player = player_named(game, players[-1]) if players else None
    return player.home if player else None
