"""Why a source can't be what a headline's number speaks of, whatever its value."""

from flap.headlines.check.kinds import OLDEST, PERHAPS
from flap.headlines.check.quantities import Quantity, Text
from flap.headlines.check.sources import Source, has_risen
from flap.headlines.check.units import YEARS, Kind, Unit, factor

_MEASURES = ("length", "area", "volume", "weight", "speed", "temperature")
_LIFELESS = ("vehicles", "buildings", "places", "weapons")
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
        if claimed.outcomes & {"dead", "injured", "arrested"} and not wanted and sort in _LIFELESS:
            return f"a count of {sort}"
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
        return source.unit == _unit_of_ordinal(claimed)
    kinds = {claimed.kind, source.kind}
    if kinds == {"age", "duration"}:
        # What began 26 years ago is 26 years old, but a man of 26 hasn't served 26 years.
        is_past = "ago" in article.around(operand.number)[1][:3] or not source.is_stated
        return source.size > OLDEST or (claimed.kind == "age" and is_past and not claimed.sort)
    if kinds == {"count", "ordinal"}:
        return True
    return source.is_stated and _is_said_otherwise(article, operand, headline, claimed)


def _is_said_otherwise(article: Text, operand: Quantity, headline: Text, claimed: Quantity) -> bool:
    """One of the two leaves out what the other spells out."""
    if claimed.kind == "date":
        months = [word[:3] for word in article.around(operand.number)[1][:2]]
        return operand.kind == "ordinal" and claimed.label in months
    if claimed.kind in ("duration", "age") and operand.kind == "ordinal":
        return claimed.unit == _unit_of_ordinal(operand)
    if claimed.kind == "ordinal" and operand.kind == "name":
        return operand.label == claimed.noun.stem[:1]
    if claimed.kind == "name":
        # MH370 is Flight 370, G20 is the Group of 20, and Q1 is the first quarter.
        place = operand.number.first - 1
        is_named = article.passage.is_capitalised(place - (article.words[place] == "of"))
        is_spelled_out = operand.noun.stem[:1] == claimed.label
        return operand.kind in ("count", "ordinal") and (is_named or is_spelled_out)
    if {claimed.kind, operand.kind} == {"count", "year"}:
        return claimed.noun.is_plural and claimed.noun == operand.noun
    if claimed.kind == "count" and operand.label == PERHAPS:
        return not _is_of_a_person(article, operand)
    if claimed.is_bare or (claimed.label == PERHAPS and not _is_of_a_person(headline, claimed)):
        return operand.kind in _MEASURES or (operand.kind == "count" and not operand.outcomes)
    if operand.is_bare and claimed.unit:
        # "Sentenced to ten years, he served four."
        beside = (each for each in article.quantities if each.sentence == operand.sentence)
        return claimed.kind == "age" or any(each.unit == claimed.unit for each in beside)
    return False


def _unit_of_ordinal(ordinal: Quantity) -> Unit | None:
    """A tenth anniversary comes after ten years, and a third day after three days."""
    return YEARS if ordinal.noun.stem in ("anniversari", "birthday") else ordinal.unit


def _is_of_a_person(text: Text, age: Quantity) -> bool:
    lead = text.around(age.number)[0][-3:]
    return not {"he", "she", "he's", "she's", "who", "died", "dead", "dies"}.isdisjoint(lead)


def _called(kind: Kind) -> str:
    names = {"money": "money", "percent": "a percentage", "name": "part of a name"}
    return names.get(kind) or f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
