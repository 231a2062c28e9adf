"""The first release's keys. If one changes, its users' finished stages or trials run again."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from flap.pipelines.catalog import experiment_of
from flap.pipelines.graph import Node, node_slot, recipe
from flap.pipelines.jobs import load_job
from flap.store.cache import Result
from flap.summaries.scores import SCORER_VERSION
from flap.sweeps.planning import _identity, prepare

STAGES = {
    "quickstart.yaml": {
        "selector": "515f50aa",
        "pretrain": "ad2d1de5",
        "finetune": "9235000c",
        "decode-test": "5a2ec991",
    },
    "numhg-headline model.name=a/b bart.name=a/b": {
        "bart": "170b769d",
        "sft": "abb24f5e",
        "mistakes": "eb0b4da2",
        "dpo": "43308ed3",
        "predict-dpo-test": "4690d47a",
    },
}
NAMES = {
    *("games", "labels", "targets", "selector", "cross_validate", "select", "pretrained_base"),
    *("new_base", "pretrain", "finetune", "decode", "lengths", "score", "template", "tables"),
    *("articles", "examples", "features", "ranker", "rank", "bart", "sft", "mistakes", "dpo"),
    *("predict", "check", "count", "describe", "rationales"),
}
SEARCHES = {
    "selector job=quickstart.yaml": "9b6f044cd0c84f87e913",
    "bart job=quickstart.yaml": "0a036a04a7662179cd17",
    "qlora": "f45a32eb189a4ab410d4",
    "ranker": "8676f8f7437b6a5ceb02",
}


@pytest.fixture(autouse=True)
def no_fetched_data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture(autouse=True)
def beside_the_released_jobs(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)


@pytest.mark.parametrize("command", STAGES)
def test_the_costly_stages_keep_their_keys(command):
    job, *overrides = command.split()
    empty = defaultdict(lambda: Result("", Path(), {}, 0, (), {}, cached=True))
    keys = {
        node.name: node_slot(node, empty, Path()).folder.name[:8]
        for node in experiment_of(load_job(job, overrides)).graph.nodes
        if node.name in STAGES[command]
    }
    assert keys == STAGES[command]


def test_the_stages_keep_their_stored_names():
    jobs = [load_job(job) for job in ("flap-paper", "np-paper", "quickstart", "numhg-headline")]
    nodes = [node for job in jobs for node in experiment_of(job).graph.nodes]
    empty = defaultdict(lambda: Result("", Path(), {}, 0, (), {}, cached=True))
    bare = (Node("", node.recipe, {}) for node in nodes)
    assert {node_slot(node, empty, Path()).folder.parent.name for node in bare} >= NAMES


def test_renaming_a_stages_function_keeps_its_place():
    def old(stage): ...
    def new(stage): ...

    recipes = recipe(version=1)(old), recipe(version=1, name="old")(new), recipe(version=1)(new)
    first, kept, lost = (node_slot(Node("a", each, {}), {}, Path()) for each in recipes)
    assert first == kept != lost


@pytest.mark.parametrize("command", SEARCHES)
def test_a_sweep_finds_its_recorded_trials(command, tmp_path):
    space, *overrides = command.split()
    prepared = prepare(space, overrides, None, tmp_path, None, ())
    found = prepared.folder.search
    if overrides:  # The scorer of summaries was corrected. Only its version may outdate them.
        assert found != SEARCHES[command]
        recipes = [each.replace(f", {SCORER_VERSION})", ", 1)") for each in prepared.survey.recipes]
        found = _identity(
            prepared.plan.space, prepared.plan.job, replace(prepared.survey, recipes=recipes)
        )
    assert found == SEARCHES[command]
