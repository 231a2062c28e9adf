"""Whole jobs in this process, and an endpoint on loopback.

The graph, its stages and the cache are the real ones. Only the workers are swapped: for a call
here, plain XGBoost, and a plain optimiser in DeepSpeed's place.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from flap.runtime.placement import Machine
from flap.runtime.stage import Worker


@contextmanager
def without_ray():
    def connect(executor, *_):
        executor.machines = [Machine(1)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        patch.setattr("flap.pipelines.executor.Executor.connect", connect)
        patch.setattr("flap.runtime.boosting.boost", _boost)
        patch.setattr("flap.runtime.sharding.map_batches", _map_batches)
        patch.setattr("flap.runtime.training.train_on_workers", _train_on_workers)
        patch.setattr("flap.runtime.loop.start_engine", _PlainEngine)
        patch.setattr("flap.runtime.loop.copy_weights", _copy_weights)
        yield


@contextmanager
def chat_server(answer):
    """`answer` takes a request's messages. The server has its `url`, and its `requests` so far."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            server.requests.append(messages)
            server.keys.append(self.headers["Authorization"])
            choice = {"message": {"content": answer(messages)}, "finish_reason": "stop"}
            body = json.dumps({"choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        server.keys = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _boost(features, columns, labels, params, rounds, stage, queries=None):
    import xgboost

    matrix = xgboost.DMatrix(features, labels, feature_names=list(columns), qid=queries)
    return xgboost.train({**params, "nthread": 1}, matrix, rounds)


def _map_batches(load, batches, stage):
    return list(map(load("cpu", 1), batches))


def _train_on_workers(function, stage):
    function(Worker(stage, 0, 1, "cpu"))


def _copy_weights(engine, plain_model):
    plain_model.load_state_dict(engine.module.state_dict())


class _PlainEngine:
    def __init__(self, model, settings, *_):
        import torch

        self.module, self.optimizer = model, torch.optim.AdamW(model.parameters())

    def __call__(self, **batch):
        return self.module(**batch)

    def gradient_accumulation_steps(self):
        return 1

    def backward(self, loss):
        loss.backward()

    def step(self):
        self.optimizer.step()
        self.optimizer.zero_grad()
