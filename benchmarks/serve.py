"""`flap serve` beside `flap.load`, then with many clients: `python benchmarks/serve.py RUN FILE`.

It prints one JSON line for each size of request and one for the clients, and exits with 1 if any
answer is an error or differs from `flap.load`'s. The server's CPU time includes all of Ray's.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count
from statistics import quantiles
from typing import Any
from urllib.parse import quote, urlsplit

from rows import FLAP, cpu_seconds, parser, repeated

import flap
from flap.serving.answering import json_bytes
from flap.serving.models import Model

ROUNDS = 4
Rows = Sequence[dict[str, Any]]


class Client(HTTPConnection):
    def __init__(self, url: str) -> None:
        super().__init__(urlsplit(url).netloc)
        self.request("GET", "/models")
        self._path = quote(f"/{json.load(self.getresponse())['models'][0]['name']}/predict")

    def predict(self, rows: Rows) -> Any:
        """None for any failure."""
        try:
            self.request("POST", self._path, json_bytes({"rows": rows}))
            return json.load(self.getresponse()).get("results")
        except (OSError, ValueError, HTTPException):
            self.close()
            return None


def overhead(model: Model, url: str, pid: int, rows: Rows, size: int) -> dict[str, Any]:
    """One client. The sides take turns, so that a drift in the machine's load favours neither."""
    requests = [rows[start : start + size] for start in range(0, len(rows), size)]
    totals = dict.fromkeys(("load", "load_cpu", "serve", "replica_cpu", "other_cpu"), 0.0)
    agree = True

    def timed(side: str, predict: Callable[[Rows], Any], own: Sequence[Rows]) -> Any:
        started = time.perf_counter()
        found = list(map(predict, own))
        totals[side] += time.perf_counter() - started
        return found

    for turn in range(ROUNDS):
        own, started = requests[turn::ROUNDS], time.process_time()
        expected = timed("load", model.predict, own)
        totals["load_cpu"] += time.process_time() - started
        with closing(Client(url)) as client:
            before = cpu_seconds(pid, "ServeReplica:flap:0-")
            agree &= timed("serve", client.predict, own) == json.loads(json_bytes(expected))
            after = cpu_seconds(pid, "ServeReplica:flap:0-")
        totals["replica_cpu"] += after[0] - before[0]
        totals["other_cpu"] += after[1] - before[1]
    return {
        "rows_a_request": size,
        "agree": agree,
        "ratio": round(totals["serve"] / totals["load"], 2),
        "cpu_ratio": round((totals["replica_cpu"] + totals["other_cpu"]) / totals["load_cpu"], 2),
        **{f"{name}_ms": round(1000 * each / len(requests), 1) for name, each in totals.items()},
    }


def crowd(model: Model, url: str, rows: Rows, clients: int, seconds: float) -> dict[str, Any]:
    """Each client sends one row at a time."""
    expected, numbers = json.loads(json_bytes(model.predict(rows))), count()

    def keep_asking(end: float, _: int) -> list[tuple[float, bool]]:
        asked = []
        with closing(Client(url)) as client:
            while (started := time.perf_counter()) < end or len(asked) < 2:
                number = next(numbers) % len(rows)
                is_right = client.predict([rows[number]]) == [expected[number]]
                asked.append((time.perf_counter() - started, is_right))
        return asked

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        each = pool.map(partial(keep_asking, started + seconds), range(clients))
        waits, verdicts = zip(*(one for own in each for one in own), strict=True)
    taken, percentiles = time.perf_counter() - started, quantiles(waits, n=100)
    return {
        "clients": clients,
        "agree": all(verdicts),
        "seconds": round(taken),
        "requests": len(waits),
        "errors": verdicts.count(False),
        "median_ms": round(1000 * percentiles[49]),
        "p99_ms": round(1000 * percentiles[98]),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rows", type=int, default=1024, help="for each size of request")
    options.add_argument("--sizes", type=int, nargs="+", default=[1, 16, 256])
    options.add_argument("--clients", type=int, default=32)
    options.add_argument("--seconds", type=float, default=60)
    given = options.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    model = flap.load(given.run)
    rows, lines = list(repeated(model, given.file, given.rows)), []
    command = [*FLAP, "serve", given.run, "--port=0", "--threads=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip() or sys.exit("The server didn't start.")
            overhead(model, url, server.pid, rows[:ROUNDS], 1)  # To warm both sides.
            lines += [overhead(model, url, server.pid, rows, size) for size in given.sizes]
            lines.append(crowd(model, url, rows, given.clients, given.seconds))
        finally:
            server.terminate()
    machine = {"cores": len(os.sched_getaffinity(0)), "load": round(os.getloadavg()[0], 1)}
    print(*(json.dumps(line | machine) for line in lines), sep="\n")
    sys.exit(not all(line["agree"] for line in lines))


if __name__ == "__main__":
    main()
