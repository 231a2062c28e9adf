"""What a plan says: the selector's cells, and the story that the planner adds to them."""

from collections.abc import Collection, Iterator, Sequence

from flap.facts.measures import DOUBLE_COLUMNS, DOUBLE_FIGURES, player_named
from flap.games.game import Game, Record
from flap.models.selecting import predict
from flap.summaries.job import PlanChoices
from flap.summaries.plans.facts import (
    ATTEMPTS,
    GAME,
    LEADS,
    PERIODS,
    PLAYER_NUMBERS,
    Fact,
    Facts,
    cell_fact,
)
from flap.summaries.plans.features import FACT_FEATURES, fact_features
from flap.summaries.plans.planner import Planner, story_facts

_ALWAYS = ("won", "overtime", "triple-double")
_WITH_THE_OPPONENTS = {*PERIODS.values(), "points", "wins", "rebounds", "bench points"}
_GOES_WITH = {
    **{made: (attempts,) for made, attempts in ATTEMPTS.items() if made != "threes"},
    **{attempts: (made,) for made, attempts in ATTEMPTS.items()},
    "wins": ("losses",),
    "losses": ("wins",),
    "led bench": ("bench",),
    "led starters": ("starter",),
    "cold shooting": ("field goals",),
}
# These tell much the same thing, so a plan has one of each set.
_ALIKE = (
    {"in first quarter", "lead after first quarter"},
    {"at halftime", "lead at halftime", "in second quarter"},
    {"after three quarters", "lead after three quarters", "in third quarter"},
    {"in fourth quarter", "in second half"},
    {"players in double figures", "starters in double figures"},
)
# Below this chance, the training summaries hardly ever tell a fact, so the writer can't word it.
_NEVER_TOLD = 0.001
_LEAST_LEAD, _DECISIVE_EDGE, _LEAST_COUNT = 5, 9, 4
SECOND_HALF = ("in third quarter", "in fourth quarter", "in second half")


def choose_facts(
    planner: Planner, game: Game, true: Facts, cells: Collection[Record], choices: PlanChoices
) -> list[Fact]:
    """In the order of `true`."""
    chosen = {cell_fact(cell.entity, cell.attribute) for cell in cells}
    chosen |= {fact for fact in true if fact.label in _ALWAYS}
    chosen.add(Fact(game.teams[0].name, "points"))
    told = _completed(game, true, [fact for fact in true if fact in chosen])
    facts = [fact for fact in story_facts(game, true, told) if fact.label != "lost"]
    scores = predict(planner.story, fact_features(game, true, facts), FACT_FEATURES).tolist()
    likeliest = sorted(zip(scores, facts, strict=True), key=lambda each: -each[0])
    words = [f for score, f in likeliest if true[f] is None and score >= choices.threshold]
    tellable = [fact for score, fact in likeliest if score >= _NEVER_TOLD]
    stories = _stories(game, true, told, tellable, choices.stories)
    return _completed(game, true, [*told, *_without_echoes(game, words, told), *stories])


def partners(game: Game, true: Facts, fact: Fact) -> Iterator[Fact]:
    """The facts that must share a sentence with this one, for it to make sense."""
    teams = [team.name for team in game.teams]
    labels = list(_GOES_WITH.get(fact.label, ()))
    player = player_named(game, fact.entity)
    if player and fact.label.endswith("-double"):
        doubles = (each for each in DOUBLE_COLUMNS if player.stats.get(each, 0) >= DOUBLE_FIGURES)
        labels += map(PLAYER_NUMBERS.__getitem__, doubles)
    elif player and true[fact] is None:
        labels.append(fact.label.removeprefix("most ") if "most " in fact.label else "points")
    elif fact.entity in teams and fact.label == "threes":
        labels.append("three attempts")
    found = [Fact(fact.entity, label) for label in labels]
    if fact.entity in teams and fact.label in _WITH_THE_OPPONENTS:
        found += [Fact(team, fact.label) for team in teams if team != fact.entity]
    if fact.entity == GAME or fact.label in ("won", "home", "road"):
        found.append(Fact(teams[0], "points"))
    return (each for each in found if each in true)


def _completed(game: Game, true: Facts, facts: Sequence[Fact]) -> list[Fact]:
    chosen, waiting = set(facts), list(facts)
    while waiting:
        new = set(partners(game, true, waiting.pop())) - chosen
        chosen |= new
        waiting += new
    return [fact for fact in true if fact in chosen]


def _without_echoes(game: Game, facts: Sequence[Fact], told: Sequence[Fact]) -> list[Fact]:
    """One of "the host" and "the visiting" says it all, as does one rank for a player.

    Only two players are said to be off the bench. A line with shots gets no double-double.
    """
    bench = [fact for fact in facts if fact.label == "bench"]
    full = [Fact(fact.entity, "double-double") for fact in told if fact.label == "field goals"]
    facts = [fact for fact in facts if fact not in bench[2:] + full]
    sides = {player.name: player.home for player in game.players}
    kept, taken = [], set[object]()
    for fact in facts:
        kinds: set[object] = {"venue"} if fact.label in ("home", "road") else set()
        if fact.label in ("led team", "game high", "led bench", "led starters"):
            kinds = {fact.entity, (sides[fact.entity], fact.label)}  # Two who tie can't both lead.
        if kinds.isdisjoint(taken):
            kept.append(fact)
            taken |= kinds
    return kept


def _stories(
    game: Game, true: Facts, told: Sequence[Fact], likeliest: Sequence[Fact], most: int
) -> list[Fact]:
    """The likeliest numbers of the teams, each on a subject of its own."""
    comeback = Fact(game.teams[0].name, "comeback")
    turn = [fact for fact in likeliest if fact.label in SECOND_HALF and comeback in likeliest]
    turn.sort(key=lambda fact: -_winners_edge(game, true, fact.label))
    chosen: list[Fact] = [comeback] * bool(turn)
    taken = [fact.label for fact in told if not player_named(game, fact.entity)]
    for fact in [*turn[:1], *(each for each in likeliest if true[each] is not None)]:
        alike = next((each for each in _ALIKE if fact.label in each), {fact.label})
        if most and alike.isdisjoint(taken) and (fact in turn[:1] or _is_news(game, true, fact)):
            chosen.append(fact)
            taken += [fact.label, *(each.label for each in partners(game, true, fact))]
            most -= 1
    return chosen if len(chosen) > bool(turn) else []


def _is_news(game: Game, true: Facts, fact: Fact) -> bool:
    edge = abs(_winners_edge(game, true, fact.label))
    if fact.label == "in overtime":  # The checker accepts the word only beside the result.
        return False
    if fact.label in PERIODS.values():
        return edge >= (_DECISIVE_EDGE if fact.label.endswith("quarter") else 1)
    if fact.label in LEADS.values():  # The final margin only repeats the score.
        return edge >= _LEAST_LEAD and fact.label != LEADS["TEAM-PTS_MARGIN"]
    if fact.label == "bench points":
        return edge >= _DECISIVE_EDGE
    return (true[fact] or 0) >= _LEAST_COUNT


def _winners_edge(game: Game, true: Facts, label: str) -> int:
    ours, theirs = (true.get(Fact(team.name, label)) or 0 for team in game.teams)
    return ours - theirs
