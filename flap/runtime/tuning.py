"""Trials under Ray Tune.

A trial's driver holds no core, only a sliver of the sweep's own node, so its stages' workers can
always start. Tune is never told to stop a trial: that would leave Train's placement group behind.
The trial is flagged instead, and ends its training itself.
"""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import ray
from ray import tune
from ray.util.placement_group import PlacementGroup

from flap.runtime.cluster import bundle_on_this_node, environment
from flap.runtime.processes.folders import private_folder
from flap.runtime.processes.forking import preload
from flap.runtime.processes.signals import OutputClosed, interrupt_postponed
from flap.runtime.secrets import open_secrets
from flap.runtime.stage import StoppedEarlyError
from flap.runtime.waiting import SECONDS_BETWEEN_LOOKS, SECONDS_TO_END, in_background

Message = dict[str, Any]
"""Anything that JSON can hold."""

_ENVIRONMENT = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    # Tune would kill the trials, where we let them save first.
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
}
_STOP_ALL = "stop-all"


class Director(Protocol):
    """Chooses the trials and hears from them, in the sweep's own process."""

    def next_trial(self) -> tuple[int, Message] | None:
        """A trial's number and its settings. None ends the search."""

    def hear(self, number: int, message: Message) -> bool:
        """Whether the trial should now stop."""

    def close(self, number: int) -> None:
        """The trial has ended, or its process has died."""


@dataclass(frozen=True)
class Line:
    """A running trial's link to the sweep, which is on the same node."""

    folder: Path
    number: int

    def send(self, message: Message) -> bool:
        """Whether the trial should stop. It returns once the director has heard the message."""
        tune.report({"message": json.dumps(message)})
        return self.flag.exists()

    @property
    def flag(self) -> Path:
        return self.folder / f"stop-{self.number}"

    @contextmanager
    def watched(self, stopping: threading.Event) -> Iterator[None]:
        """Sets `stopping` when the whole sweep stops. The trial then ends without an outcome."""
        has_ended = threading.Event()

        def watch() -> None:
            while not has_ended.wait(SECONDS_BETWEEN_LOOKS):
                if (self.folder / _STOP_ALL).exists():
                    stopping.set()

        in_background(watch)
        try:
            yield
        finally:
            has_ended.set()


def run_trials(
    trial: Callable[[Message, Line], None],
    director: Director,
    at_once: int,
    raise_if_stopped: Callable[[], None] = lambda: None,
    stop_seconds: float = 0,
) -> None:
    """Call `trial` with each of the director's settings, until it has no more.

    After an interrupt, or once `raise_if_stopped` raises, trials get `stop_seconds` to save.
    """
    here = Path.cwd()
    preload("ray.tune")
    with ExitStack() as stack:
        stack.enter_context(environment(_ENVIRONMENT))
        folder = stack.enter_context(private_folder())
        stopper = _Stopper(folder, raise_if_stopped, stop_seconds)
        stack.enter_context(interrupt_postponed(stopper.stop))
        searcher = _Searcher(director, folder, stopper)
        stack.callback(searcher.free_groups, drivers_too=True)  # After Ctrl-C, Tune frees none.

        def start(config: dict[str, Any]) -> None:
            os.chdir(here)  # Tune moves to a folder of its own, which would break relative paths.
            open_secrets()
            trial(json.loads(config["settings"]), Line(folder, config["number"]))

        tune.run(
            start,
            name="trials",
            search_alg=searcher,
            num_samples=-1,
            max_concurrent_trials=at_once,
            resources_per_trial=tune.PlacementGroupFactory([bundle_on_this_node()]),
            reuse_actors=True,
            # Tune's own state is pickled, and never read again.
            storage_path=str(folder),
            callbacks=[stopper],
            trial_dirname_creator=lambda each: each.trial_id,
            raise_on_failed_trial=False,
            verbose=0,
        )
        raise_if_stopped()


class _Stopper(tune.Callback):
    """Asks every trial to stop, and ends the search if they take too long."""

    def __init__(self, folder: Path, raise_if_stopped: Callable[[], None], seconds: float) -> None:
        self._folder, self._raise_if_stopped, self._seconds = folder, raise_if_stopped, seconds
        self._give_up_at: float | None = None

    def stop(self) -> None:
        if self._give_up_at is None:
            self._give_up_at = time.monotonic() + self._seconds + SECONDS_TO_END
            (self._folder / _STOP_ALL).touch()

    def is_stopping(self) -> bool:
        try:
            self._raise_if_stopped()
        except (StoppedEarlyError, OutputClosed):
            self.stop()
        return self._give_up_at is not None

    def on_step_end(self, *_: Any, **__: Any) -> None:
        if self.is_stopping() and time.monotonic() > (self._give_up_at or 0):
            self._raise_if_stopped()
            raise StoppedEarlyError


class _Searcher(tune.search.Searcher):
    """Settings and messages travel as JSON text, as Tune reshapes nested values."""

    def __init__(self, director: Director, folder: Path, stopper: _Stopper) -> None:
        super().__init__()
        self._director, self._folder, self._stopper = director, folder, stopper
        self._numbers: dict[str, int] = {}
        self._earlier_groups = set(ray.util.placement_group_table())
        self._one_died = False

    def suggest(self, trial_id: str) -> Any:
        if self._stopper.is_stopping():
            return self.FINISHED
        if self._one_died:
            # Its workers' group is still held, and can't be told from those of running trials.
            if self._numbers:
                return None
            self.free_groups(drivers_too=False)
            self._one_died = False
        chosen = self._director.next_trial()
        if chosen is None:
            return self.FINISHED
        self._numbers[trial_id], settings = chosen
        return {"number": self._numbers[trial_id], "settings": json.dumps(settings)}

    def on_trial_result(self, trial_id: str, result: dict[str, Any]) -> None:
        number = self._numbers[trial_id]
        if self._director.hear(number, json.loads(result["message"])):
            Line(self._folder, number).flag.touch()

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        self._one_died |= error
        number = self._numbers.pop(trial_id)
        if (
            not self._stopper.is_stopping()
        ):  # Else it stays open, and the next sweep goes on with it.
            self._director.close(number)

    def free_groups(self, drivers_too: bool) -> None:
        """Remove the placement groups that this Ray job has made since the search began."""
        job = ray.get_runtime_context().get_job_id()
        for key, group in ray.util.placement_group_table().items():
            ours = key.endswith(job) and key not in self._earlier_groups
            of_workers = any("CPU" in bundle for bundle in group["bundles"].values())
            if ours and group["state"] != "REMOVED" and (of_workers or drivers_too):
                ray.util.remove_placement_group(PlacementGroup(ray.PlacementGroupID.from_hex(key)))

    def save(self, checkpoint_path: str) -> None:
        """The director keeps the records."""
