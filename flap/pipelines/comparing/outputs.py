"""A run's test split, and the lines of a file of outputs that belong to it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flap.config.settings import Job
from flap.errors import InputError
from flap.files.text import read_lines
from flap.pipelines.catalog import experiment_of
from flap.pipelines.comparing.systems import ReadRun
from flap.pipelines.estimates.reading import data_read
from flap.pipelines.jobs import load_job
from flap.pipelines.registry.lookup import task_of
from flap.report.comparison import counted
from flap.runtime.versions import code_digest
from flap.store import runs
from flap.store.cache import STAGES, Slot
from flap.store.files import file_digest
from flap.store.locations import absolute

PREDICTIONS = "predictions/test.txt"
_LIMITS = ("data.limit", "data.limit.test", "data.test_limit")


@dataclass(frozen=True)
class RunsTestSplit:
    run: ReadRun
    data: str | Path | None
    """Where the run's data is now, if it has moved."""
    stack: ExitStack
    """Holds any examples that are read again."""

    @cached_property
    def job(self) -> Job:
        return self._job_with([])

    @cached_property
    def file(self) -> Path:
        """The examples: the run's own copy, or the stage cache's, or its data read again."""
        run, start = self.run.run, f"predictions/test.{task_of(self.job).kept_examples}."
        if kept := [name for name in run.manifest["files"] if name.startswith(start)]:
            return run.checked(kept[0])
        # Earlier releases kept no copy of games, which their first stage read.
        for name, stage in list(run.manifest.get("stages", {}).items())[:1]:
            result = Slot(run.folder.parent / STAGES / name / stage["key"]).load(quiet=True)
            if result and "test.json" in result.files:
                return result.folder / "test.json"
        if not run.manifest.get("data") and run.manifest.get("code") != code_digest():
            raise InputError(
                f"{self.run.name}: its simulated test split is gone. Run its job again."
            )
        return self._read_again(self.job, "it has no copy of its test split")

    @cached_property
    def examples(self) -> Sequence[object]:
        return task_of(self.job).read_examples(self.file)

    def lines_of(self, path: Path) -> list[str]:
        """One for each example. An empty line is an empty prediction, unless it trails the last."""
        lines, count = read_lines(path), len(self.examples)
        if lines and lines[0].startswith('{"') and not self._predicts_json():
            raise InputError(f"{path}: holds JSON. Give one plain prediction a line.")
        if _fits(lines, count):
            return lines[:count]
        problem = (
            f"{path}: has {counted(len(lines), 'line')},"
            f" but {self.run.name} has {counted(count, 'test example')}"
        )
        if len(lines) < count or not self._limits:
            raise InputError(f"{problem}. Give one prediction a line, in their order.")
        try:
            whole, rows = self._rows_in_whole
        except InputError as error:
            raise InputError(f"{problem}. {error}") from None
        if not _fits(lines, whole):
            raise InputError(f"{problem}, or {whole:,} without its limit. Give one line for each.")
        return [lines[row] for row in rows]

    @property
    def _limits(self) -> list[str]:
        return [key for key in _LIMITS if self.run.settings.get(key)]

    @cached_property
    def _rows_in_whole(self) -> tuple[int, list[int]]:
        """The split's size without the limit, and which of those rows the limit kept."""
        job = self._job_with([f"{key}=null" for key in self._limits])
        path = self._read_again(job, "only that shows which lines its limit keeps")
        whole = task_of(job).read_examples(path)
        rest, rows = iter(enumerate(whole)), []
        for example in self.examples:
            if (row := next((row for row, each in rest if each == example), None)) is None:
                raise InputError(f"{self.run.name}: its data now gives other test examples")
            rows.append(row)
        return len(whole), rows

    def _read_again(self, job: Job, reason: str) -> Path:
        run = self.run.run
        try:
            experiment = experiment_of(job)
            digests = sorted(map(file_digest, experiment.data.values()))
            if digests != sorted(run.manifest.get("data", {}).values()):
                raise InputError("these files differ from the run's")
            read = self.stack.enter_context(data_read(job, experiment, run.folder.parent))
        except InputError as error:
            raise InputError(
                f"The data of {self.run.name} is needed, as {reason}, but can't be used ({error})."
                " Say where it is with --data."
            ) from None
        if not (part := experiment.examples.get("test")) or not (path := read.locate(part)):
            raise InputError(f"{self.run.name}: has no test split that can be read without a run")
        return path

    def _job_with(self, overrides: Sequence[str]) -> Job:
        """This loads the plug-ins that it names, whose metrics may do the scoring."""
        data = absolute(self.data) if self.data else None
        return load_job(str(self.run.run.checked(runs.JOB)), overrides, data)

    def _predicts_json(self) -> bool:
        run = self.run.run
        has_own = PREDICTIONS in run.manifest["files"]
        return has_own and run.checked(PREDICTIONS).read_bytes().startswith(b'{"')


def _fits(lines: Sequence[str], count: int) -> bool:
    return len(lines) >= count and not any(line.strip() for line in lines[count:])
