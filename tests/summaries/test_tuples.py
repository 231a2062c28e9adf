import pytest

from flap.errors import InputError
from flap.games.game import Game, Player, Record, Team
from flap.games.reading import read_games
from flap.summaries.tuples import read_tuples

GAME = Game(
    Team("Hawks", "Atlanta", True, {}),
    Team("Magic", "Orlando", False, {}),
    tuple(Player(name, True, None, {}) for name in ("Tom Ames", "Ike Morris", "Abe Morris")),
)
FILE = "\nAtlanta|99|TEAM-PTS\nAmes|five|PLAYER-REB\n\n\nMorris|2|PLAYER-AST\nZane|1|PLAYER-STL\n"
TUPLES = [
    [Record("Hawks", "TEAM-PTS", 99), Record("Tom Ames", "PLAYER-REB", 5)],
    [],
    [Record("Morris", "PLAYER-AST", 2), Record("Zane", "PLAYER-STL", 1)],
]


def read(tmp_path, text, games):
    path = tmp_path / "tuples.txt"
    path.write_bytes(text.encode())
    return read_tuples(path, [GAME] * games)


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        FILE[1:],
        FILE + "\n\n",
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.replace("|", " | "),
    ],
)
def test_names_and_values_are_resolved_and_an_empty_game_keeps_its_place(tmp_path, text):
    assert read(tmp_path, text, 3) == TUPLES


def test_the_last_game_may_be_empty(tmp_path):
    assert read(tmp_path, FILE + "\n", 4) == [*TUPLES, []]


def test_an_earlier_tuple_settles_a_shared_surname(tmp_path):
    [records] = read(tmp_path, "\nAbe Morris|9|PLAYER-PTS\nMorris|2|PLAYER-AST\n", 1)
    assert [record.entity for record in records] == ["Abe Morris"] * 2


@pytest.mark.parametrize("games", [2, 4])
def test_the_count_of_games_must_match(tmp_path, games):
    with pytest.raises(InputError, match=f"tuples.txt: has tuples for 3 games.* {games} games"):
        read(tmp_path, FILE, games)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Ames,5,PLAYER-REB", "expected entity"),
        ("Ames|many|PLAYER-REB", "the value 'many'"),
        ("Ames|5|DUNKS", "unknown type 'DUNKS'"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        read(tmp_path, f"\n{line}\n", 1)


def test_real_tuples_name_rows_of_their_games(real_data):
    games = read_games(real_data / "rotowire/valid.json")
    blocks = read_tuples(real_data / "rotowire/tuples/valid.txt", games)
    known = [
        record.entity in {row.name for row in (*game.players, *game.teams)}
        for game, block in zip(games, blocks, strict=True)
        for record in block
    ]
    assert sum(known) / len(known) > 0.99
