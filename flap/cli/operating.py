"""`flap status`, `logs`, `stop` and `cache`."""

import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import flap
from flap.cli.printing import AsJson, print_json
from flap.errors import InputError

if TYPE_CHECKING:
    from flap.store.live.states import Status
    from flap.store.space.usage import Usage

_DAY = 24 * 3600
_RUN_HELP = "A run's or a sweep's folder or URI, or its name in --storage."
Run = Annotated[str, Argument(metavar="RUN", help=_RUN_HELP)]
Storage = Annotated[str, Option(metavar="PATH", help="A folder or URI.")]


def status(
    run: Annotated[str | None, Argument(metavar="[RUN]", help=_RUN_HELP)] = None,
    storage: Storage = "runs",
    as_json: AsJson = False,
) -> None:
    """Show each run's state, stage, step, loss, time left and last sign of life."""
    found = flap.status(run, storage=storage)
    if not found and not as_json:
        print(f"There are no runs in {storage}. Try `flap run quickstart`.", file=sys.stderr)
    _print_states(found, as_json)


def logs(
    run: Run,
    storage: Storage = "runs",
    follow: Annotated[bool, Option("--follow", "-f", help="Go on until the run ends.")] = False,
) -> None:
    """Print Ray's log of a run, and its own progress, notices and errors."""
    is_empty = True
    for line in flap.logs(run, storage=storage, follow=follow):
        is_empty = False
        print(line, flush=follow)
    if is_empty:
        print(f"{run} has no log.", file=sys.stderr)


def stop(
    run: Run,
    storage: Storage = "runs",
    wait: Annotated[bool, Option(help="Wait until it has stopped.")] = True,
    as_json: AsJson = False,
) -> None:
    """Ask a run or a sweep to save a checkpoint and stop."""
    [before] = flap.status(run, storage=storage)
    if before.is_live and wait:
        print(f"Waiting for {before.name} to stop.", file=sys.stderr)
    after = flap.stop(run, storage=storage, wait=wait)
    _print_states([after], as_json)
    if not before.is_live:
        print(f"{after.name} was not running.", file=sys.stderr)
    if after.state != "finished":
        print("To go on with it, run the command that started it again.", file=sys.stderr)


def cache(
    action: Annotated[
        str | None, Argument(metavar="[prune]", help="Remove what no run or sweep needs.")
    ] = None,
    storage: Storage = "runs",
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would go.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what takes the space, or prune it."""
    if action not in (None, "prune") or (dry_run and not action):
        raise InputError("the command is `flap cache`, or `flap cache prune [--dry-run]`")
    found = flap.prune_cache(storage, dry_run=dry_run) if action else flap.cache_usage(storage)
    if as_json:
        for each in found:
            print_json(asdict(each))
        return
    _print_columns([[_size(u.bytes), u.kind, u.name, "" if action else _users(u)] for u in found])
    verb = "In all" if not action else "Would remove" if dry_run else "Removed"
    print(f"{verb}: {_size(sum(each.bytes for each in found)).strip()}")


def _print_states(found: Sequence["Status"], as_json: bool) -> None:
    from flap.pipelines.attending import step_text
    from flap.store.locations import shown

    rows = []
    for each in found:
        if as_json:
            print_json({**asdict(each), "folder": shown(each.folder)})
            continue
        details = [f"{step.stage} {step_text(step)}".strip() for step in each.stages]
        first, *others = [*filter(None, [each.reason]), *details] or [""]
        rows.append([each.name, each.kind, each.state, _seen(each.last_seen), first])
        rows += [["", "", "", "", detail] for detail in others]
    _print_columns(rows)


def _seen(when: float | None) -> str:
    from flap.pipelines.progress import duration

    if when is None:
        return ""
    age = max(time.time() - when, 0)
    return f"seen {duration(age) if age < 2 * _DAY else f'{age // _DAY:.0f} days'} ago"


def _print_columns(rows: Sequence[Sequence[str]]) -> None:
    """A row's last cell, which may be long, widens no column."""
    cells = [list(row[: max(i for i, cell in enumerate(row) if cell) + 1]) for row in rows]
    for row in cells:
        widths = [max(len(r[i]) for r in cells if len(r) > i + 1) for i in range(len(row) - 1)]
        print(*map(str.ljust, row, widths), row[-1], sep="  ")


def _users(usage: "Usage") -> str:
    if usage.kind not in ("stage", "checkpoints"):
        return ""
    return f"used by {', '.join(usage.used_by) or 'no known run'}"


def _size(count: int) -> str:
    from rich.filesize import decimal

    return decimal(count).rjust(9)
