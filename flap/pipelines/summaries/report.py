"""The content of a summaries run's report."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from flap.config.summaries import SummaryJob
from flap.facts.claims import extract_claims
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Player, Team
from flap.games.reading import read_games
from flap.report.content import (
    Cell,
    Curve,
    Example,
    MarkedText,
    Report,
    Score,
    ScoreRow,
    ScoreTable,
    ShadedTable,
    Span,
)
from flap.store.cache import Result
from flap.store.files import read_json
from flap.textfiles import read_lines

EXAMPLES = 20
HEADINGS = {
    "rg_precision": "RG P",
    "rg_count": "RG #",
    "cs_precision": "CS P",
    "cs_recall": "CS R",
    "cs_f1": "CS F1",
    "co": "CO",
    "bleu": "BLEU",
}
SELECTOR_HEADINGS = {"selector_precision": "P", "selector_recall": "R", "selector_f1": "F1"}

_SPLITS = ("valid", "test")
Selection = Mapping[tuple[str, str], float]


def summaries_report(job: SummaryJob, results: Mapping[str, Result]) -> Report:
    notes, tables = [], []
    if "score-test" in results:
        tables += [_summary_scores(split, results[f"score-{split}"]) for split in _SPLITS[::-1]]
        notes.append(
            "RG, CS and CO come from flap's own extractor. They compare with one another, and not"
            " with published figures."
        )
        if job.target == "cells":
            notes.append("With target=cells the table fills in each number: RG is high by design.")
        if job.decode.threshold:
            notes.append(
                f"F had the cells that score at least {100 * job.decode.threshold:g}. The shading"
                " and the selector's scores are at the selector's own threshold."
            )
        if job.decode.phrasebook:
            notes.append("With decode.phrasebook the model chooses among its training sentences.")
    tables.append(_selector_scores(job, results))
    if "pretrain" in results:
        accuracy = read_json(results["pretrain"].folder / "chosen.json")["scores"]
        row = ScoreRow("valid", [Score(value) for value in accuracy.values()])
        tables.append(ScoreTable("Pretraining: exact answers, in percent", list(accuracy), [row]))
    return Report(
        title="game summaries" if "score-test" in results else "content selection",
        notes=notes,
        score_tables=tables,
        curves=_curves(job, results),
        examples=_examples(results),
    )


def _summary_scores(split: str, result: Result) -> ScoreTable:
    def row(name: str, system: dict[str, Any]) -> ScoreRow:
        scores = [Score(system["scores"][key], tuple(system["intervals"][key])) for key in HEADINGS]
        return ScoreRow(name, scores)

    rows = [row(*each) for each in sorted(read_json(result.folder / "table.json").items())]
    return ScoreTable(f"Summaries on {split}", list(HEADINGS.values()), rows)


def _selector_scores(job: SummaryJob, results: Mapping[str, Result]) -> ScoreTable:
    rows = []
    for split in _SPLITS:
        scores = read_json(results[f"select-{split}"].folder / "scores.json")
        rows.append(ScoreRow(split, [Score(scores[key]) for key in SELECTOR_HEADINGS]))
    labels = "the official tuples" if job.labels == "tuples" else "our extractor's labels"
    caption = f"The {job.selector.kind} selector, against {labels}"
    return ScoreTable(caption, list(SELECTOR_HEADINGS.values()), rows)


def _curves(job: SummaryJob, results: Mapping[str, Result]) -> list[Curve]:
    curves = []
    for stage, title in ("pretrain", "Pretraining"), ("finetune", "Fine-tuning"):
        if stage in results:
            curves.append(Curve(f"{title}: loss", "step", {"train": results[stage].curves["loss"]}))
    if "finetune" in results:
        bleu = results["finetune"].curves["valid/bleu"]
        curves.append(
            Curve(f"Fine-tuning: BLEU with {job.train.records} F", "step", {"valid": bleu})
        )
    if "lengths" in results:
        by_length = read_json(results["lengths"].folder / "scores.json")
        for key, heading in HEADINGS.items():
            points = [(int(minimum), scores[key]) for minimum, scores in by_length.items()]
            curves.append(Curve(f"{heading} by length", "minimum length", {"valid": points}))
    return curves


def _examples(results: Mapping[str, Result]) -> list[Example]:
    games = read_games(results["games"].folder / "test.json")[:EXAMPLES]
    selections = read_lines(results["select-test"].folder / "records.jsonl")
    decoded = results.get("decode-test")
    texts = read_lines(decoded.folder / "summaries.txt") if decoded else None
    examples = []
    for index, game in enumerate(games):
        records = json.loads(selections[index])["records"]
        selection = {(each["entity"], each["attribute"]): each["score"] for each in records}
        marked = [marked_text("Model", game, texts[index])] if texts else []
        examples.append(
            Example(
                f"Test game {index + 1}: {game.visitor.name} at {game.home.name}",
                [*marked, marked_text("Reference", game, game.summary or "")],
                _box_score(game, selection),
            )
        )
    return examples


def marked_text(name: str, game: Game, text: str) -> MarkedText:
    spans = []
    for claim in extract_claims(game, text):
        truth = "" if claim.expected is None else f": the table has {claim.expected}"
        tooltip = f"{claim.entity or 'unknown'}, {claim.attribute}{truth}"
        spans.append(Span(claim.start, claim.end, claim.verdict, tooltip))
    return MarkedText(name, text, spans)


def _box_score(game: Game, selection: Selection) -> list[ShadedTable]:
    tables = [_table("Line scores", game.teams, TEAM_ATTRIBUTES, selection)]
    for team in game.teams:
        players = [player for player in game.roster(team) if player.played]
        tables.append(_table(f"{team.city} {team.name}", players, PLAYER_ATTRIBUTES, selection))
    return tables


def _table(
    caption: str, rows: Sequence[Team | Player], attributes: Sequence[str], selection: Selection
) -> ShadedTable:
    def cell(row: Team | Player, attribute: str) -> Cell:
        score = selection.get((row.name, attribute), 0)
        tooltip = f"selected, with a score of {score:.0f}" if score else ""
        return Cell(str(row.stats.get(attribute, "")), score / 100, tooltip)

    return ShadedTable(
        caption,
        ["", *(attribute.partition("-")[2] for attribute in attributes)],
        [[Cell(row.name), *(cell(row, attribute) for attribute in attributes)] for row in rows],
    )
