"""How often a checker gave each verdict, as a table of scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from flap.facts.verdicts import Claim
from flap.report.comparison import counted
from flap.report.content import Score, ScoreRow, ScoreTable, Verdict
from flap.report.statistics import Aggregate, Floats, bootstrap_intervals

_VERDICTS: tuple[Verdict, ...] = ("supported", "contradicted", "doubtful", "unverifiable")
_MEASURES = {
    "Per text": "The claims with this verdict in a text, on average.",
    "% of claims": "The percentage of all claims that have this verdict.",
    "% of texts with any": "The percentage of texts with at least one such claim.",
}
_DOUBTFUL = (
    "A doubtful claim is contradicted on an uncertain reading. It is counted apart from the"
    " contradicted ones, and a fix leaves it alone."
)


def shown_verdict(claim: Claim) -> Verdict:
    return "doubtful" if claim.verdict == "contradicted" and not claim.sure else claim.verdict


def verdict_table(
    claims: Sequence[Sequence[Claim]], words: Mapping[Verdict, str] | None = None
) -> ScoreTable:
    """`words` are the task's own for the verdicts."""

    def measures(totals: Floats) -> dict[str, float]:
        texts, every_claim, with_verdict, texts_with_any = totals
        share = 100 * with_verdict / every_claim if every_claim else np.nan
        values = with_verdict / texts, share, 100 * texts_with_any / texts
        return dict(zip(_MEASURES, values, strict=True))

    shown = [[shown_verdict(claim) for claim in own] for own in claims]
    has_doubts = any("doubtful" in own for own in shown)
    rows = []
    for verdict in (each for each in _VERDICTS if has_doubts or each != "doubtful"):
        found = [sum(each == verdict for each in own) for own in shown]
        counts = [[1, len(own), n, n > 0] for own, n in zip(claims, found, strict=True)]
        scores = estimates(np.array(counts, np.float64), measures, list(_MEASURES))
        rows.append(ScoreRow(f"{sum(found):,} {(words or {}).get(verdict, verdict)}", scores))
    caption = f"Verdicts on {counted(sum(map(len, claims)), 'claim')}"
    notes = [_DOUBTFUL] if has_doubts else []
    return ScoreTable(caption, list(_MEASURES), rows, notes, definitions=_MEASURES)


def estimates(counts: Floats, scores_of: Aggregate, names: Sequence[str]) -> list[Score]:
    values = scores_of(counts.sum(axis=0))
    # Every resample of a single text is that text.
    intervals = bootstrap_intervals(counts, scores_of, seed=0) if len(counts) > 1 else {}
    return [Score(float(values[name]), intervals.get(name)) for name in names]
