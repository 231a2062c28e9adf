"""Whether a count runs up to tonight, stops before it, or has conditions that we can't read."""

from typing import Literal

from flap.facts.season.lines import Line, Span
from flap.facts.season.wording import pattern

Timing = Literal["now", "before", "unclear"]

_CLAUSE_START = pattern(r".*( (?:but|while|though|although|however|;|as|who|which) )")
_IMAGINED = pattern(
    r" (?:will|'ll|would|could|might|not|n't|never|avoid\w*|look\w*|seek\w*|hop\w+|try\w*|risk"
    r"|danger"
    r"|chance|prevent\w*|den(?:y|ied|ying)|verge|brink|aim\w*|search|bid|nearly|almost|close to"
    r"|within|near|shy|short"
    r"|away from|miss\w*|without|fail\w*|if|seem\w*|appear\w*|stav\w+|once|earlier|threat\w*) "
)
_HOPED_TO_END = pattern(r" (?:looking|hoping|trying) to (?:snap|end|halt|stop) (?:a|an|their) $")
_BEFORE = pattern(
    r" (?:snap\w*|end(?:s|ed|ing)?|halt\w*|stop\w*|br(?:oke|eak\w*)|enter\w*|"
    r"(?:c[ao]m\w+|head\w+|go\w+)"
    r" in(?:to)?|had(?= (?:\w+ly |now |just )?(?:won|lost|dropped|gone|been|averaged|scored))"
    r"|check\w+ in(?:to)?|(?:winners|losers) of|carried|rode|rid(?:ing|den)|'d|crack\w*|prior"
    r"|previous\w*) "
)
_EARLIER = pattern(
    r" (?:after|following|since|emerg\w+ from|by the <other>|before|despite|off|start\w*|open\w*"
    r"|beg[aiu]n\w*|{month}"
    r"|last (?:season|year|week|month)|ago|record|franchise|longest) "
)
# Any other word after a count may narrow it, as in "five straight season openers".
_NO_CONDITION = pattern(
    r"(?: (?:{game}|overall|now|alone|so far|{season}|(?:on )?{day}(?: night)?|for "
    r"(?:the )?<team>))*"
    r" ?(?:$|(?:[,.;:!()]|and|as(?! an? )|but|after|while|though|so|which|before|following|thanks"
    r"|despite|(?:head|com|enter|go)ing|into) )"
)
_OPENING_CONDITION = pattern(
    r" (?:against|versus|at|on the road|away|with(?! (?:the|this|that) )|without|when|under"
    r"|in(?! fact| all| addition| (?:{their} )?{last} )|as an?(?! result)) [^,]*, "
)


def timing(line: Line, span: Span) -> Timing:
    start, end = _clause(line, span)
    if _HOPED_TO_END.search(line.text, start, span[0] + 1):
        return "before"
    if _IMAGINED.search(line.text, start, span[0] + 1):
        return "unclear"
    if _BEFORE.search(line.text, start, end):
        return "before"
    return "unclear" if _EARLIER.search(line.text, start, end) else "now"


def has_condition(line: Line, span: Span) -> bool:
    """As in "won five straight against the East"."""
    is_plain = _NO_CONDITION.match(line.text, span[1])
    return not is_plain or bool(_OPENING_CONDITION.match(line.text, 0, span[0] + 1))


def _clause(line: Line, span: Span) -> Span:
    opening = _CLAUSE_START.match(line.text, 0, span[0] + 1)
    comma = line.text.find(" , ", span[1])
    return opening.start(1) if opening else 0, comma + 1 if comma >= 0 else len(line.text)
