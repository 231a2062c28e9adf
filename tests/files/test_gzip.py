"""Wherever a file is read, its gzipped copy gives the same."""

import gzip
import shutil

import pytest

import flap
from flap.errors import InputError
from flap.files.text import read_bytes, read_lines
from flap.games.reading import find_splits, read_games, write_games
from flap.headlines.splits import find_split_files

ARTICLES = 'text,headline\n"Rain, 3 days of it, fell.",3 Days of Rain\n'


def packed(path):
    target = path.with_name(f"{path.name}.gz")
    target.write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    return target


def test_a_folder_of_packed_games(league, tmp_path):
    for split, games in league.items():
        write_games(tmp_path / f"{split}.jsonl", games)
        packed(tmp_path / f"{split}.jsonl")
    assert {split: read_games(path) for split, path in find_splits(tmp_path).items()} == league
    write_games(tmp_path / "test.json", league["test"])
    assert find_splits(tmp_path)["test"].name == "test.json"


@pytest.mark.parametrize("name", ["a.summaries.txt", "a.summaries.csv"])
def test_packed_summaries_beside_packed_games(league, tmp_path, name):
    write_games(tmp_path / "a.json", league["test"][:2])
    (tmp_path / name).write_text("summary\n" * name.endswith("csv") + "One.\nTwo.\n")
    packed(tmp_path / name)
    assert [game.summary for game in read_games(packed(tmp_path / "a.json"))] == ["One.", "Two."]


def test_packed_articles_keep_their_format(tmp_path):
    path = tmp_path / "train.csv"
    path.write_text(ARTICLES)
    expected = flap.read_articles(path)
    assert flap.read_articles(packed(path)) == expected
    shutil.copy(tmp_path / "train.csv.gz", tmp_path / "test.csv.gz")
    assert find_split_files(tmp_path, "headline")["train"] == [tmp_path / "train.csv.gz"]
    scores = flap.score_headlines(tmp_path / "test.csv.gz", ["3 Days of Rain"])
    assert scores["rouge1"] == 100


def test_the_limit_holds_for_what_is_unpacked(tmp_path):
    path = tmp_path / "texts.txt.gz"
    path.write_bytes(gzip.compress(b"a\r\nb\n" + bytes(2**21)))
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        read_bytes(path, 2**20)
    path.write_bytes(gzip.compress(b"a\r\nb\n"))
    assert read_lines(path) == ["a", "b"]
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(InputError, match="not a whole gzip file"):
        read_lines(path)
