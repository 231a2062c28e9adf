"""The stages of a system that is a model at an OpenAI-compatible endpoint."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from flap.headlines.prompting.asking import Asking, ask_for, first_examples, read_asking
from flap.headlines.prompting.prompts import build_prompts
from flap.headlines.reading import read_articles
from flap.headlines.stages.models import COMPLETIONS
from flap.models.settings import EndpointSettings, Subtask
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.cache import lasting_folder
from flap.store.files import write_json


@recipe(name="headline_endpoint", version=1)
def prepare(
    stage: Stage, articles: Path, subtask: Subtask, endpoint: dict[str, Any], prompt: str | None
) -> None:
    """`endpoint` is whole, as the run keeps even the settings that change no reply."""
    settings = EndpointSettings.model_validate(endpoint)
    rows = read_articles(articles)[: settings.examples]
    if len(rows) < settings.examples:
        stage.note(f"endpoint.examples is {settings.examples}, and train has only {len(rows)}.")
    Asking(endpoint=settings, examples=first_examples(subtask, rows, prompt)).save(stage.out)
    stage.note(
        "The endpoint reads whole articles, without the ranker's candidates, and gives one reply."
        " Its limit is endpoint.max_tokens."
    )


@recipe(name="headline_ask", version=1)
def ask(stage: Stage, model: Path, articles: Path, subtask: Subtask, prompt: str | None) -> None:
    written = ask_for(
        subtask,
        build_prompts(subtask, read_articles(articles), template=prompt),
        read_asking(model),
        lasting_folder(stage.scratch),
        lambda done, total: stage.report(done, total, {}),
        stage.note,
    )
    write_json(stage.out / COMPLETIONS, [list(map(asdict, beams)) for beams in written])
