"""A sweep's folder: `STORAGE/NAME`. Nothing else reads or writes its files.

Trial records are in `trials/SEARCH/`, where SEARCH is a digest of all that decides the trials. So a
changed space, job or data set starts afresh, and the earlier records are still there to go back to.
"""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from flap.errors import InputError
from flap.store import runs
from flap.store.files import read_versioned
from flap.store.folders import SharedFolder
from flap.store.locations import shown
from flap.sweeps.spaces import Space, value_text

FORMAT = 1
DESCRIPTION, TABLE, BEST = "sweep.json", "trials.csv", "best.yaml"
FIGURES = ("scores.svg", "scores.pdf")
_RECORDS = "trials"
_RESULTS = (TABLE, BEST, runs.REPORT, *FIGURES)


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

    def trials(self) -> list[Trial]:
        files = SharedFolder(self.path / _RECORDS / self.search).fetch().glob("[0-9]*.json")
        return sorted(map(self._read, files), key=lambda trial: trial.number)

    def has_other_searches(self) -> bool:
        return bool(SharedFolder(self.path / _RECORDS).names() - {self.search})

    def save(self, trial: Trial) -> None:
        content = {"format": FORMAT, **trial.model_dump(mode="json")}
        self.write_json(f"{_RECORDS}/{self.search}/{trial.number:05}.json", content)

    def forget_trials(self) -> None:
        self.remove(f"{_RECORDS}/{self.search}")

    def begin(self, description: Mapping[str, Any]) -> None:
        """Claim the folder. An earlier winner goes, so that none outlives its search."""
        self.describe({**description, "best": None})
        self.remove(*_RESULTS)

    def describe(self, description: Mapping[str, Any]) -> None:
        self.write_json(DESCRIPTION, {"format": FORMAT, "search": self.search, **description})

    def write_table(self, trials: Sequence[Trial]) -> None:
        self.write(TABLE, _as_csv(trials, list(self.space.search), self.space.metric))

    def write_figures(self, drawn: Path) -> None:
        for name in FIGURES:
            self.write(name, (drawn / name).read_bytes())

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
            faults = [field for field, is_sound in sound.items() if not is_sound]
        if faults:
            place = shown(path)
            raise InputError(f"{place}, {faults[0]}: damaged. Delete it to run that trial again.")
        return trial


def sweep_folder(storage: Path, name: str, search: str, space: Space) -> SweepFolder:
    """Where a sweep goes. It may replace the results of an earlier sweep, and nothing else."""
    folder, results = SweepFolder(storage / name, search, space), {*_RESULTS, _RECORDS, runs.JOB}
    if name != Path(name).name or not folder.holds("sweep", DESCRIPTION, FORMAT, results):
        runs.run_folder(storage, name)  # A new sweep needs a name that a run could take.
    return folder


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
