"""A stage's curves: kept across restarts, and written for TensorBoard as they grow."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from flap.store.cache import CURVES, Result
from flap.store.folders import SharedFolder
from flap.store.runs import TENSORBOARD

Points = dict[str, list[tuple[int, float]]]


class CurveLog:
    def __init__(
        self,
        scratch: Path,
        run_folder: Path,
        stage: str,
        key: str,
        seconds_between_pushes: float = 0,
    ) -> None:
        """The last is unused, since the store sends `scratch`. Released programs may pass it."""
        self._file = scratch / CURVES
        self._board_folder = _board_folder(run_folder, stage, key)
        self._board: Any = None
        self._steps: dict[int, Mapping[str, float]] = {}
        if self._file.exists():
            for line in self._file.read_text().splitlines():
                with suppress(ValueError):  # A crash can cut a line short.
                    self._keep(*json.loads(line))

    def add(self, step: int, metrics: Mapping[str, float]) -> None:
        metrics = {name: value for name, value in metrics.items() if math.isfinite(value)}
        if not metrics:
            return
        self._keep(step, metrics)
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._file.open("a") as file:
            file.write(f"\n{json.dumps([step, metrics])}")
        if self._board is None:
            self._board = _new_board(self._board_folder, self.points())
        else:
            _write(self._board, {name: [(step, value)] for name, value in metrics.items()})

    def points(self) -> Points:
        points: Points = {}
        for step, metrics in self._steps.items():
            for name, value in metrics.items():
                points.setdefault(name, []).append((step, value))
        return points

    def close(self) -> None:
        if self._board is not None:
            self._board.close()

    def _keep(self, step: int, metrics: Mapping[str, float]) -> None:
        # After a restart, the steps since the checkpoint are done again.
        while self._steps and next(reversed(self._steps)) > step:
            self._steps.popitem()
        self._steps[step] = {**self._steps.get(step, {}), **metrics}


def write_missing_boards(run_folder: Path, results: Mapping[str, Result]) -> None:
    """Give a run the curves of the stages that it took from the cache."""
    for stage, result in results.items():
        folder = _board_folder(run_folder, stage, result.key)
        if result.curves and not SharedFolder(folder).names():
            _new_board(folder, result.curves).close()


def _board_folder(run_folder: Path, stage: str, key: str) -> Path:
    return run_folder / TENSORBOARD / f"{stage}-{key[:8]}"


def _new_board(folder: Path, points: Points) -> Any:
    # Not `SummaryWriter`: a full disk ends its thread, and its caller then waits for ever.
    from tensorboardX.event_file_writer import EventsWriter

    SharedFolder(folder.parent).remove(folder.name)
    folder.mkdir(parents=True, exist_ok=True)
    board = EventsWriter(str(folder / "events"))
    _write(board, points)
    return board


def _write(board: Any, points: Mapping[str, Iterable[tuple[int, float]]]) -> None:
    from tensorboardX.proto.event_pb2 import Event
    from tensorboardX.summary import scalar

    for name, curve in points.items():
        for step, value in curve:
            board.write_event(Event(wall_time=time.time(), step=step, summary=scalar(name, value)))
    board.flush()
