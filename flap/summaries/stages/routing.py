"""Which path a job's model takes: BART's own, or the shared writer. The graph depends on it."""

from contextlib import suppress

from flap.errors import InputError
from flap.models.shapes import SHIPPED, local_file
from flap.models.writer.kinds import kind_of
from flap.store.files import read_json
from flap.store.pretrained import Pretrained
from flap.summaries.job import SummaryJob
from flap.writers.suiting import changed

_FREEZING = ("drill", "growth", "freeze_feed_forward", "freeze_encoder_layers")
_ONLY_BARTS = {
    "model": ("primed", "row_names"),
    "pretrain": (*_FREEZING, "brief_questions", "validate_every"),
    "train": (
        *_FREEZING,
        *("borrow", "backed_only", "words_per_record", "digits", "whole_summaries", "validation"),
    ),
    "decode": ("phrase_penalty", "phrasebook", "plan_penalty", "min_lengths"),
}
_ONLY_SHARED = ("writer", "lora", "prompt", "dpo")


def fetch_config(job: SummaryJob) -> None:
    """For a real run. If it fails for what seems a BART, the download of the weights says why."""
    if model := _model_to_tell(job):
        with suppress(*[InputError] * _seems_a_bart(model)):
            model.fetch_config()


def routed(job: SummaryJob) -> tuple[SummaryJob, list[str]]:
    """The job with the target that its model needs, and what was assumed. It downloads nothing."""
    is_bart, assumed = True, []
    if model := _model_to_tell(job):
        if path := local_file(model, "config.json"):
            config = read_json(path)
            is_bart = isinstance(config, dict) and config.get("model_type") == "bart"
            if not is_bart:
                kind_of(config, model.name)
        else:
            is_bart = _seems_a_bart(model)
            if model.name not in SHIPPED or not is_bart:
                assumed.append(
                    f"{model.name} has no config.json on this machine. By its name, it is assumed"
                    f" {'' if is_bart else 'not '}to be a BART."
                )
    if not is_bart:
        return job.model_copy(update={"target": "writer"}), assumed
    if job.until == "summaries" and job.target in ("text", "cells", "plan"):
        unused = [
            key for group in _ONLY_SHARED for key in changed(getattr(job, group), f"{group}.")
        ]
        if unused := unused + ["model.quantize"] * (not job.model.quantize):
            raise InputError(
                f"{', '.join(unused)}: only for the shared writer. Set target=writer, which sends"
                " a BART through it too."
            )
    return job, assumed


def unused_settings(job: SummaryJob, asked_target: str) -> list[str]:
    """A notice of what the job sets that the shared writer has no use for, if there is any."""
    keys = ["target=cells"] * (asked_target == "cells")
    for group, names in _ONLY_BARTS.items():
        if group != "pretrain" or job.pretrain.epochs:
            keys += changed(getattr(job, group), f"{group}.", names)
    notice = f"These are for BART's own path, and don't apply to this writer: {', '.join(keys)}."
    return [notice] if keys else []


def _model_to_tell(job: SummaryJob) -> Pretrained | None:
    is_open = job.task == "summaries" and job.until == "summaries"
    if is_open and job.target in ("text", "cells") and job.model.pretrained:
        return Pretrained(job.model.pretrained, job.model.revision)
    return None


def _seems_a_bart(model: Pretrained) -> bool:
    return "bart" in model.name.rpartition("/")[2].lower()
