"""How a model says which of the rows that it was given it won't answer."""

from collections.abc import Mapping

from flap.errors import InputError


class RefusedRowsError(InputError):
    """The other rows can be asked for again, at no cost."""

    def __init__(self, reasons: Mapping[int, str]) -> None:
        """`reasons` are by the rows' indices."""
        super().__init__(reasons)
        self.reasons = reasons

    def __str__(self) -> str:
        return "; ".join(f"row {index + 1}: {why}" for index, why in self.reasons.items())
