"""Stages that prepare games, their labels and the generator's targets."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from flap.errors import InputError
from flap.games.game import Game, Record
from flap.games.inspection import oddities
from flap.games.reading import WHOLE, read_games, read_parts, write_games
from flap.games.simulator import simulate
from flap.games.splits import split_by_seed
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json
from flap.summaries.job import Simulation, Target
from flap.summaries.scores import SCORER_VERSION, stated_records
from flap.summaries.tuples import read_tuples

TARGETS = "sentences.json"


@recipe(name="games", version=(1, SCORER_VERSION))
def games(
    stage: Stage,
    files: dict[str, Path],
    tuple_files: dict[str, Path],
    simulation: Simulation | None,
    seed: int | None,
    limit: int | None,
    drop_shared: bool = False,
    summary_files: Mapping[str, Path] | None = None,
) -> None:
    if simulation:
        splits = simulate(simulation.model_dump(), seed or 0)
    else:
        splits = read_splits(files, summary_files or {}, seed or 0, stage.note)
    tuples = {split: read_tuples(path, splits[split]) for split, path in tuple_files.items()}
    splits = {split: split_games[:limit] for split, split_games in splits.items()}
    stage.note(", ".join(f"{len(each)} {split}" for split, each in splits.items()) + " games.")
    for oddity in oddities(splits):
        stage.note(oddity.message)
    rows = {split: list(range(len(split_games))) for split, split_games in splits.items()}
    if drop_shared:
        rows["train"] = _unshared_rows(splits, stage)
    for split, kept in rows.items():
        for row in kept:
            if not (splits[split][row].summary or "").strip():
                raise _no_summary(files.get(split) or f"{files[WHOLE]}:{split}", row)
        write_games(stage.out / f"{split}.json", [splits[split][row] for row in kept])
        if split in tuples:
            write_json(stage.out / f"tuples/{split}.json", [tuples[split][row] for row in kept])


def read_splits(
    files: Mapping[str, Path],
    texts: Mapping[str, Path],
    seed: int,
    note: Callable[[str], None] = lambda _: None,
) -> dict[str, list[Game]]:
    """The splits of a folder's files, of an archive, or of one file."""
    if WHOLE not in files:
        return {split: read_games(path, texts.get(split)) for split, path in files.items()}
    path = files[WHOLE]
    parts = read_parts(path, texts.get(WHOLE))
    if WHOLE not in parts:
        return parts
    # Here, a game still has its number in the file.
    for row, game in enumerate(parts[WHOLE]):
        if not game.summary:
            raise _no_summary(path, row)
    note(f"The one file is split by seed {seed}, with each game's copies together.")
    return split_by_seed(parts[WHOLE], seed, path)


def _no_summary(source: str | Path, row: int) -> InputError:
    return InputError(
        f"{source}, game {row + 1}, summary: a run needs one. Summaries can come one a line, in"
        " NAME.summaries.txt beside the games' file."
    )


def _unshared_rows(splits: Mapping[str, Sequence[Game]], stage: Stage) -> list[int]:
    found = oddities({"scored": [*splits["valid"], *splits["test"]], "train": splits["train"]})
    shared = {number - 1 for each in found if each.kind == "shared_game" for number in each.games}
    if len(shared) == len(splits["train"]):
        raise InputError("data.drop_shared: every game in train is also in valid or test")
    if shared:
        stage.note(f"Training leaves out the games that valid or test has too: {len(shared)}.")
    return [row for row in range(len(splits["train"])) if row not in shared]


@recipe(name="labels", version=(1, SCORER_VERSION))
def labels(stage: Stage, games: dict[str, Path]) -> None:
    for split, path in games.items():
        records = [stated_records(game, game.summary or "") for game in read_games(path)]
        write_json(stage.out / f"{split}.json", records)


@recipe(name="targets", version=(1, SCORER_VERSION))
def targets(stage: Stage, games: Path, target: Target) -> None:
    from flap.summaries.generator.targets import training_targets

    found = training_targets(read_games(games), target)
    write_json(stage.out / TARGETS, found.sentences)
    if found.dropped:
        kept = sum(map(len, found.sentences))
        stage.note(
            f"The tables back {kept:,} of {kept + found.dropped:,} training sentences, in whole or"
            " in part. The rest are dropped."
        )
    if empty := found.sentences.count([]):
        stage.note(f"Training leaves out the games that have no sentence left: {empty}.")


def read_records(path: Path) -> list[Sequence[Record]]:
    return [[Record(*record) for record in records] for records in read_json(path)]
