"""The `flap` command."""

import gc
import io
import logging
import os
import sys

import typer

from flap.cli import (
    checking,
    clusters,
    comparing,
    data,
    headlines,
    running,
    summaries,
    sweeps,
    tables,
)
from flap.errors import InputError, StageError
from flap.runtime.secrets import open_secrets


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _group("Experiments on Ray for text that must get its numbers right.")
app.command()(running.run)
app.command()(sweeps.sweep)
app.command()(clusters.submit)
app.command()(clusters.doctor)
app.command()(comparing.runs)
app.command()(comparing.report)
app.command()(summaries.select)
app.command()(summaries.plan)
app.command()(summaries.summarize)
app.command()(checking.check)
app.command()(headlines.headline)
app.command()(headlines.fill)
app.command()(headlines.calc)
app.command()(headlines.export)

score = _group("Score any system's output.")
score.command("summaries")(summaries.score)
score.command("texts")(tables.score_texts)
score.command("headlines")(headlines.score_headlines)
score.command("answers")(headlines.score_answers)
app.add_typer(score, name="score")

files = _group("Fetch, make and inspect data.")
files.command()(data.fetch)
files.command()(data.simulate)
files.command()(data.inspect)
app.add_typer(files, name="data")


def main() -> None:
    """Exit with 2 for bad input, 1 for a stage that failed, and 130 for Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # What we print, we must be able to read back.
    gc.set_threshold(50_000)  # Games and tokens are many small objects, with no cycles to find.
    notices = logging.getLogger("flap")
    notices.handlers = [logging.StreamHandler()]
    notices.propagate = False
    open_secrets()
    try:
        app(prog_name="flap")
    except (InputError, StageError) as error:
        print(f"flap: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        print(f"flap: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
