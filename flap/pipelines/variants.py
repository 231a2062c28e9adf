"""Variants of one job in one graph, in which a stage that several of them have occurs once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field

from flap.config.settings import Settings
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, Node, Part, map_inputs

S = TypeVar("S", bound=Settings)


def varied(settings: S, changes: Mapping[str, Any]) -> S:
    """A copy with other values for some dotted keys."""
    for key, value in changes.items():
        name, _, rest = key.partition(".")
        new = varied(getattr(settings, name), {rest: value}) if rest else value
        settings = settings.model_copy(update={name: new})
    return settings


@dataclass
class Variant:
    """`variant / "decode-test"` adds that stage to the shared graph, with those that it needs."""

    graph: Graph
    name: str
    """What the names of its stages start with, unless another variant added them first."""
    experiment: Experiment
    stages: dict[str, Part] = field(default_factory=dict)
    """Where its stages are in the shared graph. One that is given replaces its own."""

    def __truediv__(self, stage: str) -> Part:
        if stage not in self.stages:
            [own] = (node for node in self.experiment.graph.nodes if node.name == stage)
            name = ".".join(filter(None, [self.name, stage]))
            node = Node(name, own.recipe, map_inputs(own.inputs, self.shared))
            self.stages[stage] = add_once(self.graph, node)
        return self.stages[stage]

    def whole(self) -> Experiment:
        """All of its stages, and a run's folder as if it were the job."""
        for node in self.experiment.graph.nodes:
            _ = self / node.name
        return replace(
            self.experiment,
            graph=self.graph,
            outputs=map_inputs(self.experiment.outputs, self.shared),
            metrics=map_inputs(self.experiment.metrics, self.shared),
            examples=map_inputs(self.experiment.examples, self.shared),
            predictions=map_inputs(self.experiment.predictions, self.shared),
        )

    def shared(self, item: Any) -> Any:
        """Where one of its parts is in the shared graph. Any other input stays as it is."""
        return Part((self / item.stage).stage, item.path) if isinstance(item, Part) else item


def add_once(graph: Graph, node: Node) -> Part:
    """The node, or an earlier one that is sure to have the same key."""
    inputs = map_inputs(node.inputs, _as_in_key)
    for other in graph.nodes:
        if other.recipe == node.recipe and map_inputs(other.inputs, _as_in_key) == inputs:
            return Part(other.name)
    return graph.add(node.name, node.recipe, **node.inputs)


def _as_in_key(item: Any) -> Any:
    return item.model_dump(exclude=item.not_in_key) if isinstance(item, Settings) else item


def _distinct(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("has a seed twice, which would understate the spread")
    return seeds


Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**31, strict=True)]],
    AfterValidator(_distinct),
    Field(max_length=100, description="Train once with each. `seed` then only fixes the data."),
]
