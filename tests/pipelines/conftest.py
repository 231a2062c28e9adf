import shutil
import tarfile
from pathlib import Path

import pytest

import flap

ROOT = Path(__file__).parents[2]


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Work in a folder with the first release's runs, their data and a tiny Mistral."""
    with tarfile.open(ROOT / "tests/released/199cd43.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rounding_job(tmp_path, monkeypatch):
    """The arguments that run the example plug-in's task, which needs no Ray."""
    shutil.copytree(ROOT / "examples/rounding", tmp_path / "rounding")
    monkeypatch.chdir(tmp_path)
    return "rounding/rounding.yaml", "--data", "rounding/data"


@pytest.fixture
def rounding_run(rounding_job):
    return flap.run(rounding_job[0], data=rounding_job[-1], quiet=True)
