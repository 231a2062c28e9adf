"""A text for each game, from lines, a document, JSON, a column or a folder, and back again."""

import csv
import io
import json
import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from flap.errors import InputError
from flap.files.delimited import find_separator
from flap.files.json_values import is_json, json_rows, json_values
from flap.files.markup import plain_text
from flap.files.rows import SourceRow, Table, cell_text, named_rows
from flap.files.tables import DELIMITED_SUFFIXES, opening, read_content, read_tables
from flap.files.text import read_text, unpacked_name
from flap.games.dates import parse_day
from flap.games.fields import shown
from flap.games.game import Game
from flap.games.sheets.columns import column_of, game_id, plain
from flap.games.summary_files import Ids, rows_of_games, text_column

_OUTPUTS = frozenset({"prediction", "output", "generated", "generatedtext", "hypothesis", "draft"})
_PROSE = frozenset({"texts", "recaps", "body", "content", "article", "story", "report", "fixed"})
DOCUMENTS = (".txt", ".md", ".markdown", ".html", ".htm")
# Where one game's text may start, in a document about several.
_SECTION_STARTS = (
    r"<article\b",
    *(rf"^#{{{level}}} |<h{level}\b" for level in (1, 2, 3)),
    r"^(?:---+|\*\*\*+|===+)$|<hr\b",
    r"(?<=\n\n\n)(?=.)",
    r"<p\b",
    r"(?<=\n\n)(?=.)",
)
_LONGEST_FILE_NAME = 255
_DAY_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d([-_. ]?)\d\d\1\d\d(?!\d)")

log = logging.getLogger(__name__)


class Texts(NamedTuple):
    texts: list[str]
    """In the games' order. Empty for a game that has none."""
    laid_out: Callable[[Sequence[str]], dict[str, str]]
    """Gives the content of each file, by name, with other texts in the place of these."""


Names = Sequence[str]
Pairing = Callable[[Sequence[SourceRow], Sequence[str]], list[int | None]]
"""Takes a file's rows and their texts, and gives the index of each example's row."""


def texts_file(texts: object) -> Path | None:
    """The file or folder that a function's argument names, if it names one."""
    if isinstance(texts, str) and len(max(texts.split("/"), key=len)) > _LONGEST_FILE_NAME:
        raise InputError("texts: a string names a file. Give a text in a list, as [text].")
    return Path(texts) if isinstance(texts, str | PathLike) else None


def read_texts(path: Path, games: Sequence[Game], ids: Ids = ()) -> Texts:
    if path.is_dir():
        return _from_folder(path, games, ids)
    pair = partial(rows_of_games, games=games, ids=ids, source=str(path))
    return read_text_file(path, len(games), "game", pair)


def read_text_file(path: Path, count: int, noun: str, pair: Pairing, own: Names = ()) -> Texts:
    """The texts of `count` examples of any kind. Their `own` names for a column come first."""
    content, source, is_header = read_content(path), str(path), partial(_is_header, own)
    if isinstance(content, str) and is_json(content, path):
        return _from_json(content, path, noun, pair, own)
    is_table = (
        isinstance(content, bytes) or unpacked_name(path).suffix.lower() in DELIMITED_SUFFIXES
    )
    may_be_table = is_table or find_separator(str(content), partial(_starts_a_table, own), 0)
    if may_be_table and (tables := read_tables(content, source, is_header)):
        return _from_tables(tables, path, noun, pair, own)
    if isinstance(content, str):
        lines = content.removesuffix("\n").split("\n") if content else []
        if _fits(lines, count):
            return one_a_line(lines, count, source, noun)
        if not is_table:
            sections = _sections(content, count) or one_a_line(lines, count, source, noun).texts
            return Texts(sections, lambda texts: {path.name: "".join(texts)})
    raise InputError(
        f"{source}: no header row names the texts' column. Call it {_usual_name(own)}."
        f" {opening(content, source)}"
    )


def one_a_line(lines: Sequence[str], games: int, source: str, noun: str = "game") -> Texts:
    if not _fits(lines, games):
        raise InputError(
            f"{source}: {len(lines)} lines for {games} {noun}s. Give each {noun} one line, one"
            " heading, or one file in a folder."
        )
    return Texts(
        list(lines[:games]),
        lambda texts: {source: "".join(text.replace("\n", " ") + "\n" for text in texts)},
    )


def _fits(lines: Sequence[str], games: int) -> bool:
    """Editors leave empty lines at the end. Those before it stand for empty texts."""
    return len(lines) >= games and not any(line.strip() for line in lines[games:])


def _sections(document: str, games: int) -> list[str] | None:
    """Parts that make up the document. What comes before the first heading is the first game's."""
    if games == 1:
        return [document] if document.strip() else None
    for pattern in _SECTION_STARTS:
        starts = [each.start() for each in re.finditer(pattern, document, re.I | re.M)]
        bounds = pairwise([0, *starts, len(document)])
        filled = [start for start, end in bounds if plain_text(document[start:end]).text.strip()]
        if len(filled) == games + 1 and len(starts) == games and pattern.startswith(("<", "^#")):
            filled.pop(1)
        elif starts and starts[0] in filled[1:] and pattern.startswith(("<", "^#")):
            continue  # A title isn't a game's text.
        if len(filled) == games:
            return [document[a:b] for a, b in pairwise([0, *filled[1:], len(document)])]
    return None


def _is_text(name: str) -> bool:
    return column_of(name) == "SUMMARY" or plain(name) in _OUTPUTS


def _usual_name(own: Names) -> str:
    return own[0].upper() if own else "SUMMARY"


def _is_header(own: Names, names: list[str]) -> bool:
    is_named = any(_is_text(name) or plain(name) in (*_PROSE, *own) for name in names)
    return is_named and all(len(name.split()) <= 6 for name in names)


def _starts_a_table(own: Names, names: list[str]) -> bool:
    return len(names) > 1 and _is_header(own, names)


def _column(names: Sequence[str], place: str, own: Names) -> str:
    if named := [name for wanted in own for name in names if plain(name) == wanted]:
        return named[0]
    found = text_column(names, _is_text, place)
    if not (found := found or text_column(names, lambda name: plain(name) in _PROSE, place)):
        raise InputError(
            f"{place}: no field {_usual_name(own)} or TEXT among {shown(', '.join(names))}"
        )
    return found


def _from_rows(
    rows: Sequence[SourceRow],
    path: Path,
    noun: str,
    pair: Pairing,
    own: Names,
    write: Callable[[], str],
) -> Texts:
    """`write` spells the rows, whose cells are changed in place."""
    columns = [_column(list(row.cells), f"{path}, {row.place}", own) for row in rows]
    for (place, cells), name in zip(rows, columns, strict=True):
        if not isinstance(cells[name], str | list | None):
            raise InputError(f"{path}, {place}, {name}: must be text, but is {shown(cells[name])}")
    texts = [cell_text(row.cells[name]) for row, name in zip(rows, columns, strict=True)]
    indexes = pair(rows, texts)

    def laid_out(changed: Sequence[str]) -> dict[str, str]:
        for index, text in zip(indexes, changed, strict=True):
            if index is not None and text != texts[index]:
                rows[index].cells[columns[index]] = text
        return {path.name: write()}

    return Texts(_in_order(texts, indexes, path, noun), laid_out)


def _in_order(
    texts: Sequence[str], indexes: Sequence[int | None], path: Path, noun: str
) -> list[str]:
    if lacking := indexes.count(None):
        log.warning("%s: has no text for %d of the %d %ss", path, lacking, len(indexes), noun)
    return ["" if index is None else texts[index] for index in indexes]


def _from_json(content: str, path: Path, noun: str, pair: Pairing, own: Names) -> Texts:
    values = list(json_values(content, path))
    rows = list(json_rows(values, path, partial(_is_header, own)))

    def write() -> str:
        items: list[Any] = [row.cells for row in rows]
        if all(isinstance(value, str) for _, value in values):
            items = [cells["text"] for cells in items]
        if content.lstrip().startswith("["):
            return json.dumps(items, ensure_ascii=False, indent=1) + "\n"
        # An object around the rows holds the very cells that were changed.
        if len(values) == 1 and isinstance(values[0][1], dict) and items in values[0][1].values():
            items = [values[0][1]]
        return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)

    return _from_rows(rows, path, noun, pair, own, write)


def _from_tables(
    tables: Sequence[Table], path: Path, noun: str, pair: Pairing, own: Names
) -> Texts:
    rows = [row for table in tables for row in named_rows(table, path)]

    def write() -> str:
        text, names = io.StringIO(), dict.fromkeys(n for each in tables for n in each.header.cells)
        writer = csv.writer(text, delimiter=tables[0].separator, lineterminator="\n")
        writer.writerows([*(title.cells for title in tables[0].titles), names])
        writer.writerows(map(row.cells.get, names) for row in rows)
        return text.getvalue()

    return _from_rows(rows, path, noun, pair, own, write)


def _from_folder(folder: Path, games: Sequence[Game], ids: Ids) -> Texts:
    """A file's name may have its game's id, date or teams. Else the files are taken in order."""
    entries = [each for each in folder.iterdir() if not each.name.startswith(".")]
    files = [each for each in entries if unpacked_name(each).suffix.lower() in DOCUMENTS]
    files.sort(key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name.casefold()))
    if others := sorted(each.name for each in set(entries) - set(files)):
        log.warning("%s: left out, as not .txt, .md or .html: %s", folder, ", ".join(others[:10]))
    fitting = [_games_named(unpacked_name(file).stem, games, ids, file) for file in files]
    alone = {numbers[0]: index for index, numbers in enumerate(fitting) if len(numbers) == 1}
    if files and len(alone) == len(files):
        indexes = list(map(alone.get, range(len(games))))
    elif len(files) == len(games) and all(n in numbers for n, numbers in enumerate(fitting)):
        indexes = list(range(len(games)))
    else:
        raise InputError(
            f"{folder}: {len(files)} files for {len(games)} games, and their names don't pair them."
            " Name each by its game's id, or date (YYYY-MM-DD) and teams, or number them in order."
        )
    return texts_of_files(files, indexes, folder, "game")


def texts_of_files(
    files: Sequence[Path], indexes: Sequence[int | None], folder: Path, noun: str
) -> Texts:
    """`indexes` has the index of each example's file."""

    def laid_out(texts: Sequence[str]) -> dict[str, str]:
        pairs = zip(indexes, texts, strict=True)
        return {
            unpacked_name(files[index]).name: text for index, text in pairs if index is not None
        }

    return Texts(_in_order(list(map(read_text, files)), indexes, folder, noun), laid_out)


def _games_named(stem: str, games: Sequence[Game], ids: Ids, file: Path) -> list[int]:
    numbers, day = list(range(len(games))), None
    if dated := _DAY_IN_NAME.search(stem):
        with suppress(ValueError):
            day = parse_day(dated[0])
    words = re.findall(r"[^\W\d_]+|\d+", _DAY_IN_NAME.sub(" ", stem).casefold())
    for keys in {game_id(stem)}, set() if day else set(map(game_id, words)):
        if by_id := [number for number, key in enumerate(ids) if key in keys]:
            return by_id
    if day and any(game.day for game in games):
        numbers = [number for number in numbers if games[number].day == day]
        if not numbers:
            raise InputError(f"{file}: no game was played on {day}")

    def teams_named(number: int) -> int:
        return sum(
            plain(team.name) in plain(stem)
            or not {plain(team.city), plain(team.alias or "")}.isdisjoint(words)
            for team in games[number].teams
        )

    counts = list(map(teams_named, numbers))
    most = max(counts, default=0)
    return [number for number, count in zip(numbers, counts, strict=True) if count == most]
