"""Settings of the headline models. Defaults are the paper's, with our additions off."""

from typing import ClassVar, Literal

from pydantic import Field

from flap.config.settings import Optimization, Settings
from flap.store.pretrained import Pretrained

BERTSCORE_MODEL = "FacebookAI/roberta-large"
MOVERSCORE_MODEL = "distilbert/distilbert-base-uncased"


class RankerSettings(Settings):
    added: ClassVar[set[str]] = {"wide", "made_up_share"}

    wide: bool = Field(
        False,
        description="More arithmetic, counts of names, made-up rows and calibration."
        " The filler's ranker is always wide.",
    )
    made_up_share: float = Field(
        0.12, ge=0, le=10, description="A wide ranker's made-up rows, for each real one."
    )
    rounds: int = Field(500, ge=1, le=100_000, description="Boosting rounds.")
    depth: int = Field(6, ge=1, le=30, description="The trees' greatest depth.")
    learning_rate: float = Field(0.04, gt=0, le=1, description="Shrinkage of each tree.")
    min_child_weight: float = Field(3, ge=0, description="The least weight in a leaf.")
    column_share: float = Field(
        0.3, gt=0, le=1, description="Share of the features that a tree sees."
    )


class FillerSettings(Optimization):
    name: str = Field(
        "deepset/tinyroberta-squad2",
        min_length=1,
        description="An encoder like BERT, on the hub or in a folder. Best if it answers questions.",
    )
    revision: str = Field("main", description="The model's branch, tag or commit.")
    pretrained: bool = Field(True, description="False starts from random weights, as a control.")
    max_length: int = Field(128, ge=48, description="Word pieces of the headline and the excerpt.")
    candidates: int = Field(6, ge=2, le=12, description="The ranker's best that the encoder reads.")
    sure: float = Field(
        0.97, gt=0, le=1, description="From this confidence on, the ranker's answer stands."
    )
    held_out_share: float = Field(
        0.12, gt=0, lt=1, description="Share of the unsure rows that weigh the two models."
    )
    epochs: int = Field(2, ge=0, le=100_000, description="Passes over the unsure rows.")
    batch_tokens: int = Field(2048, ge=1, description="Tokens an update, over all workers.")
    learning_rate: float = Field(5e-5, gt=0, description="Adam's peak learning rate.")
    warmup_steps: int = Field(20, ge=0, description="Updates over which the rate rises from zero.")
    schedule: Literal["constant", "linear", "cosine"] = Field(
        "linear", description="How the rate falls after the warm-up."
    )
    clip_norm: float = Field(1.0, ge=0, description="Largest gradient norm. 0 is no limit.")
    dropout: float = Field(0.0, ge=0, lt=1, description="Dropout of hidden states.")
    attention_dropout: float = Field(0.0, ge=0, lt=1, description="Dropout of attention weights.")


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
