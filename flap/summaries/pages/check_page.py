"""The page that `flap check --html` writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from flap.facts.claims import Claim
from flap.games.game import Game
from flap.report.comparison import counted
from flap.report.content import Browser, Example, Report, Score, ScoreRow, ScoreTable
from flap.report.page import write_report
from flap.report.statistics import Aggregate, Floats, bootstrap_intervals
from flap.summaries.pages.examples import game_example, marked_text, shown_verdict
from flap.summaries.pages.report import HEADINGS, OWN_EXTRACTOR
from flap.summaries.scores import aggregate, summary_counts
from flap.summaries.seasons import claims_in

_VERDICTS = ("supported", "contradicted", "doubtful", "unverifiable")
_MEASURES = {
    "Per text": "The claims with this verdict in a text, on average.",
    "% of claims": "The percentage of all claims that have this verdict.",
    "% of texts with any": "The percentage of texts with at least one such claim.",
}
_DOUBTFUL = (
    "A doubtful claim is contradicted on an uncertain reading. It is counted apart from the"
    " contradicted ones, and a fix leaves it alone."
)


def write_check_page(
    path: str | Path,
    games: Sequence[Game],
    texts: Sequence[str],
    claims: Sequence[Sequence[Claim]] | None = None,
    *,
    processes: int = 1,
) -> None:
    """One HTML file: the verdicts' counts, scores against the games' summaries, and every text.

    Without `claims`, those of each text are found here.
    """
    if claims is None:
        claims = list(map(claims_in, games, texts))
    tables = [_verdicts(claims)] if claims else []
    if any(map(_has_reference, games, texts)):
        tables.append(_scores(games, texts, processes))
    examples = [_example(*each) for each in zip(games, texts, claims, strict=True)]
    title = f"Fact check of {counted(len(texts), 'text')}"
    write_report(Path(path), Report(title, score_tables=tables, browser=Browser("Games", examples)))


def _has_reference(game: Game, text: str) -> bool:
    return (game.summary or "").split() not in ([], text.split())


def _example(game: Game, text: str, claims: Sequence[Claim]) -> Example:
    marked = [marked_text("Text", game, text, claims)]
    if _has_reference(game, text):
        marked.append(marked_text("Reference", game, game.summary or ""))
    return game_example(game, marked)


def _verdicts(claims: Sequence[Sequence[Claim]]) -> ScoreTable:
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
        scores = _estimates(np.array(counts, np.float64), measures, list(_MEASURES))
        rows.append(ScoreRow(f"{sum(found):,} {verdict}", scores))
    caption = f"Verdicts on {counted(sum(map(len, claims)), 'claim')}"
    notes = [_DOUBTFUL] if has_doubts else []
    return ScoreTable(caption, list(_MEASURES), rows, notes, definitions=_MEASURES)


def _scores(games: Sequence[Game], texts: Sequence[str], processes: int) -> ScoreTable:
    kept = [index for index, game in enumerate(games) if (game.summary or "").strip()]
    counts = summary_counts([games[i] for i in kept], [texts[i] for i in kept], processes=processes)
    notes = [OWN_EXTRACTOR]
    if len(kept) < len(games):
        notes.append(f"Left out for want of a summary: {counted(len(games) - len(kept), 'game')}.")
    row = ScoreRow("Texts", _estimates(counts, aggregate, list(HEADINGS)))
    caption = f"Against the summaries of {counted(len(kept), 'game')}"
    return ScoreTable(caption, list(HEADINGS.values()), [row], notes)


def _estimates(counts: Floats, scores_of: Aggregate, names: Sequence[str]) -> list[Score]:
    values = scores_of(counts.sum(axis=0))
    # Every resample of a single text is that text.
    intervals = bootstrap_intervals(counts, scores_of, seed=0) if len(counts) > 1 else {}
    return [Score(float(values[name]), intervals.get(name)) for name in names]
