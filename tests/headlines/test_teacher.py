import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from flap.errors import InputError
from flap.headlines.prompting.rationales import teacher_messages, write_rationales
from flap.models.endpoint import ask_teacher
from flap.models.settings import TeacherSettings
from flap.pipelines.jobs import load_job
from flap.store.files import json_digest, write_json

KEY = "invented-key-for-tests"


def reply(text, finish="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish}]}


def explain(answer):
    return reply(f"The harbour sold that many.\nANSWER: {answer}")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        answer = re.search(r"THIS IS (\d+)", request)[1]
        self.server.asked.append(answer)
        self.server.fields = set(json.loads(request))
        self.server.authorization = self.headers["Authorization"]
        status, content = self.server.respond(answer)
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def invented_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.respond = [], explain
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def teach(server, harbour_news, tmp_path):
    def run(port=server.server_port, rows=None, **changes):
        url = f"http://127.0.0.1:{port}/v1"
        options = {"url": url, "model": "any", "concurrency": 1, "retries": 2}
        many = [replace(harbour_news[0], answer=str(number)) for number in range(rows or 0)]
        settings = TeacherSettings(**options | changes)
        return write_rationales(many or harbour_news, settings, tmp_path)

    return run


def test_requests_overlap_and_a_rerun_pays_nothing(server, teach):
    together = threading.Barrier(5, timeout=30)
    server.respond = lambda answer: (together.wait(), explain(answer))[1]
    first = teach(concurrency=5)
    assert first.texts == ["The harbour sold that many."] * 5
    assert teach() == first
    assert len(server.asked) == 5


def test_another_model_and_a_damaged_entry_are_asked_again(server, teach, tmp_path):
    teach()
    next(tmp_path.iterdir()).write_text("{")
    teach()
    assert len(server.asked) == 6
    teach(model="another")
    assert len(server.asked) == 11


def test_passing_faults_are_retried(server, teach):
    faults = [(429, {}), (503, {})]
    server.respond = lambda answer: faults.pop() if faults else explain(answer)
    assert teach().from_teacher == 5
    assert server.asked[:4] == ["12", "12", "12", "7"]


def test_wrong_cut_off_and_refused_rows_get_the_worded_calculation(server, teach):
    faults = {"12": explain("13"), "7": reply("It sold 7", "length"), "30": (400, {})}
    server.respond = lambda answer: faults.get(answer) or explain(answer)
    rationales = teach()
    assert rationales.texts[:3] == [f"The passage states {number}." for number in faults]
    assert (rationales.from_teacher, rationales.discarded) == (2, 3)


def test_a_teacher_that_goes_down_loses_no_finished_row(server, teach):
    server.respond = lambda answer: explain(answer) if len(server.asked) <= 2 else (500, {})
    with pytest.raises(InputError, match=r"HTTP 500.* 2 of 5 rows are saved"):
        teach()
    assert server.asked == ["12", "7", "30", "30", "30"]
    server.asked, server.respond = [], explain
    assert teach().from_teacher == 5
    assert server.asked == ["30", "4", "95"]


def test_a_teacher_that_is_not_running_says_so(teach):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="could not be reached"):
            teach(port=unlistening.getsockname()[1], retries=0)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((401, {"error": KEY}), "refused the key"),
        ((400, {"error": f"no such model for {KEY}"}), "HTTP 400.*no such model"),
        ((200, {"hello": "world"}), "did not answer with a chat completion"),
    ],
)
def test_a_misconfigured_teacher_is_explained_without_the_key(server, teach, response, message):
    server.respond = lambda _: response
    with pytest.raises(InputError, match=message) as raised:
        teach()
    assert KEY not in str(raised.value)


def test_the_key_is_sent_but_never_stored(server, teach, tmp_path):
    server.respond = lambda answer: reply(f"Your key is {KEY}. ANSWER: {answer}")
    teach()
    assert server.authorization == f"Bearer {KEY}"
    assert [KEY in path.read_text() for path in tmp_path.iterdir()] == [False] * 5


def test_a_url_needs_a_model():
    with pytest.raises(InputError, match=r"url needs teacher\.model.*used to be gpt-4"):
        load_job("numhg-fill", ["teacher.url=http://127.0.0.1/v1"])


def test_a_job_without_a_teacher_keeps_its_released_keys():
    settings = TeacherSettings()
    keys = settings.for_key(settings.not_in_key), settings.for_key()
    assert [json_digest(key)[:8] for key in keys] == ["f6a000c1", "43693a04"]


def test_only_the_fields_that_were_set_are_sent(server, teach):
    teach()
    assert server.fields == {"messages", "model"}
    teach(max_tokens=50, temperature=0)
    assert server.fields == {"messages", "model", "max_tokens", "temperature"}


def test_a_reply_that_the_first_release_stored_is_not_paid_for_again(
    server, teach, harbour_news, tmp_path
):
    request = {"model": "gpt-4", "max_tokens": 200, "temperature": 0}
    url = f"http://127.0.0.1:{server.server_port}/v1"
    for article, text in zip(harbour_news, ["As stated. ANSWER: 12", ""], strict=False):
        name = json_digest([url, request | {"messages": teacher_messages(article)}])
        write_json(tmp_path / f"{name}.json", {"format_version": 1, "text": text, "complete": True})
    assert teach(model="gpt-4").texts[0] == "As stated."
    assert server.asked == ["7", "30", "4", "95"]


@pytest.mark.parametrize(("rows", "asked"), [(300, 20), (5, 5)])
@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((400, {"error": "Unsupported parameter"}), "HTTP 400.*Unsupported"),
        (reply("", "length"), "empty replies"),
        (reply(None), "empty replies"),
        (reply("Let me think", "length"), "no usable reply. The first was cut off"),
        (reply("I would rather not."), "no usable reply.*rather not"),
    ],
)
def test_it_stops_when_the_first_replies_are_all_unusable(
    server, teach, response, message, rows, asked
):
    server.respond = lambda _: response
    with pytest.raises(InputError, match=rf"{message}.*needs teacher\.max_tokens=null"):
        teach(rows=rows, max_tokens=9)
    assert len(server.asked) == asked
    with pytest.raises(InputError, match=message):  # Nor does a rerun go on without a teacher.
        teach(rows=rows, max_tokens=9)


def test_empty_replies_later_on_stop_it_too_and_are_asked_for_again(server, teach):
    server.respond = lambda answer: explain(answer) if int(answer) < 3 else reply("")
    with pytest.raises(InputError, match=r"empty replies\. 3 of 20 rows are saved"):
        teach(rows=20)
    server.respond = lambda answer: reply("") if answer == "19" else explain(answer)
    rationales = teach(rows=20)
    assert (rationales.from_teacher, rationales.discarded) == (19, 1)


def test_reasoning_and_rambling_stay_out_of_the_rationales(server, teach):
    odd = {"12": "<think>Is it 9?</think> It says so. ANSWER: 12", "7": "So. " * 400 + "ANSWER: 7"}
    server.respond = lambda answer: reply(odd[answer]) if answer in odd else explain(answer)
    assert teach().texts[:2] == ["It says so.", "The passage states 7."]


@pytest.fixture
def real_server(tmp_path):
    """The URL of `transformers serve`, and the folder of the small model that it serves."""
    pytest.importorskip("uvicorn", reason="needs transformers[serving]")
    from huggingface_hub import snapshot_download

    patterns = ["*.json", "*.txt", "model.safetensors"]
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = snapshot_download(name, allow_patterns=patterns, ignore_patterns=["*/*"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    quiet = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "OMP_NUM_THREADS": "1"}
    log = tmp_path / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, env=os.environ | quiet, stdout=output, stderr=output)
    try:
        while "Uvicorn running" not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1", model, process
    finally:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_a_real_server_replies_and_the_cache_outlives_it(real_server, harbour_news, tmp_path):
    url, model, process = real_server
    settings = TeacherSettings(url=url, model=model, max_tokens=12, retries=1)
    conversations = [teacher_messages(article) for article in harbour_news[:2]]
    replies = ask_teacher(conversations, settings, tmp_path / "cache")
    assert [len(answer.text.split()) > 1 for answer in replies] == [True, True]
    process.kill()
    process.wait()
    assert ask_teacher(conversations, settings, tmp_path / "cache") == replies
