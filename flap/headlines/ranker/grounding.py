"""Whether a headline's number follows from its article."""

from flap.headlines.ranker.answers import magnitude
from flap.headlines.ranker.candidates import RESTATEMENTS, Derivation, derive
from flap.headlines.ranker.mentions import Passage, read_passage

# In order of preference. The other kinds reach so many small numbers that they would excuse most
# invented ones.
_TRUSTED = (
    *(kind for kind in RESTATEMENTS if kind != "round_tens"),
    *("years_since", "year_before", "year_after", "short_year"),
    *("percent", "ratio", "convert", "sum"),
)


def derivation(article_text: str, number: str) -> str | None:
    """The simplest calculation that gives `number` from the article, or None.

    `number` is as the headline has it, without `$` or `K`: `75`, `1,300`, `9/11`. It is compared
    by value, so the calculation may give `1,300` for `1300`.
    """
    passage, number = read_passage(article_text), number.strip()
    found = [
        way for way in derive(passage) if _same(way.answer, number) and _is_trusted(way, passage)
    ]
    best = min(
        found, key=lambda way: (way.answer != number, _TRUSTED.index(way.kind)), default=None
    )
    return best.calculation if best else None


def _same(answer: str, number: str) -> bool:
    return answer == number or (
        "/" not in answer + number and magnitude(answer) == magnitude(number)
    )


def _is_trusted(way: Derivation, passage: Passage) -> bool:
    first, last = (passage.mentions[way.sources[place]] for place in (0, -1))
    if way.kind == "short_year":
        return first.spelling.startswith("19")
    if way.kind == "sum":
        are_neighbours = way.sources[1] == way.sources[0] + 1
        return are_neighbours and passage.sentences[first.start] == passage.sentences[last.start]
    return way.kind in _TRUSTED
