"""Rows that an endpoint refuses."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import flap
from flap.errors import UnavailableError
from flap.headlines.kept import ENDPOINT, FILE, Kept
from flap.headlines.prompting.asking import Asking
from flap.models.settings import EndpointSettings, GenerationSettings
from tests.serving.conftest import table

pytestmark = pytest.mark.slow


class Picky(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.asked.append(asked)
        choice = {"message": {"content": "35 Nets Tear"}, "finish_reason": "stop"}
        body = b"too long" if b"LONG" in asked else json.dumps({"choices": [choice]}).encode()
        self.send_response(400 if b"LONG" in asked else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def picky():
    with ThreadingHTTPServer(("127.0.0.1", 0), Picky) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(picky, tmp_path):
    (tmp_path / "model" / ENDPOINT).mkdir(parents=True)
    endpoint = EndpointSettings(
        url=picky.url, model="any", api_key_variable="NO_SUCH_KEY", concurrency=2
    )
    Asking(endpoint=endpoint, examples=[]).save(tmp_path / "model" / ENDPOINT)
    rest = {"marked_candidates": 0, "bart_length": 128, "generation": GenerationSettings()}
    kept = Kept(subtask="headline", system=ENDPOINT, **rest)
    (tmp_path / "model" / FILE).write_text(kept.model_dump_json())
    return flap.load(tmp_path / "model")


def test_a_refused_row_has_its_error_alone_or_among_others_and_is_asked_once(model, picky):
    texts = ["35 nets tore.", *(f"LONG {number}" for number in range(14)), "35 more tore."]
    first, *refused, last = model.predict(texts)
    assert (first["headline"], last["headline"]) == ("35 Nets Tear", "35 Nets Tear")
    error = "the endpoint answered HTTP 400: too long"
    assert refused == [{"id": n, "error": f"row {n}: {error}"} for n in range(2, 16)]
    assert len(picky.asked) == len(texts)
    assert model.predict(["LONG"]) == [{"id": 1, "error": f"row 1: {error}"}]


def test_an_endpoint_that_refuses_everything_is_no_rows_fault(model, picky):
    with pytest.raises(UnavailableError, match="HTTP 400"):
        model.predict([f"LONG {number}" for number in range(32)])
    assert len(picky.asked) <= 14


def test_a_refused_table_has_its_error(asked, picky):
    model = flap.load(asked, [f"endpoint.url={picky.url}"])
    bad, good = model.predict([table(1) | {"title": "LONG"}, table(2)])
    assert bad == {"id": 1, "error": "row 1: the endpoint answered HTTP 400: too long"}
    assert good == {"id": 2, "summary": "35 Nets Tear"}
