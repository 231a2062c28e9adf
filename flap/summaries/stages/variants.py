"""Stages that score a run's summaries another way: without one of its aids, or by the season."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from flap.facts.claims import CHECKER_VERSION
from flap.facts.season import SEASON_VERSION
from flap.files.text import read_lines
from flap.games.game import Game
from flap.games.reading import read_games
from flap.pipelines.graph import recipe
from flap.report.statistics import with_intervals
from flap.runtime.stage import Stage
from flap.store.files import write_json
from flap.summaries.contradictions import (
    CONTRADICTED,
    aggregate_contradictions,
    contradiction_counts,
)
from flap.summaries.scores import SCORER_VERSION, aggregate, summary_counts
from flap.summaries.seasons import claims_in, in_season

BY_SEASON = f"{CONTRADICTED}_by_season"
ROWS = {"unchecked": "model, without the checker", "seasonless": "model, without the season"}
_VERSION = (1, SCORER_VERSION, CHECKER_VERSION, SEASON_VERSION)


@recipe(name="score_variant", version=_VERSION)
def score_variant(stage: Stage, games: Path, texts: Path, name: str, season: list[Path]) -> None:
    split, lines = read_games(games), read_lines(texts)
    parts = [
        with_intervals(summary_counts(split, lines), aggregate),
        with_intervals(contradiction_counts(split, lines), aggregate_contradictions),
        *([_by_season(split, lines, season)] if season else []),
    ]
    row = {key: {k: v for part in parts for k, v in part[key].items()} for key in parts[0]}
    write_json(stage.out / "table.json", {ROWS[name]: row})
    write_json(stage.out / "scores.json", {f"{name}_{k}": v for k, v in row["scores"].items()})


@recipe(name="score_by_season", version=_VERSION)
def score_by_season(stage: Stage, games: Path, texts: Path, season: list[Path]) -> None:
    """It is apart from `contradicted`, since published systems are checked without a season."""
    row = _by_season(read_games(games), read_lines(texts), season)
    write_json(stage.out / "table.json", {"model": row})
    write_json(stage.out / "scores.json", row["scores"])


def _by_season(games: Sequence[Game], texts: Sequence[str], season: list[Path]) -> dict[str, Any]:
    found = map(claims_in, in_season(games, season), texts)
    counts = [[1, sum(claim.verdict == "contradicted" for claim in claims)] for claims in found]
    return with_intervals(np.array(counts, np.float64), lambda sums: {BY_SEASON: sums[1] / sums[0]})
