import bz2
import io
import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.games.inspection import oddities
from flap.games.reading import WHOLE, find_splits, read_games, read_parts
from flap.games.rotowire import game_to_json
from flap.games.simulator import simulate
from flap.games.splits import split_by_seed

GAMES = simulate({"games": 20}, seed=2)["games"]
SPLIT = {"train": GAMES[:2], "valid": GAMES[2:3], "test": GAMES[3:4]}
FILES = {f"set/{name}.json": json.dumps(list(map(game_to_json, SPLIT[name]))) for name in SPLIT}


def pack(path, files, mode="w:bz2"):
    with tarfile.open(path, mode) as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.slow
@given(st.integers(0, 2**32))
def test_a_split_by_seed_keeps_copies_together_and_loses_nothing(seed):
    games = GAMES + [replace(game, summary=f"{game.summary} Again.") for game in GAMES[:8]]
    splits = split_by_seed(games, seed, Path("a.json"))
    assert sorted(games.index(game) for part in splits.values() for game in part) == list(range(28))
    assert [sum(game in GAMES for game in part) for part in splits.values()] == [16, 2, 2]
    assert "shared_game" not in {oddity.kind for oddity in oddities(splits)}


def test_the_seed_decides_the_split():
    first, again, other = (split_by_seed(GAMES, seed, Path("a.json")) for seed in (1, 1, 2))
    assert first == again != other
    with pytest.raises(InputError, match="need 3 different games, and it has 2"):
        split_by_seed(GAMES[:2] * 3, 1, Path("a.json"))


def test_a_folder_may_mix_formats_and_json_comes_first(tmp_path):
    for name in ("train.json", "train.csv", "val.CSV", "val.summaries.csv", "test.tsv"):
        (tmp_path / name).touch()
    assert [path.name for path in find_splits(tmp_path).values()] == [
        "train.json",
        "val.CSV",
        "test.tsv",
    ]


@pytest.mark.parametrize("mode", ["w:bz2", "w:gz", "w:xz", "w"])
def test_an_archive_is_known_by_its_content_and_never_unpacked(tmp_path, mode):
    others = {"set/._train.json": "\0", "../README.txt": "Hello."}
    path = pack(tmp_path / "download", others | dict(reversed(FILES.items())), mode)
    assert read_parts(path) == SPLIT
    assert read_games(path) == GAMES[:4]
    assert list(tmp_path.iterdir()) == [path]


def test_an_archive_of_one_table_and_its_summaries(tmp_path):
    files = {"box.csv": "Player,Team,PTS\nAl,A,2\nBo,B,3", "box.summaries.txt": "B won."}
    [game] = read_parts(pack(tmp_path / "a.tar.bz2", files))[WHOLE]
    assert game.summary == "B won."


def test_faulty_archives(tmp_path):
    path = tmp_path / "a.tar.bz2"
    whole = pack(path, FILES).read_bytes()
    huge, long_header = tarfile.TarInfo("train.json"), tarfile.TarInfo("header")
    huge.size = long_header.size = 2**31
    long_header.type = tarfile.XHDTYPE
    for content, message in [
        (whole[:-40], "not a whole bz2 file"),
        (bz2.compress(b"[]"), "holds no games"),
        (bz2.compress(huge.tobuf()), "larger than the limit"),
        (long_header.tobuf() + bytes(2**21), "not a whole tar archive"),
        (tarfile.TarInfo("a").tobuf() * 1001, "more than the limit of 1,000 files"),
        (pack(path, FILES | {"set/valid.json": "[3]"}).read_bytes(), "2:set/valid.json, row 1"),
        (pack(path, FILES | {"old/test.json": ""}).read_bytes(), "could each be the test split"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            read_games(path)
