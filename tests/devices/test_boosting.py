"""XGBoost in a stage on GPUs. Without one, Ray is told that there is one."""

import numpy as np
import pytest

from flap.config.settings import Resources
from flap.pipelines.catalog import experiment_of
from flap.pipelines.jobs import load_job
from flap.runtime.cluster import connect
from flap.runtime.library_checks import xgboost_cuda_fault
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage

ROWS = np.random.default_rng(0).random((200, 2), np.float32)
LABELS = ROWS[:, 0] > 0.5


@pytest.mark.parametrize(
    ("command", "stage", "needs"),
    [
        ("rotowire", "selector", "cpus"),
        ("rotowire selector.kind=record", "selector", "accelerators"),
        ("rotowire-plan", "planner", "accelerators"),
        ("numhg-ranker", "ranker", "accelerators"),
    ],
)
def test_long_tables_are_boosted_on_a_jobs_gpus(command, stage, needs):
    job, *overrides = command.split()
    nodes = experiment_of(load_job(job, overrides)).graph.nodes
    assert [node.recipe.needs for node in nodes if node.name == stage] == [needs]


@pytest.mark.slow
def test_a_build_without_cuda_is_named(monkeypatch):
    monkeypatch.setattr("xgboost.build_info", lambda: {"USE_CUDA": False})
    assert xgboost_cuda_fault() == "this build of XGBoost has no CUDA"


@pytest.fixture(scope="module")
def one_gpu(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_OVERRIDE_RESOURCES", '{"GPU": 1}')
        with connect(None, tmp_path_factory.mktemp("ray") / "ray.log"):
            yield


def boosted(folder, workers=1):
    """The notices, once the trees are seen to be right."""
    from flap.runtime.boosting import boost

    notices, placement = [], Placement(workers, 1, gpu=True)
    stage = Stage(folder, folder, Resources(gpus=1), placement, print, print, notices.append)
    booster = boost(ROWS, ["a", "b"], LABELS, {"objective": "binary:logistic"}, 5, stage)
    assert np.mean((booster.inplace_predict(ROWS) > 0.5) == LABELS) > 0.95
    return notices


@pytest.mark.slow
def test_without_a_usable_gpu_the_trees_grow_on_cpus_with_a_notice(one_gpu, tmp_path):
    if xgboost_cuda_fault() is None:
        pytest.skip("there is a GPU")
    [notice] = boosted(tmp_path)
    assert notice.startswith("The trees grow on CPUs, as ")


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.timeout(300)
def test_a_small_table_takes_one_gpu_of_several(one_gpu, tmp_path, monkeypatch):
    """Two actors would wait for ever. Where the GPU is not real, XGBoost itself takes the CPU."""
    monkeypatch.setattr("flap.runtime.boosting._can_use_gpus", lambda _: True)
    assert boosted(tmp_path, workers=2) == []


@pytest.mark.slow
@pytest.mark.gpu
def test_the_trees_grow_on_a_gpu(cuda, one_gpu, tmp_path):
    assert boosted(tmp_path) == []
