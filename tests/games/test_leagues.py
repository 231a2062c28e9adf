"""Tables from outside the NBA."""

import pytest

from flap.games.reading import games_from_rows


def game(first, second, **more):
    return [
        {"player": f"{team} {n}", "team": team, "pts": n + len(team), **more}
        for team in (first, second)
        for n in range(5)
    ]


def names(rows):
    return {(team.city, team.name) for each in games_from_rows(rows) for team in each.teams}


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (game("DAL", "MIN", game=1) + game("LVA", "MIN", game=2), "LVA is no NBA team"),
        (game("DAL", "MIN", league="WNBA"), "its league is WNBA"),
        (game("DAL", "MIN", game_id="1022300101"), "the id of a WNBA game"),
        (game("DAL", "MIN", date="2023-08-14"), "didn't play on 2023-08-14"),
        (game("DAL", "MIN", min=40), "last 40 minutes"),
    ],
)
def test_another_leagues_abbreviations_stay(rows, reason, caplog):
    assert names(rows) >= {("", "DAL"), ("", "MIN")}
    assert reason in caplog.text


@pytest.mark.parametrize(
    "rows",
    [
        game("DAL", "MIN", date="2020-08-14", min=48),
        game("DAL", "MIN", game_id="0012300001") + game("RMD", "MIN", game_id="0012300002"),
        game("DAL", "MIN", game=1) + game("NJN", "MIN", game=2),
    ],
)
def test_the_nbas_own_are_named(rows, caplog):
    assert ("Dallas", "Mavericks") in names(rows)
    assert "aren't taken" not in caplog.text


def test_a_game_that_could_be_either_leagues_is_pointed_out(caplog):
    assert ("Dallas", "Mavericks") in names(game("DAL", "MIN", date="2024-05-28"))
    assert "If it is the WNBA's" in caplog.text


@pytest.mark.parametrize(
    ("labels", "teams"),
    [
        (["Santa Ilda", "Corvale Hawks"], {("", "Santa Ilda"), ("Corvale", "Hawks")}),
        (["North Texas", "North Stars"], {("", "North Texas"), ("North", "Stars")}),
        (["LA Clippers", "El Paso"], {("LA", "Clippers"), ("", "El Paso")}),
        (["Wake Forest", "Esk Tech"], {("", "Wake Forest"), ("", "Esk Tech")}),
        (["Esk Storm", "Alder Surge"], {("Esk", "Storm"), ("Alder", "Surge")}),
    ],
)
def test_only_a_nickname_is_parted_from_its_city(labels, teams):
    assert names(game(*labels)) == teams


@pytest.mark.parametrize(
    "header",
    [
        "name,club,fieldGoalsMade2,fieldGoalsAttempted2,fieldGoalsMade3,fieldGoalsAttempted3,"
        "freeThrowsMade,assistances,blocksFavour,foulsCommited,valuation",
        "Jugador,Equipo,T2,2PA,T3,3PA,TL,Asistencias,Tapones,Faltas,valuation",
        "Joueur,Équipe,2PM,2FGA,3PM,3FGA,LF,Passes décisives,Contres,Fautes,valuation",
    ],
)
def test_european_columns(header, caplog):
    rows = [["Al", "Esk", 5, 8, 1, 2, 3, 6, 1, 2, 9], ["Bo", "Ald", *[0] * 9]]
    [found] = games_from_rows([dict(zip(header.split(","), row, strict=True)) for row in rows])
    stats = [
        found.players[0].stats[f"PLAYER-{c}"] for c in ("PTS", "FGM", "FGA", "AST", "BLK", "PF")
    ]
    assert stats == [16, 6, 10, 6, 1, 2]
    assert 'are left out: "valuation"\n' in caplog.text


def test_a_usual_name_comes_before_a_european_one(caplog):
    assert games_from_rows(game("A", "B", cm=201, pf=2)) == games_from_rows(game("A", "B", pf=2))
    assert 'are left out: "cm"' in caplog.text


def test_a_row_without_a_name_or_numbers_is_skipped():
    rows = game("A", "B", home="neutral")
    assert games_from_rows([{"team": "A", "home": "neutral"}, *rows]) == games_from_rows(rows)
