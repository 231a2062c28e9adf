"""What a pipeline gives: its stages, and how their results make a run's folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from flap.pipelines.graph import Graph, Part
from flap.report.content import Report
from flap.store.cache import Result


@dataclass(frozen=True)
class Experiment:
    graph: Graph = field(default_factory=Graph)
    data: dict[str, Path] = field(default_factory=dict)
    """The user's files, whose hashes go in the manifest."""
    outputs: dict[str, Part] = field(default_factory=dict)
    """Paths in the run's `model/`, `predictions/` or `tables/`, and what is copied to each."""
    metrics: dict[str, list[Part]] = field(default_factory=dict)
    """For each split, JSON files of scores to merge."""
    report: Callable[[Mapping[str, Result]], Report] = lambda results: Report("scores")
    """The scores, curves and examples. The job, the notes and the times are added to it."""
    missing: str | None = None
    """Why the job can be planned, but not yet run."""
    examples: dict[str, Part] = field(default_factory=dict)
    """Each split's file."""
    predictions: dict[str, Part] = field(default_factory=dict)
    """For each split that is scored, a file with a line for each example."""
