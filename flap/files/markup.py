"""Markdown and HTML as plain text, with each character's place in the source.

The parsers of both formats drop those places, which a claim's offsets and a fix need.
"""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

_BLOCK_TAGS = (
    "p|div|h[1-6]|ul|ol|li|dl|dt|dd|tr|table|thead|tbody|caption|blockquote|pre|hr|html|head|body"
    "|title|article|section|main|header|footer|nav|aside|figure|figcaption"
)
_INLINE_TAGS = "a|b|i|u|em|strong|span|mark|small|big|font|code|abbr|time|cite|q|ins|sub|sup|img"
_ATTRIBUTES = r"""(?:\s(?:"[^"]{0,9999}"|[^<>"]){0,2000}+)?/?>"""
_INVISIBLE = "\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_ADDRESS = r"\((?:[^()\n]|\([^()\n]*\)){0,2000}+\)"
_IS_HTML = re.compile(rf"(?i)<(?:{_BLOCK_TAGS}|{_INLINE_TAGS}|br){_ATTRIBUTES}")
_MARKUP = re.compile(
    rf"""(?=[<&*_`~\\\[\]!|\n{_INVISIBLE}]|^)(?:
      (?P<block>\A---\n\w+:(?s:.*?)\n---$ | </?(?:{_BLOCK_TAGS}){_ATTRIBUTES}
        | (?:<br\s?/?>\s*){{2,}}
        | ^[ ]*(?:```\w*|[-=*_|:][-=*_|: ]{{2,}}|>|\[[^]\n]+\]:[ ]\S+://.*)[ ]*$)
    | (?P<heading>^[ ]{{0,3}}\#{{1,6}}[ ]+ | ^[ ]*\|)
    | (?P<bullet>^[ \t]*(?:>[ ]?)*[-*+\u2022][ \t]+(?=\S))
    | (?P<number>^[ \t]*\d\d?[.)][ ]+(?=\S))
    | (?P<newline>\n(?:[ \t]*\n)*)
    | (?P<space><(?:br|/?t[dh]){_ATTRIBUTES} | (?<=\d)\u200b(?=[a-z]{{3}}) | (?<=[a-z])\u200b(?=\d))
    | (?P<hidden><!--(?s:.*?)(?:-->|\Z)
        | <(?P<unseen>script|style|del)\b(?s:.*?)(?:</(?P=unseen)>|\Z)
        | <sup>\[?\d+\]?</sup> | <[!?][^<>]*> | ~~[^~\n]+~~ | ^[ ]*(?:>[ ]?)+ | [{_INVISIBLE}]
        | !\[[^][]*\]{_ADDRESS} | \[\^\w+\] | \[(?=[^][]*\][(\[]) | \](?:{_ADDRESS}|\[\w*\]))
    | (?P<tag></?[a-z][\w:-]*{_ATTRIBUTES})
    | (?P<entity>&(?:amp;)*(?:\#?\w{{1,30}};|nbsp))
    | (?P<escape>\\[!-/:-@\[-`{{-~])
    | (?P<emphasis>\*+ | (?<![\w&.'])_+ | _++(?![^\W_]|&_) | (?<!`)`(?!`))
    )""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_ENDED = re.compile(r"""[.!?:][)\]"'\u2019\u201d ]*$""")
_RUNS_ON = re.compile(r"[a-z,-] ?$")


class PlainText(NamedTuple):
    """`text[i]` stands for `source[starts[i] : ends[i]]`, which is empty for what was added."""

    source: str
    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @property
    def is_html(self) -> bool:
        return bool(_IS_HTML.search(self.source))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of `text` is in the source."""
        first = self.starts[start] if start < len(self.text) else len(self.source)
        return first, self.ends[end - 1] if end > start else first


def plain_text(source: str, stops: bool = True) -> PlainText:
    """What a reader sees, with a paragraph a line.

    With `stops`, a heading or an item gets a full stop, so that it ends its sentence.
    """
    if not _MARKUP.search(source):
        return PlainText(source, source, range(len(source)), range(1, len(source) + 1))
    plain, done = _Builder(source, stops), 0
    for mark in _MARKUP.finditer(source):
        plain.copy(done, mark.start())
        plain.read(mark)
        done = mark.end()
    plain.copy(done, len(source))
    plain.trim()
    return PlainText(source, "".join(plain.characters), plain.starts, plain.ends)


class _Builder:
    def __init__(self, source: str, stops: bool) -> None:
        self.source, self.stops = source, stops
        self.is_html = bool(_IS_HTML.search(source))
        self.characters: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.opener = ""  # The kind of mark that opened this block.
        self.block_ended = False

    def read(self, mark: re.Match[str]) -> None:
        kind, written, (start, end) = mark.lastgroup or "", mark[0], mark.span()
        if self._is_text(kind, start, end):
            self.copy(start, end)
        elif kind in ("block", "heading", "bullet", "number"):
            self._end_block(kind)
        elif kind == "newline" and (written.count("\n") > 1 or self.opener == "heading"):
            self._end_block("")
        elif kind in ("newline", "space"):
            self._add(" ", start, end)
        elif kind == "escape":
            self._add(written[1], start, end)
        elif kind == "entity":
            decoded = html.unescape(re.sub(r"^&(?:amp;)+(?=.)", "&", written))
            seen = re.sub(r"\s", " ", re.sub(f"[{_INVISIBLE}]", "", decoded))
            if len(seen) > 1:
                self.copy(start, end)
            elif seen:
                self._add(seen, start, end)

    def copy(self, start: int, end: int) -> None:
        for place in range(start, end):
            self._add(self.source[place], place, place + 1)

    def trim(self) -> None:
        while self.characters and self.characters[-1].isspace():
            del self.characters[-1], self.starts[-1], self.ends[-1]

    def _is_text(self, kind: str, start: int, end: int) -> bool:
        before, after = self.source[max(start - 1, 0) : start], self.source[end : end + 1]
        if kind == "emphasis":  # But for a blank, a footnote's star or 2*3.
            is_product = before.isdigit() and after.isdigit() and end - start == 1
            return is_product or not (before + after).strip()
        if kind == "number":  # A wrapped line may start with a sentence's last number.
            runs_on = _RUNS_ON.search("".join(self.characters[-2:])) and not self.block_ended
            return bool(runs_on) and self.opener != "number"
        return kind == "tag" and not self.is_html  # A model's <unk> is a word.

    def _end_block(self, opener: str) -> None:
        self.trim()
        self.opener, self.block_ended = opener, bool(self.characters)

    def _add(self, character: str, start: int, end: int) -> None:
        if character.isspace() and (self.block_ended or not self.characters):
            return
        if self.block_ended:
            self.block_ended, last = False, self.ends[-1]
            if self.stops and not _ENDED.search("".join(self.characters[-4:])):
                self._append(".", last, last)
            self._append("\n", last, last)
        self._append(character, start, end)

    def _append(self, character: str, start: int, end: int) -> None:
        self.characters.append(character)
        self.starts.append(start)
        self.ends.append(end)
