"""`flap predict`'s speed and memory: `python benchmarks/predict.py RUN FILE`.

It prints one JSON line for each number of workers, and exits with 1 unless every row is there
once, and the first ones are what `flap.load` gives. Rates leave out the start and the last tenth.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from rows import FLAP, cpu_seconds, memory_mib, parser, repeated

import flap
from flap.serving.answering import json_bytes

COMPARED, PART_ROWS = 512, 256


class Sample(NamedTuple):
    rows: int
    seconds: float
    workers_cpu: float
    others_cpu: float
    mib: int


def watch(run: str, rows: Path, count: int, out: Path, workers: int) -> list[Sample]:
    """One sample at each tenth of the rows."""
    options = f"--part-rows={PART_ROWS}", f"resources.workers={workers}", "resources.threads=1"
    started, samples = time.perf_counter(), list[Sample]()
    with subprocess.Popen([*FLAP, "predict", run, rows, out, *options], stdout=2) as command:
        while command.poll() is None:
            done = PART_ROWS * sum(1 for _ in out.glob("part-*"))
            if count * (len(samples) + 1) <= 10 * done < 10 * count and len(samples) < 9:
                cost = *cpu_seconds(command.pid, "MapWorker"), memory_mib(command.pid)
                samples.append(Sample(done, time.perf_counter() - started, *cost))
            time.sleep(0.2)
    if command.returncode or len({sample.rows for sample in samples}) < 2:
        sys.exit(command.returncode or "Too few rows to give a rate.")
    return samples


def rates(samples: list[Sample]) -> dict[str, Any]:
    rows, seconds, in_workers, elsewhere, _ = (
        last - first for first, last in zip(samples[0], samples[-1], strict=True)
    )
    return {
        "rows_a_second": round(rows / seconds, 1),
        "workers_cpu_ms_a_row": round(1000 * in_workers / rows, 3),
        "other_cpu_ms_a_row": round(1000 * elsewhere / rows, 3),
        "mib_by_rows": {sample.rows: sample.mib for sample in samples},
    }


def agrees(out: Path, count: int, expected: list[Any]) -> bool:
    lines = (line for part in sorted(out.glob("part-*")) for line in part.read_bytes().splitlines())
    found = list(map(json.loads, lines))
    return [row["id"] for row in found] == list(range(count)) and found[:COMPARED] == expected


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rows", type=int, default=100_000)
    options.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    given = options.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    model, verdicts = flap.load(given.run), []
    first = list(repeated(model, given.file, min(COMPARED, given.rows)))
    model.predict(first[:1])
    started = time.process_time()
    expected = json.loads(json_bytes(model.predict(first)))
    alone = round(1000 * (time.process_time() - started) / len(first), 3)
    with tempfile.TemporaryDirectory(prefix="flap-benchmark-") as folder:
        with (rows := Path(folder, "rows.jsonl")).open("wb") as file:
            file.writelines(json_bytes(r) + b"\n" for r in repeated(model, given.file, given.rows))
        for workers in given.workers:
            out = Path(folder, str(len(verdicts)))
            figures = rates(watch(given.run, rows, given.rows, out, workers))
            verdicts.append(agrees(out, given.rows, expected))
            size = {"rows": given.rows, "input_mib": rows.stat().st_size // 2**20}
            machine = {"cores": len(os.sched_getaffinity(0)), "load": round(os.getloadavg()[0], 1)}
            own = {"workers": workers, "agree": verdicts[-1], "load_cpu_ms_a_row": alone}
            print(json.dumps(size | own | figures | machine), flush=True)
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
