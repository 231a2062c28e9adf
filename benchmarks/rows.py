"""What the benchmarks of `flap predict` and `flap serve` share: rows, and their processes' cost."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from flap.serving.models import Model
from flap.serving.reading import rows_of

FLAP = [sys.executable, "-m", "flap"]


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("run", help="a finished run, of any task")
    made.add_argument("file", type=Path, help="rows for it, which are gone through again if few")
    return made


def repeated(model: Model, file: Path, count: int) -> Iterator[dict[str, Any]]:
    """Their ids count from 0."""
    read = (row.content for row in rows_of(file, file.name, model.predictor.inputs))
    rows = cycle(row for row in read if isinstance(row, dict))
    return ({**row, "id": number} for number, row in enumerate(islice(rows, count)))


def family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [first := psutil.Process(pid), *first.children(recursive=True)]
    return []


def cpu_seconds(pid: int, title: str) -> tuple[float, float]:
    """Of the command's processes that have `title`, and of all its others."""
    titled = others = 0.0
    for process in family(pid):
        with suppress(psutil.Error):
            own = sum(process.cpu_times()[:4])  # With its children that have ended.
            if title in " ".join(process.cmdline()):
                titled += own
            else:
                others += own
    return titled, others


def memory_mib(pid: int) -> int:
    """Of all the command's processes. A page that they share counts once."""
    total = 0
    for process in family(pid):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total // 2**20
