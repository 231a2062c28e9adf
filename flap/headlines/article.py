"""A news article, with whatever is known of its headline."""

import re
from dataclasses import dataclass

BLANK = "____"
MAX_CHARACTERS = 200_000
OPERATORS = (
    "Copy",
    "Trans",
    "Span",
    "Paraphrase",
    "Round",
    "SRound",
    "Add",
    "Subtract",
    "Multiply",
    "Divide",
)

_OPERATOR_BY_LOWER_CASE = {name.lower(): name for name in OPERATORS}


def operator_named(name: str) -> str | None:
    """The operator of this name in any letter case, spelled as in OPERATORS."""
    return _OPERATOR_BY_LOWER_CASE.get(name.lower())


@dataclass(frozen=True)
class Article:
    """A news article, with whatever is known of its headline.

    Attributes:
        text: The article.
        headline: Its headline.
        masked_headline: The headline, with `____` in place of `answer`.
        answer: The number in the blank, as it is written.
        calculation: How `answer` follows from `text`, such as `Add(19, 4)`.
    """

    text: str
    headline: str | None = None
    masked_headline: str | None = None
    answer: str | None = None
    calculation: str | None = None

    @property
    def operator(self) -> str | None:
        """The calculation's outermost operator, spelled as in OPERATORS."""
        name = re.match(r"\s*([A-Za-z]+)\s*\(", self.calculation or "")
        return operator_named(name[1]) if name else None

    @property
    def is_copy(self) -> bool | None:
        """The official type: copy (True) or reasoning (False). None without a calculation."""
        return self.operator == "Copy" if self.calculation else None
