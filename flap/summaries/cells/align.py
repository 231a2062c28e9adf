"""From a summary to its `cells` form. Sentences that the table can't back are dropped."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from flap.facts.extract.mentions import find_mentions
from flap.facts.extract.statements import stated_claims
from flap.facts.numbers import is_number
from flap.facts.tokens import Token, sentences, split_words, tokenize
from flap.games.game import Game, Record
from flap.summaries.cells import wording
from flap.summaries.cells.fill import inflect
from flap.summaries.cells.judgements import holds
from flap.summaries.cells.references import (
    DAY,
    NUMBERS,
    OF_A_PLAYER,
    PLAYER_CELLS,
    PLAYERS,
    REFERENCES,
    Cast,
    cast_of,
    cell_reference,
    stated,
    with_owners,
)

_UNKNOWN = "<?>"
_TEAM_FORMS = {"full": "", "team_name": ":name", "city": ":city"}


@dataclass(frozen=True)
class Aligned:
    sentences: list[str]
    dropped: int


def common_words(texts: Iterable[str]) -> set[str]:
    """Words seen in lower case, which are no names when they start a sentence."""
    return {word for text in texts for word in split_words(text) if word.islower()}


def align(game: Game, text: str, common: Collection[str]) -> Aligned:
    cast = cast_of(game)
    spans = _references_by_offset(game, cast, text)
    kept: list[str] = []
    follows_a_kept_one = False
    all_sentences = sentences(tokenize(text))
    for tokens in all_sentences:
        whole = _rewritten(_replaced(tokens, spans, cast, kept))
        usable = (
            sentence
            for sentence in _parts(whole)
            if _is_backed(sentence, cast, kept, common)
            and (follows_a_kept_one or stands_alone(sentence))
        )
        sentence = next(usable, None)
        follows_a_kept_one = sentence is not None
        if sentence:
            kept.append(sentence)
    return Aligned(kept, len(all_sentences) - len(kept))


def stands_alone(sentence: str) -> bool:
    if wording.NEEDS_THE_SENTENCE_BEFORE.match(sentence):
        return False
    return not any(
        player is None and (word in OF_A_PLAYER or wording.HE.fullmatch(word))
        for word, player in with_owners(sentence.split())
    )


def _references_by_offset(game: Game, cast: Cast, text: str) -> dict[int, tuple[int, str | Record]]:
    """For each start of a name or a claim: its end, and its reference or its record."""
    players = {name: reference for reference, name in cast.names.items() if reference in PLAYERS}
    sides = {game.teams[0].name: "W", game.teams[1].name: "L"}
    spans: dict[int, tuple[int, str | Record]] = {}
    for mention in find_mentions(game, text):
        reference = players.get(mention.entity, _UNKNOWN)
        if mention.entity in sides:
            reference = f"<{sides[mention.entity]}{_TEAM_FORMS[mention.form]}>"
        spans[mention.start] = mention.end, reference
    for claim in stated_claims(game, text):
        record = Record(claim.entity or "", claim.attribute, int(claim.value))
        # One number said of two players can't be one reference.
        usable = claim.verdict == "supported" and claim.start not in spans
        spans[claim.start] = claim.end, record if usable else _UNKNOWN
    return spans


def _replaced(
    tokens: Sequence[Token],
    spans: dict[int, tuple[int, str | Record]],
    cast: Cast,
    kept: Sequence[str],
) -> list[str]:
    words: list[str] = []
    covered = 0
    for token in tokens:
        if token.start < covered:
            continue
        covered, meaning = spans.get(token.start, (token.end, token.text))
        if isinstance(meaning, Record):
            so_far = [*" ".join(kept).split(), *words]
            player = next((word for word in reversed(so_far) if word in PLAYERS), None)
            meaning = _reference_to(meaning, cast, player)
        words.append(DAY if meaning == cast.names.get(DAY) else meaning)
    # The model only ever sees plurals. Filling in makes the noun agree with the value.
    for index, word in enumerate(words):
        if word in PLAYER_CELLS:
            inflect(words, index + 1, plural=True)
    return words


def _reference_to(record: Record, cast: Cast, player: str | None) -> str:
    choices = [cell_reference(record.attribute, side) for side in (None, "W", "L")]
    return next((each for each in choices if cast.record(each, player) == record), _UNKNOWN)


def _rewritten(words: Sequence[str]) -> str:
    sentence = " ".join(words) + " "
    for pattern, replacement in wording.REWRITES:
        sentence = pattern.sub(replacement, sentence)
    return sentence.strip()


def _parts(sentence: str) -> list[str]:
    """The sentence, then its parts that are sentences too, those with most numbers first."""
    endings = [sentence[match.end() :] for match in wording.LINE_STARTS.finditer(sentence)]
    endings = [sentence, *endings]
    endings += [wording.LEAD_IN.sub(r"\1 ", ending) for ending in endings]
    parts = [part for ending in dict.fromkeys(endings) for part in _shorter_and_shorter(ending)]
    return sorted(parts, key=lambda part: -sum(word in NUMBERS for word in part.split()))


def _shorter_and_shorter(sentence: str) -> list[str]:
    """The sentence, then without each trailing clause in turn."""
    cuts = [match.start() for match in wording.NEW_CLAUSE.finditer(sentence)]
    # Only a sentence that opens with its subject is sure to have its main clause first.
    if not re.match(r"(?:The )?<[WL][^ ]* (?!, )|He ", sentence):
        cuts = []
    return [sentence, *(f"{sentence[:cut]} ." for cut in reversed(cuts))]


def _is_backed(sentence: str, cast: Cast, kept: Sequence[str], common: Collection[str]) -> bool:
    words = sentence.split()
    if words[-1] != "." or not NUMBERS.intersection(words) or words.count("(") != words.count(")"):
        return False
    plain = " ".join(word for word in words if word not in REFERENCES)
    plain = wording.HARMLESS.sub("", plain)
    if words[0] not in REFERENCES:
        if words[0].lower() not in common:
            return False
        plain = plain[:1].lower() + plain[1:]
    if (
        re.search(r"[A-Z\d<>]", plain)
        or wording.UNBACKED.search(plain)
        or any(map(is_number, plain.split()))
        or not holds(cast, words)
    ):
        return False
    everything = [*" ".join(kept).split(), *words]
    records = stated(cast, everything)
    return len(records) == len(set(records)) and all(
        cast.has(word, player) for word, player in with_owners(everything) if word in REFERENCES
    )
