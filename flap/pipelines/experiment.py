"""What a pipeline gives: its stages, and how their results make a run's folder."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from flap.errors import InputError
from flap.pipelines.graph import Graph, Part, recipe
from flap.report.content import Report
from flap.runtime.stage import Stage
from flap.store.cache import Result
from flap.store.locations import fetched


@dataclass(frozen=True)
class Experiment:
    graph: Graph = field(default_factory=Graph)
    data: dict[str, Path] = field(default_factory=dict)
    """The user's files, whose hashes go in the manifest."""
    outputs: dict[str, Part] = field(default_factory=dict)
    """Paths in the run's `model/`, `predictions/` or `tables/`, and what is copied to each."""
    metrics: dict[str, list[Part]] = field(default_factory=dict)
    """For each split, JSON files of scores to merge."""
    report: Callable[[Mapping[str, Result]], Report] = lambda results: Report("results")
    """The scores, curves and examples. The job, the notes and the times are added to it."""
    missing: str | None = None
    """Why the job can be planned, but not yet run."""
    examples: dict[str, Part] = field(default_factory=dict)
    """Each split's file."""
    predictions: dict[str, Part] = field(default_factory=dict)
    """For each split that is scored, a file with a line for each example."""
    notices: list[str] = field(default_factory=list)
    """For a dry run: what was assumed, and which settings won't apply."""

    def add_files(self, folder: str, *names: str) -> dict[str, Part]:
        """Take a folder's files as the data and the examples. A file's stem names its split."""
        for file in (fetched(folder) / name for name in names):
            if not file.is_file():
                raise InputError(f"{folder}: has no {file.name}")
            split = file.name.partition(".")[0]
            self.data[split] = file
            copied = self.graph.add(f"data-{split}", _copy, file=file, suffix=file.suffix)
            self.examples[split] = copied / f"examples{file.suffix}"
        return self.examples


@recipe(name="data")
def _copy(stage: Stage, file: Path, suffix: str) -> None:
    """Into storage, where every node can read it."""
    shutil.copyfile(file, stage.out / f"examples{suffix}")
