"""DPO from the checker: a writer's own texts with false numbers are the rejected ones."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from flap.models.writer.settings import Preference, WriterSearch
from flap.models.writer.sources import Example, read_examples, write_examples
from flap.pipelines.graph import Graph, Part, Recipe
from flap.runtime.stage import Stage
from flap.writers import decoding, training

PAIRS = "pairs.jsonl"


class Numbers(NamedTuple):
    """The checker's count for one text."""

    true: int
    false: int


def add_dpo(
    graph: Graph,
    model: Part,
    examples: Part,
    pairing: Recipe,
    data: Part,
    settings: Preference,
    search: WriterSearch,
    seed: int,
) -> Part:
    """`pairing(stage, data, examples, candidates)` is the task's own, and calls `save_pairs`."""
    own = search.model_dump(include=set(WriterSearch.model_fields))
    wide = WriterSearch(**own | {"beams": settings.candidates})
    inputs = {"examples": examples, "settings": wide, "most": settings.examples}
    drafts = graph.add("drafts", decoding.decode, model=model, **inputs) / decoding.CANDIDATES
    pairs = graph.add("pairs", pairing, data=data, examples=examples, candidates=drafts) / PAIRS
    tuned = graph.add("dpo", training.dpo, model=model, pairs=pairs, settings=settings, seed=seed)
    return tuned / "model"


def save_pairs(
    stage: Stage, examples: Path, candidates: Path, count: Callable[[int, str], Numbers]
) -> None:
    """`count` takes an example's index and a text."""
    drafts = decoding.read_candidates(candidates)
    pairs = []
    for index, (example, beams) in enumerate(zip(read_examples(examples), drafts, strict=False)):
        stage.raise_if_stopped()
        texts = [beam.text for beam in beams if beam.ended]
        counted = {text: count(index, text) for text in (*texts, example.text)}
        if pair := preferred(example, texts, counted):
            pairs.append(pair)
    write_examples(stage.out / PAIRS, pairs)
    stage.note(f"{len(pairs):,} of {len(drafts):,} examples gave a false text and a true one.")


def preferred(
    example: Example, texts: Sequence[str], counted: dict[str, Numbers]
) -> Example | None:
    """The likeliest false text loses to the model's likeliest true one, or else to the reference.

    The winner has as many true numbers as the loser, and at least one, or silence would win.
    """
    rejected = next((text for text in texts if counted[text].false), None)
    if rejected is None:
        return None
    least = max(1, counted[rejected].true)
    for text in *texts, example.text:
        if not counted[text].false and counted[text].true >= least:
            return example._replace(text=text, rejected=rejected)
    return None
