"""Settings of the language models. Defaults are NP_PROBLEM's, with our additions off."""

from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from flap.config.settings import Settings


def _check_chat_template(template: str) -> str:
    if template not in ("model", "none") and "{{" not in template:
        raise ValueError("must be `model`, `none`, or the text of a Jinja template")
    return template


ChatTemplate = Annotated[str, AfterValidator(_check_chat_template)]


class LanguageModelSettings(Settings):
    added: ClassVar = {"prompt", "chat_template"}

    name: str = Field(
        "mistralai/Mistral-7B-v0.1", min_length=1, description="A model on the hub, or a folder."
    )
    revision: str = Field("main", description="The model's branch, tag or commit.")
    quantize: bool = Field(True, description="Hold the frozen weights in 4 bits (NF4).")
    max_length: int = Field(1024, ge=16, description="Most tokens in a prompt and its completion.")
    max_article_tokens: int | None = Field(
        None, ge=1, description="Most tokens of an article to read. Default: all that fit."
    )
    marked_candidates: int = Field(
        0, ge=0, le=12, description="How many of the ranker's candidates a fill-in prompt lists."
    )
    prompt: str | None = Field(
        None, description="With `{article}`, and `{question}` for fill-in. Default: the paper's."
    )
    chat_template: ChatTemplate = Field(
        "none", description="`none`, `model` for the model's own if it has one, or Jinja."
    )


class LoraSettings(Settings):
    rank: int = Field(128, ge=1, le=1024, description="Rank of the adapter on each linear layer.")
    alpha: int = Field(256, ge=1, description="The adapter's update is scaled by alpha / rank.")
    dropout: float = Field(0.05, ge=0, lt=1, description="Dropout on the adapter's input in SFT.")


class SftSettings(Settings):
    not_in_key: ClassVar = {"micro_batch_size", "activation_checkpointing", "checkpoint_every"}
    added: ClassVar = {"precision"}

    epochs: float = Field(3, gt=0, le=1000, description="Passes over the rows.")
    batch_size: int = Field(8, ge=1, description="Rows in an optimiser step, over all workers.")
    micro_batch_size: int = Field(4, ge=1, description="Most rows that a worker holds at once.")
    optimizer: Literal["paged_adamw_32bit", "adamw_torch"] = Field(
        "paged_adamw_32bit", description="The optimiser, as transformers names it."
    )
    learning_rate: float = Field(2e-5, gt=0, le=1, description="The peak learning rate.")
    schedule: Literal["cosine", "linear", "constant_with_warmup"] = Field(
        "cosine", description="How the learning rate falls after the warm-up."
    )
    warmup_steps: int = Field(5, ge=0, description="Steps over which the learning rate rises.")
    weight_decay: float = Field(0.01, ge=0, le=1, description="AdamW's weight decay.")
    max_grad_norm: float = Field(1.0, gt=0, description="Gradients are clipped to this norm.")
    precision: Literal["auto", "fastest"] = Field(
        "auto", description="`auto` is bf16 on a GPU that has it. `fastest` is on a CPU too."
    )
    activation_checkpointing: bool | None = Field(
        None, description="Recompute activations to save memory. Default: on a GPU only."
    )
    checkpoint_every: int = Field(200, ge=1, description="Most steps between checkpoints.")


class DpoSettings(SftSettings):
    epochs: float = Field(1, gt=0, le=1000, description="Passes over the pairs.")
    micro_batch_size: int = Field(2, ge=1, description="Most pairs that a worker holds at once.")
    learning_rate: float = Field(5e-6, gt=0, le=1, description="The peak learning rate.")
    beta: float = Field(0.1, gt=0, le=10, description="How closely to stay by the SFT model.")


class GenerationSettings(Settings):
    added: ClassVar = {
        *("length_penalty", "engine", "precision", "proofread", "correct_above", "veto_below")
    }

    max_new_tokens: int | None = Field(
        None, ge=1, description="Most tokens to write. Default: 48 for a headline, 320 for fill-in."
    )
    candidates: int = Field(
        1, ge=1, le=32, description="Beams, of which one with a derivable number is preferred."
    )
    calculator: bool = Field(
        False, description="Answer with the result of the model's calculation, where it has one."
    )
    fallback: bool = Field(
        False, description="Take the ranker's answer where the model's doesn't parse."
    )
    length_penalty: float = Field(1, description="A beam's score is over its length to this power.")
    engine: Literal["transformers", "ctranslate2"] = Field(
        "transformers", description="CTranslate2 is faster. It takes BART, T5, Llama and Mistral."
    )
    precision: Literal["float32", "int8"] = Field(
        "float32", description="`int8` is faster, and changes the text. It needs CTranslate2."
    )
    proofread: bool = Field(
        False, description="Have the filler correct or veto each number of a headline."
    )
    correct_above: float = Field(
        0.6, gt=0, le=1, description="The filler's confidence from which its number is put in."
    )
    veto_below: float = Field(
        0.1, ge=0, lt=1, description="The chance of a number under which the next beam is tried."
    )

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        if self.precision == "int8" and self.engine != "ctranslate2":
            raise ValueError("precision int8 needs generation.engine=ctranslate2")
        return self

    @property
    def search(self) -> "GenerationSettings":
        """Without what acts on finished text, so that changing that decodes nothing."""
        own = {"candidates", "max_new_tokens", "length_penalty", "engine", "precision"}
        return GenerationSettings(**self.model_dump(include=own))


RELEASED_TEACHER: dict[str, Any] = {"model": "gpt-4", "max_tokens": 200, "temperature": 0}
"""The first release's defaults, which its stage keys and its stored replies are named by."""


class TeacherSettings(Settings):
    not_in_key: ClassVar = {"api_key_variable", "concurrency", "retries", "timeout"}
    group: ClassVar[str] = "teacher"
    """Its key in a job, and its name in messages."""

    url: str | None = Field(
        None, description="An OpenAI-compatible endpoint. Default: word the gold calculation."
    )
    model: str | None = Field(
        None, min_length=1, description="The teacher's name at the endpoint. `url` needs it."
    )
    api_key_variable: str = Field(
        "OPENAI_API_KEY",
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="The name of the environment variable that holds the key.",
    )
    max_tokens: int | None = Field(
        None, ge=1, description="Most tokens in a reply. Leave it unset for a reasoning model."
    )
    temperature: float | None = Field(
        None, ge=0, le=2, description="Default: the endpoint's, which a reasoning model insists on."
    )
    concurrency: int = Field(8, ge=1, le=256, description="Requests in flight at once.")
    retries: int = Field(6, ge=0, le=20, description="Further tries of a request, with back-off.")
    timeout: float = Field(120, gt=0, description="Seconds to wait for one reply.")

    # A refused value may be a key, so errors don't repeat it.
    model_config = ConfigDict(hide_input_in_errors=True)

    @field_validator("url")
    @classmethod
    def _plain_http_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must be an http or https URL, such as http://localhost:8000/v1")
        if "@" in parts.netloc or parts.query:
            raise ValueError("is stored with the run, so it may hold no credentials or query")
        return url

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if self.url and not self.model:
            raise ValueError(
                f"url needs {self.group}.model, the model's name at that endpoint. There is no"
                " default, as services retire their models."
                + " It used to be gpt-4."
                * (self.group == "teacher")
            )
        return self

    def for_key(self, exclude: Collection[str] = ()) -> dict[str, Any]:
        """Without a teacher these settings do nothing, so the key stays the first release's."""
        if self.url:
            return super().for_key(exclude)
        unset = {name: old for name, old in RELEASED_TEACHER.items() if getattr(self, name) is None}
        return Settings.for_key(self.model_copy(update=unset), exclude)


class EndpointSettings(TeacherSettings):
    """A model at an endpoint, as a system that is scored."""

    group: ClassVar[str] = "endpoint"

    url: str | None = Field(
        None, description="An OpenAI-compatible endpoint, such as http://localhost:8000/v1."
    )
    model: str | None = Field(
        None, min_length=1, description="The model's name at the endpoint. `url` needs it."
    )
    examples: int = Field(
        0, ge=0, le=100, description="How many of the first examples of `train` a request shows."
    )


Subtask = Literal["fill", "headline"]
