"""Prompts and completions as token ids. Only the article is ever cut, and from its end."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from flap.errors import InputError
from flap.models.chat import Chat, answer_ids, asking_ids, chat_of
from flap.models.prompts import Example, Pair, Prompt
from flap.models.settings import LanguageModelSettings

NO_LABEL = -100


@dataclass(frozen=True)
class Tokenized:
    """One row per input, in order, and the number of articles that were cut to fit."""

    rows: list[dict[str, list[int]]]
    cut_articles: int


def tokenize_examples(
    tokenizer: Any, examples: Sequence[Example], settings: LanguageModelSettings
) -> Tokenized:
    """Rows of `input_ids` and `labels`, with labels on the completion and EOS only."""
    rows, cuts, chat = [], 0, chat_for(tokenizer, settings)
    for number, example in enumerate(examples, 1):
        completion = completion_ids(tokenizer, example.prompt, example.completion, chat)
        with naming_row(number):
            prompt, cut = prompt_ids(tokenizer, example.prompt, settings, len(completion))
        labels = [NO_LABEL] * len(prompt) + completion
        rows.append({"input_ids": prompt + completion, "labels": labels})
        cuts += cut
    return Tokenized(rows, cuts)


def tokenize_pairs(
    tokenizer: Any, pairs: Sequence[Pair], settings: LanguageModelSettings
) -> Tokenized:
    """Rows of `prompt_ids`, `chosen_ids` and `rejected_ids`."""
    rows, cuts, chat = [], 0, chat_for(tokenizer, settings)
    for number, pair in enumerate(pairs, 1):
        chosen = completion_ids(tokenizer, pair.prompt, pair.chosen, chat)
        rejected = completion_ids(tokenizer, pair.prompt, pair.rejected, chat)
        if not pair.rejected_ended and len(rejected) > 1:
            rejected.pop()  # the model never wrote this EOS, so it mustn't learn to avoid it
        with naming_row(number):
            longest = max(len(chosen), len(rejected))
            prompt, cut = prompt_ids(tokenizer, pair.prompt, settings, longest)
        rows.append({"prompt_ids": prompt, "chosen_ids": chosen, "rejected_ids": rejected})
        cuts += cut
    return Tokenized(rows, cuts)


def prompt_ids(
    tokenizer: Any, prompt: Prompt, settings: LanguageModelSettings, reserved: int
) -> tuple[list[int], bool]:
    """Ids that leave `reserved` positions for a completion, and whether the article was cut."""
    if chat := chat_for(tokenizer, settings):
        room = settings.max_length - reserved
        return fit_prompt(tokenizer, prompt, room, settings.max_article_tokens, chat)
    wants_bos = tokenizer("a").input_ids[0] == tokenizer.bos_token_id
    start = [tokenizer.bos_token_id] if wants_bos else []
    room = settings.max_length - reserved - len(start)
    ids, cut = fit_prompt(tokenizer, prompt, room, settings.max_article_tokens)
    return start + ids, cut


def fit_prompt(
    tokenizer: Any,
    prompt: Prompt,
    room: int,
    max_article_tokens: int | None = None,
    chat: Chat | None = None,
) -> tuple[list[int], bool]:
    """At most `room` ids, with no special token but a chat's, and whether the article was cut."""
    ends = [end for _, end in _encode(tokenizer, prompt.article, offsets=True).offset_mapping]
    keep = min(len(ends), max_article_tokens or len(ends))
    while True:
        whole = keep == len(ends)
        article = prompt.article if whole else _whole_words(prompt.article, ends[keep - 1])
        # A space belongs to the token after it, and so to the completion.
        text = (prompt.before + article + prompt.after).rstrip(" ")
        ids = asking_ids(tokenizer, chat, text) if chat else text_ids(tokenizer, text)
        if len(ids) <= room:
            return ids, not whole
        if keep <= 1:
            raise InputError(
                "the instruction and the completion leave no room for the article. "
                f"Raise max_length by more than {len(ids) - room}."
            )
        keep = max(1, keep - (len(ids) - room))


def completion_ids(
    tokenizer: Any, prompt: Prompt, completion: str, chat: Chat | None = None
) -> list[int]:
    """The completion as it is tokenised after the prompt and one space, then EOS."""
    if chat:
        return answer_ids(tokenizer, chat, completion.strip())
    cue = prompt.after.rstrip(" ")
    head, spaced = text_ids(tokenizer, cue), f" {completion.strip()}".rstrip()
    joined = text_ids(tokenizer, cue + spaced)
    ids = joined[len(head) :] if joined[: len(head)] == head else text_ids(tokenizer, spaced)
    return [*ids, tokenizer.eos_token_id]


def chat_for(tokenizer: Any, settings: LanguageModelSettings) -> Chat | None:
    return None if settings.chat_template == "none" else chat_of(tokenizer, settings.chat_template)


def describe_cuts(cuts: int, rows: int) -> str:
    return f"Articles cut at the end to fit the model: {cuts:,} of {rows:,}."


def text_ids(tokenizer: Any, text: str) -> list[int]:
    return _encode(tokenizer, text).input_ids


@contextmanager
def naming_row(number: int, separator: str = ": ") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"row {number}{separator}{error}") from None


def _encode(tokenizer: Any, text: str, offsets: bool = False) -> Any:
    # `split_special_tokens` keeps a literal "</s>" in an article from becoming EOS.
    return tokenizer(
        text,
        add_special_tokens=False,
        split_special_tokens=True,
        return_offsets_mapping=offsets,
        verbose=False,
    )


def _whole_words(text: str, end: int) -> str:
    """Cut at a space where there is one, so that 1,300 never becomes 1,3."""
    words = re.match(r".*\S(?=\s)", text[: end + 1], re.DOTALL)
    return words[0] if words else text[:end]
