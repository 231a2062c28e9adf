"""Games that carry their season, so that checking, planning and writing all see the same one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from flap.errors import InputError
from flap.facts.aliases import Aliases
from flap.facts.claims import Claim, extract_claims
from flap.facts.season import with_season
from flap.games.game import Game
from flap.games.season import Season, read_season
from flap.games.surroundings import Surroundings


@dataclass(frozen=True)
class GameInSeason(Game):
    around: Surroundings | None = field(default=None, repr=False)


def season_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the files in it."""
    files = []
    for path in paths:
        found = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
        if not (found := [file for file in found if file.is_file()]):
            raise InputError(f"{path}: no such file, or folder of files, for the season")
        files += found
    return files


def in_season(games: Sequence[Game], files: Sequence[Path]) -> Sequence[Game]:
    if not files:
        return games
    season = read_season(files)
    return [placed_in(season, game) for game in games]


def placed_in(season: Season, game: Game) -> Game:
    return replace(GameInSeason(**vars(game)), around=season.around(game))


def surroundings_of(game: Game) -> Surroundings | None:
    return game.around if isinstance(game, GameInSeason) else None


def not_found(games: Sequence[Game]) -> str:
    """A notice of the games that their season lacks, or nothing."""
    lost = [n for n, g in enumerate(games, 1) if isinstance(g, GameInSeason) and not g.around]
    return (
        f"The season has no place for {len(lost):,} of {len(games):,} games, first game {lost[0]}."
        " It finds a game by its date and teams, or by its teams and score."
        if lost
        else ""
    )


def claims_in(game: Game, text: str, aliases: Aliases | None = None) -> list[Claim]:
    """With those on other games, if the game has a season."""
    return with_season(game, text, extract_claims(game, text, aliases), surroundings_of(game))
