"""The id that a row gives itself."""

import re
from collections.abc import Mapping
from typing import Any

from flap.files.json_values import SpelledInteger

_NAME = re.compile(r"(?i)[\W_]*id[\W_]*")
_LONGEST_INTEGER = 100


def id_of(row: object) -> Any:
    """Its field or attribute `id`, however that is spelt. None if it has none, or an empty one."""
    own: Any = getattr(row, "id", None)
    if isinstance(row, Mapping):
        names = [name for name in row if isinstance(name, str) and _NAME.fullmatch(name)]
        own = row[min(names, key=len)] if names else None  # `id` comes before `_id`.
    if isinstance(own, SpelledInteger) and len(own) <= _LONGEST_INTEGER:
        return int(own)
    if type(own).__name__ == "NAType":  # pandas' own, which can't be compared.
        return None
    own = own.tolist() if hasattr(own, "tolist") else own  # NumPy's.
    return None if own == "" or own != own else own
