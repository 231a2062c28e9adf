"""From a `cells` text to prose: the table fills in each reference."""

import re
from collections import Counter

from flap.facts.extract.mentions import surname
from flap.facts.numbers import spell
from flap.facts.tokens import detokenize, split_words
from flap.games.game import Game
from flap.summaries.cells import wording
from flap.summaries.cells.judgements import holds
from flap.summaries.cells.references import (
    BEST_POINTS,
    NUMBERS,
    PLAYERS,
    REFERENCES,
    TRAITS,
    Cast,
    cast_of,
    with_owners,
)

_REFERENCE = re.compile("|".join(map(re.escape, REFERENCES)))
_PLURAL = {singular: plural for plural, singular in wording.SINGULAR.items()}
_STARTS_WITH_A_VOWEL_SOUND = re.compile(r"8\d?|11|18|eight")


def cell_words(text: str) -> list[str]:
    return _REFERENCE.sub(r" \g<0> ", text).split()


def fill(game: Game, text: str) -> str:
    """Write out a decoded text, less any sentence that is unfinished, numberless or untrue."""
    cast = cast_of(game)
    owned = list(with_owners(cell_words(text)))
    ends = [index + 1 for index, (word, _) in enumerate(owned) if word == "."]
    words: list[str] = []
    named: set[str] = set()
    short = _short_names(game)
    for start, end in zip([0, *ends], ends, strict=False):
        sentence = owned[start:end]
        # A sentence that names a player stays if the next one goes on about him.
        players = {word for word, _ in sentence if word in PLAYERS}
        about_them = (word for word, player in owned[start : ends[-1]] if player in players)
        own = [word for word, _ in sentence]
        if NUMBERS.intersection([*own, *about_them]) and holds(cast, own):
            words += _filled(sentence, cast, short, named)
    return detokenize(words)


def inflect(words: list[str], start: int, plural: bool) -> None:
    """Make the noun that a number counts agree with it. `start` is just after the number."""
    if words[start : start + 1] == ["-"]:  # "a 21-point game"
        return
    forms = _PLURAL if plural else wording.SINGULAR
    for index in range(start, min(start + 4, len(words))):
        is_a_modifier = words[index + 1 : index + 2] == ["-"]
        if words[index] in forms and not is_a_modifier:
            words[index] = forms[words[index]]
            return
        if words[index] not in wording.BEFORE_A_NOUN:
            return


def _filled(
    sentence: list[tuple[str, str | None]], cast: Cast, short: dict[str, str], named: set[str]
) -> list[str]:
    words = [word for word, _ in sentence]
    for index, (word, player) in enumerate(sentence):
        record = cast.record(word, player)
        if record:
            words[index] = _number(
                record.value, words[index - 1] if index else "", words[index + 1]
            )
            inflect(words, index + 1, plural=record.value != 1)
            if word in BEST_POINTS:
                words[index] = f"{BEST_POINTS[word]} {words[index]}"
            if index and words[index - 1] in ("a", "an"):
                vowel = _STARTS_WITH_A_VOWEL_SOUND.fullmatch(words[index])
                words[index - 1] = "an" if vowel else "a"
        elif word in cast.names:
            name = cast.names[word]
            words[index] = short.get(name, name) if word in named else name
            named.add(word)
            if words[index + 1] == "'" and not words[index].endswith("s"):
                words[index + 1] = "'s"
        elif word in TRAITS:
            words[index] = TRAITS[word]
    words[0] = words[0][0].upper() + words[0][1:]
    return [piece for word in words for piece in split_words(word)]


def _number(value: int, before: str, after: str) -> str:
    """Small numbers are spelled out, except in pairs such as 7-of-11."""
    in_a_pair = "-" in (before, after) or "(" in before or after in ("percent", "%", "of", "for")
    return spell(value) if 0 <= value < 10 and not in_a_pair else str(value)


def _short_names(game: Game) -> dict[str, str]:
    """The surname of each player whom it singles out."""
    surnames = {player.name: surname(player.name) for player in game.players}
    taken = Counter(
        [*surnames.values(), *(word for team in game.teams for word in (team.name, team.city))]
    )
    return {name: short for name, short in surnames.items() if taken[short] == 1}
