"""Running a graph: cached stages are skipped, and the others run together where there is room."""

import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from flap.config.settings import Resources
from flap.errors import InputError, StageError
from flap.pipelines.curves import CurveLog
from flap.pipelines.graph import Graph, Node, cached_results, node_arguments, node_files, node_slot
from flap.pipelines.preflight import check_cluster
from flap.pipelines.progress import Progress
from flap.runtime.autoscaling import Demand, grow
from flap.runtime.cluster import connect
from flap.runtime.placement import Machine, Placement, fit_together, place
from flap.runtime.processes.forking import MODEL_LIBRARIES, preload
from flap.runtime.stage import Stage, StoppedEarlyError
from flap.runtime.waiting import SECONDS_BETWEEN_LOOKS, SECONDS_TO_END, in_background
from flap.store.cache import Result, Slot
from flap.store.locations import shown
from flap.store.runs import LOG
from flap.store.space.needs import reserve


@dataclass
class Executor:
    storage: Path
    run_folder: Path
    resources: Resources
    progress: Progress
    address: str | None = None
    force: Collection[str] = ()
    machines: list[Machine] = field(default_factory=list)
    """Empty unless a stage needed Ray."""
    stoppable: str | None = None
    """Unused, since every stage can be stopped. Released programs may pass it."""
    on_points: Callable[[str, int, Mapping[str, float]], None] = lambda *_: None
    """Takes a stage's name, a step, and the new points of its curves."""
    disk_bytes: Callable[[], int] = lambda: 0
    """About what the stages will write."""
    stopping: threading.Event = field(default_factory=threading.Event)
    """Once it is set, trainings save a checkpoint, and stages end with `StoppedEarlyError`."""

    def run(self, graph: Graph) -> dict[str, Result]:
        """After a failure or an interrupt, the other stages are stopped before Ray is."""
        results: dict[str, Result] = {}
        waiting = list(graph.nodes)
        to_run: dict[Node, Slot] = {}
        running: dict[Future[Result], Node] = {}
        with ExitStack() as stack:
            if self.resources.gpus and self._needs_accelerators(graph):
                self.connect(stack, graph, waiting)  # Before a download, or a teacher is paid.
            try:
                while waiting or running:
                    self._look_up(waiting, results, to_run)
                    for node in list(to_run):
                        if node.recipe.needs != "driver":
                            self.connect(stack, graph, waiting)
                        placements = list(map(self._place, [*running.values(), node]))
                        if not running or fit_together(placements, self.machines):
                            waiting.remove(node)
                            work = node, to_run.pop(node), dict(results)
                            running[in_background(self.run_one, *work)] = node
                    for done in self._first_to_end(running):
                        node = running.pop(done)
                        results[node.name] = done.result()
            except BaseException:
                self._stop(running)
                raise
        return {node.name: results[node.name] for node in graph.nodes}

    def connect(
        self,
        stack: ExitStack,
        graph: Graph,
        to_run: Iterable[Node],
        side_by_side: Demand | None = None,
    ) -> None:
        """Join Ray, unless that is done. Refuse now what would only be refused hours from now.

        An autoscaler is asked for what the stages need, and for a sweep's trials `side_by_side`.
        """
        if self.machines:
            return
        with self.progress.waiting("starting Ray"):
            self.machines = stack.enter_context(connect(self.address, self.run_folder / LOG))
        demands = [Demand({node.recipe.needs for node in to_run}), *filter(None, [side_by_side])]
        say = partial(self.progress.say, "cluster")
        with self.progress.waiting("waiting for nodes"):
            self.machines = grow(demands, self.resources, say, self.raise_if_interrupted)
        check_cluster(graph, self.storage, self.resources, self.progress, self.disk_bytes())

    def run_one(self, node: Node, slot: Slot, results: Mapping[str, Result]) -> Result:
        """Run a stage in this thread, on `machines`. Nothing is left running if it fails."""
        on_wait = partial(self.progress.say, node.name, "waiting for another run of it")
        try:
            with slot.turn(on_wait, self._raise_if_stopped):
                result = None if node.name in self.force else slot.load(quiet=True)
                result = result or self._make(node, slot, results)
        except (InputError, StoppedEarlyError):
            raise
        except Exception as error:
            raise self._explained(node, error) from error
        self.progress.finish(node.name, result)
        return result

    def raise_if_interrupted(self) -> None:
        """For the thread that leads the run."""
        self.progress.raise_if_unread()
        self._raise_if_stopped()

    def _first_to_end(self, running: Collection[Future[Result]]) -> set[Future[Result]]:
        while running and not (ended := wait(running, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done):
            self.raise_if_interrupted()
        self.progress.raise_if_unread()
        return ended if running else set()

    def _stop(self, running: Mapping[Future[Result], Node]) -> None:
        """Ray ends the process if a thread calls it as it shuts down, so its users are joined."""
        self.stopping.set()
        on_ray = [future for future, node in running.items() if node.recipe.needs != "driver"]
        with self.progress.waiting("stopping"):
            wait(on_ray, self.resources.stop_seconds + SECONDS_TO_END)

    def _raise_if_stopped(self) -> None:
        if self.stopping.is_set():
            raise StoppedEarlyError

    def _place(self, node: Node) -> Placement:
        return place(node.recipe.needs, self.resources, self.machines)

    def _needs_accelerators(self, graph: Graph) -> bool:
        done = cached_results(graph, self.storage, self.force)
        return any(n.recipe.needs == "accelerators" and n.name not in done for n in graph.nodes)

    def _look_up(
        self, waiting: list[Node], results: dict[str, Result], to_run: dict[Node, Slot]
    ) -> None:
        """Move each stage whose inputs are ready to `results` if it is cached, else to `to_run`."""
        for node in list(waiting):
            if node in to_run or any(parent not in results for parent in node.parents):
                continue
            node_arguments(node, results)  # A model's revision is only known once it is here.
            slot = node_slot(node, results, self.storage)
            reserve(self.run_folder, slot, self._raise_if_stopped)
            result = None if node.name in self.force else slot.load()
            if result is None:
                to_run[node] = slot
            else:
                results[node.name] = result
                waiting.remove(node)
                self.progress.finish(node.name, result)

    def _make(self, node: Node, slot: Slot, results: Mapping[str, Result]) -> Result:
        self._raise_if_stopped()
        if node.name in self.force:
            slot.clear_scratch()
        started = time.monotonic()
        notes: list[str] = []

        def report(done: int, total: int, metrics: Any) -> None:
            curves.add(done, metrics)
            self.on_points(node.name, done, metrics)
            self.progress.advance(node.name, done, total, metrics)
            self._raise_if_stopped()  # Last, as training goes on to its checkpoint.

        if node.recipe.needs == "accelerators":
            preload(*MODEL_LIBRARIES)
        self.progress.start(node.name)
        # Curves are saved as often as checkpoints, so that a resumed curve has no gap.
        with (
            slot.attempting(min(max(self.resources.checkpoint_seconds, 1), 30)) as out,
            closing(CurveLog(slot.scratch, self.run_folder, node.name, slot.folder.name)) as curves,
        ):
            stage = Stage(
                *(out, slot.scratch, self.resources, self._place(node), report, notes.append),
                notice=partial(self.progress.say, node.name),
                raise_if_stopped=self._raise_if_stopped,
                inputs=node_files(node, results),
            )
            node.recipe.function(stage, **node_arguments(node, results))
        seconds = time.monotonic() - started
        return slot.commit(out, seconds, list(dict.fromkeys(notes)), curves.points())

    def _explained(self, node: Node, error: Exception) -> StageError:
        log_file = self.run_folder / LOG
        details = ""
        with suppress(OSError):  # The disk may be full.
            log_file.parent.mkdir(parents=True, exist_ok=True)
            with log_file.open("a", encoding="utf-8") as log:
                traceback.print_exception(error, file=log)
            details = f"The details are in {shown(log_file)}. "
        return StageError(
            f"the stage {node.name} failed: {_cause(error)}\n"
            f"{details}Finished stages are kept: run it again to go on."
        )


def _cause(error: Exception) -> str:
    text = str(error).strip()
    # Ray and CUDA end these errors with advice on their own settings.
    if "node running low on memory" in text or "CUDA out of memory" in text:
        return (
            "a worker ran out of memory. Lower resources.micro_batch_tokens, the stage's"
            " micro_batch_size, resources.decode_batch or resources.workers."
        )
    line = text.rpartition("\n")[2]
    # A KeyError's text is only its key.
    return line if " " in line else f"{type(error).__name__} {line}".strip()
