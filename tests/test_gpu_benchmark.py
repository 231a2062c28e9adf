"""`python benchmarks/gpu.py`, in its tiny mode. No time is checked."""

import json
import os
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[1] / "benchmarks/gpu.py"
# To `import` and to `find_spec` alike, a module that is None in `sys.modules` is absent.
WITHOUT = """
import runpy, sys
absent, script, *sys.argv[1:] = sys.argv[1:]
sys.modules.update(dict.fromkeys(absent.split()))
sys.path[0] = script.rpartition("/")[0]
runpy.run_path(script, run_name="__main__")
"""


def installed_with(*names):
    found, waiting = set(), list(names)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            needed = map(Requirement, requires(name) or [])
            waiting += [r.name for r in needed if not r.marker or r.marker.evaluate({"extra": ""})]
    return found


def benchmark(folder, *arguments, absent=(), status=0):
    command = [sys.executable, "-c", WITHOUT, " ".join(absent), SCRIPT, "--seconds=5000"]
    environment = os.environ | {"PYTHONPATH": "", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def speeds(lines):
    found = [line for line in lines if "tokens_per_second" in line]
    assert all(line["tokens_per_second"] > 0 and line["used_gib"] > 0 for line in found)
    for line in found:
        assert line["measured"] == "decoding" or line["share_of_peak"] * line["estimated_gib"] > 0
    return [f"{line['part']} {line.get('engine', line['measured'])}" for line in found]


def test_it_needs_only_torch_transformers_and_peft(tmp_path):
    kept = installed_with("torch", "transformers", "peft") | {"flap"}
    absent = {
        module
        for module, owners in packages_distributions().items()
        if not kept.intersection(map(canonicalize_name, owners))
    } - sys.stdlib_module_names
    assert absent >= {"ray", "pyarrow", "rapidfuzz", "charset_normalizer", "trl", "scipy"}
    lines = benchmark(tmp_path, "--tiny", absent=absent)
    assert speeds(lines) == ["bart training", "bart transformers", "lora training", "lora decoding"]
    wanted = {name for line in lines for name in line.get("for_want_of", [])}
    assert wanted == {"deepspeed", "ctranslate2", "trl", "datasets", "bitsandbytes"}
    [read] = [line for line in lines if "cells_read" in line]
    assert read["cells_read"] > read["cells_read_from_another_games_numbers"] + 20
    assert read["cells_read"] > read["cells_read_untrained"] + 20


@pytest.mark.long
def test_with_every_library_it_skips_nothing(tmp_path):
    lines = benchmark(tmp_path, "--tiny", "--only", "bart", "qlora")
    assert speeds(lines) == [
        *("bart training", "bart transformers", "bart ctranslate2"),
        *("qlora training", "qlora decoding"),
    ]
    assert [line for line in lines if "skipped" in line] == []


@pytest.mark.long
def test_a_part_that_runs_out_of_time_is_stopped_and_named(tmp_path):
    _, stopped, last = benchmark(tmp_path, "--tiny", "--only=reading", "--seconds=0", status=1)
    assert "ran out of time" in stopped["failed"]
    assert last["failed_parts"] == ["reading"]
