"""Curves as inline SVG that takes its colours from the page.

A plot holds only lines and numbers. Its title, axis label and legend are the page's, where they
are escaped like any other text and wrap on a narrow screen.
"""

import io
from typing import NamedTuple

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
    from matplotlib.ticker import MaxNLocator

    with rc_context({"svg.fonttype": "none", "svg.hashsalt": plot_id, "text.usetex": False}):
        figure = Figure(figsize=(4.2, 2.5), layout="constrained")
        axes = figure.add_subplot()
        for number, points in enumerate(curve.series.values()):
            style = line_style(number)
            axes.plot(
                [x for x, _ in points],
                [y for _, y in points],
                color=_STAND_INS[style.colour],
                linestyle=(0, style.dashes) if style.dashes else "solid",
                marker="o" if len(points) <= _MOST_MARKED_POINTS else "",
                markersize=3,
            )
        whole = all(x % 1 == 0 for points in curve.series.values() for x, _ in points)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, min_n_ticks=1))
        axes.grid(axis="y", color=_STAND_INS["var(--rule)"])
        axes.tick_params(length=0, labelsize=9, labelcolor=_STAND_INS["var(--muted)"])
        axes.spines[:].set_visible(False)
        buffer = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(buffer, format="svg", transparent=True, metadata=no_metadata)

    svg = buffer.getvalue()
    for variable, stand_in in _STAND_INS.items():
        svg = svg.replace(stand_in, variable)
    return svg[svg.index("<svg") :].replace('<g id="', f'<g id="{plot_id}-')
