import json
from datetime import date

import pytest

from flap.errors import InputError
from flap.games.reading import read_games

CLEAN = """\
PLAYER,TEAM_CITY,TEAM_NAME,TEAM_ABBREVIATION,HOME,START_POSITION,MIN,FG3M,REB,PTS
Kofi Ashowe,Eskerby,Foxes,ESK,away,F,30:40,1,11,19
Omar Vellowe,Alderport,Herons,ALD,home,G,34:12,2,7,24
Lars Doveby,Alderport,Herons,ALD,home,,12:00,0,2,3
Ivan Tarnidge,Alderport,Herons,ALD,home,,,,,
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()[1:]]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "game"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return read_games(path)

    return read


def nested(live, game_id="0029900001"):
    game = {"gameId": game_id}
    for name, city, nickname, code, side, position, minutes, *counts in ROWS:
        team = {"teamCity": city, "teamName": nickname, "teamTricode": code, "players": []}
        keys = ("threePointersMade", "reboundsTotal", "points")
        stats = {key: int(count or 0) for key, count in zip(keys, counts, strict=True)}
        clock = f"PT{(minutes or '00:00').replace(':', 'M')}.00S" if live else minutes
        player = dict(zip(("firstName", "familyName"), name.split(), strict=True))
        player |= {"position": position, "statistics": stats | {"minutes": clock, "plus": 4.0}}
        if live:
            player |= {"starter": str(int(bool(position))), "played": str(int(bool(minutes)))}
        game.setdefault(f"{side}Team", team)["players"].append(player)
    return game


def test_v3_and_a_list_of_its_responses(read, caplog):
    responses = [{"meta": {}, "boxScoreTraditional": nested(False, key)} for key in "12"]
    assert read(responses[0]) == read(CLEAN)
    assert read(responses) == read(CLEAN) * 2
    assert "aren't understood" not in caplog.text


def test_the_live_service(read, caplog):
    game = nested(True)
    assert read({"game": game}) == read(game) == read(CLEAN)
    game |= {"gameTimeLocal": "2021-01-15T19:30:00-05:00", "gameTimeUTC": "2021-01-16T00:30:00Z"}
    game |= {"arena": {"arenaName": "Tide Hall"}, "gameStatus": 2}
    game["homeTeam"] |= {"score": 99, "periods": [{"period": 1, "score": 20}]}
    game["homeTeam"]["statistics"] = {"reboundsTotal": 15, "reboundsPersonal": 9}
    [found] = read({"game": game})
    assert (found.day, found.arena) == (date(2021, 1, 15), "Tide Hall")
    assert [found.home.stats[f"TEAM-{each}"] for each in ("PTS", "PTS_QTR1", "REB")] == [99, 20, 9]
    assert "not over yet" in caplog.text


def test_v2_as_it_comes_and_normalized(read):
    names = CLEAN.splitlines()[0].replace("PLAYER", "PLAYER_NAME").split(",")
    rows = [dict(zip(names, row, strict=True)) | {"TEAM_ID": row[3]} for row in ROWS]
    players = [{k: v or None for k, v in r.items() if k not in ("TEAM_NAME", "HOME")} for r in rows]
    teams = [{"TEAM_ID": "ESK", "TEAM_NAME": "Foxes", "PTS": 19}]
    teams += [{"TEAM_ID": "ALD", "TEAM_NAME": "Herons", "PTS": 27}]
    sets = {"PlayerStats": players, "TeamStats": teams}
    raw = [
        {"name": name, "headers": list(own[0]), "rowSet": [list(row.values()) for row in own]}
        for name, own in sets.items()
    ]
    assert read({"resultSets": raw}) == read(sets) == read(CLEAN.replace("HOME", "other"))
    teams[1]["PTS"] = 99
    assert read(sets)[0].teams[0].stats["TEAM-PTS"] == 99
    with pytest.raises(InputError, match="none has rows with PLAYER_NAME"):
        read({"resultSets": raw[1:]})


def test_a_bad_field_is_named(read):
    game = nested(False)
    game["homeTeam"]["players"][1]["statistics"]["points"] = "many"
    with pytest.raises(InputError, match=r'game 1, homeTeam\.players, row 2, PTS: "many"'):
        read(game)
