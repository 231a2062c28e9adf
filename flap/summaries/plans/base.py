"""The model that the writer starts from: a pretrained BART, or a new one."""

from collections.abc import Sequence
from pathlib import Path

from flap.facts.numbers import spell
from flap.models.seq2seq.model import load_bart, new_bart, seeded
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.models.seq2seq.tokenizer import new_tokenizer, read_tokenizer
from flap.models.seq2seq.trimming import keep_layers, keep_pieces
from flap.summaries.plans.facts import LABELS
from flap.summaries.plans.folder import save_tokenizer, with_stand_ins
from flap.summaries.plans.references import REFERENCES


def save_pretrained_base(source: Path, texts: Sequence[str], trim: Trim, folder: Path) -> None:
    bart, tokenizer = load_bart(source), read_tokenizer(source)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    keep_layers(bart, "encoder", trim.encoder_layers)
    keep_layers(bart, "decoder", trim.decoder_layers)
    if trim.vocabulary:
        tokenizer = keep_pieces(bart, tokenizer, _corpus(texts))
    bart.save_pretrained(folder)
    save_tokenizer(tokenizer, folder)


def save_new_base(settings: ModelSettings, texts: Sequence[str], seed: int, folder: Path) -> None:
    tokenizer = new_tokenizer(_corpus(texts), settings.vocabulary)
    with seeded(seed):
        new_bart(settings, tokenizer.get_vocab_size()).save_pretrained(folder)
    save_tokenizer(tokenizer, folder)


def _corpus(texts: Sequence[str]) -> list[str]:
    """With what any prompt can hold, whether or not training had it."""
    return list(map(with_stand_ins, [*texts, *LABELS, *REFERENCES, *map(spell, range(21))]))
