"""Data in a format that a plug-in reads. A stage turns each file into one that its task reads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flap.config.settings import Job
from flap.errors import InputError
from flap.games.splits import SPLITS
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part, Recipe
from flap.pipelines.registry.lookup import added, own_settings, task_of
from flap.pipelines.registry.records import Reader
from flap.runtime.stage import Stage


def add_reading(job: Job, experiment: Experiment, path: Path | None, whole: str) -> dict[str, Part]:
    """By split, or under `whole` for one file. It is empty if no plug-in reads this data."""
    if path is None:
        return {}
    for reader in added(job, Reader):
        if path.is_file():
            files = {whole: path} if path.name.lower().endswith(reader.suffix.lower()) else {}
        else:
            files = {split: path / f"{split}{reader.suffix}" for split in SPLITS}
        if not any(file.is_file() for file in files.values()):
            continue
        if absent := [file.name for file in files.values() if not file.is_file()]:
            raise InputError(f"{path}: has no {' or '.join(absent)}")
        experiment.data.update(files)
        function = partial(_read, reader, task_of(job).write_examples)
        recipe = Recipe(function, (1, reader.source), "driver", name=f"read-{reader.name}")
        settings = list(own_settings(job, reader))
        return {
            part: experiment.graph.add(f"read-{part}", recipe, file=file, settings=settings)
            / "examples.json"
            for part, file in files.items()
        }
    return {}


def _read(
    reader: Reader,
    write: Callable[[Path, Any], None],
    stage: Stage,
    file: Path,
    settings: list[Any],
) -> None:
    write(stage.out / "examples.json", list(reader.read(file, *settings)))
