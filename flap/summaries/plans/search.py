"""The writer's candidates for each prompt, on CTranslate2 or on transformers."""

from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from tokenizers import Tokenizer

from flap.config.settings import Search
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.seq2seq.fast_engine import converted_bart, where_it_runs
from flap.models.seq2seq.tokenizer import EOS, PAD, token_id
from flap.store.files import read_json
from flap.summaries.generator.vocabulary import unwritable_ids
from flap.summaries.job import DecodeSettings
from flap.summaries.plans.folder import decode, encode, load_tokenizer

if TYPE_CHECKING:
    from flap.models.seq2seq.model import TableToText

BEAMS_AT_ONCE = 256


class Candidate(NamedTuple):
    words: list[str]
    likelihood: float
    """The logarithm of the model's probability."""


Searcher = Callable[[Sequence[str], int, Sequence[str]], list[list[Candidate]]]
"""From prompts, beams and banned phrases to each prompt's candidates, the likeliest first."""


def load_searcher(folder: Path, settings: DecodeSettings, device: str, threads: int) -> Searcher:
    tokenizer = load_tokenizer(folder)
    if fast := where_it_runs(
        lambda: _ctranslate2_search(folder, tokenizer, settings, device, threads), settings.engine
    ):
        return fast
    from flap.models.seq2seq.model import load_for_decoding

    model = load_for_decoding(folder, device, threads)
    return transformers_search(model, tokenizer, settings)


def _ctranslate2_search(
    folder: Path, tokenizer: Tokenizer, settings: DecodeSettings, device: str, threads: int
) -> Searcher:
    import ctranslate2

    converted = converted_bart(folder, tokenizer, streams=1)
    translator = ctranslate2.Translator(
        str(converted), device, compute_type=settings.precision, intra_threads=threads
    )

    def search_batch(
        prompts: Sequence[str], beams: int, banned: Sequence[str]
    ) -> list[list[Candidate]]:
        results = translator.translate_batch(
            [list(map(tokenizer.id_to_token, encode(tokenizer, each))) for each in prompts],
            max_batch_size=max(1, BEAMS_AT_ONCE // beams) if device == "cpu" else 0,
            beam_size=beams,
            num_hypotheses=beams,
            length_penalty=0,
            return_scores=True,
            max_decoding_length=settings.max_length,
            no_repeat_ngram_size=settings.block_ngrams,
            suppress_sequences=[
                list(map(tokenizer.id_to_token, ids)) for ids in _bans(tokenizer, banned)
            ],
            max_input_length=0,
        )
        return [
            [
                Candidate(decode(tokenizer, [token_id(tokenizer, each) for each in pieces]), score)
                for pieces, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]

    config = SimpleNamespace(**read_json(folder / "config.json"))

    def search(prompts: Sequence[str], beams: int, banned: Sequence[str]) -> list[list[Candidate]]:
        row_bytes = _row_bytes(config, tokenizer, prompts, settings, beams)
        return decode_in_batches(
            lambda batch: search_batch(batch, beams, banned), prompts, device, row_bytes
        )

    search([""], 1, ())  # CUDA's libraries load at the first use.
    return search


def transformers_search(model: "TableToText", tokenizer: Tokenizer, settings: Search) -> Searcher:
    import torch

    from flap.models.seq2seq.model import input_tensors

    pad, end = token_id(tokenizer, PAD), token_id(tokenizer, EOS)

    @torch.no_grad()
    def search_batch(
        prompts: Sequence[str], beams: int, banned: Sequence[str]
    ) -> list[list[Candidate]]:
        tensors = input_tensors([[encode(tokenizer, each)] for each in prompts], pad)
        streams, mask = (tensors[name].to(model.bart.device) for name in ("streams", "mask"))
        wide = {"num_beams": beams, "num_return_sequences": beams, "length_penalty": 0.0}
        output = model.bart.generate(
            encoder_outputs=model.encode(streams, mask),
            attention_mask=mask,
            do_sample=False,
            max_new_tokens=settings.max_length,
            no_repeat_ngram_size=settings.block_ngrams,
            bad_words_ids=_bans(tokenizer, banned),
            return_dict_in_generate=True,
            **({**wide, "output_scores": True} if beams > 1 else {}),
        )
        rows = output.sequences[:, 1:].tolist()
        scores = output.sequences_scores.tolist() if beams > 1 else [0.0] * len(rows)
        found = [
            Candidate(decode(tokenizer, row[: row.index(end)] if end in row else row), score)
            for row, score in zip(rows, scores, strict=True)
        ]
        return [found[start : start + beams] for start in range(0, len(found), beams)]

    def search(prompts: Sequence[str], beams: int, banned: Sequence[str]) -> list[list[Candidate]]:
        config = model.bart.config
        kept_scores = 4 * beams * settings.max_length * config.vocab_size  # For `output_scores`.
        return decode_in_batches(
            lambda batch: search_batch(batch, beams, banned),
            prompts,
            model.bart.device,
            _row_bytes(config, tokenizer, prompts, settings, beams) + kept_scores,
            cpu_batch=max(1, BEAMS_AT_ONCE // beams),
        )

    return search


def _row_bytes(
    config: Any, tokenizer: Tokenizer, prompts: Sequence[str], settings: Search, beams: int
) -> int:
    longest = len(encode(tokenizer, max(prompts, key=len, default="")))
    return decoding_bytes(config, longest, settings.max_length, beams)


def _bans(tokenizer: Tokenizer, phrases: Sequence[str]) -> list[list[int]]:
    never = [[each] for each in unwritable_ids(tokenizer)]
    return never + [encode(tokenizer, phrase)[:-1] for phrase in phrases]
