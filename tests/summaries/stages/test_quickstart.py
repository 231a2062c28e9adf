"""A shrunken quickstart, run once as a user would, and what can then be done with its folder."""

import json
import shutil
import subprocess
import sys

import pytest

import flap
from flap.summaries.scores import stated_records
from tests.runtime.tracing import PROXIED, assert_only_loopback_and_home_left_alone, run_traced

pytestmark = pytest.mark.slow

SMALL = [
    "data.simulate={train: 24, valid: 3, test: 5}",
    "model={width: 32, encoder_layers: 1, decoder_layers: 1}",
    "selector.rounds=10",
    "resources.workers=null",
    "decode={phrasebook: true, plan_penalty: 2}",  # So small a model writes no sentence of its own.
    "pretrain={max_steps: 2, validation_questions: 3}",
    "train={epochs: 24, batch_tokens: 2048, learning_rate: 0.01, validate_every: 12}",
    "decode={beams: 1, max_length: 80, min_lengths: [0, 70]}",
]


def command(*arguments):
    return [sys.executable, "-m", "flap", *map(str, arguments)]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The working folder and the process. Where it can be, the run is traced with no network."""
    folder = tmp_path_factory.mktemp("quickstart")
    return folder, run_traced(folder, command("run", "quickstart", *SMALL))


@pytest.fixture(scope="module")
def run(finished):
    return finished[0] / "runs/quickstart"


@pytest.fixture(scope="module")
def games():
    return flap.simulate({"train": 24, "valid": 3, "test": 5}, seed=1)["test"]


def test_embedded_ray_contacts_only_loopback_and_leaves_home_alone(finished):
    assert_only_loopback_and_home_left_alone(finished[0])


def test_the_recorder_would_see_a_request(tmp_path):
    request = "import urllib.request; urllib.request.urlopen('http://127.0.0.2/asked')"
    subprocess.run(
        [*PROXIED, tmp_path / "seen", sys.executable, "-c", request], capture_output=True
    )
    assert "GET http://127.0.0.2/asked" in (tmp_path / "seen").read_text()


def test_it_ends_with_a_summary_the_scores_and_the_report(finished, run, games):
    _, process = finished
    first = (run / "predictions/test.txt").read_text().splitlines()[0]
    assert first in " ".join(process.stdout.split())
    assert stated_records(games[0], first)
    assert process.stdout.endswith("Report: runs/quickstart/report.html\n")
    assert "pid=" not in process.stdout + process.stderr


def test_the_folder_has_its_metrics_curves_and_manifest(run, games):
    metrics = json.loads((run / "metrics.json").read_text())
    scores = flap.score_summaries(games, run / "predictions/test.txt")
    assert {name: metrics["test"][name] for name in scores} == pytest.approx(scores)
    verified = flap.score_summaries(games, run / "predictions/test.verified.txt")
    assert verified["co"] == metrics["test"]["verified_co"]
    left = [c for own in flap.check(games, run / "predictions/test.verified.txt") for c in own]
    assert not [claim for claim in left if claim.verdict == "contradicted" and claim.sure]
    assert metrics["valid"]["selector_f1"] > 30
    assert metrics["valid"]["pretrain_chance"] > metrics["valid"]["pretrain_accuracy"]  # 2 steps
    assert "Best guess without the table" in (run / "report.html").read_text()
    by_length = json.loads((run / "predictions/valid.lengths.json").read_text())
    assert list(by_length) == ["0", "70"]
    assert by_length["0"]["bleu"] == metrics["valid"]["bleu"]
    assert len(list(run.glob("tensorboard/*/events*"))) == 2
    manifest = json.loads((run / "manifest.json").read_text())
    assert (manifest["format"], manifest["seed"]) == (1, 1)
    assert "BLEU by length" in (run / "report.html").read_text()


def test_the_same_job_again_loads_neither_ray_nor_torch(run):
    script = (
        f"import sys, flap; flap.run('quickstart', {SMALL}, storage={str(run.parent)!r});"
        " print({'ray', 'torch'} & set(sys.modules))"
    )
    again = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert again.stdout == "set()\n", again.stderr


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ("resources={workers: 1, zero_stage: 3}", set()),
        ("decode.block_ngrams=3", {"decode", "lengths", "score"}),
        ("selector.depth=2", {"selector", "select", "decode", "lengths", "score"}),
        ("train.learning_rate=0.1", {"finetune", "decode", "lengths", "score"}),
    ],
)
def test_a_change_redoes_only_its_own_stages(run, change, stages):
    cached = flap.plan("quickstart", [*SMALL, change], storage=run.parent).cached
    assert {name.partition("-")[0] for name, done in cached.items() if not done} == stages


def test_a_moved_model_selects_and_summarises_as_the_run_did(run, games, tmp_path):
    model = shutil.copytree(run / "model", tmp_path / "elsewhere")
    texts = (run / "predictions/test.txt").read_text().splitlines()
    assert flap.summarize(model, games, quiet=True) == texts
    verified = (run / "predictions/test.verified.txt").read_text().splitlines()
    assert flap.summarize(model, games, quiet=True, verified=True) == verified
    assert flap.summarize(model, games, ["decode.max_length=30"], quiet=True) != texts
    flap.write_games(tmp_path / "games.json", games)
    printed = subprocess.check_output(command("select", model, tmp_path / "games.json", "--json"))
    assert printed == (run / "predictions/test.records.jsonl").read_bytes()
