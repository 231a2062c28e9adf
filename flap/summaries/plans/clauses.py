"""A sentence's words, claims and names, and the shorter sentences that can be cut from it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flap.facts.check.sentence import Sentence
from flap.facts.claims import claims_of
from flap.facts.extract.mentions import Name
from flap.facts.measures import player_named, team_named
from flap.facts.tokens import split_words
from flap.facts.verdicts import Claim
from flap.games.game import Game
from flap.summaries.plans import cues


class Clause(NamedTuple):
    words: list[str]
    claims: list[tuple[int, int, Claim]]
    """Each after the indices at which its words start and stop."""
    names: list[Name]


def clause_of(sentence: Sentence, its_claims: Sequence[Claim] | None = None) -> Clause:
    outline = sentence.outline
    places = range(outline.offset, outline.offset + len(outline.symbols))
    starts, ends = ([each[place] for place in places] for each in (sentence.starts, sentence.ends))
    claims = [
        (sum(end <= claim.start for end in ends), sum(start < claim.end for start in starts), claim)
        for claim in (claims_of(sentence) if its_claims is None else its_claims)
    ]
    words = split_words(sentence.text[starts[0] : ends[-1]])
    return Clause(words, claims, list(outline.names.values()))


def usable_parts(game: Game, whole: Clause) -> Iterator[Clause]:
    """The sentence and its parts that are sentences too, those with most claims first."""
    endings = [whole, *_endings(game, whole)]
    parts = [part for ending in endings for part in (ending, *_beginnings(ending))]
    return iter(sorted(parts, key=lambda part: -len(part.claims)))


def _beginnings(whole: Clause) -> Iterator[Clause]:
    """The sentence without each trailing clause in turn."""
    words, first = whole.words, min(whole.names, default=None)
    # Only a sentence that opens with its subject is sure to have its main clause first.
    if not first or first.start > (words[0] == "The") or "," in words[first.stop : first.stop + 1]:
        return
    for cut in reversed(range(len(words))):
        if words[cut] == "," and cues.NEW_CLAUSE.match(" ".join(words[cut + 1 : cut + 3])):
            claims = [each for each in whole.claims if each[0] < cut]
            yield Clause([*words[:cut], "."], claims, [n for n in whole.names if n.start < cut])


def _endings(game: Game, whole: Clause) -> Iterator[Clause]:
    """ "It was easy, as they led 50-30" gives "The Herons led 50-30"."""
    for index, word in enumerate(whole.words):
        opens = whole.words[index - 1] in cues.CLAUSE_OPENERS if index else word == "They"
        if not opens or word.lower() not in ("he", "they"):
            continue
        claims = [each for each in whole.claims if each[0] > index]
        names = [name for name in whole.names if name.start > index]
        owner = claims[0][2].entity if claims else None
        if word == "he" and owner and player_named(game, owner):
            subject, name = [owner], Name(0, 1, "player", owner, "full")
        elif word != "he" and owner and team_named(game, owner):
            # In "they held the Foxes to 80", the first claim is the other team's.
            others = {team.name for team in game.teams} - {each.entity for each in names}
            if not others:
                continue
            owner = owner if owner in others else others.pop()
            subject, name = ["The", owner], Name(1, 2, "team", owner, "team_name")
        else:
            continue
        shift = len(subject) - index - 1
        yield Clause(
            [*subject, *whole.words[index + 1 :]],
            [(start + shift, stop + shift, claim) for start, stop, claim in claims],
            [name, *(n._replace(start=n.start + shift, stop=n.stop + shift) for n in names)],
        )
