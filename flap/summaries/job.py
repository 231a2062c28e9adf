"""The job that turns box scores into summaries. The defaults are the FLAP paper's settings."""

from typing import ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from flap.config.settings import Job, Search, Settings
from flap.models.seq2seq.settings import ModelSettings, TableTraining
from flap.models.settings import EndpointSettings
from flap.models.writer.settings import Preference, Prompting, WriterLora, check_endpoint

Target = Literal["text", "cells"]


class Simulation(Settings):
    train: int = Field(600, ge=1, le=100_000, description="Simulated training games.")
    valid: int = Field(40, ge=1, le=100_000, description="Simulated validation games.")
    test: int = Field(40, ge=1, le=100_000, description="Simulated test games.")


class GameData(Settings):
    added: ClassVar[set[str]] = {"season"}

    path: str | None = Field(
        None, description="A folder or archive of splits, or one file to split. `--data` sets it."
    )
    summaries: str | None = Field(
        None, description="For one file of games, the file of their summaries."
    )
    fetch: Literal["rotowire"] | None = Field(
        None, description="A public data set to download on first use, if there is no path."
    )
    simulate: Simulation | None = Field(None, description="Games to simulate if there is no path.")
    limit: int | None = Field(None, ge=1, description="Use only each split's first games.")
    drop_shared: bool = Field(
        False, description="Leave out of `train` the games that `valid` or `test` has too."
    )
    season: list[str] = Field(
        [], description="Files of other games, for the checker and `target=plan`. Or folders."
    )


class SelectorSettings(Settings):
    added: ClassVar[set[str]] = {"dated"}

    kind: Literal["record", "table", "svm", "forest"] = Field(
        "table",
        description="`record` has a row a cell. The others are the paper's; `table` is XGBoost.",
    )
    rounds: int = Field(10, ge=1, description="Boosting rounds.")
    depth: int = Field(2, ge=1, le=30, description="The trees' greatest depth.")
    learning_rate: float = Field(0.3, gt=0, le=1, description="Shrinkage of each tree.")
    min_child_weight: float = Field(3, ge=0, description="The least weight in a leaf.")
    column_share: float = Field(
        1, gt=0, le=1, description="Share of the features that a tree sees."
    )
    dated: bool = Field(False, description="`record`: a game's date and weekday are features too.")
    cost: float = Field(1, gt=0, description="`svm`: the cost of a mistake, C.")
    trees: int = Field(100, ge=1, le=10_000, description="`forest`: trees for each label.")
    min_leaf: int = Field(1, ge=1, description="`forest`: the fewest games in a leaf.")
    threshold: float | None = Field(
        0.5, gt=0, lt=1, description="The score that selects a cell. null: best F1 on `valid`."
    )


class PretrainSettings(TableTraining):
    added: ClassVar[set[str]] = TableTraining.added | {"questions_per_encoding", "brief_questions"}

    epochs: int = Field(1, ge=0, le=100_000, description="Rounds of fresh questions. 0 skips it.")
    questions_per_table: int = Field(
        150, ge=1, le=10_000, description="Questions a table an epoch."
    )
    questions_per_encoding: int = Field(
        1, ge=1, le=150, description="Questions that share one encoding of their table."
    )
    brief_questions: bool = Field(
        False, description="With `model.row_names`: a question has one token for each player."
    )
    validation_questions: int = Field(
        100, ge=1, le=100_000, description="Questions of each type that measure accuracy."
    )


class SummarySearch(Search):
    phrase_penalty: float = Field(
        0, ge=0, description="`cells` and `plan`: the cost of using a phrase again."
    )
    phrasebook: bool = Field(
        False, description="`cells` only: write only sentences that were worded so in training."
    )
    plan_penalty: float = Field(
        0, ge=0, description="With `phrasebook`: the cost of each cell by which the text misses F."
    )


class TrainSettings(TableTraining):
    added: ClassVar[set[str]] = TableTraining.added | {
        "backed_only",
        "digits",
        "words_per_record",
        "whole_summaries",
    }

    epochs: int = Field(100, ge=1, le=100_000, description="Passes over the games.")
    indication: bool = Field(True, description="Feature indication: F is part of the input.")
    input: Literal["table", "records"] = Field(
        "table", description="The model reads the whole table, or only the selected records."
    )
    records: Literal["gold", "predicted"] = Field(
        "gold", description="The selection: what the summary states, or a cross-validated guess."
    )
    folds: int = Field(4, ge=2, le=100, description="Folds that predict the training records.")
    borrow: float = Field(
        0,
        ge=0,
        le=1,
        description="`cells` only: the chance of each sentence from another game.",
    )
    backed_only: bool = Field(
        False, description="`text`: learn only the sentences whose statistics the table backs."
    )
    words_per_record: int | None = Field(
        None, ge=1, description="With `backed_only`: leave out the sentences that are wordier."
    )
    digits: bool = Field(False, description="`text`: learn to write statistics in digits.")
    whole_summaries: bool = Field(
        False, description="With `growth`: a small table has the whole summary, not a passage."
    )
    validation_games: int | None = Field(
        None, ge=1, description="Games decoded at each validation. Default: all of `valid`."
    )
    validation: SummarySearch = SummarySearch()


class PlannerSettings(Settings):
    rounds: int = Field(60, ge=1, description="Boosting rounds of each of its two models.")
    depth: int = Field(7, ge=1, le=30, description="The trees' greatest depth.")
    learning_rate: float = Field(0.15, gt=0, le=1, description="Shrinkage of each tree.")


class PlanSettings(Settings):
    """What `target=plan` learns from."""

    planner: PlannerSettings = PlannerSettings()
    sentences: int | None = Field(
        None, ge=1, description="Train the writer on a sample of this many. Default: all."
    )


class PlanChoices(Settings):
    """How `target=plan` plans and writes. Changing these trains nothing again."""

    added: ClassVar[set[str]] = {"at_once"}

    threshold: float = Field(
        0.3, gt=0, lt=1, description="The chance from which a fact without a number is told."
    )
    stories: int = Field(
        4, ge=0, le=20, description="Team figures to add, such as the halftime score."
    )
    together: float = Field(
        0.5, gt=0, le=1, description="The chance from which facts share a sentence."
    )
    averages: int = Field(
        2, ge=0, le=2, description="With a season: the teams whose top scorer gets his averages."
    )
    check: bool = Field(True, description="The checker chooses among the writer's candidates.")
    word_bonus: float = Field(0, description="Added to a candidate's score for each word.")
    at_once: bool = Field(
        False, description="Draft all parts in one batch, each blind to the sentence before."
    )


class DecodeSettings(SummarySearch):
    not_in_key: ClassVar[set[str]] = {"min_lengths"}
    added: ClassVar[set[str]] = {"precision", "plan"}

    beams: int = Field(5, ge=1, le=64, description="Beam width. 1 is greedy.")
    engine: Literal["auto", "ctranslate2", "transformers"] = Field(
        "auto", description="`auto` is CTranslate2 where it runs. `cells` needs transformers."
    )
    precision: Literal["float32", "int8"] = Field(
        "float32", description="`int8` is faster, and changes the text. It needs CTranslate2."
    )
    threshold: float | None = Field(
        None, gt=0, lt=1, description="The score that marks a cell in F. Default: the selector's."
    )
    records: Literal["predicted", "gold"] = Field(
        "predicted", description="The selection: the selector's, or what the reference states."
    )
    min_lengths: tuple[NonNegativeInt, ...] = Field(
        (), max_length=100, description="Also score `valid` at each of these minimum lengths."
    )
    plan: PlanChoices = PlanChoices()

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        if self.precision == "int8" and self.engine != "ctranslate2":
            raise ValueError("precision int8 needs decode.engine=ctranslate2")
        return self

    @model_validator(mode="after")
    def _check_min_lengths(self) -> Self:
        if max(self.min_lengths, default=0) > self.max_length:
            raise ValueError(f"min_lengths has a length above max_length {self.max_length}")
        return self


class SharedWriter(Settings):
    """For `target=writer`, which any model but a BART takes. An endpoint uses only `cells`."""

    cells: int = Field(
        100, ge=1, le=10_000, description="Most cells: those with the selector's highest scores."
    )
    question_cells: int = Field(12, ge=4, le=1000, description="Cells in a question's table.")
    max_source: int = Field(
        1024, ge=16, description="Most tokens to read. The cells with the lowest scores are cut."
    )
    max_text: int = Field(768, ge=2, le=1023, description="Most tokens of a summary to learn.")
    freeze_embeddings: bool = Field(
        False, description="Leave the word embeddings as they are, which saves time."
    )


class SummaryPreference(Preference):
    max_source: int = Field(1024, ge=16, description="Most tokens to read.")
    max_text: int = Field(768, ge=2, le=1023, description="Most tokens of a summary to learn.")


class SummaryJob(Job):
    added: ClassVar[set[str]] = {"plan", "writer", "lora", "prompt", "endpoint", "dpo"}

    task: Literal["summaries"] = Field("summaries", description="The kind of experiment.")
    data: GameData = GameData()
    labels: Literal["extracted", "tuples"] = Field(
        "extracted",
        description="What a summary states: by our extractor, or DATA/tuples/SPLIT.txt.",
    )
    target: Literal[Target, "plan", "writer", "endpoint"] = Field(
        "text",
        description="BART writes a summary, references to cells, or a plan's parts. Or any model"
        " writes as for a general table, or an endpoint does.",
    )
    until: Literal["selector", "summaries"] = Field("summaries", description="Where the job stops.")
    selector: SelectorSettings = SelectorSettings()
    plan: PlanSettings = PlanSettings()
    model: ModelSettings = ModelSettings()
    pretrain: PretrainSettings = PretrainSettings()
    train: TrainSettings = TrainSettings()
    decode: DecodeSettings = DecodeSettings()
    writer: SharedWriter = SharedWriter()
    lora: WriterLora = WriterLora()
    prompt: Prompting = Prompting()
    endpoint: EndpointSettings = EndpointSettings()
    dpo: SummaryPreference = SummaryPreference()

    @model_validator(mode="after")
    def _check_endpoint(self) -> Self:
        check_endpoint("target", self.target == "endpoint", self.endpoint, self.dpo)
        return self

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        precisions = (each.precision for each in (self.pretrain, self.train, self.dpo))
        if "fp16" in precisions and not self.resources.gpus:
            raise ValueError("precision fp16 needs resources.gpus. On CPU, use fp32 or bf16.")
        return self

    @model_validator(mode="after")
    def _check_questions(self) -> Self:
        if self.pretrain.epochs and self.pretrain.brief_questions and not self.model.row_names:
            raise ValueError("pretrain.brief_questions: needs model.row_names, so turn it off")
        return self

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if self.target == "cells":
            if self.decode.engine == "ctranslate2":
                raise ValueError("decode.engine: CTranslate2 can't apply the rules of target=cells")
            if self.train.growth:
                raise ValueError("train.growth: needs target=text, so set it to 0")
            return self
        for_cells = {"train.borrow": self.train.borrow}
        for group, search in ("train.validation", self.train.validation), ("decode", self.decode):
            for_cells[f"{group}.phrase_penalty"] = search.phrase_penalty * (self.target != "plan")
            for_cells[f"{group}.phrasebook"] = search.phrasebook
        keys = [key for key, value in for_cells.items() if value]
        if keys:
            raise ValueError(
                "\n".join(f"{key}: needs target=cells, so turn it off" for key in keys)
            )
        return self

    @model_validator(mode="after")
    def _check_plan(self) -> Self:
        if self.target != "plan":
            return self
        unused = {
            "pretrain.epochs": (self.pretrain.epochs, 0),
            "model.row_names": (self.model.row_names, False),
            "model.primed": (self.model.primed, False),
            "train.freeze_feed_forward": (self.train.freeze_feed_forward, False),
            "train.freeze_encoder_layers": (self.train.freeze_encoder_layers, 0),
            "train.backed_only": (self.train.backed_only, False),
            "train.digits": (self.train.digits, False),
            "train.words_per_record": (self.train.words_per_record or "null", "null"),
            "train.whole_summaries": (self.train.whole_summaries, False),
            "train.drill": (self.train.drill, 0),
            "train.growth": (self.train.growth, 0),
            "train.indication": (self.train.indication, True),
            "train.input": (self.train.input, "table"),
            "train.records": (self.train.records, "gold"),
            "decode.min_length": (self.decode.min_length, 0),
            "decode.min_lengths": (list(self.decode.min_lengths), []),
        }
        problems = [
            f"{key}: target=plan has no use for it, so set it to {str(off).lower()}"
            for key, (value, off) in unused.items()
            if value != off
        ]
        if problems:
            raise ValueError("\n".join(problems))
        return self
