import pytest

from flap.store.cache import find_slot


@pytest.fixture
def slot(tmp_path):
    return find_slot(tmp_path, "train", 1, {"rate": 0.1})


def finish(slot, **files):
    attempt = slot.new_attempt()
    for name, text in files.items():
        (attempt / name).write_text(text)
    return slot.commit(attempt, 1.0, ["a note"], {"loss": [(1, 2.0)]})


def test_a_stage_counts_only_once_it_is_committed(slot):
    (slot.new_attempt() / "half").write_text("written")
    slot.scratch.mkdir()
    assert slot.load() is None
    finish(slot, weights="1")
    result = slot.load()
    assert (result.notes, result.curves) == (("a note",), {"loss": [(1, 2.0)]})
    assert [path.name for path in result.folder.iterdir()] == ["weights"]
    assert not slot.scratch.exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "weights").write_text("2"),
        lambda folder: (folder / "weights").unlink(),
        lambda folder: (folder.parent / "manifest.json").write_text('{"format": 1, "att'),
    ],
)
def test_a_damaged_result_is_not_trusted(damage, slot):
    damage(finish(slot, weights="1").folder)
    assert slot.load() is None


def test_of_two_attempts_the_last_wins_and_the_first_stays_readable(slot):
    first = finish(slot, weights="1")
    finish(slot, weights="2")
    assert (slot.load().folder / "weights").read_text() == "2"
    assert (first.folder / "weights").read_text() == "1"


def test_a_parts_digest_ignores_the_other_files(slot):
    first, second = finish(slot, model="1", model2="a"), finish(slot, model="1", model2="b")
    assert first.digest("model") == second.digest("model")
    assert first.digest() != second.digest()


def test_the_key_follows_the_version_and_the_inputs(tmp_path, slot):
    assert find_slot(tmp_path, "train", 1, {"rate": 0.1}) == slot
    assert find_slot(tmp_path, "train", 2, {"rate": 0.1}) != slot
    assert find_slot(tmp_path, "train", 1, {"rate": 0.2}) != slot
