"""Commands on general tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from flap.cli.printing import AsJson, print_columns, print_json

if TYPE_CHECKING:
    from flap.report.content import Score

Tables = Annotated[
    Path, Argument(metavar="TABLES", help="JSON Lines, Parquet, CSV, a workbook, or a folder.")
]


def score_texts(
    tables: Tables,
    texts: Annotated[list[Path], Argument(metavar="TEXTS...", help="Files or folders of texts.")],
    as_json: AsJson = False,
) -> None:
    """Print BLEU, ROUGE and number precision, with intervals and tests against the first TEXTS."""
    from flap.report.statistics import CONFIDENCE, FEWEST_FOR_A_TEST, estimate
    from flap.tables.commands import count_texts
    from flap.tables.reading import read_tables
    from flap.tables.scores import aggregate, signature

    read = read_tables(tables)
    systems = [estimate([count_texts(read, path)], aggregate) for path in texts]
    rows = [
        {name: score for name in each.values if (score := each.score(name, systems[0]))}
        for each in systems
    ]
    # Every resample of a single table is that table.
    has_intervals = len(read) > 1
    if as_json:
        for path, row in zip(texts, rows, strict=True):
            values = {name: score.value for name, score in row.items()}
            intervals = {name: score.interval for name, score in row.items() if has_intervals}
            tests = {name: s.p_value for name, s in row.items() if s.p_value is not None}
            about = {"signature": signature(), "intervals": intervals, "p_values": tests}
            print_json({"file": str(path), **values, **about})
        return
    distinct = len({path.name for path in texts}) == len(texts)
    shown = [{name: _shown(score, has_intervals) for name, score in r.items()} for r in rows]
    titles = [path.name if distinct else str(path) for path in texts]
    print_columns(list(zip(titles, shown, strict=True)))
    print()
    if has_intervals:
        print(f"In brackets: {CONFIDENCE}% intervals over {len(read):,} tables.")
    if len(texts) > 1 and len(read) >= FEWEST_FOR_A_TEST:
        print(f"p is of a paired bootstrap test against {titles[0]}.")
    elif len(texts) > 1:
        print(f"A paired test needs {FEWEST_FOR_A_TEST} tables or more.")
    print(f"signature: {signature()}")


def _shown(score: "Score", has_interval: bool) -> str:
    from flap.report.formats import interval_text, mean_text

    interval = f" ({interval_text(score.interval)})" if score.interval and has_interval else ""
    return (
        mean_text(score) + interval + ("" if score.p_value is None else f" p={score.p_value:.3f}")
    )
