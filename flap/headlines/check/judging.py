"""From the weighed sources to a verdict."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from flap.errors import InputError
from flap.facts.verdicts import Value, Verdict
from flap.headlines.check.claims import HeadlineClaim
from flap.headlines.check.correcting import correction, expected
from flap.headlines.check.opinions import Filling, with_opinions
from flap.headlines.check.quantities import Quantity, Text
from flap.headlines.check.sources import Source
from flap.headlines.check.weighing import MAX_CLAIMS, Case, weigh
from flap.headlines.ranker.words import NUMBER, stop_stems

# Leads and levels of fit, chosen on NumHG's training articles.
_DOUBTFUL_LEAD = 1.5
_SURE_LEAD = 7.0
_LEAD_OVER_THE_NEXT = 3.0
_LIKELY_FIT = 2.0
_SURE_FIT = 5.0
_WORDS_SHOWN = 5
_BATCH = 256


def judge(article_text: str, headline: str) -> list[HeadlineClaim]:
    """A claim for each of the headline's numbers, in order. It needs no trained model."""
    return _claims(weigh(article_text, headline))


def judge_all(
    article_texts: Sequence[str], headlines: Sequence[str], filling: Filling | None = None
) -> list[list[HeadlineClaim]]:
    """Each headline against its article. With `filling`, a trained model has a say."""
    rows = list(enumerate(zip(article_texts, headlines, strict=True), 1))
    found: list[list[HeadlineClaim]] = []
    for start in range(0, len(rows), _BATCH):
        weighed = [_weigh_row(number, *pair) for number, pair in rows[start : start + _BATCH]]
        if filling:
            advised = iter(with_opinions([case for own in weighed for case in own], filling))
            weighed = [[next(advised) for _ in own] for own in weighed]
        found += map(_claims, weighed)
    return found


def fixed(headline: str, claims: Sequence[HeadlineClaim]) -> str:
    """The headline with its sure corrections. Its other doubts stay in it."""
    for claim in reversed(claims):
        if claim.sure and (edit := claim.correction):
            headline = headline[: edit.start] + edit.text + headline[edit.end :]
    return headline


def _weigh_row(number: int, article_text: str, headline: str) -> list[Case]:
    try:
        return weigh(article_text, headline)
    except InputError as error:
        raise InputError(f"article {number}: {error}") from None


def _claims(cases: Sequence[Case]) -> list[HeadlineClaim]:
    note = f"Only a headline's first {MAX_CLAIMS} numbers are looked for."
    unchecked = (_bare(case, "unverifiable", note) for case in cases[MAX_CLAIMS:])
    return [*map(_claim, cases[:MAX_CLAIMS]), *unchecked]


def _claim(case: Case) -> HeadlineClaim:
    support = case.support
    best = case.rivals[0] if case.rivals else None
    if _is_unrelated(case):
        return _bare(case, "unverifiable", "The article has none of the headline's words.")
    if case.models_calculation:
        claim = _bare(case, "supported", "The calculation is the model's.")
        return replace(claim, expected=claim.value, calculation=case.models_calculation)
    if support and support.restated:
        if not best or best.fit - support.fit <= _DOUBTFUL_LEAD:
            claim = _citing(case, _bare(case, "supported"), support.source)
            return replace(claim, expected=claim.value, calculation=support.restated.calculation)
        seem = "seems" if len(support.source.operands) == 1 else "seem"
        note = f"The article's {_quoted(case, support.source)} {seem} to be about something else."
        is_sure = best.fit - support.fit >= _SURE_LEAD and _is_clear(case)
        return _contradicted(case, best.source, note, is_sure)
    return _without_support(case)


def _without_support(case: Case) -> HeadlineClaim:
    misreading, rivals, note = case.misreading, case.rivals, ""
    if misreading:
        source = misreading.source
        is_scale = source.unit == case.claimed.unit or not case.claimed.unit
        instead = misreading.instead or f"in another {'scale' if is_scale else 'unit'}"
        note = f"The article's {_quoted(case, source)} is {instead}."
        # The writer meant this quantity, and slipped on its scale or its unit.
        meant = next((each for each in rivals if each.source == source), None)
        if meant and rivals[0].fit - meant.fit <= _DOUBTFUL_LEAD:
            return _contradicted(case, source, note, is_sure=source.kind == case.claimed.kind)
    if rivals and rivals[0].fit >= _LIKELY_FIT:
        return _contradicted(case, rivals[0].source, note, _is_clear(case))
    if misreading:
        claim = _citing(case, _bare(case, "contradicted", note), misreading.source)
        return replace(claim, sure=False)
    return _bare(case, "unverifiable")


def _is_unrelated(case: Case) -> bool:
    own = case.headline.passage
    pairs = zip(own.stems, own.topics, strict=True)
    topics = {topic for stem, topic in pairs if stem not in (*stop_stems(), NUMBER, "$", "%")}
    return len(topics) > 3 and topics.isdisjoint(case.article.passage.topics)


def _is_clear(case: Case) -> bool:
    """Whether one quantity suits the place well, and far better than any other."""
    best = case.rivals[0]
    others = (each.fit for each in case.rivals if each.source.size != best.source.size)
    is_ahead = best.fit - next(others, float("-inf")) >= _LEAD_OVER_THE_NEXT
    is_plain = best.source.kind == case.claimed.kind and not _may_be_calculated(case)
    is_in_doubt = case.is_plausible_to_the_model and not case.misreading
    return best.fit >= _SURE_FIT and is_ahead and is_plain and not is_in_doubt


def _may_be_calculated(case: Case) -> bool:
    """Editors count names, add one to "two others" and do sums that the rules can't follow."""
    claimed, stated = case.claimed.number.size, case.rivals[0].source.size
    if case.misreading:
        return False
    [rival] = case.rivals[0].source.operands
    near = (each for each in case.article.quantities if abs(each.sentence - rival.sentence) <= 1)
    others = [each.number.size for each in near if each is not rival]
    is_next_to_it = case.claimed.kind in ("count", "ordinal") and abs(claimed - stated) <= 2
    return is_next_to_it or any(
        claimed in (stated + other, abs(stated - other), stated * other) for other in others
    )


def _contradicted(case: Case, source: Source, note: str, is_sure: bool) -> HeadlineClaim:
    truth, scale = expected(source, case.claimed)
    return replace(
        _citing(case, _bare(case, "contradicted", note), source),
        expected=_plain(truth.value * scale),
        sure=is_sure,
        calculation=truth.calculation,
        correction=correction(case.headline, case.claimed, source),
    )


def _bare(case: Case, verdict: Verdict, note: str = "") -> HeadlineClaim:
    claimed, number = case.claimed, case.claimed.number
    is_spelled = claimed.kind == "time" or claimed.label == "/"
    value = number.spelling if is_spelled else _plain(number.size)
    entity = _entity(case.headline, claimed)
    return HeadlineClaim(
        number.start, number.end, entity, claimed.kind, value, verdict, None, note=note
    )


def _entity(headline: Text, claimed: Quantity) -> str | None:
    if claimed.unit:
        return claimed.unit.name
    if claimed.outcomes:
        return " and ".join(sorted(claimed.outcomes))
    stop = claimed.number.stop
    following = zip(headline.words[stop:], headline.passage.stems[stop:], strict=True)
    nouns = (word for word, stem in following if stem == claimed.noun.stem)
    return next(nouns, None) if claimed.kind in ("count", "ordinal") else None


def _citing(case: Case, claim: HeadlineClaim, source: Source) -> HeadlineClaim:
    numbers = [operand.number for operand in source.operands]
    return replace(
        claim,
        passages=tuple((number.start, number.end) for number in numbers),
        evidence=tuple(_words_around(case.article, operand) for operand in source.operands),
    )


def _words_around(article: Text, quantity: Quantity) -> str:
    before, after = (min(len(side), _WORDS_SHOWN) for side in article.around(quantity.number))
    start = min(article.spans[quantity.number.first - before][0], quantity.number.start)
    end = article.spans[quantity.number.stop - 1 + after][1]
    return " ".join(article.text[start:end].split()).strip(",.;: ")


def _quoted(case: Case, source: Source) -> str:
    spans = ((each.number.start, each.number.end) for each in source.operands)
    return " and ".join(case.article.text[start:end] for start, end in spans)


def _plain(value: Fraction) -> Value:
    return int(value) if value.denominator == 1 else float(value)
