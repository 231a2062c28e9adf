"""A sweep's folder: `STORAGE/NAME`. Nothing else reads or writes its files.

Trial records are in `trials/SEARCH/`, where SEARCH is a digest of all that decides the trials. So a
changed space, job or data set starts afresh, and the earlier records are still there to go back to.
"""

import csv
import io
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from flap.errors import InputError
from flap.store import runs
from flap.store.files import NewerFormatError, read_versioned
from flap.store.folders import SharedFolder
from flap.store.locations import shown
from flap.sweeps.spaces import Space, value_text

FORMAT = 1
DESCRIPTION, TABLE, BEST = "sweep.json", "trials.csv", "best.yaml"
FIGURES = ("scores.svg", "scores.pdf")
_RECORDS = runs.TRIALS
_RESULTS = (TABLE, BEST, runs.REPORT, *FIGURES)
log = logging.getLogger(__name__)


class Trial(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    number: int
    """From 1."""
    values: dict[str, JsonValue]
    state: Literal["running", "finished", "stopped", "failed"] = "running"
    """An interrupted trial stays `running`."""
    scores: dict[str, float] = {}
    """On `valid`. Only a finished trial has any."""
    reports: list[tuple[float, float]] = []
    """What ASHA was told: the percentage of the stage done, and a value where higher is better."""
    stages: dict[str, str] = {}
    """The key in the stage cache of each stage that it finished."""
    seconds: float = 0
    error: str | None = None


@dataclass(frozen=True)
class SweepFolder(SharedFolder):
    search: str
    space: Space
    _faults: set[str] = field(default_factory=set, init=False, compare=False)
    """The damage that the user has been told of."""

    def trials(self) -> list[Trial]:
        """A trial whose record is damaged is left out, and so is due again."""
        files = SharedFolder(self.path / _RECORDS / self.search).fetch().glob("[0-9]*.json")
        return sorted(filter(None, map(self._sound, files)), key=lambda trial: trial.number)

    def has_other_searches(self) -> bool:
        return bool(SharedFolder(self.path / _RECORDS).names() - {self.search})

    def save(self, trial: Trial) -> None:
        content = {"format": FORMAT, **trial.model_dump(mode="json")}
        self.write_json(f"{_RECORDS}/{self.search}/{trial.number:05}.json", content)

    def forget_trials(self) -> None:
        self.remove(f"{_RECORDS}/{self.search}")

    def begin(self, description: Mapping[str, Any]) -> None:
        """Claim the folder. An earlier winner goes, so that none outlives its search."""
        records = Path(_RECORDS, self.search)
        names = [f"{records}/{name}" for name in SharedFolder(self.path / records).names()]
        self.remove_misfits(files=[DESCRIPTION, *names], folders=[_RECORDS, str(records)])
        self.describe({**description, "best": None})
        self.remove(*_RESULTS)

    def describe(self, description: Mapping[str, Any]) -> None:
        self.write_json(DESCRIPTION, {"format": FORMAT, "search": self.search, **description})

    def write_table(self, trials: Sequence[Trial]) -> None:
        self.write(TABLE, _as_csv(trials, list(self.space.search), self.space.metric))

    def write_figures(self, drawn: Path) -> None:
        for name in FIGURES:
            self.write(name, (drawn / name).read_bytes())

    def _sound(self, path: Path) -> Trial | None:
        try:
            return self._read(path)
        except NewerFormatError:
            raise
        except InputError as error:
            if str(error) not in self._faults:
                self._faults.add(str(error))
                log.warning("%s. That trial runs again.", error)
            return None

    def _read(self, path: Path) -> Trial:
        try:
            trial = Trial.model_validate(read_versioned(path, FORMAT))
        except ValidationError as error:
            faults = [".".join(map(str, error.errors()[0]["loc"]))]
        else:
            search, finished = self.space.search, trial.state == "finished"
            sound = {
                "number": path.stem == f"{trial.number:05}",
                "values": trial.values.keys() == search.keys()
                and all(search[key].contains(value) for key, value in trial.values.items()),
                "scores": finished == (trial.scores.keys() >= set(self.space.metric)),
                "reports": trial.state != "stopped" or trial.reports,
            }
            faults = [name for name, is_sound in sound.items() if not is_sound]
        if faults:
            raise InputError(f"{shown(path)}, {faults[0]}: damaged")
        return trial


def sweep_folder(storage: Path, name: str, search: str, space: Space) -> SweepFolder:
    """Where a sweep goes. It may replace the results of an earlier sweep, and nothing else."""
    folder = SweepFolder(storage / name, search, space)
    if name == Path(name).name:
        if folder.has_sound(DESCRIPTION, FORMAT):
            return folder
        folder.refuse_if_it_has([runs.MANIFEST, runs.JOB], "sweep")
        if name[:1].strip(".") and _was_a_sweep(folder):
            return folder
        folder.refuse_if_it_has([DESCRIPTION, _RECORDS, *_RESULTS], "sweep")
    runs.run_folder(storage, name)  # A new sweep needs a name that a run could take.
    return folder


def _was_a_sweep(folder: SharedFolder) -> bool:
    """Whether flap made a folder whose description is lost or damaged."""
    searches = SharedFolder(folder.path / _RECORDS).names()
    return bool(folder.names() & runs.OURS) or any(
        re.fullmatch("[0-9a-f]{20}", s) for s in searches
    )


def _as_csv(trials: Sequence[Trial], keys: Sequence[str], metrics: Sequence[str]) -> str:
    """One line a trial. The objectives come before the other scores."""
    scores = list(dict.fromkeys([*metrics, *(name for each in trials for name in each.scores)]))
    rows: list[list[Any]] = [["trial", "state", *keys, *scores, "seconds", "error"]]
    for trial in trials:
        values = [trial.values[key] for key in keys]
        figures = [trial.scores.get(name, "") for name in scores]
        rows.append(
            [trial.number, trial.state, *values, *figures, trial.seconds, trial.error or ""]
        )
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([map(_cell, row) for row in rows])
    return buffer.getvalue()


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return value_text(value)
    # A spreadsheet would run it as a formula.
    line = " ".join(value.split())
    return f"'{line}" if line[:1] in tuple("=+-@") else line
