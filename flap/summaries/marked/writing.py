"""What a run keeps beside its shared writer, to write about new games."""

from pathlib import Path

from pydantic import ValidationError

from flap.errors import InputError
from flap.store.files import read_versioned, write_json
from flap.summaries.marked.sources import Shown

FORMAT = 1
FOLDER, SHOWN = "shared-writer", "shown.json"
"""In a run's `model/`."""


def read_shown(model: Path) -> Shown:
    try:
        return Shown.model_validate(read_versioned(model / SHOWN, FORMAT).get("shown"))
    except ValidationError:
        raise InputError(f"{model / SHOWN}: damaged. Run the job again.") from None


def save_shown(shown: Shown, path: Path) -> None:
    write_json(path, {"format": FORMAT, "shown": shown.model_dump(mode="json")})
