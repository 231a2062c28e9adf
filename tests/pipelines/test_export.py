"""`flap export`. tests/headlines has the merged model."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from flap.pipelines.exporting.card import without_places
from flap.store.files import folder_digests
from tests.hub_server import TOKEN, hub_server

ARTICLES = "runs/ranker/predictions/test.articles.json"


@pytest.mark.parametrize(
    ("run", "command", "data", "score"),
    [
        ("selector", "select", "games/test.json", "selector_f1"),
        ("ranker", "fill", ARTICLES, "accuracy"),
        pytest.param("summaries", "summarize", "games/test.json", "bleu", marks=pytest.mark.slow),
    ],
)
def test_an_export_writes_what_its_run_does(run, command, data, score, released, cli):
    assert cli("export", f"runs/{run}", "out").out == "out\n"
    assert cli(command, "out", data).out == cli(command, f"runs/{run}", data).out
    card, digests = Path("out/README.md").read_text(), folder_digests(Path("out"))
    value = json.loads(Path(f"runs/{run}/metrics.json").read_text())["test"][score]
    assert f"flap {command} FOLDER" in card and "    seed: 1\n" in card
    assert any(f"| {score} |" in line and f"{value:.2f} |" in line for line in card.splitlines())
    del digests["README.md"], digests["manifest.json"]
    assert json.loads(Path("out/manifest.json").read_text())["files"] == digests


@pytest.mark.slow
def test_an_adapter_is_at_the_top_where_peft_finds_it(released, cli):
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    cli("export", "runs/sft", "out")
    adapted = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained("mistral"), "out")
    assert any(each.any() for name, each in adapted.named_parameters() if "lora_B" in name)
    card = Path("out/README.md").read_text()
    assert yaml.safe_load(card.split("---\n")[1])["library_name"] == "peft"
    assert "appropriate headline {article}" in card and "/data/flap" not in card


@pytest.mark.slow
def test_a_whole_model_is_at_the_top_where_transformers_finds_it(released, cli):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    shutil.copytree("runs/summaries/model/generator", "kept/bart")
    AutoTokenizer.from_pretrained("mistral").save_pretrained("kept/bart")
    kept = json.loads(Path("runs/sft/model/headlines.json").read_text())
    Path("kept/headlines.json").write_text(json.dumps(kept | {"system": "bart"}))
    cli("export", "kept", "out")
    assert AutoModelForSeq2SeqLM.from_pretrained("out").config.model_type == "bart"
    assert AutoTokenizer.from_pretrained("out").eos_token
    assert "`AutoModelForSeq2SeqLM.from_pretrained`" in Path("out/README.md").read_text()


def test_a_plugins_run_exports_without_its_code(rounding_run, cli):
    shutil.rmtree("rounding")
    cli("export", rounding_run.folder, "out")
    assert Path("out/model/rounding/digits.txt").read_text() == "2"
    card = Path("out/README.md").read_text()
    assert "aren't included: rounding.py" in card
    assert str(Path.cwd()) in (rounding_run.folder / "job.yaml").read_text()
    assert str(Path.cwd()) not in card + Path("out/job.yaml").read_text()


def test_a_moved_model_and_an_export_export_too(released, cli):
    shutil.move("runs/ranker/model", "moved")
    cli("export", "moved", "first")
    cli("export", "first", "second")
    assert folder_digests(Path("second")) == folder_digests(Path("first"))
    assert "flap fill FOLDER" in Path("second/README.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("runs/ranker", "name a folder"),
        ("runs/ranker games", "already exists"),
        ("runs/ranker out --merge", "no adapter"),
        ("runs/ranker out --public", "goes with --push"),
        ("games out", "not a run's folder"),
    ],
)
def test_a_mistake_writes_nothing(arguments, message, released, cli):
    assert message in cli("export", *arguments.split(), status=2).err
    assert not Path("out").exists()


def test_no_place_is_left_in_the_settings():
    settings = {"a": {"b": ["x/y/z.csv", "~/z"], "file": "x/z"}, "url": "http://h", "name": "o/m"}
    hidden = {"a": {"b": ["z.csv", "z"], "file": "z"}, "url": "(a URL)", "name": "o/m"}
    assert without_places(settings, ["a.file"]) == hidden


@pytest.mark.slow
def test_a_push_is_private_unless_told_and_replaces_only_an_export(released):
    def push(*arguments, token=TOKEN, status=0):
        # The client reads these as it is imported. The server has LFS, and not Xet.
        variables = {
            "HF_ENDPOINT": hub.url,
            "HF_TOKEN": token,
            "HF_HOME": "hf",
            "HF_HUB_OFFLINE": "0",
        }
        variables |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "no_proxy": "*"}
        command = [sys.executable, "-m", "flap", "export", *arguments]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout or done.stderr

    def files_in(folder):
        return {name: Path(folder, name).read_bytes() for name in folder_digests(Path(folder))}

    with hub_server() as hub:
        assert push("runs/summaries", "out", "--push", "mine") == f"out\n{hub.url}/me/mine\n"
        assert hub.repos == {"me/mine": {"private": True, "files": files_in("out")}}
        push("runs/ranker", "next", "--push", "me/mine")
        assert hub.repos["me/mine"]["files"] == files_in("next")
        push("next", "--push", "me/open", "--public")
        assert hub.repos["me/open"] == {"private": False, "files": files_in("next")}
        assert "it is public" in push("next", "--push", "me/open", status=2)
        hub.repos["me/other"] = {"private": True, "files": {"model.safetensors": b""}}
        assert "something else" in push("next", "--push", "me/other", status=2)
        assert "Set HF_TOKEN" in push("next", "--push", "me/mine", token="wrong", status=2)
