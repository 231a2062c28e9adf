"""Settings of a writer: its prompt, its training, its preference training and its search."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from flap.config.settings import Optimization, Search, Settings
from flap.models.settings import ChatTemplate, EndpointSettings, LoraSettings

TABLE = "{table}"


class Prompting(Settings):
    """How a decoder-only model or an endpoint is asked."""

    text: str = Field(
        "Write a short text about this table, in plain prose. State the values that are marked"
        " {marks}, and no number that the table doesn't give.\n\n{table}\n\nText:",
        description="The prompt. `{table}` is the marked table, and `{marks}` shows a mark.",
    )
    question: str = Field("{table}\n\nAnswer:", description="The same, for pretraining.")
    marks: tuple[str, str] = Field(("[[", "]]"), description="What surrounds a selected cell.")
    system: str | None = Field(None, min_length=1, description="A system message.")
    chat_template: ChatTemplate = Field(
        "model", description="`model` for the model's own if it has one, `none`, or Jinja."
    )

    @field_validator("text", "question")
    @classmethod
    def _check_placeholder(cls, template: str) -> str:
        if template.count(TABLE) != 1:
            raise ValueError(f"must have {TABLE} once, where the table goes")
        return template

    @field_validator("marks")
    @classmethod
    def _check_marks(cls, marks: tuple[str, str]) -> tuple[str, str]:
        if not "".join(marks).strip() or any(TABLE in mark for mark in marks):
            raise ValueError('must be something to see, such as ["<<", ">>"]')
        return marks


class WriterLora(LoraSettings):
    rank: int = Field(16, ge=1, le=1024, description="Rank of the adapter on each linear layer.")
    alpha: int = Field(32, ge=1, description="The adapter's update is scaled by alpha / rank.")


class Adapting(Settings):
    """A job's settings that only a decoder-only model has a use for."""

    quantize: bool = True
    lora: WriterLora = WriterLora()
    prompt: Prompting = Prompting()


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


def check_endpoint(key: str, is_chosen: bool, endpoint: EndpointSettings, dpo: Preference) -> None:
    """For a job's validator. `key=endpoint` is how the job chooses it."""
    if is_chosen and not endpoint.url:
        raise ValueError(f"{key}=endpoint needs endpoint.url and endpoint.model")
    if is_chosen and dpo.examples:
        raise ValueError("dpo.examples: an endpoint can't be trained, so set it to 0")
    if endpoint.url and not is_chosen:
        raise ValueError(f"endpoint.url needs {key}=endpoint")
