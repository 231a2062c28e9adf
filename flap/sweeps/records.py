"""A sweep's folder: `STORAGE/NAME`. Nothing else reads or writes its files.

Trial records are in `trials/SEARCH/`, where SEARCH is a digest of all that decides the trials. So a
changed space, job or data set starts afresh, and the earlier records are still there to go back to.
"""

import csv
import io
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from flap.errors import InputError
from flap.store import mirror, runs
from flap.store.files import read_versioned, write_atomically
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
class SweepFolder:
    path: Path
    search: str
    space: Space

    def trials(self) -> list[Trial]:
        records = self.path / _RECORDS / self.search
        mirror.pull(records)
        found = map(self._read, records.glob("[0-9]*.json"))
        return sorted(found, key=lambda trial: trial.number)

    def has_other_searches(self) -> bool:
        return bool(set(mirror.children(self.path / _RECORDS)) - {self.search})

    def save(self, trial: Trial) -> None:
        path = self.path / _RECORDS / self.search / f"{trial.number:05}.json"
        mirror.save_json(path, {"format": FORMAT, **trial.model_dump(mode="json")})

    def forget_trials(self) -> None:
        mirror.remove(self.path / _RECORDS / self.search)

    def begin(self, description: Mapping[str, Any]) -> None:
        """Claim the folder. An earlier winner goes, so that none outlives its search."""
        self.describe({**description, "best": None})
        for name in _RESULTS:
            mirror.remove(self.path / name)

    def describe(self, description: Mapping[str, Any]) -> None:
        content = {"format": FORMAT, "search": self.search, **description}
        mirror.save_json(self.path / DESCRIPTION, content)

    def write(self, name: str, text: str) -> None:
        write_atomically(self.path / name, text)
        mirror.push(self.path / name)

    def write_table(self, trials: Sequence[Trial]) -> None:
        self.write(TABLE, _as_csv(trials, list(self.space.search), self.space.metric))

    def write_figures(self, drawn: Path) -> None:
        for name in FIGURES:
            shutil.copyfile(drawn / name, self.path / name)
            mirror.push(self.path / name)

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
            place = mirror.shown(path)
            raise InputError(f"{place}, {faults[0]}: damaged. Delete it to run that trial again.")
        return trial


def sweep_folder(storage: Path, name: str, search: str, space: Space) -> SweepFolder:
    """Where a sweep goes. It may replace the results of an earlier sweep, and nothing else."""
    path = storage / name
    if name == Path(name).name and mirror.pull_file(path / DESCRIPTION):
        read_versioned(path / DESCRIPTION, FORMAT)
        return SweepFolder(path, search, space)
    if mirror.is_file(path) or {*_RESULTS, _RECORDS, runs.JOB} & set(mirror.children(path)):
        place = mirror.shown(path)
        raise InputError(f"{place} is in the way, and is not a sweep. Choose another --name.")
    return SweepFolder(runs.run_folder(storage, name), search, space)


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
