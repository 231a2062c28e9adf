"""A job on games, as the shared writer's settings."""

from typing import Any

from flap.config.settings import Optimization, Settings
from flap.models.writer.settings import Adapting, WriterSearch, WriterTraining
from flap.summaries.job import DecodeSettings, SummaryJob
from flap.summaries.marked.sources import Shown


def shown_of(job: SummaryJob) -> Shown:
    only_selected = job.train.input == "records"
    return Shown(cells=job.writer.cells, flags=job.train.indication, only_selected=only_selected)


def adapting_of(job: SummaryJob) -> Adapting:
    return Adapting(quantize=job.model.quantize, lora=job.lora, prompt=job.prompt)


def search_of(decode: DecodeSettings) -> WriterSearch:
    return WriterSearch(**_fields(decode, WriterSearch))


def kept_decoding(decode: DecodeSettings) -> DecodeSettings:
    """Without what only BART's own path has."""
    selection = {"threshold": decode.threshold, "records": decode.records}
    return DecodeSettings(**_fields(decode, WriterSearch) | selection)


def trainings_of(job: SummaryJob) -> dict[str, Any]:
    """By their groups' names, those that will run."""
    limits = _fields(job.writer, WriterTraining)
    trainings: dict[str, WriterTraining] = {}
    if job.pretrain.epochs:  # Its epochs are rounds of fresh questions, which are all made first.
        own = {"epochs": 1, "validate_every": 1, "validation_examples": None}
        trainings["pretrain"] = WriterTraining(**_fields(job.pretrain, Optimization) | limits | own)
    trainings["train"] = WriterTraining(
        **_fields(job.train, Optimization) | limits, validation_examples=job.train.validation_games
    )
    if job.dpo.examples:
        trainings["dpo"] = job.dpo
    return trainings


def _fields(settings: Settings, schema: type[Settings]) -> dict[str, Any]:
    return settings.model_dump(include=set(schema.model_fields))
