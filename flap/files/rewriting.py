"""Carries a change of the plain text back into its Markdown or HTML."""

import html
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from operator import itemgetter

from flap.files.markup import PlainText

_SENTENCE = re.compile(r"""(?s).+?(?:[.!?][)\]"'\u2019\u201d]*\s+|\n|\Z)""")
_WORD = re.compile(r"(?s)\w+|.")
# Stands where words were removed, until the markup around them is tidied.
_GAP = "\0"
_EMPTIED = re.compile(
    r"\0\0+|<(?!t[dh]\b)(\w+)[^<>]*>\s*\0\s*</\1>|(?<![^\s(>\0])([*_`]+)\0\2|\[\0\]\([^()]*\)"
)
_TIDYING = [
    (re.compile(r"(?m)(?:\A|(?<=\n\n))[ \t]*(?:(?:#+|[-*+>]|\d+[.)])[ ]+)*\0[ ]*$\n*"), ""),
    (re.compile(r"(?m)^[ \t]*(?:(?:#+|[-*+>]|\d+[.)])[ ]+)*\0[ ]*$\n?"), ""),
    (re.compile(r" \0([*_]+)\0(?=\S)"), r"\1 "),
    (re.compile(r"(?m)(?<=\S) \0(?=[*_]*\0?$|</(?:p|li|div|h\d)>|[*_]+\s)"), ""),
    (re.compile(_GAP), ""),
]


def rewritten(plain: PlainText, changed: str) -> str:
    """The source, with the words that differ in `changed`. Emptied tags and paragraphs go."""
    source = plain.source
    if changed == plain.text or source == plain.text:
        return source if changed == plain.text else changed
    written = [source[start:end] for start, end in zip(plain.starts, plain.ends, strict=True)]
    is_html = plain.is_html
    for start, end, words in _changes(plain.text, changed):
        words = html.escape(words, quote=False) if is_html else words
        own = [place for place in range(start, end) if written[place]]
        for place in own:
            written[place] = "" if words else _GAP
        if own and words:
            written[own[0]] = words
        elif start == end:
            written[max(start - 1, 0)] = written[start - 1] + words if start else words + written[0]
    markup = [source[end:start] for end, start in zip([0, *plain.ends], plain.starts, strict=False)]
    text = "".join(map("".join, zip(markup, written, strict=True))) + source[plain.ends[-1] :]
    emptied = 1
    while emptied:
        text, emptied = _EMPTIED.subn(_GAP, text)
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text.rstrip() + source[len(source.rstrip()) :]


def _changes(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Sentences are paired first. Else a removal could run from the middle of one to another's."""
    before, after = _SENTENCE.findall(old), _SENTENCE.findall(new)
    starts = [0, *accumulate(map(len, before))]
    stripped = ([each.strip() for each in side] for side in (before, after))
    for kind, first, last, low, high in _opcodes(*stripped):
        if kind == "equal":
            continue
        olds, news = before[first:last], after[low:high]
        if len(news) > len(olds):
            yield from _word_changes("".join(olds), "".join(news), starts[first])
            continue
        partners = _paired(olds, news)
        for index, sentence in enumerate(olds):
            start = starts[first + index]
            if index in partners:
                yield from _word_changes(sentence.rstrip(), partners[index].rstrip(), start)
            else:
                yield start, start + len(sentence), ""


def _paired(olds: Sequence[str], news: Sequence[str]) -> dict[int, str]:
    """Each new sentence under the index of the old one that it was, in order."""
    spare = len(olds) - len(news)
    # The best pairing so far, for each number of old sentences left out.
    best: list[tuple[float, dict[int, str]]] = [(0.0, {})] * (spare + 1)
    for index, new in enumerate(news):
        leading = [max(best[: skipped + 1], key=itemgetter(0)) for skipped in range(spare + 1)]
        best = [
            (score + _likeness(olds[index + skipped], new), pairs | {index + skipped: new})
            for skipped, (score, pairs) in enumerate(leading)
        ]
    return max(best, key=itemgetter(0))[1]


def _likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, old.split(), new.split(), autojunk=False).ratio()


def _word_changes(old: str, new: str, offset: int) -> Iterator[tuple[int, int, str]]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    starts = list(accumulate(map(len, before), initial=offset))
    for kind, first, last, low, high in _opcodes(before, after):
        if kind != "equal":
            yield starts[first], starts[last], "".join(after[low:high])


def _opcodes(old: list[str], new: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
