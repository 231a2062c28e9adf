"""`flap report` and `flap runs`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json

if TYPE_CHECKING:
    from flap.store.runs import Listed


def report(
    runs: Annotated[
        list[str],
        Argument(
            metavar="RUN_OR_OUTPUTS...",
            help="Runs, and files with one prediction a line. The first is the baseline.",
        ),
    ],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write each table here as HTML, Markdown, CSV and LaTeX."),
    ] = None,
    as_json: AsJson = False,
    data: Annotated[
        str | None, Option(metavar="PATH", help="The first run's data, if it has moved.")
    ] = None,
) -> None:
    """Compare runs and files of outputs, with intervals and paired tests."""
    from flap.pipelines.comparing.differences import settings_of_row
    from flap.report.formats import as_markdown, as_records, differences_as_markdown

    content = flap.compare(runs, out, data=data)
    if as_json:
        for table in content.score_tables:
            for record in as_records(table):
                settings = settings_of_row(content.differences, record["system"])
                print_json({"table": table.file, **record, "settings": settings})
    else:
        differing = [differences_as_markdown(content.differences)] if content.differences else []
        print(*map(as_markdown, content.score_tables), *differing, sep="\n")
    if out:
        print(f"Report: {out / 'report.html'}", file=sys.stderr)


def runs(
    storage: Annotated[str, Option(metavar="PATH", help="A folder or URI.")] = "runs",
    as_json: AsJson = False,
) -> None:
    """List the runs, with their state and scores."""
    from flap.store.locations import shown

    found = flap.list_runs(storage)
    if as_json:
        for run in found:
            print_json({**asdict(run), "folder": shown(run.folder)})
        return
    if not found:
        print(f"There are no runs in {storage}. Try `flap run quickstart`.", file=sys.stderr)
    width = max((len(run.name) for run in found), default=0)
    for run in found:
        print(f"{run.name:<{width}}  {run.state:<10}  {run.problem or _main_scores(run)}".rstrip())


def _main_scores(run: "Listed") -> str:
    from flap.pipelines.registry.lookup import shipped_tasks

    main = dict.fromkeys(name for task in shipped_tasks() for name in task.main_scores)
    for split in ("test", "valid"):
        if scores := run.metrics.get(split):
            numbers = [name for name, value in scores.items() if isinstance(value, int | float)]
            names = [name for name in main if name in numbers] or numbers[:3]
            shown = [f"{name} {scores[name]:.2f}" for name in names]
            return f"{split}: {', '.join(shown)}"
    return ""
