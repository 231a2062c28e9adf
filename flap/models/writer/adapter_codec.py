"""A decoder-only writer's description, and its prompts and texts as token ids."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from flap.config.settings import Settings
from flap.errors import InputError
from flap.models.chat import Chat, answer_ids, asking_ids, chat_of
from flap.models.pretrained import load_tokenizer, loading
from flap.models.settings import LanguageModelSettings
from flap.models.writer.kinds import DECODER_ONLY, describe, read_description
from flap.models.writer.marking import prompt_text
from flap.models.writer.settings import Adapting, Prompting, WriterLora
from flap.models.writer.sources import Piece, Source
from flap.store.files import read_json
from flap.store.pretrained import Pretrained

_WITHOUT_POSITIONS = 2**16


class Adapted(Settings):
    """All but the adapter's weights. The model's own stay where they came from."""

    model: LanguageModelSettings
    """Its `max_length` is the model's positions."""
    lora: WriterLora
    prompt: Prompting
    chat: Chat
    max_source: int


@dataclass(frozen=True)
class AdapterCodec:
    tokenizer: Any
    adapted: Adapted

    def limited(self, max_source: int) -> "AdapterCodec":
        limit = {"max_source": min(max_source, self.adapted.max_source)}
        return replace(self, adapted=self.adapted.model_copy(update=limit))

    def prompt(self, source: Source, reserved: int, is_question: bool) -> tuple[list[int], bool]:
        """Ids that leave `reserved` positions for the text, and whether the source was cut."""
        adapted = self.adapted
        room = min(adapted.max_source, adapted.model.max_length - reserved)

        def ids(kept: Source) -> list[int]:
            text = prompt_text(kept, adapted.prompt, is_question)
            return asking_ids(self.tokenizer, adapted.chat, text)

        if len(whole := ids(source)) <= room:
            return whole, False
        if (bare := len(ids(()))) >= room:
            raise InputError(
                f"the prompt takes {bare:,} tokens without its table, and has room for"
                f" {max(room, 0):,}: max_source is {adapted.max_source:,}, and the text needs"
                f" {reserved:,} of the model's {adapted.model.max_length:,} positions."
            )
        return ids(_most_that_fits(source, lambda kept: len(ids(kept)) <= room)), True

    def target(self, text: str, max_text: int) -> list[int]:
        """A text that is too long has no end token, lest the model learn to stop there."""
        most = min(max_text, self.adapted.model.max_length // 2)
        return answer_ids(self.tokenizer, self.adapted.chat, text)[:most]

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        describe(folder, DECODER_ONLY, self.adapted)


def save_adapter_base(model: Pretrained, adapting: Adapting, folder: Path) -> None:
    """A writer whose adapter is yet to be made."""
    config = read_json(model.fetch() / "config.json")
    positions = config.get("max_position_embeddings") or config.get("n_positions")
    tokenizer, prompt = load_tokenizer(model.name, model.revision), adapting.prompt
    if tokenizer.eos_token is None:
        raise InputError(f"model.pretrained: the tokenizer of {model.name} has no end token")
    chat = chat_of(tokenizer, prompt.chat_template, prompt.system)
    tokenizer.eos_token = chat.end
    settings = LanguageModelSettings(
        name=model.name,
        revision=model.revision,
        quantize=adapting.quantize,
        max_length=positions or _WITHOUT_POSITIONS,
    )
    adapted = Adapted(
        model=settings, lora=adapting.lora, prompt=prompt, chat=chat, max_source=settings.max_length
    )
    AdapterCodec(tokenizer, adapted).save(folder)


def load_adapter_codec(folder: Path) -> AdapterCodec:
    from transformers import AutoTokenizer

    adapted = read_description(folder, Adapted)
    with loading(str(folder)):
        return AdapterCodec(AutoTokenizer.from_pretrained(folder, trust_remote_code=False), adapted)


def _most_that_fits(source: Source, fits: Callable[[Source], bool]) -> Source:
    """The least worthy pieces go first, and then the last words of those without a worth."""

    def above(least: float) -> Source:
        return [piece for piece in source if piece.worth is None or piece.worth > least]

    worths = sorted({piece.worth for piece in source if piece.worth is not None})
    enough = bisect_left(worths, True, key=lambda least: fits(above(least)))
    if enough < len(worths):
        return above(worths[enough])
    words = [Piece(w, p.key, p.selected) for p in source if p.worth is None for w in p.text.split()]
    too_many = bisect_left(range(len(words) + 1), True, key=lambda n: not fits(words[:n]))
    return words[: too_many - 1]
