"""A head and two workers of one core each, with separate disks and S3, and what goes wrong."""

import json
import re
import time
from contextlib import suppress

import pytest

from tests.cluster.nodes import DASHBOARD, HEAD
from tests.runtime.commands import CHECKOUT, wait_for
from tests.s3_server import BUCKET

pytestmark = [pytest.mark.slow, pytest.mark.cluster, pytest.mark.timeout(1200)]

S3 = f"s3://{BUCKET}"
GAMES = [
    "quickstart",
    "data.simulate={train: 24, valid: 3, test: 12}",
    "model={width: 32, encoder_layers: 1, decoder_layers: 1}",
    "selector.rounds=100",
    "pretrain.epochs=0",
    "train={epochs: 24, batch_tokens: 2048, learning_rate: 0.01, validate_every: 12, dropout: 0.1}",
    "decode={beams: 1, max_length: 80, phrasebook: true, plan_penalty: 2}",
    "resources={workers: null, checkpoint_seconds: 1, decode_batch: 1}",
]
WORKER, BOOSTER, DECODER = "ray::RayTrainWorker", "XGBoostActor.train", "ray::_Worker.run"


def submit(cluster, *command, **variables):
    return cluster.user("flap", "submit", "--address", DASHBOARD, "--", *command, **variables)


def ray_submit(cluster, *command):
    ray = ["ray", "job", "submit", "--address", DASHBOARD, "--working-dir", "."]
    return cluster.user(*ray, "--", "python", "-m", "flap", *command, cwd=CHECKOUT)


def kill_one(cluster, job, title):
    found = wait_for(lambda: cluster.processes(title), unless=job.running)
    found[max(found)][0].kill()


def saved_step(cluster, storage):
    steps = [0]
    for marker in cluster.files(f".cache/**/{storage}/.stages/finetune/*/scratch/checkpoint.json"):
        with suppress(OSError):
            checkpoint, _best = json.loads(marker.read_text())["files"]
            steps.append(int(checkpoint.removeprefix("checkpoint-")))
    return max(steps)


def summaries(cluster, run):
    script = (
        "import sys; from flap.store.runs import finished_run;"
        "print((finished_run(sys.argv[1]).folder / 'predictions/test.txt').read_text(), end='')"
    )
    return cluster.user("python", "-c", script, run).end().splitlines()


def assert_as_undisturbed(cluster, run, undisturbed):
    losses, expected = (cluster.curve(each, "finetune") for each in (run, undisturbed))
    assert max(losses) == max(expected)
    assert losses == pytest.approx({step: expected[step] for step in losses}, abs=1e-4)
    assert summaries(cluster, run) == summaries(cluster, undisturbed)


def assert_nothing_runs(cluster):
    titles = (
        "ray::RayTrain",
        "ray::TrainController",
        "ray::_Worker",
        "XGBoost",
        "ray::_Box",
        "-m flap",
    )
    wait_for(lambda: not any(map(cluster.processes, titles)), seconds=90)


@pytest.fixture(scope="module")
def undisturbed(cluster):
    job = ray_submit(cluster, "run", *GAMES, "--storage", f"{S3}/calm")
    wait_for(lambda: len(cluster.processes(WORKER)) == 2, unless=job.running)
    assert f"Report: {S3}/calm/quickstart/report.html" in job.end()
    return f"{S3}/calm/quickstart"


def test_the_quickstart_finishes_and_its_run_is_of_use_on_the_users_machine(cluster, undisturbed):
    assert "finished" in cluster.user("flap", "runs", "--storage", f"{S3}/calm").end()
    cluster.user("flap", "data", "simulate", "games", "--train=24", "--valid=3", "--test=12").end()
    printed = cluster.user("flap", "summarize", undisturbed, "games/test.json").end()
    written = summaries(cluster, undisturbed)
    assert len(set(written)) == 12 and printed.splitlines()[-12:] == written
    assert "BLEU" in cluster.user("flap", "report", undisturbed).end()


def test_the_checkout_goes_whole_and_without_its_outputs(cluster, undisturbed):
    copy = cluster.files("ray/session_2*/*/working_dir_files/*/Makefile")[0].parent
    sources = {path.relative_to(CHECKOUT) for path in CHECKOUT.glob("flap/**/*.py")}
    assert sources == {path.relative_to(copy) for path in copy.glob("flap/**/*.py")}
    assert not (copy / ".venv").exists() and not (copy / "runs").exists()


def test_storage_that_the_nodes_dont_share_is_refused_before_training(cluster):
    printed = submit(cluster, "run", *GAMES, "--storage", cluster.disk / "runs").end(status=2)
    assert printed.count("is not the folder that the driver has") == 2
    assert not cluster.files("runs/.stages/selector/*/manifest.json")
    assert "Give a submitted job --storage" in ray_submit(cluster, "run", "quickstart").end(1)


def test_the_doctor_examines_each_node(cluster):
    doctor = ["doctor", "--storage", f"{S3}/calm", "--model", "nobody/nothing", "--json"]
    lines = submit(cluster, *doctor).end(status=1).splitlines()
    findings = [json.loads(line) for line in lines if line.startswith("{")]
    failed = [(each["node"], each["check"]) for each in findings if each["state"] == "failed"]
    assert [check for _, check in failed] == ["model", "model"] and HEAD not in dict(failed)
    assert sum(each["check"] in ("storage", "deepspeed") for each in findings) == 3 + 2


def test_a_wrong_token_is_refused(cluster):
    doctor = submit(cluster, "doctor", "--storage", S3, RAY_AUTH_TOKEN="wrong")
    assert "refused the token" in doctor.end(status=2)


def test_a_sweep_finishes_with_the_users_own_files(cluster):
    home = cluster.folder / "user"
    cluster.user("flap", "data", "simulate", "data", "--train=24", "--valid=6", "--test=3").end()
    (home / ".gitignore").write_text("data/\n*.yaml\n")
    (home / "trees.yaml").write_text("until: selector\nselector: {kind: record}\n")
    search = "search: {selector.depth: {grid: [1, 3]}}"
    (home / "depths.yaml").write_text(f"job: trees.yaml\nmetric: selector_f1\n{search}\n")
    sweep = ["sweep", "depths.yaml", "--data", "data", "--storage", f"{S3}/sweeps"]
    assert re.search(r"The winner is trial \d of 2", submit(cluster, *sweep).end())
    assert "# 0 of 2 trials are to run" in cluster.user("flap", *sweep, "--dry-run").end()


def test_a_headline_job_goes_on_after_losing_a_worker_and_keeps_its_token_to_itself(
    cluster, news, tiny_mistral
):
    token = "hf_" + "s3cr3t" * 5
    run = [
        *("run", "numhg-headline-cpu", "--data", news, "--storage", f"{S3}/news"),
        *(
            "splits=[test]",
            "systems=[dpo]",
            "data.columns.text=Report",
            "lora={rank: 8, alpha: 16}",
        ),
        f"model={{name: {tiny_mistral.name}, max_length: 256}}",
        "data.limit={train: 12, mine: 3, test: 5}",
        "sft={epochs: 10, batch_size: 6, learning_rate: 0.01, checkpoint_every: 2}",
        "dpo={epochs: 1, batch_size: 3, warmup_steps: 0}",
        "generation.max_new_tokens=12",
    ]
    job = submit(cluster, *run, HF_TOKEN=token)
    wait_for(lambda: cluster.files(".cache/**/sft/*/scratch/checkpoint.json"), unless=job.running)
    kill_one(cluster, job, WORKER)
    printed = job.end()
    assert "Going on from the checkpoint" in printed
    assert len(summaries(cluster, f"{S3}/news/numhg-headline-cpu")) == 5
    listed = cluster.user("ray", "job", "list", "--address", DASHBOARD).end()
    stored = (path.read_bytes() for path in cluster.folder.rglob("*") if path.is_file())
    for content in listed.encode(), *stored:
        assert token.encode() not in content and cluster.token.encode() not in content


def test_a_job_outlives_a_booster_a_worker_a_node_and_a_decoder(cluster, undisturbed):
    job = submit(cluster, "run", *GAMES, "--storage", f"{S3}/rough")
    kill_one(cluster, job, BOOSTER)
    first = wait_for(lambda: saved_step(cluster, "rough"), unless=job.running)
    kill_one(cluster, job, WORKER)
    wait_for(lambda: "Going on from" in job.output.read_text(), unless=job.running)
    wait_for(lambda: saved_step(cluster, "rough") > first + 1, unless=job.running)
    cluster.lose(max(cluster.nodes))
    cluster.add_worker()
    wait_for(lambda: re.search("finetune +done", job.output.read_text()), unless=job.running)
    kill_one(cluster, job, DECODER)
    assert job.end().count("Going on from the checkpoint") == 2
    assert_as_undisturbed(cluster, f"{S3}/rough/quickstart", undisturbed)
    assert_nothing_runs(cluster)


def test_the_same_command_goes_on_after_losing_the_driver_and_then_the_head(cluster, undisturbed):
    command = ["run", *GAMES, "--storage", f"{S3}/again"]
    job = submit(cluster, *command)
    wait_for(lambda: cluster.processes(BOOSTER), unless=job.running)
    for driver in cluster.processes("-m flap run")[2]:
        driver.kill()
    assert job.end(status=None) and job.process.returncode
    assert_nothing_runs(cluster)

    job = submit(cluster, *command)
    wait_for(lambda: saved_step(cluster, "again"), unless=job.running)
    time.sleep(1)  # For the marker to reach the bucket.
    for number in list(cluster.nodes):
        cluster.lose(number)
    job.process.kill()
    assert re.search("games +cached", job.end(status=None))
    assert "unfinished" in cluster.user("flap", "runs", "--storage", f"{S3}/again").end()

    cluster.start()
    printed = submit(cluster, *command).end()
    assert re.search("selector +cached", printed) and "Going on from the checkpoint" in printed
    assert_as_undisturbed(cluster, f"{S3}/again/quickstart", undisturbed)
