"""MLflow's real local store."""

import pytest

import flap
from flap.errors import InputError
from flap.pipelines import running
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Graph, recipe
from flap.pipelines.tracking import Tracker
from flap.report.content import Report
from flap.store.files import write_json
from flap.sweeps.records import Trial

pytestmark = pytest.mark.slow


@recipe(version=1)
def learn(stage, seed):
    for step in 1, 2, 3:
        stage.report(step, 3, {"loss": seed / step})
    write_json(stage.out / "scores.json", {"bleu": 12.5, "signature": "text"})


def short_experiment(job):
    graph = Graph()
    scores = graph.add("learn", learn, seed=job.seed or None) / "scores.json"
    return Experiment(graph, {}, {}, {"test": [scores]}, lambda _: Report("short"))


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)  # Where MLflow keeps artifacts.
        patch.setattr(running, "experiment_of", short_experiment)
        yield f"sqlite:///{folder}/mlflow.db"


def logged(uri, name):
    from mlflow import MlflowClient

    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name("flap").experiment_id
    [run] = client.search_runs([experiment], f"run_name = '{name}'")
    return client, run


@pytest.mark.parametrize("name", ["fresh", "cached"])
def test_settings_curves_scores_and_the_report_arrive(name, uri):
    flap.run("quickstart", ["seed=6", "train.epochs=6"], name=name, mlflow=uri, quiet=True)
    client, run = logged(uri, name)
    assert (run.info.status, run.data.params["train.epochs"]) == ("FINISHED", "6")
    assert run.data.metrics == {"learn/loss": 2, "test/bleu": 12.5}
    history = client.get_metric_history(run.info.run_id, "learn/loss")
    assert sorted((each.step, each.value) for each in history) == [(1, 6), (2, 3), (3, 2)]
    assert "report.html" in [each.path for each in client.list_artifacts(run.info.run_id)]


def test_a_failed_run_is_marked_so(uri):
    with pytest.raises(flap.StageError):
        flap.run("quickstart", ["seed=0"], name="broken", mlflow=uri, quiet=True)
    assert logged(uri, "broken")[1].info.status == "FAILED"


def test_trials_are_runs_inside_their_sweep(uri):
    with Tracker(uri, "depths", {}) as sweep:
        sweep.add_trials([Trial(number=1, values={"a.b": 3}, state="finished", scores={"co": 4})])
    data = logged(uri, "depths trial 1")[1].data
    assert (data.params, data.metrics) == ({"a.b": "3"}, {"valid/co": 4})
    assert data.tags["mlflow.parentRunId"] == sweep.id


def test_an_unusable_store_is_refused_before_any_stage(tmp_path):
    with pytest.raises(InputError, match="--mlflow"):
        flap.run("quickstart", storage=tmp_path, mlflow="nonsense://x", quiet=True)
    assert not list(tmp_path.iterdir())
