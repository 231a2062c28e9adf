"""A storage folder that the first release wrote, with `make_storage.py`, still works."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import flap
from flap.facts.claims import CHECKER_VERSION
from flap.pipelines.catalog import experiment_of
from flap.pipelines.graph import node_slot
from flap.store.cache import Slot
from flap.summaries.scores import SCORER_VERSION

ARCHIVE = Path(__file__).with_name("199cd43.tar.xz")
RUNS = ["ranker", "selector", "sft", "summaries", "sweep-best"]
GAMES = "games/test.json"


@pytest.fixture(autouse=True)
def in_the_released_folder(tmp_path, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def stored(name):
    return Path("runs", name).read_text(encoding="utf-8")


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def assert_rows_hold(printed, name, corrected=()):
    """A later release may add fields to a row."""
    released = json_lines(stored(name))
    for row, fields in dict(corrected).items():
        released[row] |= fields
    rows = zip(json_lines(printed), released, strict=True)
    assert [{field: new[field] for field in old} for new, old in rows] == released


def released_stages(run):
    stages = json.loads(stored(f"{run}/manifest.json"))["stages"]
    return {
        name: Slot(next(Path("runs/.stages").glob(f"*/{stage['key']}"))).load()
        for name, stage in stages.items()
    }


def cached_stages(job):
    return {stage for stage, cached in flap.plan(job).cached.items() if cached}


def test_the_runs_are_listed_with_their_scores(cli):
    rows = [line.split(maxsplit=2) for line in cli("runs").out.splitlines()]
    assert [row[:2] for row in rows] == [[name, "finished"] for name in RUNS]
    scores = {name: text for name, _, text in rows}
    assert "accuracy 100.00" in scores["ranker"]
    assert "bleu 38.08" in scores["summaries"]


def test_the_runs_compare_with_the_scores_that_they_had(cli):
    printed = cli("report", *(f"runs/{run}" for run in RUNS), "--json", "--out", "compared").out
    shown = {
        (row["table"], row["system"], row["score"]): row["value"]
        for row in json_lines(printed)
        if row["group"].startswith("Test")
    }
    for table, run, heading, metric in [
        ("summaries", "summaries", "BLEU", "bleu"),
        ("summaries", "summaries", "CS F1", "cs_f1"),
        ("selectors", "summaries", "F1", "selector_f1"),
        ("selectors", "selector", "F1", "selector_f1"),
        ("fill", "ranker", "Accuracy", "accuracy"),
        ("fill", "sweep-best", "Accuracy", "accuracy"),
        ("headlines", "sft", "ROUGE-L", "rougeL"),
    ]:
        released = json.loads(stored(f"{run}/metrics.json"))["test"][metric]
        assert shown[table, run, heading] == pytest.approx(released)
    assert "sweep-best" in Path("compared/report.html").read_text(encoding="utf-8")


def test_the_selector_selects_what_it_did(cli):
    printed = cli("select", "runs/selector", GAMES, "--json").out
    assert_rows_hold(printed, "selector/predictions/test.records.jsonl")


@pytest.mark.slow
def test_the_generator_writes_what_it_did(cli):
    assert cli("summarize", "runs/summaries", GAMES).out == stored("summaries/predictions/test.txt")


def test_the_ranker_fills_in_what_it_did(cli):
    printed = cli("fill", "runs/ranker", "runs/ranker/predictions/test.articles.json", "--json").out
    assert_rows_hold(printed, "ranker/predictions/test.ranker.jsonl")


def test_the_ranker_gives_every_candidate_the_chance_that_it_did():
    """These blanks are so easy that the answers would survive a change in the features."""

    def candidates():
        path = released_stages("ranker")["rank-test"].folder / "candidates.json"
        return path, [field for row in json.loads(path.read_text()) for one in row for field in one]

    assert all(flap.plan("ranker.yaml").cached.values())  # Or Ray would start.
    old_file, old = candidates()
    flap.run("ranker.yaml", force=["rank-test"], quiet=True)
    new_file, new = candidates()
    assert new_file != old_file
    assert new == pytest.approx(old, abs=1e-5)


@pytest.mark.slow
def test_the_adapter_writes_what_it_did(cli):
    # An adapter names a base model's folder by its absolute path, and that folder has moved.
    # Inside its run, an edited file would count as damaged.
    info = shutil.copytree("runs/sft/model", Path("edited")) / "adapter/flap_adapter.json"
    info.write_text(info.read_text().replace("/data/flap", str(Path.cwd())))
    printed = cli("headline", "edited", "runs/sft/predictions/test.articles.json", "--json").out
    # "Sells 35 Boats" passed, for oars that cost $35,000.
    corrected = {6: {"flagged": True, "underivable": ["35"]}}
    assert_rows_hold(printed, "sft/predictions/test.sft.jsonl", corrected)


@pytest.mark.parametrize(("run", "flagging"), [("ranker", set()), ("sft", {"score-sft-test"})])
def test_a_headlines_run_is_still_cached_but_for_its_flags(run, flagging):
    assert cached_stages(f"{run}.yaml") == set(released_stages(run)) - flagging


def test_a_summaries_run_is_cached_unless_its_scorer_or_checker_is_newer():
    expected = set(released_stages("summaries"))
    if CHECKER_VERSION > 1:
        expected -= {"score-valid", "score-test"}
    if SCORER_VERSION > 1:  # `games` runs again, and until then no later stage can be looked up.
        expected = set()
    assert cached_stages("summaries.yaml") == expected


def test_summaries_stages_are_found_again_if_their_inputs_come_out_the_same():
    """These stages' keys have neither the scorer's version nor the checker's."""
    results = released_stages("summaries")
    nodes = {node.name: node for node in experiment_of(flap.plan("summaries.yaml").job).graph.nodes}
    for stage in "selector", "select-test", "base", "decode-test":
        assert node_slot(nodes[stage], results, Path("runs")).load() == results[stage], stage


def test_the_sweep_finds_its_trials_and_its_winner():
    assert flap.plan_sweep("sweep.yaml").due == []
    assert all(flap.plan("runs/sweep/best.yaml").cached.values())  # Or Ray would start.
    table, scores = stored("sweep/trials.csv"), json.loads(stored("sweep-best/metrics.json"))
    done = flap.sweep("sweep.yaml", quiet=True)
    assert [trial.values for trial in done.trials] == [{"ranker.depth": 1}, {"ranker.depth": 4}]
    assert (done.best.number, done.run.metrics) == (1, scores)
    assert stored("sweep/trials.csv") == table
