"""Settings that every kind of job shares."""

from collections.abc import Collection
from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    not_in_key: ClassVar[set[str]] = set()
    """Fields that don't change a stage's result."""
    added: ClassVar[set[str]] = set()
    """Fields that the first release lacked. At their default, they change no stored key."""

    def for_key(self, exclude: Collection[str] = ()) -> dict[str, Any]:
        described = self.model_dump(mode="json", exclude=set(exclude))
        for name in list(described):
            value = getattr(self, name)
            if name in self.added and value == type(self).model_fields[name].default:
                del described[name]
            elif isinstance(value, Settings):
                described[name] = value.for_key()
        return described

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans_as_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        # YAML reads `yes` and `on` as true, which would pass for the number 1.
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError(f"can't be {str(value).lower()}")
        return value


class Resources(Settings):
    """Where the work runs. It doesn't change the experiment, so it is in no stage's key."""

    added: ClassVar[set[str]] = {"stop_seconds", "wait_minutes"}

    gpus: int = Field(0, ge=0, description="GPUs for training and decoding, one worker each.")
    workers: int | None = Field(
        None, ge=1, description="CPU workers. Default: two, or one on a single core."
    )
    threads: int | None = Field(
        None, ge=1, description="CPU threads a worker. Default: an equal share of the cores."
    )
    zero_stage: Literal[0, 1, 2, 3] = Field(2, description="DeepSpeed's ZeRO stage.")
    micro_batch_tokens: int = Field(
        4096, ge=1, description="About the most tokens in one forward pass of one worker."
    )
    decode_batch: int = Field(
        8, ge=1, description="Examples that a CPU worker decodes together. A GPU takes what fits."
    )
    checkpoint_seconds: float = Field(
        600, ge=0, description="Time between mid-stage checkpoints. 0 saves at every step."
    )
    restarts: int = Field(2, ge=0, description="How often a stage goes on after a worker dies.")
    stop_seconds: float = Field(
        20, ge=0, le=86_400, description="Time that a stopped stage gets to save a checkpoint."
    )
    wait_minutes: float = Field(
        20, ge=0, description="Time to wait for an autoscaler to add nodes. 0 asks for none."
    )


class Optimization(Settings):
    """One training loop. The batch is global: more workers run the same experiment."""

    epochs: int = Field(100, ge=0, le=100_000, description="Passes over the examples.")
    max_steps: int | None = Field(None, ge=1, description="Stop after this many updates.")
    batch_tokens: int = Field(8192, ge=1, description="Tokens an update, over all workers.")
    learning_rate: float = Field(5e-5, gt=0, description="Adam's peak learning rate.")
    warmup_steps: int = Field(0, ge=0, description="Updates over which the rate rises from zero.")
    schedule: Literal["constant", "linear", "cosine"] = Field(
        "constant", description="How the rate falls after the warm-up."
    )
    weight_decay: float = Field(0.1, ge=0, description="Decoupled weight decay.")
    clip_norm: float = Field(0.1, ge=0, description="Largest gradient norm. 0 is no limit.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout of hidden states.")
    attention_dropout: float = Field(0.1, ge=0, lt=1, description="Dropout of attention weights.")
    label_smoothing: float = Field(0.0, ge=0, lt=1, description="Label smoothing of the loss.")
    precision: Literal["auto", "fastest", "fp32", "bf16", "fp16"] = Field(
        "auto",
        description="`auto` is fp32 on CPU, bf16 on a GPU that has it, else fp16 (V100)."
        " `fastest` takes bf16 on a CPU that has it too.",
    )
    validate_every: int = Field(
        1, ge=1, description="Epochs between validations. The last step is always validated."
    )


class Search(Settings):
    """How a decoder looks for its text. Lengths count new word pieces."""

    beams: int = Field(1, ge=1, le=64, description="Beam width. 1 is greedy.")
    min_length: int = Field(330, ge=0, description="The end token is banned before this length.")
    max_length: int = Field(600, ge=1, le=1023, description="Decoding stops at this length.")
    block_ngrams: int = Field(6, ge=0, description="No n-gram this long occurs twice. 0 is off.")
    length_penalty: float = Field(
        1.0, description="A beam's score is over its length to this power."
    )

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError(f"min_length {self.min_length} is above max_length {self.max_length}")
        return self


class Job(Settings):
    seed: int = Field(1, ge=0, lt=2**31, description="Seeds every random choice.")
    resources: Resources = Resources()
