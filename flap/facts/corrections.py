"""The words that make one contradicted claim true, in the text's own style."""

import re

from flap.facts.extract.mentions import find_mentions, surname
from flap.facts.measures import player_named, rank_of, team_named
from flap.facts.names import NBA_TEAMS
from flap.facts.numbers import ORDINALS, in_words, is_number, ordinal
from flap.facts.verdicts import SOMEONE_ELSE, Claim
from flap.games.game import Game, Team

# The `expected` of these attributes describes the truth. That of any other can stand in the text.
_DESCRIBED = re.compile(
    r"TEAM-(?:RESULT|VENUE|LEAD|LARGEST_LEAD)|GAME-(?:MARGIN|LENGTH)|PLAYER-(?:ROLE|DOUBLE)"
    r"|.*_(?:EDGE|FIGURES|(?:RANK|OTHERS)_\w+|(?:ORDER|VERSUS)\+.*)"
)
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
_ALL = re.compile(r"\b(?:all|perfect(?:\s+\w+[\s-]+(?:of|for))?)[\s-]+$", re.IGNORECASE)
_QUANTITY = re.compile(r"(?:an?|no)(?: single| lone| (?:pair|couple|trio)(?: of)?|.*dozen)?")
_ORDINAL_DIGITS = re.compile(r"\d+(?:st|nd|rd|th)")
_AFTER_THE = re.compile(r"\bthe\s+(?:\w+\s+)?$", re.IGNORECASE)


def correction(game: Game, text: str, claim: Claim) -> str | None:
    """Words in the text's style that make a contradicted claim true. None if none would."""
    written, expected = text[claim.start : claim.end], claim.expected
    words: str | None
    if expected is None or expected == SOMEONE_ELSE:
        return None
    if not isinstance(expected, str):
        is_all = _ALL.search(text, max(0, claim.start - 30), claim.start)
        words = None if is_all else _number(text, written.lower(), expected)
    elif claim.attribute.endswith("-NAME") or claim.attribute == "PLAYER-TEAM":
        return _name(game, text, claim)
    elif _DESCRIBED.fullmatch(claim.attribute) or claim.attribute.endswith("-SHOT"):
        words = _word(game, text, claim)
    else:
        words = expected
    if not words or claim.attribute in ("GAME-ARENA", "GAME-CITY"):
        return words
    if written.isupper() and len(written) > 1 and not (words is expected and len(written) < 4):
        return words.upper()
    if written[0].isupper():
        return words[0].upper() + words[1:]
    return words.lower() if claim.attribute == "GAME-DAY" else words


def has_a_nickname(team: Team) -> bool:
    """Whether a team's name stands without its first words, unlike the "Ilda" of "Santa Ilda"."""
    return team.name in NBA_TEAMS or team.name.endswith("s")


def is_tokenised(text: str) -> bool:
    return 2 * (text.count(" .") + text.count(" ,")) > text.count(".") + text.count(",")


def _number(text: str, written: str, value: float) -> str | None:
    """None for an idiom such as "scoreless", which no number can replace."""
    if (
        isinstance(value, int)
        and value > 0
        and (written in ORDINALS or _ORDINAL_DIGITS.fullmatch(written))
    ):
        return ordinal(value, in_digits=written not in ORDINALS)
    if written[0].isdigit() or written[0] == ".":
        return str(value)
    if not (all(map(is_number, re.findall(r"\w+", written))) or _QUANTITY.fullmatch(written)):
        return None
    if not isinstance(value, int) or not 0 <= value < 100:
        return str(value)
    return in_words(value).replace("-", " - " if is_tokenised(text) else "-")


def _name(game: Game, text: str, claim: Claim) -> str | None:
    """The right name, in the form of the wrong one."""
    written = text[claim.start : claim.end]
    mentions = find_mentions(game, written)
    form = mentions[0].form if mentions else "full"
    words = None
    if team := team_named(game, str(claim.expected)):
        if form == "city" and (not team.city or game.home.city == game.visitor.city):
            form = "full"
        # "For Corvale" has no article, so it can't become "for Hawks".
        wrong = team_named(game, mentions[0].entity) if mentions else None
        has_article = _AFTER_THE.search(text, max(0, claim.start - 20), claim.start)
        is_a_place = wrong and not (has_article or (wrong.city and has_a_nickname(wrong)))
        if is_a_place or not has_a_nickname(team):
            form = "full"
        forms = {
            "city": team.city,
            "team_name": team.name,
            "full": team.full_name,
        }
        words = forms.get(form) if wrong else None
        if claim.attribute == "TEAM-NAME" and not wrong:  # A player's name stood for the team.
            words = team.full_name
    elif player := player_named(game, str(claim.expected)):
        bearers = sum(surname(each.name) == surname(player.name) for each in game.players)
        words = surname(player.name) if form == "surname" and bearers == 1 else player.name
    return words.upper() if words and written.isupper() and len(written) > 3 else words


def _word(game: Game, text: str, claim: Claim) -> str | None:
    written = " ".join(text[claim.start : claim.end].lower().split())
    if written in ORDINALS and claim.expected in ORDINALS:
        return str(claim.expected)
    if claim.attribute.endswith("-SHOT"):
        return str(claim.expected).replace("-", " - " if is_tokenised(text) else "-")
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
