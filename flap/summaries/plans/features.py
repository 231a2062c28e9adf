"""The planner's input: a row of features for a fact, or for a pair of facts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flap.facts.measures import player_named, rank_of, team_named, team_of
from flap.games.game import Game
from flap.summaries.plans.facts import GAME, LABELS, Fact, Facts, edge_of
from flap.summaries.selector.record_features import DATE_FEATURES, Floats, date_features

_OF_A_FACT = ("label", "value", "edge")
_OF_ITS_ROW = ("kind", "winner", "home", "points", "rank_in_team", "rank_in_game", "starter")
_OF_THE_GAME = ("margin", *DATE_FEATURES)
_OWN = (*_OF_A_FACT, *_OF_ITS_ROW)
_SHARED = ("same_entity", "same_team", "same_label", "rank_gap", "points_gap")

FACT_FEATURES = (*_OWN, *_OF_THE_GAME)
PAIR_FEATURES = (
    *(f"{side}_{name}" for side in ("first", "second") for name in _OWN),
    *_SHARED,
    *_OF_THE_GAME,
)
_CODES = {label: code for code, label in enumerate(LABELS)}
_COLUMN = {name: column for column, name in enumerate(FACT_FEATURES)}


def fact_features(game: Game, true: Facts, facts: Sequence[Fact]) -> Floats:
    rows = {entity: _row(game, entity) for entity in {fact.entity for fact in facts}}
    winner, loser = game.teams
    whole = winner.stats["TEAM-PTS"] - loser.stats["TEAM-PTS"], *date_features(game)
    features = [
        (_CODES[fact.label], true[fact], edge_of(game, true, fact), *rows[fact.entity], *whole)
        for fact in facts
    ]
    return np.array(features, np.float32).reshape(len(facts), len(FACT_FEATURES))


def pair_features(
    facts: Sequence[Fact], features: Floats, first: NDArray[np.intp], second: NDArray[np.intp]
) -> Floats:
    """`first` and `second` index the facts, and their rows of `fact_features`."""
    entities = np.array([fact.entity for fact in facts])
    one, other = features[first], features[second]

    def gap(name: str) -> Floats:
        return one[:, _COLUMN[name]] - other[:, _COLUMN[name]]

    shared = [
        entities[first] == entities[second],
        gap("winner") == 0,
        gap("label") == 0,
        gap("rank_in_team"),
        gap("points"),
    ]
    own = len(_OWN)
    return np.column_stack([one[:, :own], other[:, :own], *shared, one[:, own:]]).astype(np.float32)


def _row(game: Game, entity: str) -> Sequence[float | None]:
    if team := team_named(game, entity):
        return 1, team is game.teams[0], team.home, None, None, None, None
    player = player_named(game, entity)
    if player is None:
        assert entity == GAME
        return 0, *[None] * (len(_OF_ITS_ROW) - 1)
    return (
        2,
        team_of(game, player) is game.teams[0],
        player.home,
        player.stats["PLAYER-PTS"],
        *(rank_of(game, player, "PLAYER-PTS", field) for field in ("TEAM", "GAME")),
        bool(player.position) if game.starters_known else None,
    )
