"""The form of the checker's rules, which are in the `*_cues.py` files.

Patterns read outlines: see `outline.py`. Of one kind, the first cue that fits a word wins.
"""

from typing import NamedTuple

from flap.facts.extract.rules import PHRASES as NUMBER_PHRASES


class Cue(NamedTuple):
    kind: str
    value: str
    """What the words claim. Empty: they claim nothing of this kind here."""
    words: str
    """The words that carry the claim: plain phrases, with `|` between them."""
    before: str = ""
    after: str = ""
    """What must stand just before and just after them. Each word brings its trailing space.

    A group named `team` or `player` says whom the claim is about, where that isn't the subject.
    """


# Patterns name these in braces.
PHRASES = {
    **NUMBER_PHRASES,
    "record": r"(?:\( [^()]{1,16}\) )?",
    "the": r"(?:the )?(?:(?:host|home|hometown|visiting|rival|\w+ing|\w+ed|lowly) )?",
    "subject": r"(?:<team>|they) (?:\( [^()]{1,16}\) )?(?:, \w+ , )?"
    r"(?:(?:\w+ly|then|still|also) )?"
    r"(?:(?:were|was) able to |managed to |went on to |came back to |rallied to |held on to )?",
    "team": r"(?P<team><team>) ",
    "player": r"(?P<player><player>) ",
    "words": r"(?:(?!(?:and|but|while|as|against|over|to|than) )[^ #,<]+ ){0,4}?",
    "role": r"(?:(?:star|young|point|shooting|power|small|veteran|rookie|starting|backup|reserve"
    r"|guard|forward|center|big|man|swingman) ){0,3}",
    "figures": r"double (?:figures?|digits?) ",
    "reach": r"(?:(?:who|that|to|in|into|with|reach\w*|scor\w+|finish\w*|hit|crack\w*|post\w*|get"
    r"|got|end\w*|up|put|manage\w*|were|also|record\w*|points|register\w*|tall\w+) ){1,4}",
    # "The only other Hawk" has no name in its outline.
    "of_a_team": r"(?:<team> (?:'s? )?|(?!start|reserve|bench|player)[a-z]+ (?=to |in ))?",
    "the_boards": r"the (?:rebound\w* battle|battle o[fn] the (?:boards|glass)) ",
    "a_period": r"the (?P<period>first|second|third|fourth|final) (?:quarter|half) (?!of )",
    "a_result": r"(?:# - # )?(?:road |home )?(?:win|victory|loss|defeat) ",
    "new_record": r"(?:<team>|they|to|and|# ,) ",
    "baskets": r"(?:made )?(?:baskets|field goals(?! attempt)|buckets) ",
    "unit": r"(?:bench|second unit|reserves|subs)",
    "gap": r"(?:points? )?(?![-#]|percent|of |minutes|\w+s from|points? from)",
}
