"""The planner's two models: what they learn from, and their folder.

`story` gives the chance that a summary tells a fact that is not the selector's to choose.
`layout` says of two facts whether they share a sentence, and which comes first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from flap.errors import InputError
from flap.games.game import TEAM_ATTRIBUTES, Game
from flap.store.files import file_digest, read_versioned, write_json
from flap.summaries.plans.facts import (
    GAME,
    LABELS,
    PERIODS,
    TEAM_NUMBERS,
    Fact,
    Facts,
    Plan,
    facts_of,
)
from flap.summaries.plans.features import fact_features, pair_features
from flap.summaries.selector.record_features import Floats

if TYPE_CHECKING:
    from xgboost import Booster

FORMAT = 1
DESCRIPTION = "planner.json"
# Where the first fact of a pair stands.
EARLIER, EARLIER_WITHIN, LATER_WITHIN, LATER = LAYOUTS = range(4)

_MODELS = ("story", "layout")
_PAIRS_A_GAME = 120
_SELECTORS_OWN = {TEAM_NUMBERS[each] for each in TEAM_ATTRIBUTES if each not in PERIODS}


@dataclass(frozen=True)
class Planner:
    story: "Booster"
    layout: "Booster"


def story_facts(game: Game, true: Facts, told: Sequence[Fact]) -> list[Fact]:
    """The facts that `story` judges. A player has them only if something is `told` of him."""
    teams, players = {team.name for team in game.teams}, {fact.entity for fact in told}
    return [
        fact
        for fact, value in true.items()
        if (fact.entity in teams and fact.label not in _SELECTORS_OWN)
        or (value is None and (fact.entity == GAME or fact.entity in players))
    ]


def story_rows(games: Sequence[Game], plans: Sequence[Plan]) -> tuple[Floats, NDArray[np.uint8]]:
    features, labels = [], []
    for game, plan in zip(games, plans, strict=True):
        true, told = facts_of(game), [fact for part in plan for fact in part]
        facts = story_facts(game, true, told)
        features.append(fact_features(game, true, facts))
        labels += [fact in told for fact in facts]
    return np.concatenate(features), np.array(labels, np.uint8)


def layout_rows(
    games: Sequence[Game], plans: Sequence[Plan], seed: int
) -> tuple[Floats, NDArray[np.uint8]]:
    """A sample of each summary's pairs of facts. A fact stands where it is first told."""
    rng, features, labels = np.random.default_rng(seed), [], []
    for game, plan in zip(games, plans, strict=True):
        places: dict[Fact, int] = {}
        for number, part in enumerate(plan):
            places |= {fact: number for fact in part if fact not in places}
        facts, parts = list(places), np.array(list(places.values()))
        pairs = rng.permutation(np.argwhere(~np.eye(len(facts), dtype=bool)))
        first, second = pairs[:_PAIRS_A_GAME].T
        own = fact_features(game, facts_of(game), facts)
        features.append(pair_features(facts, own, first, second))
        within = np.where(first < second, EARLIER_WITHIN, LATER_WITHIN)
        apart = np.where(first < second, EARLIER, LATER)
        labels.append(np.where(parts[first] == parts[second], within, apart))
    return np.concatenate(features), np.concatenate(labels).astype(np.uint8)


def save_planner(planner: Planner, folder: Path) -> None:
    checksums = {}
    for name in _MODELS:
        (folder / f"{name}.ubj").write_bytes(getattr(planner, name).save_raw("ubj"))
        checksums[name] = file_digest(folder / f"{name}.ubj")
    write_json(folder / DESCRIPTION, {"format": FORMAT, "labels": LABELS, "sha256": checksums})


def load_planner(folder: Path) -> Planner:
    from xgboost import Booster

    description = read_versioned(folder / DESCRIPTION, FORMAT)
    paths = {name: folder / f"{name}.ubj" for name in _MODELS}
    # XGBoost's parser can crash the process on a damaged file, so the checksums come first.
    found = {name: file_digest(path) for name, path in paths.items()}
    if description.get("sha256") != found or description.get("labels") != list(LABELS):
        raise InputError(f"{folder}: its models don't match {DESCRIPTION}, so it is damaged")
    return Planner(*(Booster(model_file=bytearray(path.read_bytes())) for path in paths.values()))
