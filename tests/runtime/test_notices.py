"""test_training.py has the same on real workers."""

import logging

from flap.config.settings import Resources
from flap.runtime.notices import send_warnings_to
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage


def test_each_warning_shows_once_and_a_flood_is_cut_short(tmp_path, monkeypatch):
    logger, notes, notices = logging.getLogger("flap"), [], []
    for name in "handlers", "propagate":
        monkeypatch.setattr(logger, name, getattr(logger, name))
    stage = Stage(
        tmp_path, tmp_path, Resources(), Placement(1, 1), print, notes.append, notices.append
    )
    send_warnings_to(stage.warn)
    for number in [0, 0, *range(30)]:
        logging.getLogger("flap.models.any").warning("fault %d", number)
    assert notes == notices
    assert notes[:-1] == [f"fault {number}" for number in range(20)]
    assert "Only the first 20" in notes[-1]
