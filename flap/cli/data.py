"""`flap data`."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.errors import InputError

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
    train: Annotated[int, Option(min=1, help="Training games.")] = 600,
    valid: Annotated[int, Option(min=1, help="Validation games.")] = 40,
    test: Annotated[int, Option(min=1, help="Test games.")] = 40,
    seed: int = 1,
) -> None:
    """Write an invented league's games, in RotoWire's JSON."""
    counts = {"train": train, "valid": valid, "test": test}
    paths = {split: folder / f"{split}.json" for split in counts}
    for path in paths.values():
        if path.exists():
            raise InputError(f"{path} exists already. Choose another folder, or remove it.")
    folder.mkdir(parents=True, exist_ok=True)
    for split, games in flap.simulate(counts, seed).items():
        flap.write_games(paths[split], games)
        print(f"{paths[split]}: {len(games)} games")


def inspect(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Games, articles, or a data folder.")
    ],
    as_json: AsJson = False,
) -> None:
    """Count games or articles, and report what they lack and those that are odd or repeated."""
    from flap.games.game import Game
    from flap.games.inspection import census, unknowns
    from flap.games.reading import WHOLE, read_parts
    from flap.games.sheets.rows import NoBoxScoreError

    splits: dict[str, list[Game]] = {}
    for path in (file for each in files for file in (_splits(each) if each.is_dir() else [each])):
        try:
            parts = read_parts(path)
        except NoBoxScoreError as error:
            _inspect_articles(path, error, as_json)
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
            raise error from None
        return files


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
