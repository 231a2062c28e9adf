"""Stages that score one split's summaries: beside the template, or by minimum length."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flap.facts.claims import CHECKER_VERSION
from flap.facts.fixing import fix_text
from flap.files.text import read_lines
from flap.games.reading import read_games
from flap.pipelines.counts import COUNTS, Counts, write_counts
from flap.pipelines.graph import recipe
from flap.report.statistics import with_intervals
from flap.runtime.stage import Stage
from flap.store.files import file_digest, json_digest, write_json
from flap.summaries.contradictions import (
    CHECKER_SIGNATURE,
    aggregate_contradictions,
    contradiction_counts,
)
from flap.summaries.scores import (
    SCORER_VERSION,
    aggregate,
    signature,
    stated_records,
    summary_counts,
)
from flap.summaries.stages.data import read_records
from flap.summaries.template import template_summary

TUPLE_COUNTS = f"tuples.{COUNTS}"
CHECKER_COUNTS = f"checker.{COUNTS}"
VERIFIED = "verified.txt"

_VERIFIED_MODEL = "model, verified"
_AGAINST_TUPLES = ", against the official tuples"


@recipe(name="score", version=(3, SCORER_VERSION, CHECKER_VERSION), extends=(2, SCORER_VERSION))
def score(stage: Stage, games: Path, texts: Path, tuples: Path | None) -> None:
    """`scores.json` has the model's scores, and `table.json` every system's, with intervals.

    The verified texts are a system of their own. They have no count of contradictions, since the
    checker can't judge its own fixes.
    """
    split, raw = read_games(games), read_lines(texts)
    verified = list(map(fix_text, split, raw))
    (stage.out / VERIFIED).write_text("".join(f"{line}\n" for line in verified), "utf-8")
    templates = [template_summary(game) for game in split]
    systems = {"model": raw, _VERIFIED_MODEL: verified, "template": templates}
    references = {"": [stated_records(game, game.summary or "") for game in split]}
    if tuples:
        references[_AGAINST_TUPLES] = [list(each) for each in read_records(tuples)]
    table: dict[str, Any] = {}
    for system, lines in systems.items():
        stated = [stated_records(game, line) for game, line in zip(split, lines, strict=True)]
        for suffix, reference in references.items():
            if suffix and system == _VERIFIED_MODEL:
                continue
            counts = summary_counts(split, lines, stated=stated, reference=reference)
            if system == "model":
                basis = _basis(games, reference)
                write_counts(stage.out / (TUPLE_COUNTS if suffix else COUNTS), basis, counts)
            table[system + suffix] = with_intervals(counts, aggregate)
    for system in "model", "template":
        counts = contradiction_counts(split, systems[system])
        if system == "model":
            basis = json_digest([file_digest(games), CHECKER_SIGNATURE])
            write_counts(stage.out / CHECKER_COUNTS, basis, counts)
        for key, figures in with_intervals(counts, aggregate_contradictions).items():
            table[system][key] |= figures
    write_json(stage.out / "scores.json", _metrics(table))
    write_json(stage.out / "table.json", table)


def count_summaries(job: object, games: Path, lines: Sequence[str]) -> Counts:
    """What `score` stores for a model's texts."""
    split = read_games(games)
    reference = [stated_records(game, game.summary or "") for game in split]
    return Counts(_basis(games, reference), summary_counts(split, lines, reference=reference))


def _basis(games: Path, reference: object) -> str:
    return json_digest([file_digest(games), signature(), reference])


def _metrics(table: dict[str, Any]) -> dict[str, float | str]:
    scores = {**table["model"]["scores"], "signature": signature()}
    scores["checker_signature"] = CHECKER_SIGNATURE
    if official := table.get(f"model{_AGAINST_TUPLES}", {}).get("scores"):
        scores |= {f"tuples_{name}": official[name] for name in official if name.startswith("cs_")}
    verified = table[_VERIFIED_MODEL]["scores"]
    return scores | {f"verified_{name}": value for name, value in verified.items()}


@recipe(name="lengths", version=(1, SCORER_VERSION))
def lengths(stage: Stage, games: Path, texts: dict[str, Path]) -> None:
    """`scores.json` maps each minimum length to its scores."""
    split = read_games(games)
    reference = [stated_records(game, game.summary or "") for game in split]
    scores = {
        minimum: aggregate(summary_counts(split, read_lines(path), reference=reference).sum(axis=0))
        for minimum, path in texts.items()
    }
    write_json(stage.out / "scores.json", scores)
