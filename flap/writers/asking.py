"""The stages of a writer that is a model at an OpenAI-compatible endpoint."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from flap.models.settings import EndpointSettings
from flap.models.writer.kinds import ENDPOINT, describe
from flap.models.writer.remote import SHOTS, Remote, write_remotely
from flap.models.writer.settings import Prompting
from flap.models.writer.sources import read_examples, write_examples
from flap.pipelines.graph import Graph, Part, recipe
from flap.runtime.stage import Stage
from flap.store.cache import lasting_folder
from flap.store.files import write_json
from flap.writers.decoding import CANDIDATES


def add_endpoint(
    graph: Graph, endpoint: EndpointSettings, prompt: Prompting, examples: Part | None
) -> Part:
    """The run's writer. `examples` are those of `train`, and needed only if any are shown."""
    # Whole, as the run keeps even the settings that change no reply.
    remote = Remote(endpoint=endpoint, prompt=prompt).model_dump(mode="json")
    return graph.add("endpoint", remote_writer, remote=remote, examples=examples)


def add_asking(
    graph: Graph,
    name: str,
    writer: Part,
    endpoint: EndpointSettings,
    prompt: Prompting,
    sources: Part,
) -> Part:
    inputs = {"shots": writer / SHOTS, "examples": sources}
    return graph.add(name, ask, endpoint=endpoint, prompt=prompt, **inputs)


@recipe(name="writer_endpoint", version=1)
def remote_writer(stage: Stage, remote: dict[str, Any], examples: Path | None) -> None:
    """The examples are the first of `train`, so that a longer split has the same."""
    settings = Remote.model_validate(remote)
    wanted = settings.endpoint.examples
    shots = read_examples(examples)[:wanted] if examples else []
    write_examples(stage.out / SHOTS, shots)
    describe(stage.out, ENDPOINT, settings)
    if len(shots) < wanted:
        stage.note(f"endpoint.examples is {wanted}, and train has only {len(shots)}.")
    stage.note(
        "An endpoint isn't trained, and has its own search and chat template. So `model`,"
        " `pretrain`, `train`'s optimisation and `decode`'s search don't apply."
    )


@recipe(name="writer_ask", version=1)
def ask(
    stage: Stage, shots: Path, examples: Path, endpoint: EndpointSettings, prompt: Prompting
) -> None:
    written = write_remotely(
        Remote(endpoint=endpoint, prompt=prompt),
        read_examples(shots),
        [example.source for example in read_examples(examples)],
        lasting_folder(stage.scratch),
        lambda done, total: stage.report(done, total, {}),
        stage.note,
    )
    write_json(stage.out / CANDIDATES, [list(map(asdict, beams)) for beams in written])
