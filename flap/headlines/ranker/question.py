"""An article and its blank, analysed once for both of the ranker's models."""

from dataclasses import dataclass, replace

from flap.headlines.calculator import UNITS
from flap.headlines.ranker.alignment import Alignment, align
from flap.headlines.ranker.answers import magnitude
from flap.headlines.ranker.blank import Blank, read_blank
from flap.headlines.ranker.candidates import RESTATEMENTS, Derivation, derive
from flap.headlines.ranker.mentions import Passage
from flap.headlines.ranker.traits import find_traits
from flap.headlines.ranker.usage import Expectation, Usage
from flap.headlines.ranker.widening import widen


@dataclass(frozen=True)
class Question:
    passage: Passage
    blank: Blank
    alignments: list[Alignment]
    traits: list[list[str]]
    expectation: Expectation
    derivations: list[Derivation]
    wide: bool = False

    def scale_fits(self, derivation: Derivation) -> bool:
        """Whether the answer is in the thousands or millions that the headline supplies."""
        scale = UNITS.get(derivation.unit) or self.passage.mentions[derivation.sources[0]].scale
        return scale == UNITS.get(self.blank.ending, 1)

    def unit_fits(self, derivation: Derivation) -> bool:
        unit = derivation.unit
        if not unit or unit in UNITS:
            unit = self.passage.stem_at(self.passage.mentions[derivation.sources[0]].end)
        return unit == self.blank.stem_after()

    def is_taken(self, derivation: Derivation) -> bool:
        """Whether the headline already shows this number, in this form or another."""
        source = self.passage.mentions[derivation.sources[0]]
        shown = self.blank.other_numerals
        if derivation.kind in RESTATEMENTS and float(source.value or 0) * source.scale in shown:
            return True
        return magnitude(derivation.answer) in shown


def ask(
    passage: Passage, masked_headline: str, usage: Usage, is_training: bool, wide: bool = False
) -> Question:
    """A training article is among those that `usage` counted, and its own counts are left out."""
    blank = read_blank(masked_headline)
    rarity = {word: usage.rarity(word, is_training) for word in blank.word_distances}
    alignments, traits = align(passage, blank, rarity), find_traits(passage)
    expectation = Expectation(usage, blank, passage if is_training else None)
    derivations = derive(passage)
    if wide:
        stand_ins, more = widen(passage, blank, derivations)
        derivations += more
        if stand_ins:
            alignments += align(replace(passage, mentions=stand_ins), blank, rarity)
            traits += [[] for _ in stand_ins]
            passage = replace(passage, mentions=passage.mentions + stand_ins)
    return Question(passage, blank, alignments, traits, expectation, derivations, wide)
