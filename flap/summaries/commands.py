"""What can be done with games without Ray: each takes files, or games and texts already read."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from flap.arguments import DataFrame, File, Overrides, Rows
from flap.config.jobs import dotted_list
from flap.errors import InputError
from flap.facts.aliases import Aliases, read_aliases
from flap.facts.claims import Claim
from flap.facts.fixing import fix_text
from flap.facts.names import name_key
from flap.files.markup import PlainText, plain_text
from flap.files.rewriting import rewritten
from flap.files.text import read_text
from flap.games.game import Game, Record
from flap.games.inspection import names_someone
from flap.games.reading import games_from_rows, read_games, read_games_and_ids
from flap.games.text_files import one_a_line, read_texts, texts_file
from flap.store.runs import model_folder
from flap.summaries.seasons import claims_in, in_season, not_found, season_files

Games = File | Sequence[Game] | Rows
Files = File | Sequence[File]

log = logging.getLogger(__name__)


def select(run: File, games: Games) -> list[list[tuple[Record, float]]]:
    """Choose the cells that are worth a mention.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.

    Returns:
        For each game, its chosen records, each with its chance from 0 to 1.
    """
    from flap.summaries.selector import model

    return model.select(model.load_selector(_model(run) / "selector"), _games(games))


def summarize(
    run: File,
    games: Games,
    overrides: Overrides = (),
    *,
    quiet: bool = False,
    verified: bool = False,
    plans: File | Sequence[str] | None = None,
    season: Files = (),
) -> list[str]:
    """Write a summary of each game, in this process.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
        overrides: `decode.*` settings, as `["decode.beams=1"]` or `{"decode.beams": 1}`.
        quiet: Show no progress.
        verified: Pass each summary through `fix`.
        plans: A list or a file of what `plan_summaries` gives. A game that it leaves out gets the
            planner's own.
        season: Files of games, or folders of them, that hold the games' past and fixtures.

    Returns:
        One summary a game.
    """
    options: Any = {"quiet": quiet, "verified": verified, "plans": plans, "season": season}
    return list(summaries_as_they_come(run, games, overrides, **options))


def summaries_as_they_come(
    run: File,
    games: Games,
    overrides: Overrides,
    *,
    quiet: bool,
    verified: bool,
    plans: File | Sequence[str] | None,
    season: Files,
) -> Iterator[str]:
    from flap.pipelines.predictors import Predictor, as_they_come, note
    from flap.summaries.plans.plan_text import parse_plans
    from flap.summaries.summarizer import Summarizer

    model, read = _model(run), with_their_season(_games(games), season)
    given = {}
    if isinstance(plans, str | PathLike):
        given = parse_plans(read_text(Path(plans)), read, str(plans))
    elif plans is not None:
        given = parse_plans("\n".join(plans), read, "plans")
    summarizer = Summarizer(model, dotted_list(overrides), note)

    def write(indices: Sequence[int]) -> list[str]:
        own = [read[index] for index in indices]
        texts = summarizer(own, {n: given[i] for n, i in enumerate(indices) if i in given})
        return fix(own, texts) if verified else texts

    predictor = Predictor(write, warm=summarizer.warm, rows_at_once=4 * summarizer.batch)
    return as_they_come(predictor, range(len(read)), quiet)


def plan_summaries(
    run: File, games: Games, overrides: Overrides = (), *, season: Files = ()
) -> list[str]:
    """Plan a summary of each game, with a run whose job had `target=plan`.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
        overrides: `decode.*` settings, such as `{"decode.plan.stories": 2}`.
        season: Files of games, or folders of them, that hold the games' past and fixtures.

    Returns:
        Each game's plan, as text to edit and give to `summarize`.
    """
    from flap.summaries import summarizer
    from flap.summaries.plans.plan_text import plan_text

    model, read = _model(run), with_their_season(_games(games), season)
    plans = summarizer.plan_summaries(model, read, dotted_list(overrides))
    return list(map(plan_text, range(1, len(read) + 1), read, plans))


def check(
    games: Games,
    texts: File | Sequence[str] | None = None,
    *,
    season: Files = (),
    aliases: File | Aliases | None = None,
) -> list[list[Claim]]:
    """Find what each text claims, and judge it by its game's table.

    Args:
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
        texts: A list in the games' order, or a file or folder of texts as in docs/data.md. They may
            be Markdown or HTML. Default: the games' own summaries.
        season: Files of games, or folders of them, that hold the games' past and fixtures.
        aliases: A file or a dict of nicknames, each with the name that the table has.

    Returns:
        For each text, its claims in order, each with a `verdict` and the value `expected`.
        A contradiction that isn't `sure` is only doubtful.
    """
    read, plains = _plain_texts(games, texts)
    read, names = with_their_season(read, season), _aliases(aliases)
    known = {name_key(n) for g in read for n in _names_in(g)} if names else set()
    if unknown := [name for name in (names or {}).values() if name_key(name) not in known]:
        log.warning("Aliases for names that no game has: %d, first %s.", len(unknown), unknown[0])
    strangers = [
        number
        for number, (game, plain) in enumerate(zip(read, plains, strict=True), 1)
        if plain.text.strip() and not names and not names_someone(game, plain.text)
    ]
    if strangers:
        log.warning(
            "Texts that name no team or player of their game, and so can't be checked: %d,"
            " first text %d. They must be in the games' order.",
            len(strangers),
            strangers[0],
        )
    return [
        [_in_source(claim, plain) for claim in claims_in(game, plain.text, names)]
        for game, plain in zip(read, plains, strict=True)
    ]


def fix(
    games: Games,
    texts: File | Sequence[str] | None = None,
    *,
    season: Files = (),
    aliases: File | Aliases | None = None,
) -> list[str]:
    """Correct what is surely contradicted, or remove its sentence.

    Args:
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
        texts: A list in the games' order, or a file or folder of texts as in docs/data.md. They may
            be Markdown or HTML. Default: the games' own summaries.
        season: Files of games, or folders of them, that hold the games' past and fixtures.
        aliases: A file or a dict of nicknames, each with the name that the table has.

    Returns:
        The corrected texts, with their paragraphs and markup.
    """
    read, plains = _plain_texts(games, texts)
    names = _aliases(aliases)
    fixed = partial(fix_text, aliases=names, claims_in=partial(claims_in, aliases=names))
    pairs = zip(with_their_season(read, season), plains, strict=True)
    return [rewritten(plain, fixed(game, plain.text)) for game, plain in pairs]


def score_summaries(
    games: Games,
    texts: File | Sequence[str],
    *,
    tuples: File | None = None,
    reference_tuples: File | None = None,
    processes: int = 1,
) -> dict[str, float | str]:
    """Score texts against their games' tables and summaries.

    Args:
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
        texts: A list in the games' order, or a file or folder of texts as in docs/data.md.
        tuples: The official extractor's output for `texts`, in place of ours.
        reference_tuples: The same, for the games' own summaries.
        processes: How many processes share the games.

    Returns:
        `rg_precision`, `rg_count`, `cs_precision`, `cs_recall`, `cs_f1`, `co`, `bleu`, the
        `contradicted` claims a summary, and the scorer's and the checker's signatures.
    """
    from flap.summaries import contradictions, scores
    from flap.summaries.tuples import read_tuples

    given, plains = _plain_texts(games, texts)
    lines = [plain.text for plain in plains]
    # Both sides lose their markup, so that a summary still equals itself.
    read = [replace(g, summary=g.summary and plain_text(g.summary).text) for g in given]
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
    """Each game's text. One from a file is on one line, without the markup of its paragraphs."""
    if texts is None:
        for number, game in enumerate(games, 1):
            if game.summary is None:
                raise InputError(f"game {number} has no summary. Give a file of texts, one a line.")
        return [game.summary or "" for game in games]
    if isinstance(texts, str | PathLike):
        read = read_texts(Path(texts), games).texts
        return [plain_text(each).text.replace("\n", " ") if "\n" in each else each for each in read]
    return one_a_line(list(texts), len(games), "texts").texts


def with_their_season(games: Sequence[Game], season: Files) -> Sequence[Game]:
    paths = season_paths(season)
    placed = in_season(games, season_files(paths))
    if paths and (notice := not_found(placed)):
        log.warning(notice)
    return placed


def season_paths(season: Files) -> list[Path]:
    return [Path(season)] if isinstance(season, str | PathLike) else list(map(Path, season))


def _names_in(game: Game) -> list[str]:
    return [
        *(p.name for p in game.players),
        *(n for t in game.teams for n in (t.name, t.full_name)),
    ]


def _aliases(aliases: File | Aliases | None) -> Aliases | None:
    return read_aliases(Path(aliases)) if isinstance(aliases, str | PathLike) else aliases


def _plain_texts(
    games: Games, texts: File | Sequence[str] | None
) -> tuple[Sequence[Game], list[PlainText]]:
    if isinstance(games, str | PathLike):
        read: Sequence[Game]
        read, ids = read_games_and_ids(Path(games))
    else:
        read, ids = _games(games), ()
    if file := texts_file(texts):
        texts = read_texts(file, read, ids).texts
    return read, list(map(plain_text, texts_of(read, texts)))


def _in_source(claim: Claim, plain: PlainText) -> Claim:
    start, end = plain.span(claim.start, claim.end)
    return replace(claim, start=start, end=end)


def _games(games: Games) -> Sequence[Game]:
    if isinstance(games, str | PathLike):
        return read_games(Path(games))
    listed: Any = games if isinstance(games, DataFrame) else list(games)
    are_games = isinstance(listed, list) and all(isinstance(each, Game) for each in listed)
    return listed if are_games else games_from_rows(listed)


def _model(run: File) -> Path:
    folder = model_folder(run)
    if not (folder / "selector").is_dir():
        raise InputError(f"{run}: not the folder of a run on games, such as runs/quickstart")
    return folder
