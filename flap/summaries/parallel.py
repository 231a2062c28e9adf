"""Mapping over games, in several processes where there are enough games to pay for them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from flap.games.game import Game

Output = TypeVar("Output")

_GAMES_A_PROCESS = 100


def map_games(
    function: Callable[..., Output], games: Sequence[Game], *columns: Sequence[Any], processes: int
) -> list[Output]:
    processes = min(processes, len(games) // _GAMES_A_PROCESS)
    if processes < 2:
        return list(map(function, games, *columns))
    with ProcessPoolExecutor(processes) as pool:
        return list(pool.map(function, games, *columns, chunksize=16))
