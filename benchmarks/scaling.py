"""The quickstart on N and on 10 N simulated games: `python benchmarks/scaling.py [N]`.

It prints one JSON line, and exits with 1 if time or peak memory grew more than the games did.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

FACTOR = 10


def measure(games: int) -> dict[str, float]:
    held_out = max(games // 10, 1)
    sizes = f"data.simulate={{train: {games}, valid: {held_out}, test: {held_out}}}"
    with tempfile.TemporaryDirectory() as storage:
        short = "train.epochs=2", "pretrain={epochs: 1, questions_per_table: 1, growth: 0}"
        command = ["flap", "run", "quickstart", sizes, *short, "--storage", storage]
        started, peak = time.monotonic(), 0
        run = subprocess.Popen([sys.executable, "-m", *command], stdout=sys.stderr)
        while run.poll() is None:
            peak = max(peak, tree_memory(run.pid))
            time.sleep(1)
        if run.returncode:
            sys.exit(run.returncode)
        seconds = time.monotonic() - started
        stages = json.loads(Path(storage, "quickstart/manifest.json").read_text())["stages"]
    by_stage = {f"{name}_seconds": stage["seconds"] for name, stage in stages.items()}
    return {"games": games, "seconds": round(seconds), "peak_mib": peak // 2**20, **by_stage}


def tree_memory(pid: int) -> int:
    """Of a process and its descendants, with shared pages counted once."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in root, *root.children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


if __name__ == "__main__":
    least = int(sys.argv[1]) if sys.argv[1:] else 200
    small, large = measure(least), measure(FACTOR * least)
    growth = {name: round(large[name] / small[name], 2) for name in ("seconds", "peak_mib")}
    print(json.dumps({"growth": growth, "small": small, "large": large}))
    sys.exit(max(growth.values()) > FACTOR)
