import json

import pytest

import flap
from flap.errors import InputError
from flap.pipelines.catalog import experiment_of
from flap.pipelines.jobs import load_job
from flap.sweeps.planning import due_trials, prepare
from flap.sweeps.records import Trial
from flap.sweeps.space_files import shipped_spaces
from flap.sweeps.survey import trial_graph

# The stages that each trial runs, whether ASHA applies, and the CPU twins that the file names.
SHIPPED = {
    "selector": (["selector", "select-valid"], False, ["rotowire-cpu"]),
    "bart": (["finetune", "decode-valid", "score-valid"], True, ["rotowire-cpu"]),
    "decode-length": (["decode-valid", "score-valid"], False, ["rotowire-cpu"]),
    "plan": (["decode-valid", "unchecked-valid", "score-valid"], False, []),
    "qlora": (["sft", "predict-sft-valid", "score-sft-valid"], True, ["numhg-fill-cpu"]),
    "dpo": (["dpo", "predict-dpo-valid", "score-dpo-valid"], False, ["numhg-headline-cpu"]),
    "ranker": (["ranker", "rank-valid", "score-ranker-valid"], False, ["numhg-fill-cpu"]),
    "statista": (
        ["select-valid", "settings", "sources-valid", "decode-valid", "texts-valid", "score-valid"],
        False,
        ["statista"],
    ),
}


@pytest.fixture
def prepared(tmp_path):
    def prepared(*overrides, space="selector", data=None, name=None, force=()):
        return prepare(space, ["job=quickstart", *overrides], data, tmp_path, name, force)

    return prepared


@pytest.mark.parametrize("name", shipped_spaces())
def test_a_shipped_space_shares_all_but_its_own_stages(name, tmp_path):
    own, asha, twins = SHIPPED[name]
    for overrides in [], *([f"job={twin}"] for twin in twins):
        plan = flap.plan_sweep(name, overrides, storage=tmp_path)
        assert (plan.per_trial, bool(plan.space.asha)) == (own, asha)
        assert plan.shared and not any(plan.shared.values())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("job", ["quickstart", "rotowire-selector", "numhg-fill-cpu"])
def test_no_stage_of_a_trial_is_given_test_but_to_label_it(job):
    def readers(graph):
        return {node.name for node in graph.nodes if "path='test" in repr(node.inputs)}

    experiment = experiment_of(load_job(job))
    assert readers(experiment.graph) - {"labels"}
    assert readers(trial_graph(experiment)) <= {"labels"}


def test_a_stage_that_only_some_trials_have_is_not_shared(prepared):
    search = "search={pretrain.epochs: {choices: [0, 1]}, pretrain.dropout: {low: 0, high: 0.5}}"
    plan = prepared(search, space="bart").plan
    assert "base" in plan.shared and {"pretrain", "finetune"} <= set(plan.per_trial)


def test_several_objectives_go_without_asha(prepared):
    assert prepared("metric=[bleu, cs_f1]", space="bart").plan.space.asha is None


@pytest.mark.parametrize(
    ("space", "overrides", "message"),
    [
        ("selector", ["search.selector.dept={low: 1, high: 3}"], "Did you mean selector.depth"),
        ("selector", ["search.selector.depth={low: 5, high: 3}"], "the range is empty"),
        ("selector", ["metric=selector_f2"], "no score 'selector_f2'. Did you mean selector_f1"),
        ("selector", ["metric=bleu"], "no score 'bleu'"),
        ("selector", ["search.selector.depth={low: 0, high: 3}"], "selector.depth: 0 is refused"),
        ("selector", ["search.selector.kind={choices: [record, tree]}"], '"tree" is refused'),
        ("selector", ["search.train.epochs={low: 1, high: 3}"], "train.epochs: changes none"),
        ("bart", ["search.decode.min_length={low: 0, high: 601}"], "above max_length 600"),
        ("qlora", ["search.sft.micro_batch_size={grid: [1, 2]}"], "changes none"),
        ("qlora", ["splits=[test]"], "scored on `valid`"),
        ("qlora", ["metric=moverscore"], "no score 'moverscore'"),
        ("selector", [], "this job needs games"),
    ],
)
def test_a_fault_is_refused_before_ray_starts(space, overrides, message, tmp_path, monkeypatch):
    monkeypatch.setattr("flap.pipelines.executor.connect", None)
    with pytest.raises(InputError) as refusal:
        flap.sweep(space, overrides, storage=tmp_path)
    assert message in str(refusal.value) and not list(tmp_path.iterdir())


def test_values_that_are_only_wrong_together_are_allowed(prepared):
    search = "search={model.width: {choices: [30, 32]}, model.heads: {choices: [3, 4]}}"
    assert "base" in prepared(search, space="bart").plan.per_trial


def test_only_what_decides_the_trials_names_their_records(prepared):
    same = ["trials=3", "minutes=5", "concurrency=1", "resources.workers=1"]
    assert prepared(*same).folder.search == prepared().folder.search
    changes = ["seed=2", "selector.threshold=0.4", "search.selector.depth.high=8", "data.limit=9"]
    assert len({prepared(each).folder.search for each in [*changes, "trials=3"]}) == 5


def test_data_counts_by_its_content_and_not_its_place(prepared, league, tmp_path):
    def search(folder, valid):
        (tmp_path / folder).mkdir()
        for split, games in (league | {"valid": valid}).items():
            flap.write_games(tmp_path / folder / f"{split}.json", games[:2])
        return prepared(data=tmp_path / folder).folder.search

    assert (
        search("a", league["valid"]) == search("b", league["valid"]) != search("c", league["test"])
    )


def test_failed_trials_run_again_only_if_none_finished():
    def due(*states):
        trials = [Trial(number=n, values={}, state=state) for n, state in enumerate(states, 1)]
        return due_trials(trials, 5)

    assert due("finished", "failed", "stopped", "running") == [4, 5]
    assert due("failed", "stopped") == [1, 3, 4, 5]


def test_forcing_a_stage_of_the_trials_starts_the_search_again(prepared):
    grid = "search={selector.depth: {grid: [3, 4]}}"
    trial = Trial(
        number=1, values={"selector.depth": 3}, state="finished", scores={"selector_f1": 1}
    )
    folder = prepared(grid).folder
    folder.begin({})
    folder.save(trial)
    assert prepared(grid).plan.due == prepared(grid, force=["select-test"]).plan.due == [2]
    assert prepared(grid, force=["labels"]).plan.due == [1, 2]
    with pytest.raises(InputError, match="Did you mean labels"):
        prepared(grid, force=["label"])


def test_a_sweep_and_a_run_keep_out_of_each_others_folders(prepared, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/job.yaml").touch()
    (tmp_path / "run/manifest.json").write_text(json.dumps({"format": 1}))
    with pytest.raises(InputError, match="is not a sweep"):
        prepared(name="run")
    with pytest.raises(InputError, match="can't name"):
        prepared(name="../up")
    folder = prepared().folder
    folder.begin({})
    folder.write("report.html", "")
    with pytest.raises(InputError, match="is not a run"):
        flap.plan("quickstart", storage=tmp_path, name="selector")
