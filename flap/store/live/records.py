"""What a run or a sweep says of itself, in its folder's `.flap/status.json`."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from flap.store import mirror

FORMAT = 1
OWN, OWN_LOG = ".flap", "flap.log"
RECORD = f"{OWN}/status.json"
Kind = Literal["run", "sweep"]
Ending = Literal["finished", "stopped", "failed"]


@dataclass(frozen=True)
class Step:
    """How far one stage has come."""

    stage: str
    step: int | None = None
    steps: int | None = None
    loss: float | str | None = None
    """A string if it is `nan` or `inf`, which JSON has no numbers for."""
    seconds_left: float | None = None


@dataclass(frozen=True)
class Record:
    kind: Kind
    claim: str
    """The name of its driver's claim, which tells whether `running` is still true."""
    host: str
    started: float
    state: Literal["running", "stopping"] | Ending = "running"
    stages: tuple[Step, ...] = ()
    """Those that are running, or were when it ended."""
    reason: str | None = None
    format: int = FORMAT


def write_record(folder: Path, record: Record) -> None:
    mirror.save_json(folder / RECORD, asdict(record))


def read_record(folder: Path) -> Record | None:
    """None if it has none that this release can read."""
    from pydantic import TypeAdapter

    for _ in range(3):  # An object that is replaced as it is read can come cut short.
        if (content := mirror.read(folder / RECORD)) is None:
            break
        with suppress(ValueError):
            record = TypeAdapter(Record).validate_json(content)
            return record if record.format <= FORMAT else None
    return None
