"""A chat template around a user's text, which can't become one of the template's own tokens."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from flap.errors import InputError

_ASKED, _ANSWERED = "FLAP-ASKED", "FLAP-ANSWERED"


@dataclass(frozen=True)
class Chat:
    """What surrounds one question, and its answer."""

    before: str
    after: str
    gap: str
    """The space between `after` and the answer."""
    end: str
    """The token that ends the answer."""


@lru_cache(maxsize=8)
def chat_of(tokenizer: Any, template: str, system: str | None = None) -> Chat:
    """`template` is `model` for the model's own if it has one, `none`, or Jinja."""
    if template == "none" or (template == "model" and not tokenizer.chat_template):
        first = tokenizer("a").input_ids[0] == tokenizer.bos_token_id
        start = (tokenizer.bos_token if first else "") + (f"{system}\n\n" if system else "")
        return Chat(start, "", " ", tokenizer.eos_token)
    messages = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": _ASKED})
    asked = _rendered(tokenizer, template, messages)
    if asked.count(_ASKED) != 1:
        raise InputError("chat_template: it must show each message's content, once")
    messages.append({"role": "assistant", "content": _ANSWERED})
    lead, _, tail = _rendered(tokenizer, template, messages).partition(_ANSWERED)
    gap = lead.removeprefix(asked)
    ends = _special(tokenizer, _with_special(tokenizer, tail))
    end = tokenizer.convert_ids_to_tokens(ends[0]) if ends else tokenizer.eos_token
    before, _, after = asked.partition(_ASKED)
    return Chat(before, after, gap if gap.isspace() else "", end)


def asking_ids(tokenizer: Any, chat: Chat, text: str) -> list[int]:
    """As the model has always read them, unless the text spells a special token."""
    ids = _with_special(tokenizer, chat.before + text + chat.after)
    before, after = (_with_special(tokenizer, part) for part in (chat.before, chat.after))
    if _special(tokenizer, ids) == _special(tokenizer, before + after):
        return ids
    return before + _plain(tokenizer, text) + after


def answer_ids(tokenizer: Any, chat: Chat, text: str) -> list[int]:
    """As they are after a prompt, since some tokenizers put a space first. The end comes last."""
    cue = f":{chat.after}"
    head, joined = _plain(tokenizer, cue), _plain(tokenizer, cue + chat.gap + text)
    ids = joined[len(head) :] if joined[: len(head)] == head else _plain(tokenizer, chat.gap + text)
    return [*ids, tokenizer.convert_tokens_to_ids(chat.end)]


def special_ids(tokenizer: Any) -> set[int]:
    added = tokenizer.added_tokens_decoder
    return {index for index, token in added.items() if token.special}


def _rendered(tokenizer: Any, template: str, messages: list[dict[str, str]]) -> str:
    """transformers renders it in Jinja's sandbox."""
    try:
        return tokenizer.apply_chat_template(
            messages,
            chat_template=None if template == "model" else template,
            add_generation_prompt=messages[-1]["role"] == "user",
            tokenize=False,
        )
    except Exception as error:  # A template is a program, and can fail in any way.
        raise InputError(f"chat_template: {type(error).__name__}: {error}") from None


def _with_special(tokenizer: Any, text: str) -> list[int]:
    options = {"add_special_tokens": False, "split_special_tokens": False, "verbose": False}
    return tokenizer(text, **options).input_ids


def _plain(tokenizer: Any, text: str) -> list[int]:
    """Some vocabularies have special tokens among their ordinary pieces too."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    control = _control(tokenizer)
    return [each for each in tokenizer(text, **options).input_ids if each not in control]


def _special(tokenizer: Any, ids: list[int]) -> list[int]:
    control = _control(tokenizer)
    return [each for each in ids if each in control]


@lru_cache(maxsize=8)
def _control(tokenizer: Any) -> set[int]:
    """The unknown token is only a letter that the model lacks, unless it is the end as well."""
    return special_ids(tokenizer) - {tokenizer.unk_token_id} | {tokenizer.eos_token_id}
