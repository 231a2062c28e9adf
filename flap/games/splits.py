"""A data set's three splits: found by their files' names, or dealt by seed."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from flap.errors import InputError
from flap.files.tables import BINARY_SUFFIXES
from flap.files.text import unpacked_name
from flap.games.game import Game
from flap.games.inspection import copies

SPLITS = ("train", "valid", "test")
_JSON = (".json", ".jsonl")
SUFFIXES = (*_JSON, ".ndjson", ".csv", ".tsv")

_SPLIT_OF_STEM = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "val", "dev", "validation"), "valid"),
    "test": "test",
}
_HELD_OUT_SHARE = 0.1


def find_splits(folder: Path) -> dict[str, Path]:
    """The files of `train`, `valid` and `test`, in that order."""
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror or error}") from None
    return name_splits(entries, folder)


def name_splits(entries: Sequence[Path], holder: Path) -> dict[str, Path]:
    """Pick the splits among a folder's or an archive's files.

    JSON comes before other formats, and plain text before what is packed or binary.
    """
    found = {}
    for split in SPLITS:
        files = _files_of(split, [path for path in entries if path.suffix.lower() in SUFFIXES])
        files = files or _files_of(
            split, [path for path in entries if path.suffix.lower() == ".gz"]
        )
        files = files or _files_of(split, entries)
        if len(files) > 1:
            both = " and ".join(str(path).removeprefix(f"{holder}/") for path in files[:2])
            raise InputError(f"{holder}: {both} could each be the {split} split. Keep one.")
        if files:
            found[split] = files[0]
    if missing := [f"{split}.json" for split in SPLITS if split not in found]:
        names = ", ".join(path.name for path in entries[:10]) or "nothing"
        others = f" and {len(entries) - 10:,} more" if len(entries) > 10 else ""
        raise InputError(
            f"{holder}: has no {' or '.join(missing)}. It holds {names}{others}."
            " Splits may be other tables too. To split one file by seed, name that file."
        )
    return found


def _files_of(split: str, entries: Sequence[Path]) -> list[Path]:
    suffixes = {
        path: unpacked_name(path).suffix.lower() for path in entries if split_named(path) == split
    }
    kinds = (_JSON, SUFFIXES, BINARY_SUFFIXES)
    by_kind = ([path for path, suffix in suffixes.items() if suffix in kind] for kind in kinds)
    return next(filter(None, by_kind), [])


def split_named(path: Path) -> str | None:
    """`valid` for `dev.json.gz`."""
    return _SPLIT_OF_STEM.get(unpacked_name(path).stem.lower())


def split_by_seed(games: Sequence[Game], seed: int, source: Path) -> dict[str, list[Game]]:
    """Hold out a tenth of the distinct games for `valid`, and a tenth for `test`."""
    dealt = deal(list(copies(games).values()), seed, source, "games")
    return {split: [games[number - 1] for number in numbers] for split, numbers in dealt.items()}


def deal(
    copies: Sequence[Sequence[int]], seed: int, source: object, noun: str
) -> dict[str, list[int]]:
    """Each split's examples by number, in order. An example's copies stay together."""
    groups = list(copies)
    if len(groups) < len(SPLITS):
        raise InputError(
            f"{source}: train, valid and test need 3 different {noun}, and it has {len(groups)}"
        )
    Random(seed).shuffle(groups)
    held_out = max(1, round(_HELD_OUT_SHARE * len(groups)))
    dealt = groups[2 * held_out :], groups[:held_out], groups[held_out : 2 * held_out]
    return {
        split: sorted(number for group in part for number in group)
        for split, part in zip(SPLITS, dealt, strict=True)
    }
