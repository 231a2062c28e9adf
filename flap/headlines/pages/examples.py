"""An article as a report's example: each system's answer, and the operands that it rests on."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from flap.errors import InputError
from flap.headlines.article import BLANK, Article
from flap.headlines.check import HeadlineClaim, judge
from flap.headlines.expression import Call, parse
from flap.headlines.numerals import NUMERAL, parse_numeral
from flap.headlines.scores import Reference, has_right_number, is_right_answer, numbers_in
from flap.report.content import Example, MarkedText, Span, Verdict

Prediction = Mapping[str, Any]
"""A line of `predictions.jsonl`."""

VERDICTS: dict[Verdict, str] = {
    "supported": "right",
    "contradicted": "wrong",
    "unverifiable": "not judged",
}
# Their second argument is a unit or a count of digits, which the article doesn't state.
_ONE_OPERAND = ("Paraphrase", "Round", "SRound")


def filled_example(article: Article, predictions: Mapping[str, Prediction]) -> Example:
    texts = [
        _filled(name, article, row["answer"], row["calculation"], row["source"])
        for name, row in predictions.items()
    ]
    gold = _filled("Reference", article, article.answer, article.calculation)
    return _example(article, article.masked_headline or "", texts, gold)


def written_example(article: Article, predictions: Mapping[str, Prediction]) -> Example:
    reference = Reference(article.headline or "", article.answer)
    texts = [
        _written(name, article, row["headline"], has_right_number(reference, row["headline"]))
        for name, row in predictions.items()
    ]
    own = has_right_number(reference, reference.headline) or None
    gold = _written("Reference", article, reference.headline, own, article.calculation)
    return _example(article, reference.headline, texts, gold)


def _example(article: Article, title: str, texts: list[MarkedText], gold: MarkedText) -> Example:
    errors = sum(any(span.verdict == "contradicted" for span in text.spans) for text in texts)
    # The operator is the reference's, as in the table of accuracy by operator.
    tags = {"operator": article.operator} if article.operator else {}
    shown = [*texts, replace(gold, reference=True)]
    return Example(title, shown, source=article.text, errors=errors, tags=tags)


def operands_in(text: str, calculation: str | None) -> list[tuple[int, int]]:
    """Every place where the text states an operand: a calculation doesn't say which it means."""
    try:
        operands = set(_operands(parse(calculation or "")))
    except InputError:
        return []
    values = {parse_numeral(operand) for operand in operands} - {None}
    found = {m.span() for m in re.finditer(NUMERAL, text) if parse_numeral(m[0]) in values}
    for operand in operands:
        if not re.fullmatch(NUMERAL, operand):
            words = r"\s+".join(map(re.escape, operand.split()))
            whole = rf"(?<!\w)(?<!\d[.,]){words}(?!\w|[.,]\d)"
            found.update(match.span() for match in re.finditer(whole, text, re.IGNORECASE))
    return sorted(found)


def _operands(tree: Call | str) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
        return
    for argument in tree.arguments[: 1 if tree.operator in _ONE_OPERAND else None]:
        yield from _operands(argument)


def _supported(text: str, headline: str) -> list[HeadlineClaim]:
    try:
        return [claim for claim in judge(text, headline) if claim.verdict == "supported"]
    except InputError:  # An article past the limits must not cost a finished run its report.
        return []


def _filled(
    name: str, article: Article, answer: str | None, calculation: str | None, source: str = ""
) -> MarkedText:
    before, _, after = (article.masked_headline or "").partition(BLANK)
    shown = answer or BLANK
    span = Span(
        len(before),
        len(before) + len(shown),
        "supported" if is_right_answer(article.answer or "", answer) else "contradicted",
        f"The answer is {article.answer}.",
        passages=operands_in(article.text, calculation),
    )
    heading = f"Answer from the {source}" if source else "Calculation"
    lists = {heading: [calculation]} if calculation else {}
    return MarkedText(name, before + shown + after, [span], lists)


def _written(
    name: str, article: Article, headline: str, right: bool | None, calculation: str | None = None
) -> MarkedText:
    """The official rule judges the whole headline, so its numbers share a verdict."""
    verdict: Verdict = "unverifiable" if right is None else "supported" if right else "contradicted"
    wanted = numbers_in(article.headline or "")
    truth = "The reference doesn't have exactly one number."
    if right is not None:
        truth = f"The headline's only number must be {article.answer or wanted[0]}."
    spans, ways, end = [], [], 0
    supported = _supported(article.text, headline)
    for number in numbers_in(headline):
        start = headline.index(number, end)
        end = start + len(number)
        way = calculation if number == article.answer else None
        way = way or next((c.calculation for c in supported if c.start <= start < c.end), None)
        ways.append(way or f"{number} can't be derived")
        tooltip = f"{truth} {number} {'follows' if way else 'does not follow'} from the article."
        spans.append(Span(start, end, verdict, tooltip, passages=operands_in(article.text, way)))
    if not spans and right is False:
        spans.append(Span(0, len(headline), verdict, f"{truth} It has none."))
    return MarkedText(name, headline, spans, {"Calculation": ways} if ways else {})
