"""A claim about an article, in words."""

from flap.headlines.check.claims import HeadlineClaim


def describe(claim: HeadlineClaim) -> str:
    """Where its number comes from, or why it isn't supported. Its `note` may add to this."""
    if claim.verdict == "unverifiable":
        return "No source in the article."
    quoted = " and ".join(f'"{words}"' for words in claim.evidence)
    source = (
        f"{claim.calculation}, from {quoted}"
        if claim.calculation and quoted
        else claim.calculation or quoted
    )
    if claim.verdict == "supported":
        return f"{source}."
    verdict = "Wrong" if claim.sure else "Probably wrong"
    if not claim.calculation:
        return f"{verdict}. The article has {source}."
    return f"{verdict}. The article gives {_expected(claim)}: {source}."


def _expected(claim: HeadlineClaim) -> str:
    is_plain = claim.attribute == "year" or isinstance(claim.expected, str)
    return f"{claim.expected}" if is_plain else f"{claim.expected:,}"
