"""`on_ray.py RUN` predicts and serves, each on the Ray that it starts, and writes `found.json`."""

import json
import sys
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import asdict
from pathlib import Path

import psutil
import requests

import flap


def predictions(run):
    options = {"overrides": ["resources.workers=1"], "part_rows": 4, "quiet": True}
    first = flap.predict(run, "shards", "out", **options)
    # What a kill leaves: some parts, and no tally.
    record = json.loads(Path("out/.flap-predict.json").read_text())
    del record["tally"]
    Path("out/.flap-predict.json").write_text(json.dumps(record))
    *kept, lost, _ = sorted(Path("out").glob("part-*"))
    lost.unlink()
    before = [part.stat().st_ino for part in kept]
    second = flap.predict(run, "shards", "out", **options)
    untouched = before == [part.stat().st_ino for part in kept]
    return {"first": asdict(first), "second": asdict(second), "untouched": untouched}


def answers(run):
    rows = list(map(json.loads, Path("shards/a.jsonl").read_text().splitlines()[:6]))
    with flap.serve(run, port=0, max_queue=5) as url, ThreadPoolExecutor(len(rows)) as pool:

        def ask(row):
            return requests.post(f"{url}/ranker/predict", json={"rows": [row]})

        processes = psutil.Process().children(recursive=True)
        sockets = [each for process in processes for each in process.net_connections()]
        [replica] = [each for each in processes if "0-ranker" in " ".join(each.cmdline())]
        replica.suspend()
        asked = [pool.submit(ask, row) for row in rows]
        wait(asked, return_when=FIRST_COMPLETED)
        replica.resume()
        first = [each.result() for each in asked]
        again = [each if each.ok else ask(row) for row, each in zip(rows, first, strict=True)]
        return {
            "held_up": sorted(each.status_code for each in first),
            "answers": [each.json() for each in again],
            "health": requests.get(f"{url}/health").json(),
            "checked": requests.post(f"{url}/check", data=Path("check.json").read_bytes()).json(),
            "too_large": requests.post(f"{url}/check", data=bytes(9 * 2**20)).status_code,
            "listening": sorted({each.laddr.ip for each in sockets if each.status == "LISTEN"}),
        }


if __name__ == "__main__":
    found = predictions(sys.argv[1]) | answers(sys.argv[1])
    Path("found.json").write_text(json.dumps(found))
