"""Markdown's marks of emphasis, which the checker reads through."""

import re

# A space that keeps the offsets, and that isn't taken for the spacing of tokenised text.
BLANK = "\u200a"
_MARKS = re.compile(r"\*|(?<!\w)_+|(?<!_)_+(?!\w)")


def without_emphasis(text: str) -> str:
    return _MARKS.sub(lambda marks: BLANK * len(marks[0]), text)
