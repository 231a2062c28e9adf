"""A game as the shared writer reads it: both teams, then the players with the best cells."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from flap.config.settings import Settings
from flap.facts.tokens import detokenize, split_words
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Player, Record, Team
from flap.models.writer.sources import Piece, Source
from flap.summaries.selector.model import Selector, cell_scores

VERSION = 1
WORDS = {
    "MIN": "minutes",
    "PTS": "points",
    "FGM": "shots made",
    "FGA": "shots taken",
    "FG_PCT": "shot percent",
    "FG3M": "threes made",
    "FG3A": "threes taken",
    "FG3_PCT": "three percent",
    "FTM": "free throws made",
    "FTA": "free throws taken",
    "FT_PCT": "free throw percent",
    "OREB": "offensive rebounds",
    "DREB": "defensive rebounds",
    "REB": "rebounds",
    "AST": "assists",
    "TO": "turnovers",
    "TOV": "turnovers",
    "STL": "steals",
    "BLK": "blocks",
    "PF": "fouls",
    "PTS_QTR1": "first quarter",
    "PTS_QTR2": "second quarter",
    "PTS_QTR3": "third quarter",
    "PTS_QTR4": "fourth quarter",
    "WINS": "wins",
    "LOSSES": "losses",
}
_NAME_KEY = 1
_KEYS = {name: key for key, name in enumerate((*TEAM_ATTRIBUTES, *PLAYER_ATTRIBUTES), 2)}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Shown(Settings):
    """What the writer is shown of a game."""

    cells: int
    flags: bool
    only_selected: bool


def column_words(attribute: str) -> str:
    return WORDS[attribute.partition("-")[2]]


def source_of(
    game: Game, scores: Mapping[Record, float], chosen: Collection[Record], shown: Shown
) -> list[Piece]:
    """`Friday | Alderport Herons (home, won): points 102; wins 9; | Ada Finch (Herons): ...`

    The chosen cells are the last to be cut, flagged or not. A team's name is never cut.
    """
    chosen = set(chosen)
    worth = {record: score + (record in chosen) for record, score in scores.items()}
    ranked = sorted(worth, key=lambda record: -worth[record])[: shown.cells]
    kept = {record for record in ranked if record in chosen or not shown.only_selected}
    rows: list[tuple[Team | Player, str]] = [(t, _team_heading(game, t)) for t in game.teams]
    rows += [(p, _player_heading(game, p, t)) for t in game.teams for p in game.roster(t)]
    pieces = [Piece(_WEEKDAYS[game.day.weekday()])] if game.day else []
    for row, heading in rows:
        is_team = isinstance(row, Team)
        cells = (Record(row.name, name, row.stats[name]) for name in _KEYS if name in row.stats)
        own = [record for record in cells if record in kept]
        if not (own or is_team):
            continue
        best = None if is_team else max(worth[record] for record in own)
        is_chosen = shown.flags and not chosen.isdisjoint(own)
        pieces += [Piece("|", worth=best), Piece(f"{heading}:", _NAME_KEY, is_chosen, best)]
        for record in own:
            text = f"{column_words(record.attribute)} {record.value};"
            is_flagged = shown.flags and record in chosen
            pieces.append(Piece(text, _KEYS[record.attribute], is_flagged, worth[record]))
    return pieces


def sources_of(
    selector: Selector,
    games: Sequence[Game],
    given: Sequence[Collection[Record]] | None,
    threshold: float | None,
    shown: Shown,
    note: Callable[[str], None],
) -> list[Source]:
    """The selector chooses the cells, unless they are `given`."""
    selector = replace(selector, threshold=threshold or selector.threshold)
    scored = [
        dict(zip(game.records(), scores, strict=True))
        for game, scores in zip(games, cell_scores(selector, games), strict=True)
    ]
    if given is None:
        given = [[r for r, score in own.items() if score >= selector.threshold] for own in scored]
    if cut := sum(len(scores) > shown.cells for scores in scored):
        lost = sum(max(0, len(set(chosen)) - shown.cells) for chosen in given)
        note(
            f"Games cut to the {shown.cells:,} cells with the selector's highest scores"
            f" (writer.cells): {cut:,} of {len(games):,}. Selected cells lost: {lost:,}."
        )
    return [source_of(*each, shown) for each in zip(games, scored, given, strict=True)]


def text_of(game: Game) -> str:
    """As prose, even if the file has it as tokens."""
    return detokenize(split_words(game.summary or ""))


def _team_heading(game: Game, team: Team) -> str:
    winner, loser = game.teams
    is_tie = winner.stats["TEAM-PTS"] == loser.stats["TEAM-PTS"]
    facts = ["home" if team.home else "away"] * game.home_known
    facts.append("tied" if is_tie else "won" if team is winner else "lost")
    return f"{team.full_name} ({', '.join(facts)})"


def _player_heading(game: Game, player: Player, team: Team) -> str:
    on_bench = game.starters_known and not player.position
    return f"{player.name} ({team.name}{', bench' * on_bench})"
