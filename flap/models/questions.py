"""The six kinds of question that teach a model to compare a table's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

QUESTION_TYPES = ("MAX", "MAX_NUM", "EXCEED", "EXCEED_NUM", "SORT", "SORT_NUM")
NOBODY = "none"
MOST_ROWS = 4
WORDING = {
    "MAX": "Which is highest",
    "MAX_NUM": "What is the highest value",
    "EXCEED": "Which are above {}",
    "EXCEED_NUM": "What values are above {}",
    "SORT": "Sort the names by rising value",
    "SORT_NUM": "Sort the values, rising",
}
"""For a model that reads its questions as words. `{}` is the threshold."""


@dataclass(frozen=True)
class Question:
    kind: str
    attribute: str
    values: Mapping[str, Any]
    """The rows asked about, in the question's order, with values that compare and print."""
    threshold: Any = None

    @property
    def answer(self) -> str:
        """EXCEED is strictly greater, SORT ascends, and ties keep the question's order."""
        names = list(self.values)
        if self.kind.startswith("MAX"):
            names = [max(names, key=self.values.__getitem__)]
        elif self.kind.startswith("SORT"):
            names.sort(key=self.values.__getitem__)
        else:
            assert self.threshold is not None
            names = [name for name in names if self.values[name] > self.threshold]
        if self.kind.endswith("_NUM"):
            names = [str(self.values[name]) for name in names]
        return " , ".join(names) or NOBODY


def ask_of(column: Mapping[str, Any], attribute: str, kind: str, rng: Random) -> Question:
    """`column` has at least two rows' names, with their values."""
    names = rng.sample(list(column), rng.randint(2, min(MOST_ROWS, len(column))))
    threshold = rng.choice(list(column.values())) if kind.startswith("EXCEED") else None
    return Question(kind, attribute, {name: column[name] for name in names}, threshold)
