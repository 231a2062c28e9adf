"""A model at an OpenAI-compatible endpoint, as a writer."""

from collections.abc import Callable, Sequence
from pathlib import Path

from flap.config.settings import Settings
from flap.models.prompts import Completion
from flap.models.settings import EndpointSettings
from flap.models.writer.marking import prompt_text
from flap.models.writer.settings import Prompting
from flap.models.writer.sources import Example, Source

SHOTS = "examples.jsonl"


class Remote(Settings):
    """With the examples in `SHOTS`, all that a run keeps of such a writer."""

    endpoint: EndpointSettings
    prompt: Prompting


def write_remotely(
    remote: Remote,
    shots: Sequence[Example],
    sources: Sequence[Source],
    cache: Path,
    progress: Callable[[int, int], None] | None,
    note: Callable[[str], None],
    by_row: bool = False,
) -> list[list[Completion]]:
    """One candidate a source, on one line."""
    from flap.models.endpoint import ask_with_examples

    prompt = remote.prompt
    shown = [(prompt_text(shot.source, prompt), shot.text) for shot in shots]
    asked = [prompt_text(source, prompt) for source in sources]
    replies = ask_with_examples(
        asked, shown, prompt.system, remote.endpoint, cache, progress, note, by_row
    )
    return [[Completion(" ".join(reply.text.split()), reply.complete)] for reply in replies]
