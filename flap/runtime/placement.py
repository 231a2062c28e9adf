"""How many workers a stage gets, and whether the cluster has room for them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from flap.config.settings import Resources
from flap.errors import InputError

Needs = Literal["driver", "cpus", "accelerators"]
"""A stage runs in this process, on CPU workers, or on the job's GPUs (CPUs, if it has none)."""

_DEFAULT_WORKERS = 2
_THREADS_BESIDE_A_GPU = 4
_LEAST_THREADS_IN_A_SHARED_CLUSTER = 4


@dataclass(frozen=True)
class Machine:
    cpus: int
    gpus: int = 0


@dataclass(frozen=True)
class Placement:
    workers: int
    threads: int
    gpu: bool = False

    @property
    def cpus(self) -> int:
        return self.workers * self.threads

    @property
    def gpus(self) -> int:
        return self.workers if self.gpu else 0


def place(needs: Needs, resources: Resources, machines: Sequence[Machine]) -> Placement:
    """Refuse what can never be scheduled, since Ray would leave it pending for ever."""
    if needs == "driver":
        return Placement(workers=0, threads=0)
    if not resources.gpus:
        return _on_cpus(resources, [machine.cpus for machine in machines], spare=0)
    on_gpus = _on_gpus(resources, machines)
    if needs == "accelerators":
        return on_gpus
    return _on_cpus(resources, [machine.cpus for machine in machines], spare=on_gpus.cpus)


def least_workers(
    needs: Needs, resources: Resources, side_by_side: bool = False
) -> list[Placement]:
    """What to ask a cluster for. The job can use each part without the others."""
    if needs == "accelerators" and resources.gpus:
        return [Placement(resources.gpus, resources.threads or 1, gpu=True)]
    threads = resources.threads or (_LEAST_THREADS_IN_A_SHARED_CLUSTER if side_by_side else 1)
    if resources.workers or side_by_side:
        return [Placement(resources.workers or _DEFAULT_WORKERS, threads)]
    return [Placement(1, threads)] * _DEFAULT_WORKERS


def fit_together(placements: Sequence[Placement], machines: Sequence[Machine]) -> bool:
    cpus_fit = sum(each.cpus for each in placements) <= sum(each.cpus for each in machines)
    gpus_fit = sum(each.gpus for each in placements) <= sum(each.gpus for each in machines)
    return cpus_fit and gpus_fit


def share_cluster(
    needs: Collection[Needs], resources: Resources, machines: Sequence[Machine], most: int
) -> tuple[int, Resources]:
    """How many jobs that run one stage at a time fit side by side, and the resources of each."""
    for each in needs:
        place(each, resources, machines)
    cores = sum(machine.cpus for machine in machines)
    if set(needs) <= {"driver"}:
        return max(1, min(most, *(machine.cpus for machine in machines))), resources
    workers = resources.workers or min(_DEFAULT_WORKERS, cores)
    on_gpus = resources.gpus and "accelerators" in needs
    # Each worker also holds a model, so by default a CPU worker gets more than one core.
    least = resources.threads or (1 if on_gpus else _LEAST_THREADS_IN_A_SHARED_CLUSTER)
    for count in range(min(most, cores), 1, -1):
        gpus = resources.gpus * count if on_gpus else 0
        together = resources.model_copy(update={"workers": workers * count, "gpus": gpus})
        try:
            placed = [place(each, together, machines) for each in needs if each != "driver"]
        except InputError:
            continue
        threads = min(each.threads for each in placed)
        if threads >= least:
            return count, resources.model_copy(update={"workers": workers, "threads": threads})
    return 1, resources


def _on_gpus(resources: Resources, machines: Sequence[Machine]) -> Placement:
    present = sum(machine.gpus for machine in machines)
    if resources.gpus > present:
        raise InputError(
            f"resources.gpus is {resources.gpus}, but Ray found {present or 'no'}"
            f" GPU{'' if present == 1 else 's'}. Set resources.gpus={present}"
            f"{'' if present else ' to run on CPU'}, or give a larger cluster's --address."
        )
    choices = [resources.threads] if resources.threads else range(_THREADS_BESIDE_A_GPU, 0, -1)
    for threads in choices:
        if sum(min(each.gpus, each.cpus // threads) for each in machines) >= resources.gpus:
            return Placement(resources.gpus, threads, gpu=True)
    raise InputError(
        f"the nodes have too few cores for {resources.gpus} GPU workers with {threads} each."
        " Lower resources.threads or resources.gpus."
    )


def _on_cpus(resources: Resources, cores: Sequence[int], spare: int) -> Placement:
    """Leave `spare` cores where possible, so that a GPU stage can run at the same time."""
    workers = resources.workers or max(1, min(_DEFAULT_WORKERS, sum(cores)))
    share = (sum(cores) - spare) // workers or max(1, sum(cores) // workers)
    for threads in [resources.threads] if resources.threads else range(share, 0, -1):
        if sum(count // threads for count in cores) >= workers:
            return Placement(workers, threads)
    raise InputError(
        f"{workers} workers with {threads} cores each don't fit: Ray found {sum(cores)} cores, at"
        f" most {max(cores)} on one node. Lower resources.workers or resources.threads."
    )
