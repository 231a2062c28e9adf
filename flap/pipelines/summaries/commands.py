"""What can be done with games without Ray: each takes files, or games and texts already read."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from flap.errors import InputError
from flap.facts.claims import Claim, extract_claims
from flap.facts.fixing import fix_text
from flap.games.game import Game, Record
from flap.games.inspection import names_someone
from flap.games.reading import read_games
from flap.store.runs import model_folder
from flap.textfiles import read_lines, read_text

File = str | Path

log = logging.getLogger(__name__)


def select(run: File, games: File | Sequence[Game]) -> list[list[tuple[Record, float]]]:
    """For each game, the records worth a mention, with the chance of each from 0 to 1."""
    from flap.summaries.selector import model

    return model.select(model.load_selector(_model(run) / "selector"), _games(games))


def summarize(
    run: File,
    games: File | Sequence[Game],
    overrides: Sequence[str] = (),
    *,
    quiet: bool = False,
    verified: bool = False,
    plans: File | None = None,
) -> list[str]:
    """One summary a game. `overrides` change the run's `decode.*` settings.

    With `verified`, each goes through `fix`. `plans` is a file of plans, as `plan_summaries` gives
    them. A game that it leaves out gets the planner's own.
    """
    from flap.pipelines.progress import Progress
    from flap.summaries import summarizer
    from flap.summaries.plans.plan_text import parse_plans

    model, read = _model(run), _games(games)
    given = parse_plans(read_text(Path(plans)), read, str(plans)) if plans else None
    with Progress(quiet) as progress:
        track = partial(progress.track, "decode")
        texts = summarizer.summarize(model, read, overrides, track, given)
    return fix(read, texts) if verified else texts


def plan_summaries(
    run: File, games: File | Sequence[Game], overrides: Sequence[str] = ()
) -> list[str]:
    """Each game's plan, as text to edit and give to `summarize`. The run needs `target=plan`."""
    from flap.summaries import summarizer
    from flap.summaries.plans.plan_text import plan_text

    model, read = _model(run), _games(games)
    plans = summarizer.plan_summaries(model, read, overrides)
    return list(map(plan_text, range(1, len(read) + 1), read, plans))


def check(
    games: File | Sequence[Game], texts: File | Sequence[str] | None = None
) -> list[list[Claim]]:
    """The claims of each game's text. Without texts, those of the games' own summaries."""
    read = _games(games)
    lines = texts_of(read, texts)
    strangers = [
        number
        for number, (game, text) in enumerate(zip(read, lines, strict=True), 1)
        if text.strip() and not names_someone(game, text)
    ]
    if strangers:
        log.warning(
            "Texts that name no team or player of their game, and so can't be checked: %d,"
            " first text %d. They must be in the games' order.",
            len(strangers),
            strangers[0],
        )
    return list(map(extract_claims, read, lines))


def fix(games: File | Sequence[Game], texts: File | Sequence[str] | None = None) -> list[str]:
    """Each game's text, with what the table contradicts corrected, or its sentence removed."""
    read = _games(games)
    return list(map(fix_text, read, texts_of(read, texts)))


def score_summaries(
    games: File | Sequence[Game],
    texts: File | Sequence[str],
    *,
    tuples: File | None = None,
    reference_tuples: File | None = None,
    processes: int = 1,
) -> dict[str, float | str]:
    """RG, CS, CO, BLEU and the contradicted claims a summary.

    For the first three, the official extractor's tuples can replace ours, on either side.
    """
    from flap.summaries import contradictions, scores
    from flap.summaries.tuples import read_tuples

    read = _games(games)
    lines = texts_of(read, texts)
    found = scores.score_summaries(
        read,
        lines,
        stated=read_tuples(Path(tuples), read) if tuples else None,
        reference=read_tuples(Path(reference_tuples), read) if reference_tuples else None,
        processes=processes,
    )
    counts = contradictions.contradiction_counts(read, lines, processes)
    found |= contradictions.aggregate_contradictions(counts.sum(axis=0))
    found["checker_signature"] = contradictions.CHECKER_SIGNATURE
    if not found["rg_count"]:
        log.warning("No text states a true record. Names must be capitalised, in the games' order.")
    return found


def texts_of(games: Sequence[Game], texts: File | Sequence[str] | None) -> Sequence[str]:
    if texts is None:
        for number, game in enumerate(games, 1):
            if game.summary is None:
                raise InputError(f"game {number} has no summary. Give a file of texts, one a line.")
        return [game.summary or "" for game in games]
    source = "texts"
    if isinstance(texts, str | Path):
        source, texts = str(texts), read_lines(Path(texts))
    # Editors leave empty lines at the end. Those before it stand for empty texts.
    if len(texts) < len(games) or any(text.strip() for text in texts[len(games) :]):
        raise InputError(
            f"{source}: {len(texts)} lines for {len(games)} games. Each needs one line,"
            " so join a text's paragraphs."
        )
    return texts[: len(games)]


def _games(games: File | Sequence[Game]) -> Sequence[Game]:
    return read_games(Path(games)) if isinstance(games, str | Path) else games


def _model(run: File) -> Path:
    folder = model_folder(run)
    if not (folder / "selector").is_dir():
        raise InputError(f"{run}: not the folder of a run on games, such as runs/quickstart")
    return folder
