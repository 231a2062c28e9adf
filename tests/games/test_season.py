from dataclasses import replace
from datetime import date, timedelta

import pytest

from flap.errors import InputError
from flap.games.game import Game, Player, Team
from flap.games.reading import write_games
from flap.games.season import Fixture, Season, Streak, read_season

OPENING = date(2031, 1, 6)


def side(name, home, points, record):
    stats = {"TEAM-PTS": points}
    if record:
        stats |= {"TEAM-WINS": record[0], "TEAM-LOSSES": record[1]}
    return Team(name, f"{name}ville", home, stats)


def play(day, record, won=True, opponent="Foxes", team="Herons", player="Tom Ames", theirs=None):
    """A home game. The scores differ from day to day."""
    points = 100 + day % 50
    players = (
        Player(player, True, None, {"PLAYER-PTS": points}),
        Player(f"Sam {opponent}", False, None, {"PLAYER-PTS": points + (-5 if won else 5)}),
    )
    return Game(
        side(team, True, points, record),
        side(opponent, False, points + (-5 if won else 5), theirs or (record and record[::-1])),
        players,
        OPENING + timedelta(day),
        summary="A summary.",
    )


def run_of(results, start=0, opponents=("Foxes", "Otters"), **more):
    """A game every other day, from letters such as WLW."""
    return [
        play(
            start + 2 * i,
            (results[: i + 1].count("W"), results[: i + 1].count("L")),
            result == "W",
            opponents[i % len(opponents)],
            **more,
        )
        for i, result in enumerate(results)
    ]


def herons(games, game):
    return Season(games).around(game).teams["Herons"]


def test_a_game_gets_its_past_and_its_fixtures():
    games = run_of("LWWLL")
    team = herons(games[::-1], games[2])
    assert [result.won for result in team.games] == [False, True, True]
    assert team.is_whole
    assert team.streak == Streak(True, 2)
    assert team.fixtures == (
        Fixture(games[3].day, "Otters", "Ottersville", True),
        Fixture(games[4].day, "Foxes", "Foxesville", True),
    )


def test_neither_a_later_result_nor_a_summary_is_reachable():
    games, other = run_of("LWWLL"), run_of("LWWWW")
    assert Season(games).around(games[2]) == Season(other).around(games[2])
    assert "A summary" not in repr(Season(games).around(games[2]))


def test_an_undated_game_is_found_by_its_teams_and_score():
    games = run_of("LWWLL")
    assert Season(games).around(replace(games[3], day=None)).day == games[3].day
    assert Season(games[:3]).around(replace(games[3], day=None)) is None


def test_the_records_choose_between_two_games_with_one_score():
    games = [play(0, (1, 0)), play(50, (2, 0))]
    assert Season(games).around(replace(games[1], day=None)).day == games[1].day
    unrecorded = replace(play(50, None), day=None)
    assert Season(games).around(unrecorded) is None


def test_a_game_dated_a_day_late_is_not_its_own_past():
    games = run_of("LWW")
    late = replace(games[1], day=games[1].day + timedelta(1))
    assert len(herons(games, late).games) == 2


def test_a_dated_game_that_the_files_lack_has_a_past_and_fixtures():
    games = run_of("LWWLL")
    assert herons(games[:2] + games[3:], games[2]) == herons(games, games[2])


def test_a_game_of_another_season_has_no_surroundings():
    assert Season(run_of("LWW")).around(play(400, (9, 9))) is None


def test_last_season_is_not_the_past():
    games = run_of("WWWWWWWWW") + run_of("WW", start=300)
    around = Season(games).around(games[-1])
    assert around.teams["Herons"].streak == Streak(True, 2)
    assert len(around.players["Tom Ames"].games) == 2


def test_a_jump_in_the_record_is_a_gap():
    games = run_of("LWWWWLL")
    around = Season([games[0], *games[2:5], games[6]]).around(games[4])
    team, player = around.teams["Herons"], around.players["Tom Ames"]
    assert (team.unbroken, team.is_whole, team.streak, team.fixtures) == (3, False, None, ())
    assert len(team.last(3)) == len(player.last(3)) == 3
    assert team.last(4) is None
    assert player.last(4) is None


def test_without_records_only_days_running_are_known_to_have_no_gap():
    games = [play(day, None) for day in (0, 3, 4, 7)]
    team = herons(games, games[2])
    assert (team.unbroken, team.is_whole, team.fixtures) == (2, False, ())


def test_two_records_vouch_for_the_games_between():
    games = [play(0, (1, 0)), play(3, None, opponent="Otters"), play(6, (3, 0))]
    assert herons(games, games[2]).is_whole


def test_a_game_without_players_is_a_gap_for_players_alone():
    games = run_of("WWWW")
    around = Season([games[0], replace(games[1], players=()), *games[2:]]).around(games[3])
    assert around.teams["Herons"].is_whole
    assert (around.players["Tom Ames"].unbroken, around.players["Tom Ames"].is_whole) == (2, False)


def test_the_games_own_table_comes_first():
    games = run_of("WW")
    own = replace(
        games[1],
        home=side("Herons", True, 60, None),
        players=(Player("Tom Ames", True, None, {"PLAYER-PTS": 7}),),
    )
    around = Season(games).around(own)
    assert around.players["Tom Ames"].games[-1].stats == {"PLAYER-PTS": 7}
    assert around.teams["Herons"].streak == Streak(False, 1)
    assert around.teams["Herons"].is_whole


def test_a_player_is_followed_through_spellings_and_teams():
    before = run_of("WW", team="Stags", opponents=["Ravens"], player="T.J. Amés Jr.")
    ours = run_of("WW", opponents=["Foxes"])
    ours.append(play(4, (3, 0), opponent="Otters", player="TJ Ames", theirs=(0, 1)))
    player = Season(before + ours).around(ours[2]).players["TJ Ames"]
    assert [each.team for each in player.games] == ["Stags", "Stags", "Herons"]
    assert player.is_whole
    player = Season(before[1:] + ours).around(ours[2]).players["TJ Ames"]
    assert (player.unbroken, player.is_whole) == (1, False)


def test_two_players_of_one_name_are_kept_apart():
    ours = run_of("WWW")
    games = ours + run_of("WWW", team="Stags", opponents=("Ravens", "Pilots"))
    assert {each.team for each in Season(games).around(ours[2]).players["Tom Ames"].games} == {
        "Herons"
    }


def test_play_offs_follow_the_regular_season_and_give_away_no_result():
    regular = run_of("LLLLLLLWW") + run_of(
        "WWWWWWWWW", team="Stags", opponents=["Ravens", "Pilots"], player="Ivo Crane"
    )
    series = run_of("WWWW", start=20, opponents=["Stags"])
    games = regular + series + run_of("W", start=30, opponents=["Ravens"])
    team = herons(games, series[1])
    assert (team.is_whole, team.streak, team.games[-1].playoff) == (True, Streak(True, 4), True)
    assert [fixture.day for fixture in team.fixtures] == [series[2].day]
    assert herons(games, regular[8]).fixtures == ()
    assert herons(games, series[3]).fixtures == ()
    assert not herons(regular[:8] + regular[9:] + series, series[1]).is_whole


def test_a_series_alone_is_no_whole_season():
    series = run_of("WWWW", opponents=["Stags"])
    assert not herons(series, series[1]).is_whole


def test_files_may_repeat_games_and_lack_dates(tmp_path, caplog):
    games = run_of("LWW")
    bare = replace(play(2, None, opponent="Otters"), summary=None)
    write_games(tmp_path / "a.json", [bare, replace(games[0], day=None)])
    write_games(tmp_path / "b.json", games)
    season = read_season([tmp_path / "a.json", tmp_path / "b.json"])
    team = season.around(games[1]).teams["Herons"]
    assert (len(team.games), team.is_whole, len(team.fixtures)) == (2, True, 1)
    assert "a.json: games without a date" in caplog.text


def test_a_season_without_any_date_is_refused(tmp_path):
    write_games(tmp_path / "log.json", [replace(game, day=None) for game in run_of("WW")])
    with pytest.raises(InputError, match=r"log\.json: no game has a date"):
        read_season([tmp_path / "log.json"])
