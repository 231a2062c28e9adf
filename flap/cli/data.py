"""`flap data`."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.errors import InputError

if TYPE_CHECKING:
    from flap.tables.table import Table

_PROSE = re.compile(r"(?:\b[^\W\d]+ ){3}")


def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="rotowire, numhg or numeval.")],
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="Default: ~/.cache/flap/data/NAME.")
    ] = None,
) -> None:
    """Download a public data set, check it, and print its folder."""
    print(flap.fetch(name, folder, say=lambda text: print(text, file=sys.stderr)))


def simulate(
    folder: Annotated[Path, Argument(metavar="DIR")],
    train: Annotated[int, Option(min=1, help="Training examples.")] = 600,
    valid: Annotated[int, Option(min=1, help="Validation examples.")] = 40,
    test: Annotated[int, Option(min=1, help="Test examples.")] = 40,
    seed: int = 1,
    kind: Annotated[
        Literal["games", "earnings"],
        Option(help="Games in RotoWire's JSON, or companies' figures as CSV files with texts."),
    ] = "games",
) -> None:
    """Write invented data: a league's games, or earnings tables."""
    counts = {"train": train, "valid": valid, "test": test}
    if kind == "earnings":
        _simulate_earnings(folder, counts, seed)
        return
    paths = {split: folder / f"{split}.json" for split in counts}
    for path in paths.values():
        if path.exists():
            raise InputError(f"{path} exists already. Choose another folder, or remove it.")
    folder.mkdir(parents=True, exist_ok=True)
    for split, games in flap.simulate(counts, seed).items():
        flap.write_games(paths[split], games)
        print(f"{paths[split]}: {len(games)} games")


def _simulate_earnings(folder: Path, counts: Mapping[str, int], seed: int) -> None:
    from flap.tables.formats.limits import MAX_FILES
    from flap.tables.simulator import simulate_tables, write_as_files

    for split, count in counts.items():
        if (folder / split).exists():
            raise InputError(
                f"{folder / split} exists already. Choose another folder, or remove it."
            )
        if 2 * count > MAX_FILES:
            raise InputError(f"--{split}: a folder may hold {MAX_FILES // 2:,} tables with texts")
    tables = iter(simulate_tables(sum(counts.values()), seed))
    for split, count in counts.items():
        write_as_files(folder / split, list(islice(tables, count)))
        print(f"{folder / split}: {count} tables, each with its text")


def inspect(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Games, articles, tables, or a folder.")
    ],
    as_json: AsJson = False,
) -> None:
    """Count games, articles or tables, and report what they lack and which are odd or repeated."""
    from flap.checking import tables_instead
    from flap.games.game import Game
    from flap.games.inspection import census, unknowns
    from flap.games.reading import WHOLE, read_parts
    from flap.games.sheets.rows import NoBoxScoreError
    from flap.tables.reading import has_table_records

    splits: dict[str, list[Game]] = {}
    tables: dict[str, Sequence[Table]] = {}
    for path in (file for each in files for file in (_splits(each) if each.is_dir() else [each])):
        try:
            parts = read_parts(path)
        except InputError as error:
            try:
                if not isinstance(error, NoBoxScoreError) or has_table_records(path):
                    raise
                _inspect_articles(path, error, as_json)
            except InputError as as_others:
                tables[str(path)] = tables_instead(path, error, as_others)
            continue
        splits |= {str(path) if key == WHOLE else f"{path}:{key}": parts[key] for key in parts}
    oddities = flap.oddities(splits)
    for name, games in splits.items():
        own = [oddity for oddity in oddities if oddity.split == name]
        counts, unknown = census(games), unknowns(games)
        if as_json:
            found = {"unknown": unknown, "oddities": list(map(asdict, own))}
            print_json({"file": name, **counts, **found})
            continue
        print(f"{name}: {counts.pop('games')} games")
        print("  " + ", ".join(f"{key.replace('_', ' ')}: {n}" for key, n in counts.items()))
        for count in dict.fromkeys(unknown.values()):
            lacking = ", ".join(key for key, n in unknown.items() if n == count)
            print(f"  unknown in {count} of {len(games)}: {lacking}")
        for oddity in own:
            print(f"  {oddity.message}")
    if tables:
        _inspect_tables(tables, as_json)


def _inspect_tables(parts: Mapping[str, Sequence["Table"]], as_json: bool) -> None:
    from flap.report.comparison import counted
    from flap.tables.inspection import census, shared_notes

    for name, tables in parts.items():
        counts = census(tables)
        notes = list(shared_notes(parts, name))
        if as_json:
            print_json({"file": name, **counts, "notes": notes})
            continue
        print(f"{name}: {counted(counts.pop('tables'), 'table')}")
        print("  " + ", ".join(f"{key.replace('_', ' ')}: {n}" for key, n in counts.items()))
        if len(tables) == 1:
            print(f"  title: {tables[0].title}\n  header: {' | '.join(tables[0].header)}")
        for note in notes:
            print(f"  {note}")


def _splits(folder: Path) -> list[Path]:
    """A folder of articles needs only `train`, and may have SemEval's names."""
    from flap.games.reading import find_splits

    try:
        return list(find_splits(folder).values())
    except InputError as error:
        from flap.headlines.splits import find_split_files

        try:
            files = [
                file for each in find_split_files(folder, "headline").values() for file in each
            ]
            flap.read_articles(files[0])
        except InputError:
            return _table_splits(folder, error)
        return files


def _table_splits(folder: Path, as_games: InputError) -> list[Path]:
    from flap.checking import holds_tables
    from flap.tables.formats.folders import find_splits

    has_folders = (folder / "train").is_dir()
    if not holds_tables(folder / "train" if has_folders else folder):
        raise as_games from None
    return list((find_splits(folder) or {"": folder}).values())


def _inspect_articles(path: Path, as_games: InputError, as_json: bool) -> None:
    from flap.headlines.splits import article_census

    try:
        articles = flap.read_articles(path)
    except InputError as as_articles:
        raise InputError(f"{as_games}\nNor does it hold articles. {as_articles}") from None
    # Any text passes for articles, one a line, even a box score whose header isn't known.
    if not any(
        each.headline or each.masked_headline or _PROSE.search(each.text) for each in articles
    ):
        raise as_games
    counts = article_census(articles)
    if as_json:
        print_json({"file": str(path), **counts})
    else:
        print(f"{path}: {counts.pop('articles')} articles")
        print("  " + ", ".join(f"{key.replace('_', ' ')}: {n}" for key, n in counts.items()))
