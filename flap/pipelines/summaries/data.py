"""Stages that prepare games, their labels and the generator's targets."""

from collections.abc import Sequence
from pathlib import Path

from flap.config.summaries import Simulation, Target
from flap.errors import InputError
from flap.games.game import Record
from flap.games.inspection import oddities
from flap.games.reading import read_games, write_games
from flap.games.simulator import simulate
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json
from flap.summaries.scores import SCORER_VERSION, stated_records
from flap.summaries.tuples import read_tuples

TARGETS = "sentences.json"


@recipe(version=1)
def games(
    stage: Stage,
    files: dict[str, Path],
    tuple_files: dict[str, Path],
    simulation: Simulation | None,
    seed: int | None,
    limit: int | None,
) -> None:
    if simulation:
        splits = simulate(simulation.model_dump(), seed or 0)
    else:
        splits = {split: read_games(path) for split, path in files.items()}
    for split, path in tuple_files.items():
        write_json(stage.out / f"tuples/{split}.json", read_tuples(path, splits[split])[:limit])
    splits = {split: split_games[:limit] for split, split_games in splits.items()}
    for split, split_games in splits.items():
        for number, game in enumerate(split_games, 1):
            if not (game.summary or "").strip():
                raise InputError(f"{files[split]}, game {number}, summary: a run needs one")
        write_games(stage.out / f"{split}.json", split_games)
    stage.note(", ".join(f"{len(each)} {split}" for split, each in splits.items()) + " games.")
    for oddity in oddities(splits):
        stage.note(oddity.message)


@recipe(version=(1, SCORER_VERSION))
def labels(stage: Stage, games: dict[str, Path]) -> None:
    for split, path in games.items():
        records = [stated_records(game, game.summary or "") for game in read_games(path)]
        write_json(stage.out / f"{split}.json", records)


@recipe(version=(1, SCORER_VERSION))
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
