"""What an export's card says of a model of articles, and an adapter's export without its run."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from flap.errors import InputError
from flap.headlines.article import BLANK, Article
from flap.headlines.job import OWN_SYSTEMS
from flap.headlines.kept import ADAPTER, FILE, read_model
from flap.headlines.prompting.prompts import fill_prompt, headline_prompt
from flap.models.settings import Subtask
from flap.pipelines.exporting.card import CARD
from flap.pipelines.exporting.folder import new_folder
from flap.pipelines.exporting.standard import save_merged
from flap.report.formats import markdown_table
from flap.store.files import read_json

if TYPE_CHECKING:
    from flap.models.causal.language_model import AdapterInfo

_PURPOSE = {
    "fill": "fills the blank in a news headline with a number",
    "headline": "writes a headline with a number for a news article",
}
_COMPLETION = "It writes a rationale, a line `CALCULATION: ...` and a line `ANSWER: ...`."


def usage(model: Path) -> list[str]:
    if not (model / FILE).is_file():
        return []
    stored = read_json(model / FILE)
    if isinstance(stored, dict) and stored.get("system", "ranker") not in OWN_SYSTEMS:
        return ["Its model is a plug-in's, which only a job runs."]
    _, kept = read_model(model)
    paragraphs = [
        f"It {_PURPOSE[kept.subtask]}.",
        f"```sh\nflap {kept.subtask} FOLDER articles.csv\n```",
    ]
    if kept.system in ("ranker", "filler", "endpoint"):
        return paragraphs
    length, quantized, chat = kept.bart_length, False, "none"
    if (model / ADAPTER).is_dir():
        from flap.models.causal.language_model import read_adapter_info

        base = read_adapter_info(model / ADAPTER).model
        length, quantized, chat = base.max_length, base.quantize, base.chat_template
    return [
        *paragraphs,
        f"The language model's own accuracy is `{kept.system}_accuracy`. The other scores include"
        " any calculator, choice among beams or ranker, which only flap applies.",
        *_prompting(kept.subtask, length, kept.marked_candidates, kept.prompt, chat),
        *["The adapter was trained on its base in 4 bits (NF4, double quantisation)."] * quantized,
    ]


def export_model(
    adapter: Path,
    destination: Path,
    merge: bool = False,
    scores: Mapping[str, object] | None = None,
) -> None:
    """`destination` must be new or empty, and appears only when it is whole."""
    from flap.models.causal.language_model import read_adapter_info

    info = read_adapter_info(adapter)
    with new_folder(destination, adapter) as folder:
        if merge:
            save_merged(adapter, folder)
        else:
            shutil.copytree(adapter, folder, dirs_exist_ok=True)
        (folder / CARD).write_text(model_card(info, merge, scores), encoding="utf-8")


def model_card(
    info: "AdapterInfo", merged: bool, scores: Mapping[str, object] | None = None
) -> str:
    from huggingface_hub import ModelCardData

    if info.task == "writer":
        raise InputError("this adapter writes about tables. Export its run, with `flap export`.")
    model = info.model
    is_local = Path(info.model.name).exists()
    base = Path(info.model.name).name if is_local else info.model.name
    header = ModelCardData(
        base_model=None if is_local else base,
        language="en",
        library_name="transformers" if merged else "peft",
        pipeline_tag="text-generation",
        tags=["flap", "lora", *info.stages],
    )
    sections = [
        f"---\n{header.to_yaml()}\n---",
        f"# {base}, tuned for numbers in headlines",
        f"This model {_PURPOSE[info.task]}. It was trained with flap, after Rajpoot and "
        "Chukamphaeng (SemEval-2024 Task 7). Its numbers can be wrong: check them against the "
        "article. The licences of the base model and of the training data apply.",
        "## Use",
        _loading_advice(info, merged),
        *_prompting(
            info.task, model.max_length, model.marked_candidates, model.prompt, model.chat_template
        ),
    ]
    for name, stage in info.stages.items():
        sections += [f"## {name.upper()}", _table("setting", stage)]
    if scores:
        sections += ["## Scores", _table("score", scores)]
    return "\n\n".join(sections) + "\n"


def _loading_advice(info: "AdapterInfo", merged: bool) -> str:
    if merged:
        return "Load this folder with `AutoModelForCausalLM.from_pretrained`."
    precision = " in 4 bits (NF4, double quantisation), as in training" * info.model.quantize
    return f"Load the base model{precision}, then this folder with `PeftModel.from_pretrained`."


def _prompting(
    subtask: Subtask, length: int, candidates: int, template: str | None, chat: str
) -> list[str]:
    article = Article("{article}", masked_headline=f"{{headline with {BLANK}}}")
    marked = [SimpleNamespace(calculation="{calculation}", answer="{answer}")] * candidates
    is_fill = subtask == "fill"
    prompt = (
        fill_prompt(article, marked, template) if is_fill else headline_prompt(article, template)
    )
    chats = {"none": "without a chat template", "model": "in its chat template"}
    how = chats.get(chat, "in the job's model.chat_template")
    return [
        f"Prompt it as follows, {how}, within {length} tokens:",
        f"```\n{prompt.text}\n```",
        *[_COMPLETION] * is_fill,
    ]


def _table(title: str, values: Mapping[str, object]) -> str:
    def cell(value: object) -> str:
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    rows = [[name, cell(value)] for name, value in values.items() if value is not None]
    return markdown_table([title, "value"], rows)
