"""A user's nicknames for players and teams."""

from collections.abc import Mapping
from pathlib import Path

from flap.errors import InputError
from flap.facts.names import name_key
from flap.files.delimited import csv_rows
from flap.files.text import read_text

Aliases = Mapping[str, str]
"""Each nickname, with the name that the table has."""

_HEADERS = ("nickname", "nicknames", "alias", "aliases")


def read_aliases(path: Path) -> dict[str, str]:
    """Read two columns: a nickname, and the name in the table.

    A comma, a tab, a semicolon or `=` separates them. A header, blank lines and lines that start
    with `#` are skipped.
    """
    lines = ["" if line.lstrip().startswith("#") else line for line in read_text(path).split("\n")]
    first = next(filter(str.strip, lines), "")
    separator = next((mark for mark in "\t;=" if mark in first), ",")
    aliases: dict[str, str] = {}
    for line, row in csv_rows("\n".join(lines), path, separator):
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells or (not aliases and cells[0].lower() in _HEADERS):
            continue
        if len(cells) != 2 or not all(map(name_key, cells)):
            raise InputError(f"{path}, line {line}: expected a nickname, then the table's name")
        nickname, name = cells
        if aliases.setdefault(nickname, name) != name:
            raise InputError(f"{path}, line {line}: {nickname} already means {aliases[nickname]}")
    return aliases
