"""Running flap as a user does, and watching its processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).parents[2]
FLAP = [sys.executable, "-m", "flap"]


class Command:
    def __init__(self, process, output):
        self.process, self.output = process, output

    def running(self):
        assert self.process.poll() is None, self.output.read_text()

    def end(self, status=0):
        """What it printed."""
        found = self.process.wait()
        assert status is None or found == status, self.output.read_text()
        return self.output.read_text()


def start(folder, *command, **variables):
    """A variable that is None is unset."""
    output = folder / f"output-{uuid.uuid4().hex[:6]}"
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with output.open("w") as file:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env={k: str(v) for k, v in (os.environ | path | variables).items() if v is not None},
            stdout=file,
            stderr=file,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
    return Command(process, output)


def wait_for(condition, seconds=300, unless=lambda: None):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        unless()
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def descendants(command):
    return psutil.Process(command.process.pid).children(recursive=True)


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def titled(processes, title):
    found = []
    for process in processes:
        with suppress(psutil.Error):
            if title in " ".join(process.cmdline()):
                found.append(process)
    return found


def write_counting_job(folder):
    """`job.yaml`, and `space.yaml` with two trials of it."""
    shutil.copy(Path(__file__).with_name("counting.py"), folder)
    for split in "valid", "test":
        (folder / f"{split}.json").write_text('[{"text": "one"}]')
    places = {"data": {"path": str(folder)}, "marks": str(folder)}
    job = {"plugins": ["counting.py"], "task": "counting", "resources": {"workers": 1}, **places}
    space = {"job": "job.yaml", "metric": "exact", "search": {"seed": {"grid": [2, 3]}}}
    for name, content in ("job", job), ("space", space):
        (folder / f"{name}.yaml").write_text(json.dumps(content))
