"""A model's sizes and its number of weights, without torch and without a download."""

from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, PositiveInt, ValidationError

from flap.errors import InputError
from flap.models.seq2seq.mixing import MAX_POSITIONS
from flap.models.seq2seq.settings import ModelSettings
from flap.store.files import read_json
from flap.store.pretrained import Pretrained


class Bart(BaseModel):
    """The fields are those of config.json."""

    model_type: Literal["bart"]
    vocab_size: PositiveInt
    d_model: PositiveInt
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    encoder_attention_heads: PositiveInt
    decoder_attention_heads: PositiveInt
    encoder_ffn_dim: PositiveInt
    decoder_ffn_dim: PositiveInt
    max_position_embeddings: PositiveInt

    @property
    def weights(self) -> int:
        width = self.d_model
        norm = 2 * width
        attention = 4 * width * (width + 1) + norm

        def feed_forward(inner: int) -> int:
            return 2 * width * inner + inner + width + norm

        positions = (self.max_position_embeddings + 2) * width + norm
        return (
            self.vocab_size * width
            + 2 * positions
            + self.encoder_layers * (attention + feed_forward(self.encoder_ffn_dim))
            + self.decoder_layers * (2 * attention + feed_forward(self.decoder_ffn_dim))
        )


class T5(Bart):
    """A T5 as the BART that does about as much work, but with its own number of weights."""

    own_weights: PositiveInt

    @property
    def weights(self) -> int:
        return self.own_weights


class Causal(BaseModel):
    """The fields are those of config.json. The few biases that some models have are left out."""

    model_type: Literal["llama", "mistral", "qwen2", "qwen3"]
    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt | None = None
    head_dim: PositiveInt | None = None
    tie_word_embeddings: bool = False

    @property
    def query_width(self) -> int:
        return self.num_attention_heads * self.head_dim if self.head_dim else self.hidden_size

    @property
    def key_width(self) -> int:
        heads = self.num_key_value_heads or self.num_attention_heads
        return self.query_width // self.num_attention_heads * heads

    @property
    def linears(self) -> list[tuple[int, int]]:
        """The inputs and outputs of a block's linear layers, which NF4 and LoRA apply to."""
        width, inner, query = self.hidden_size, self.intermediate_size, self.query_width
        attention = [(width, query), *[(width, self.key_width)] * 2, (query, width)]
        return [*attention, (width, inner), (width, inner), (inner, width)]

    @property
    def linear_weights(self) -> int:
        return self.num_hidden_layers * sum(inputs * outputs for inputs, outputs in self.linears)

    @property
    def weights(self) -> int:
        tables = (1 if self.tie_word_embeddings else 2) * self.vocab_size
        norms = 2 * self.num_hidden_layers + 1
        return self.linear_weights + (tables + norms) * self.hidden_size

    def adapter_weights(self, rank: int) -> int:
        return rank * self.num_hidden_layers * sum(map(sum, self.linears))


Shape = TypeVar("Shape", Bart, Causal)

SHIPPED: dict[str, dict[str, Any]] = {
    "facebook/bart-base": {
        "model_type": "bart",
        "vocab_size": 50265,
        "d_model": 768,
        "encoder_layers": 6,
        "decoder_layers": 6,
        "encoder_attention_heads": 12,
        "decoder_attention_heads": 12,
        "encoder_ffn_dim": 3072,
        "decoder_ffn_dim": 3072,
        "max_position_embeddings": 1024,
    },
    "mistralai/Mistral-7B-v0.1": {
        "model_type": "mistral",
        "vocab_size": 32000,
        "hidden_size": 4096,
        "intermediate_size": 14336,
        "num_hidden_layers": 32,
        "num_attention_heads": 32,
        "num_key_value_heads": 8,
    },
    "HuggingFaceTB/SmolLM2-135M-Instruct": {
        "model_type": "llama",
        "vocab_size": 49152,
        "hidden_size": 576,
        "intermediate_size": 1536,
        "num_hidden_layers": 30,
        "num_attention_heads": 9,
        "num_key_value_heads": 3,
        "tie_word_embeddings": True,
    },
}


def new_shape(settings: ModelSettings) -> Bart:
    return Bart(
        model_type="bart",
        vocab_size=settings.vocabulary,
        d_model=settings.width,
        encoder_layers=settings.encoder_layers,
        decoder_layers=settings.decoder_layers,
        encoder_attention_heads=settings.heads,
        decoder_attention_heads=settings.heads,
        encoder_ffn_dim=4 * settings.width,
        decoder_ffn_dim=4 * settings.width,
        max_position_embeddings=MAX_POSITIONS,
    )


def t5_shape(config: dict[str, Any]) -> T5:
    try:
        width, heads, words = config["d_model"], config["num_heads"], config["vocab_size"]
        encoder, decoder = config["num_layers"], config.get("num_decoder_layers")
        attention = 4 * width * heads * config["d_kv"] + width
        inner = config["d_ff"] * (3 if "gated" in config.get("feed_forward_proj", "") else 2)
    except (KeyError, TypeError) as error:
        raise InputError(f"a T5's config.json needs {error}") from None
    decoder = decoder or encoder
    weights = words * width * (1 if config.get("tie_word_embeddings", True) else 2)
    weights += 2 * (heads * config.get("relative_attention_num_buckets", 32) + width)
    weights += (encoder + 2 * decoder) * attention + (encoder + decoder) * (inner + 1) * width
    return T5(
        model_type="bart",
        vocab_size=words,
        d_model=width,
        encoder_layers=encoder,
        decoder_layers=decoder,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        encoder_ffn_dim=inner // 2,
        decoder_ffn_dim=inner // 2,
        max_position_embeddings=MAX_POSITIONS,
        own_weights=weights,
    )


def find_shape(model: Pretrained, kind: type[Shape]) -> Shape:
    path = local_file(model, "config.json")
    if path is None and model.name not in SHIPPED:
        raise InputError(f"{model.name} has no config.json on this machine")
    try:
        return kind.model_validate(read_json(path) if path else SHIPPED[model.name])
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(f", {name}" for name in fault["loc"])
        raise InputError(f"{model.name}'s config.json{field}: {fault['msg']}") from None


def local_file(model: Pretrained, name: str) -> Path | None:
    """In the model's folder, or in Hugging Face's cache."""
    if Path(model.name).is_dir():
        path = Path(model.name, name)
        return path if path.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(model.name, name, revision=model.revision)
    except ValueError:  # Not a name that the hub could have.
        return None
    return Path(found) if isinstance(found, str) else None
