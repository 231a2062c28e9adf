"""Every module, public name and parameter of the first release is still there."""

import inspect
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from flap.moves import MOVES

# A line is a module, then its names. A function has its parameters.
LINES = Path(__file__).with_name("names.txt").read_text().splitlines()
RELEASED = {module: names for module, *names in map(str.split, LINES)}


def test_every_released_module_is_found():
    assert [name for name in RELEASED if find_spec(name) is None] == []


def takes(function, released):
    positional, _, named = (part.strip(",") for part in released.partition("*"))
    positional, named = (part.split(",") if part else [] for part in (positional, named))
    signature = inspect.signature(function)
    try:
        signature.bind(*positional, **dict.fromkeys(named))
    except TypeError:
        return False
    return list(signature.parameters)[: len(positional)] == positional


@pytest.mark.slow
def test_every_released_name_is_there_and_takes_its_arguments():
    broken = []
    for module, entries in RELEASED.items():
        for entry in entries:
            name, is_function, parameters = entry.removesuffix(")").partition("(")
            found = getattr(import_module(module), name, broken)
            if found is broken or (is_function and not takes(found, parameters)):
                broken.append(f"{module}:{entry}")
    assert broken == []


@pytest.mark.slow
def test_a_moved_module_is_the_same_under_both_paths():
    for old, new in MOVES.items():
        if new and ":" not in old:
            package, _, name = f"flap.{old}".rpartition(".")
            assert import_module(f"flap.{old}") is import_module(f"flap.{new}")
            assert getattr(import_module(package), name).__name__ == f"flap.{new}"


def test_a_name_that_never_was_is_not_found():
    with pytest.raises(ImportError, match="Guess"):
        from flap.report.statistics import Guess  # noqa: F401


@pytest.mark.slow
def test_a_moved_module_still_runs_as_a_program():
    command = [sys.executable, "-m", "flap.config.manual"]
    assert subprocess.check_output(command, text=True).startswith("# Settings")
