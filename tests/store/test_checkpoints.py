import pytest

pytestmark = pytest.mark.slow

RUN = {"settings": "a", "worker count": 1}


def write(scratch, name):
    (scratch / name).mkdir()
    (scratch / name / "state").write_text(name)
    return scratch / name


@pytest.fixture
def find(tmp_path):
    """Seals step 8 and its best model. Gives what a new attempt finds, is told and leaves."""
    from flap.store.checkpoints import find_checkpoint, seal

    seal(write(tmp_path, "checkpoint-4"), RUN, write(tmp_path, "checkpoint-best-2"))
    seal(write(tmp_path, "checkpoint-8"), RUN, write(tmp_path, "checkpoint-best-6"))
    write(tmp_path, "other")

    def find(run=RUN):
        told = []
        found = find_checkpoint(tmp_path, run, told.append)
        return found, told, {path.name for path in tmp_path.glob("*/") if path.is_dir()}

    return find


def test_a_half_written_checkpoint_gives_way_to_the_one_before(find, tmp_path):
    write(tmp_path, "checkpoint-12")
    assert find() == (
        tmp_path / "checkpoint-8",
        ["Going on from the checkpoint at step 8."],
        {"checkpoint-8", "checkpoint-best-6", "other"},
    )


def test_another_worker_count_restarts_with_one_notice(find):
    notice = "This stage starts again, as its checkpoint's worker count changed."
    assert find(RUN | {"worker count": 2}) == (None, [notice], {"other"})
    assert find() == (None, [], {"other"})


@pytest.mark.parametrize("name", ["checkpoint.json", "checkpoint-8/state", "checkpoint-best-6/x"])
def test_damage_to_any_part_restarts(find, tmp_path, name):
    (tmp_path / name).write_text("[]")
    notice = "This stage starts again, as its checkpoint's files are damaged."
    assert find() == (None, [notice], {"other"})
