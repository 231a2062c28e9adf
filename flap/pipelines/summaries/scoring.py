"""Stages that score one split's summaries: beside the template, or by minimum length."""

from pathlib import Path
from typing import Any

from flap.games.reading import read_games
from flap.pipelines.counts import COUNTS, write_counts
from flap.pipelines.graph import recipe
from flap.pipelines.summaries.data import read_records
from flap.report.statistics import bootstrap_intervals
from flap.runtime.stage import Stage
from flap.store.files import file_digest, json_digest, write_json
from flap.summaries.scores import (
    SCORER_VERSION,
    aggregate,
    signature,
    stated_records,
    summary_counts,
)
from flap.summaries.template import template_summary
from flap.textfiles import read_lines

TUPLE_COUNTS = f"tuples.{COUNTS}"


@recipe(version=(2, SCORER_VERSION))
def score(stage: Stage, games: Path, texts: Path, tuples: Path | None) -> None:
    """`scores.json` has the model's scores, and `table.json` every system's, with intervals."""
    split = read_games(games)
    systems = {"model": read_lines(texts), "template": [template_summary(game) for game in split]}
    references = {"": [stated_records(game, game.summary or "") for game in split]}
    if tuples:
        references[", against the official tuples"] = [list(each) for each in read_records(tuples)]
    table: dict[str, Any] = {}
    for system, lines in systems.items():
        stated = [stated_records(game, line) for game, line in zip(split, lines, strict=True)]
        for suffix, reference in references.items():
            counts = summary_counts(split, lines, stated=stated, reference=reference)
            if system == "model":
                basis = json_digest([file_digest(games), signature(), reference])
                write_counts(stage.out / (TUPLE_COUNTS if suffix else COUNTS), basis, counts)
            table[system + suffix] = {
                "scores": aggregate(counts.sum(axis=0)),
                "intervals": bootstrap_intervals(counts, aggregate, seed=0),
            }
    scores: dict[str, float | str] = {**table["model"]["scores"], "signature": signature()}
    if tuples:
        official = table["model, against the official tuples"]["scores"]
        scores |= {f"tuples_{name}": official[name] for name in official if name.startswith("cs_")}
    write_json(stage.out / "scores.json", scores)
    write_json(stage.out / "table.json", table)


@recipe(version=(1, SCORER_VERSION))
def lengths(stage: Stage, games: Path, texts: dict[str, Path]) -> None:
    """`scores.json` maps each minimum length to its scores."""
    split = read_games(games)
    reference = [stated_records(game, game.summary or "") for game in split]
    scores = {
        minimum: aggregate(summary_counts(split, read_lines(path), reference=reference).sum(axis=0))
        for minimum, path in texts.items()
    }
    write_json(stage.out / "scores.json", scores)
