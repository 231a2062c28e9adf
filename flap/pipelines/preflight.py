"""Checking a cluster before the money is spent: at the start of a run, or on request."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from flap.config.settings import Resources
from flap.pipelines.graph import Graph
from flap.pipelines.progress import Progress
from flap.runtime.checks import Finding, Wants, examine_cluster, refuse_failures
from flap.runtime.cluster import connect
from flap.runtime.library_checks import LIBRARY_CHECKS
from flap.store import runs
from flap.store.pretrained import Pretrained


def doctor(
    *, address: str | None = None, storage: str | Path = "runs", models: Sequence[str] = ()
) -> list[Finding]:
    """Check every node's versions, libraries, GPUs and disk, and its way to storage and models.

    Args:
        address: A Ray cluster's. Default: `RAY_ADDRESS`, else an embedded Ray.
        storage: The folder or URI that holds runs and the stage cache.
        models: Models that the nodes must be able to get.

    Returns:
        A finding for each `node` and `check`, with its `state` and `text`.
    """
    wanted = [Pretrained(name).from_anywhere() for name in models]
    wants = Wants(runs.storage_folder(storage), wanted, list(LIBRARY_CHECKS))
    with tempfile.TemporaryDirectory() as folder, connect(address, Path(folder, runs.LOG)):
        return examine_cluster(wants)


def check_cluster(
    graph: Graph, storage: Path, resources: Resources, progress: Progress, disk_bytes: int = 0
) -> None:
    """Refuse a cluster on which this graph would fail. Libraries are tried only on GPUs."""
    on_workers = [node for node in graph.nodes if node.recipe.needs != "driver"]
    models = {m.from_anywhere() for node in on_workers for m in node.inputs_of_kind(Pretrained)}
    gpus = bool(resources.gpus) and any(n.recipe.needs == "accelerators" for n in on_workers)
    wants = Wants(
        storage, sorted(models, key=repr), list(LIBRARY_CHECKS) if gpus else [], gpus, disk_bytes
    )
    with progress.waiting("checking the nodes"):
        findings = examine_cluster(wants)
    refuse_failures(findings)
    for finding in findings:
        if finding.state == "warning":
            progress.say("warning", f"{finding.node}: {finding.text}")
