"""However a command is ended, it ends, keeps what it can, and leaves nothing behind."""

import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.runtime.commands import FLAP, alive, descendants, start, wait_for, write_counting_job

pytestmark = pytest.mark.slow

HOW_TO_GO_ON = "flap: stopped. Run the same command again to go on.\n"


@pytest.fixture
def here(tmp_path):
    write_counting_job(tmp_path)
    (tmp_path / "h2.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    return tmp_path


@pytest.fixture
def temporary():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Short, for Ray's sockets.
        yield Path(folder)


@pytest.fixture
def working(here, temporary):
    """Starts a command, and gives it with its processes once a worker is at work."""
    started = []

    def working(*arguments):
        started.append(command := start(here, *FLAP, *arguments, TMPDIR=temporary, RAY_TMPDIR=None))
        wait_for((here / "working").exists, unless=command.running)
        return command, descendants(command)

    yield working
    for command in started:
        command.process.kill()


def assert_nothing_stays(processes, temporary):
    wait_for(lambda: not alive(processes), seconds=30)
    assert [path.name for path in temporary.iterdir() if re.match("flap|ray", path.name)] == []


def test_sigterm_to_every_process_gives_a_checkpoint_and_the_command_goes_on(
    working, here, temporary
):
    run, processes = working("run", "job.yaml", "way=train", "resources.stop_seconds=300")
    for process in *processes, run.process, run.process:  # As Slurm does, and then once more.
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    printed = run.end(143)
    assert printed.endswith(HOW_TO_GO_ON) and not re.search("Traceback|SIGTERM", printed)
    assert_nothing_stays(processes, temporary)
    assert "Going on from the checkpoint" in start(here, *run.process.args).end()


def test_ctrl_c_gives_a_sweeps_trial_a_checkpoint_and_leaves_it_open(working, here, temporary):
    settings = ["way=train", "resources.stop_seconds=300", "concurrency=1"]
    sweep, processes = working("sweep", "space.yaml", *settings)
    sweep.process.send_signal(signal.SIGINT)
    assert sweep.end(130).endswith(HOW_TO_GO_ON)
    assert len(list(here.glob("runs/.stages/count/*/scratch/checkpoint.json"))) == 1
    [record] = here.glob("runs/space/trials/*/*.json")
    assert json.loads(record.read_text())["state"] == "running"
    assert_nothing_stays(processes, temporary)


def test_sigterm_ends_a_sweep(working, temporary):
    sweep, processes = working("sweep", "space.yaml", "way=for ever")
    sweep.process.terminate()
    printed = sweep.end(143)
    assert printed.endswith(HOW_TO_GO_ON) and not re.search("Traceback|failed", printed)
    assert_nothing_stays(processes, temporary)


def test_sigkill_leaves_nothing_and_no_script_here_was_imported(working, here, temporary):
    run, processes = working("run", "job.yaml", "way=for ever")
    run.process.kill()
    run.end(-signal.SIGKILL)
    assert_nothing_stays(processes, temporary)
    assert not (here / "imported").exists()


@pytest.mark.parametrize(
    ("last_read", "command"),
    [
        (b"", ["run", "job.yaml", "way=for ever"]),
        (b"begin", ["run", "job.yaml"]),
        (b"", ["run", "job.yaml", "--dry-run"]),
        (b"", ["run", "absent.yaml"]),
        (b"sweep", ["sweep", "space.yaml"]),
    ],
)
def test_a_command_ends_when_its_reader_has_gone(last_read, command, here, temporary):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    variables = os.environ | {"TMPDIR": str(temporary)}
    process = subprocess.Popen([*FLAP, *command], cwd=here, env=variables, **streams)
    try:
        if last_read:
            assert any(line.startswith(last_read) for line in process.stdout)
        process.stdout.close()
        assert process.wait(300) == (2 if "absent.yaml" in command else 141)
    finally:
        process.kill()
    assert_nothing_stays([], temporary)
