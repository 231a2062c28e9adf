"""Settings of a writer: its training, its preference training and its search."""

from typing import Literal, Self

from pydantic import Field, model_validator

from flap.config.settings import Optimization, Search


class WriterTraining(Optimization):
    epochs: int = Field(10, ge=1, le=100_000, description="Passes over the examples.")
    batch_tokens: int = Field(4096, ge=1, description="Tokens an update, over all workers.")
    max_source: int = Field(
        512, ge=16, description="Most tokens to read. The cells with the lowest scores are cut."
    )
    max_text: int = Field(256, ge=2, le=1023, description="Most tokens of a text to learn.")
    freeze_embeddings: bool = Field(
        False, description="Leave the word embeddings as they are, which saves time."
    )
    validation_examples: int | None = Field(
        500, ge=1, description="Examples decoded at each validation. null: all of `valid`."
    )


class Preference(WriterTraining):
    """DPO from the checker. The rejected texts are the model's own, with false numbers."""

    examples: int = Field(
        0, ge=0, description="Training examples on which to look for false numbers. 0 skips DPO."
    )
    candidates: int = Field(4, ge=1, le=64, description="Texts to write for each of them.")
    beta: float = Field(0.1, gt=0, le=10, description="How closely to stay by the tuned model.")
    epochs: int = Field(1, ge=1, le=100_000, description="Passes over the pairs.")
    batch_tokens: int = Field(1024, ge=1, description="Tokens an update, over all workers.")
    learning_rate: float = Field(5e-6, gt=0, description="Adam's peak learning rate.")
    dropout: float = Field(0, ge=0, lt=1, description="Dropout of hidden states.")
    attention_dropout: float = Field(0, ge=0, lt=1, description="Dropout of attention weights.")


class WriterSearch(Search):
    beams: int = Field(4, ge=1, le=64, description="Beam width. 1 is greedy.")
    min_length: int = Field(0, ge=0, description="The end token is banned before this length.")
    max_length: int = Field(160, ge=1, le=1023, description="Decoding stops at this length.")
    block_ngrams: int = Field(0, ge=0, description="No n-gram this long occurs twice. 0 is off.")
    engine: Literal["auto", "ctranslate2", "transformers"] = Field(
        "auto", description="`auto` is CTranslate2 for BART and T5, where it runs."
    )
    precision: Literal["float32", "int8"] = Field(
        "float32", description="`int8` is faster, and changes the text. It needs CTranslate2."
    )

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        if self.precision == "int8" and self.engine != "ctranslate2":
            raise ValueError("precision int8 needs decode.engine=ctranslate2")
        return self
