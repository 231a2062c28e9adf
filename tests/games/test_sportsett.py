import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.games.game import STARTER
from flap.games.reading import read_games, write_games


def side(name, place, scorer, points):
    quarters = {f"Q{number}": {"PTS": str(points // 4)} for number in range(1, 5)}
    zeros = {"MIN": "0", "PTS": "0", "TREB": "0", "starter": "False"}
    return {
        "name": name,
        "place": place,
        "wins": "3",
        "losses": "1",
        "line_score": {"game": {"PTS": str(points), "TOV": "9"}, "H1": {"PTS": "2020"}, **quarters},
        "box_score": [
            {"name": scorer, "MIN": "40", "PTS": str(points), "TREB": "6", "starter": "True"},
            {"name": f"Brief {name}", **zeros, "+/-": "-2"},
            {"name": f"Absent {name}", **zeros, "+/-": "0"},
        ],
    }


def record():
    return {
        "game": {"day": "2", "month": "November", "year": "2021", "stadium": "Tide Hall"},
        "teams": {
            "home": side("Herons", "Alderport", "Omar Vellowe", 80),
            "vis": side("Foxes", "Eskerby", "Kofi Ashowe", 88),
        },
        "summaries": ["The Foxes won .", "The Herons lost ."],
    }


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sportsett") / "games.jsonl"

    def read(*records):
        path.write_text("\n".join(map(json.dumps, records)))
        games = read_games(path)
        write_games(path.with_name("copy.json"), games)
        assert read_games(path.with_name("copy.json")) == games
        return games

    return read


def test_a_record(read, caplog):
    game, targeted = read(record(), record() | {"target": "A close one ."})
    assert (game.day, game.arena) == (date(2021, 11, 2), "Tide Hall")
    assert (game.summary, targeted.summary) == ("The Foxes won .", "A close one .")
    assert "several summaries, of which one is used: 2" in caplog.text
    expected = {"PTS": 80, "PTS_QTR3": 20, "PTS_HALF-FIRST": 40, "REB": 6, "TOV": 9, "WINS": 3}
    assert {name: game.home.stats[f"TEAM-{name}"] for name in expected} == expected
    rows = [(player.position, player.played) for player in game.roster(game.visitor)]
    assert rows == [(STARTER, True), (None, True), (None, False)]


def test_a_bad_field_is_named(read):
    broken = record()
    broken["teams"]["vis"]["box_score"][0]["TREB"] = "many"
    with pytest.raises(InputError, match=r'game 2, teams.vis.box_score, row 1, TREB: "many"'):
        read(record(), broken)


@pytest.mark.slow
@given(st.data())
def test_any_value_in_any_field_is_read_or_refused(read, data):
    fields = inner = record()
    while True:
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(2)))
        if not isinstance(inner[key], dict | list) or data.draw(st.integers(0, 3)) == 3:
            break
        inner = inner[key]
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
    inner[key] = data.draw(scalars | st.lists(scalars) | st.dictionaries(st.text(), scalars))
    try:
        assert read(fields)[0].records()
    except InputError as error:
        assert "games.jsonl, game 1, " in str(error)


def test_the_real_record_adds_up(real_data):
    [game] = read_games(real_data / "sportsett/one-game.json")
    for team in game.teams:
        roster = game.roster(team)
        assert sum(p.stats.get("PLAYER-PTS", 0) for p in roster) == team.stats["TEAM-PTS"]
        halves = (team.stats[f"TEAM-PTS_HALF-{half}"] for half in ("FIRST", "SECOND"))
        assert sum(halves) == team.stats["TEAM-PTS"]
        assert sum(player.position == STARTER for player in roster) == 5
