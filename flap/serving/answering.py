"""From rows to results, where each row has its id, and a bad one costs no other."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from flap.errors import InputError, UnavailableError
from flap.files.ids import id_of
from flap.files.streams import UnreadError
from flap.models.refusals import RefusedRowsError
from flap.pipelines.predictors import Checker, Inputs, among, chunks
from flap.report.marks import MILDEST_FIRST, cut
from flap.report.verdicts import shown_verdict
from flap.serving.reading import Row

Result = dict[str, Any]
Numbered = tuple[int | str, Row]
"""A row, and its id if it has none of its own."""
UNREAD = "unread"
"""True beside an `error` that stands for a stretch of a file, and not for one row."""

# What an odd row can cause. A lack of memory, or a broken disk or GPU, is not among them.
_OF_A_ROW = (
    *(InputError, ValueError, TypeError, LookupError, AttributeError),
    *(ArithmeticError, AssertionError, RecursionError),
)


def numbered(contents: Sequence[Any]) -> list[Numbered]:
    return [(number, Row(f"row {number}", each)) for number, each in enumerate(contents, 1)]


def answers(
    rows: Sequence[Numbered],
    read: Callable[[Any], Any],
    answer: Callable[[Sequence[Any]], Sequence[Mapping[str, Any]]],
    rows_at_once: int,
) -> list[Result]:
    """`read` makes a row's example, and `answer` gives the fields for each of several."""
    found = [_example(read, row.content) for _, row in rows]
    sound = [index for index, each in enumerate(found) if not isinstance(each, Exception)]

    def settle(indices: Sequence[int]) -> None:
        try:
            with among(span([rows[index] for index in indices])):
                given: Sequence[Any] = answer([found[index] for index in indices])
        except UnavailableError:
            raise
        except RefusedRowsError as error:
            for at, why in error.reasons.items():
                found[indices[at]] = InputError(why)
            if rest := [index for at, index in enumerate(indices) if at not in error.reasons]:
                settle(rest)
            return
        except _OF_A_ROW as error:
            if half := len(indices) // 2:
                settle(indices[:half])
                settle(indices[half:])
                return
            given = [error]
        for index, each in zip(indices, given, strict=True):
            found[index] = each

    for chunk in chunks(len(sound), rows_at_once):
        settle(sound[chunk.start : chunk.stop])
    return [_result(*row, each) for row, each in zip(rows, found, strict=True)]


def span(rows: Sequence[Numbered]) -> str:
    """Such as `news.jsonl, line 3 to line 9`."""
    first, last = rows[0][1].place, rows[-1][1].place
    return f"{first} to {last.rpartition(', ')[2]}" if len(rows) > 1 else first


def failure(error: Exception) -> str:
    """An unforeseen exception, on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}".rstrip(":. ")


def example_of(inputs: Inputs, row: Any) -> Any:
    if isinstance(row, Mapping) and row.get("pasted") is not None:
        text, title = row["pasted"], row.get("title") or ""
        if not (isinstance(text, str) and isinstance(title, str) and text.strip()):
            raise InputError("pasted and title are texts, and pasted can't be empty")
        row = inputs.pasted(text, title.strip()) if inputs.pasted else json.loads(text)
    return inputs.example(row)


def checked(checker: Checker, example: Any, text: str, marked: bool) -> Result:
    """`marked` is the whole text in pieces, each with the worst verdict on it."""
    claims = checker.claims(example, text)
    result: Result = {"claims": [asdict(claim) for claim in claims]}
    if marked:
        result["marked"] = pieces = []
        for start, end, covering in cut(text, [(claim.start, claim.end) for claim in claims]):
            own = [claims[index] for index in covering]
            verdict = max(map(shown_verdict, own), key=MILDEST_FIRST.index, default=None)
            why = " ".join(map(checker.describe, own))
            pieces.append({"text": text[start:end], "verdict": verdict, "why": why})
    return result


def json_bytes(content: Any) -> bytes:
    """Half of a character, which JSON can hold and UTF-8 can't, stays an escape."""
    return json.dumps(content, ensure_ascii=False, default=str).encode(errors="backslashreplace")


def _example(read: Callable[[Any], Any], content: Any) -> Any:
    try:
        return content if isinstance(content, InputError) else read(content)
    except _OF_A_ROW as error:
        return error


def _result(default_id: int | str, row: Row, found: Any) -> Result:
    own = id_of(row.content)
    named = {"id": default_id if own is None else own}
    if not isinstance(found, Exception):
        return named | dict(found) | named
    # It was the first row of its own batch.
    cause = re.sub(r"^(row|game|table|article) 1[:,]? ", "", str(found))
    kind = "" if isinstance(found, InputError) else f"{type(found).__name__}: "
    unread = {UNREAD: True} if isinstance(found, UnreadError) else {}
    return named | {"error": f"{row.place}: {kind}{cause}"} | unread
