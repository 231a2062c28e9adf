"""Search on CTranslate2, for `target=text`."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

from tokenizers import Tokenizer

from flap.config.settings import Search
from flap.errors import InputError
from flap.store.files import folder_digests, json_digest, user_cache, write_json
from flap.summaries.generator.folder import Codec
from flap.summaries.generator.mixing import stream_weights
from flap.summaries.generator.table import Streams
from flap.summaries.generator.vocabulary import BOS, EOS, UNK, unwritable_ids

# CTranslate2 takes a position's tokens as one string, split at this mark.
_BETWEEN_STREAMS = "\uffe8"

Engine = TypeVar("Engine")

log = logging.getLogger(__name__)


def where_it_runs(load: Callable[[], Engine], engine: str) -> Engine | None:
    """What `load` gives, or None if transformers is to decode."""
    if engine == "transformers":
        return None
    try:
        return load()
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        if engine == "ctranslate2":
            raise InputError(
                f"CTranslate2 can't run here ({error}). Set decode.engine=transformers."
            ) from None
        log.warning("CTranslate2 can't run here (%s), so transformers decodes.", error)
        return None


class FastSearch:
    def __init__(
        self, folder: Path, codec: Codec, device: str, threads: int, precision: str = "float32"
    ) -> None:
        import ctranslate2

        self._ids = codec.tokenizer.get_vocab()
        self._tokens = {index: token for token, index in self._ids.items()}
        self._unwritable = [[self._tokens[each]] for each in unwritable_ids(codec.tokenizer)]
        self._translator = ctranslate2.Translator(
            str(converted(folder, codec)), device, compute_type=precision, intra_threads=threads
        )

    def __call__(self, inputs: Sequence[Streams], settings: Search) -> list[list[int]]:
        """The new tokens for each input, without the end token."""
        spell = self._tokens.__getitem__
        results = self._translator.translate_batch(
            [
                [_BETWEEN_STREAMS.join(map(spell, ids)) for ids in zip(*streams, strict=True)]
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


def converted_bart(folder: Path, tokenizer: Tokenizer, streams: int) -> Path:
    """The model in CTranslate2's format, kept in the user's cache folder by its content."""
    import ctranslate2

    home = user_cache() / "ctranslate2"
    target = home / json_digest([ctranslate2.__version__, folder_digests(folder)])[:20]
    if not target.exists():
        home.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=home, prefix=".draft-"))
        try:
            _convert(folder, tokenizer, streams, draft)
            draft.rename(target)
        except OSError:
            if not target.exists():  # Otherwise another worker was faster.
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return target


def _convert(folder: Path, tokenizer: Tokenizer, streams: int, target: Path) -> None:
    from ctranslate2.converters.transformers import _SUPPORTED_ACTIVATIONS, BartLoader
    from ctranslate2.specs import EmbeddingsMerge, TransformerSpec

    from flap.summaries.generator.model import load_bart

    bart = load_bart(folder).requires_grad_(False)
    spec = TransformerSpec.from_config(
        (bart.config.encoder_layers, bart.config.decoder_layers),
        bart.config.encoder_attention_heads,
        pre_norm=False,
        activation=_SUPPORTED_ACTIVATIONS[bart.config.activation_function],
        layernorm_embedding=True,
        num_source_embeddings=streams,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    loader = BartLoader()
    loader.set_encoder(spec.encoder, bart.model.encoder)
    loader.set_decoder(spec.decoder, bart.model.decoder)
    loader.set_linear(
        spec.decoder.projection,
        SimpleNamespace(weight=bart.lm_head.weight, bias=bart.final_logits_bias[0]),
    )
    # It can only add the streams' embeddings, so each table holds its share of the mean.
    table, weights = bart.model.shared.weight, stream_weights(streams)
    tokens = [tokenizer.id_to_token(index) for index in range(len(table))]
    for embeddings, weight in zip(spec.encoder.embeddings, weights, strict=True):
        embeddings.weight = table * weight
        spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = BOS, EOS, UNK
    spec.config.decoder_start_token = tokens[bart.config.decoder_start_token_id]
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    if streams == 1:
        return
    # Its writer merges equal vocabularies into one file, while its loader wants one a stream.
    (target / "shared_vocabulary.json").unlink()
    for name in ("target", *(f"source_{number + 1}" for number in range(streams))):
        write_json(target / f"{name}_vocabulary.json", tokens)
