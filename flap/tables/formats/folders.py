"""Which files of a folder are tables, which are their texts, and which are splits."""

from collections.abc import Sequence
from pathlib import Path

from flap.errors import InputError
from flap.files.json_values import JSON_SUFFIXES
from flap.files.tables import BINARY_SUFFIXES, DELIMITED_SUFFIXES
from flap.files.text import unpacked_name
from flap.games.splits import SPLITS, name_splits, split_named
from flap.tables.formats.limits import MAX_FILES

TEXT_SUFFIXES = (".txt", ".md")
_TABLE_SUFFIXES = (*JSON_SUFFIXES, *DELIMITED_SUFFIXES, *BINARY_SUFFIXES)


def table_files(path: Path) -> list[Path]:
    """The file itself, or a folder's tables in the order of their names."""
    if not path.is_dir():
        return [path]
    files = [each for each in _entries(path) if _is_table_file(each)]
    if not files:
        raise InputError(
            f"{path}: has no tables. They are CSV, TSV, workbook, JSON Lines or Parquet files,"
            " and folders inside it aren't searched."
        )
    return files


def text_beside(file: Path) -> Path | None:
    """`q1.txt` or `q1.md` for `q1.csv`. JSON holds its own texts."""
    plain = unpacked_name(file)
    if plain.suffix.lower() in JSON_SUFFIXES or not file.is_file():
        return None
    for case in str.lower, str.upper:
        named = (plain.with_suffix(case(suffix)) for suffix in TEXT_SUFFIXES)
        found = [each for each in named if each != file and each.is_file()]
        if len(found) > 1:
            raise InputError(f"{file}: {found[0].name} and {found[1].name} could each be its text")
        if found:
            return found[0]
    return None


def left_out(folder: Path, files: Sequence[Path]) -> list[str]:
    """The names in a folder that are neither these tables nor their texts."""
    used = {*files, *map(text_beside, files)}
    others = (each for each in _entries(folder) if each not in used)
    return [each.name for each in others if each.stem.lower() not in ("readme", "license")]


def find_splits(path: Path) -> dict[str, Path] | None:
    """Each split's file or folder. None if the data isn't split."""
    entries = _entries(path) if path.is_dir() else []
    named = [each for each in entries if each.is_dir() or _is_table_file(each)]
    named = [each for each in named if split_named(each)]
    # One CSV file that is called `test` or `training` is just a table.
    if len(named) < 2 and all(_suffix(each) in DELIMITED_SUFFIXES for each in named):
        return None
    if not any(each.is_dir() for each in named):
        return name_splits(entries, path)
    found = {}
    for split in SPLITS:
        match [each for each in named if split_named(each) == split]:
            case []:
                raise InputError(f"{path}: has no file or folder for the {split} split")
            case [only]:
                found[split] = only
            case [one, other, *_]:
                raise InputError(
                    f"{path}: {one.name} and {other.name} could each be the {split} split."
                    " Keep one."
                )
    return found


def _entries(folder: Path) -> list[Path]:
    try:
        # Excel's lock files start with ~$.
        entries = [each for each in folder.iterdir() if not each.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror or error}") from None
    if len(entries) > MAX_FILES:
        raise InputError(f"{folder}: over the limit of {MAX_FILES:,} files. Use JSON Lines.")
    return sorted(entries)


def _is_table_file(path: Path) -> bool:
    return _suffix(path) in _TABLE_SUFFIXES and not path.is_dir()


def _suffix(path: Path) -> str:
    return unpacked_name(path).suffix.lower()
