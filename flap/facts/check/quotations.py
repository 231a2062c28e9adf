"""Where a text quotes someone. His words are his, so the table can't contradict them."""

import re
from functools import lru_cache

_SPEAKS = re.compile(r"\b(?:said|says|told|explained|admitted|asked|recalled)\b")
_QUOTATION = re.compile(r"(?:[\"\u201c]|``).{1,1000}?(?:[\"\u201d]|'')", re.DOTALL)
# Without a speaker this near, the marks may be a file's own, around a whole text.
_NEARBY = 60


def is_quoted(text: str, place: int) -> bool:
    return any(start < place < end for start, end in _quotations(text))


@lru_cache(maxsize=1)
def _quotations(text: str) -> list[tuple[int, int]]:
    return [
        (start, end)
        for start, end in map(re.Match.span, _QUOTATION.finditer(text))
        if _SPEAKS.search(text, max(0, start - _NEARBY), start)
        or _SPEAKS.search(text, end, end + _NEARBY)
    ]
