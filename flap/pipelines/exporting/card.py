"""An export's model card. It names no path or server of the machine that made it."""

import os
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from flap.pipelines.exporting.standard import base_model, is_adapter
from flap.report.formats import markdown_table
from flap.store.files import read_json

CARD = "README.md"


@dataclass(frozen=True)
class Described:
    task: str
    settings: Mapping[str, Any]
    metrics: Mapping[str, Mapping[str, Any]]
    usage: Sequence[str]
    """The task's own paragraphs."""
    standard: Path | None
    merged: bool


def card(described: Described) -> str:
    sections = [
        f"---\n{yaml.safe_dump(_header(described))}---",
        f"# A model for {described.task}, trained with flap",
        "Its numbers can be wrong: check them against their source. The licences of any base model"
        " and of the training data apply.",
        "## Use",
        "flap takes this folder in place of a run's. Its own files are in `model/`, and"
        " `manifest.json` has their checksums.",
        *described.usage,
    ]
    if plugins := described.settings.get("plugins"):
        sections.append(f"Its job used plug-ins, which aren't included: {', '.join(plugins)}.")
    if described.standard:
        sections += _loading(described.standard, described.merged)
    if scores := _scores(described.metrics):
        sections += ["## Scores", scores]
    if len(described.settings) > 1:
        listed = yaml.safe_dump(described.settings, sort_keys=False, allow_unicode=True)
        sections += ["## Settings", textwrap.indent(listed.rstrip(), "    ")]
    return "\n\n".join(sections) + "\n"


def without_places(value: Any, file_keys: Collection[str], key: str = "") -> Any:
    """Settings, with only the last name of each path, and no URL."""
    if isinstance(value, Mapping):
        return {
            name: without_places(each, file_keys, f"{key}.{name}".lstrip("."))
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [without_places(each, file_keys, key) for each in value]
    if not isinstance(value, str):
        return value
    if "://" in value:
        return "(a URL)"
    names_a_file = any(f"{key}.".startswith(f"{each}.") for each in file_keys)
    return Path(value).name if names_a_file or _is_path(value) else value


def _is_path(text: str) -> bool:
    """A model on the Hub has one slash."""
    if "/" not in text or "\n" in text:
        return False
    is_several_names = text.count("/") > 1 and " " not in text
    return text.startswith(("/", "~", ".")) or is_several_names or os.path.exists(text)  # noqa: PTH110


def _header(described: Described) -> dict[str, Any]:
    header: dict[str, Any] = {"library_name": "flap", "tags": ["flap", described.task]}
    if standard := described.standard:
        header["library_name"] = "transformers"
        if is_adapter(standard):
            header |= {"pipeline_tag": "text-generation"}
            header |= {} if described.merged else {"library_name": "peft"}
            if (base := base_model(standard)) and not _is_path(base):
                header["base_model"] = base
    return header


def _loading(standard: Path, merged: bool) -> list[str]:
    paragraphs = []
    if is_adapter(standard) and _is_path(base_model(standard)):
        paragraphs.append(
            f"Its base model, {Path(base_model(standard)).name}, was a local folder. flap looks for"
            " it where it was in training."
        )
    if is_adapter(standard) and not merged:
        return [
            *paragraphs,
            "Without flap, load the base model, then this folder with `PeftModel.from_pretrained`.",
        ]
    has_encoder = not merged and read_json(standard / "config.json").get("is_encoder_decoder")
    auto = "AutoModelForSeq2SeqLM" if has_encoder else "AutoModelForCausalLM"
    return [*paragraphs, f"Without flap, load this folder with `{auto}.from_pretrained`."]


def _scores(metrics: Mapping[str, Mapping[str, Any]]) -> str:
    def cell(value: object) -> str:
        return f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)

    found = [pair for scores in metrics.values() for pair in scores.items()]
    names = dict.fromkeys(name for name, value in found if value is not None)
    rows = [[name, *(cell(scores.get(name)) for scores in metrics.values())] for name in names]
    return markdown_table(["score", *metrics], rows) if rows else ""
