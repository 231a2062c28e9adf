"""Writing with a trained run, whether it learnt from games or from general tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from flap.arguments import File, Overrides
from flap.checking import Given
from flap.config.jobs import dotted_list
from flap.errors import InputError
from flap.store.runs import model_folder
from flap.summaries import commands as of_games
from flap.summaries.commands import Files
from flap.tables.commands import given_tables
from flap.tables.selector.model import is_selector_of_tables, load_selector, selected_cells
from flap.tables.table import Table


def summarize(
    run: File,
    games: Given,
    overrides: Overrides = (),
    *,
    quiet: bool = False,
    verified: bool = False,
    plans: File | Sequence[str] | None = None,
    season: Files = (),
) -> list[str]:
    """Write a text for each game or table, in this process.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        games: A file, `Game`s, RotoWire's dicts, or a box score's rows as dicts or a DataFrame.
            For a run on general tables: `Table`s, or a file or folder of them.
        overrides: `decode.*` settings, as `["decode.beams=1"]` or `{"decode.beams": 1}`.
        quiet: Show no progress.
        verified: Have the checker correct or remove what is false.
        plans: A list or a file of what `plan_summaries` gives. A game that it leaves out gets the
            planner's own.
        season: Files of games, or folders of them, that hold the games' past and fixtures.

    Returns:
        One text for each.
    """
    options: Any = {"quiet": quiet, "verified": verified, "plans": plans, "season": season}
    return list(texts_as_they_come(run, games, overrides, **options))


def texts_as_they_come(
    run: File,
    games: Any,
    overrides: Overrides,
    *,
    quiet: bool = False,
    verified: bool,
    plans: File | Sequence[str] | None,
    season: Files,
) -> Iterator[str]:
    from flap.pipelines.predictors import Loading, as_they_come
    from flap.tables.using import load

    model = model_folder(run)
    if not is_selector_of_tables(model / "selector"):
        options: Any = {"quiet": quiet, "verified": verified, "plans": plans, "season": season}
        return of_games.summaries_as_they_come(run, _games(run, games), overrides, **options)
    if plans is not None or season:
        raise InputError(f"plans and a season go with games, and {run} learnt from general tables")
    predictor = load(model, Loading(dotted_list(overrides), verified))
    assert predictor
    return as_they_come(predictor, given_tables(games), quiet)


def select(run: File, games: Given) -> list[list[tuple[Any, float]]]:
    """Choose the cells that are worth a mention.

    Args:
        run: A finished run's folder or URI, or its `model/`.
        games: As for `summarize`.

    Returns:
        For each game or table, its chosen records, each with its chance from 0 to 1.
    """
    given: Any = games
    folder = model_folder(run) / "selector"
    if is_selector_of_tables(folder):
        return selected_cells(load_selector(folder), given_tables(given))
    return of_games.select(run, _games(run, given))


def _games(run: File, given: Any) -> Any:
    if isinstance(given, Sequence) and any(isinstance(each, Table) for each in given):
        raise InputError(f"{run} learnt from games. General tables need a job with `task: tables`.")
    return given
