"""The output of RotoWire's official extractor.

A blank line starts each game, and each further line is `entity|value|TYPE`.
"""

from collections.abc import Sequence
from pathlib import Path

from flap.errors import InputError
from flap.facts.extract.mentions import NameFinder
from flap.facts.numbers import parse_number
from flap.facts.tokens import split_words
from flap.files.text import read_lines
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Record


def read_tuples(path: Path, games: Sequence[Game]) -> list[list[Record]]:
    """Each game's tuples in order, false ones included, under the game's own names."""
    blocks: list[list[Record]] = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            blocks.append([])
            continue
        if not blocks:
            blocks.append([])
        blocks[-1].append(_parse(line, f"{path}, line {number}"))
    # Editors add blank lines at the end.
    while len(blocks) > len(games) and not blocks[-1]:
        blocks.pop()
    if len(blocks) != len(games):
        raise InputError(
            f"{path}: has tuples for {len(blocks)} games, but there are {len(games)} games. "
            "One blank line starts each game."
        )
    return [_resolve(game, block) for game, block in zip(games, blocks, strict=True)]


def _parse(line: str, place: str) -> Record:
    fields = [field.strip() for field in line.split("|")]
    if len(fields) != 3 or not fields[0]:
        raise InputError(f"{place}: expected entity|value|TYPE, found {line[:80]!r}")
    entity, value, attribute = fields[0], parse_number(fields[1]), fields[2].upper()
    if value is None:
        raise InputError(f"{place}: the value {fields[1][:80]!r} is not a whole number")
    if attribute not in PLAYER_ATTRIBUTES and attribute not in TEAM_ATTRIBUTES:
        raise InputError(f"{place}: unknown type {fields[2][:80]!r}. Types look like PLAYER-PTS.")
    return Record(entity, attribute, value)


def _resolve(game: Game, block: Sequence[Record]) -> list[Record]:
    finder = NameFinder(game)
    resolved = []
    for record in block:
        names = finder.find(split_words(record.entity))
        entity = names[0].entity if len(names) == 1 else None
        resolved.append(record._replace(entity=entity or record.entity))
    return resolved
