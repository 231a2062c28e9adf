"""Corrects what the table surely contradicts, or removes the sentence if it has no one answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from flap.facts.aliases import Aliases
from flap.facts.check.emphasis import BLANK, without_emphasis
from flap.facts.check.sentence import Sentence, read_sentences
from flap.facts.claims import extract_claims
from flap.facts.corrections import correction, has_a_nickname, is_tokenised
from flap.facts.measures import team_named
from flap.facts.numbers import is_number
from flap.facts.verdicts import Claim
from flap.games.game import Game

__all__ = ["ClaimsIn", "correction", "fix_text"]

ClaimsIn = Callable[[Game, str], list[Claim]]

# A correction can bring another mistake to light. After these rounds, sentences only go.
_CORRECTING_ROUNDS = 4

_NOUNS = (
    "point|rebound|board|assist|dime|helper|steal|block|rejection|swat|turnover|giveaway|minute"
    "|shot|attempt|pointer|three|triple|trey|foul|throw|goal|time|player|starter|swipe|theft"
)
_COUNTED = re.compile(
    r"(?:\s+(?:total|made|blocked|offensive|defensive|personal|free|field|three|3|shot)"
    rf"(?:\s*-)?)*\s*\b(?:{_NOUNS})(?P<plural>s?)\b(?!\s*-\s*[a-z])",
    re.IGNORECASE,
)
_MODIFIER = re.compile(
    r"\s+(?:\w+\s+)?(?:win|victory|loss|defeat|lead|deficit|effort|night|game)\b"
)
_IN_A_PAIR = re.compile(r"\d[\s-]+(?:(?:of|for)[\s-]+)?$")
_ARTICLE = re.compile(r"\b(an?)\s+$", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"8\d?\b|11\b|18\b|[aei]|o(?!ne)", re.IGNORECASE)
_PRONOUN = re.compile(r"(?<= )(?:he|his|they|their)(?= )")
_BEFORE_A_COUNT = re.compile(r"\s+(?:of\s+)?(?=\w+\s+(?:\w+\s+)?[a-z]+s\b)")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def fix_text(
    game: Game, text: str, *, aliases: Aliases | None = None, claims_in: ClaimsIn | None = None
) -> str:
    """The text without a sure contradiction. What needs no change stays, to the character.

    Args:
        game: The table to ask.
        text: Prose, or tokens with spaces between them.
        aliases: Nicknames, each with the name that the table has.
        claims_in: Finds a text's claims. The default is `extract_claims`, with the aliases.
    """
    find = claims_in or partial(extract_claims, aliases=aliases)
    rounds = 0
    while edits := sorted(
        _edits(game, text, find(game, text), aliases, rounds < _CORRECTING_ROUNDS)
    ):
        pieces, done = [], 0
        for start, end, replacement in edits:
            pieces += [text[done:start], replacement]
            done = max(done, end)
        fixed = "".join([*pieces, text[done:]])
        text = fixed if text[-1].isspace() else fixed.rstrip()
        rounds += 1
    return text


def _edits(
    game: Game, text: str, claims: Sequence[Claim], aliases: Aliases | None, correcting: bool
) -> Iterator[_Edit]:
    if not any(map(_is_surely_wrong, claims)):
        return
    text, follows_a_gap = without_emphasis(text), False
    for sentence in read_sentences(game, text, aliases):
        first, stop = _words_of(sentence)
        own = [c for c in claims if sentence.starts[first] <= c.start < sentence.ends[stop - 1]]
        wrong = list(filter(_is_surely_wrong, own))
        edits = _corrections(game, text, wrong, own) if correcting or not wrong else None
        if edits is None:
            yield _removal(sentence)
        else:
            yield from edits
            if follows_a_gap and correcting:
                yield from _named_again(sentence)
        follows_a_gap = edits is None or (follows_a_gap and not sentence.cast.actors)


def _is_surely_wrong(claim: Claim) -> bool:
    return claim.verdict == "contradicted" and claim.sure


def _words_of(sentence: Sentence) -> tuple[int, int]:
    first = sentence.outline.offset
    return first, first + len(sentence.outline.symbols)


def _corrections(
    game: Game, text: str, wrong: Sequence[Claim], claims: Sequence[Claim]
) -> list[_Edit] | None:
    edits: set[_Edit] = set()
    for claim in wrong:
        words = correction(game, text, claim)
        if words is None and (dropped := _without_its_rank(text, claim)):
            edits.add(dropped)
            continue
        # One number said of two players has one answer only if they have the same.
        answers = {
            each.expected
            for each in claims
            if (each.start, each.attribute) == (claim.start, claim.attribute)
        }
        if words is None or len(answers) > 1:
            return None
        edits |= {_Edit(claim.start, claim.end, words), *_agreement(text, claim, words)}
    return list(edits)


def _without_its_rank(text: str, claim: Claim) -> _Edit | None:
    """ "A team-high 20 points" gives "20 points", which keeps the rest of the sentence."""
    article = _ARTICLE.search(text, max(0, claim.start - 20), claim.start)
    count = _BEFORE_A_COUNT.match(text, claim.end)
    if "_RANK_" not in claim.attribute or not article or article[1] != "a":
        return None
    if count and is_number(text[count.end() :].split(maxsplit=1)[0]):
        return _Edit(article.start(), count.end(), "")
    # "20 points, a team high, and"
    before = text[: article.start()].rstrip()
    if before.endswith(",") and text[claim.end :].lstrip().startswith((",", ".")):
        return _Edit(len(before[:-1].rstrip()), claim.end, "")
    return None


def _removal(sentence: Sentence) -> _Edit:
    first, stop = _words_of(sentence)
    text = sentence.text
    # Marks of emphasis go, or stay, with the sentence that they open.
    start = len(text[: sentence.starts[first]].rstrip(BLANK))
    end = len(text) - len(text[sentence.ends[stop - 1] :].lstrip(BLANK))
    if stop == len(sentence.starts):
        return _Edit(start, end, "")
    following = len(text[: sentence.starts[stop]].rstrip(BLANK))
    # The last sentence of a paragraph leaves the break behind.
    if "\n" in text[end:following] and text[:start].rstrip(" ")[-1:] not in ("", "\n"):
        return _Edit(len(text[:start].rstrip(" ")), end, "")
    return _Edit(start, following, "")


def _named_again(sentence: Sentence) -> Iterator[_Edit]:
    """A pronoun whose sentence has gone gives way to the name, or it would mean someone else."""
    pronoun = _PRONOUN.search(sentence.line)
    if pronoun is None or any(place < pronoun.start() for place in sentence.outline.names):
        return
    is_team = pronoun[0].startswith("the")
    name = (sentence.cast.team if is_team else sentence.cast.player).entity
    if name is None:
        return
    start, end = sentence.offsets(*pronoun.span())
    team = team_named(sentence.game, name) if is_team else None
    if team and not has_a_nickname(team):
        name = team.full_name
    elif team:
        name = f"{'The' if sentence.text[start].isupper() else 'the'} {name}"
    if pronoun[0] in ("his", "their"):
        name += " " * is_tokenised(sentence.text) + ("'" if name.endswith("s") else "'s")
    yield _Edit(start, end, name)


def _agreement(text: str, claim: Claim, words: str) -> Iterator[_Edit]:
    """The article before new words, and the noun that a new number counts."""
    nearby = max(0, claim.start - 20)
    if article := _ARTICLE.search(text, nearby, claim.start):
        n = "N" if article[1].isupper() and words.isupper() else "n"
        yield _Edit(*article.span(1), article[1][0] + n * bool(_VOWEL_SOUND.match(words)))
    noun = _COUNTED.match(text, claim.end)
    if (
        not noun
        or not isinstance(claim.expected, int)
        or _IN_A_PAIR.search(text, nearby, claim.start)
    ):
        return
    # In "a 12 point win" the noun stays singular.
    if noun["plural"] or (claim.value == 1 and not _MODIFIER.match(text, noun.end())):
        s = "S" if noun[0].isupper() else "s"
        yield _Edit(*noun.span("plural"), s * (claim.expected != 1))
