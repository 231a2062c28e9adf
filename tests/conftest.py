import gc
import logging
import os
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from flap.cli.main import main
from flap.games.simulator import simulate
from flap.models.seq2seq.settings import ModelSettings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
os.environ["FLAP_DATA_MIRROR"] = "http://127.0.0.1:9"  # No test downloads a data set.
# Two processes run the tests, so a thread that waits must leave its core, and Ray's workers
# must get their share.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("RAY_worker_niceness", "0")
gc.set_threshold(50_000)  # As the command does. The libraries' objects are many, and stay.

SHARING_FIXTURES = ("tests/headlines/stages",)
"""Folders whose files share a costly fixture."""


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and both processes must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """One process runs all of a file. Files with slow tests go first, so that both end together."""
    if not hasattr(config, "workerinput"):
        return

    def group(item):
        file = item.nodeid.partition("::")[0]
        return next((folder for folder in SHARING_FIXTURES if file.startswith(folder)), file)

    slow = {group(item) for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: group(item) not in slow)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds `rotowire/` and the other public data sets."""
    folder = os.environ.get("FLAP_TEST_DATA")
    if not folder:
        pytest.skip("FLAP_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def cli(monkeypatch, capsys):
    """The command, in this process, where its libraries are already loaded."""
    for name in ("handlers", "propagate"):
        notices = logging.getLogger("flap")
        monkeypatch.setattr(notices, name, getattr(notices, name))

    def cli(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["flap", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr()
        assert ended.value.code == status, output.err
        return output

    return cli


@pytest.fixture(scope="session")
def cuda():
    import torch

    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(scope="session")
def league():
    return simulate({"train": 24, "valid": 3, "test": 5}, seed=3)


@pytest.fixture(scope="session")
def tiny_base(league, tmp_path_factory):
    """Makes the folder of an untrained generator for `text` or `cells`."""

    @cache
    def make(target):
        from flap.summaries.generator.base import save_new_base
        from flap.summaries.generator.targets import training_targets

        folder = tmp_path_factory.mktemp(f"base-{target}")
        texts = map(" ".join, training_targets(league["train"], target).sentences)
        size = ModelSettings(
            pretrained=None, width=32, heads=2, encoder_layers=1, decoder_layers=1, vocabulary=900
        )
        save_new_base(size, target, league["train"], list(texts), 1, folder)
        return folder

    return make


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    """Makes the folder of a random T5 whose pieces are some words, and all ASCII characters."""

    @cache
    def make(words=()):
        import string

        from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer, set_seed

        folder = tmp_path_factory.mktemp("t5")
        letters = string.ascii_letters + string.digits + string.punctuation
        pieces = ["<pad>", "</s>", "<unk>", "\u2581", *letters, *(f"\u2581{w}" for w in words)]
        tokenizer = T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=2)
        size = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
        config = T5Config(vocab_size=len(tokenizer) + 3, decoder_start_token_id=0, **size)
        set_seed(0)
        T5ForConditionalGeneration(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make
