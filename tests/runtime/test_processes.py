import json
import signal
import subprocess
import sys

import pytest

from flap.runtime.processes.folders import private_folder
from flap.runtime.processes.launcher import fork_request
from flap.runtime.processes.signals import Terminated, interrupt_postponed, sigterm_raises


def test_only_the_folder_of_a_run_that_has_died_is_cleared(tmp_path):
    for name, file in ("flap-dead", "flap.lock"), ("flap-of-a-user", "notes.txt"):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).touch()
    with private_folder(tmp_path) as first, private_folder(tmp_path) as second:
        assert set(tmp_path.iterdir()) == {first, second, tmp_path / "flap-of-a-user"}
    assert not first.exists()


def request(**context):
    given = f"--serialized-runtime-env-context={json.dumps(context)}"
    return fork_request([sys.executable, "setup.py", "worker.py", given, "--language=PYTHON", "-x"])


def test_a_plain_worker_is_forked_with_its_variables():
    found = request(env_vars={"HOME": "/home"}, py_executable=sys.executable, command_prefix=[])
    assert (found["arguments"], found["variables"]["HOME"]) == (["worker.py", "-x"], "/home")


@pytest.mark.parametrize(
    "context",
    [{"py_executable": "uv"}, {"command_prefix": ["cd"]}, {"env_vars": {"PYTHONPATH": "/a"}}],
)
def test_a_worker_with_other_packages_is_not_forked(context):
    assert request(**context) is None


ABANDONED = """
import os, sys, threading
from flap.runtime.processes.signals import BACKGROUND, run_as_process

class Fragile:
    def __del__(self, abort=os.abort):
        abort()

fragile = Fragile()
threading.Thread(target=threading.Event().wait, name=BACKGROUND, daemon=True).start()
run_as_process(lambda: sys.exit(143))
"""


@pytest.mark.slow
def test_nothing_is_torn_down_under_a_stage_that_is_still_at_work():
    assert subprocess.call([sys.executable, "-c", ABANDONED]) == 143


def test_a_postponed_signal_is_raised_once_and_at_the_end():
    events, before = [], signal.getsignal(signal.SIGTERM)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    postponed = interrupt_postponed(lambda: events.append("heard"))
    with pytest.raises(Terminated), sigterm_raises(), postponed:
        for _ in range(2):
            signal.raise_signal(signal.SIGTERM)
        events.append("went on")
    assert events == ["heard", "went on"]
    assert signal.signal(signal.SIGTERM, before) == signal.SIG_DFL
