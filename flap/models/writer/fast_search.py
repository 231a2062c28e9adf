"""A BART or T5 writer on CTranslate2, which adds its three streams as training does."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from flap.models.prompts import Completion
from flap.models.seq2seq.fast_engine import BETWEEN_STREAMS, converted_once
from flap.models.writer.codec import Codec, Encoded
from flap.models.writer.settings import WriterSearch
from flap.store.files import read_json

FAST_MODELS = ("bart", "t5")
_BEAMS_AT_ONCE_ON_A_CPU = 128


def load_fast_search(
    folder: Path, codec: Codec, settings: WriterSearch, device: str, threads: int
) -> Callable[[Sequence[Encoded]], list[list[Completion]]]:
    import ctranslate2

    converted = converted_once(folder, partial(_convert, folder, codec))
    translator = ctranslate2.Translator(
        str(converted), device, compute_type=settings.precision, intra_threads=threads
    )
    vocabulary = read_json(folder / "config.json")["vocab_size"]
    banned = [[str(each)] for each in codec.unwritable(vocabulary)]
    opening = list(map(str, codec.frame.before))
    longest = len(opening) + settings.max_length

    def search(sources: Sequence[Encoded]) -> list[list[Completion]]:
        results = translator.translate_batch(
            [
                [BETWEEN_STREAMS.join(map(str, ids)) for ids in zip(*source[:3], strict=True)]
                for source in sources
            ],
            [opening] * len(sources) if opening else None,
            max_batch_size=max(1, _BEAMS_AT_ONCE_ON_A_CPU // settings.beams) * (device == "cpu"),
            beam_size=settings.beams,
            num_hypotheses=settings.beams,
            length_penalty=settings.length_penalty,
            min_decoding_length=len(opening) + settings.min_length,
            max_decoding_length=longest,
            no_repeat_ngram_size=settings.block_ngrams,
            suppress_sequences=banned,
            max_input_length=0,
        )
        return [
            [
                Completion(codec.text(list(map(int, ids))), len(ids) < longest)
                for ids in result.hypotheses
            ]
            for result in results
        ]

    translator.translate_batch([[BETWEEN_STREAMS.join("000")]], max_decoding_length=1)
    return search  # That first use has loaded CUDA's libraries, or failed to.


def _convert(folder: Path, codec: Codec, target: Path) -> None:
    """Its tokens are the ids, in digits."""
    from ctranslate2.converters.transformers import BartLoader, T5Loader
    from ctranslate2.specs.common_spec import EmbeddingsMerge, EmbeddingsSpec

    from flap.models.writer.network import load_writer

    writer = load_writer(folder, codec.frame).requires_grad_(False)
    network, marks = writer.network, writer.stored_marks()
    is_bart = network.config.model_type == "bart"
    network.config.normalize_before = False  # Its loader asks, and newer BARTs don't say.
    spec = (BartLoader if is_bart else T5Loader)().get_model_spec(network)
    for name in "keys", "flags":
        spec.encoder.embeddings.append(EmbeddingsSpec())
        # It scales the sum, where training scales the words alone.
        spec.encoder.embeddings[-1].weight = marks[name] / (spec.encoder.scale_embeddings or 1)
    spec.encoder.embeddings_merge = spec.encoder.embeddings_merge.dtype.type(EmbeddingsMerge.ADD)
    for embeddings in spec.encoder.embeddings:
        spec.register_source_vocabulary(list(map(str, range(len(embeddings.weight)))))
    spec.register_target_vocabulary(list(map(str, range(network.config.vocab_size))))
    spec.config.bos_token = spec.config.unk_token = "0"
    spec.config.decoder_start_token = str(codec.frame.start)
    spec.config.eos_token = str(codec.frame.end)
    spec.validate()
    spec.optimize()
    spec.save(str(target))
