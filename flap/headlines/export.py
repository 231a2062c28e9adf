"""A trained adapter, or the merged model, as a standard Hugging Face folder."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace

from huggingface_hub import ModelCardData

from flap.errors import InputError
from flap.headlines.article import BLANK, Article
from flap.headlines.prompting.prompts import fill_prompt, headline_prompt
from flap.models.causal.language_model import (
    AdapterInfo,
    adapter_tokenizer,
    load_merged,
    plain_generation_config,
    read_adapter_info,
)
from flap.store.files import follow_umask

_PURPOSE = {
    "fill": "fills the blank in a news headline with a number. It writes a rationale, a line "
    "`CALCULATION: ...` and a line `ANSWER: ...`",
    "headline": "writes a headline with a number for a news article",
}


def export_model(
    adapter: Path,
    destination: Path,
    merge: bool = False,
    scores: Mapping[str, object] | None = None,
) -> None:
    """`destination` must be new or empty, and appears only when it is whole."""
    info = read_adapter_info(adapter)
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise InputError(f"{destination}: already exists. Name a new or empty folder.")
    if destination.resolve().is_relative_to(adapter.resolve()):
        raise InputError(f"{destination}: lies inside the adapter's folder. Name another.")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=destination.resolve().parent) as temporary:
            folder = Path(temporary) / "model"
            if merge:
                _save_merged(adapter, info, folder)
            else:
                shutil.copytree(adapter, folder)
            (folder / "README.md").write_text(model_card(info, merge, scores), encoding="utf-8")
            follow_umask(folder)
            folder.replace(destination.resolve())
    except OSError as error:
        raise InputError(f"{destination}: {error.strerror or error}") from None


def model_card(info: AdapterInfo, merged: bool, scores: Mapping[str, object] | None = None) -> str:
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
        f"Prompt it as follows, without a chat template, within {info.model.max_length} tokens:",
        f"```\n{_template(info)}\n```",
    ]
    for name, stage in info.stages.items():
        sections += [f"## {name.upper()}", _table("setting", stage)]
    if scores:
        sections += ["## Scores", _table("score", scores)]
    return "\n\n".join(sections) + "\n"


def _save_merged(adapter: Path, info: AdapterInfo, folder: Path) -> None:
    tokenizer = adapter_tokenizer(adapter)
    network = load_merged(info.model, adapter)
    network.generation_config = plain_generation_config(tokenizer)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _loading_advice(info: AdapterInfo, merged: bool) -> str:
    if merged:
        return "Load this folder with `AutoModelForCausalLM.from_pretrained`."
    precision = " in 4 bits (NF4, double quantisation), as in training" * info.model.quantize
    return f"Load the base model{precision}, then this folder with `PeftModel.from_pretrained`."


def _template(info: AdapterInfo) -> str:
    article = Article("{article}", masked_headline=f"{{headline with {BLANK}}}")
    if info.task == "headline":
        return headline_prompt(article).text
    marked = [SimpleNamespace(calculation="{calculation}", answer="{answer}")]
    return fill_prompt(article, marked * info.model.marked_candidates).text


def _table(title: str, values: Mapping[str, object]) -> str:
    def cell(value: object) -> str:
        return f"{value:.4g}" if isinstance(value, float) else str(value).replace("|", r"\|")

    rows = (f"| {name} | {cell(value)} |" for name, value in values.items() if value is not None)
    return "\n".join([f"| {title} | value |", "|---|---|", *rows])
