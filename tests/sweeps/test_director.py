"""The search itself, with a formula in place of each trial's pipeline."""

import csv
import json
import math
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import flap
from flap.errors import InputError
from flap.pipelines.jobs import load_job
from flap.pipelines.progress import Progress
from flap.runtime.stage import StoppedEarlyError
from flap.store.files import write_json
from flap.store.runs import Run
from flap.sweeps.director import Director, EarlyStopping
from flap.sweeps.objectives import Signal
from flap.sweeps.planning import prepare
from flap.sweeps.records import Trial
from flap.sweeps.report import write_sweep_report
from flap.sweeps.space_files import job_at
from flap.sweeps.study import front, importances, ranked
from flap.sweeps.trial import Relay, Setup, run_trial

RATE = "train.learning_rate"


def quality(values):
    """Best at a rate of 0.002, whatever the other keys are."""
    return 30 - 10 * abs(math.log10(values.get(RATE, 1) / 0.002))


def finish(director, number, values):
    scores = {"bleu": quality(values), "cs_f1": 100 * values.get("train.dropout", 0)}
    director.hear(number, {"outcome": {"state": "finished", "scores": scores}})


def train(director, number, values):
    relay = Relay(lambda message: director.hear(number, message), Signal("fit", "bleu"), [25, 50])
    relay.start("fit")
    try:
        for step in range(1, 9):
            relay.advance("fit", step, 8, {"bleu": quality(values) * step / 8})
    except StoppedEarlyError:
        director.hear(number, {"outcome": {"state": "stopped"}})
    else:
        finish(director, number, values)


@pytest.fixture
def search(tmp_path):
    def search(*overrides, name="sweep", trial=finish, interrupt_at=None):
        found = prepare("bart", ["job=quickstart", *overrides], None, tmp_path, name, ())
        plan = found.plan
        found.folder.begin({})
        director = Director(plan.space, plan.job, found.folder, plan.due, Progress(quiet=True))
        while (chosen := director.next_trial()) and chosen[0] != interrupt_at:
            trial(director, *chosen)
            director.close(chosen[0])
        return found, found.folder.trials()

    return search


def test_a_resumed_search_equals_an_uninterrupted_one(search):
    _, whole = search("trials=9", name="whole", trial=train)
    _, part = search("trials=9", trial=train, interrupt_at=7)
    assert [trial.state for trial in part][6:] == ["running"]
    _, resumed = search("trials=9", trial=train)
    timeless = [[each.model_dump(exclude={"seconds"}) for each in run] for run in (whole, resumed)]
    assert timeless[0] == timeless[1]
    assert {trial.state for trial in whole} == {"finished", "stopped"}


def test_optuna_closes_in_on_the_best_and_names_the_key_that_matters(search):
    found, trials = search("trials=24", f"search.{RATE}={{low: 1e-7, high: 1, log: true}}")
    assert trials[0].values[RATE] == found.plan.job.train.learning_rate
    scores = sorted(trial.scores["bleu"] for trial in trials[12:])
    assert scores[6] > 18  # At random, the median would be about 12.
    assert all(found.plan.space.search[k].contains(v) for t in trials for k, v in t.values.items())
    assert importances(found.plan.space, trials, "bleu")[RATE] > 0.5


def test_asha_remembers_its_rungs_and_a_stopped_trial_cannot_win(search):
    grid = f"search={{{RATE}: {{grid: [0.004, 0.1, 0.002]}}}}"
    search(grid, "trials=1", trial=train)
    _, trials = search(grid, trial=train)
    assert [trial.state for trial in trials] == ["finished", "stopped", "finished"]
    assert [percent for percent, _ in trials[1].reports] == [25]
    assert [trial.number for trial in ranked(trials, ["bleu"])] == [3, 1]


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        (Signal("fit", "x"), [[25, 4], [50, 4]]),
        (Signal("fit", "x", sign=-1, averaged=True), [[25, -3], [50, -2]]),
        (Signal("another", "x"), []),
    ],
)
def test_what_a_trial_tells_asha_as_it_trains_or_from_the_cache(signal, expected):
    sent = []
    relay = Relay(sent.append, signal, [25, 50])
    curve = list(enumerate([4, 2, 1, 3, 9, 9, 9, 9], 1))
    for step, value in curve:
        relay.advance("fit", step, 8, {"x": value})
    assert [message["report"] for message in sent if "report" in message] == expected

    replayed = []
    cached = SimpleNamespace(curves={"x": curve})
    Relay(lambda message: replayed.append(message) or True, signal, [25, 50]).replay("fit", cached)
    assert [message["report"] for message in replayed] == expected


def test_a_trial_is_judged_once_a_rung_against_those_before_it():
    asha = EarlyStopping(first_percent=10, reduction=3)  # The rungs are 10, 30 and 90.
    assert not asha.is_weak(1, 9, 99)
    # To be in the best third takes: anything, 0, 4, then 4.33.
    verdicts = [asha.is_weak(n, 10, value) for n, value in enumerate([0, 6, 3.5, 4.5], 1)]
    assert verdicts == [False, False, True, False]
    assert not asha.is_weak(4, 29, -9)
    assert not asha.is_weak(2, 30, 1) and asha.is_weak(5, 89, 0) and not asha.is_weak(5, 90, 0)


def test_a_stage_is_not_stopped_at_its_last_step():
    relay = Relay(lambda _: True, Signal("fit", "x"), [25])
    relay.advance("fit", 4, 8, {"other": 1})
    relay.advance("fit", 8, 8, {"x": 1})
    with pytest.raises(StoppedEarlyError):
        relay.advance("fit", 7, 8, {"x": 1})


def test_a_grid_takes_turns_beside_sampled_keys(search):
    _, trials = search("trials=5", "search.decode.beams={grid: [1, 3]}")
    assert [trial.values["decode.beams"] for trial in trials] == [1, 3, 1, 3, 1]


def test_no_trial_is_spent_on_a_refused_or_a_tried_point(search):
    sizes = "search={model.width: {choices: [30, 32]}, model.heads: {choices: [2, 3, 4]}}"
    found, trials = search(sizes, "trials=4")
    models = [job_at(found.plan.job, trial.values).model for trial in trials]
    assert {(m.width, m.heads) for m in models} == {(30, 2), (30, 3), (32, 2), (32, 4)}


def test_the_time_budget_ends_the_search_after_at_least_one_trial(search):
    assert len(search("minutes=1e-12")[1]) == 1
    assert len(search("minutes=1e-12")[1]) == 2


def test_a_dead_trial_fails_and_the_search_goes_on(search):
    _, trials = search("trials=3", trial=lambda d, n, values: n == 2 or finish(d, n, values))
    assert [trial.state for trial in trials] == ["finished", "failed", "finished"]


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12))
def test_the_front_is_what_nothing_beats(points):
    trials = [
        Trial(number=n, values={}, state="finished", scores=dict(zip("abc", point, strict=True)))
        for n, point in enumerate(points)
    ]
    unbeaten = {
        n
        for n, point in enumerate(points)
        if not any(other != point and all(map(int.__ge__, other, point)) for other in points)
    }
    found = front(trials, "abc")
    assert {trial.number for trial in found} == unbeaten and points[found[0].number] == max(points)


def report_of(found, trials):
    run = Run(found.folder.path.parent / "best")
    write_json(run.folder / "metrics.json", {"valid": {"bleu": 12.345}, "test": {"bleu": 6.789}})
    write_sweep_report(found.folder, found.plan, trials, run)
    return (found.folder.path / "report.html").read_text()


def test_fewer_contradictions_are_better():
    scores = [(2.0, 15), (0.5, 14), (1.0, 13)]
    trials = [
        Trial(number=n, values={}, state="finished", scores={"contradicted": wrong, "bleu": bleu})
        for n, (wrong, bleu) in enumerate(scores, 1)
    ]
    assert [trial.number for trial in ranked(trials, ["contradicted"])] == [2, 3, 1]
    assert [trial.number for trial in front(trials, ["bleu", "contradicted"])] == [1, 2]


def test_the_report_has_the_history_the_importance_and_the_front(search):
    page = report_of(*search("trials=6", "metric=[bleu, cs_f1]"))
    for part in "<h2>History", "Each key&#39;s share", "<h2>Pareto front", "<td>6.79</td>":
        assert part in page


def test_the_report_defines_the_scores_that_it_shows(search):
    page = report_of(*search("trials=2", "metric=[bleu, cs_f1]"))
    assert "<dt>cs_f1</dt><dd>CS F1: The harmonic mean of CS P and CS R.</dd>" in page
    assert "<dt>bleu</dt>" in page and "<dt>rg_count</dt>" not in page


def test_a_users_text_stays_text_in_the_table_and_the_report(search):
    texts = ["=1+1", " @cmd", "-2+3", "<script>alert(1)</script>"]

    def trial(director, number, values):
        if number == 2:
            director.hear(number, {"outcome": {"state": "failed", "error": "=<b>\r\nx"}})
        else:
            finish(director, number, values)

    settings = f"search={{model.revision: {{grid: {json.dumps(texts)}}}}}"
    found, trials = search(settings, "search.decode.length_penalty={grid: [-1]}", trial=trial)
    with (found.folder.path / "trials.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["model.revision"] for row in rows] == ["'=1+1", "'@cmd", "'-2+3", texts[3]]
    assert rows[1]["error"] == "'=<b> x" and rows[0]["decode.length_penalty"] == "-1.0"
    page = report_of(found, trials)
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;" in page


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"state": "done"}, "state: damaged"),
        ({"number": 5}, "number: damaged"),
        ({"values": {}}, "values: damaged"),
        ({"scores": {}}, "scores: damaged"),
    ],
)
def test_a_damaged_record_is_named_and_its_trial_runs_again(search, change, message, caplog):
    found, trials = search("trials=1")
    [path] = found.folder.path.glob("trials/*/00001.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    _, [again] = search("trials=1")
    assert (again.values, again.state) == (trials[0].values, "finished")
    assert caplog.text.count(f"00001.json, {message}. That trial runs again.") == 1
    path.write_text('{"format": 2}')
    with pytest.raises(InputError, match=r"00001\.json.*Upgrade flap"):
        search()


def test_a_trial_whose_stage_fails_says_why(league, tmp_path):
    for split, games in league.items():
        flap.write_games(tmp_path / f"{split}.json", games[:1])
    job = load_job("rotowire-selector", data=tmp_path)
    (tmp_path / "valid.json").write_text("[3]")
    setup = Setup(job, ["selector_f1"], [], {}, [], tmp_path / "runs/x", job.resources, [])
    sent = []
    run_trial(setup, {"seed": 2}, SimpleNamespace(send=sent.append, watched=nullcontext))
    outcome = sent[-1]["outcome"]
    assert outcome["state"] == "failed" and "valid.json" in outcome["error"]
