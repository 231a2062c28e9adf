"""Installing, interrupting and starving flap on one machine, with its embedded Ray."""

import json
import os
import re
import shutil
import signal
import site
import sys
import sysconfig
import uuid
from pathlib import Path

import pytest

import flap
from tests.runtime import commands
from tests.runtime.commands import CHECKOUT, FLAP, alive, descendants, titled, wait_for
from tests.summaries.stages.test_quickstart import SMALL

pytestmark = [pytest.mark.slow, pytest.mark.cluster, pytest.mark.timeout(1200)]

RUN = ["run", "quickstart", *SMALL, "pretrain.epochs=0", "resources.checkpoint_seconds=1"]
BRIEF = ["train.epochs=2", "decode.min_lengths=[]", "resources.workers=1"]
SELECTOR = [*RUN, "until=selector"]


def start(folder, *command, **variables):
    return commands.start(folder, *command, PYTHONPATH=None, **variables)


def test_ctrl_c_and_a_kill_leave_no_process_and_the_same_command_goes_on(tmp_path):
    def saved():
        return list(tmp_path.glob("runs/.stages/finetune/*/scratch/checkpoint.json"))

    for how, status, moment in (
        (signal.SIGINT, 130, lambda: titled(descendants(run), "XGBoostActor")),  # noqa: B023
        (signal.SIGKILL, -9, saved),
    ):
        run = start(tmp_path, *FLAP, *RUN)
        wait_for(moment, unless=run.running)
        processes = descendants(run)
        run.process.send_signal(how)
        assert "Traceback" not in run.end(status)
        wait_for(lambda: not alive(processes), seconds=90)  # noqa: B023
    assert [run.state for run in flap.list_runs(tmp_path / "runs")] == ["unfinished"]
    printed = start(tmp_path, *FLAP, *RUN).end()
    assert re.search("selector +cached", printed) and "Going on from the checkpoint" in printed


def test_two_runs_at_once_share_a_stage_and_a_corrupt_one_is_made_again(tmp_path):
    both = [start(tmp_path, *FLAP, *SELECTOR, "--name", name) for name in "ab"]
    assert sum(bool(re.search("selector +done", run.end())) for run in both) == 1
    first, second = flap.list_runs(tmp_path / "runs")
    assert first.metrics == second.metrics
    model = max(tmp_path.glob("runs/.stages/selector/*/attempt-*/*"), key=os.path.getsize)
    model.write_bytes(model.read_bytes()[::-1])
    printed = start(tmp_path, *FLAP, *SELECTOR, "--name", "c").end()
    assert "doesn't match its manifest" in printed and re.search("labels +cached", printed)
    assert flap.list_runs(tmp_path / "runs")[2].metrics == first.metrics


def test_a_full_disk_is_named_and_spares_the_earlier_stages(tmp_path):
    if os.geteuid():
        pytest.skip("needs root, to mount a small disk")
    (tmp_path / "runs").mkdir()
    script = """
        mount -t tmpfs -o size=1500k none runs
        "$@"; echo "status $?"
        mount -o remount,size=100m runs && "$@"
    """
    printed = start(tmp_path, "unshare", "--mount", "sh", "-c", script, "sh", *FLAP, *RUN).end()
    failed, status, finished = re.split(r"status (\d+)", printed)
    assert status in ("1", "2") and "Traceback" not in failed
    assert re.search("flap: .*(No space left|disk is full)", failed), failed
    assert re.search("labels +cached", finished) and "Report:" in finished


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_flap_runs_outside_the_checkout_and_its_run_can_move(way, tmp_path):
    """The dependencies are this environment's."""
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    alone = ["--no-deps", "--no-build-isolation", "--no-index"]
    source = f"git+{CHECKOUT.as_uri()}"
    if way == "wheel":
        start(tmp_path, *pip, "wheel", *alone, CHECKOUT).end()
        [source] = tmp_path.glob("flap-*.whl")
    venv = tmp_path / "venv"
    start(tmp_path, sys.executable, "-m", "venv", "--without-pip", venv).end()
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python, command = venv / "bin/python", venv / "bin/flap"
    start(tmp_path, python, *pip[1:], "install", "--ignore-installed", *alone, source).end()
    where = start(tmp_path, python, "-c", "import flap; print(flap.__file__)").end()
    assert Path(where.strip()).is_relative_to(venv)

    start(tmp_path, command, *RUN, *BRIEF).end()
    moved = shutil.move(tmp_path / "runs/quickstart", tmp_path / "moved")
    shutil.rmtree(tmp_path / "runs")
    start(tmp_path, command, "data", "simulate", "g", "--train=24", "--valid=3", "--test=5").end()
    printed = start(tmp_path, command, "summarize", moved, "g/test.json").end()
    assert printed.endswith((moved / "predictions/test.txt").read_text())
    if way == "wheel":
        assert_submits_to_local_nodes(command, tmp_path)


def assert_submits_to_local_nodes(command, folder):
    token = {"RAY_AUTH_TOKEN": uuid.uuid4().hex}
    nodes = start(folder, CHECKOUT / "cluster/local.sh", DASHBOARD_PORT="18265", **token)
    try:
        wait_for(lambda: "Ray is ready" in nodes.output.read_text(), unless=nodes.running)
        processes = descendants(nodes)
        submit = [command, "submit", "--address", "http://127.0.0.1:18265", "--"]
        run = [*RUN, *BRIEF, "resources.workers=2", "--data", "g", "--storage", folder]
        start(folder, *submit, *run, **token).end()
    finally:
        nodes.process.terminate()
        nodes.end(status=None)
    assert (
        len(json.loads((folder / "quickstart/manifest.json").read_text())["hardware"]["nodes"]) == 3
    )
    wait_for(lambda: not alive(processes), seconds=30)
