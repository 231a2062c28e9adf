import csv
import io
import re
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.games.game import PLAYER_ATTRIBUTES, STARTER, TEAM_ATTRIBUTES
from flap.games.reading import read_games, write_games
from flap.games.simulator import simulate

PLAIN = """\
Player,Team,Home,MP,PTS,TRB,FGM,FGA
Omar Vellowe,Alderport Herons,home,34:12,24,7,5,11
Lars Doveby,Alderport Herons,home,12:40,3,2,1,8
Kofi Ashowe,Eskerby Foxes,away,30:00,19,11,0,0
"""

REFERENCE = """\
Alderport Herons (10-5) Basic and Advanced Stats
,Basic Box Score Stats,Basic Box Score Stats,Basic Box Score Stats,,,,,,-additional
Starters,MP,FG,FGA,FG%,3P,TRB,TOV,PTS,-9999
Omar Vellowe,34:12,5,11,.455,2,7,1,14,velloom01
Reserves,MP,FG,FGA,FG%,3P,TRB,TOV,PTS,-9999
Lars Doveby,0:20,0,0,,0,0,0,0,dovebla01
Ivan Tarnidge,Did Not Play,Did Not Play,Did Not Play
Team Totals,240,5,11,.455,2,7,3,14,-9999

Portland Trail Blazers (4-11)
,Basic Box Score Stats,Basic Box Score Stats,Basic Box Score Stats,,,,,,-additional
Starters,MP,FG,FGA,FG%,3P,TRB,TOV,PTS,-9999
Kofi Ashowe\\ashowko01,30:00,4,4,1.000,0,11,2,9,ashowko01
Reserves,MP,FG,FGA,FG%,3P,TRB,TOV,PTS,-9999
Hugo Pellenko,9:30,1,2,.500,0,1,0,2,pellehu01
Team Totals,240,5,6,.833,0,12,2,11,-9999
Provided by Basketball-Reference.com: View Original Table
"""

NBA_API = """\
,GAME_ID,TEAM_ABBREVIATION,TEAM_CITY,PLAYER_NAME,START_POSITION,COMMENT,MATCHUP,MIN,FG3M,FG3A,PTS
0,0022400061,BOS,Boston,Omar Vellowe,G,,BOS vs. NYK,34.000000:12,2.0,5.0,24.0
1,0022400061,BOS,Boston,Ivan Tarnidge,,DNP - Coach's Decision,BOS vs. NYK,,,,
2,0022400062,LAC,LA,Hugo Pellenko,C,,LAC @ BOS,PT20M45.00S,0.0,0.0,8.0
3,0022400061,NYK,New York,Kofi Ashowe,F,,NYK @ BOS,30:00,1.0,1.0,19.0
4,0022400062,BOS,Boston,Omar Vellowe,,,BOS vs. LAC,12:00,1.0,2.0,3.0
"""

ESPN = """\
Foxes
STARTERS,MIN,FG,3PT,FT,OREB,DREB,PTS
Kofi Ashowe,30,8-15,1-4,2-2,1,5,19
BENCH,MIN,FG,3PT,FT,OREB,DREB,PTS
Hugo Pellenko,DNP-COACH'S DECISION
TEAM,,8-15,1-4,2-2,2,5,19
,,53.3%,25.0%,100.0%,,,
Herons
STARTERS,MIN,FG,3PT,FT,OREB,DREB,PTS
Omar Vellowe,34,5-11,2-5,0-0,0,7,12
BENCH,MIN,FG,3PT,FT,OREB,DREB,PTS
Lars Doveby,12,1-8,1-2,0-0,1,1,3
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "box.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        games = read_games(path)
        write_games(path.with_suffix(".json"), games)
        assert read_games(path.with_suffix(".json")) == games
        return games

    return read


def numbers(row):
    return {attribute.partition("-")[2]: value for attribute, value in row.stats.items()}


def table(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def two_players(column, first, second):
    header = ["Player", "Team", "PTS", *column.split(",")]
    rows = [["Al", "Herons", 9, *first.split("|")], ["Bo", "Foxes", 7, *second.split("|")]]
    return table([header, *rows])


def test_a_plain_table_gets_totals_and_percentages_and_nothing_else(read):
    [game] = read(PLAIN)
    assert (game.home.city, game.home.name, game.visitor.name) == ("Alderport", "Herons", "Foxes")
    assert numbers(game.home) == {"PTS": 27, "REB": 9, "FGM": 6, "FGA": 19, "FG_PCT": 32}
    first = {"MIN": 34, "PTS": 24, "REB": 7, "FGM": 5, "FGA": 11, "FG_PCT": 45}
    assert numbers(game.players[0]) == first
    assert numbers(game.players[1])["MIN"] == numbers(game.players[1])["FG_PCT"] == 13
    assert game.home_known and not game.starters_known and game.day is game.summary is None


def test_basketball_reference(read, caplog):
    [game] = read(REFERENCE)
    herons, blazers = game.teams
    assert (herons.full_name, blazers.name) == ("Alderport Herons", "Trail Blazers")
    assert numbers(herons).items() >= {"PTS": 14, "TOV": 3, "WINS": 10, "LOSSES": 5}.items()
    assert [(player.name, player.position, player.played) for player in game.players] == [
        ("Omar Vellowe", STARTER, True),
        ("Lars Doveby", None, True),
        ("Ivan Tarnidge", None, False),
        ("Kofi Ashowe", STARTER, True),
        ("Hugo Pellenko", None, True),
    ]
    assert [numbers(game.players[row])["FG_PCT"] for row in (0, 3)] == [45, 100]
    assert not game.home_known and "add a column HOME" in caplog.text


def test_a_team_column_filled_down_through_the_repeated_headers(read):
    lines = REFERENCE.splitlines()
    rows = [f"Team,{lines[2]}"] + [f"Herons,{line}" for line in lines[3:8]]
    [game] = read("\n".join(rows + [f"Foxes,{line}" for line in lines[10:16]]))
    [titled] = read(REFERENCE)
    assert game.players == titled.players


def test_nba_api_with_two_games(read):
    first, second = read(NBA_API)
    assert (first.home.full_name, first.visitor.full_name) == ("Boston Celtics", "New York Knicks")
    assert (second.visitor.full_name, second.visitor.alias) == ("LA Clippers", "LAC")
    assert first.home_known and second.home_known
    rows = [(p.position, numbers(p).get("MIN")) for p in (*first.players, *second.players)]
    assert rows == [("G", 34), (None, None), ("F", 30), ("C", 21), (None, 12)]


def test_espn(read):
    [game] = read(ESPN)
    foxes, herons = game.teams
    assert (foxes.full_name, herons.full_name) == ("Foxes", "Herons")
    assert numbers(foxes).items() >= {"REB": 7, "FG_PCT": 53, "FG3A": 4}.items()
    assert numbers(herons).items() >= {"PTS": 15, "REB": 9, "FGA": 19}.items()
    assert [player.played for player in game.players] == [True, False, True, True]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("text", [PLAIN, REFERENCE, NBA_API], ids=range(3))
def test_as_a_spreadsheet_saves_it(read, text, separator):
    rows = [[f"sep={separator}"], ["Week 3"], [], *csv.reader(io.StringIO(text)), []]
    saved = table([row + [""] * (14 - len(row)) for row in rows], separator)
    if separator == ";":
        saved = re.sub(r";(\d?)\.(\d{3});", r";\1,\2;", saved)
    assert read(saved, "utf-16" if separator == "\t" else "utf-8-sig") == read(text)


@pytest.mark.parametrize(
    ("column", "first", "second", "host"),
    [
        ("H/A", "A", "H", "Foxes"),
        ("is_home", "TRUE", "FALSE", "Herons"),
        ("Home", "", "1", "Foxes"),
        ("Away", "yes", "no", "Foxes"),
        ("Home,Away", "Herons|Foxes", "Herons|Foxes", "Herons"),
        ("Home Team", "FOXES", "FOXES", "Foxes"),
        ("Location", "Road", "Home", "Foxes"),
        ("Opp", "vs Foxes", "@Herons", "Herons"),
        (",Opp", "@|Foxes", "|Herons", "Foxes"),
        ("Game", "Herons at Foxes", "Herons at Foxes", "Foxes"),
        ("Matchup", "Herons vs Foxes", "Herons vs Foxes", None),
        ("Matchup", "Herons @ Foxes", "Foxes @ Herons", None),
        ("Home", "neutral", "neutral", None),
        ("Venue", "Tide Hall", "Tide Hall", None),
    ],
)
def test_who_was_at_home(read, column, first, second, host):
    [game] = read(two_players(column, first, second))
    assert (game.home.name if game.home_known else None) == host
    assert game.teams[0].name == "Herons" and game.roster(game.teams[0])[0].name == "Al"


@pytest.mark.parametrize(
    ("column", "first", "second", "positions"),
    [
        ("GS", "1", "0", [STARTER, None]),
        ("Role,Pos", "Bench|PF", "Starter|PG", [None, "G"]),
        ("Pos", "C", "PG", [None, None]),
    ],
)
def test_who_started(read, column, first, second, positions):
    [game] = read(two_players(column, first, second))
    assert [player.position for player in game.players] == positions


@pytest.mark.parametrize(
    ("column", "first", "second", "values"),
    [
        ("MP", "34:40:00", "0:34:00", [35, 1]),
        ("MP", "0:34:40", "0:34:00", [35, 34]),
        ("Minutes", "34,5", "7.2", [35, 7]),
        ("FG%", ".455", "1", [46, 100]),
        ("FG%", "45.4", "1", [45, 1]),
        ("FT%", "0.5", "#DIV/0!", [50, 0]),
        ("3P %", "50%", "1%", [50, 1]),
    ],
)
def test_a_column_settles_what_one_cell_leaves_open(read, column, first, second, values):
    [game] = read(two_players(column, first, second))
    assert [sum(p.stats.values()) - p.stats["PLAYER-PTS"] for p in game.players] == values


@pytest.mark.parametrize(
    ("labels", "teams"),
    [
        (["BOS", "GS"], [("Boston", "Celtics"), ("Golden State", "Warriors")]),
        (["BOS", "ALD"], [("", "BOS"), ("", "ALD")]),
        (["New York", "Trail Blazers"], [("", "New York"), ("", "Trail Blazers")]),
        (["Jorvale State", "Eskerby State"], [("", "Jorvale State"), ("", "Eskerby State")]),
    ],
)
def test_names_of_teams(read, labels, teams):
    [game] = read(f'Name,Tm,Points\n"Vellowe, Omar",{labels[0]},9\n"Doveby, Lars",{labels[1]},7')
    assert [(team.city, team.name) for team in game.teams] == teams
    assert [player.name for player in game.players] == ["Omar Vellowe", "Lars Doveby"]


def test_a_row_of_zeros_is_an_absence_unless_the_file_marks_those_otherwise(read):
    text = "Player,Team,MIN,PTS\nAl,A,9,2\nBo,B,9,3\nCy,B,0,0\n"
    assert not read(text)[0].players[2].played
    assert read(text + "Di,B,DNP,\n")[0].players[2].played


def test_one_teams_starters_do_not_make_reserves_of_the_others(read):
    rows = [[f"{team} {n}", team, 2, "x" * (team == "A")] for team in "AB" for n in range(5)]
    assert not read(table([["Player", "Team", "PTS", "Starter"], *rows]))[0].starters_known


def test_games_are_told_apart_by_date_and_opponent(read):
    games = read(
        "Date,Team,Opp,Player,PTS\n25/01/2024,A,B,Al,1\n25/01/2024,C,D,Cy,2\n25/01/2024,D,C,Di,3\n"
        "25/01/2024,B,A,Bo,4\n01/02/2024,A,B,Al,5\n01/02/2024,B,A,Bo,6\n"
    )
    assert [[p.stats["PLAYER-PTS"] for p in g.players] for g in games] == [[1, 4], [2, 3], [5, 6]]
    assert games[2].day == date(2024, 2, 1)


def test_a_full_table_in_any_order_gives_the_same_records(read):
    games = simulate({"games": 3}, seed=5)["games"]
    rows = [
        [number, game.day, player.name, team.full_name, team.home, player.position, game.summary]
        + [player.stats.get(name) for name in PLAYER_ATTRIBUTES]
        + [team.stats[name] for name in TEAM_ATTRIBUTES]
        for number, game in enumerate(games)
        for team in game.teams
        for player in game.roster(team)
    ]
    labels = ["game_id", "date", "player", "team", "home", "position", "summary"]
    rows.sort(key=lambda row: row[2])
    found = read(table([[*labels, *PLAYER_ATTRIBUTES, *TEAM_ATTRIBUTES], *rows]))
    for game, copy in zip(
        games, sorted(found, key=lambda g: [g.summary for g in games].index(g.summary)), strict=True
    ):
        assert (copy.records(), copy.day, copy.home.name) == (
            game.records(),
            game.day,
            game.home.name,
        )
        assert sorted(copy.players, key=lambda p: p.name) == sorted(
            game.players, key=lambda p: p.name
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Player,Team,PTS\n", ": holds no games"),
        ("Player,PTS\nAl,3\n", "line 2, TEAM: nothing says which team .* Add a column TEAM"),
        ("Player,Team,MP,TRB,AST\nAl,A,3,4,5", "line 1: no column has the players' points"),
        ("Player,Team,PTS,Points\n", 'line 1: "PTS" and "Points" could each be PTS'),
        ("\n".join(REFERENCE.splitlines()[:8]), 'needs 2 teams, and has 1: "Alderport Herons"'),
        (PLAIN + "Cy,Otters,,1,1,1,0,0", "has 3: .* column GAME_ID"),
        ("Week 3\n" + ESPN, 'the team could be "Week 3" or "Foxes"'),
        (ESPN + "Source: our notes", 'line 13: "Source: our notes" stands alone'),
        (PLAIN + PLAIN, 'line 6, Player: "Omar Vellowe" is on line 2 too'),
        (PLAIN + "Total,,,,46,20,6,19", "line 5, Team: blank, and the players of the Foxes don't"),
        (PLAIN + "Cy,,,1,1,1,0,0", "line 5, Team: blank"),
        (PLAIN + ",Eskerby Foxes,,1,1,1,0,0", "line 5, Player: blank"),
        (PLAIN + "Cy,Eskerby Foxes,away,1,1", "line 5, TRB: the row ends before"),
        (PLAIN.replace("Omar Vellowe", "Vellowe, Omar"), "line 2: 9 fields, but the header has 8"),
        (PLAIN.replace("Lars", '"Lars'), "line 3: a quotation mark is unclosed"),
        (PLAIN.replace(",3,2,", ",3,,"), "line 3, TRB: blank, though the player played"),
        (PLAIN.replace(",3,2,", ",3,2.5,"), 'line 3, TRB: "2.5" is not a whole number'),
        (PLAIN.replace("12:40", "DNP"), 'line 3, MP: "DNP", though the row has numbers'),
        (PLAIN.replace("12:40", "long"), 'line 3, MP: "long" is not minutes'),
        (PLAIN.replace("1,8", "8,1"), "line 3, FGM: 8 made is more than the 1 attempted"),
        (PLAIN.replace("away", "home"), "line 4, Home: disagrees with line 2"),
        (PLAIN.replace("away", "maybe"), 'line 4, Home: "maybe" is not home, away or'),
        (ESPN.replace("8-15", "15-Aug"), 'line 3, FG: "15-Aug" is a date. A spreadsheet'),
        (two_players("Date", "01/02/2024", ""), "line 2, Date: .* could be 2024-01-02 or"),
        (two_players("Game,Date", "1|2024-01-02", "1|2024-01-03"), "line 3, Date: differs"),
        ("Player,Team,PTS,Q1\nAl,A,9,4\nCy,A,1,5\nBo,B,7,2", "line 3, Q1: 5 for the team, but"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_line_and_column(read, text, message):
    with pytest.raises(InputError, match=rf"box\.csv.*{message}"):
        read(text)


@pytest.mark.slow
@given(st.data())
def test_any_text_in_any_cell_is_read_or_refused(read, data):
    rows = list(
        csv.reader(io.StringIO(data.draw(st.sampled_from([PLAIN, REFERENCE, NBA_API, ESPN]))))
    )
    cells = [cell for row in rows for cell in row]
    for _ in range(data.draw(st.integers(1, 3))):
        row = data.draw(st.sampled_from([row for row in rows if row]))
        odd = st.text() | st.text("0123456789:.-%@ ") | st.sampled_from(cells)
        row[data.draw(st.integers(0, len(row) - 1))] = data.draw(odd)
    try:
        assert all(game.records() for game in read(table(rows)))
    except InputError as error:
        assert "box.csv" in str(error)


def test_summaries_come_from_a_second_file(tmp_path):
    path = tmp_path / "box.csv"
    path.write_text(NBA_API)
    (tmp_path / "box.txt").write_text("A system's.\nOutput.\n")
    bare = read_games(path)
    assert [game.summary for game in bare] == [None, None]
    (tmp_path / "box.summaries.txt").write_bytes("\r\nBoston  lost.\r\n\r\n".encode("utf-16"))
    assert read_games(path) == [bare[0], replace(bare[1], summary="Boston lost.")]
    (tmp_path / "ids.csv").write_text('Game ID;Recap\n22400062;"Second;\nlost."\n22400061;Won.\n')
    texts = [game.summary for game in read_games(path, tmp_path / "ids.csv")]
    assert texts == ["Won.", "Second; lost."]


TWO_DAYS = "Date,Player,Team,PTS\n" + "".join(
    f"2021-11-0{day},Omar Vellowe,Port Alder Herons,20\n2021-11-0{day},Kofi Ashowe,Foxes,19\n"
    for day in (2, 5)
)


def test_dated_summaries_find_their_games(tmp_path):
    games, texts = tmp_path / "box.csv", tmp_path / "box.summaries.csv"
    games.write_text(TWO_DAYS)
    texts.write_text("Date,Summary\n5 Nov 2021,Later.\n2 Nov 2021,Earlier.\n")
    assert [game.summary for game in read_games(games)] == ["Earlier.", "Later."]
    for day, message in (3, "no game was played on 2021-11-03"), (5, "several games or summaries"):
        texts.write_text(f"Date,Summary\n5 Nov 2021,A.\n{day} Nov 2021,B.\n")
        with pytest.raises(InputError, match=f"line 3: .*{message}"):
            read_games(games)


def test_a_guess_at_a_long_team_name_is_pointed_out(read, caplog):
    read(TWO_DAYS.replace("Port Alder Herons", "Golden State Warriors"))
    assert "last word" not in caplog.text
    read(TWO_DAYS)
    assert "in 2 of 2 games, a team's last word is taken for its name" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "One.\n", "1 summaries for 2 games"),
        ("a.csv", "One.\nTwo.\n", "no header row names a column SUMMARY"),
        ("a.csv", "n,summary\n1,One, two.\n", "line 2: 3 fields, but the header has 2"),
        ("a.csv", "game_id,summary\n7,One.\n", 'line 2: no game has the GAME_ID "7"'),
        ("a.csv", "game_id,summary\n22400061,A.\n22400061,B.\n", "line 3: a second summary"),
    ],
)
def test_summaries_that_do_not_fit_the_games(tmp_path, name, text, message):
    (tmp_path / "box.csv").write_text(NBA_API)
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_games(tmp_path / "box.csv", tmp_path / name)


@pytest.mark.parametrize("name", ["Alderport Herons", "Herons", "ALDERPORT", "TOTAL (Herons)"])
def test_a_row_of_totals_under_another_name(read, name):
    totals = "{},Alderport Herons,home,240,27,9,6,19\n"
    assert read(PLAIN + totals.format(name)) == read(PLAIN + totals.format("Totals"))


def test_a_player_may_share_his_teams_name(read):
    [game] = read(PLAIN.replace("Lars Doveby", "Alderport"))
    assert [player.name for player in game.roster(game.home)] == ["Omar Vellowe", "Alderport"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Surname,Team,PTS\nOmar,Vellowe,Alder Herons,24\nKofi,Ashowe,Esk Foxes,19",
        "Name,Surname,Team,PTS\nOmar Vellowe,Vellowe,Alder Herons,24\nKofi,Ashowe,Esk Foxes,19",
        "Player,Team,Team Name,PTS\nOmar Vellowe,Alder,Herons,24\nKofi Ashowe,Esk,Foxes,19",
        "Name,Team,Team Name,PTS\nOmar Vellowe,Alder Herons,Herons,24\nKofi Ashowe,2,Esk Foxes,19",
    ],
)
def test_a_name_over_two_columns_stays_whole(read, text):
    clean = "Player,Team,PTS\nOmar Vellowe,Alder Herons,24\nKofi Ashowe,Esk Foxes,19"
    assert read(text) == read(clean)


def test_a_rematch_is_another_game(read):
    rows = "{0},Foxes at Herons,Omar Vellowe,Herons,24\n{0},Foxes at Herons,Kofi Ashowe,Foxes,19\n"
    games = read("Date,Game,Player,Team,PTS\n" + "".join(map(rows.format, (20211105, 20211203))))
    assert [(game.day.month, game.home.name) for game in games] == [(11, "Herons"), (12, "Herons")]


@pytest.mark.parametrize(
    ("column", "fine", "odd", "warning"),
    [
        ("Date", "2021-11-06T00:00:00Z", "2021-11-06T00:30:00Z", "is in UTC"),
        ("Date", "21-11-2005", "21-11-05", "read with the year last"),
        ("Q1", "9", "30", "quarters add up to more"),
    ],
)
def test_a_doubtful_value_is_pointed_out(read, caplog, column, fine, odd, warning):
    text = "Player,Team,PTS,{0}\nOmar Vellowe,Herons,24,{1}\nKofi Ashowe,Foxes,19,{1}\n"
    read(text.format(column, fine))
    assert warning not in caplog.text
    read(text.format(column, odd))
    assert warning in caplog.text


def test_a_row_of_sums_under_an_unknown_name_is_pointed_out(read, caplog):
    rows = "".join(f"Omar {name},Herons,10\n" for name in ("Ax", "Bex", "Cox", "Dix", "Eux"))
    read(f"Player,Team,PTS\n{rows}Summe,Herons,50\nKofi Ashowe,Foxes,19\n")
    assert "If the row is the team's, name it Totals" in caplog.text
