"""Whether every node of a cluster can do its part: asked before any training, and by the doctor."""

import shutil
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from flap.errors import InputError
from flap.runtime.cluster import on_node
from flap.runtime.library_checks import LIBRARY_CHECKS, compile_a_program
from flap.runtime.secrets import open_secrets
from flap.runtime.versions import code_digest, versions
from flap.store.folders import SharedFolder, temporary_folder
from flap.store.locations import shown
from flap.store.pretrained import Pretrained

State = Literal["ok", "warning", "failed"]
_SECONDS_TO_ANSWER = 300
_SECONDS_FOR_A_FILE_TO_SHOW = 5
_LEAST_FREE_BYTES = 2**30
# A task without GPUs of its own is still to see them all.
_ALL_GPUS = {"env_vars": {"RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1"}}


@dataclass(frozen=True)
class Finding:
    node: str
    check: str
    state: State
    text: str


@dataclass(frozen=True)
class Wants:
    storage: Path
    models: Sequence[Pretrained] = ()
    libraries: Collection[str] = ()
    """Those to try out."""
    gpus: bool = False
    """Whether the models and the libraries matter only on nodes with GPUs."""
    disk_bytes: int = 0
    fallbacks: Mapping[str, str] = field(default_factory=dict)
    """The libraries whose failure is only a warning, and what happens without each."""


@dataclass(frozen=True)
class _Node:
    id: str
    name: str
    cpus: int
    gpus: int


def examine_cluster(wants: Wants) -> list[Finding]:
    import ray

    nodes, driver = _nodes(), _comparable_versions()
    with temporary_folder(wants.storage, ".probe") as probe:
        probe.write_json("driver", {})
        if len(nodes) == 1 and not wants.libraries:
            return _examine(nodes[0], wants, probe, driver)
        options: Any = {"runtime_env": _ALL_GPUS} if wants.libraries else {}
        task: Any = ray.remote(max_calls=1, max_retries=0, **options)(_examine)
        answers = [task.options(**on_node(n.id)).remote(n, wants, probe, driver) for n in nodes]
        return [each for pair in zip(nodes, answers, strict=True) for each in _heard(*pair, probe)]


def refuse_failures(findings: Sequence[Finding]) -> None:
    failed = [f"{f.node}, {f.check}: {f.text}" for f in findings if f.state == "failed"]
    if failed:
        raise InputError("\n  ".join(["not every node can do its part:", *failed]))


def _nodes() -> list[_Node]:
    import ray

    alive = sorted((n for n in ray.nodes() if n["Alive"]), key=lambda n: n["NodeManagerAddress"])
    addresses = [node["NodeManagerAddress"] for node in alive]
    return [
        _Node(
            node["NodeID"],
            address + (f" ({node['NodeID'][:6]})" if addresses.count(address) > 1 else ""),
            int(node["Resources"].get("CPU", 0)),
            int(node["Resources"].get("GPU", 0)),
        )
        for node, address in zip(alive, addresses, strict=True)
    ]


def _heard(node: _Node, answer: Any, probe: SharedFolder) -> list[Finding]:
    import ray

    try:
        findings: list[Finding] = ray.get(answer, timeout=_SECONDS_TO_ANSWER)
    except ray.exceptions.RayError as error:
        ray.cancel(answer, force=True)
        cause = str(error).strip().rpartition("\n")[2]
        advice = "It needs flap and its libraries: `flap submit` sends flap itself."
        return [Finding(node.name, "start", "failed", f"{cause} {advice}")]
    wrote = any(each.check == "storage" and each.state == "ok" for each in findings)
    if wrote and not _shows(probe, node.id):
        text = f"what it writes to {shown(probe.path.parent)} doesn't reach the driver"
        findings.append(Finding(node.name, "storage", "failed", text))
    return findings


def _examine(
    node: _Node, wants: Wants, probe: SharedFolder, driver: Mapping[str, str]
) -> list[Finding]:
    open_secrets()

    def attempt(check: str, function: Callable[[], str], otherwise: State = "failed") -> Finding:
        try:
            return Finding(node.name, check, "ok", function())
        except Exception as error:  # Whatever a broken library raises is the finding.
            text = " ".join(str(error).split()) or type(error).__name__
            return Finding(node.name, check, otherwise, text)

    findings = [
        attempt("versions", partial(_check_versions, driver)),
        attempt("storage", partial(_check_storage, probe, node.id)),
        attempt("disk", partial(_check_disk, wants), "warning"),
    ]
    if node.gpus if wants.gpus else node.cpus or node.gpus:
        findings += [attempt("model", model.check_access) for model in wants.models]
        device = "cuda" if node.gpus else "cpu"
        for name in wants.libraries:
            found = attempt(name, partial(LIBRARY_CHECKS[name], device))
            if found.state == "failed" and name in wants.fallbacks:
                text = f"{name} can't run ({found.text}), so {wants.fallbacks[name]}"
                found = replace(found, state="warning", text=text)
            findings.append(found)
        if "deepspeed" in wants.libraries:
            findings.append(attempt("compiler", compile_a_program, "warning"))
    return findings


def _comparable_versions() -> dict[str, str]:
    """A head may have torch's CPU build, and a submitted job brings its own flap."""
    found = {name: version.partition("+")[0] for name, version in versions().items()}
    return found | {"python": found["python"].rpartition(".")[0], "flap": code_digest()[:8]}


def _check_versions(driver: Mapping[str, str]) -> str:
    own = _comparable_versions()
    if others := [name for name in driver if own.get(name) != driver[name]]:
        raise InputError(
            "; ".join(
                f"{n} is {own.get(n, 'absent')}, and {driver[n]} on the driver" for n in others
            )
        )
    return ", ".join(f"{name} {version}" for name, version in own.items())


def _check_storage(probe: SharedFolder, node_id: str) -> str:
    place = shown(probe.path.parent)
    if not _shows(probe, "driver"):
        raise InputError(
            f"{place} is not the folder that the driver has. Give --storage a path that every node"
            " shares, or an s3:// or gs:// URI."
        )
    probe.write_json(node_id, {})
    return f"reads and writes {place}"


def _shows(folder: SharedFolder, name: str) -> bool:
    """A network file system may take a moment."""
    deadline = time.monotonic() + _SECONDS_FOR_A_FILE_TO_SHOW
    while name not in folder.names():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
    return True


def _check_disk(wants: Wants) -> str:
    folder = next(each for each in (wants.storage, *wants.storage.parents) if each.exists())
    free, needed = shutil.disk_usage(folder).free, max(wants.disk_bytes, _LEAST_FREE_BYTES)
    text = f"{free / 2**30:,.1f} GiB free in {folder}"
    if free < needed:
        raise InputError(f"only {text}, and a run may need {needed / 2**30:,.1f}")
    return text
