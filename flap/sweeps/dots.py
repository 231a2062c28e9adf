"""Plots of single points, laid out for an SVG in which each dot has a tooltip."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

WIDTH, HEIGHT = 420, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 400, 10, 212
_MOST_NAMES = 8


class Dot(NamedTuple):
    x: float
    y: float
    tooltip: str
    kind: Literal["plain", "front", "best"] = "plain"


@dataclass(frozen=True)
class DotPlot:
    title: str
    x_label: str
    dots: Sequence[Dot]
    line: Sequence[tuple[float, float]] = ()
    log: bool = False
    names: Sequence[str] = ()
    """For an axis of choices: the name at each x, from 0."""


class Layout(NamedTuple):
    """In the SVG's own coordinates."""

    dots: list[Dot]
    line: list[tuple[float, float]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def lay_out(plot: DotPlot) -> Layout:
    xs = [dot.x for dot in plot.dots] + [x for x, _ in plot.line]
    if plot.names:
        xs = [-0.3, len(plot.names) - 0.7]
    to_x, x_ticks = _axis(xs, plot.log, _LEFT, _RIGHT)
    to_y, y_ticks = _axis([dot.y for dot in plot.dots], False, _BOTTOM, _TOP)
    if plot.names:
        named = list(enumerate(plot.names))[:: math.ceil(len(plot.names) / _MOST_NAMES)]
        room = 48 // len(named)
        x_ticks = [
            (to_x(x), name if len(name) <= room else f"…{name[1 - room :]}") for x, name in named
        ]
    return Layout(
        [dot._replace(x=to_x(dot.x), y=to_y(dot.y)) for dot in plot.dots],
        [(to_x(x), to_y(y)) for x, y in plot.line],
        x_ticks,
        y_ticks,
    )


def _axis(
    values: Sequence[float], log: bool, start: int, end: int
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    from matplotlib.ticker import LogLocator, MaxNLocator

    scaled = [math.log10(value) if log else value for value in values]
    margin = (max(scaled) - min(scaled)) * 0.06 or abs(scaled[0]) * 0.05 or 1
    low, high = min(scaled) - margin, max(scaled) + margin
    least, most = (10**low, 10**high) if log else (low, high)
    if log and high - low > 1:
        locator = LogLocator(subs=(1, 3) if high - low < 3 else (1,), numticks=9)
        ticks = locator.tick_values(least, most)
    else:
        whole = all(value % 1 == 0 for value in values)
        even = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
        ticks = even.tick_values(least, most)

    def place(value: float) -> float:
        share = ((math.log10(value) if log else value) - low) / (high - low)
        return round(start + share * (end - start), 1)

    return place, [(place(tick), f"{tick:zg}") for tick in ticks if least <= tick <= most]
