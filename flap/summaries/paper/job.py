"""The jobs that reproduce a paper. Each is an ordinary job, of which variants are run too."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from flap.config.settings import Settings
from flap.pipelines.variants import Seeds
from flap.summaries.job import SelectorSettings, SummaryJob


def _not_our_rows(released: dict[str, str]) -> dict[str, str]:
    for name in released:
        if name.casefold() in ("template", "bart", "bart-pipe", "flap"):
            raise ValueError(f"{name} is already a row. Choose another name.")
    return released


Released = Annotated[
    dict[Annotated[str, Field(min_length=1, max_length=100)], str],
    AfterValidator(_not_our_rows),
    Field(description="Other systems' names, and their files of test summaries, one a line."),
]


class Selectors(Settings):
    """Table 2's rows."""

    svm: SelectorSettings = SelectorSettings(kind="svm")
    forest: SelectorSettings = SelectorSettings(kind="forest")
    table: SelectorSettings = SelectorSettings(kind="table")
    record: SelectorSettings = SelectorSettings(kind="record")

    @field_validator("*", mode="before")
    @classmethod
    def _be_of_its_kind(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, dict):
            return value
        if value.get("kind", info.field_name) != info.field_name:
            raise ValueError(f"its kind can only be {info.field_name}")
        return {**value, "kind": info.field_name}


class RwFg(Settings):
    path: str | None = Field(None, description="RW-FG's folder. BART and FLAP are trained on it.")
    released: Released = Field({})


class FlapPaperJob(SummaryJob):
    """Its ordinary settings are FLAP's, and the other systems differ from FLAP as in the paper."""

    task: Literal["flap-paper"] = Field(  # type: ignore[assignment]
        "flap-paper", description="The kind of experiment."
    )
    seeds: Seeds = Field([])
    selectors: Selectors = Selectors()
    released: Released = Field({})
    rw_fg: RwFg = RwFg()
    cases: int = Field(5, ge=1, le=1000, description="Test games in the case study.")

    @model_validator(mode="after")
    def _check_flap(self) -> Self:
        changed = {
            "pretrain.epochs": not self.pretrain.epochs,
            "train.indication": not self.train.indication,
            "train.input": self.train.input != "table",
            "train.records": self.train.records != "gold",
            "decode.records": self.decode.records != "predicted",
        }
        problems = [
            f"{key}: the tables vary this themselves. Set it in an ordinary job, such as rotowire."
            for key, is_changed in changed.items()
            if is_changed
        ]
        if self.rw_fg.released and not self.rw_fg.path:
            problems.append("rw_fg.released: needs rw_fg.path, for the games")
        if problems:
            raise ValueError("\n".join(problems))
        return self
