"""Search on CTranslate2, for `target=text`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from flap.config.settings import Search
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.seq2seq.fast_engine import BETWEEN_STREAMS, converted_bart
from flap.models.seq2seq.mixing import Streams
from flap.store.files import read_json
from flap.summaries.generator.folder import Codec
from flap.summaries.generator.vocabulary import unwritable_ids


class FastSearch:
    def __init__(
        self, folder: Path, codec: Codec, device: str, threads: int, precision: str = "float32"
    ) -> None:
        import ctranslate2

        self._device, self._config = device, SimpleNamespace(**read_json(folder / "config.json"))
        self._ids = codec.tokenizer.get_vocab()
        self._tokens = {index: token for token, index in self._ids.items()}
        self._unwritable = [[self._tokens[each]] for each in unwritable_ids(codec.tokenizer)]
        self._translator = ctranslate2.Translator(
            str(converted(folder, codec)), device, compute_type=precision, intra_threads=threads
        )

    def __call__(self, inputs: Sequence[Streams], settings: Search) -> list[list[int]]:
        """The new tokens for each input, without the end token."""
        longest = max((len(streams[0]) for streams in inputs), default=0)
        row_bytes = decoding_bytes(self._config, longest, settings.max_length, settings.beams)
        return decode_in_batches(partial(self._search, settings), inputs, self._device, row_bytes)

    def _search(self, settings: Search, inputs: Sequence[Streams]) -> list[list[int]]:
        spell = self._tokens.__getitem__
        results = self._translator.translate_batch(
            [
                [BETWEEN_STREAMS.join(map(spell, ids)) for ids in zip(*streams, strict=True)]
                for streams in inputs
            ],
            beam_size=settings.beams,
            # Given a length penalty, it stops once enough poor beams have ended, and can lose the
            # best. Given none, it waits for the best, so the penalty is applied afterwards.
            length_penalty=0,
            num_hypotheses=settings.beams,
            return_scores=settings.beams > 1,
            min_decoding_length=settings.min_length,
            max_decoding_length=settings.max_length,
            no_repeat_ngram_size=settings.block_ngrams,
            suppress_sequences=self._unwritable,
            max_input_length=0,
        )
        best = (_best(each.hypotheses, each.scores, settings.length_penalty) for each in results)
        return [[self._ids[token] for token in tokens] for tokens in best]


def _best(texts: Sequence[list[str]], scores: Sequence[float], length_penalty: float) -> list[str]:
    if len(texts) == 1:
        return texts[0]
    scored = zip(texts, scores, strict=True)
    return max(scored, key=lambda each: each[1] / (len(each[0]) + 1) ** length_penalty)[0]


def converted(folder: Path, codec: Codec) -> Path:
    return converted_bart(folder, codec.tokenizer, codec.stream_count)
