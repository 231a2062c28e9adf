import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from flap.errors import InputError
from flap.models.pretrained import load_tokenizer, load_weights

pytestmark = pytest.mark.slow


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        gated = "/gated/" in self.path
        self.send_response(401 if gated else 404)
        self.send_header("X-Error-Code", "GatedRepo" if gated else "RepoNotFound")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_HEAD  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("owner/gated", "It is gated: accept its licence"),
        ("owner/absent", "can't be downloaded .* Check the name"),
        ("./no/such/folder", "neither a folder nor a model's name"),
    ],
)
def test_a_model_that_cannot_be_had_says_why(hub, name, message):
    with pytest.raises(InputError, match=message):
        load_tokenizer(name)


def test_a_folder_needs_a_configuration_and_safetensors(tmp_path):
    from transformers import AutoModel

    (tmp_path / "model.safetensors").write_bytes(b"never read")
    with pytest.raises(InputError, match="holds no model"):
        load_tokenizer(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "mistral"}')
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        load_weights(AutoModel, str(tmp_path))


def test_a_hub_model_without_safetensors_says_how_to_name_a_revision(tmp_path, monkeypatch):
    from flap.store.pretrained import Pretrained

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    cached = tmp_path / "models--some--bart"
    for revision, commit, weights in (
        ("main", "a" * 40, "bin"),
        ("refs/pr/4", "b" * 40, "safetensors"),
    ):
        (cached / "refs" / revision).parent.mkdir(parents=True, exist_ok=True)
        (cached / "refs" / revision).write_text(commit)
        (cached / "snapshots" / commit).mkdir(parents=True)
        for name in "config.json", "tokenizer.json", f"model.{weights}":
            (cached / "snapshots" / commit / name).write_text("{}")
    with pytest.raises(InputError, match=r"some/bart/discussions.*model\.revision=refs/pr/N"):
        Pretrained("some/bart").fetch()
    assert Pretrained("some/bart", "refs/pr/4").fetch().name == "b" * 40
