"""Released module paths that have moved. Each still imports, as the module that it now is."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVES = {
    "flap.facts.actors": "flap.facts.extract.actors",
    "flap.facts.cues": "flap.facts.check.words.cues",
    "flap.facts.emphasis": "flap.facts.check.emphasis",
    "flap.facts.final_scores": "flap.facts.check.final_scores",
    "flap.facts.flow_claims": "flap.facts.check.words.flow_claims",
    "flap.facts.flow_cues": "flap.facts.check.words.flow_cues",
    "flap.facts.hits": "flap.facts.check.words.matching",
    "flap.facts.judges": "flap.facts.check.words.subjects",
    "flap.facts.judging": "flap.facts.check.number_verdicts",
    "flap.facts.lone_names": "flap.facts.check.lone_names",
    "flap.facts.mentions": "flap.facts.extract.mentions",
    "flap.facts.name_claims": "flap.facts.check.words.name_claims",
    "flap.facts.name_cues": "flap.facts.check.words.name_cues",
    "flap.facts.number_claims": "flap.facts.check.number_claims",
    "flap.facts.outline": "flap.facts.extract.outline",
    "flap.facts.owners": "flap.facts.extract.owners",
    "flap.facts.pairs": "flap.facts.check.paired_numbers",
    "flap.facts.periods": "flap.facts.check.periods",
    "flap.facts.player_claims": "flap.facts.check.words.player_claims",
    "flap.facts.player_cues": "flap.facts.check.words.player_cues",
    "flap.facts.quotations": "flap.facts.check.quotations",
    "flap.facts.readings": "flap.facts.extract.readings",
    "flap.facts.rules": "flap.facts.extract.rules",
    "flap.facts.scope": "flap.facts.extract.scope",
    "flap.facts.second_readings": "flap.facts.check.second_readings",
    "flap.facts.sentence": "flap.facts.check.sentence",
    "flap.facts.setting_claims": "flap.facts.check.words.setting_claims",
    "flap.facts.statements": "flap.facts.extract.statements",
    "flap.facts.team_claims": "flap.facts.check.words.team_claims",
    "flap.facts.team_cues": "flap.facts.check.words.team_cues",
    "flap.facts.wrong_words": "flap.facts.check.wrong_words",
}


class MovedModules(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in MOVES else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVES[module.__name__])
