"""Settings of the headline models. Defaults are the paper's, with our additions off."""

from typing import ClassVar

from pydantic import Field

from flap.config.settings import Optimization, Settings
from flap.store.pretrained import Pretrained

BERTSCORE_MODEL = "FacebookAI/roberta-large"
MOVERSCORE_MODEL = "distilbert/distilbert-base-uncased"


class RankerSettings(Settings):
    added: ClassVar[set[str]] = {"wide", "made_up_share"}

    wide: bool = Field(
        False,
        description="More arithmetic, counts of names, and made-up rows. The filler's always is.",
    )
    made_up_share: float = Field(
        0.18, ge=0, le=10, description="A wide ranker's made-up rows, for each real one."
    )
    rounds: int = Field(500, ge=1, le=100_000, description="Boosting rounds.")
    depth: int = Field(6, ge=1, le=30, description="The trees' greatest depth.")
    learning_rate: float = Field(0.04, gt=0, le=1, description="Shrinkage of each tree.")
    min_child_weight: float = Field(3, ge=0, description="The least weight in a leaf.")
    column_share: float = Field(
        0.3, gt=0, le=1, description="Share of the features that a tree sees."
    )


class FillerSettings(Settings):
    name: str | None = Field(
        "FacebookAI/roberta-base",
        min_length=1,
        description="A masked language model, on the hub or in a folder. Null is the trees alone.",
    )
    revision: str = Field("main", description="The model's branch, tag or commit.")
    pretrained: bool = Field(True, description="False gives it random weights, as a control.")
    max_length: int = Field(192, ge=32, description="Word pieces of the headline and the excerpt.")
    sure: float = Field(
        0.93, gt=0, le=1, description="Above this share of the trees' scores, their answer stands."
    )
    rows: int = Field(700, ge=1, description="Unsure training rows that weigh the two models.")
    arithmetic_weight: float = Field(
        3, gt=0, le=100, description="How much such a row counts if its answer is calculated."
    )


class BartBaselineSettings(Optimization):
    added: ClassVar[set[str]] = {"frozen_layers"}

    name: str = Field(
        "facebook/bart-base", min_length=1, description="A model on the hub, or a folder."
    )
    revision: str = Field("main", description="The model's branch, tag or commit.")
    max_length: int = Field(1024, ge=16, description="Most tokens in the encoder's input.")
    epochs: int = Field(3, ge=1, le=100_000, description="Passes over the rows.")
    frozen_layers: int | None = Field(
        None, ge=0, description="Leave the embeddings and the encoder's lowest layers as they are."
    )


class HeadlineScoreSettings(Settings):
    bertscore: bool = Field(False, description="Add BERTScore, which downloads roberta-large.")
    moverscore: bool = Field(False, description="Add MoverScore, which downloads DistilBERT.")

    @property
    def encoders(self) -> list[Pretrained]:
        wanted = {BERTSCORE_MODEL: self.bertscore, MOVERSCORE_MODEL: self.moverscore}
        return [Pretrained(name) for name, is_wanted in wanted.items() if is_wanted]
