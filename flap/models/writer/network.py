"""Any encoder-decoder, with a key's and a flag's embeddings added to each word that it reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, GenerationConfig

from flap.config.settings import Optimization
from flap.errors import InputError
from flap.models.pretrained import load_weights, loading, without_warnings
from flap.models.seq2seq.model import IGNORED_LABEL, label_tensor
from flap.models.seq2seq.unpadded import COMMON, PADDING, Layout, unpadded_logits
from flap.models.writer.codec import Encoded, Frame
from flap.models.writer.sources import KEYS
from flap.store.files import read_json

MARKS = "marks.safetensors"
# Adam moves a weight by about the learning rate, whatever its size. Held this many times smaller
# than a word, a mark can be learnt in a hundred steps, in BART's small units or T5's large ones.
_GAIN = 50


class Writer(nn.Module):
    def __init__(self, network: Any, frame: Frame, marks: dict[str, Tensor]) -> None:
        super().__init__()
        self.network, self.frame = network, frame
        self.gain = float(marks["gain"])
        self.keys = nn.Embedding.from_pretrained(marks["keys"] / self.gain, freeze=False)
        self.flags = nn.Embedding.from_pretrained(marks["flags"] / self.gain, freeze=False)
        self.label_smoothing = 0.0

    def forward(self, **batch: Tensor) -> Tensor:
        """The loss, summed over the labelled tokens."""
        return self.losses(**batch).sum()

    def encode(self, values: Tensor, keys: Tensor, flags: Tensor, mask: Tensor) -> Any:
        # A hook, because models differ in whether they scale the `inputs_embeds` that they get.
        encoder, marks = self.network.get_encoder(), self._marks(keys, flags)
        words = encoder.get_input_embeddings()
        with words.register_forward_hook(lambda _module, _ids, embedded: embedded + marks):
            return encoder(input_ids=values, attention_mask=mask)

    def losses(
        self, values: Tensor, keys: Tensor, flags: Tensor, mask: Tensor, labels: Tensor
    ) -> Tensor:
        """Each row's."""
        real = labels != IGNORED_LABEL
        real[:, 0] = True  # A row without labels must still give every weight a gradient.
        previous = labels.masked_fill(labels < 0, self.frame.pad).roll(1, dims=1)
        previous[:, 0] = self.frame.start
        if self._can_skip_padding(values.device):
            source, target = (Layout(torch.where(each, COMMON, PADDING)) for each in (mask, real))
            marks = self._marks(keys[mask], flags[mask])
            inputs = values[:, None], source, labels, target, previous, marks
            logits = unpadded_logits(self.network, *inputs)
        else:
            logits = self.network(
                encoder_outputs=self.encode(values, keys, flags, mask),
                attention_mask=mask,
                decoder_input_ids=previous,
                use_cache=False,
            ).logits[real]
        by_token = nn.functional.cross_entropy(
            logits.float(), labels[real], reduction="none", label_smoothing=self.label_smoothing
        )
        return by_token.new_zeros(labels.shape).masked_scatter(real, by_token).sum(dim=1)

    def stored_marks(self) -> dict[str, Tensor]:
        tables = {"keys": self.keys.weight, "flags": self.flags.weight}
        scaled = {name: each.detach().float().cpu() * self.gain for name, each in tables.items()}
        return {**scaled, "gain": torch.tensor(self.gain, device="cpu")}

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        save_file(self.stored_marks(), folder / MARKS)

    def _marks(self, keys: Tensor, flags: Tensor) -> Tensor:
        return (self.keys(keys) + self.flags(flags)) * self.gain

    def _can_skip_padding(self, device: torch.device) -> bool:
        config = self.network.config
        is_bart = config.model_type == "bart"
        return (
            device.type == "cpu"
            and is_bart
            and not (config.encoder_layerdrop or config.decoder_layerdrop)
        )


@torch.no_grad()
def first_marks(network: Any) -> dict[str, Tensor]:
    """Faint beside a word, so that a pretrained model still reads. Plain text gets no mark."""
    words = network.get_encoder().get_input_embeddings()
    sample = words(torch.arange(min(words.num_embeddings, 5000), device=words.weight.device))
    size, noise = float(sample.std()), torch.Generator().manual_seed(0)
    keys, flags = (
        torch.randn(rows, sample.shape[1], generator=noise, device="cpu") * size * share
        for rows, share in ((KEYS, 0.1), (2, 0.5))
    )
    keys[0] = flags[0] = 0
    return {"keys": keys, "flags": flags, "gain": torch.tensor(size * _GAIN, device="cpu")}


def load_network(folder: Path, training: Optimization | None = None) -> Any:
    dropouts = {}
    if training:
        rates = {"dropout": training.dropout, "dropout_rate": training.dropout}
        rates |= {"attention_dropout": training.attention_dropout, "activation_dropout": 0.0}
        dropouts = {name: rates[name] for name in rates.keys() & read_json(folder / "config.json")}
    options = {"dtype": torch.float32, "output_loading_info": True, **dropouts}
    with without_warnings():  # Of Flan-T5's own output layer, at every load.
        network, outcome = load_weights(AutoModelForSeq2SeqLM, str(folder), **options)
    if missing := sorted(outcome["missing_keys"]):
        raise InputError(f"{folder}: {len(missing)} weights are missing, such as {missing[0]}")
    # A checkpoint brings decoding defaults of its own: beams, a trigram ban, a forced first token.
    start = network.generation_config.decoder_start_token_id
    network.generation_config = GenerationConfig(decoder_start_token_id=start)
    return network.eval()


def load_writer(folder: Path, frame: Frame, training: Optimization | None = None) -> Writer:
    with loading(str(folder)):
        marks = load_file(folder / MARKS)
    return Writer(load_network(folder, training), frame, marks).eval()


def source_tensors(sources: Sequence[Encoded], pad: int) -> dict[str, Tensor]:
    return {
        "values": label_tensor([each.values for each in sources], pad),
        "keys": label_tensor([each.keys for each in sources], 0),
        "flags": label_tensor([each.flags for each in sources], 0),
        "mask": label_tensor([[1] * len(each.values) for each in sources], 0).bool(),
    }
