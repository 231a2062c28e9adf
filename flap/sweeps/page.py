"""A sweep's report as one HTML file that opens offline and runs no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from flap.report.page import template
from flap.sweeps.dots import HEIGHT, WIDTH, DotPlot, lay_out


@dataclass(frozen=True)
class TextTable:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    """The first cell of each is its heading."""
    strong: str = ""
    """The heading of the row that stands out."""


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    plots: Sequence[DotPlot] = ()
    shares: Sequence[tuple[str, Mapping[str, float]]] = ()
    """Bar charts: a caption, and values from 0 to 1."""
    tables: Sequence[TextTable] = ()
    listing: str = ""
    definitions: Mapping[str, str] = field(default_factory=dict)


def render_sweep(title: str, notes: Sequence[str], sections: Sequence[Section]) -> str:
    """Every string is text, never markup."""
    return template("sweep.html").render(
        title=title, notes=notes, sections=sections, lay_out=lay_out, width=WIDTH, height=HEIGHT
    )
