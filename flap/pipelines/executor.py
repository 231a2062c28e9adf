"""Running a graph: cached stages are skipped, and the others run together where there is room."""

import threading
import time
import traceback
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from flap.config.settings import Resources
from flap.errors import InputError, StageError
from flap.pipelines.curves import CurveLog
from flap.pipelines.graph import Graph, Node, cached_results, node_arguments, node_files, node_slot
from flap.pipelines.preflight import check_cluster
from flap.pipelines.progress import Progress
from flap.runtime.cluster import connect
from flap.runtime.placement import Machine, Placement, fit_together, place
from flap.runtime.stage import Stage, StoppedEarlyError
from flap.store import mirror
from flap.store.cache import Result, Slot
from flap.store.runs import LOG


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
    """The stage that `progress.advance` may end, by raising `StoppedEarlyError`."""
    on_points: Callable[[str, int, Mapping[str, float]], None] = lambda *_: None
    """Takes a stage's name, a step, and the new points of its curves."""
    disk_bytes: Callable[[], int] = lambda: 0
    """About what the stages will write."""

    def run(self, graph: Graph) -> dict[str, Result]:
        results: dict[str, Result] = {}
        waiting = list(graph.nodes)
        to_run: dict[Node, Slot] = {}
        running: dict[Node, Placement] = {}
        finished: SimpleQueue[tuple[Node, Result | Exception]] = SimpleQueue()
        with ExitStack() as stack:
            if self.resources.gpus and self._needs_accelerators(graph):
                self._connect(stack, graph, waiting)  # Before a download, or a teacher is paid.
            while waiting or running:
                self._look_up(waiting, results, to_run)
                for node, slot in list(to_run.items()):
                    if node.recipe.needs != "driver" and not self.machines:
                        self._connect(stack, graph, waiting)
                    placement = place(node.recipe.needs, self.resources, self.machines)
                    if running and not fit_together([*running.values(), placement], self.machines):
                        continue
                    waiting.remove(node)
                    del to_run[node]
                    running[node] = placement
                    work = (node, slot, dict(results), placement, finished)
                    # A daemon, so that Ctrl-C doesn't wait for it.
                    threading.Thread(target=self._attempt, args=work, daemon=True).start()
                if running:
                    node, outcome = finished.get()
                    del running[node]
                    if isinstance(outcome, Exception):
                        raise self._explained(node, outcome)
                    results[node.name] = outcome
        return {node.name: results[node.name] for node in graph.nodes}

    def run_one(self, node: Node, slot: Slot, results: Mapping[str, Result]) -> Result:
        """Run a stage in this thread, on `machines`. Nothing is left running if it fails."""
        placement = place(node.recipe.needs, self.resources, self.machines)
        try:
            return self._run_stage(node, slot, results, placement)
        except StoppedEarlyError:
            mirror.remove(slot.scratch)
            raise
        except Exception as error:
            raise self._explained(node, error) from None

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
            result = None if node.name in self.force else slot.load()
            if result is None:
                to_run[node] = slot
            else:
                results[node.name] = result
                waiting.remove(node)
                self.progress.finish(node.name, result)

    def _connect(self, stack: ExitStack, graph: Graph, waiting: list[Node]) -> None:
        is_new = not self.machines
        if is_new:
            with self.progress.waiting("starting Ray"):
                self.machines = stack.enter_context(connect(self.address, self.run_folder / LOG))
        for node in waiting:  # Refuse now what would only be refused hours from now.
            place(node.recipe.needs, self.resources, self.machines)
        if is_new:
            check_cluster(graph, self.storage, self.resources, self.progress, self.disk_bytes())

    def _attempt(
        self,
        node: Node,
        slot: Slot,
        results: Mapping[str, Result],
        placement: Placement,
        finished: SimpleQueue[tuple[Node, Result | Exception]],
    ) -> None:
        try:
            finished.put((node, self._run_stage(node, slot, results, placement)))
        except Exception as error:
            finished.put((node, error))

    def _run_stage(
        self, node: Node, slot: Slot, results: Mapping[str, Result], placement: Placement
    ) -> Result:
        with slot.turn(lambda: self.progress.say(node.name, "waiting for another run of it")):
            result = None if node.name in self.force else slot.load(quiet=True)
            result = result or self._make(node, slot, results, placement)
        self.progress.finish(node.name, result)
        return result

    def _make(
        self, node: Node, slot: Slot, results: Mapping[str, Result], placement: Placement
    ) -> Result:
        if node.name in self.force:
            mirror.remove(slot.scratch)
        started = time.monotonic()
        out = slot.new_attempt()
        notes: list[str] = []
        often = min(self.resources.checkpoint_seconds, 30)  # So that a resumed curve has no gap.
        curves = CurveLog(slot.scratch, self.run_folder, node.name, slot.folder.name, often)

        def report(done: int, total: int, metrics: Any) -> None:
            curves.add(done, metrics)
            self.on_points(node.name, done, metrics)
            self.progress.advance(node.name, done, total, metrics)

        def notice(text: str) -> None:
            self.progress.say(node.name, text)

        self.progress.start(node.name)
        stage = Stage(
            *(out, slot.scratch, self.resources, placement, report, notes.append, notice),
            stoppable=node.name == self.stoppable,
            inputs=node_files(node, results),
        )
        try:
            node.recipe.function(stage, **node_arguments(node, results))
        except Exception:
            with suppress(InputError):  # The bucket may be what failed.
                mirror.remove(out)
            raise
        finally:
            curves.close()
        seconds = time.monotonic() - started
        return slot.commit(out, seconds, list(dict.fromkeys(notes)), curves.points())

    def _explained(self, node: Node, error: Exception) -> Exception:
        if isinstance(error, InputError):
            return error
        log_file = self.run_folder / LOG
        details = ""
        with suppress(OSError):  # The disk may be full.
            log_file.parent.mkdir(parents=True, exist_ok=True)
            with log_file.open("a", encoding="utf-8") as log:
                traceback.print_exception(error, file=log)
            details = f"The details are in {mirror.shown(log_file)}. "
        failure = StageError(
            f"the stage {node.name} failed: {_cause(error)}\n"
            f"{details}Finished stages are kept: run it again to go on."
        )
        failure.__cause__ = error
        return failure


def _cause(error: Exception) -> str:
    text = str(error).strip()
    # Ray and CUDA end these errors with advice on their own settings.
    if "node running low on memory" in text or "CUDA out of memory" in text:
        return (
            "a worker ran out of memory. Lower resources.micro_batch_tokens, the stage's"
            " micro_batch_size, resources.decode_batch or resources.workers."
        )
    return text.rpartition("\n")[2] or type(error).__name__
