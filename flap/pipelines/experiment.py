"""What a pipeline gives: its stages, and how their results make a run's folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from flap.pipelines.graph import Graph, Part
from flap.report.content import Report
from flap.store.cache import Result


@dataclass(frozen=True)
class Experiment:
    graph: Graph
    data: Mapping[str, Path]
    """The user's files, whose hashes go in the manifest."""
    outputs: Mapping[str, Part]
    """Paths in the run's folder, and what is copied to each."""
    metrics: Mapping[str, list[Part]]
    """For each split, JSON files of scores to merge."""
    report: Callable[[Mapping[str, Result]], Report]
    """The scores, curves and examples. The job, the notes and the times are added to it."""
    missing: str | None = None
    """Why the job can be planned, but not yet run."""
