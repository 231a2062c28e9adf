"""The job that fills a headline's blank or writes the headline. The defaults are the paper's."""

from typing import ClassVar, Literal, Self, get_args

from pydantic import Field, model_validator

from flap.config.settings import Job, Settings
from flap.headlines.prompting.prompts import ARTICLE, QUESTION
from flap.headlines.settings import (
    BartBaselineSettings,
    FillerSettings,
    HeadlineScoreSettings,
    RankerSettings,
)
from flap.models.settings import (
    DpoSettings,
    EndpointSettings,
    GenerationSettings,
    LanguageModelSettings,
    LoraSettings,
    SftSettings,
    Subtask,
    TeacherSettings,
)

System = Literal["endpoint", "ranker", "filler", "bart", "base", "sft", "dpo"]
OWN_SYSTEMS: tuple[System, ...] = get_args(System)
SYSTEMS = tuple(each for each in OWN_SYSTEMS if each not in ("endpoint", "filler"))
"""Those that the paper's tables have by default."""
Column = Literal["text", "headline", "masked_headline", "answer", "calculation"]


class Limits(Settings):
    train: int | None = Field(None, ge=1, description="Rows that the language models train on.")
    mine: int | None = Field(None, ge=1, description="Rows searched for mistakes.")
    valid: int | None = Field(None, ge=1, description="Validation rows scored.")
    test: int | None = Field(None, ge=1, description="Test rows scored.")


class ArticleFile(Settings):
    columns: dict[Column, str] = Field(
        {}, description="An article's fields and the file's names for them, where unusual."
    )


class ArticleData(ArticleFile):
    added: ClassVar[set[str]] = {"extra"}

    path: str | None = Field(
        None, description="A data set's folder, or one file to split. `--data` sets it."
    )
    fetch: Literal["numhg", "numeval"] | None = Field(
        None, description="A public data set to download on first use, if there is no path."
    )
    extra: str | None = Field(None, description="A file of more articles, only to train on.")
    mine_share: float = Field(
        0.1, gt=0, lt=1, description="Share of train held out from SFT, to mine mistakes on."
    )
    drop_shared: bool = Field(
        True, description="Leave out of training the articles that `valid` or `test` has too."
    )
    limit: Limits = Limits()


class HeadlineJob(Job):
    added: ClassVar[set[str]] = {"endpoint", "filler"}

    task: Literal["headlines"] = Field("headlines", description="The kind of experiment.")
    subtask: Subtask = Field("headline", description="Fill the blank, or write the headline.")
    systems: list[System] = Field(
        ["base", "sft", "dpo"], description="What is scored. The run keeps the most trained."
    )
    splits: list[Literal["valid", "test"]] = Field(
        ["valid", "test"], min_length=1, description="The splits that are scored."
    )
    data: ArticleData = ArticleData()
    ranker: RankerSettings = RankerSettings()
    filler: FillerSettings = FillerSettings()
    teacher: TeacherSettings = TeacherSettings()
    endpoint: EndpointSettings = EndpointSettings()
    model: LanguageModelSettings = LanguageModelSettings()
    lora: LoraSettings = LoraSettings()
    sft: SftSettings = SftSettings()
    dpo: DpoSettings = DpoSettings()
    bart: BartBaselineSettings = BartBaselineSettings()
    generation: GenerationSettings = GenerationSettings()
    scores: HeadlineScoreSettings = HeadlineScoreSettings()

    @property
    def scored_systems(self) -> list[System]:
        """Ours, from the least trained to the most, then those of plug-ins."""
        known = dict.fromkeys([*OWN_SYSTEMS, *self.systems])
        return [each for each in known if each in self.systems]

    @property
    def kept_system(self) -> System:
        """The one in the run's `model/` and `metrics.json`."""
        return [system for system in self.scored_systems if system != "base"][-1]

    @model_validator(mode="after")
    def _check_subtask(self) -> Self:
        other = "fill" if self.subtask == "headline" else "headline"
        set_for: dict[str, dict[str, object]] = {
            "fill": {
                "systems: the ranker": "ranker" in self.systems,
                "systems: the filler": "filler" in self.systems,
                "teacher.url:": self.teacher.url,
                "model.marked_candidates:": self.model.marked_candidates,
                "generation.calculator:": self.generation.calculator,
                "generation.fallback:": self.generation.fallback,
            },
            "headline": {
                "generation.proofread:": self.generation.proofread,
                "scores.bertscore:": self.scores.bertscore,
                "scores.moverscore:": self.scores.moverscore,
            },
        }
        problems = [f"{key} needs subtask={other}" for key, on in set_for[other].items() if on]
        if set(self.systems) <= {"base"}:
            problems.append("systems: needs one that is trained: ranker, filler, bart, sft or dpo")
        if "endpoint" in self.systems and not self.endpoint.url:
            problems.append("systems: the endpoint needs endpoint.url and endpoint.model")
        if self.endpoint.url and "endpoint" not in self.systems:
            problems.append("endpoint.url: needs `endpoint` among the systems")
        counts = [(self.model.prompt or "").count(each) for each in (ARTICLE, QUESTION)]
        if self.model.prompt is not None and counts != [1, self.subtask == "fill"]:
            problems.append(f"model.prompt: needs {ARTICLE} once. Fill-in alone needs {QUESTION}")
        if problems:
            raise ValueError("\n".join(problems))
        return self


class Inference(Job):
    """What `flap fill` and `flap headline` can override."""

    data: ArticleFile = ArticleFile()
    generation: GenerationSettings = GenerationSettings()
    endpoint: EndpointSettings = EndpointSettings()
