"""Experiments on Ray for text that must get its numbers right.

Bad input, a wrong type included, raises `InputError`. A stage that fails raises `StageError`.
"""

import sys
from importlib import import_module
from typing import Any

from flap.arguments import checked
from flap.moves import MovedModules

sys.meta_path.insert(0, MovedModules())

# Each name loads its module when it is first used, so that `flap --help` imports nothing heavy.
_MODULES = {
    "flap.errors": ("InputError", "StageError", "StoppedError"),
    "flap.store.datasets": ("fetch",),
    "flap.games.game": ("Game", "Player", "Record", "Team"),
    "flap.games.inspection": ("oddities",),
    "flap.games.reading": ("read_games", "write_games"),
    "flap.games.simulator": ("simulate",),
    "flap.headlines.article": ("Article",),
    "flap.headlines.calculator": ("calc",),
    "flap.headlines.reading": ("read_articles",),
    "flap.pipelines.comparing": ("compare",),
    "flap.headlines.commands": (
        "fill",
        "headline",
        "score_answers",
        "score_headlines",
    ),
    "flap.pipelines.exporting": ("export",),
    "flap.pipelines.preflight": ("doctor",),
    "flap.submitting": ("submit",),
    "flap.pipelines.running": ("plan", "run"),
    "flap.summaries.commands": ("plan_summaries", "score_summaries"),
    "flap.summarizing": ("select", "summarize"),
    "flap.serving.models": ("load",),
    "flap.serving.predicting": ("predict",),
    "flap.serving.server": ("serve",),
    "flap.checking": ("check", "fix"),
    "flap.tables.table": ("Table",),
    "flap.tables.reading": ("read_tables", "write_tables"),
    "flap.tables.commands": ("score_texts",),
    "flap.sweeps.sweep": ("plan_sweep", "sweep"),
    "flap.store.runs": ("list_runs",),
    "flap.store.live.states": ("status",),
    "flap.store.live.control": ("logs", "stop"),
    "flap.store.space.usage": ("cache_usage",),
    "flap.store.space.pruning": ("prune_cache",),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'flap' has no attribute {name!r}")
    found = getattr(import_module(_MODULE_OF[name]), name)
    globals()[name] = found if isinstance(found, type) else checked(found)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
