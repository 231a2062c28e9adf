"""The hours of the stages that are to run: from measured speeds, or else from their arithmetic."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from flap.pipelines.estimates.hardware import SECONDS_TO_START
from flap.pipelines.estimates.speeds import Load, Speed
from flap.pipelines.progress import duration

_HOUR = 3600


@dataclass(frozen=True)
class StageHours:
    stage: str
    hours: float
    gpu_hours: float
    basis: Literal["measured", "arithmetic"]
    rests_on: str
    times: int = 1
    """How often it runs, as in a sweep's trials. The hours are those of all."""


@dataclass(frozen=True)
class Hours:
    """With one stage after another."""

    stages: Sequence[StageHours] = ()
    not_counted: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def hours(self) -> float:
        return sum(each.hours for each in self.stages)

    @property
    def gpu_hours(self) -> float:
        return sum(each.gpu_hours for each in self.stages)

    def __add__(self, other: "Hours") -> "Hours":
        return Hours(
            [*self.stages, *other.stages],
            list(dict.fromkeys([*self.not_counted, *other.not_counted])),
            list(dict.fromkeys([*self.notes, *other.notes])),
        )


def hours_of(loads: Mapping[str, Load], speeds: Sequence[Speed]) -> Hours:
    total = Hours()
    for stage, load in loads.items():
        hardware = load.hardware
        gpus = hardware.workers if hardware.gpu else 0
        if measured := _measured(load, speeds):
            hours, rests_on = measured[0] / _HOUR, measured[1]
            total += Hours([StageHours(stage, hours, hours * gpus, "measured", rests_on)])
        elif load.work:
            hours = hardware.seconds(load.work) / _HOUR
            rests_on = f"{load.work.flops:.1e} FLOPs on {hardware}"
            found = StageHours(stage, hours, hours * gpus, "arithmetic", rests_on)
            total += Hours([found], notes=[hardware.assumptions()])
        else:
            total += Hours(not_counted=[stage])
    return total


def repeated(samples: Sequence[Hours], times: int) -> Hours:
    """The hours of `times` jobs that are like the mean of these."""
    together = sum(samples, Hours())
    by_name: dict[str, list[StageHours]] = {}
    for each in together.stages:
        by_name.setdefault(each.stage, []).append(each)
    share = times / len(samples)
    stages = [
        replace(
            min(alike, key=lambda each: each.basis == "measured"),
            hours=share * sum(each.hours for each in alike),
            gpu_hours=share * sum(each.gpu_hours for each in alike),
            times=times,
        )
        for alike in by_name.values()
    ]
    return replace(together, stages=stages)


def describe_hours(found: Hours) -> list[str]:
    lines = []
    if found.stages:
        total = f"{_rounded(found.hours)} hours and {_rounded(found.gpu_hours)} GPU-hours"
        counted = " for those counted" * bool(found.not_counted)
        lines.append(f"Time, one stage after another: about {total}{counted}.")
    names = [each.stage + f" ({each.times} times)" * (each.times > 1) for each in found.stages]
    for name, each in zip(names, found.stages, strict=True):
        time = duration(each.hours * _HOUR)
        lines.append(f"  {name:<{max(map(len, names))}}  {time:>12}  {each.basis}: {each.rests_on}")
    if found.not_counted:
        stages = ", ".join(found.not_counted)
        lines.append(f"No hours are counted for these, for want of a measured speed: {stages}.")
    return [*lines, *found.notes]


def _rounded(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else f"{hours:.2g}"


def _measured(load: Load, speeds: Sequence[Speed]) -> tuple[float, str] | None:
    """From the finished stage that is most like it, and of equals from the latest."""
    alike = [
        (speed, seconds)
        for speed in speeds
        if speed.load.kind == load.kind and speed.load.hardware.is_like(load.hardware)
        if (seconds := _scaled(speed, load)) is not None
    ]
    if not alike:
        return None

    def has_other_settings(speed: Speed) -> bool:
        return not load.work and speed.load.settings != load.settings

    speed, seconds = min(
        alike,
        key=lambda pair: (
            has_other_settings(pair[0]),
            pair[0].load.hardware != load.hardware,
            abs(math.log(pair[1] / pair[0].seconds)),
        ),
    )
    text = f"{duration(speed.seconds)} on {speed.load.hardware} in the run {speed.run}"
    if not math.isclose(seconds, speed.seconds, rel_tol=0.02):
        reasons = ["its arithmetic" if load.work else "its data's size"]
        reasons += [str(load.hardware)] * (load.hardware.units != speed.load.hardware.units)
        text += f", times {_rounded(seconds / speed.seconds)} for {' and '.join(reasons)}"
    return seconds, text + ", with other settings, which aren't allowed for" * has_other_settings(
        speed
    )


def _scaled(speed: Speed, load: Load) -> float | None:
    then = speed.load
    if load.work and then.work:
        now = replace(load.hardware, gpu=then.hardware.gpu)
        return speed.seconds * now.seconds(load.work) / then.hardware.seconds(then.work)
    if load.work or bool(load.data_bytes) != bool(then.data_bytes):
        return None
    start = min(SECONDS_TO_START, speed.seconds / 2) if load.hardware.workers else 0
    size = load.data_bytes / then.data_bytes if then.data_bytes else 1
    return start + (speed.seconds - start) * size * then.hardware.units / load.hardware.units
