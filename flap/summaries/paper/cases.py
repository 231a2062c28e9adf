"""The case study: several systems' summaries of one game, and the records of each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from flap.files.text import read_lines
from flap.games.game import Game, Record
from flap.report.content import Example, MarkedText
from flap.summaries.pages.examples import box_score, marked_text
from flap.summaries.scores import stated_records


def case_study(games: Sequence[Game], texts: Mapping[str, Path]) -> list[Example]:
    lines = {name: read_lines(path) for name, path in texts.items()}
    return [
        Example(
            f"Test game {index + 1}: {game.visitor.name} at {game.home.name}",
            [
                marked_text("Reference", game, game.summary or ""),
                *(_compared(name, game, own[index]) for name, own in lines.items()),
            ],
            box_score(game, {}),
            side_by_side=True,
            file="case-study",
        )
        for index, game in enumerate(games)
    ]


def _compared(name: str, game: Game, text: str) -> MarkedText:
    """As in CS, only records that the table backs are shared, added or missed."""
    table = set(game.records())
    stated = stated_records(game, text)
    wanted = [record for record in stated_records(game, game.summary or "") if record in table]
    kinds = {
        "Adds to the reference": [r for r in stated if r in table and r not in wanted],
        "Misses": [record for record in wanted if record not in stated],
        "Gets wrong": [record for record in stated if record not in table],
    }
    lists = {f"{kind}: {len(records)}": _by_entity(records) for kind, records in kinds.items()}
    return replace(marked_text(name, game, text), lists=lists)


def _by_entity(records: Sequence[Record]) -> list[str]:
    cells: dict[str, list[str]] = {}
    for entity, attribute, value in records:
        cells.setdefault(entity, []).append(f"{value} {attribute.partition('-')[2]}")
    return [f"{entity}: {', '.join(own)}" for entity, own in cells.items()]
