"""The job that reproduces NP_PROBLEM: a headlines job, of which variants are run too."""

from typing import Literal, Self

from pydantic import Field, model_validator

from flap.headlines.job import SYSTEMS, HeadlineJob, System
from flap.pipelines.variants import Seeds


class NpPaperJob(HeadlineJob):
    """Both subtasks are run, and each takes the systems and settings that apply to it."""

    task: Literal["np-paper"] = Field(  # type: ignore[assignment]
        "np-paper", description="The kind of experiment."
    )
    systems: list[System] = Field(list(SYSTEMS), description="The rows.")
    seeds: Seeds = Field([])

    @model_validator(mode="after")
    def _check_subtask(self) -> Self:
        if "sft" not in self.systems:
            raise ValueError("systems: needs sft, against which the others are tested")
        return self
