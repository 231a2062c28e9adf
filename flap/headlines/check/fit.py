"""How well a source suits the place of a headline's number, whatever its value."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from flap.headlines.check.conflicts import is_same_name
from flap.headlines.check.counted import word_set
from flap.headlines.check.quantities import WHOLE, Quantity, Text
from flap.headlines.check.restating import converted
from flap.headlines.check.sources import Source
from flap.headlines.ranker.words import NUMBER, stop_stems

# Set by hand. A lead of 1 is a slight preference, and one of 4 a clear one.
WEIGHTS = {
    "near words": 2.0,
    "sentence words": 2.0,
    "early": 2.0,
    "repeated": 0.5,
    "same noun": 2.0,
    "same sort": 0.5,
    "other noun": -0.5,
    "same outcome": 2.5,
    "same direction": 1.0,
    "same name": 4.0,
    "same lead": 0.5,
    "other kind": -2.0,
    "other unit": -1.5,
    "odd size": -3.0,
    "named": -1.5,
    "whole": -2.0,
    "old value": -2.5,
    "aside": -1.0,
    "one": -1.5,
    "vague": -2.0,
    "ungrammatical": -3.0,
}
COSTS = {
    "stated": 0.0,
    "dateline": 0.0,
    "share": 0.5,
    "years since": 1.5,
    "years between": 2.5,
    "year before": 2.0,
    "year after": 3.0,
    "sum": 2.0,
    "change": 1.5,
    "margin": 1.5,
    "remainder": 2.5,
}
_VAGUE = word_set("a an single couple couples pair both twin twins duo double doubled twice")
_CHANGING = ("count", "money", "percent")
_REACH = 25


class Slot:
    """The place of one number in a headline, against one article."""

    def __init__(self, article: Text, headline: Text, claimed: Quantity) -> None:
        self.article, self.headline, self.claimed = article, headline, claimed
        self._overlaps: dict[int, tuple[float, float]] = {}

    def fit(self, source: Source) -> float:
        signs = self.signs(source)
        return sum(WEIGHTS[name] * value for name, value in signs.items()) - COSTS[source.way]

    def signs(self, source: Source) -> Mapping[str, float]:
        """A calculation has the mean of its operands'."""
        each = [self._of_operand(operand) for operand in source.operands]
        signs = {name: sum(own[name] for own in each) / len(each) for name in each[0]}
        if len(each) > 1 and signs["same outcome"] == 1:
            signs["vague"] = 0  # "A woman and two men were killed" makes three.
        claimed, number = self.claimed, self.claimed.number
        value = converted(source, claimed, number.scale).value
        is_fraction = claimed.kind in ("fraction", "percent", "money") and number.scale == 1
        if claimed.kind == "year":
            is_odd = False
        elif number.scale > 1:
            is_odd = not 0.9 <= value < 1000
        else:
            is_odd = value >= 10_000 or (value < 0.9 and not is_fraction)
        is_one = source.size == 1 and claimed.noun.is_plural and claimed.kind == "count"
        return signs | {
            "same name": is_same_name(self.article, source, self.headline, claimed),
            "other kind": source.kind != claimed.kind,
            "other unit": bool(source.unit and claimed.unit and source.unit != claimed.unit),
            "odd size": is_odd,
            "old value": source.is_stated and self._is_outdated(source.operands[0]),
            "ungrammatical": is_one
            or (source.is_stated and value.denominator > 1 and claimed.kind == "ordinal"),
        }

    @cached_property
    def words(self) -> dict[str, float]:
        """The headline's topics. One counts for more near the number, and if it is rare."""
        passage, number = self.headline.passage, self.claimed.number
        counts = Counter(self.article.passage.topics)
        weights: dict[str, float] = {}
        for place, (stem, topic) in enumerate(zip(passage.stems, passage.topics, strict=True)):
            is_own = number.first <= place < number.stop + bool(self.claimed.unit)
            if is_own or stem in stop_stems() or stem in (NUMBER, "$", "%", "old"):
                continue
            distance = number.first - 1 - place if place < number.first else place - number.stop
            weight = (0.4 + 0.6 * 0.6**distance) / max(counts[topic], 1) ** 0.3
            weights[topic] = max(weight, weights.get(topic, 0))
        return weights

    def _is_outdated(self, operand: Quantity) -> bool:
        """The 6.5 of "fell from 6.5% to 5.9%", unless the headline says "from" too."""
        before, after = self.article.around(operand.number)
        is_old = "from" in before[-2:] and "to" in after[:3] and operand.kind in _CHANGING
        return is_old and "from" not in self.headline.around(self.claimed.number)[0][-3:]

    def _of_operand(self, operand: Quantity) -> dict[str, float]:
        article, claimed, number = self.article, self.claimed, operand.number
        near, in_sentence = self._overlap(operand)
        before, after = article.around(number)
        lead = self.headline.around(claimed.number)[0][-1:]
        is_counted = claimed.kind in ("count", "ordinal") and not claimed.is_bare
        nouns = article.passage.topics[number.stop : number.stop + min(len(after), 3)]
        is_same_noun = bool(claimed.noun.stem) and claimed.noun.topic in (
            operand.noun.topic,
            *nouns,
        )
        wanted = "people" if claimed.outcomes else claimed.sort
        is_same_sort = bool(wanted) and operand.sort == wanted
        is_named = len(before) > 1 and article.passage.is_capitalised(number.first - 1)
        return {
            "near words": near,
            "sentence words": in_sentence,
            "early": 0.7**operand.sentence if operand.sentence >= 0 else 0.3,
            "repeated": self._sizes[operand.kind, number.size] > 1,
            "same noun": is_counted and is_same_noun,
            "same sort": is_counted and is_same_sort,
            "other noun": is_counted
            and operand.noun.is_plural
            and not (is_same_noun or is_same_sort),
            "same outcome": bool(claimed.outcomes & operand.outcomes),
            "same direction": bool(claimed.direction) and claimed.direction == operand.direction,
            "same lead": bool(lead) and lead == before[-1:] and lead[0] not in "$£€",
            "named": is_named and operand.kind == "count" and not operand.noun.is_plural,
            "aside": before.count("(") > before.count(")") and operand.sentence >= 0,
            "one": number.spelling.lower() in ("one", "first") and operand.kind == "count",
            "whole": operand.label == WHOLE and claimed.label != WHOLE,
            "vague": number.spelling.lower() in _VAGUE,
        }

    @cached_property
    def _sizes(self) -> Counter[tuple[str, object]]:
        return Counter((each.kind, each.number.size) for each in self.article.quantities)

    def _overlap(self, operand: Quantity) -> tuple[float, float]:
        """The headline's words by their nearness to it, and their share that its sentence has."""
        number, passage = operand.number, self.article.passage
        if number.first not in self._overlaps:
            nearest: dict[str, int] = {}
            last = min(number.stop + _REACH, len(passage.topics))
            for place in range(max(number.first - _REACH, 0), last):
                topic = passage.topics[place]
                if topic in self.words and passage.sentences[place] == operand.sentence:
                    distance = max(number.first - 1 - place, place - number.stop, 0)
                    nearest[topic] = min(distance, nearest.get(topic, _REACH))
            near = sum(self.words[topic] * 0.85**distance for topic, distance in nearest.items())
            share = sum(self.words[topic] for topic in nearest) / (sum(self.words.values()) or 1)
            self._overlaps[number.first] = near, share
        return self._overlaps[number.first]
