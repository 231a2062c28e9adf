"""A single unknown word that has a stat line is a name, so the line isn't the last player's."""

import re
from collections.abc import Sequence

from flap.facts.extract.mentions import Name, NameFinder, is_common_word
from flap.facts.names import misspells, name_key
from flap.facts.numbers import is_number

_HAS_A_LINE = re.compile(
    r"(?:also )?(?:had|added|scored|posted|grabbed|tallied|recorded|contributed|finished|chipped"
    r"|went|shot|hit|made|put|poured|dished|pulled|followed|led|collected|totaled|managed) "
)
_NO_NAME = re.compile(
    r"it|she|we|you|who|which|each|all|none|an?other|others|(?:no|some|every)(?:body|one)|bench"
    r"|there|these|those|hosts|visitors|turnovers|defense|offense|\w+ing"
)


class LoneNameFinder(NameFinder):
    def _name_at(self, words: Sequence[str], start: int) -> Name | None:
        if name := super()._name_at(words, start):
            return name
        word, key = words[start], name_key(words[start])
        if not _HAS_A_LINE.match(" ".join(words[start + 1 : start + 4])):
            return None
        if is_common_word(word) or is_number(word) or _NO_NAME.fullmatch(key):
            return None
        fits = [name for name, _, family in self._players if misspells(key, family)]
        return Name(start, start + 1, "player", fits[0] if len(fits) == 1 else None, "surname")
