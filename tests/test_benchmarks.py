"""Each benchmark runs on tiny shapes, and its sides agree. No time is checked."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.serving.conftest import article, json_lines, runs  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.long]

ROOT = Path(__file__).parent.parent
SIZES = {"decode": 1, "finetune": 12, "pretrain": 2, "qlora": 16, "adapter": 8, "overhead": 4}


def benchmark(*arguments):
    command = [sys.executable, ROOT / "benchmarks/run.py", "--rounds=1", "--threads=1", *arguments]
    simulated = os.environ | {"FLAP_TEST_DATA": "", "PYTHONPATH": str(ROOT), "HF_HUB_OFFLINE": "1"}
    run = subprocess.run(command, env=simulated, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return json.loads(run.stdout)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("name", SIZES)
def test_the_sides_agree(name, device, request):
    if device == "cuda":
        request.getfixturevalue("cuda")
    figures = benchmark(name, "--shape=tiny", f"--size={SIZES[name]}", f"--device={device}")
    assert figures["agree"]
    assert {"ratio", "spread", "ours_seconds", "peer_seconds", "ours_peak_mib"} <= set(figures)


def test_the_record_selector_reaches_the_papers_f1():
    f1 = benchmark("selector", "--size=100")["f1"]
    assert f1["ours"]["valid"] >= f1["peer"]["valid"] > 0


@pytest.mark.parametrize(
    ("name", "options", "figure"),
    [
        ("predict", "--rows=3072 --workers=1", "rows_a_second"),
        ("serve", "--rows=8 --sizes=2 --clients=2 --seconds=2", "cpu_ratio"),
        ("warm", "--rows=8 --alone=2", "one_row_seconds"),
    ],
)
def test_predict_and_serve_agree_with_load(name, options, figure, runs, tmp_path):  # noqa: F811
    (rows := tmp_path / "a.jsonl").write_text(json_lines(map(article, range(60))))
    command = [sys.executable, ROOT / f"benchmarks/{name}.py", runs / "ranker", rows]
    own = os.environ | {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(tmp_path)}
    printed = subprocess.check_output([*command, *options.split()], env=own)
    lines = list(map(json.loads, printed.splitlines()))
    assert all(line["agree"] for line in lines) and figure in lines[0]
