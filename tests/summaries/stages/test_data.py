import json
import shutil
from dataclasses import replace

import pytest

from flap.cli.data import inspect
from flap.errors import InputError
from flap.games.reading import SPLITS, read_games, write_games
from flap.pipelines.executor import Executor
from flap.pipelines.graph import ancestry
from flap.pipelines.jobs import load_job
from flap.pipelines.progress import Progress
from flap.summaries.stages.pipeline import summaries

pytestmark = pytest.mark.slow


@pytest.fixture
def load(tmp_path):
    """Runs a job's `games` stage, and gives its splits."""

    def load(data, *overrides):
        job = load_job("rw-fg", ["resources.gpus=0", *overrides], data)
        with Progress(True) as progress:
            executor = Executor(
                tmp_path / "runs", tmp_path / "runs/a", job.resources, progress, None, ()
            )
            folder = executor.run(ancestry(summaries(job).graph, ["games"]))["games"].folder
        return {split: read_games(folder / f"{split}.json") for split in SPLITS}

    return load


@pytest.fixture
def folder(league, tmp_path):
    (tmp_path / "set").mkdir()
    for split in SPLITS:
        write_games(tmp_path / f"set/{split}.json", league[split][:2])
    return tmp_path / "set"


def test_rw_fg_has_the_papers_settings():
    assert load_job("rw-fg") == load_job("rotowire", ["data.fetch=null"])


def test_an_archive_gives_what_its_folder_does(load, folder, league):
    archive = shutil.make_archive(folder, "bztar", folder.parent, folder.name)
    assert load(archive) == load(folder) == {split: league[split][:2] for split in SPLITS}


def test_one_file_is_split_by_the_jobs_seed(load, league, tmp_path):
    write_games(tmp_path / "all.jsonl", league["train"][:8])
    first, second = (load(tmp_path / "all.jsonl", f"seed={seed}") for seed in (1, 2))
    assert [len(games) for games in first.values()] == [6, 1, 1]
    assert first != second


def test_summaries_come_from_a_second_file_and_a_change_to_it_counts(load, league, tmp_path):
    path = tmp_path / "all.json"
    write_games(path, [replace(game, summary=None) for game in league["valid"]])

    def texts(*overrides):
        return sorted(games[0].summary for games in load(path, *overrides).values())

    with pytest.raises(InputError, match=r"all\.json, game 1, summary: a run needs one"):
        texts()
    for letters in ("abc", "def"):
        (tmp_path / "all.summaries.txt").write_text("\n".join(letters))
        assert texts() == list(letters)
    (tmp_path / "other.txt").write_text("x\ny\nz\n")
    assert texts(f"data.summaries={tmp_path}/other.txt") == ["x", "y", "z"]


def test_settings_that_do_not_fit_the_data(load, folder):
    with pytest.raises(InputError, match="needs --data to be one file"):
        load(folder, "data.summaries=a.txt")
    with pytest.raises(InputError, match=r"absent\.txt is not a file"):
        load(folder / "test.json", "data.summaries=absent.txt")
    with pytest.raises(InputError, match="labels=tuples needs --data, a folder"):
        load(folder / "test.json", "labels=tuples")


def test_inspecting_an_archive_and_a_table(folder, league, tmp_path, capsys):
    write_games(folder / "test.json", league["train"][:1] * 2)
    archive = shutil.make_archive(folder, "bztar", folder)
    inspect([tmp_path / archive], as_json=True)
    *_, test = map(json.loads, capsys.readouterr().out.splitlines())
    assert test["file"].endswith("set.tar.bz2:test")
    assert (test["games"], test["distinct_games"], test["unknown"]) == (2, 1, {})
    assert [each["kind"] for each in test["oddities"]] == ["repeated_game", "shared_game"]

    (tmp_path / "box.csv").write_text("Player,Team,PTS\nAl,A,2\nBo,B,3")
    inspect([tmp_path / "box.csv"])
    assert "unknown in 1 of 1: day, home, starters, TEAM-PTS_QTR1" in capsys.readouterr().out
