"""Released modules and names that have moved. Each still imports from where it was."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Paths are inside `flap`. A package that is gone maps to "". A name is listed under the present
# path of the module that had it, as `module:name`, and maps to `module` or to `module:new_name`.
MOVES = {
    "cli.headlines:export": "cli.exporting",
    "cli.summaries:check": "cli.checking",
    "config.headline_job": "headlines.job",
    "config.headlines": "models.settings",
    "config.jobs:SCHEMAS": "pipelines.manual",
    "config.jobs:load_job": "pipelines.jobs",
    "config.manual": "pipelines.manual",
    "config.papers": "summaries.paper.job",
    "config.space_files": "sweeps.space_files",
    "config.spaces": "sweeps.spaces",
    "config.summaries": "summaries.job",
    "facts.actors": "facts.extract.actors",
    "facts.cues": "facts.check.words.cues",
    "facts.emphasis": "facts.check.emphasis",
    "facts.final_scores": "facts.check.final_scores",
    "facts.flow_claims": "facts.check.words.flow_claims",
    "facts.flow_cues": "facts.check.words.flow_cues",
    "facts.hits": "facts.check.words.matching",
    "facts.judges": "facts.check.words.subjects",
    "facts.judging": "facts.check.number_verdicts",
    "facts.lone_names": "facts.extract.lone_names",
    "facts.mentions": "facts.extract.mentions",
    "facts.name_claims": "facts.check.words.name_claims",
    "facts.name_cues": "facts.check.words.name_cues",
    "facts.number_claims": "facts.check.number_claims",
    "facts.outline": "facts.extract.outline",
    "facts.owners": "facts.extract.owners",
    "facts.pairs": "facts.check.paired_numbers",
    "facts.periods": "facts.check.periods",
    "facts.player_claims": "facts.check.words.player_claims",
    "facts.player_cues": "facts.check.words.player_cues",
    "facts.quotations": "facts.check.quotations",
    "facts.readings": "facts.extract.readings",
    "facts.rules": "facts.extract.rules",
    "facts.scope": "facts.extract.scope",
    "facts.second_readings": "facts.check.second_readings",
    "facts.sentence": "facts.check.sentence",
    "facts.setting_claims": "facts.check.words.setting_claims",
    "facts.statements": "facts.extract.statements",
    "facts.team_claims": "facts.check.words.team_claims",
    "facts.team_cues": "facts.check.words.team_cues",
    "facts.wrong_words": "facts.check.wrong_words",
    "files.text:SEPARATORS": "files.delimited",
    "files.text:csv_rows": "files.delimited",
    "games.sheets.rows:MAX_TITLE_ROWS": "files.delimited",
    "games.sheets.rows:find_separator": "files.delimited",
    "headlines.batch_plan": "models.causal.batch_plan",
    "headlines.checkpoints": "store.checkpoints",
    "headlines.commands:export": "pipelines.exporting",
    "headlines.completions": "headlines.prompting.completions",
    "headlines.finetune": "models.causal.finetune",
    "headlines.generation": "models.causal.generation",
    "headlines.language_model": "models.causal.language_model",
    "headlines.mistakes": "headlines.prompting.mistakes",
    "headlines.predicting": "headlines.prompting.predicting",
    "headlines.pretrained": "models.pretrained",
    "headlines.prompting.completions:Completed": "models.prompts",
    "headlines.prompting.prompts:Pair": "models.prompts",
    "headlines.prompts": "headlines.prompting.prompts",
    "headlines.rationales": "headlines.prompting.rationales",
    "headlines.records:Record": "files.rows:SourceRow",
    "headlines.stages.inference:ADAPTER": "headlines.kept",
    "headlines.stages.inference:BART": "headlines.kept",
    "headlines.stages.inference:FORMAT": "headlines.kept",
    "headlines.stages.inference:RANKER": "headlines.kept",
    "headlines.stages.inference:read_model": "headlines.kept",
    "headlines.teacher": "models.endpoint",
    "headlines.tokenizing": "models.tokenizing",
    "headlines.trainers": "models.causal.trainers",
    "models.causal.trainers:Progress": "models.causal.trainers:StepCallback",
    "models.causal.trainers:Report": "models.causal.trainers:OnStep",
    "models.seq2seq.model:grow_embeddings": "summaries.generator.starts",
    "models.settings:BartBaselineSettings": "headlines.settings",
    "models.settings:HeadlineScoreSettings": "headlines.settings",
    "models.settings:RankerSettings": "headlines.settings",
    "models.settings:Task": "models.settings:Subtask",
    "pipelines.estimates.examples:article_examples": "headlines.stages.estimates",
    "pipelines.estimates.examples:game_examples": "summaries.stages.estimates",
    "pipelines.estimates.memory": "models.memory",
    "pipelines.estimates.shapes": "models.shapes",
    "pipelines.headlines": "",
    "pipelines.headlines.commands": "headlines.commands",
    "pipelines.headlines.data": "headlines.stages.data",
    "pipelines.headlines.examples": "headlines.pages.examples",
    "pipelines.headlines.inference": "headlines.stages.inference",
    "pipelines.headlines.models": "headlines.stages.models",
    "pipelines.headlines.pipeline": "headlines.stages.pipeline",
    "pipelines.headlines.ranker": "headlines.stages.ranker",
    "pipelines.headlines.report": "headlines.pages.report",
    "pipelines.headlines.scoring": "headlines.stages.scoring",
    "pipelines.papers": "",
    "pipelines.papers.cases": "summaries.paper.cases",
    "pipelines.papers.content": "pipelines.paper_content",
    "pipelines.papers.flap_paper": "summaries.paper.systems",
    "pipelines.papers.flap_tables": "summaries.paper.tables",
    "pipelines.papers.headline_counts": "headlines.stages.counts",
    "pipelines.papers.np_paper": "headlines.paper.systems",
    "pipelines.papers.np_tables": "headlines.paper.tables",
    "pipelines.papers.published": "summaries.paper.published",
    "pipelines.papers.variants": "pipelines.variants",
    "pipelines.submitting": "submitting",
    "pipelines.summaries": "",
    "pipelines.summaries.check_page": "summaries.pages.check_page",
    "pipelines.summaries.commands": "summaries.commands",
    "pipelines.summaries.data": "summaries.stages.data",
    "pipelines.summaries.decoding": "summaries.stages.decoding",
    "pipelines.summaries.examples": "summaries.pages.examples",
    "pipelines.summaries.generator": "summaries.stages.generator",
    "pipelines.summaries.pipeline": "summaries.stages.pipeline",
    "pipelines.summaries.report": "summaries.pages.report",
    "pipelines.summaries.scoring": "summaries.stages.scoring",
    "pipelines.summaries.selector": "summaries.stages.selector",
    "pipelines.sweeps": "",
    "pipelines.sweeps.director": "sweeps.director",
    "pipelines.sweeps.objectives": "sweeps.objectives",
    "pipelines.sweeps.planning": "sweeps.planning",
    "pipelines.sweeps.report": "sweeps.report",
    "pipelines.sweeps.study": "sweeps.study",
    "pipelines.sweeps.survey": "sweeps.survey",
    "pipelines.sweeps.sweep": "sweeps.sweep",
    "pipelines.sweeps.trial": "sweeps.trial",
    "report.dots": "sweeps.dots",
    "report.statistics:Estimate": "report.statistics:Resampled",
    "report.sweep_page": "sweeps.page",
    "runtime.checkpoints": "runtime.loop",
    "runtime.exercises": "runtime.library_checks",
    "runtime.library_checks:EXERCISES": "runtime.library_checks:LIBRARY_CHECKS",
    "runtime.loop:Task": "runtime.loop:Training",
    "runtime.stage:Report": "runtime.stage:OnStep",
    "runtime.tuning:Halving": "sweeps.director:EarlyStopping",
    "store.mirror:absolute": "store.locations",
    "store.mirror:fetched": "store.locations",
    "store.mirror:shown": "store.locations",
    "store.sweeps": "sweeps.records",
    "summaries.generator.drafts": "models.seq2seq.drafts",
    "summaries.generator.model": "models.seq2seq.model",
    "summaries.generator.unpadded": "models.seq2seq.unpadded",
    "summaries.generator.vocabulary:EOS": "models.seq2seq.tokenizer",
    "summaries.generator.vocabulary:new_tokenizer": "models.seq2seq.tokenizer",
    "summaries.generator.vocabulary:pieces": "models.seq2seq.tokenizer",
    "summaries.generator.vocabulary:token_id": "models.seq2seq.tokenizer",
    "summaries.generator.writing:log": "models.seq2seq.fast_engine",
    "summaries.paper.job:NpPaperJob": "headlines.paper.job",
    "summaries.paper.published:FILL_BY_KIND": "headlines.paper.published",
    "summaries.paper.published:FILL_BY_STAGE": "headlines.paper.published",
    "summaries.paper.published:HEADLINES": "headlines.paper.published",
    "summaries.paper.published:NP_PROBLEM": "headlines.paper.published",
    "summaries.questions:MOST_PLAYERS": "models.questions:MOST_ROWS",
    "summaries.questions:NOBODY": "models.questions",
    "summaries.questions:QUESTION_TYPES": "models.questions",
    "summaries.questions:Question": "models.questions",
    "summaries.selector.model:choose_threshold": "models.selecting",
    "textfiles": "files.text",
}
_LOST_NAMES = {old.partition(":")[0] for old in MOVES if ":" in old}


class MovedModules(MetaPathFinder, Loader):
    """It must come before Python's own finders."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        package, _, inner = fullname.partition(".")
        if package != "flap":
            return None
        if inner in MOVES:
            return ModuleSpec(fullname, self, is_package=not MOVES[inner])
        if inner in _LOST_NAMES and (spec := PathFinder.find_spec(fullname, path)):
            spec.loader = _WithLostNames(fullname, str(spec.origin))
            return spec
        return None

    def exec_module(self, module: ModuleType) -> None:
        if new := MOVES[module.__name__.removeprefix("flap.")]:
            sys.modules[module.__name__] = import_module(f"flap.{new}")

    def get_code(self, fullname: str) -> Any:
        """For `python -m`."""
        new = f"flap.{MOVES[fullname.removeprefix('flap.')]}"
        return compile(f"import runpy; runpy.run_module({new!r}, None, '__main__')", new, "exec")


class _WithLostNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def find(name: str) -> Any:
            moved = MOVES.get(f"{self.name.removeprefix('flap.')}:{name}")
            if moved is None:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            home, _, new_name = moved.partition(":")
            return getattr(import_module(f"flap.{home}"), new_name or name)

        vars(module)["__getattr__"] = find
        super().exec_module(module)
