"""Checking a cluster before the money is spent: at the start of a run, or on request."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from flap.config.settings import Optimization, Resources, Search, Settings
from flap.models.settings import GenerationSettings, LanguageModelSettings, SftSettings
from flap.pipelines.graph import Graph
from flap.pipelines.progress import Progress
from flap.runtime.checks import Finding, Wants, examine_cluster, refuse_failures
from flap.runtime.cluster import connect
from flap.runtime.library_checks import LIBRARY_CHECKS
from flap.store import runs
from flap.store.pretrained import Pretrained

_FALLBACKS = {"ctranslate2": "transformers decodes, which is slower"}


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
    wants = Wants(runs.storage_folder(storage), wanted, list(LIBRARY_CHECKS), fallbacks=_FALLBACKS)
    with tempfile.TemporaryDirectory() as folder, connect(address, Path(folder, runs.LOG)):
        return examine_cluster(wants)


def check_cluster(
    graph: Graph, storage: Path, resources: Resources, progress: Progress, disk_bytes: int = 0
) -> None:
    """Refuse a cluster on which this graph would fail. Libraries are tried only on GPUs."""
    on_workers = [node for node in graph.nodes if node.recipe.needs != "driver"]
    models = {m.from_anywhere() for node in on_workers for m in node.inputs_of_kind(Pretrained)}
    gpus = bool(resources.gpus) and any(n.recipe.needs == "accelerators" for n in on_workers)
    used = libraries_of(graph) if gpus else {}
    fallbacks = {name: _FALLBACKS[name] for name, is_needed in used.items() if not is_needed}
    wants = Wants(storage, sorted(models, key=repr), list(used), gpus, disk_bytes, fallbacks)
    with progress.waiting("checking the nodes"):
        findings = examine_cluster(wants)
    refuse_failures(findings)
    for finding in findings:
        if finding.state == "warning":
            progress.say("warning", f"{finding.node}: {finding.text}")


def libraries_of(graph: Graph) -> dict[str, bool]:
    """Those that its stages on GPUs use, by their settings, and whether each is indispensable.

    XGBoost is not among them: `boost` tries the GPU itself, and can do without it.
    """
    on_gpus = [node for node in graph.nodes if node.recipe.needs == "accelerators"]
    used = {"torch": True} if on_gpus else {}
    for settings in (each for node in on_gpus for each in node.inputs_of_kind(Settings)):
        for name, is_needed in _libraries_for(settings).items():
            used[name] = used.get(name, False) or is_needed
    return {name: used[name] for name in LIBRARY_CHECKS if name in used}


def _libraries_for(settings: Settings) -> dict[str, bool]:
    match settings:
        case Optimization():
            return {"deepspeed": True}
        case SftSettings(optimizer="paged_adamw_32bit"):
            return {"trl": True, "bitsandbytes": True}
        case SftSettings():
            return {"trl": True}
        case LanguageModelSettings(quantize=True):
            return {"bitsandbytes": True}
        case GenerationSettings(engine="ctranslate2"):
            return {"ctranslate2": True}
        case Search() if (engine := getattr(settings, "engine", "")) in ("auto", "ctranslate2"):
            return {"ctranslate2": engine == "ctranslate2"}
    return {}
