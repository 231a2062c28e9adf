"""What untrained bart-base reads from a table: `python benchmarks/readback.py [GAMES]`.

BART was trained to write its input back. Here it is given (K+V+F)/3 of whole validation tables, and
its decoder the values so far. It prints one JSON line, with the percent of numbers that it then
gets right: as `rotowire` starts it, with another game's table in the encoder, and with the added
tokens started as plain words.
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
from inputs import labelled

from flap.models.seq2seq.mixing import Streams
from flap.models.seq2seq.model import TableToText, input_tensors, load_bart
from flap.models.seq2seq.tokenizer import BOS, PAD, pieces, read_tokenizer
from flap.store.pretrained import Pretrained
from flap.summaries.generator.base import save_pretrained_base
from flap.summaries.generator.folder import Codec, load_codec


def read_back(
    model: TableToText, codec: Codec, shown: Sequence[Streams], asked: Sequence[Streams]
) -> float:
    right = []
    for table, (_, values, _) in zip(shown, asked, strict=True):
        labels = torch.tensor([[codec.encoder.token(BOS), *values]])
        logits = model.logits(**input_tensors([table], codec.encoder.token(PAD)), labels=labels)
        for written, value in zip(logits[0, 1:].argmax(dim=1).tolist(), values, strict=True):
            if codec.tokenizer.decode([value]).strip().isdigit():
                right.append(written == value)
    return round(100 * fmean(right), 1)


def start_as_words(model: TableToText, codec: Codec, source: Path) -> None:
    """Each added token is the mean of the pieces that spell it, and positions are BART's own."""
    old, table = read_tokenizer(source), model.bart.get_input_embeddings().weight
    for index in range(old.get_vocab_size(), len(table)):
        table[index] = table[pieces(old, codec.tokenizer.id_to_token(index)[1:-1])].mean(dim=0)
    model.bart.get_encoder().embed_positions = load_bart(source).get_encoder().embed_positions


@torch.no_grad()
def main(count: str = "10") -> None:
    source = Pretrained("facebook/bart-base").fetch()
    with tempfile.TemporaryDirectory() as folder:
        save_pretrained_base(source, "text", Path(folder))
        codec, model = load_codec(Path(folder)), TableToText(load_bart(Path(folder)))
        encoder, games = codec.encoder, labelled("valid", int(count))
        tables = [encoder.streams(encoder.table(game), labels) for game, labels in games]
        figures = {
            "read_back": read_back(model, codec, tables, tables),
            "from_another_table": read_back(model, codec, [*tables[1:], tables[0]], tables),
        }
        start_as_words(model, codec, source)
        print(json.dumps(figures | {"started_as_words": read_back(model, codec, tables, tables)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
