"""Storage in a real S3 server. A machine is a cache folder of its own."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.store import mirror, runs
from flap.store.buckets import parse_uri
from flap.store.cache import CURVES, find_slot
from flap.store.files import folder_digests
from flap.store.folders import SharedFolder, temporary_folder
from flap.store.locations import absolute, shown

slow = pytest.mark.slow


@pytest.fixture
def on(uri, tmp_path, monkeypatch):
    """Moves to a machine, and gives its copy of the storage."""

    def on(machine):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / machine))
        return mirror.locate(uri)

    return on


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def commit(storage):
    slot = find_slot(storage, "stage", 1, {})
    attempt = slot.new_attempt()
    write(attempt / "model/weights.gz", "heavy")
    return slot.commit(attempt, 1, [], {})


@given(
    st.sampled_from(["s3", "gs"]),
    st.lists(st.text("ab-_ é%+=", min_size=1, max_size=5), min_size=1, max_size=4),
)
def test_a_copys_path_leads_back_to_its_uri(scheme, parts):
    uri = f"{scheme}://{'/'.join(parts)}"
    assert shown(mirror.locate(uri)) == absolute(f"{uri}/") == uri


@pytest.mark.parametrize(
    "uri", ["http://host/runs", "s3://", "s3://b/../c", "s3://key:secret@b/c", "s3://b?key=secret"]
)
def test_another_uri_is_refused_without_repeating_a_secret(uri):
    with pytest.raises(InputError) as refusal:
        parse_uri(uri)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("storage", ["runs", "/x/runtime_resources/working_dir_files/pkg/runs"])
def test_a_submitted_jobs_results_never_go_to_rays_copy(storage, monkeypatch):
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    with pytest.raises(InputError, match="Give a submitted job --storage"):
        runs.storage_folder(storage)
    assert str(runs.storage_folder("/shared/runs")) == "/shared/runs"


@slow
def test_a_pull_follows_changes_on_either_side(on):
    first = on("a")
    write(first / "x/one", "1")
    write(first / "x/two", "2")
    mirror.push(first)
    second = on("b")
    assert mirror.pull(second) and folder_digests(second) == folder_digests(first)
    kept = (second / "x/one").stat().st_ino
    write(second / "x/two", "3")
    write(second / "stray", "4")
    assert mirror.pull(second) and folder_digests(second) == folder_digests(first)
    assert (second / "x/one").stat().st_ino == kept
    mirror.remove(first / "x")
    assert not mirror.pull(second) and not second.exists()


@slow
def test_another_machine_finds_a_stage_only_whole_and_undamaged(on):
    slot = find_slot(on("a"), "stage", 1, {})
    write((unfinished := slot.new_attempt()) / "half", "x")
    mirror.push(unfinished)
    assert find_slot(on("b"), "stage", 1, {}).load() is None
    made = commit(on("a"))
    found = find_slot(on("b"), "stage", 1, {}).load()
    assert (found.folder / "model/weights.gz").read_text() == "heavy"
    write(made.folder / "model/weights.gz", "hEavy")
    mirror.push(made.folder)
    assert find_slot(on("c"), "stage", 1, {}).load() is None
    wanted = {made.folder / name: digest for name, digest in made.files.items()}
    assert mirror.pull_checked(wanted) == list(wanted)


@slow
def test_a_failed_attempt_leaves_only_its_curves_for_the_next_machine(on):
    slot = find_slot(on("a"), "stage", 1, {})
    with pytest.raises(ZeroDivisionError), slot.attempting(30) as attempt:
        write(slot.scratch / CURVES, "so far")
        SharedFolder(attempt).write("half", "x")
        raise ZeroDivisionError
    slot = find_slot(on("b"), "stage", 1, {})
    assert SharedFolder(slot.folder).names() == {"scratch"}
    with slot.attempting(30):
        assert (slot.scratch / CURVES).read_text() == "so far"


@slow
def test_a_temporary_folder_is_on_every_machine_until_it_closes(on):
    with temporary_folder(on("a"), "shards") as folder:
        folder.write("empty", b"")
        elsewhere = SharedFolder(on("b") / folder.path.name)
        assert (elsewhere.fetch() / "empty").read_bytes() == b""
    assert elsewhere.names() == set()


@slow
def test_a_checkpoint_goes_on_on_another_machine(on):
    from flap.store.checkpoints import find_checkpoint, seal

    for step in 1, 2:
        write(on("a") / f"checkpoint-{step}/state", str(step))
        seal(on("a") / f"checkpoint-{step}", {})
    assert (find_checkpoint(on("b"), {}) / "state").read_text() == "2"
    assert "checkpoint-1" not in SharedFolder(on("b")).names()


@slow
def test_a_full_disk_is_not_blamed_on_the_bucket(on, uri):
    if not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    SharedFolder(on("a")).write("file", "x")
    with pytest.raises(OSError, match="No space left"):
        parse_uri(f"{uri}/file").download(Path("/dev/full"))


@slow
def test_a_run_is_replaced_whole_and_read_from_anywhere(on, uri):
    for machine, name in ("a", "old"), ("b", "new"):
        folder = runs.run_folder(on(machine), "one")
        draft = runs.new_draft(folder)
        write(draft / f"model/{name}", name)
        write(draft / runs.METRICS, '{"test": {"bleu": 1}}')
        runs.publish(folder, {"fingerprint": name, "files": folder_digests(draft)})
    with runs.logs_kept(on("b") / "two"):
        write(on("b") / "two" / runs.LOG, "begun")
    assert not runs.is_current(on("a") / "one", "old") and runs.is_current(on("a") / "one", "new")
    on("c")
    listed = [(run.name, run.state) for run in runs.list_runs(uri)]
    assert listed == [("one", "finished"), ("two", "unfinished")]
    assert runs.finished_run(f"{uri}/one").metrics == {"test": {"bleu": 1}}
    assert not (on("c") / "one/model").exists()
    for run in f"{uri}/one", f"{uri}/one/model":
        assert [path.name for path in runs.model_folder(run).iterdir()] == ["new"]
    for name, message in ("two", "hasn't finished"), ("three", "no such folder"):
        with pytest.raises(InputError, match=message):
            runs.model_folder(f"{uri}/{name}")


@slow
def test_other_files_in_a_bucket_are_never_replaced(on):
    write(on("a") / "mine/model/precious", "x")
    mirror.push(on("a"))
    with pytest.raises(InputError, match=r"^s3://.*mine is in the way"):
        runs.run_folder(on("b"), "mine")


@slow
def test_data_comes_from_a_bucket(on, uri, cli):
    cli("data", "simulate", on("a") / "games", "--train=3", "--valid=1", "--test=1")
    mirror.push(on("a"))
    on("b")
    planned = cli(
        "run", "rotowire-selector", "--data", f"{uri}/games", "--storage", uri, "--dry-run"
    )
    assert f"path: {uri}/games" in planned.out and "Before it can run" not in planned.out
    missing = cli("run", "rotowire-selector", "--data", f"{uri}/none", status=2)
    assert missing.err == f"flap: {uri}/none: nothing is there\n"


@slow
def test_a_missing_bucket_is_named(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(InputError, match=r"(?s)^s3://absent/runs.*Check the bucket's name"):
        commit(mirror.locate("s3://absent/runs"))
