"""What is readable in a data set but probably wrong. Nothing is dropped or mended here."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game
from flap.games.totals import QUARTERS

OddityKind = Literal[
    "swapped_line_scores",
    "wrong_sum",
    "placeholder_summary",
    "missing_summary",
    "repeated_game",
    "shared_game",
]

_NUMBERS_SHOWN = 6
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NAME = 3
# Sources round percentages differently.
_IDENTIFYING = frozenset(name for name in TEAM_ATTRIBUTES if not name.endswith("_PCT"))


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
    """Find games that can be read but look wrong, or that come twice.

    Args:
        splits: The games of each split, by its name.

    Returns:
        One entry for each `kind` of oddity in each `split`, with its `games` and a `message`.
    """
    found: list[Oddity] = []

    def note(
        kind: OddityKind, split: str, games: list[int], problem: str, other: str | None = None
    ) -> None:
        if games:
            message = f"{split}, {_game_numbers(games)}: {problem}"
            found.append(Oddity(kind, split, tuple(sorted(games)), message, other))

    # One file may have quarters and records, and another only what its players add up to.
    everywhere = _IDENTIFYING.intersection(
        *(
            {name for game in games for name in game.home.stats}
            for games in splits.values()
            if games
        )
    )
    groups = {split: copies(games, everywhere) for split, games in splits.items()}
    for split, games in splits.items():
        swapped = _numbers_where(games, _has_swapped_line_scores)
        problem = "each team's players' points add up to the other team's score"
        note("swapped_line_scores", split, swapped, problem)

        for is_wrong, problem in _SUMS:
            note("wrong_sum", split, _numbers_where(games, is_wrong), problem)

        placeholders = _numbers_where(games, _has_placeholder_summary)
        problem = "the summary is filler, or names no team or player of the game"
        note("placeholder_summary", split, placeholders, problem)

        # A file with no summaries at all is an ordinary input for inference.
        if len(missing := _numbers_where(games, lambda game: not game.summary)) < len(games):
            note("missing_summary", split, missing, "no summary, though other games have one")

        repeats = [number for numbers in groups[split].values() for number in numbers[1:]]
        note("repeated_game", split, repeats, f"already came earlier in {split}")

    for earlier, later in combinations(splits, 2):
        in_both = groups[earlier].keys() & groups[later].keys()
        shared = [number for key in in_both for number in groups[later][key]]
        note("shared_game", later, shared, f"also in {earlier}", earlier)
    return found


def census(games: Sequence[Game]) -> dict[str, int]:
    return {
        "games": len(games),
        "distinct_games": len(copies(games)),
        "teams": len({team.name for game in games for team in game.teams}),
        "players": len({player.name for game in games for player in game.players}),
        "summaries": sum(bool(game.summary) for game in games),
    }


def unknowns(games: Sequence[Game]) -> dict[str, int]:
    """For the date, the home team, the starters and each attribute, the games that lack it."""
    counts: Counter[str] = Counter()
    for game in games:
        known = {"day": game.day, "home": game.home_known, "starters": game.starters_known}
        counts.update(name for name, value in known.items() if not value)
        given = set().union(game.home.stats, game.visitor.stats, *(p.stats for p in game.players))
        counts.update(name for name in (*TEAM_ATTRIBUTES, *PLAYER_ATTRIBUTES) if name not in given)
    return dict(counts)


def _numbers_where(games: Sequence[Game], is_odd: Callable[[Game], bool]) -> list[int]:
    return [number for number, game in enumerate(games, 1) if is_odd(game)]


def _has_swapped_line_scores(game: Game) -> bool:
    scores = [team.stats["TEAM-PTS"] for team in game.teams]
    totals = [
        sum(player.stats.get("PLAYER-PTS", 0) for player in game.roster(team))
        for team in game.teams
    ]
    return totals != scores and totals == scores[::-1]


def _has_points_unlike_shots(game: Game) -> bool:
    def differ(points: int, goals: int, threes: int, free_throws: int) -> bool:
        return points != 2 * goals + threes + free_throws

    columns = [f"PLAYER-{name}" for name in ("PTS", "FGM", "FG3M", "FTM")]
    lines = [p.stats for p in game.players if all(column in p.stats for column in columns)]
    return any(differ(*(line[column] for column in columns)) for line in lines)


def _has_parts_above_the_score(game: Game) -> bool:
    """They may be below it, as a table can leave out players and overtime."""
    return not _has_swapped_line_scores(game) and any(
        sum(parts) > team.stats["TEAM-PTS"]
        for team in game.teams
        for parts in (
            [player.stats.get("PLAYER-PTS", 0) for player in game.roster(team)],
            [team.stats.get(f"TEAM-{quarter}", 0) for quarter in QUARTERS],
        )
    )


_SUMS = (
    (_has_points_unlike_shots, "a player's points aren't those of his shots"),
    (_has_parts_above_the_score, "a team's players or quarters add up to more than its score"),
)


def _has_placeholder_summary(game: Game) -> bool:
    if not game.summary:
        return False
    words = " ".join(_WORD.findall(game.summary.casefold()))
    return not names_someone(game, game.summary) or "lorem ipsum" in words


def names_someone(game: Game, text: str) -> bool:
    """Whether the text has a word from the name of any team, city or player of the game."""
    words = _WORD.findall(text.casefold())
    names = [f"{team.city} {team.name}" for team in game.teams]
    names += [player.name for player in game.players]
    name_words = _WORD.findall(" ".join(names).casefold())
    # An initial would match the "a" of "N/A".
    return any(len(word) >= _SHORTEST_NAME for word in set(name_words) & set(words))


def copies(
    games: Sequence[Game], attributes: Collection[str] = _IDENTIFYING
) -> dict[Hashable, list[int]]:
    """Game numbers by teams and line scores. Copies can differ in date, summary and rows."""
    numbers: dict[Hashable, list[int]] = defaultdict(list)
    for number, game in enumerate(games, 1):
        names = frozenset(team.name for team in game.teams)
        line_scores = frozenset(
            frozenset(item for item in team.stats.items() if item[0] in attributes)
            for team in game.teams
        )
        numbers[names, line_scores].append(number)
    return numbers


def _game_numbers(games: Sequence[int]) -> str:
    shown = ", ".join(map(str, sorted(games)[:_NUMBERS_SHOWN]))
    others = f" and {len(games) - _NUMBERS_SHOWN:,} more" if len(games) > _NUMBERS_SHOWN else ""
    return f"game{'s' if len(games) > 1 else ''} {shown}{others}"
