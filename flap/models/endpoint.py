"""Replies from a model at an OpenAI-compatible endpoint, each paid for once."""

import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import openai

from flap.errors import InputError
from flap.models.settings import TeacherSettings
from flap.store.files import json_digest
from flap.store.folders import SharedFolder

FORMAT_VERSION = 1
# These statuses can be one row's fault, such as an article that is too long for the teacher.
_ROW_REFUSED = (400, 413, 422)
_FEW_REFUSALS = 10
"""Beyond these and one row in twenty, the fault is the endpoint's."""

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
) -> list[Reply]:
    """One reply per conversation. Each is stored in `cache` as soon as it arrives."""
    requests = [_request(messages, settings) for messages in conversations]
    paths = [cache / f"{_digest(settings.url, request)}.json" for request in requests]
    saved = SharedFolder(cache)
    saved.fetch()
    replies = {path: reply for path in paths if (reply := _read(path))}
    missing = {path: r for path, r in zip(paths, requests, strict=True) if path not in replies}
    total, key = len(replies) + len(missing), os.environ.get(settings.api_key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{settings.api_key_variable} holds characters that no key has")
    refusals: list[Exception] = []
    failures: list[Exception] = []
    stop = threading.Event()

    def fetch(path: Path) -> None:
        if stop.is_set():
            return
        try:
            replies[path] = _reply(client.chat.completions.create(**missing[path]), key)
            saved.write_json(path.name, {"format_version": FORMAT_VERSION, **asdict(replies[path])})
        except (openai.OpenAIError, ValueError, OSError) as error:
            if getattr(error, "status_code", None) in _ROW_REFUSED:
                refusals.append(error)
            if error not in refusals or len(refusals) > _FEW_REFUSALS + total // 20:
                failures.append(error)
                stop.set()

    with _client(settings, key) as client, ThreadPoolExecutor(settings.concurrency) as pool:
        try:
            for done in as_completed([pool.submit(fetch, path) for path in missing]):
                done.result()
                if progress and not stop.is_set():
                    progress(len(replies) + len(refusals), total)
        finally:
            stop.set()
    if failures or (refusals and not replies):
        cause = _without(key, _describe((failures or refusals)[0], settings))[:400]
        raise InputError(
            f"the teacher at {settings.url} {cause}. {sum(map(Path.exists, set(paths))):,} of "
            f"{total:,} rows are saved in {saved}, and a rerun asks only for the rest."
        )
    return [replies.get(path, Reply("", complete=False)) for path in paths]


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
        include={"model", "max_tokens", "temperature"}
    )


def _digest(url: str | None, request: dict[str, Any]) -> str:
    return json_digest([(url or "").rstrip("/"), request])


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
    """A missing or damaged entry is asked for again."""
    try:
        entry = json.loads(path.read_text(encoding="utf-8"))
        usable = entry["format_version"] == FORMAT_VERSION and isinstance(entry["text"], str)
        return Reply(entry["text"], entry["complete"]) if usable else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
