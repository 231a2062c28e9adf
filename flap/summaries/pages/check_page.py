"""The page that `flap check --html` writes."""

from collections.abc import Sequence
from pathlib import Path

from flap.facts.claims import Claim
from flap.games.game import Game
from flap.report.comparison import counted
from flap.report.content import Browser, Example, Report, ScoreRow, ScoreTable
from flap.report.page import write_report
from flap.report.verdicts import estimates, verdict_table
from flap.summaries.pages.examples import game_example, marked_text
from flap.summaries.pages.report import HEADINGS, OWN_EXTRACTOR
from flap.summaries.scores import aggregate, summary_counts
from flap.summaries.seasons import claims_in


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
    tables = [verdict_table(claims)] if claims else []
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


def _scores(games: Sequence[Game], texts: Sequence[str], processes: int) -> ScoreTable:
    kept = [index for index, game in enumerate(games) if (game.summary or "").strip()]
    counts = summary_counts([games[i] for i in kept], [texts[i] for i in kept], processes=processes)
    notes = [OWN_EXTRACTOR]
    if len(kept) < len(games):
        notes.append(f"Left out for want of a summary: {counted(len(games) - len(kept), 'game')}.")
    row = ScoreRow("Texts", estimates(counts, aggregate, list(HEADINGS)))
    caption = f"Against the summaries of {counted(len(kept), 'game')}"
    return ScoreTable(caption, list(HEADINGS.values()), [row], notes)
