"""What is readable in a data set but probably wrong. Nothing is dropped or mended here."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from flap.games.game import Game

OddityKind = Literal[
    "swapped_line_scores", "placeholder_summary", "missing_summary", "repeated_game", "shared_game"
]

_NUMBERS_SHOWN = 6
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NAME = 3


@dataclass(frozen=True)
class Oddity:
    """All the games of one split that are odd in one way."""

    kind: OddityKind
    split: str
    games: tuple[int, ...]
    """Counted from 1, as in the reader's messages."""
    message: str
    other_split: str | None = None
    """For a `shared_game`, the earlier split that has these games too."""


def oddities(splits: Mapping[str, Sequence[Game]]) -> list[Oddity]:
    found: list[Oddity] = []

    def note(
        kind: OddityKind, split: str, games: list[int], problem: str, other: str | None = None
    ) -> None:
        if games:
            message = f"{split}, {_game_numbers(games)}: {problem}"
            found.append(Oddity(kind, split, tuple(sorted(games)), message, other))

    copies = {split: _copies(games) for split, games in splits.items()}
    for split, games in splits.items():
        swapped = _numbers_where(games, _has_swapped_line_scores)
        problem = "each team's players' points add up to the other team's score"
        note("swapped_line_scores", split, swapped, problem)

        placeholders = _numbers_where(games, _has_placeholder_summary)
        problem = "the summary is filler, or names no team or player of the game"
        note("placeholder_summary", split, placeholders, problem)

        # A file with no summaries at all is an ordinary input for inference.
        if len(missing := _numbers_where(games, lambda game: not game.summary)) < len(games):
            note("missing_summary", split, missing, "no summary, though other games have one")

        repeats = [number for numbers in copies[split].values() for number in numbers[1:]]
        note("repeated_game", split, repeats, f"already came earlier in {split}")

    for earlier, later in combinations(splits, 2):
        in_both = copies[earlier].keys() & copies[later].keys()
        shared = [number for key in in_both for number in copies[later][key]]
        note("shared_game", later, shared, f"also in {earlier}", earlier)
    return found


def _numbers_where(games: Sequence[Game], is_odd: Callable[[Game], bool]) -> list[int]:
    return [number for number, game in enumerate(games, 1) if is_odd(game)]


def _has_swapped_line_scores(game: Game) -> bool:
    scores = [team.stats["TEAM-PTS"] for team in game.teams]
    totals = [
        sum(player.stats.get("PLAYER-PTS", 0) for player in game.roster(team))
        for team in game.teams
    ]
    return totals != scores and totals == scores[::-1]


def _has_placeholder_summary(game: Game) -> bool:
    if not game.summary:
        return False
    words = _WORD.findall(game.summary.casefold())
    names = [f"{team.city} {team.name}" for team in game.teams]
    names += [player.name for player in game.players]
    name_words = _WORD.findall(" ".join(names).casefold())
    # An initial would match the "a" of "N/A".
    names_someone = any(len(word) >= _SHORTEST_NAME for word in set(name_words) & set(words))
    return not names_someone or "lorem ipsum" in " ".join(words)


def _copies(games: Sequence[Game]) -> dict[Hashable, list[int]]:
    """Game numbers by teams and line scores. Copies can differ in date, summary and rows."""
    numbers: dict[Hashable, list[int]] = defaultdict(list)
    for number, game in enumerate(games, 1):
        names = frozenset(team.name for team in game.teams)
        line_scores = frozenset(frozenset(team.stats.items()) for team in game.teams)
        numbers[names, line_scores].append(number)
    return numbers


def _game_numbers(games: Sequence[int]) -> str:
    shown = ", ".join(map(str, sorted(games)[:_NUMBERS_SHOWN]))
    others = f" and {len(games) - _NUMBERS_SHOWN:,} more" if len(games) > _NUMBERS_SHOWN else ""
    return f"game{'s' if len(games) > 1 else ''} {shown}{others}"
