"""Why a source can't be what a headline's number speaks of, whatever its value."""

from flap.headlines.check.kinds import PERHAPS
from flap.headlines.check.quantities import Quantity, Text
from flap.headlines.check.sources import Source, has_risen
from flap.headlines.check.units import YEARS, Kind, factor

# A headline's kind, and the other kinds that may be its source.
_AKIN: dict[Kind, tuple[Kind, ...]] = {
    "count": ("ordinal",),
    "ordinal": ("count",),
    "age": ("duration",),
    "duration": ("age",),
}
_MEASURES = ("length", "area", "volume", "weight", "speed", "temperature")
_COMPATIBLE = ({"missing", "rescued"}, {"injured", "rescued"}, {"displaced", "rescued"})


def conflict(article: Text, source: Source, headline: Text, claimed: Quantity) -> str:
    """What the source is instead, in words. Empty if it may be the claim's."""
    if is_same_name(article, source, headline, claimed):
        return ""
    if not _is_of_its_kind(article, source, headline, claimed):
        return _called(source.kind)
    if source.unit and factor(source.unit, claimed.unit) is None:
        return f"in another {'currency' if source.kind == 'money' else 'unit'}"
    for operand in source.operands if claimed.kind in ("count", "ordinal") else ():
        pairs = [{own, other} for own in claimed.outcomes for other in operand.outcomes]
        if pairs and not any(len(pair) == 1 or pair in _COMPATIBLE for pair in pairs):
            return f"a count of the {' and '.join(sorted(operand.outcomes))}"
        sort, wanted = operand.sort, claimed.sort
        is_counted = operand.noun.is_plural and operand.kind == claimed.kind == "count"
        if is_counted and sort and wanted and claimed.noun.is_plural and sort != wanted:
            return f"a count of {sort}"
    direction = source.operands[0].direction if source.is_stated else ""
    if source.way == "change":
        direction = "up" if has_risen(article, source) else "down"
    if direction and claimed.direction and direction != claimed.direction:
        return "a rise" if direction == "up" else "a fall"
    return ""


def is_same_name(article: Text, source: Source, headline: Text, claimed: Quantity) -> bool:
    """Both follow one capitalised word, as in "Flight 447", and neither has a unit."""
    own, other = claimed.number.first - 1, source.operands[0].number.first - 1
    if not source.is_stated or min(own, other) < 0 or not article.passage.is_capitalised(other):
        return False
    is_inside = other > 0 and article.passage.sentences[other - 1] == source.operands[0].sentence
    has_unit = claimed.unit or source.unit or claimed.outcomes
    return is_inside and not has_unit and headline.words[own] == article.words[other]


def _is_of_its_kind(article: Text, source: Source, headline: Text, claimed: Quantity) -> bool:
    operand = source.operands[0]
    if source.kind == claimed.kind:
        return claimed.kind not in ("name", "date") or operand.label == claimed.label
    if claimed.kind == "ordinal" and source.kind in ("duration", "age"):
        # A tenth anniversary comes after ten years, and a third day after three days.
        is_yearly = claimed.noun.stem in ("anniversari", "birthday")
        return source.unit == (YEARS if is_yearly else claimed.unit)
    if source.kind in _AKIN.get(claimed.kind, ()):
        if claimed.kind == "age":
            return claimed.label == "old"
        return source.kind != "age" or operand.label == "old"
    if not source.is_stated:
        return False
    if claimed.kind == "date":
        return source.kind == "ordinal" and claimed.label in (
            w[:3] for w in article.around(operand.number)[1][:2]
        )
    if claimed.kind == "duration" and source.kind == "ordinal":
        return source.unit == claimed.unit or operand.noun.stem == "anniversari"
    if claimed.kind == "name":
        # MH370 is Flight 370, and Q1 is the first quarter.
        is_named = article.passage.is_capitalised(operand.number.first - 1)
        is_spelled_out = operand.noun.stem[:1] == claimed.label
        return source.kind in ("count", "ordinal") and (is_named or is_spelled_out)
    if {claimed.kind, source.kind} == {"count", "year"}:
        return claimed.noun.is_plural and claimed.noun == operand.noun
    if claimed.kind == "count" and operand.label == PERHAPS:
        return not _is_of_a_person(article, operand)
    if claimed.is_bare or (claimed.label == PERHAPS and not _is_of_a_person(headline, claimed)):
        return source.kind in _MEASURES or (source.kind == "count" and not operand.outcomes)
    if operand.is_bare and claimed.unit:
        # "Sentenced to ten years, he served four."
        beside = (each for each in article.quantities if each.sentence == operand.sentence)
        return claimed.kind == "age" or any(each.unit == claimed.unit for each in beside)
    return False


def _is_of_a_person(text: Text, age: Quantity) -> bool:
    lead = text.around(age.number)[0][-3:]
    return not {"he", "she", "he's", "she's", "who", "died", "dead", "dies"}.isdisjoint(lead)


def _called(kind: Kind) -> str:
    names = {"money": "money", "percent": "a percentage", "name": "part of a name"}
    return names.get(kind) or f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
