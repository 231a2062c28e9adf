"""A run's `model/`: its folders, and the file that says how to predict with them."""

from pathlib import Path
from typing import ClassVar

from pydantic import ValidationError

from flap.config.settings import Settings
from flap.errors import InputError
from flap.headlines.job import OWN_SYSTEMS
from flap.models.settings import GenerationSettings, Subtask
from flap.store.files import read_versioned
from flap.store.runs import model_folder

FORMAT = 1
FILE, ADAPTER, BART, RANKER = "headlines.json", "adapter", "bart", "ranker"
ENDPOINT, FILLER = "endpoint", "filler"


class Kept(Settings):
    added: ClassVar[set[str]] = {"prompt"}

    format: int = FORMAT
    subtask: Subtask
    system: str
    marked_candidates: int
    bart_length: int
    generation: GenerationSettings
    prompt: str | None = None


def read_model(run: str | Path) -> tuple[Path, Kept]:
    folder = model_folder(run)
    if not (folder / FILE).is_file():
        raise InputError(f"{run}: not the folder of a run on articles, such as runs/numhg-ranker")
    return folder, read_kept(folder)


def read_kept(folder: Path) -> Kept:
    try:
        kept = Kept.model_validate(read_versioned(folder / FILE, FORMAT))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{folder / FILE}, {place}: {fault['msg']}") from None
    if kept.system not in OWN_SYSTEMS:
        raise InputError(
            f"{folder}: its model, {kept.system}, is a plug-in's, which only a job runs"
        )
    return kept
