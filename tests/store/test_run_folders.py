import pytest

from flap.errors import InputError
from flap.store import runs
from flap.store.files import folder_digests, write_json
from flap.store.pretrained import Pretrained


def publish(folder, **predictions):
    draft = runs.new_draft(folder)
    for name, text in predictions.items():
        write_json(draft / "predictions" / name, text)
    runs.publish(folder, {"fingerprint": "f", "files": folder_digests(draft)})


def test_a_new_run_replaces_the_old_results_and_keeps_the_users_files(tmp_path):
    publish(tmp_path, old="1")
    (tmp_path / "notes.txt").write_text("mine")
    publish(tmp_path, new="2")
    assert set(folder_digests(tmp_path)) == {"manifest.json", "notes.txt", "predictions/new"}


def test_a_run_is_current_only_while_it_is_whole(tmp_path):
    publish(tmp_path, test="1")
    assert runs.is_current(tmp_path, "f")
    assert not runs.is_current(tmp_path, "g")
    (tmp_path / "predictions/test").unlink()
    assert not runs.is_current(tmp_path, "f")


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", ".stages"])
def test_a_name_stays_inside_the_storage(name, tmp_path):
    with pytest.raises(InputError, match="can't name a run"):
        runs.run_folder(tmp_path, name)


def test_a_folder_that_is_no_run_is_not_replaced(tmp_path):
    (tmp_path / "mine/model").mkdir(parents=True)
    with pytest.raises(InputError, match="is in the way"):
        runs.run_folder(tmp_path, "mine")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_json(tmp_path / "manifest.json", {"format": runs.FORMAT + 1})
    with pytest.raises(InputError, match="Upgrade flap"):
        runs.model_folder(tmp_path)


def test_an_unfinished_run_says_so(tmp_path):
    runs.new_draft(tmp_path)
    with pytest.raises(InputError, match="hasn't finished"):
        runs.model_folder(tmp_path)


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").write_text("")
    with pytest.raises(InputError, match="loads no pickles"):
        Pretrained(str(tmp_path)).fetch()


def test_a_local_models_fingerprint_follows_its_weights(tmp_path):
    fingerprints = set()
    for weights in ("1", "2", "1"):
        (tmp_path / "model.safetensors").write_text(weights)
        fingerprints.add(Pretrained(str(tmp_path)).fingerprint())
    assert len(fingerprints) == 2
