import json
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.games.game import EXTRA_TEAM_ATTRIBUTES
from flap.games.reading import find_splits, read_games, write_games
from flap.games.rotowire import MAX_ROSTER, game_to_json
from flap.games.simulator import simulate

GAMES = simulate({"games": 3}, seed=5)["games"]
FIRST_PLAYER = GAMES[1].players[0].name


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("reading") / "games.json"


@pytest.fixture
def objects():
    return [game_to_json(game) for game in GAMES]


def read(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return read_games(path)


def refusal(path, content):
    with pytest.raises(InputError) as error:
        read(path, content)
    assert str(error.value).startswith(str(path))
    return str(error.value).removeprefix(str(path))


def put(fields, keys, value):
    for key in keys[:-1]:
        fields = fields[key]
    if value is ...:
        del fields[keys[-1]]
    else:
        fields[keys[-1]] = value


def from_one_city(game):
    home, visitor = (replace(team, city="Twinford") for team in (game.home, game.visitor))
    return replace(game, home=home, visitor=visitor)


@pytest.mark.parametrize("name", ["games.json", "games.jsonl"])
def test_written_games_are_read_back_equal(tmp_path, name):
    games = [*GAMES, replace(GAMES[0], day=None, summary=None)]
    write_games(tmp_path / name, games)
    assert read_games(tmp_path / name) == games


@given(st.permutations(GAMES[0].players), st.dates())
def test_any_row_order_and_day_survive_with_both_teams_from_one_city(path, players, day):
    game = replace(from_one_city(GAMES[0]), players=tuple(players), day=day)
    write_games(path, [game])
    assert read_games(path) == [game]


def test_a_single_game_and_indented_json(path, objects):
    assert read(path, json.dumps(objects[0], indent=2)) == GAMES[:1]
    assert read(path, json.dumps(objects, indent=2, sort_keys=True)) == GAMES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_as_windows_saves_them(path, objects, encoding):
    path.write_bytes("\r\n\r\n".join(map(json.dumps, objects)).encode(encoding))
    assert read_games(path) == GAMES


@pytest.mark.parametrize("spell", [int, float, " {} ".format, "{}.0".format])
def test_values_as_numbers_or_padded_text(path, objects, spell):
    for cells in (objects[0]["home_line"], *objects[0]["box_score"].values()):
        cells.update({key: spell(cell) for key, cell in cells.items() if cell.isdigit()})
    assert read(path, objects) == GAMES


def test_a_summary_as_text_or_absent(path, objects):
    objects[0]["summary"] = " A close\ngame. "
    objects[1]["summary"] = ["Won", "by", 3]
    del objects[2]["summary"]
    assert [game.summary for game in read(path, objects)] == ["A close game.", "Won by 3", None]


def test_a_percentage_may_be_absent_or_carry_its_sign(path, objects):
    objects[0]["box_score"]["FG3_PCT"].update({"0": None, "1": "40%"})
    first, second, *_ = read(path, objects)[0].players
    assert first.played and "PLAYER-FG3_PCT" not in first.stats
    assert second.stats["PLAYER-FG3_PCT"] == 40


def test_a_missing_column_is_unknown_and_survives_writing(path, objects):
    del objects[0]["box_score"]["AST"], objects[0]["box_score"]["START_POSITION"]
    del objects[0]["home_line"]["TEAM-WINS"]
    objects[0]["vis_line"]["TEAM-PTS_QTR1"] = "N/A"
    game = read(path, objects)[0]
    lost = set(GAMES[0].records()) - set(game.records())
    assert {record.attribute for record in lost} == {"PLAYER-AST", "TEAM-WINS", "TEAM-PTS_QTR1"}
    assert set(game.records()) < set(GAMES[0].records())
    assert GAMES[0].starters_known and not game.starters_known
    write_games(path, [game])
    assert read_games(path) == [game]


def test_rw_fg_keeps_its_extra_attributes_out_of_the_records(path, objects):
    extras = {name: str(number) for number, name in enumerate(EXTRA_TEAM_ATTRIBUTES)}
    objects[0]["home_line"] |= extras | {"TEAM-ALIAS": "ALD", "TEAM-ARENA": "Tide_Hall"}
    objects[0]["vis_line"] |= extras | {"TEAM-ARENA": "N/A", "TEAM-PTS_TOTAL_DIFF": "N/A"}
    [game] = read(path, objects[0])
    assert (game.arena, game.home.alias, game.visitor.alias) == ("Tide_Hall", "ALD", None)
    assert len(game.home.stats) == 13 + 23 and game.home.stats["TEAM-PTS_QTR-1to3"] == 12
    assert "TEAM-PTS_TOTAL_DIFF" not in game.visitor.stats
    assert game.records() == GAMES[0].records()
    write_games(path, [game])
    assert read_games(path) == [game]


def test_a_name_comes_whole_from_its_own_column(path, objects):
    objects[0]["box_score"]["PLAYER_NAME"].update({"0": "Zico", "1": "Luc van der Meer, Jr."})
    names = [player.name for player in read(path, objects)[0].players[:2]]
    assert names == ["Zico", "Luc van der Meer, Jr."]


@pytest.mark.parametrize(
    ("home_city", "vis_city", "home_rows"),
    [("LA", "Los Angeles", "LA"), ("LA", "Eskerby", "Los Angeles"), ("Jorvale", "LA", "JORVALE")],
)
def test_spellings_of_a_city(path, objects, home_city, vis_city, home_rows):
    sides = [player.home for player in GAMES[0].players]
    objects[0].update(home_city=home_city, vis_city=vis_city)
    cities = {str(row): home_rows if home else vis_city for row, home in enumerate(sides)}
    objects[0]["box_score"]["TEAM_CITY"] = cities
    assert [player.home for player in read(path, objects)[0].players] == sides


def test_one_city_is_parted_by_starters_then_by_points_and_never_by_a_guess(path):
    game = from_one_city(GAMES[0])
    game = replace(game, players=tuple(p for p in game.players if p.stats.get("PLAYER-PTS")))
    fields = game_to_json(game)
    del fields["box_score"]["TEAM_NAME"]
    assert read(path, fields) == [game]

    fields["box_score"]["START_POSITION"] = dict.fromkeys(fields["box_score"]["PTS"], "N/A")
    assert [p.home for p in read(path, fields)[0].players] == [p.home for p in game.players]

    fields["home_line"]["TEAM-PTS"] = "1"
    assert "Add a TEAM_NAME column" in refusal(path, fields)


def test_one_date_settles_the_order_of_a_files_others(path, objects):
    objects[0]["day"] = "01/02/2024"
    assert 'game 1, day: "01/02/2024" could be 2024-01-02 or 2024-02-01' in refusal(path, objects)
    objects[1]["day"] = "25/02/2024"
    assert read(path, objects)[0].day == date(2024, 2, 1)


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["home_name"], ..., "home_name: missing"),
        (["home_name"], " ", 'home_name: " " is not a name'),
        (["home_name"], "x" * 201, "home_name: longer than the limit of 200"),
        (["home_name"], "\ud800", "home_name: holds the character U+D800"),
        (["home_name"], "\x1b[32mOtters", "home_name: holds the character U+001B"),
        (["vis_name"], GAMES[1].home.name, "vis_name: both teams are named"),
        (["vis_line"], [], "vis_line: must be an object, but is a list"),
        (["vis_line", "TEAM-PTS"], ..., "vis_line.TEAM-PTS: missing"),
        (["vis_line", "TEAM-PTS"], "N/A", 'vis_line.TEAM-PTS: "N/A" is not a number'),
        (["box_score", "PTS"], ..., "box_score.PTS: missing"),
        (["box_score", "AST", "0"], "", f"box_score.AST of {FIRST_PLAYER}: no number"),
        (["home_city"], ..., "home_city: missing. Give it, or add a TEAM_NAME"),
        (["home_line", "TEAM-BLK"], "few", 'home_line.TEAM-BLK: "few" is not'),
        (["box_score", "AST", "3"], ..., 'box_score.AST: row "3" is missing'),
        (["box_score", "PLAYER_NAME", "3"], ..., 'box_score.PLAYER_NAME: row "3" is missing'),
        (["box_score", "PLAYER_NAME", "3"], FIRST_PLAYER, "box_score.PLAYER_NAME: two players"),
        (["box_score", "TEAM_CITY", "3"], "Oz", 'box_score.TEAM_CITY, row 3: "Oz" is neither'),
        (["box_score", "PTS", "0"], None, f"box_score.PTS of {FIRST_PLAYER}: no number"),
        (["box_score", "START_POSITION", "0"], "Q", f"box_score.START_POSITION of {FIRST_PLAYER}"),
        (["day"], "13_45_20", 'day: "13_45_20" is not a date'),
        (["summary"], 7, "summary: must be text or a list of tokens"),
        (["summary"], [["a"]], "summary: must be text or a list of tokens"),
        pytest.param(["summary"], "a" * 100_001, "summary: longer than the limit", id="long"),
    ],
)
def test_a_bad_field_is_named_with_its_game(path, objects, keys, value, message):
    put(objects[1], keys, value)
    assert refusal(path, objects).startswith(f", game 2, {message}")


@pytest.mark.parametrize("value", ["many", "-3", 2.5, True, float("nan"), 10_000, "1_0", [1], "5%"])
def test_a_non_number_is_named_with_its_player(path, objects, value):
    objects[1]["box_score"]["REB"]["0"] = value
    message = refusal(path, objects)
    assert message.startswith(f", game 2, box_score.REB of {FIRST_PLAYER}: ")
    assert "not a whole number" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": holds no games"),
        ("[ ]\n", ": holds no games"),
        ("[3]", ", row 1: expected an object"),
        ("team,points\nHerons,101", ", line 1: not JSON, and no header row names"),
        ("{team: 1}", ", game 1, line 1, column 2: not valid JSON"),
        ("PK\x03\x04", ": not a whole workbook or ZIP file"),
        ('[{}, {"day": 1, "day": 2}]', ', row 2, key "day": given twice'),
        pytest.param("[" * 100_000, ", game 1, JSON: nested far too deeply", id="deep"),
        pytest.param(f'{{"day": {"9" * 5000}}}', ", game 1, JSON: a number has", id="digits"),
    ],
)
def test_a_file_that_holds_no_usable_json(path, text, message):
    assert refusal(path, text).startswith(message)


@pytest.mark.parametrize(("rows", "message"), [(20, "must have 1 to 30"), (900, "limit is 30")])
def test_a_roster_has_a_limit(path, rows, message):
    extras = tuple(replace(GAMES[0].players[0], name=f"Extra {n}") for n in range(rows))
    assert len(GAMES[0].roster(GAMES[0].visitor)) + rows > MAX_ROSTER
    game = replace(GAMES[0], players=GAMES[0].players + extras)
    assert message in refusal(path, game_to_json(game))


@given(st.data())
def test_a_list_cut_anywhere_is_called_truncated(path, data):
    text = json.dumps([game_to_json(replace(game, day=None, summary="é")) for game in GAMES])
    assert "truncated" in refusal(path, text[: data.draw(st.integers(1, len(text) - 1))])


@given(st.data())
def test_any_value_in_any_field_is_read_or_refused(path, data):
    fields = inner = game_to_json(GAMES[0])
    keys = []
    while isinstance(inner, dict) and (not keys or data.draw(st.booleans())):
        keys.append(data.draw(st.sampled_from(sorted(inner))))
        inner = inner[keys[-1]]
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
    put(fields, keys, data.draw(scalars | st.lists(scalars) | st.dictionaries(st.text(), scalars)))
    try:
        games = read(path, fields)
    except InputError as error:
        assert str(error).startswith(f"{path}, game 1, ")
    else:
        write_games(path, games)
        assert read_games(path) == games


def test_splits_are_found_under_their_usual_names(tmp_path):
    names = {"train": "Train.JSON", "valid": "dev.jsonl", "test": "test.json"}
    for name in (*names.values(), "test.txt"):
        (tmp_path / name).touch()
    assert find_splits(tmp_path) == {split: tmp_path / name for split, name in names.items()}


def test_a_missing_or_doubled_split_is_explained(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        find_splits(tmp_path / "absent")
    for name in ("train.json", "val.json", "tset.json"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"has no test\.json\. It holds train\.json, tset\.json"):
        find_splits(tmp_path)
    (tmp_path / "dev.json").touch()
    with pytest.raises(InputError, match=r"dev\.json and val\.json could each be the valid split"):
        find_splits(tmp_path)


def test_reading_needs_only_the_standard_library(request):
    command = [sys.executable, "-S", "-c", "import flap.games.reading"]
    assert subprocess.run(command, cwd=request.config.rootpath).returncode == 0


def test_real_games_add_up_and_survive_writing(real_data, path):
    games = read_games(find_splits(real_data / "rotowire")["train"])
    assert len(games) == 598
    assert games[168].home.city == games[168].visitor.city
    for game in games:
        for team in game.teams:
            points = sum(player.stats.get("PLAYER-PTS", 0) for player in game.roster(team))
            assert points == team.stats["TEAM-PTS"]
    write_games(path, games)
    assert read_games(path) == games


def test_a_statistic_that_the_file_has_no_place_for_is_refused(tmp_path):
    game = GAMES[0]
    player = replace(game.players[0], stats={"PLAYER-PTS": 10, "REB": 3})
    team = replace(game.home, stats={**game.home.stats, "TEAM-DUNKS": 3})
    for odd, name in (replace(game, players=(player,)), "REB"), (replace(game, home=team), "DUNKS"):
        with pytest.raises(InputError, match=f"{name}' is none of"):
            write_games(tmp_path / "games.json", [odd])
    assert not (tmp_path / "games.json").exists()
