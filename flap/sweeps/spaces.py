"""A search space: a job, a metric, and the values to try for some of the job's keys."""

import json
import math
from collections.abc import Mapping
from itertools import product
from typing import Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from flap.config.settings import Settings

MAX_TRIALS = 10_000
MAX_CHOICES = 200
_DEFAULT_TRIALS = 20

Point = dict[str, Any]
"""One value for each searched key."""


class Dimension(Settings):
    """One key's values: a range, or choices, or a grid."""

    low: int | float | None = Field(None, description="A range's least value.")
    high: int | float | None = Field(None, description="A range's greatest value.")
    log: bool = Field(False, description="Sample the range on a logarithmic scale.")
    step: int | float | None = Field(None, gt=0, description="The distance between its values.")
    relative: bool = Field(False, description="`low` and `high` multiply the job's own value.")
    choices: list[JsonValue] | None = Field(
        None, max_length=MAX_CHOICES, description="Values that Optuna chooses among."
    )
    grid: list[JsonValue] | None = Field(
        None, max_length=MAX_CHOICES, description="Values that are each tried in turn."
    )

    @property
    def listed(self) -> list[Any] | None:
        return self.grid if self.choices is None else self.choices

    @property
    def ends(self) -> tuple[float, float]:
        assert self.low is not None and self.high is not None
        return self.low, self.high

    @property
    def whole(self) -> bool:
        return all(isinstance(end, int) for end in self.ends)

    def position(self, value: Any) -> int | None:
        """Its place among the listed values."""
        texts = [value_text(each) for each in self.listed or ()]
        return texts.index(value_text(value)) if value_text(value) in texts else None

    def contains(self, value: Any) -> bool:
        if self.listed is not None:
            return self.position(value) is not None
        low, high = self.ends
        if not isinstance(value, int | float) or not low <= value <= high:
            return False
        steps = (value - low) / self.step if self.step else 0
        return math.isclose(steps, round(steps), abs_tol=1e-8)

    @field_validator("low", "high", "step", mode="before")
    @classmethod
    def _number(cls, value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        try:
            number = float(value)  # YAML reads 1e-5 as text.
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not abs(number) < 2**53:
            raise ValueError(f"should be a number, not {value!r:.80}")
        return value if isinstance(value, int) else number

    @model_validator(mode="before")
    @classmethod
    def _explain_shorthand(cls, value: Any) -> Any:
        if not isinstance(value, dict | cls):
            raise ValueError("write {low: 1, high: 9}, {choices: [a, b]} or {grid: [a, b]}")
        return value

    @model_validator(mode="after")
    def _check(self) -> Self:
        for_range = (self.low, self.high, self.step, self.log or None, self.relative or None)
        is_range = any(each is not None for each in for_range)
        if is_range + (self.choices is not None) + (self.grid is not None) != 1:
            raise ValueError("give one of: low and high, choices, or grid")
        if self.listed is None:
            self._check_range()
        elif not self.listed:
            raise ValueError("the list is empty")
        elif len(set(map(value_text, self.listed))) < len(self.listed):
            raise ValueError("the list has a value twice")
        return self

    def _check_range(self) -> None:
        if self.low is None or self.high is None:
            raise ValueError("a range needs both low and high")
        if self.low >= self.high:
            raise ValueError(f"the range is empty: low {self.low} is not below high {self.high}")
        if self.log and self.low <= 0:
            raise ValueError(f"log needs a low above 0, not {self.low}")
        if self.step and (self.log or self.relative):
            raise ValueError("step can't go with log or relative")
        if self.step and not self.contains(self.high):
            raise ValueError(f"steps of {self.step} from low {self.low} miss high {self.high}")


class Asha(Settings):
    first_percent: int = Field(
        25, ge=1, lt=100, description="How much of its last training stage every trial gets."
    )
    reduction: int = Field(
        2, ge=2, le=100, description="One trial in this many goes on, for this many times as long."
    )

    @property
    def rungs(self) -> list[int]:
        """The percentages of the stage at which trials are compared."""
        rungs = [self.first_percent]
        while rungs[-1] * self.reduction < 100:
            rungs.append(rungs[-1] * self.reduction)
        return rungs


class Space(Settings):
    job: str = Field(min_length=1, description="A shipped job's name, or a YAML file.")
    metric: list[str] = Field(
        min_length=1, description="The validation score to maximise, or a list of several."
    )
    trials: int | None = Field(
        None, ge=1, le=MAX_TRIALS, description="Default: the size of a pure grid, else 20."
    )
    minutes: float | None = Field(None, gt=0, description="No trial starts after this long.")
    concurrency: int | None = Field(
        None, ge=1, description="The most trials at once. Default: as many as fit."
    )
    asha: Asha | None = Field(Asha(), description="Early stopping. null turns it off.")
    fixed: dict[str, JsonValue] = Field({}, description="The job's keys to set for every trial.")
    search: dict[str, Dimension] = Field(description="The job's keys to search, and their values.")

    @property
    def grid(self) -> list[Point]:
        """Every combination of the keys that have a grid. The last key changes fastest."""
        grids = {key: each.grid for key, each in self.search.items() if each.grid}
        return [dict(zip(grids, values, strict=True)) for values in product(*grids.values())]

    @property
    def trial_count(self) -> int:
        size = len(self.grid)
        if all(each.grid for each in self.search.values()):
            return min(self.trials or size, size)
        return self.trials or max(_DEFAULT_TRIALS, size)

    @field_validator("metric", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        size = math.prod(len(each.grid) for each in self.search.values() if each.grid)
        faults = {
            "search: has no key to search": not self.search,
            f"search: the grid has {size:,} points, above the limit of {MAX_TRIALS:,}": (
                size > MAX_TRIALS
            ),
            "metric: names a score twice": len(set(self.metric)) < len(self.metric),
        }
        if any(faults.values()):
            raise ValueError("\n".join(text for text, found in faults.items() if found))
        return self


def value_text(value: Any) -> str:
    """As it is written in an override, and shown to the user."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def as_overrides(values: Mapping[str, Any]) -> list[str]:
    return [f"{key}={value_text(value)}" for key, value in values.items()]
