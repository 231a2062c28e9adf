"""The page that `flap check --html` writes for articles."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flap.headlines.check import HeadlineClaim, fixed
from flap.headlines.check.commands import Judged
from flap.headlines.check.explaining import describe
from flap.report.comparison import counted
from flap.report.content import Browser, Example, MarkedText, Report, Span, Verdict
from flap.report.page import write_report
from flap.report.verdicts import shown_verdict, verdict_table

_VERDICTS: Mapping[Verdict, str] = {"unverifiable": "without a source"}
_SHADING = "A number of the article that a verdict rests on."


def write_check_page(path: str | Path, judged: Sequence[Judged]) -> None:
    """One HTML file: the verdicts' counts, and every headline beside its article."""
    report = Report(
        f"Fact check of {counted(len(judged), 'headline')}",
        score_tables=[verdict_table([each.claims for each in judged], _VERDICTS)],
        browser=Browser("Articles", list(map(_example, judged)), _VERDICTS, shading=_SHADING),
    )
    write_report(Path(path), report)


def _example(judged: Judged) -> Example:
    headline, claims = judged.headline.text, judged.claims
    corrected = fixed(headline, claims)
    lists = {
        "Calculation": [claim.calculation for claim in claims if claim.calculation],
        "Corrected": [corrected] * (corrected != headline),
    }
    shown = {title: items for title, items in lists.items() if items}
    return Example(
        headline or "(no headline)",
        [MarkedText("Headline", headline, list(map(_span, claims)), shown)],
        source=judged.article.text,
        errors=sum(shown_verdict(claim) == "contradicted" for claim in claims),
        unsourced=sum(claim.verdict == "unverifiable" for claim in claims),
    )


def _span(claim: HeadlineClaim) -> Span:
    return Span(
        claim.start,
        claim.end,
        shown_verdict(claim),
        describe(claim),
        passages=claim.passages,
        kind=claim.attribute,
        note=claim.note,
    )
