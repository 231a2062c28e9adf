"""Replies from a model at an OpenAI-compatible endpoint, each paid for once."""

import json
import os
import shlex
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import openai

from flap.config.jobs import overridden
from flap.errors import InputError, UnavailableError
from flap.models.refusals import RefusedRowsError
from flap.models.settings import RELEASED_TEACHER, TeacherSettings
from flap.store.files import json_digest, user_cache
from flap.store.folders import SharedFolder

FORMAT_VERSION = 1
# These statuses can be one row's fault, such as an article that is too long for the teacher.
_ROW_REFUSED = (400, 413, 422)
_FEW_UNANSWERED = 10
"""Beyond these and one row in twenty, the fault is the endpoint's."""
_FIRST_REPLIES, _HANDFUL = 20, 5
_OWN_HEADERS = "OPENAI_CUSTOM_HEADERS"
"""The client sends these to any URL, and a gateway's key is often among them."""

Messages = list[dict[str, str]]


@dataclass(frozen=True)
class Reply:
    """`complete` is false where the teacher was cut off, or refused the row."""

    text: str
    complete: bool


def ask_teacher(
    conversations: Sequence[Messages],
    settings: TeacherSettings,
    cache: Path,
    progress: Callable[[int, int], None] | None = None,
    is_usable: Callable[[int, Reply], bool] = lambda _row, _reply: True,
    by_row: bool = False,
) -> list[Reply]:
    """One reply per conversation. Each is stored in `cache` as soon as it arrives, unless empty.

    It stops if the first replies are all refused, empty or, by `is_usable`, of no use to their row.
    With `by_row`, rows without a reply raise `RefusedRowsError`, and don't come back empty.
    """
    requests = [_request(messages, settings) for messages in conversations]
    paths = [_path(cache, settings.url, request) for request in requests]
    row_of = {path: row for row, path in enumerate(paths)}
    saved = SharedFolder(cache)
    saved.fetch()
    stored = {path: _stored(cache, settings.url, requests[row]) for path, row in row_of.items()}
    replies = {path: reply for path, reply in stored.items() if reply}
    missing = [path for path in row_of if path not in replies]
    total, key = len(row_of), os.environ.get(settings.api_key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{settings.api_key_variable} holds characters that no key has")
    has_usable = any(is_usable(row_of[path], each) for path, each in replies.items())
    tally = _Tally(total, has_usable, by_row)
    stop = threading.Event()

    def fetch(path: Path) -> None:
        if stop.is_set():
            return
        try:
            reply = _reply(client.chat.completions.create(**requests[row_of[path]]), key)
            if reply.text.strip():
                saved.write_json(path.name, {"format_version": FORMAT_VERSION, **asdict(reply)})
                replies[path] = reply
            tally.add_reply(path, reply, is_usable(row_of[path], reply))
        except (openai.OpenAIError, ValueError, OSError) as error:
            if getattr(error, "status_code", None) in _ROW_REFUSED:
                tally.unanswered[path] = _describe(error, settings)
            else:
                tally.failures.append(_describe(error, settings))
        if tally.should_stop():
            stop.set()

    with _client(settings, key) as client, ThreadPoolExecutor(settings.concurrency) as pool:
        try:
            for done in as_completed([pool.submit(fetch, path) for path in missing]):
                done.result()
                if progress and not stop.is_set():
                    progress(len(replies) + len(tally.unanswered), total)
        finally:
            stop.set()
    if fault := tally.fault(list(replies.values())):
        raise (UnavailableError if tally.stopped else InputError)(
            f"the {settings.group} at {settings.url} {_without(key, fault)[:400]}."
            f"{_advice(settings, tally)}"
            f" {len(replies):,} of {total:,} rows are saved in {saved}, and a rerun asks only for"
            " the rest."
        )
    if by_row and tally.unanswered:
        whys = {
            row: tally.unanswered[path] for row, path in enumerate(paths) if path not in replies
        }
        raise RefusedRowsError(
            {row: f"the {settings.group} {_without(key, why)[:400]}" for row, why in whys.items()}
        )
    return [replies.get(path, Reply("", complete=False)) for path in paths]


def ask_with_examples(
    prompts: Sequence[str],
    examples: Sequence[tuple[str, str]],
    system: str | None,
    settings: TeacherSettings,
    cache: Path,
    progress: Callable[[int, int], None] | None,
    note: Callable[[str], None],
    by_row: bool = False,
) -> list[Reply]:
    """Each example, a prompt and its answer, is an earlier turn of every conversation."""
    start = [{"role": "system", "content": system}] if system else []
    for prompt, answer in examples:
        start += [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
    conversations = [[*start, {"role": "user", "content": prompt}] for prompt in prompts]
    replies = ask_teacher(conversations, settings, cache, progress, by_row=by_row)
    if empty := sum(not reply.text for reply in replies):
        note(f"Rows that the endpoint refused or left empty: {empty:,} of {len(replies):,}.")
    if cut := sum(bool(reply.text) and not reply.complete for reply in replies):
        note(f"Replies that the endpoint cut off: {cut:,} of {len(replies):,}.")
    return replies


class OutsideARun:
    """A finished run's endpoint. The run may be another's, and it names a URL and a variable.

    So a key goes only to a URL that is among the user's own overrides.
    """

    def __init__(
        self, settings: TeacherSettings, overrides: Sequence[str], note: Callable[[str], None]
    ) -> None:
        if not settings.url:
            raise InputError(f"{settings.group}.url: this run asks an endpoint, so it needs one")
        given = overridden({}, overrides)[0].get(settings.group)
        self._settings, self._is_confirmed = settings, isinstance(given, dict) and "url" in given
        self.secrets = [settings.api_key_variable] if self._is_confirmed else []
        self.cache()
        key = f"any key in {settings.api_key_variable}" if self._is_confirmed else "no key"
        note(f"Asking {settings.model} at {settings.url}, with {key}.")

    def cache(self) -> Path:
        """Where replies are kept. Call it for each use, as a key may have been set since."""
        settings = self._settings
        variables = () if self._is_confirmed else (settings.api_key_variable, _OWN_HEADERS)
        if secret := next((each for each in variables if os.environ.get(each, "").strip()), None):
            confirming = shlex.quote(f"{settings.group}.url={settings.url}")
            raise UnavailableError(
                f"this run would send your {secret} to {settings.url!r}. If you"
                f" trust that address with it, add {confirming}. To ask without a key, unset it."
            )
        return user_cache() / "replies"


@dataclass
class _Tally:
    """What has gone wrong so far. Each text follows "the teacher" in a message."""

    rows: int
    has_usable: bool
    by_row: bool
    """Each unanswered row gets its own error, so they matter only if none is answered."""
    unusable: int = 0
    unanswered: dict[Path, str] = field(default_factory=dict)
    """Refused or empty, which may be one row's fault."""
    failures: list[str] = field(default_factory=list)
    stopped: bool = False

    def add_reply(self, request: Path, reply: Reply, is_usable: bool) -> None:
        if not reply.text.strip():
            self.unanswered[request] = (
                f"gave {'an empty reply' if self.by_row else 'empty replies'}"
            )
        elif is_usable:
            self.has_usable = True
        else:
            self.unusable += 1

    def should_stop(self) -> bool:
        bad_start = not self.has_usable and self.unusable + len(self.unanswered) >= _FIRST_REPLIES
        too_many = len(self.unanswered) > _FEW_UNANSWERED + self.rows // 20
        if self.failures or bad_start or (too_many and not (self.by_row and self.has_usable)):
            self.stopped = True
        return self.stopped

    def fault(self, replies: Sequence[Reply]) -> str | None:
        """Why there is no going on. A handful of rows may all be answered wrongly by chance."""
        is_useless = not self.has_usable and (not replies or len(replies) >= _HANDFUL)
        if not self.stopped and (self.by_row or not (self.rows and is_useless)):
            return None
        if self.failures or self.unanswered:
            return [*self.failures, *self.unanswered.values()][0]
        why = "cut off" if not replies[0].complete else "of no use"
        return f"gave no usable reply. The first was {why}: {replies[0].text!r:.200}"


def _advice(settings: TeacherSettings, tally: _Tally) -> str:
    names = [name for name in ("max_tokens", "temperature") if getattr(settings, name) is not None]
    if tally.failures or not names:
        return ""
    unset = " and ".join(f"{settings.group}.{name}=null" for name in names)
    return f" A reasoning model needs {unset}."


def _client(settings: TeacherSettings, key: str) -> openai.OpenAI:
    """The client itself backs off and retries, and honours Retry-After."""
    assert settings.url, "without a URL the client would turn to OpenAI's own"
    return openai.OpenAI(
        base_url=settings.url,
        api_key=key or "none",  # local servers need no key, but the client insists
        max_retries=settings.retries,
        timeout=settings.timeout,
    )


def _request(messages: Messages, settings: TeacherSettings) -> dict[str, Any]:
    return {"messages": messages} | settings.model_dump(
        include={"model", "max_tokens", "temperature"}, exclude_none=True
    )


def _path(cache: Path, url: str | None, request: dict[str, Any]) -> Path:
    return cache / f"{json_digest([(url or '').rstrip('/'), request])}.json"


def _stored(cache: Path, url: str | None, request: dict[str, Any]) -> Reply | None:
    """A whole reply that was paid for under the first release's defaults serves too."""
    released = _read(_path(cache, url, RELEASED_TEACHER | request))
    return _read(_path(cache, url, request)) or (
        released if released and released.complete else None
    )


def _reply(response: Any, key: str) -> Reply:
    try:
        choice = response.choices[0]
        text = _without(key, choice.message.content or "")
        return Reply(text, choice.finish_reason not in ("length", "content_filter"))
    except (AttributeError, IndexError, KeyError, TypeError):
        raise ValueError("not a chat completion") from None


def _without(key: str, text: str) -> str:
    # A stand-in for a key, such as "x" or "none", would match ordinary text.
    return text.replace(key, "[key]") if len(key) >= 8 else text


def _describe(error: Exception, settings: TeacherSettings) -> str:
    tries = f"in {settings.retries + 1} tries" if settings.retries else "in one try"
    if isinstance(error, openai.APITimeoutError):
        return f"gave no reply within {settings.timeout:g} s, {tries}"
    if isinstance(error, openai.APIConnectionError):
        return f"could not be reached {tries}. Check that it is running"
    if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
        return f"refused the key (HTTP {error.status_code}). Set {settings.api_key_variable}"
    if isinstance(error, openai.APIStatusError):
        return f"answered HTTP {error.status_code}: {' '.join(error.response.text.split())}"
    if isinstance(error, OSError):
        return f"answered, but the reply could not be saved: {error.strerror or error}"
    return "did not answer with a chat completion. The URL usually ends in /v1"


def _read(path: Path) -> Reply | None:
    """A missing, damaged or empty entry is asked for again."""
    try:
        entry = json.loads(path.read_text(encoding="utf-8"))
        usable = entry["format_version"] == FORMAT_VERSION and isinstance(entry["text"], str)
        return Reply(entry["text"], entry["complete"]) if usable and entry["text"].strip() else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
