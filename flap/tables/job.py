"""The job that turns any table into text."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from flap.config.settings import Job, Settings
from flap.models.seq2seq.settings import StartingModel
from flap.models.settings import EndpointSettings
from flap.models.writer.settings import (
    Adapting,
    Preference,
    Prompting,
    WriterLora,
    WriterSearch,
    WriterTraining,
    check_endpoint,
)


class TableData(Settings):
    path: str | None = Field(
        None, description="A folder of splits, or one file or folder to split. `--data` sets it."
    )
    limit: int | None = Field(None, ge=1, description="Use only each split's first tables.")
    valid_limit: int | None = Field(None, ge=1, description="The same for `valid` alone.")
    test_limit: int | None = Field(None, ge=1, description="The same for `test` alone.")


class CellSelector(Settings):
    rounds: int = Field(150, ge=1, description="Boosting rounds.")
    depth: int = Field(7, ge=1, le=30, description="The trees' greatest depth.")
    learning_rate: float = Field(0.1, gt=0, le=1, description="Shrinkage of each tree.")
    min_child_weight: float = Field(1, ge=0, description="The least weight in a leaf.")


class TableInput(Settings):
    """What the generator is shown of a table."""

    added: ClassVar[set[str]] = {"changes"}

    cells: int = Field(
        60, ge=1, le=10_000, description="Most cells: those with the selector's highest scores."
    )
    flags: bool = Field(True, description="Feature indication: the selected cells are marked.")
    hints: bool = Field(
        True, description="Also show a value as a writer would round it, and a column's extremes."
    )
    changes: bool = Field(
        False, description="Also show a dated value's change in percent from the period before."
    )


class Questions(WriterTraining):
    """FLAP's numerical pretraining."""

    questions: int = Field(0, ge=0, le=2_000_000, description="Questions to learn. 0 skips it.")
    cells: int = Field(20, ge=4, le=1000, description="Cells that a question's table shows.")
    epochs: int = Field(1, ge=1, le=100_000, description="Passes over the questions.")
    validation_examples: int | None = Field(
        600, ge=6, description="Questions that measure accuracy. null: six for each of `valid`."
    )


class TableTraining(WriterTraining):
    backed_only: bool = Field(
        False, description="Learn only the sentences whose numbers the table gives."
    )


class TableDecoding(WriterSearch):
    threshold: float | None = Field(
        None, gt=0, lt=1, description="The score that selects a cell. Default: best F1 on `valid`."
    )


class TableJob(Job):
    added: ClassVar[set[str]] = {"lora", "prompt", "endpoint"}

    task: Literal["tables"] = Field("tables", description="The kind of experiment.")
    data: TableData = TableData()
    system: Literal["model", "endpoint"] = Field(
        "model", description="What writes the texts: a model that is trained, or an endpoint."
    )
    until: Literal["selector", "texts"] = Field("texts", description="Where the job stops.")
    selector: CellSelector = CellSelector()
    input: TableInput = TableInput()
    model: StartingModel = StartingModel()
    lora: WriterLora = WriterLora()
    prompt: Prompting = Prompting()
    endpoint: EndpointSettings = EndpointSettings()
    pretrain: Questions = Questions()
    train: TableTraining = TableTraining()
    dpo: Preference = Preference()
    decode: TableDecoding = TableDecoding()

    @property
    def adapting(self) -> Adapting:
        return Adapting(quantize=self.model.quantize, lora=self.lora, prompt=self.prompt)

    @model_validator(mode="after")
    def _check_endpoint(self) -> Self:
        check_endpoint("system", self.system == "endpoint", self.endpoint, self.dpo)
        return self

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        precisions = (each.precision for each in (self.pretrain, self.train, self.dpo))
        if "fp16" in precisions and not self.resources.gpus:
            raise ValueError("precision fp16 needs resources.gpus. On CPU, use fp32 or bf16.")
        return self
