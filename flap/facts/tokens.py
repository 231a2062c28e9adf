"""RotoWire's tokens, from ordinary or already tokenised text, and back to prose."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Token(NamedTuple):
    """A word and its place in the source. `text` spells quotes and dashes as RotoWire does."""

    text: str
    start: int
    end: int


_ABBREVIATIONS = "Jr|Sr|St|Mr|Dr|vs|Jan|Feb|Aug|Sept|Oct|Nov|Dec"
_CLITIC = r"(?:n't|'(?:s|ll|re|ve|d|m))(?!\w)"
_TOKEN = re.compile(
    rf"""
    ( [a-z]+(?!\S) | [,-](?!\S)                     # the commonest tokens, for speed
    | {_CLITIC} | `` | '' | \.\.\.
    | (?:[^\W\d_]\.){{2,}}(?!\w) | (?:{_ABBREVIATIONS}|[A-Z](?=\.[ ][A-Z]))\.(?!\w)
    | (?:(?<!\S)[.:])?\d+(?:[.:/]\d+|,\d{{3}}(?!\d))*\w*
    | [A-Z](?:(?!{_CLITIC})\w|(?!{_CLITIC})[-'./](?=\w))*   # a capitalised word keeps its hyphens
    | \w(?:(?!{_CLITIC})\w|(?!{_CLITIC})['./](?=\w))*
    | \S
    )""",
    re.VERBOSE,
)
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u2010\u2011\u2013\u2212", "''----")
_QUOTES = re.compile('["\u201c\u201d]')
_SENTENCE_ENDS = frozenset({".", "!", "?", "..."})
_JOINS_LEFT = re.compile(rf"[,.;:!?%)\]']|\.\.\.|''|{_CLITIC}")
_JOINS_RIGHT = frozenset({"(", "[", "$", "``"})


def tokenize(text: str) -> list[Token]:
    new = tuple.__new__  # twice as fast as Token(...), and this is the scorer's inner loop
    tokens = [new(Token, (match[0], *match.span())) for match in _TOKEN.finditer(_plain(text))]
    if _QUOTES.search(text):
        return [_spell_quote(token, text) for token in tokens]
    return tokens


def split_words(text: str) -> list[str]:
    """The text of each token, for callers that need no offsets."""
    if _QUOTES.search(text):
        return [token.text for token in tokenize(text)]
    return _TOKEN.findall(_plain(text))


def sentences(tokens: Sequence[Token]) -> list[list[Token]]:
    """Split after each full stop. A closing quote or bracket stays with its sentence."""
    found: list[list[Token]] = []
    start = 0
    for stop in [i + 1 for i, token in enumerate(tokens) if token.text in _SENTENCE_ENDS]:
        while stop < len(tokens) and tokens[stop].text in ("''", ")"):
            stop += 1
        found.append(list(tokens[start:stop]))
        start = stop
    return [*found, list(tokens[start:])] if start < len(tokens) else found


def detokenize(words: Sequence[str]) -> str:
    """Write tokens as prose. A space stays wherever `tokenize` needs it to find them again."""
    chunks: list[list[str]] = []
    for i, word in enumerate(words):
        # A hyphen is closed up on both sides or on neither.
        joined = words[i : i + 2] if word == "-" else [word]
        spaced_dash = bool(chunks) and chunks[-1] == ["-"]
        if (
            i
            and not spaced_dash
            and _joins(words[i - 1], word)
            and _survives([*chunks[-1], *joined])
        ):
            chunks[-1].append(word)
        else:
            chunks.append([word])
    return " ".join(map(_glue, chunks))


def _plain(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN_MARKS)


def _spell_quote(token: Token, text: str) -> Token:
    if not _QUOTES.fullmatch(token.text):
        return token
    after_space = token.start == 0 or text[token.start - 1] in " \t\n(["
    opens = token.text == "\u201c" or (token.text == '"' and after_space)
    return token._replace(text="``" if opens else "''")


def _joins(left: str, right: str) -> bool:
    return "-" in (left, right) or left in _JOINS_RIGHT or bool(_JOINS_LEFT.fullmatch(right))


def _glue(words: Sequence[str]) -> str:
    return "".join('"' if word in ("``", "''") else word for word in words)


def _survives(chunk: list[str]) -> bool:
    return split_words(_glue(chunk)) == chunk
