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
