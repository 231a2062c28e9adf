"""Headlines and answers from a model at an endpoint, with no examples or a few."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import ValidationError

from flap.config.settings import Settings
from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.prompting.prompts import fill_examples, headline_examples
from flap.headlines.prompting.rationales import word_calculation
from flap.models.prompts import Completion, Prompt
from flap.models.settings import EndpointSettings, Subtask
from flap.store.files import read_versioned, write_json

FORMAT = 1
_FILE = "endpoint.json"
# An untuned model has to be told the form that a tuned one learns.
_ROLES: dict[Subtask, str] = {
    "headline": "Reply with the headline alone, on one line. It has one number in it.",
    "fill": "Find the number for the blank in the QUESTION. Explain in a sentence or two, then end"
    " with a line of the form ANSWER: <number>.",
}


class Asking(Settings):
    """All that a run keeps of such a system."""

    endpoint: EndpointSettings
    examples: list[tuple[str, str]]

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"format": FORMAT, "asking": self.model_dump(mode="json")})


def read_asking(folder: Path) -> Asking:
    try:
        return Asking.model_validate(read_versioned(folder / _FILE, FORMAT).get("asking"))
    except ValidationError:
        raise InputError(f"{folder / _FILE}: damaged. Run the job again.") from None


def first_examples(
    subtask: Subtask, rows: Sequence[Article], template: str | None
) -> list[tuple[str, str]]:
    if subtask == "headline":
        made = headline_examples(rows, template)
    else:
        made = fill_examples(rows, list(map(word_calculation, rows)), template=template)
    return [(example.prompt.text, example.completion) for example in made]


def ask_for(
    subtask: Subtask,
    prompts: Sequence[Prompt],
    asking: Asking,
    cache: Path,
    progress: Callable[[int, int], None] | None,
    note: Callable[[str], None],
    by_row: bool = False,
) -> list[list[Completion]]:
    from flap.models.endpoint import ask_with_examples

    texts, shown = [prompt.text for prompt in prompts], (asking.examples, _ROLES[subtask])
    replies = ask_with_examples(texts, *shown, asking.endpoint, cache, progress, note, by_row)
    return [[Completion(reply.text.strip(), reply.complete)] for reply in replies]
