"""Asking Ray's autoscaler for the nodes that a job lacks, and waiting for them.

The request is a pending placement group. Unlike `request_resources`, it replaces no other job's,
and it ends with the driver, so a killed job keeps no machine rented.
"""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flap.config.settings import Resources
from flap.errors import InputError
from flap.runtime.cluster import is_embedded, machines
from flap.runtime.placement import Machine, Needs, Placement, least_workers, place, share_cluster
from flap.runtime.private_apis import autoscaler_answer

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_OF_SILENCE = 30  # An autoscaler looks at its requests every five.


@dataclass(frozen=True)
class Demand:
    needs: Collection[Needs]
    jobs: int = 1
    """How many would run side by side. One must fit, and the rest are only wished for."""


def grow(
    demands: Sequence[Demand],
    resources: Resources,
    say: Callable[[str], None],
    raise_if_stopped: Callable[[], None],
) -> list[Machine]:
    """The nodes, once they have room for each demand in turn, or no more are coming."""
    deadline = time.monotonic() + 60 * resources.wait_minutes
    for demand in demands:
        for needs in _in_order(demand, resources):
            is_met = partial(_fit, demand.jobs, needs, resources)
            is_late = False
            if resources.wait_minutes and not is_embedded() and not is_met():
                parts = least_workers(needs, resources, demand.jobs > 1) * demand.jobs
                is_late = _ask(parts, is_met, deadline, say, raise_if_stopped)
            _refuse_if_short(needs, resources, is_late)
    return machines()


def _in_order(demand: Demand, resources: Resources) -> list[Needs]:
    """GPUs first, as their nodes have cores too. A job is only placed where its GPUs are."""
    order: list[Needs] = ["accelerators", "cpus"]
    if resources.gpus and "cpus" in demand.needs and demand.jobs == 1:
        return order
    return [each for each in order if each in demand.needs]


def _fit(jobs: int, needs: Needs, resources: Resources) -> bool:
    try:
        return share_cluster([needs], resources, machines(), jobs)[0] == jobs
    except InputError:
        return False


def _ask(
    parts: Sequence[Placement],
    is_met: Callable[[], bool],
    deadline: float,
    say: Callable[[str], None],
    raise_if_stopped: Callable[[], None],
) -> bool:
    """Whether time ran out."""
    import ray

    groups = [
        ray.util.placement_group([{"CPU": part.threads, "GPU": int(part.gpu)}] * part.workers)
        for part in parts
    ]
    heard_at, has_told = time.monotonic(), False
    try:
        while pending := [each for each in groups if not _is_placed(each)]:
            raise_if_stopped()
            answer, now = autoscaler_answer(pending), time.monotonic()
            heard_at = now if answer == "adding" else heard_at
            if answer == "unable" or now - heard_at > _SECONDS_OF_SILENCE:
                break
            if now > deadline:
                return True
            if len(parts) == 1 and is_met():  # Other jobs may be using the nodes.
                break
            if not has_told:
                minutes, has_told = (deadline - now) / 60, True
                say(f"asking the autoscaler for {_named(parts)}, for up to {minutes:.0f} min")
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        for group in groups:
            ray.util.remove_placement_group(group)
    return False


def _is_placed(group: Any) -> bool:
    import ray

    return ray.util.placement_group_table(group).get("state") == "CREATED"


def _named(parts: Sequence[Placement]) -> str:
    gpus, cpus = sum(each.gpus for each in parts), sum(each.cpus for each in parts)
    count, unit = (gpus, "GPU") if gpus else (cpus, "core")
    return f"{count} {unit}{'' if count == 1 else 's'}"


def _refuse_if_short(needs: Needs, resources: Resources, is_late: bool) -> None:
    try:
        place(needs, resources, machines())
    except InputError as error:
        if not is_late:
            raise
        raise InputError(
            f"the autoscaler's nodes didn't come within resources.wait_minutes"
            f" ({resources.wait_minutes:g}): {error}"
        ) from None
