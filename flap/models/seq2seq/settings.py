"""Settings of a BART that reads tables. Defaults are FLAP's, with our additions off."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from flap.config.settings import Optimization, Settings


class Trim(Settings):
    """What to keep of a pretrained model, so that a CPU can train it."""

    encoder_layers: int | None = Field(None, ge=1, description="Keep only the first of these.")
    decoder_layers: int | None = Field(None, ge=1, description="Keep this many, evenly spaced.")
    vocabulary: bool = Field(False, description="Keep only the training data's word pieces.")


class StartingModel(Settings):
    added: ClassVar[set[str]] = {"trim", "quantize"}

    pretrained: str | None = Field(
        "facebook/bart-base",
        min_length=1,
        description="A model on Hugging Face or in a folder. null: a new BART, of the size below.",
    )
    revision: str = Field("main", description="The pretrained model's branch, tag or commit.")
    width: int = Field(128, ge=8, le=8192, description="A new model's hidden size.")
    heads: int = Field(4, ge=1, description="A new model's attention heads.")
    encoder_layers: int = Field(1, ge=1, le=96, description="A new model's encoder layers.")
    decoder_layers: int = Field(3, ge=1, le=96, description="A new model's decoder layers.")
    vocabulary: int = Field(2000, ge=300, description="A new model's most word pieces.")
    trim: Trim = Trim()
    quantize: bool = Field(
        True, description="Hold a decoder-only model's frozen weights in 4 bits (NF4)."
    )

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads {self.heads}")
        return self


class ModelSettings(StartingModel):
    added: ClassVar[set[str]] = StartingModel.added | {"primed", "row_names"}

    primed: bool = Field(
        False, description="Start from weights that are quicker to learn look-up in a table."
    )
    row_names: bool = Field(False, description="Each cell carries its row's name.")


class TableTraining(Optimization):
    """What helps a model learn to read a table, in pretraining and in fine-tuning."""

    added: ClassVar[set[str]] = {"drill", "growth", "freeze_feed_forward", "freeze_encoder_layers"}

    drill: int = Field(0, ge=0, le=1000, description="Cells to read back from each table too.")
    growth: float = Field(
        0, ge=0, le=1, description="Share of the steps in which tables grow from a few cells."
    )
    freeze_feed_forward: bool = Field(
        False, description="Leave the feed-forward layers as they are, which saves time."
    )
    freeze_encoder_layers: int = Field(
        0, ge=0, description="Leave this many as they are, and with them all embeddings."
    )
