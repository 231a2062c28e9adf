"""Beam search on CTranslate2, beside transformers' `generate` on the same batches.

`ours` and `peer` are both in float32. `plain` is CTranslate2 called directly, in int8, on our
conversion of the model, as it has none of its own for a table's streams.
"""

import os
from functools import partial
from statistics import fmean
from typing import Any

from harness import Options, Turn, compare, ratio, take_turns, throughput
from inputs import labelled, save_base
from shapes import bart_flops

from flap.config.settings import Resources, Search
from flap.models.seq2seq.fast_engine import BETWEEN_STREAMS
from flap.models.seq2seq.mixing import Streams
from flap.models.seq2seq.tokenizer import PAD, token_id
from flap.summaries.generator.fast_search import FastSearch, converted
from flap.summaries.generator.folder import Codec, load_codec
from flap.summaries.generator.vocabulary import unwritable_ids

TOKENS = 330
SEARCH = Search(beams=5, min_length=TOKENS, max_length=TOKENS)
# In nats a token. Rounding can send a search down another path, which should be as likely.
TOLERANCES = {"ours": 0.02, "int8": 0.15, "plain": 0.15}


def measure(options: Options) -> dict[str, Any]:
    save_base(options)
    os.environ["XDG_CACHE_HOME"] = str(options.folder)  # For the converted model.
    converted(options.folder / "base", load_codec(options.folder / "base"))
    sides = {"ours": partial(ours, "float32"), "int8": partial(ours, "int8")}
    turns = take_turns({**sides, "plain": plain, "peer": peer}, options)
    outputs = {name: own[0].results["outputs"] for name, own in turns.items()}
    losses = _losses(options, outputs)
    config = _model(options).bart.config
    inputs = [streams for batch in _batches(options)[1] for streams in batch]
    flops = sum(bart_flops(config, len(streams[0]), SEARCH.beams * TOKENS) for streams in inputs)
    turns["ours"][0].results |= {"tokens": TOKENS * len(inputs), "flops": flops}
    whole = all(len(tokens) == TOKENS for each in outputs.values() for tokens in each)
    return {
        **compare(turns),
        "int8_ratio": ratio(turns["peer"], turns["int8"]),
        "int8_ratio_to_plain": ratio(turns["plain"], turns["int8"]),
        "agree": whole and all(losses[n] - losses["peer"] < most for n, most in TOLERANCES.items()),
        "nats_a_token": losses,
        "same_as_peer": {
            name: sum(a == b for a, b in zip(outputs[name], outputs["peer"], strict=True))
            for name in TOLERANCES
        },
        **throughput(turns["ours"], options),
    }


def ours(precision: str, options: Options, turn: Turn) -> None:
    codec, batches = _batches(options)
    search = FastSearch(options.folder / "base", codec, options.device, options.threads, precision)
    search(batches[0][:1], Search(min_length=0, max_length=1))
    turn.start()
    turn.results["outputs"] = [tokens for batch in batches for tokens in search(batch, SEARCH)]
    turn.stop()


def plain(options: Options, turn: Turn) -> None:
    import ctranslate2

    codec, batches = _batches(options)
    model, spell = str(converted(options.folder / "base", codec)), codec.tokenizer.id_to_token
    translator = ctranslate2.Translator(
        model, options.device, compute_type="int8", intra_threads=options.threads
    )
    sources = [
        [BETWEEN_STREAMS.join(map(spell, ids)) for ids in zip(*streams, strict=True)]
        for batch in batches
        for streams in batch
    ]
    translator.translate_batch(sources[:1], max_decoding_length=1, max_input_length=0)
    turn.start()
    results = translator.translate_batch(
        sources,
        max_batch_size=len(batches[0]),
        beam_size=SEARCH.beams,
        min_decoding_length=TOKENS,
        max_decoding_length=TOKENS,
        no_repeat_ngram_size=SEARCH.block_ngrams,
        suppress_sequences=[[spell(each)] for each in unwritable_ids(codec.tokenizer)],
        max_input_length=0,
    )
    turn.stop()
    to_id = codec.tokenizer.token_to_id
    turn.results["outputs"] = [list(map(to_id, each.hypotheses[0])) for each in results]


def peer(options: Options, turn: Turn) -> None:
    import torch

    (codec, batches), model = _batches(options), _model(options)
    if options.device == "cuda":
        model.half()

    @torch.inference_mode()
    def generate(batch: list[Streams], tokens: int) -> list[list[int]]:
        tensors = _tensors(codec, batch, options)
        return model.bart.generate(
            encoder_outputs=model.encode(**tensors),
            attention_mask=tensors["mask"],
            num_beams=SEARCH.beams,
            min_new_tokens=tokens,
            max_new_tokens=tokens,
            no_repeat_ngram_size=SEARCH.block_ngrams,
            suppress_tokens=unwritable_ids(codec.tokenizer),
            renormalize_logits=True,  # As CTranslate2 does, after it bans tokens.
        )[:, 1:].tolist()

    generate(batches[0][:1], 1)
    turn.start()
    turn.results["outputs"] = [tokens for batch in batches for tokens in generate(batch, TOKENS)]
    turn.stop()


def _losses(options: Options, outputs: dict[str, list[list[int]]]) -> dict[str, float]:
    """How unlikely the float32 model finds each side's texts."""
    import torch

    (codec, batches), model = _batches(options), _model(options)
    inputs = [_tensors(codec, [streams], options) for batch in batches for streams in batch]

    @torch.no_grad()
    def loss(tensors: dict[str, Any], tokens: list[int]) -> float:
        return (
            model(**tensors, labels=torch.tensor([tokens], device=options.device)).item() / TOKENS
        )

    return {name: round(fmean(map(loss, inputs, each)), 4) for name, each in outputs.items()}


def _batches(options: Options) -> tuple[Codec, list[list[Streams]]]:
    codec, size = load_codec(options.folder / "base"), Resources().decode_batch
    inputs = [
        codec.encoder.streams(codec.encoder.table(game), records)
        for game, records in labelled("valid", options.size)
    ]
    inputs.sort(key=lambda streams: -len(streams[0]))
    return codec, [inputs[start : start + size] for start in range(0, len(inputs), size)]


def _model(options: Options) -> Any:
    from flap.models.seq2seq.model import TableToText, load_bart

    return TableToText(load_bart(options.folder / "base")).to(options.device).eval()


def _tensors(codec: Codec, batch: list[Streams], options: Options) -> dict[str, Any]:
    from flap.models.seq2seq.model import input_tensors

    tensors = input_tensors(batch, token_id(codec.tokenizer, PAD))
    return {name: tensor.to(options.device) for name, tensor in tensors.items()}
