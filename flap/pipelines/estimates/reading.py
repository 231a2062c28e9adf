"""A job's data, read as its run would read it: by its own first stages, in a temporary folder."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Node, Part, ancestry, cached_results, map_inputs
from flap.pipelines.registry.lookup import metrics_of, task_of
from flap.pipelines.registry.records import Task
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage
from flap.store.pretrained import Pretrained


@dataclass(frozen=True)
class ReadData:
    task: Task
    folders: Mapping[str, Path]
    """The result of each stage that reads the data. Empty for a job that has none yet."""
    _rows: dict[Part, int] = field(default_factory=dict)

    def locate(self, part: Part) -> Path | None:
        return self.folders[part.stage] / part.path if part.stage in self.folders else None

    def rows(self, examples: Part) -> int | None:
        if examples not in self._rows and (path := self.locate(examples)):
            self._rows[examples] = len(self.task.read_examples(path))
        return self._rows.get(examples)

    def bytes_for(self, node: Node, graph: Graph) -> int:
        """Of the examples that it is given, or else of those behind its inputs."""
        files = [file for path in self._given(node, graph) for file in (path, *path.rglob("*"))]
        return sum(file.stat().st_size for file in files if file.is_file())

    def _given(self, node: Node, graph: Graph) -> set[Path]:
        if node.name in self.folders:
            return {self.folders[node.name], *node.inputs_of_kind(Path)}
        direct = {path for part in node.inputs_of_kind(Part) if (path := self.locate(part))}
        parents = (each for each in graph.nodes if each.name in node.parents)
        return direct or {path for parent in parents for path in self._given(parent, graph)}


def reading_stages(job: Job, experiment: Experiment) -> Graph:
    """Those that make the examples, unless that takes workers, a model or maybe a download."""
    if experiment.missing or (task_of(job).source and not experiment.data):
        return Graph()
    graph, stages = experiment.graph, {part.stage for part in experiment.examples.values()}
    # A paper's job reads a second data set with the same function.
    functions = [node.recipe.function for node in graph.nodes if node.name in stages]
    found = ancestry(graph, [n.name for n in graph.nodes if n.recipe.function in functions])
    is_light = all(
        n.recipe.needs == "driver" and not n.inputs_of_kind(Pretrained) for n in found.nodes
    )
    return found if is_light else Graph()


@contextmanager
def data_read(job: Job, experiment: Experiment, storage: Path) -> Iterator[ReadData]:
    """Raise `InputError` for data that can't be used. Nothing is written to `storage`."""
    stages = reading_stages(job, experiment)
    folders = {name: each.folder for name, each in cached_results(stages, storage, ()).items()}
    with tempfile.TemporaryDirectory(prefix="flap-") as temporary:
        for number, node in enumerate(stages.nodes):
            if node.name not in folders:
                folders[node.name] = _run(node, job, folders, Path(temporary, str(number)))
        read = ReadData(task_of(job), folders)
        if any(metric.count for metric in metrics_of(job)):
            _read_copies(read, experiment)
        yield read


def _run(node: Node, job: Job, folders: Mapping[str, Path], folder: Path) -> Path:
    def resolve(item: Any) -> Any:
        return folders[item.stage] / item.path if isinstance(item, Part) else item

    def ignore(*_: object) -> None:
        pass

    out, scratch = folder / "out", folder / "scratch"
    out.mkdir(parents=True)
    stage = Stage(out, scratch, job.resources, Placement(0, 0), ignore, ignore, ignore)
    with _blaming(", ".join(map(str, node.inputs_of_kind(Path))) or f"the stage {node.name}"):
        node.recipe.function(stage, **map_inputs(node.inputs, resolve))
    return out


def _read_copies(read: ReadData, experiment: Experiment) -> None:
    """`Experiment.add_files` only copies, so a fault would show when a metric reads the file."""
    scored = {experiment.examples[split].path for split in experiment.predictions}
    for split, part in experiment.examples.items():
        copy, file = read.locate(part), experiment.data.get(split)
        is_copy = copy and file and copy.is_file() and copy.read_bytes() == file.read_bytes()
        if file and is_copy and part.path in scored:
            with _blaming(str(file)):
                if not len(read.task.read_examples(file)):
                    raise InputError(f"{file}: holds no example")


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A plug-in's reader may raise anything.
        raise InputError(f"{source}: can't be read ({type(error).__name__}: {error})") from None
