import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from flap.config.settings import Resources
from flap.errors import StageError
from flap.pipelines.curves import CurveLog
from flap.pipelines.executor import Executor
from flap.pipelines.graph import Graph, cached_results, node_slot, recipe
from flap.pipelines.progress import Progress
from flap.runtime.placement import Machine
from flap.runtime.stage import StoppedEarlyError


@recipe(version=1)
def shout(stage, source):
    (stage.out / "text").write_text(source.read_text().upper())


@recipe(version=1)
def repeat(stage, text, times):
    (stage.out / "text").write_text(text.read_text() * int(times))


def graph_of(source, times=2):
    graph = Graph()
    loud = graph.add("shout", shout, source=source)
    graph.add("repeat", repeat, text=loud / "text", times=times)
    return graph


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").write_text("ab")
    return tmp_path / "source"


@pytest.fixture
def run(tmp_path):
    """Runs a graph, and gives its last text and the stages that weren't cached."""

    def run(graph, force=()):
        executor = Executor(tmp_path, tmp_path / "run", Resources(), Progress(True), force=force)
        results = executor.run(graph)
        assert not executor.machines
        text = (results["repeat"].folder / "text").read_text()
        return text, [name for name, result in results.items() if not result.cached]

    return run


def test_only_what_a_change_reaches_runs_again(run, source):
    assert run(graph_of(source)) == ("ABAB", ["shout", "repeat"])
    assert run(graph_of(source)) == ("ABAB", [])
    assert run(graph_of(source, times=1)) == ("AB", ["repeat"])
    assert run(graph_of(source), force=["repeat"]) == ("ABAB", ["repeat"])
    source.write_text("c")
    assert run(graph_of(source)) == ("CC", ["shout", "repeat"])


def test_keys_follow_content_and_not_places(run, source):
    run(graph_of(source))
    moved = source.rename(source.with_name("moved"))
    assert run(graph_of(moved)) == ("ABAB", [])
    moved.write_text("Ab")
    assert run(graph_of(moved)) == ("ABAB", ["shout"])


def test_a_stage_that_two_runs_need_at_once_runs_once(run, source):
    started, calls = threading.Event(), []

    @recipe(version=1)
    def slow(stage):
        calls.append(stage)
        started.set()
        time.sleep(0.2)
        (stage.out / "text").write_text("done")

    graph = Graph()
    graph.add("repeat", slow)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(run, graph)
        started.wait()
        assert (run(graph), first.result()) == (("done", []), ("done", ["repeat"]))
    assert len(calls) == 1


def test_a_failure_keeps_the_finished_stages_and_logs_its_traceback(run, source, tmp_path):
    graph = graph_of(source, times="many")
    with pytest.raises(StageError, match="the stage repeat failed: invalid literal"):
        run(graph)
    assert list(cached_results(graph, tmp_path, ())) == ["shout"]
    assert "Traceback" in (tmp_path / "run/ray.log").read_text()


def test_a_failure_stops_and_joins_the_other_stages_and_keeps_their_scratch(tmp_path):
    started = threading.Event()

    @recipe(needs="cpus")
    def endless(stage):
        stage.scratch.mkdir()
        started.set()
        while True:
            stage.report(0, 1, {})
            time.sleep(0.05)

    @recipe()
    def broken(stage):
        started.wait()
        raise ValueError("no good")

    graph = Graph()
    graph.add("endless", endless)
    graph.add("broken", broken)
    executor = Executor(tmp_path, tmp_path, Resources(), Progress(True), machines=[Machine(2)])
    with pytest.raises(StageError, match="broken failed: no good"):
        executor.run(graph)
    assert {path.name for path in tmp_path.glob(".stages/endless/*/*")} - {"turn"} == {"scratch"}


def test_a_stage_that_waits_for_another_run_can_be_stopped(tmp_path, source):
    graph = graph_of(source)
    executor = Executor(tmp_path, tmp_path, Resources(), Progress(True))
    executor.stopping.set()
    with node_slot(graph.nodes[0], {}, tmp_path).turn(print), pytest.raises(StoppedEarlyError):
        executor.run(graph)


def test_a_lack_of_memory_is_named(run):
    @recipe(version=1)
    def greedy(stage):
        raise RuntimeError("1 worker(s) were killed due to the node running low on memory.\nSee")

    graph = Graph()
    graph.add("greedy", greedy)
    with pytest.raises(StageError, match="greedy failed: a worker ran out of memory"):
        run(graph)


def test_curves_survive_a_restart_and_reach_tensorboard(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    for points in ([(1, 9.0), (2, 8.0), (3, 7.0)], [(2, 6.0)]):
        curves = CurveLog(tmp_path / "scratch", tmp_path, "train", "key")
        for step, loss in points:
            curves.add(step, {"loss": loss})
        curves.close()
    assert curves.points() == {"loss": [(1, 9.0), (2, 6.0)]}
    events = EventAccumulator(str(tmp_path / "tensorboard/train-key")).Reload().Scalars("loss")
    assert [(event.step, event.value) for event in events] == [(1, 9.0), (2, 6.0)]
