from dataclasses import replace

import pytest

from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.experiment import Experiment
from flap.pipelines.registry.records import Reader, Task
from flap.pipelines.registry.schemas import RECORDS
from flap.tables.job import TableData
from flap.tables.reading import read_tables, write_tables
from flap.tables.simulator import simulate_tables, write_as_files
from flap.tables.stages.data import add_tables

TABLES = simulate_tables(20)
SPLITS = {"train": TABLES[:12], "valid": TABLES[12:16], "test": TABLES[16:]}


class DataJob(Job):
    task: str = "data"
    data: TableData = TableData()


def experiment_of(path, seed=1, job=DataJob, **data):
    experiment = Experiment()
    add_tables(job(data=TableData(path=path and str(path), **data), seed=seed), experiment)
    return experiment


@pytest.fixture
def prepare(run_stages):
    def prepare(path, **settings):
        experiment = experiment_of(path, **settings)
        results = run_stages(experiment.graph)
        files = {split: part.locate(results) for split, part in experiment.examples.items()}
        return {split: read_tables(file) for split, file in files.items()}, results["tables"].notes

    return prepare


@pytest.fixture
def folder(tmp_path):
    write_tables(tmp_path / "train.jsonl", SPLITS["train"])
    write_as_files(tmp_path / "dev", SPLITS["valid"])
    write_tables(tmp_path / "test.jsonl", SPLITS["test"])
    return tmp_path


def test_splits_are_files_or_folders(folder, prepare):
    assert prepare(folder) == (SPLITS, ["12 train, 4 valid, 4 test tables."])
    assert {*experiment_of(folder).data.values()} == {*folder.rglob("*.*")}


def test_a_limit_changes_only_its_split(folder, prepare):
    assert prepare(folder, test_limit=1)[0] == SPLITS | {"test": SPLITS["test"][:1]}
    splits, notes = prepare(folder, limit=2, valid_limit=3)
    assert list(map(len, splits.values())) == [2, 3, 2] and "2 of 12 train" in notes[0]


def test_one_folder_is_dealt_by_seed_with_copies_together(tmp_path, prepare):
    write_as_files(tmp_path, [*TABLES, *(replace(t, id=f"copy-{t.id}") for t in TABLES)])
    splits, notes = prepare(tmp_path)
    assert list(map(len, splits.values())) == [32, 4, 4] and len(notes) == 2
    assert [len({table.rows for table in each}) for each in splits.values()] == [16, 2, 2]
    assert splits == prepare(tmp_path)[0] != prepare(tmp_path, seed=2)[0]


def test_shared_tables_are_noted(folder, prepare):
    write_tables(folder / "test.jsonl", [TABLES[0], TABLES[19]])
    assert prepare(folder)[1][1:] == [
        f"Tables of test whose header and cells train has too: 1 ({TABLES[0].id})."
    ]


def test_a_table_without_a_text_or_a_missing_split_is_refused(folder, prepare):
    (folder / "dev" / f"{TABLES[13].id}.txt").unlink()
    with pytest.raises(InputError, match=f"{TABLES[13].id}.csv, .*summary: a run needs one"):
        prepare(folder)
    (folder / "test.jsonl").unlink()
    with pytest.raises(InputError, match="no file or folder for the test split"):
        prepare(folder)


def test_a_dry_run_needs_no_data():
    experiment = experiment_of(None)
    assert "tables" in experiment.graph and list(experiment.examples) == list(SPLITS)


def test_a_plug_in_reads_its_own_format(tmp_path, prepare):
    class Extended(DataJob):
        pass

    task = Task("data", DataJob, Experiment, write_examples=write_tables)
    reader = Reader("own", ".own", lambda path: SPLITS[path.stem])
    setattr(Extended, RECORDS, (task, reader))
    for split in SPLITS:
        (tmp_path / f"{split}.own").write_text(split)
    assert prepare(tmp_path, job=Extended)[0] == SPLITS
