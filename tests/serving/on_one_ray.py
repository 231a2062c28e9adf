"""`on_one_ray.py RUN` predicts and serves on one embedded Ray, and writes `found.json`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import psutil
import requests

import flap
from flap.runtime.cluster import connect, without_native_log


def predictions(run):
    options = {"overrides": ["resources.workers=1"], "part_rows": 4}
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
    with flap.serve(run, port=0) as url, ThreadPoolExecutor(len(rows)) as pool:

        def ask(row):
            return requests.post(f"{url}/ranker/predict", json={"rows": [row]}).json()

        processes = psutil.Process().children(recursive=True)
        sockets = [each for process in processes for each in process.net_connections()]
        return {
            "answers": list(pool.map(ask, rows)),
            "health": requests.get(f"{url}/health").json(),
            "checked": requests.post(f"{url}/check", data=Path("check.json").read_bytes()).json(),
            "too_large": requests.post(f"{url}/check", data=bytes(9 * 2**20)).status_code,
            "listening": sorted({each.laddr.ip for each in sockets if each.status == "LISTEN"}),
        }


if __name__ == "__main__":
    with without_native_log(), connect(None, Path("ray.log")):
        found = predictions(sys.argv[1]) | answers(sys.argv[1])
    Path("found.json").write_text(json.dumps(found))
