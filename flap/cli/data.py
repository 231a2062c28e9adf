"""`flap data`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.errors import InputError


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
        list[Path], Argument(metavar="FILE...", help="Games, an archive or a data folder.")
    ],
    as_json: AsJson = False,
) -> None:
    """Count games, and report what they lack and those that are odd or repeated."""
    from flap.games.inspection import census, unknowns
    from flap.games.reading import WHOLE, find_splits, read_parts

    files = [
        file for path in files for file in (find_splits(path).values() if path.is_dir() else [path])
    ]
    splits = {
        str(path) if part == WHOLE else f"{path}:{part}": games
        for path in files
        for part, games in read_parts(path).items()
    }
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
