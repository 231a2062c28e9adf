"""The `flap` command."""

import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import Any, TextIO

import typer
from typer.core import TyperGroup

from flap.cli import (
    checking,
    clusters,
    comparing,
    data,
    exporting,
    headlines,
    operating,
    running,
    summaries,
    sweeps,
    tables,
    using,
)
from flap.errors import InputError, StageError
from flap.runtime.processes.signals import OutputClosed, exit_status, run_as_process, sigterm_raises
from flap.runtime.secrets import open_secrets


class _Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        """Typer would exit with 130 after any interrupt, and with 1 after a broken pipe."""
        try:
            with sigterm_raises():
                result = super().invoke(context)
                sys.stdout.flush()
                return result
        except BrokenPipeError:
            _silence(sys.stdout, sys.stderr)
            raise typer.Exit(exit_status(OutputClosed())) from None
        except KeyboardInterrupt as interrupt:
            if context.invoked_subcommand in ("run", "sweep", "predict"):
                _complain("stopped. Run the same command again to go on.")
            raise typer.Exit(exit_status(interrupt)) from None


def _complain(text: str) -> None:
    try:
        print(f"flap: {text}", file=sys.stderr, flush=True)
    except BrokenPipeError:
        _silence(sys.stderr)


def _silence(*streams: TextIO) -> None:
    """Or Python would fail to flush them as it exits, and say so."""
    for stream in streams:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        cls=_Commands,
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
app.command()(operating.status)
app.command()(operating.logs)
app.command()(operating.stop)
app.command()(operating.cache)
app.command()(comparing.runs)
app.command()(comparing.report)
app.command()(summaries.select)
app.command()(summaries.plan)
app.command()(summaries.summarize)
app.command()(checking.check)
app.command()(headlines.headline)
app.command()(headlines.fill)
app.command()(headlines.calc)
app.command()(using.predict)
app.command()(using.serve)
app.command()(exporting.export)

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


def command() -> None:
    run_as_process(main)


def main() -> None:
    """Exit with 2 for bad input, 1 for a stage that failed, and 128 + N for signal N."""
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
        _complain(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _complain(f"{place}{error.strerror or error}")
        sys.exit(2)
