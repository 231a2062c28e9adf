"""What sets a mention apart from the article's other numbers, whatever the headline."""

from flap.headlines.ranker.mentions import Mention, Passage

_HEDGES = {
    **dict.fromkeys(("than", "over", "top", "exceed"), "above"),
    **dict.fromkeys(("nearli", "almost", "under"), "below"),
    **dict.fromkeys(("about", "some", "around", "roughli", "estim", "approxim"), "about"),
    "least": "least",
}
TRAITS = (
    *("hyphenated", "plural_noun", "no_noun", "before_name", "after_name", "bracketed"),
    *("range_start", "range_end", "listed", "part_of", "whole_of", "another"),
    *("above", "below", "about", "least"),
    *("largest", "smallest", "only", "largest_of_noun", "smallest_of_noun", "first_of_noun"),
    *("repeated", "repeats_earlier", "has_finer_twin", "has_rounder_twin", "is_total"),
    *("this_year", "future_year", "recent_year", "last_sentence"),
)


def find_traits(passage: Passage) -> list[list[str]]:
    """Each mention's TRAITS."""
    sizes = [float(mention.value or 0) * mention.scale for mention in passage.mentions]
    by_role: dict[str, list[int]] = {}
    for index, mention in enumerate(passage.mentions):
        by_role.setdefault(mention.role, []).append(index)
    traits: list[list[str]] = []
    for index, mention in enumerate(passage.mentions):
        if mention.role == "dateline":
            traits.append([])
            continue
        rivals = [other for other in by_role[mention.role] if other != index]
        found = _in_its_sentence(passage, index) | _among_rivals(passage, index, rivals, sizes)
        if mention.role == "year" and passage.year:
            years_ago = passage.year - sizes[index]
            found |= {
                "this_year": years_ago == 0,
                "future_year": years_ago < 0,
                "recent_year": 0 < years_ago <= 3,
            }
        traits.append([name for name, applies in found.items() if applies])
    return traits


def _in_its_sentence(passage: Passage, index: int) -> dict[str, bool]:
    mention = passage.mentions[index]
    start = mention.start - (passage.stem_at(mention.start - 1) == "$")
    before, after = passage.stem_at(start - 1), passage.stem_at(mention.end)
    to_next = _between(passage, passage.mentions[index : index + 2])
    from_previous = _between(passage, passage.mentions[max(index - 1, 0) : index + 1])
    brackets = [word for word in passage.stems[max(start - 30, 0) : start] if word in "()"]
    return {
        "hyphenated": mention.is_hyphenated,
        "plural_noun": mention.noun.is_plural,
        "no_noun": not mention.noun.stem,
        "before_name": passage.is_capitalised(mention.end),
        "after_name": passage.is_capitalised(start - 1 - (before == ",")),
        "bracketed": brackets[-1:] == ["("],
        "range_start": to_next in ("to", "and", "or", ""),
        "range_end": from_previous in ("to", "and", "or", ""),
        "listed": bool({to_next, from_previous} & {",", ", and"}),
        "part_of": after == "of",
        "whole_of": from_previous in ("of", "of the", "out of", "in"),
        "another": before in ("anoth", "other", "addit") or after in ("other", "more"),
        _HEDGES.get(before, "about"): before in _HEDGES,
        "last_sentence": passage.sentences[mention.start] >= passage.sentences[-1],
    }


def _between(passage: Passage, pair: list[Mention]) -> str | None:
    if len(pair) < 2 or pair[1].start - pair[0].end > 4:
        return None
    return " ".join(word for word in passage.stems[pair[0].end : pair[1].start] if word not in "$%")


def _among_rivals(
    passage: Passage, index: int, rivals: list[int], sizes: list[float]
) -> dict[str, bool]:
    size, noun = sizes[index], passage.mentions[index].noun.topic
    others = {sizes[other] for other in rivals} - {size}
    of_noun = [other for other in rivals if noun and passage.mentions[other].noun.topic == noun]
    twins = [_significant_digits(other) for other in others if abs(other - size) < 0.12 * size]
    return {
        "only": not others,
        "largest": bool(others) and size > max(others),
        "smallest": bool(others) and size < min(others),
        "largest_of_noun": bool(of_noun) and all(size >= sizes[other] for other in of_noun),
        "smallest_of_noun": bool(of_noun) and all(size <= sizes[other] for other in of_noun),
        "first_of_noun": bool(of_noun) and index < of_noun[0],
        "repeated": any(sizes[other] == size for other in rivals),
        "repeats_earlier": any(sizes[other] == size for other in rivals if other < index),
        "has_finer_twin": any(digits > _significant_digits(size) for digits in twins),
        "has_rounder_twin": any(digits < _significant_digits(size) for digits in twins),
        "is_total": any(size - other in others and size != 2 * other for other in others),
    }


def _significant_digits(size: float) -> int:
    return len(f"{size:e}".partition("e")[0].replace(".", "").rstrip("0"))
