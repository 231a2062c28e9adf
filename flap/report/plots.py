"""Curves as inline SVG that takes its colours from the page, and as figures for print.

An inline plot holds only lines and numbers. Its title, axis label and legend are the page's, where
they are escaped like any other text and wrap on a narrow screen.
"""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from flap.report.content import Curve

_COLOUR_COUNT = 5
_DASHES = ((), (4, 2), (1, 1.5), (6, 2, 1, 2))
_MOST_MARKED_POINTS = 25
# matplotlib can't write a CSS variable, so it draws in these and they are replaced afterwards.
_STAND_INS = {
    "var(--muted)": "#000001",
    "var(--rule)": "#000002",
    **{f"var(--series-{number})": f"#00010{number}" for number in range(_COLOUR_COUNT)},
}
_ON_PAPER = dict(
    zip(
        _STAND_INS,
        ("#59626e", "#dde1e6", "#0b63c5", "#c9560a", "#12805c", "#9c3fae", "#59626e"),
        strict=True,
    )
)
_PANELS_A_ROW = 4


class LineStyle(NamedTuple):
    colour: str
    dashes: tuple[float, ...]


def line_style(number: int) -> LineStyle:
    """The look of a curve's nth series. Dashes tell them apart without colour."""
    return LineStyle(f"var(--series-{number % _COLOUR_COUNT})", _DASHES[number % len(_DASHES)])


def curve_svg(curve: Curve, plot_id: str) -> str:
    """One `<svg>` element. `plot_id` keeps its ids apart from those of the page's other plots."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"svg.fonttype": "none", "svg.hashsalt": plot_id, "text.usetex": False}):
        figure = Figure(figsize=(4.2, 2.5), layout="constrained")
        _draw(figure.add_subplot(), curve, _STAND_INS.__getitem__)
        buffer = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(buffer, format="svg", transparent=True, metadata=no_metadata)

    svg = buffer.getvalue()
    for variable, stand_in in _STAND_INS.items():
        svg = svg.replace(stand_in, variable)
    return svg[svg.index("<svg") :].replace('<g id="', f'<g id="{plot_id}-')


def write_figure(stem: Path, curves: Sequence[Curve]) -> None:
    """The curves as the panels of one figure for print, in SVG and PDF."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns = min(len(curves), _PANELS_A_ROW)
    rows = -(-len(curves) // columns)
    with rc_context({"svg.hashsalt": stem.name, "text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(max(3 * columns, 4.5), 2.6 * rows), layout="constrained")
        for number, curve in enumerate(curves, 1):
            axes = figure.add_subplot(rows, columns, number, title=curve.title)
            _draw(axes, curve, _ON_PAPER.__getitem__)
            axes.set_xlabel(curve.x_label)
            axes.legend(list(curve.series), frameon=False)
        figure.savefig(f"{stem}.svg", metadata={"Date": None})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def _draw(axes: Any, curve: Curve, colour: Callable[[str], str]) -> None:
    from matplotlib.ticker import MaxNLocator

    for number, points in enumerate(curve.series.values()):
        style = line_style(number)
        axes.plot(
            [x for x, _ in points],
            [y for _, y in points],
            color=colour(style.colour),
            linestyle=(0, style.dashes) if style.dashes else "solid",
            marker="o" if len(points) <= _MOST_MARKED_POINTS else "",
            markersize=3,
        )
    whole = all(x % 1 == 0 for points in curve.series.values() for x, _ in points)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, min_n_ticks=1))
    axes.grid(axis="y", color=colour("var(--rule)"))
    axes.tick_params(length=0, labelsize=9, labelcolor=colour("var(--muted)"))
    axes.spines[:].set_visible(False)
