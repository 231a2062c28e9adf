"""A run on games, and their checker, for `load`, `predict` and `serve`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.facts.explaining import describe
from flap.games.game import Game
from flap.games.json_text import is_whole_game
from flap.games.reading import games_from_rows, games_from_text
from flap.games.rotowire import game_to_json
from flap.games.season import read_season
from flap.pipelines.predictors import (
    BadRowError,
    Checker,
    Inputs,
    Loading,
    Predictor,
    note,
    summary_json,
)
from flap.summaries import commands
from flap.summaries.faulty_games import games_or_faults
from flap.summaries.seasons import not_found, placed_in, season_files
from flap.summaries.selector.files import is_selector_of_games


def load(model: Path, loading: Loading) -> Predictor | None:
    if not is_selector_of_games(model / "selector"):
        return None
    from flap.summaries.summarizer import Summarizer

    summarizer = Summarizer(model, loading.overrides, note)
    if summarizer.shared:
        summarizer.shared.by_row = True
    inputs = INPUTS
    if loading.season:
        summarizer.refuse_a_season_unless_learnt()
        inputs = _in_season(loading.season)

    def write(games: Sequence[Game]) -> list[str]:
        if notice := not_found(games):
            note(notice)
        texts = summarizer(games)
        return commands.fix(games, texts) if loading.verified else texts

    return Predictor(
        write,
        summary_json,
        inputs,
        summarizer.warm,
        text=lambda game, text: text,
        rows_at_once=4 * summarizer.batch,
        secrets=summarizer.shared.secrets if summarizer.shared else (),
    )


def _in_season(paths: Sequence[Path]) -> Inputs:
    season = read_season(season_files(paths))
    return replace(INPUTS, example=lambda row: placed_in(season, _game(row)))


def _game(row: Any) -> Game:
    if isinstance(row, Game):
        return row
    if not isinstance(row, list) and not (isinstance(row, Mapping) and is_whole_game(row)):
        raise InputError(
            "not a whole game: RotoWire's object (home_line, vis_line, box_score), SportSett's, or"
            " a list of a box score's rows"
        )
    try:
        return _only(games_from_rows(row if isinstance(row, list) else [row]))
    except InputError as error:
        raise InputError(re.sub(r"^games[,:] (game 1, )?", "", str(error))) from None


def _only(games: Sequence[Game]) -> Game:
    if len(games) != 1:
        raise InputError(f"holds {len(games):,} games, and a row is one")
    return games[0]


def _read(path: Path) -> Iterator[dict[str, Any] | BadRowError]:
    for game, id in games_or_faults(path):
        yield {**game_to_json(game), "id": id} if isinstance(game, Game) else BadRowError(game, id)


INPUTS = Inputs(
    _game,
    is_whole_game,
    _read,
    pasted=lambda text, title: _only(games_from_text(text, "pasted")),
    labels=("Box score, from a spreadsheet or as CSV, Markdown or JSON", ""),
)
CHECKER = Checker(
    INPUTS,
    lambda game, text: commands.check([game], [text])[0],
    lambda game: game.summary,
    describe,
    _in_season,
)
