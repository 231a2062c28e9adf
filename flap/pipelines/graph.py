"""A graph of stages, and the key of each in the cache."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from flap.config.settings import Settings
from flap.errors import InputError
from flap.runtime.placement import Needs
from flap.store.cache import Result, Slot, find_slot
from flap.store.files import file_digest, json_digest
from flap.store.pretrained import Pretrained

Version = int | tuple[Any, ...]
Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Recipe:
    function: Callable[..., None]
    version: Version
    needs: Needs
    extends: Version | None = None
    """An earlier version to whose result this one only adds, so that recorded trials stand."""
    describes: bool = False
    """It only puts an earlier stage's scores in context, so adding it outdated no trial."""
    name: str = ""
    """Its folder in the stage cache. Default: the function's name."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.function.__name__)


def recipe(
    version: Version = 1,
    needs: Needs = "driver",
    extends: Version | None = None,
    describes: bool = False,
    name: str = "",
) -> Callable[[Callable[..., None]], Recipe]:
    """Make a stage of `function(stage, **inputs)`. Raise `version` when its result changes.

    With a `name`, the function can be renamed without orphaning its cached results.
    """
    return lambda function: Recipe(function, version, needs, extends, describes, name)


@dataclass(frozen=True)
class Part:
    """A stage's result, or one file or folder in it. A later stage depends on that part alone."""

    stage: str
    path: str = ""

    def __truediv__(self, name: str) -> "Part":
        return Part(self.stage, f"{self.path}/{name}".lstrip("/"))

    def locate(self, results: Mapping[str, Result]) -> Path:
        return results[self.stage].folder / self.path


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    recipe: Recipe
    inputs: Mapping[str, Any]
    """A part or a pretrained model arrives as its path. A path is a user's file."""

    @property
    def parents(self) -> list[str]:
        return [part.stage for part in self.inputs_of_kind(Part)]

    def inputs_of_kind(self, kind: type[Kind]) -> list[Kind]:
        inputs: list[Any] = []
        map_inputs(self.inputs, inputs.append)
        return [each for each in inputs if isinstance(each, kind)]


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)

    def add(self, name: str, recipe: Recipe, /, **inputs: Any) -> Part:
        if not isinstance(recipe, Recipe):
            raise InputError(f"the function of the stage {name} needs @recipe() above it")
        if name in self:
            raise InputError(f"two stages are called {name}")
        self.nodes.append(Node(name, recipe, inputs))
        return Part(name)

    def ensure(self, name: str, recipe: Recipe, /, **inputs: Any) -> Part:
        """A stage that several models need, of which the first adds it."""
        return Part(name) if name in self else self.add(name, recipe, **inputs)

    def __contains__(self, name: str) -> bool:
        return any(node.name == name for node in self.nodes)

    @contextmanager
    def made_by(self, source: str) -> Iterator[None]:
        """`stamp` the stages that are added meanwhile."""
        first = len(self.nodes)
        yield
        self.stamp(source, first)

    def stamp(self, source: str, first: int = 0) -> None:
        """Put a plug-in's digest in the keys of its stages, so that editing it reruns them."""
        for index, node in list(enumerate(self.nodes))[first:] if source else ():
            function = getattr(node.recipe.function, "func", node.recipe.function)
            if not function.__module__.startswith("flap."):
                # Its name too, as functions from one factory have the same `__name__`.
                version = (node.recipe.version, source, node.name)
                stamped = replace(node.recipe, version=version, extends=None)
                self.nodes[index] = replace(node, recipe=stamped)


def node_slot(node: Node, results: Mapping[str, Result], storage: Path) -> Slot:
    """The key hashes settings and the content of inputs, never where those are kept."""

    def describe(item: Any) -> Any:
        if isinstance(item, Part):
            return results[item.stage].digest(item.path)
        if isinstance(item, Pretrained):
            return item.fingerprint()
        if isinstance(item, Path):
            return file_digest(item)
        if isinstance(item, Settings):
            return item.for_key(item.not_in_key)
        return item

    inputs = map_inputs(node.inputs, describe)
    return find_slot(storage, node.recipe.name, node.recipe.version, inputs)


def node_arguments(node: Node, results: Mapping[str, Result]) -> dict[str, Any]:
    """What the stage's function is called with. This downloads any model that it needs."""

    def resolve(item: Any) -> Any:
        if isinstance(item, Part):
            return item.locate(results)
        return item.fetch() if isinstance(item, Pretrained) else item

    return map_inputs(node.inputs, resolve)


def node_files(node: Node, results: Mapping[str, Result]) -> dict[Path, str]:
    """The files that it takes from earlier stages, and their checksums."""
    return {
        results[part.stage].folder / name: digest
        for part in node.inputs_of_kind(Part)
        for name, digest in results[part.stage].files_of(part.path).items()
    }


def outline(graph: Graph) -> dict[str, str]:
    """A digest of how each stage is made, known before any runs. Files count by their paths."""
    digests: dict[str, str] = {}

    def describe(item: Any) -> Any:
        if isinstance(item, Part):
            return [digests[item.stage], item.path]
        if isinstance(item, Settings):
            return item.for_key(item.not_in_key)
        return repr(item)

    for node in graph.nodes:
        made_by = [node.recipe.name, node.recipe.version]
        digests[node.name] = json_digest([made_by, map_inputs(node.inputs, describe)])
    return digests


def ancestry(graph: Graph, stages: Collection[str]) -> Graph:
    """These stages, and all that they depend on."""
    wanted = set(stages)
    for node in reversed(graph.nodes):
        if node.name in wanted:
            wanted.update(node.parents)
    return Graph([node for node in graph.nodes if node.name in wanted])


def cached_results(graph: Graph, storage: Path, force: Collection[str]) -> dict[str, Result]:
    """The stages that are done. A stage can only be looked up once those before it are."""
    results: dict[str, Result] = {}
    for node in graph.nodes:
        if node.name not in force and all(parent in results for parent in node.parents):
            result = node_slot(node, results, storage).load()
            if result:
                results[node.name] = result
    return results


def map_inputs(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: map_inputs(item, convert) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_inputs(item, convert) for item in value)
    return convert(value)
