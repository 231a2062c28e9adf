"""A game as the encoder's input: three sequences of equal length, K, V and F."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

from tokenizers import Tokenizer

from flap.errors import InputError
from flap.games.game import (
    EXTRA_TEAM_ATTRIBUTES,
    PLAYER_ATTRIBUTES,
    TEAM_ATTRIBUTES,
    Game,
    Player,
    Record,
    Team,
)
from flap.models.questions import Question
from flap.models.seq2seq.mixing import MAX_POSITIONS, Streams
from flap.models.seq2seq.tokenizer import pieces, token_id
from flap.summaries.cells.references import SIDES, lineup
from flap.summaries.generator.vocabulary import (
    EXTRA_KEYS,
    QUERY,
    ROW,
    SELECTED,
    UNSELECTED,
    key_token,
)
from flap.summaries.job import Target

_NAMES = ("NAME", "CITY")


class Field(NamedTuple):
    key: str
    value: str
    record: Record | None = None


@dataclass(frozen=True)
class Row:
    name: str
    """What the model calls it: its name for `text`, its reference for `cells`."""
    fields: list[Field]
    player: Player | None = None

    @cached_property
    def stats(self) -> dict[str, int]:
        return {field.key: field.record.value for field in self.fields if field.record}


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    length: int
    dropped_rows: int

    @property
    def players(self) -> dict[str, Player]:
        return {row.name: row.player for row in self.rows if row.player}


def table_rows(game: Game, target: Target, extra_keys: Collection[str] = ()) -> list[Row]:
    """Both line scores, then the players by points. The winner comes first."""
    known = {"HOME": game.home_known, "POSITION": game.starters_known}
    known |= {key: key in extra_keys for key in EXTRA_KEYS}
    return [
        replace(row, fields=[field for field in row.fields if known.get(field.key, True)])
        for row in _rows(game, target)
    ]


def _rows(game: Game, target: Target) -> list[Row]:
    sides = list(zip(SIDES, game.teams, strict=True))
    if target == "cells":
        rows = [_team_row(team, f"<{side}>", []) for side, team in sides]
        return rows + [
            _player_row(player, reference, [])
            for side, team in sides
            for reference, player in lineup(game, side, team)
        ]
    rows = [_team_row(team, team.name, [Field("CITY", team.city)]) for team in game.teams]
    for row, team in zip(rows, game.teams, strict=True):
        row.fields.extend(_numbers(team, EXTRA_TEAM_ATTRIBUTES))
        if game.arena and team.home:
            row.fields.append(Field("ARENA", game.arena))
    return rows + [
        _player_row(player, player.name, [Field("CITY", team.city)])
        for team in game.teams
        for player in game.roster(team)
    ]


def extra_keys_of(games: Sequence[Game], target: Target) -> list[str]:
    """Those of RW-FG's additions that the games have. `cells` has no references to them."""
    rows = (row for game in games for row in _rows(game, target) if not row.player)
    present = {field.key for row in rows for field in row.fields}
    return [key for key in EXTRA_KEYS if key in present]


class TableEncoder:
    def __init__(
        self,
        tokenizer: Tokenizer,
        target: Target,
        positions: int = MAX_POSITIONS,
        row_names: bool = False,
    ) -> None:
        self.row_names = row_names
        self._target = target
        self._positions = positions
        self.token = cache(partial(token_id, tokenizer))
        self._extra_keys = {key for key in EXTRA_KEYS if tokenizer.token_to_id(key_token(key))}
        self.pieces = cache(partial(pieces, tokenizer))

    def table(self, game: Game, spare: int = 0) -> Table:
        """The rows that fit beside `spare` more positions. The least played go first."""
        rows = table_rows(game, self._target, self._extra_keys)
        length = sum(map(self._length, rows))
        by_minutes = sorted((row for row in rows if row.player), key=_importance, reverse=True)
        dropped = 0
        while length + spare > self._positions:
            if not by_minutes:
                raise InputError(
                    f"the line scores of {game.visitor.name:.40} at {game.home.name:.40} don't fit"
                    f" in the model's {self._positions:,} positions"
                )
            row = by_minutes.pop()
            rows.remove(row)
            length -= self._length(row)
            dropped += 1
        return Table(rows, length, dropped)

    def of_rows(self, rows: list[Row]) -> Table:
        return Table(rows, sum(map(self._length, rows)), 0)

    def reduced(self, table: Table, selected: Collection[Record]) -> Table:
        """Only the selected cells, each row with its name. Both teams are always named."""
        chosen = set(selected)
        rows = [
            replace(row, fields=[f for f in row.fields if f.record in chosen or f.key in _NAMES])
            for row in table.rows
            if not row.player or any(field.record in chosen for field in row.fields)
        ]
        return Table(rows, sum(map(self._length, rows)), table.dropped_rows)

    def streams(self, table: Table, selected: Collection[Record] | None) -> Streams:
        """A value of several pieces repeats its K and F. Without a selection there is no F."""
        keys: list[int] = []
        values: list[int] = []
        flags: list[int] = []
        names: list[tuple[int, int]] = []
        chosen = set(selected or ())
        for row in table.rows:
            for stream in (keys, values, flags):
                stream.append(self.token(ROW))
            # For `cells`, a selected cell's F also says whose it is, which a small model can't
            # work out from positions.
            mark = row.name if self._target == "cells" else SELECTED
            row_is_chosen = any(field.record in chosen for field in row.fields)
            for field in row.fields:
                value = self.pieces(field.value)
                is_chosen = field.record in chosen if field.record else row_is_chosen
                keys += [self.token(key_token(field.key))] * len(value)
                values += value
                flags += [self.token(mark if is_chosen else UNSELECTED)] * len(value)
            if self.row_names:
                names += [self._name(row.name)] * (len(keys) - len(names))
        own = [keys, values] if selected is None else [keys, values, flags]
        return own + [list(stream) for stream in zip(*names, strict=True)]

    def with_question(self, table: Table, question: Question) -> Streams:
        both = zip(self.streams(table, None), self.question(question), strict=True)
        return [own + more for own, more in both]

    def question(self, question: Question, brief: bool = False) -> Streams:
        if self.row_names:
            return self._as_cells(question, brief)
        query = self.query(
            question.kind, list(question.values), question.attribute, question.threshold
        )
        return [[self.token(ROW), *[self.token(QUERY)] * len(query)], [self.token(ROW), *query]]

    def query(
        self, kind: str, names: Sequence[str], attribute: str, threshold: int | None
    ) -> list[int]:
        return [
            self.token(key_token(kind)),
            *(piece for name in names for piece in (*self.pieces(name), *self.pieces(","))),
            self.token(key_token(attribute)),
            *([] if threshold is None else self.pieces(str(threshold))),
        ]

    def _as_cells(self, question: Question, brief: bool) -> Streams:
        """The cells asked about, each with its row's name in place of its value.

        Each then has the key and the name of the one cell that it has to find. If `brief`, each is
        one token, which holds the question's threshold or type instead.
        """
        asked = self.token(key_token(question.kind))
        threshold = self.pieces("" if question.threshold is None else str(question.threshold))
        key = self.token(key_token(question.attribute))
        cells = [(self.token(QUERY), piece, asked, asked) for piece in threshold or [asked]]
        for name in question.values:
            values = (threshold[-1:] or [asked]) if brief else self.pieces(name)
            cells += [(key, value, *self._name(name)) for value in values]
        return [list(stream) for stream in zip(*cells, strict=True)]

    def _name(self, name: str) -> tuple[int, int]:
        """The first piece of its first word and of its second, which a text says most often."""
        starts = [self.pieces(word)[0] for word in name.split()[:2]] or [self.token(ROW)]
        return starts[0], starts[-1]

    def _length(self, row: Row) -> int:
        return 1 + sum(len(self.pieces(field.value)) for field in row.fields)


def _team_row(team: Team, name: str, extra: list[Field]) -> Row:
    place = Field("HOME", "home" if team.home else "away")
    return Row(name, [Field("NAME", name), *extra, place, *_numbers(team, TEAM_ATTRIBUTES)])


def _player_row(player: Player, name: str, extra: list[Field]) -> Row:
    position = Field("POSITION", player.position or ("bench" if player.played else "out"))
    fields = [Field("NAME", name), *extra, position, *_numbers(player, PLAYER_ATTRIBUTES)]
    return Row(name, fields, player)


def _numbers(row: Team | Player, attributes: Sequence[str]) -> list[Field]:
    return [
        Field(name, str(row.stats[name]), Record(row.name, name, row.stats[name]))
        for name in attributes
        if name in row.stats
    ]


def _importance(row: Row) -> tuple[int, int]:
    assert row.player
    return row.player.stats.get("PLAYER-MIN", -1), row.player.stats.get("PLAYER-PTS", -1)
