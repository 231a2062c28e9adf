"""What goes with a submitted job. tests/cluster sends real ones."""

import os
import zipfile

import pytest

from flap import submitting
from flap.errors import InputError
from flap.pipelines.jobs import load_job
from flap.runtime.secrets import open_secrets, seal_secrets


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my data/.hidden").mkdir(parents=True)
    for name in "train.json", ".env", ".hidden/key":
        (tmp_path / "my data" / name).write_bytes(os.urandom(3000))


def test_the_job_finds_its_files_on_the_cluster(tmp_path, monkeypatch):
    (tmp_path / "it's.txt").write_text("a summary")
    (tmp_path / "mine.yaml").write_text("task: flap-paper\nreleased: {v1.2 é: it's.txt}\n")
    parcel = submitting._code()
    source, *overrides = submitting._arguments(parcel, "run", "mine.yaml", ["seed=7"], "my data")
    with zipfile.ZipFile(submitting._pack(parcel, tmp_path / "job.zip")) as archive:
        archive.extractall(tmp_path / "cluster")
    monkeypatch.chdir(tmp_path / "cluster")
    job = load_job(source, overrides)
    assert (job.seed, source.rpartition("/")[2]) == (7, "mine.yaml")
    assert os.listdir(job.data.path) == ["train.json"]  # noqa: PTH208
    assert (tmp_path / "cluster" / job.released["v1.2 é"]).read_text() == "a summary"
    for name in "jobs/quickstart.yaml", "tune_spaces/bart.yaml", "report/templates/report.css":
        assert (tmp_path / "cluster/flap" / name).is_file()


def test_a_seasons_files_go_with_the_job(tmp_path):
    (tmp_path / "log.csv").touch()
    parcel = submitting._code()
    source, *overrides = submitting._arguments(
        parcel, "run", "rotowire-plan", ["data.season=[log.csv, my data]"], None
    )
    sent = load_job(source, overrides).data.season
    assert [parcel.files[name].name for name in sent] == ["log.csv", "my data"]


def test_summaries_go_with_their_file_of_games(tmp_path):
    for name in "games.csv", "games.summaries.txt":
        (tmp_path / name).touch()
    parcel = submitting._Parcel()
    sent = submitting._reachable(parcel, "games.csv")
    assert list(dict(parcel.contents())) == [sent, sent.replace(".csv", ".summaries.txt")]


def test_data_that_is_not_here_or_too_large_must_be_the_clusters(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(submitting, "MAX_UPLOAD_BYTES", 1000)
    parcel = submitting._Parcel()
    for name in "/only/on/the/cluster", "s3://bucket/games", str(tmp_path / "my data"):
        assert submitting._reachable(parcel, name) == name
    assert not parcel.files and "must have it at the same path" in caplog.text
    with pytest.raises(InputError, match="too large to go with a job"):
        submitting._reachable(parcel, "my data")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["run", "quickstart"], "needs an absolute path that every node shares"),
        (["run", "quickstart", "sead=1", "--storage", "/r"], "Did you mean seed?"),
        (["run", "quickstart", "--data", "absent", "--storage", "/r"], "absent: no such file"),
        (["run", "rotowire", "model.pretrained=my data", "--storage", "/r"], "is not sent"),
        (["run", "quickstart", "--address", "auto"], "--address goes before"),
        (["run", "quickstart", "--storge", "/r"], "No such option"),
        (["check", "games.json"], "comes run, sweep or doctor"),
        (["doctor", "--storage", "/r"], "is the URL of Ray's dashboard"),
    ],
)
def test_a_mistake_shows_before_anything_is_sent(command, message, cli):
    assert message in cli("submit", "--address", "head:6379", "--", *command, status=2).err


def test_only_the_clusters_token_opens_the_keys(monkeypatch, caplog):
    [(name, sealed)] = seal_secrets({"HF_TOKEN": "hf_secret"}, "right").items()
    assert "hf_secret" not in sealed
    monkeypatch.setenv(name, sealed)
    monkeypatch.setenv("HF_TOKEN", "the node's own")
    for token, expected in ("wrong", "the node's own"), ("right", "hf_secret"):
        monkeypatch.setenv("RAY_AUTH_TOKEN", token)
        open_secrets()
        assert os.environ["HF_TOKEN"] == expected
    assert caplog.text.count("another Ray token") == 1


@pytest.mark.parametrize("flags", [[], ["--wandb", "numbers"]])
def test_wandbs_key_goes_as_a_secret_and_only_if_it_is_needed(flags, cli, monkeypatch):
    sent = {}

    def start(self, command, archive, secrets):
        sent.update(command=" ".join(command), secrets=secrets)
        return "job"

    monkeypatch.setattr(submitting.JobServer, "__init__", lambda self, _: None)
    monkeypatch.setattr(submitting.JobServer, "can_seal", True)
    monkeypatch.setattr(submitting.JobServer, "start", start)
    monkeypatch.setenv("WANDB_API_KEY", "its-key")
    command = "run", "quickstart", "--storage", "/r", *flags
    cli("submit", "--address", "http://127.0.0.1:9", "--no-wait", "--", *command)
    assert sent["secrets"].get("WANDB_API_KEY") == ("its-key" if flags else None)
    assert ("--wandb=numbers" in sent["command"]) == bool(flags)
    assert "its-key" not in sent["command"]
