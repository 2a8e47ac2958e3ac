"""What the caller of `read_exam` asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mdtlab.files.keys import Key
from mdtlab.files.sheet import Column, Sheet


@dataclass
class Options:
    """The options of the same names. None leaves the choice to the reader."""

    key: Key | int | None  # or False
    id: Any
    items: Any
    group: Any
    level: Any
    missing: Any
    attempts: str | None
    total: Any
    options: Any
    header: int | bool | None
    skip_rows: Any
    name: str
    spare_key: Sheet | None = None  # a workbook's own, for raw answers

    def columns(self, sheet: Sheet) -> dict[str, Column]:
        """The columns that the options name."""
        named = {option: getattr(self, option) for option in ("id", "group", "level", "total")}
        return {o: sheet.find(name, o) for o, name in named.items() if name is not None and name is not False}


def as_list(given: Any) -> list[Any]:
    """An option that may be one value or several."""
    return [given] if isinstance(given, str) or not np.iterable(given) else list(given)
