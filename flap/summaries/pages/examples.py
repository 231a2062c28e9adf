"""A game as a report's example: its texts, with their claims marked, and its box score."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from flap.facts.claims import Claim
from flap.facts.explaining import cells_behind, describe
from flap.games.game import (
    EXTRA_TEAM_ATTRIBUTES,
    PLAYER_ATTRIBUTES,
    TEAM_ATTRIBUTES,
    Game,
    Player,
    Team,
)
from flap.report.content import Cell, Example, MarkedText, Place, ShadedTable, Span
from flap.report.verdicts import shown_verdict
from flap.summaries.seasons import claims_in

Selection = Mapping[tuple[str, str], float]
"""The score, from 0 to 100, of each entity and attribute that the selector chose."""
Layout = Sequence[tuple[str, Sequence[Team | Player], list[str]]]
"""Each table of a box score: its caption, rows and attributes."""

# A row starts with its name and its role.
_FIRST_STATISTIC = 2

# The headings that differ from a statistic's own name.
_HEADINGS = {
    "FG_PCT": "FG%",
    "FG3M": "3PM",
    "FG3A": "3PA",
    "FG3_PCT": "3P%",
    "FT_PCT": "FT%",
    "OREB": "OR",
    "DREB": "DR",
    "TOV": "TO",
    "WINS": "W",
    "LOSSES": "L",
    **{f"PTS_QTR{n}": f"Q{n}" for n in range(1, 5)},
    "PTS_HALF-FIRST": "H1",
    "PTS_HALF-SECOND": "H2",
}

_OTHER_GAMES = "other games"
# A claim is of the first kind whose pattern is found in its attribute.
_KINDS = {
    _OTHER_GAMES: re.compile(r"^SEASON-|-(STREAK|NEXT_OPPONENT)$"),
    "names and teams": re.compile(r"-(NAME|TEAM)$"),
    "day and place": re.compile(r"-(DAY|ARENA|CITY|VENUE)$"),
    "result and course of the game": re.compile(r"-(RESULT|MARGIN|LENGTH|LEAD|LARGEST_LEAD)$"),
    "wins and losses": re.compile(r"-(WINS|LOSSES)$"),
    "ranks and comparisons": re.compile(r"_(RANK|ORDER|OTHERS|EDGE)"),
    "double figures": re.compile(r"-DOUBLE|_FIGURES"),
    "players' roles": re.compile(r"-ROLE$"),
    "players' numbers": re.compile(r"^PLAYER-"),
    "teams' numbers": re.compile(r"^TEAM-"),
}


def game_example(
    game: Game, texts: Sequence[MarkedText], selection: Selection | None = None
) -> Example:
    """Its errors are the sure contradictions of the first text. Any other text is a reference."""
    scores = (
        f"{team.name} {team.stats.get('TEAM-PTS', '')}".strip()
        for team in (game.visitor, game.home)
    )
    return Example(
        (" at " if game.home_known else ", ").join(scores),
        [*texts[:1], *(replace(text, reference=True) for text in texts[1:])],
        box_score(game, selection or {}),
        subtitle=f"{game.day:%A}, {game.day.day} {game.day:%B %Y}" if game.day else "",
        errors=sum(span.verdict == "contradicted" for text in texts[:1] for span in text.spans),
    )


def marked_text(
    name: str, game: Game, text: str, claims: Sequence[Claim] | None = None
) -> MarkedText:
    """Without `claims`, the text is checked here."""
    layout = _layout(game)
    found = claims_in(game, text) if claims is None else claims
    return MarkedText(name, text, [_span(game, claim, layout) for claim in found])


def _span(game: Game, claim: Claim, layout: Layout) -> Span:
    kind = _OTHER_GAMES if claim.evidence else _kind(claim.attribute)
    of_this_game = kind != _OTHER_GAMES
    return Span(
        claim.start,
        claim.end,
        shown_verdict(claim),
        describe(replace(claim, note="")),  # The page shows the note apart.
        _places(game, claim, layout) if of_this_game else [],
        lights_subtitle=of_this_game and claim.attribute == "GAME-DAY",
        kind=kind,
        note=claim.note,
        evidence=claim.evidence,
    )


@lru_cache(maxsize=1024)
def _kind(attribute: str) -> str:
    without_partners = attribute.partition("+")[0]
    kinds = (kind for kind, pattern in _KINDS.items() if pattern.search(without_partners))
    return next(kinds, "other claims")


def _places(game: Game, claim: Claim, layout: Layout) -> list[Place]:
    """The cells that settle the claim, or its entity's row if none does."""
    rows = {
        row.name: (table, number, attributes)
        for table, (_, own, attributes) in enumerate(layout)
        for number, row in enumerate(own)
    }
    cells = [
        Place(*rows[entity][:2], _FIRST_STATISTIC + rows[entity][2].index(attribute))
        for entity, attribute in cells_behind(game, claim)
        if entity in rows and attribute in rows[entity][2]
    ]
    return cells or ([Place(*rows[claim.entity][:2])] if claim.entity in rows else [])


def box_score(game: Game, selection: Selection) -> list[ShadedTable]:
    return [
        ShadedTable(
            caption,
            [*[""] * _FIRST_STATISTIC, *map(_heading, attributes)],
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
        ("Line scores", teams, attributes(teams, TEAM_ATTRIBUTES + EXTRA_TEAM_ATTRIBUTES)),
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


def _heading(attribute: str) -> str:
    statistic = attribute.partition("-")[2] or attribute
    return _HEADINGS.get(statistic, statistic)
