"""The job that turns any table into text."""

from pydantic import Field

from flap.config.settings import Settings


class TableData(Settings):
    path: str | None = Field(
        None, description="A folder of splits, or one file or folder to split. `--data` sets it."
    )
    limit: int | None = Field(None, ge=1, description="Use only each split's first tables.")
    valid_limit: int | None = Field(None, ge=1, description="The same for `valid` alone.")
    test_limit: int | None = Field(None, ge=1, description="The same for `test` alone.")
