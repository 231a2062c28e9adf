"""Corrects what the table contradicts, or removes the sentence where it has no one answer."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flap.facts.check.emphasis import BLANK, without_emphasis
from flap.facts.check.sentence import Sentence, read_sentences
from flap.facts.claims import claims_of
from flap.facts.extract.mentions import find_mentions, surname
from flap.facts.measures import player_named, rank_of, team_named
from flap.facts.numbers import ORDINALS, in_words
from flap.facts.verdicts import Claim
from flap.games.game import Game

# A correction can bring another mistake to light. After these rounds, sentences only go.
_CORRECTING_ROUNDS = 4

_NAMED = ("GAME-DAY", "GAME-ARENA", "GAME-CITY")
_OPPOSITES = {
    **dict.fromkeys(("defeated", "beat", "topped", "edged", "downed", "took down"), "lost to"),
    **dict.fromkeys(("lost to", "fell to"), "defeated"),
    "won": "lost",
    "lost": "won",
    "win": "loss",
    "victory": "loss",
    "loss": "win",
    "host": "visiting",
    "visiting": "host",
    "hosted": "visited",
    "visited": "hosted",
    "home": "road",
    "road": "home",
    "at home": "on the road",
    "on the road": "at home",
}
_RECORD_VERBS = {"improved": "fell", "improve": "fall", "improves": "falls", "improving": "falling"}
_RECORD_VERBS |= {worse: better for better, worse in _RECORD_VERBS.items()}
_NEW_RECORD = re.compile(r"\s+to\s+\d")
# After these words, or before these, the opposite would not be English or not be true.
_NO_OPPOSITE_AFTER = re.compile(r"\b(?:to|were|was|got|their|its)\s+$", re.IGNORECASE)
_TELLS_THE_RESULT = re.compile(
    r"\b(?:suffer|coast|cruis|roll|earn|secur|claim|pull|escap|seal|came\s+away)\w*"
    r"(?:\s+(?:to|with|out))?\s+(?:an?|the)\s+(?:\w+\s+)?$",
    re.IGNORECASE,
)
_NO_OPPOSITE_BEFORE = re.compile(r"\s+(?:over|to|against|with)\b")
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
_HIS_VERB = re.compile(r"\s+(?:added|followed|was|also|chipped|pitched|led|paced)\b")
_ALL = re.compile(r"\b(?:all|perfect(?:\s+\w+[\s-]+(?:of|for))?)[\s-]+$", re.IGNORECASE)
_PRONOUN = re.compile(r"(?<= )(?:he|his|they|their)(?= )")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def fix_text(game: Game, text: str) -> str:
    """The text without a contradiction. What needs no change stays, to the character."""
    rounds = 0
    while edits := sorted(_edits(game, text, correcting=rounds < _CORRECTING_ROUNDS)):
        pieces, done = [], 0
        for start, end, replacement in edits:
            pieces += [text[done:start], replacement]
            done = max(done, end)
        fixed = "".join([*pieces, text[done:]])
        text = fixed if text[-1].isspace() else fixed.rstrip()
        rounds += 1
    return text


def correction(game: Game, text: str, claim: Claim) -> str | None:
    """Words in the text's style that make a contradicted claim true. None if none would."""
    written = text[claim.start : claim.end]
    words: str | None
    if isinstance(claim.expected, int):
        is_all = _ALL.search(text, max(0, claim.start - 30), claim.start)
        words = None if is_all else _number(text, written, claim.expected)
    elif claim.attribute.endswith("-NAME") or claim.attribute == "PLAYER-TEAM":
        return _with_his_team(game, text, claim) or _name(game, written, claim)
    else:
        words = _word(game, text, claim)
    if words is None or claim.attribute in ("GAME-ARENA", "GAME-CITY"):
        return words
    if written.isupper() and len(written) > 1:
        return words.upper()
    return words[0].upper() + words[1:] if written[0].isupper() else words.lower()


def _edits(game: Game, text: str, correcting: bool) -> Iterator[_Edit]:
    text, follows_a_gap = without_emphasis(text), False
    for sentence in read_sentences(game, text):
        claims = claims_of(sentence)
        wrong = [claim for claim in claims if claim.verdict == "contradicted"]
        edits = _corrections(game, text, wrong, claims) if correcting or not wrong else None
        if edits is None:
            yield _removal(sentence)
        else:
            yield from edits
            if follows_a_gap and correcting:
                yield from _named_again(sentence)
        follows_a_gap = edits is None or (follows_a_gap and not sentence.cast.actors)


def _corrections(
    game: Game, text: str, wrong: Sequence[Claim], claims: Sequence[Claim]
) -> list[_Edit] | None:
    edits: set[_Edit] = set()
    for claim in wrong:
        words = correction(game, text, claim)
        # One number said of two players has one answer only if they have the same.
        answers = {each.expected for each in claims if each.start == claim.start}
        if words is None or len(answers) > 1:
            return None
        edits |= {_Edit(claim.start, claim.end, words), *_agreement(text, claim, words)}
    return list(edits)


def _removal(sentence: Sentence) -> _Edit:
    first = sentence.outline.offset
    stop = first + len(sentence.outline.symbols)
    text = sentence.text
    # Marks of emphasis go, or stay, with the sentence that they open.
    start = len(text[: sentence.starts[first]].rstrip(BLANK))
    if stop < len(sentence.starts):
        return _Edit(start, len(text[: sentence.starts[stop]].rstrip(BLANK)), "")
    return _Edit(start, len(text) - len(text[sentence.ends[stop - 1] :].lstrip(BLANK)), "")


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
    if is_team:
        name = f"{'The' if sentence.text[start].isupper() else 'the'} {name}"
    if pronoun[0] in ("his", "their"):
        name += " " * _is_tokenised(sentence.text) + ("'" if name.endswith("s") else "'s")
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


def _number(text: str, written: str, value: int) -> str:
    if written[0].isdigit() or not 0 <= value < 100:
        return str(value)
    return in_words(value).replace("-", " - " if _is_tokenised(text) else "-")


def _with_his_team(game: Game, text: str, claim: Claim) -> str | None:
    """For a player who strays into a passage about the other team."""
    written = text[claim.start : claim.end]
    names_him = any(each.entity == claim.entity for each in find_mentions(game, written))
    if claim.attribute == "PLAYER-TEAM" and names_him and _HIS_VERB.match(text, claim.end):
        return f"{written} of the {claim.expected}"
    return None


def _name(game: Game, written: str, claim: Claim) -> str | None:
    """The right name, in the form of the wrong one."""
    mentions = find_mentions(game, written)
    form = mentions[0].form if mentions else "full"
    words = None
    if team := team_named(game, str(claim.expected)):
        if form == "city" and (not team.city or game.home.city == game.visitor.city):
            form = "full"
        forms = {
            "city": team.city,
            "team_name": team.name,
            "full": team.full_name,
        }
        is_a_team = mentions and team_named(game, mentions[0].entity)
        words = forms.get(form) if is_a_team else None
        if claim.attribute == "TEAM-NAME" and not is_a_team:  # A player's name stood for the team.
            words = team.full_name
    elif player := player_named(game, str(claim.expected)):
        bearers = sum(surname(each.name) == surname(player.name) for each in game.players)
        words = surname(player.name) if form == "surname" and bearers == 1 else player.name
    return words.upper() if words and written.isupper() and len(written) > 3 else words


def _word(game: Game, text: str, claim: Claim) -> str | None:
    written = " ".join(text[claim.start : claim.end].lower().split())
    if claim.attribute in _NAMED or (written in ORDINALS and claim.expected in ORDINALS):
        return str(claim.expected)
    if claim.attribute.endswith("-SHOT"):
        return str(claim.expected).replace("-", " - " if _is_tokenised(text) else "-")
    if claim.attribute in ("TEAM-RESULT", "TEAM-VENUE") and claim.expected != "tied":
        if written in _RECORD_VERBS and _NEW_RECORD.match(text, claim.end):
            return _RECORD_VERBS[written]
        if claim.attribute == "TEAM-RESULT" and _TELLS_THE_RESULT.search(
            text, max(0, claim.start - 50), claim.start
        ):
            return None
        is_bound = _NO_OPPOSITE_AFTER.search(text, max(0, claim.start - 20), claim.start)
        is_bound = is_bound or _NO_OPPOSITE_BEFORE.match(text, claim.end)
        return None if is_bound and " " not in written else _OPPOSITES.get(written)
    if claim.expected == "double-double" and written.startswith("triple"):
        return "double" + written.removeprefix("triple")
    player = player_named(game, claim.entity)
    if player and written.startswith("game") and claim.attribute.endswith("_RANK_GAME"):
        is_first = rank_of(game, player, claim.attribute.removesuffix("_RANK_GAME"), "TEAM") == 1
        return "team" + written.removeprefix("game") if is_first else None
    return None


def _is_tokenised(text: str) -> bool:
    return 2 * (text.count(" .") + text.count(" ,")) > text.count(".") + text.count(",")
