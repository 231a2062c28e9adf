"""RotoWire's tokens, from ordinary or already tokenised text, and back to prose."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple


class Token(NamedTuple):
    """A word and its place in the source. `text` spells quotes and hyphens as RotoWire does."""

    text: str
    start: int
    end: int


_ABBREVIATIONS = "Jr|Sr|St|Mr|Dr|vs|Jan|Feb|Aug|Sept|Oct|Nov|Dec|[A-HJ-Z]"
_CLITIC = r"(?:n't|'(?:s|ll|re|ve|d|m))(?!\w)"
_TOKEN = re.compile(
    rf"""
      {_CLITIC} | `` | '' | \.\.\.
    | (?:[^\W\d_]\.){{2,}}(?!\w) | (?:{_ABBREVIATIONS})\.(?!\w)
    | (?:^[.:])?\d+(?:[.:/]\d+|,\d{{3}}(?!\d))*\w*
    | [A-Z](?:(?!{_CLITIC})(?:\w|[-'./](?=\w)))*   # a capitalised word keeps its hyphens
    | \w(?:(?!{_CLITIC})(?:\w|['./](?=\w)))*
    | .
    """,
    re.VERBOSE,
)
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u2010\u2011\u2013\u2212", "''----")
_QUOTES = {"\u201c": "``", "\u201d": "''", '"': "''"}
_SENTENCE_ENDS = frozenset({".", "!", "?", "..."})
_JOINS_LEFT = re.compile(rf"[,.;:!?%)\]']|\.\.\.|''|{_CLITIC}")
_JOINS_RIGHT = frozenset({"(", "[", "$", "``"})


def tokenize(text: str) -> list[Token]:
    return list(map(Token, split_words(text), *word_offsets(text)))


def split_words(text: str) -> list[str]:
    """The text of each token. Much faster than `tokenize`."""
    return list(chain.from_iterable(map(_words_of, text.split())))


def given_words(text: str) -> list[str]:
    """Like `split_words`, but text that is already tokenised keeps its tokens, slips included.

    Published BLEU figures count those tokens. Only typographic marks are still made plain.
    """
    marks, spaced_marks = text.count(".") + text.count(","), text.count(" .") + text.count(" ,")
    if 2 * spaced_marks <= marks:
        return split_words(text)
    if text.isascii():
        return text.split()
    return [w for chunk in text.split() for w in ([chunk] if chunk.isascii() else _words_of(chunk))]


def word_offsets(text: str) -> tuple[list[int], list[int]]:
    """Where each token starts, and where each ends."""
    starts, ends = [], []
    position = 0
    for piece in chain.from_iterable(map(_pieces_of, text.split())):
        position = text.find(piece, position)
        starts.append(position)
        position += len(piece)
        ends.append(position)
    return starts, ends


def sentences(tokens: Sequence[Token]) -> list[list[Token]]:
    spans = sentence_spans([token.text for token in tokens])
    return [list(tokens[start:stop]) for start, stop in spans]


def sentence_spans(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Split after each full stop. A closing quote or bracket stays with its sentence."""
    start = 0
    for stop in [i for i, word in enumerate(words, 1) if word in _SENTENCE_ENDS]:
        while stop < len(words) and words[stop] in ("''", ")"):
            stop += 1
        yield start, stop
        start = stop
    if start < len(words):
        yield start, len(words)


def detokenize(words: Sequence[str]) -> str:
    """Write tokens as prose. A space stays wherever `tokenize` needs it to find them again."""
    chunks: list[list[str]] = []
    for i, word in enumerate(words):
        # A hyphen is closed up on both sides or on neither.
        joined = words[i : i + 2] if word == "-" else [word]
        may_join = i and chunks[-1] != ["-"] and _joins(words[i - 1], word)
        if may_join and _survives([*chunks[-1], *joined]):
            chunks[-1].append(word)
        else:
            chunks.append([word])
    # A closing quote that stands alone would be read as an opening one.
    return " ".join(_glue(chunk) if _survives(chunk) else "".join(chunk) for chunk in chunks)


@lru_cache(maxsize=2**15)
def _pieces_of(chunk: str) -> tuple[str, ...]:
    """The tokens of a run of characters without a space, as they are written."""
    plain = chunk.translate(_PLAIN_MARKS)
    return tuple(chunk[match.start() : match.end()] for match in _TOKEN.finditer(plain))


@lru_cache(maxsize=2**15)
def _words_of(chunk: str) -> tuple[str, ...]:
    pieces = _pieces_of(chunk.translate(_PLAIN_MARKS))
    return tuple(
        "``" if piece == '"' and previous in "([" else _QUOTES.get(piece, piece)
        for previous, piece in zip(("(", *pieces), pieces, strict=False)
    )


def _joins(left: str, right: str) -> bool:
    return "-" in (left, right) or left in _JOINS_RIGHT or bool(_JOINS_LEFT.fullmatch(right))


def _glue(words: Sequence[str]) -> str:
    return "".join('"' if word in ("``", "''") else word for word in words)


def _survives(chunk: list[str]) -> bool:
    return split_words(_glue(chunk)) == chunk
