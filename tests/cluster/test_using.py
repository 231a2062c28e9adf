"""`flap predict` and `flap serve`, whose processes are killed, and both on several nodes."""

import json
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.cluster.nodes import DASHBOARD, HEAD
from tests.runtime.commands import CHECKOUT, FLAP, alive, descendants, start, titled, wait_for
from tests.s3_server import BUCKET
from tests.serving.conftest import article, json_lines, nets, runs, written  # noqa: F401
from tests.serving.test_web import HTTP

pytestmark = [pytest.mark.slow, pytest.mark.cluster]


@pytest.fixture
def ranker(runs):  # noqa: F811
    return runs / "ranker"


def test_a_killed_worker_and_a_killed_command_leave_every_row_once(ranker, tmp_path):
    def parts():
        return len(list(tmp_path.glob("out/part-*")))

    (tmp_path / "a.jsonl").write_text(json_lines(map(article, range(3000))))
    command = [*FLAP, "predict", ranker, "a.jsonl", "out", "--part-rows=20", "resources.workers=1"]
    first = start(tmp_path, *command)
    wait_for(parts, unless=first.running)
    [worker] = titled(descendants(first), "MapWorker")
    worker.kill()
    before = parts()
    wait_for(lambda: parts() > before + 5, unless=first.running)
    processes = descendants(first)
    first.process.kill()
    first.end(-9)
    wait_for(lambda: not alive(processes), seconds=90)
    assert parts() < 150
    assert "rows are done already" in start(tmp_path, *command).end()
    found = [(row["id"], row["answer"]) for row in written(tmp_path / "out")]
    assert found == [(f"a{number}", nets(number)) for number in range(3000)]


def test_a_killed_replica_comes_back_and_32_clients_see_no_error(ranker, tmp_path):
    server = start(tmp_path, *FLAP, "serve", ranker, "--port=0")
    answered, ended = [], threading.Event()

    def client(number):
        while not ended.is_set():
            response = HTTP.post(f"{url}/ranker/predict", json={"rows": [article(number)]})
            assert response.status_code == 200, response.text
            assert response.json()["results"][0]["answer"] == nets(number)
            answered.append(number)

    def replicas():
        return alive(titled(descendants(server), "ServeReplica:flap:0-ranker"))

    def all_are_answered():
        answered.clear()
        wait_for(lambda: len(answered) > 200 and len(set(answered)) == 32, unless=none_has_failed)

    def none_has_failed():
        assert not [each.result() for each in clients if each.done()]

    try:
        printed = server.output.read_text
        url = wait_for(lambda: re.search(r"http://\S+\n", printed()), unless=server.running)[0]
        url = url.strip()
        with ThreadPoolExecutor(32) as pool:
            clients = [pool.submit(client, number) for number in range(32)]
            try:
                all_are_answered()
                [first] = replicas()
                first.kill()
                wait_for(lambda: set(replicas()) - {first}, unless=none_has_failed)
                all_are_answered()
            finally:
                ended.set()
        assert [each.result() for each in clients] == [None] * 32
        assert [each.pid != first.pid for each in replicas()] == [True]
        wait_for(lambda: HTTP.get(f"{url}/health").status_code == 200)
        processes = descendants(server)
    finally:
        server.process.send_signal(signal.SIGTERM)
    assert "Traceback" not in server.end(143)
    wait_for(lambda: not alive(processes), seconds=90)


_PUT = """
import sys
from flap.store.shards import PartFolder
from pathlib import Path
for path in filter(Path.is_file, Path(sys.argv[1]).rglob("*")):
    PartFolder(sys.argv[2]).write(str(path.relative_to(sys.argv[1])), path.read_bytes())
"""
_GET = """
import io, sys, pyarrow.parquet
from flap.store.shards import PartFolder
folder = PartFolder(sys.argv[1])
for name in filter(lambda name: name.endswith(".parquet"), folder.names()):
    for row in pyarrow.parquet.read_table(io.BytesIO(folder.read(name))).to_pylist():
        print(row["id"], row["answer"])
"""
_ASK = """
import json, os, sys, requests
url, body = sys.argv[1], {"rows": [json.loads(sys.argv[2])]}
token = {"Authorization": "Bearer " + os.environ["FLAP_SERVE_TOKEN"]}
print(requests.post(url, json=body).status_code)
print(requests.post(url, json=body, headers=token).json()["results"][0]["answer"])
"""
_AWAIT = """
import os, sys, time, requests
token = {"Authorization": "Bearer " + os.environ["RAY_AUTH_TOKEN"]}
while True:
    found = requests.get(sys.argv[1] + "/api/serve/applications/", headers=token).json()
    app, proxies = found["applications"]["flap"], [p["status"] for p in found["proxies"].values()]
    assert app["status"] != "DEPLOY_FAILED", app
    if app["status"] == "RUNNING" and proxies == ["HEALTHY"] * 3:
        break
    time.sleep(1)
"""


def test_a_submitted_prediction_reads_and_writes_a_bucket(cluster, ranker, tmp_path):
    def user(*command):
        return cluster.user(*command, PYTHONPATH=str(CHECKOUT)).end()

    for shard in range(2):
        rows = map(article, range(50 * shard, 50 * shard + 50))
        (tmp_path / f"{shard}.jsonl").write_text(json_lines(rows))
    user("python", "-c", _PUT, tmp_path, f"s3://{BUCKET}/news")
    places = ranker, f"s3://{BUCKET}/news", f"s3://{BUCKET}/answers"
    command = "flap", "submit", "--address", DASHBOARD, "--", "predict", *places
    assert ": 100, 0 with an error" in user(*command, "--part-rows=20", "--format=parquet")
    lines = user("python", "-c", _GET, places[2]).splitlines()
    assert lines == [f"a{number} {nets(number)}" for number in range(100)]
    assert cluster.files("**/answers/part-*") == []


def test_a_cluster_serves_on_its_head_to_those_with_the_token(cluster, ranker):
    """The nodes lack this checkout, so `ray job submit` takes it along."""
    token = {"FLAP_SERVE_TOKEN": "a-token-for-these-tests"}
    sent = json.dumps({"py_modules": [str(CHECKOUT / "flap")], "env_vars": token})
    job = "ray", "job", "submit", "--address", DASHBOARD, "--submission-id=serving"
    serve = "python", "-P", "-m", "flap", "serve", ranker, f"--host={HEAD}", "--replicas=2"
    server = cluster.user(*job, "--runtime-env-json", sent, "--", *serve)
    try:
        wait_for(lambda: f"http://{HEAD}:8000" in server.output.read_text(), unless=server.running)
        assert len(cluster.processes("ServeReplica:flap:0-ranker")) == 2
        asked = f"http://{HEAD}:8000/ranker/predict", json.dumps(article(1))
        assert cluster.user("python", "-c", _ASK, *asked, **token).end() == f"401\n{nets(1)}\n"
    finally:
        cluster.user("ray", "job", "stop", "serving", "--address", DASHBOARD).end()
    server.end(None)
    wait_for(lambda: not cluster.processes("ServeReplica"), seconds=60)


def test_the_ray_service_answers_on_every_node_with_a_replica(cluster, ranker, tmp_path):
    """What KubeRay would send to the dashboard. The variables stand for the image and the pods'."""
    manifest = yaml.safe_load((CHECKOUT / "cluster/rayservice.yaml").read_text())
    config = yaml.safe_load(manifest["spec"]["serveConfigV2"])
    [app], token = config["applications"], {"FLAP_SERVE_TOKEN": "a-token-for-these-tests"}
    app["args"] |= {"runs": [str(ranker)], "gpus": 0, "threads": 1}
    app["runtime_env"] = {"env_vars": {"PYTHONPATH": str(CHECKOUT), **token}}
    (tmp_path / "serve.yaml").write_text(json.dumps(config))
    cluster.user("serve", "deploy", tmp_path / "serve.yaml", "--address", DASHBOARD).end()
    try:
        cluster.user("python", "-c", _AWAIT, DASHBOARD).end()
        nodes = cluster.processes("ServeReplica:flap:0-ranker")
        assert len(nodes) == 2
        for node in nodes:
            asked = f"http://10.213.0.{node}:8000/ranker/predict", json.dumps(article(1))
            assert cluster.user("python", "-c", _ASK, *asked, **token).end() == f"401\n{nets(1)}\n"
    finally:
        cluster.user("serve", "shutdown", "--yes", "--address", DASHBOARD).end()
    wait_for(lambda: not cluster.processes("ServeReplica"), seconds=60)
