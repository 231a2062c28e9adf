"""Every module path of the first release still imports."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from flap.moves import MOVES

RELEASED = (Path(__file__).parent / "pipelines/released/modules.txt").read_text().split()


def test_every_released_module_is_found():
    assert [name for name in RELEASED if find_spec(name) is None] == []


@pytest.mark.parametrize("old", MOVES)
def test_a_moved_module_is_the_same_under_both_paths(old):
    package, _, name = old.rpartition(".")
    assert import_module(old) is import_module(MOVES[old])
    assert getattr(__import__(package, fromlist=[name]), name).__name__ == MOVES[old]
