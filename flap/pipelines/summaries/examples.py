"""A game as a report's example: its texts, with their claims marked, and its box score."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from flap.facts.claims import Claim, extract_claims
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Player, Team
from flap.report.content import Cell, Example, MarkedText, Place, ShadedTable, Span

Selection = Mapping[tuple[str, str], float]
"""The score, from 0 to 100, of each entity and attribute that the selector chose."""
Layout = Sequence[tuple[str, Sequence[Team | Player], list[str]]]
"""Each table of a box score: its caption, rows and attributes."""

# A row starts with its name and its role.
_FIRST_STATISTIC = 2

# Each statistic's heading in a box score, and its name in a sentence.
_STATISTICS = {
    "MIN": ("MIN", "minutes"),
    "PTS": ("PTS", "points"),
    "FGM": ("FGM", "field goals made"),
    "FGA": ("FGA", "field goals attempted"),
    "FG_PCT": ("FG%", "field-goal percentage"),
    "FG3M": ("3PM", "threes made"),
    "FG3A": ("3PA", "threes attempted"),
    "FG3_PCT": ("3P%", "three-point percentage"),
    "FTM": ("FTM", "free throws made"),
    "FTA": ("FTA", "free throws attempted"),
    "FT_PCT": ("FT%", "free-throw percentage"),
    "OREB": ("OR", "offensive rebounds"),
    "DREB": ("DR", "defensive rebounds"),
    "REB": ("REB", "rebounds"),
    "AST": ("AST", "assists"),
    "TO": ("TO", "turnovers"),
    "TOV": ("TO", "turnovers"),
    "STL": ("STL", "steals"),
    "BLK": ("BLK", "blocks"),
    "PF": ("PF", "fouls"),
    "WINS": ("W", "wins"),
    "LOSSES": ("L", "losses"),
    **{f"PTS_QTR{n}": (f"Q{n}", f"points in quarter {n}") for n in range(1, 5)},
}


def game_example(
    game: Game, texts: Sequence[MarkedText], selection: Selection | None = None
) -> Example:
    """Its errors are those of the first text."""
    scores = (
        f"{team.name} {team.stats.get('TEAM-PTS', '')}".strip()
        for team in (game.visitor, game.home)
    )
    return Example(
        (" at " if game.home_known else ", ").join(scores),
        texts,
        box_score(game, selection or {}),
        subtitle=f"{game.day:%A}, {game.day.day} {game.day:%B %Y}" if game.day else "",
        errors=sum(span.verdict == "contradicted" for text in texts[:1] for span in text.spans),
    )


def marked_text(
    name: str, game: Game, text: str, claims: Sequence[Claim] | None = None
) -> MarkedText:
    layout = _layout(game)
    spans = [
        Span(claim.start, claim.end, claim.verdict, wording(claim), cells_of(claim, layout))
        for claim in (extract_claims(game, text) if claims is None else claims)
    ]
    return MarkedText(name, text, spans)


def cells_of(claim: Claim, layout: Layout) -> list[Place]:
    """The claim's own cell where the box score has one, else its entity's row."""
    return [
        Place(table, number, _FIRST_STATISTIC + attributes.index(claim.attribute))
        if claim.attribute in row.stats
        else Place(table, number)
        for table, (_, rows, attributes) in enumerate(layout)
        for number, row in enumerate(rows)
        if row.name == claim.entity
    ]


def wording(claim: Claim) -> str:
    subject = ", ".join(filter(None, [claim.entity, _names(claim.attribute)[1]]))
    if claim.verdict == "unverifiable":
        return f"{subject}: this game's table can't tell."
    if claim.expected is None:
        return f"{subject}: the table {'agrees' if claim.verdict == 'supported' else 'disagrees'}."
    denial = f", not {claim.value}" if claim.verdict == "contradicted" else ""
    return f"{subject}: the table has {claim.expected}{denial}."


def box_score(game: Game, selection: Selection) -> list[ShadedTable]:
    return [
        ShadedTable(
            caption,
            [*[""] * _FIRST_STATISTIC, *(_names(attribute)[0] for attribute in attributes)],
            [_cells(game, row, attributes, selection) for row in rows],
        )
        for caption, rows, attributes in _layout(game)
    ]


def _layout(game: Game) -> Layout:
    """A column that no row has is left out."""

    def attributes(rows: Sequence[Team | Player], usual: Sequence[str]) -> list[str]:
        present = {attribute for row in rows for attribute in row.stats}
        return [each for each in usual if each in present] + sorted(present.difference(usual))

    teams = game.visitor, game.home
    columns = attributes(game.players, PLAYER_ATTRIBUTES)
    rosters = [(f"{team.city} {team.name}".strip(), game.roster(team)) for team in teams]
    return [
        ("Line scores", teams, attributes(teams, TEAM_ATTRIBUTES)),
        *((caption, players, columns) for caption, players in rosters if players),
    ]


def _cells(
    game: Game, row: Team | Player, attributes: Sequence[str], selection: Selection
) -> list[Cell]:
    if isinstance(row, Team):
        role = ("home" if row.home else "away") if game.home_known else ""
    else:
        role = (row.position or "") if row.played else "DNP"
    values = (_cell(row.stats.get(a, ""), selection.get((row.name, a), 0)) for a in attributes)
    return [Cell(row.name), Cell(role), *values]


@lru_cache(maxsize=1024)
def _cell(value: int | str, score: float) -> Cell:
    return Cell(str(value), score / 100, f"selected, with a score of {score:.0f}" if score else "")


def _names(attribute: str) -> tuple[str, str]:
    statistic = attribute.partition("-")[2] or attribute
    return _STATISTICS.get(statistic) or (statistic, statistic.lower().replace("_", " "))
