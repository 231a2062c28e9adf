import pytest

pytestmark = pytest.mark.slow

RUN = {"settings": "a", "worker count": 1}


def save(scratch, step, sealed=True):
    from flap.models.causal.checkpoints import seal

    folder = scratch / f"checkpoint-{step}"
    folder.mkdir()
    (folder / "state").write_text(str(step))
    if sealed:
        seal(folder, RUN)
    return folder


def test_a_half_written_checkpoint_gives_way_to_the_one_before(tmp_path, caplog):
    from flap.models.causal.checkpoints import find_checkpoint

    save(tmp_path, 4)
    whole = save(tmp_path, 8)
    save(tmp_path, 12, sealed=False)
    assert find_checkpoint(tmp_path, RUN) == whole
    assert list(tmp_path.iterdir()) == [whole]
    assert "Resuming from checkpoint-8: checkpoint-12 can't be used" in caplog.text


def test_another_worker_count_restarts_with_a_notice(tmp_path, caplog):
    from flap.models.causal.checkpoints import find_checkpoint

    save(tmp_path, 4)
    assert find_checkpoint(tmp_path, RUN | {"worker count": 2}) is None
    assert "the worker count changed" in caplog.text
